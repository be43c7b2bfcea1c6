package org.apache.maven.toolchain;

import org.apache.maven.execution.MavenSession;

import java.util.List;
import java.util.Map;

public interface ToolchainManager {
    Toolchain getToolchainFromBuildContext(String type, MavenSession session);

    List<Toolchain> getToolchains(
            MavenSession session, String type, Map<String, String> requirements);
}
