package org.eclipse.aether.artifact;

import java.io.File;

public class DefaultArtifact implements Artifact {
    public DefaultArtifact(String coordinates) {}

    public native String getGroupId();

    public native String getArtifactId();

    public native File getFile();
}
