package org.eclipse.aether.resolution;

import java.util.List;

public class DependencyResult {
    public native List<ArtifactResult> getArtifactResults();
}
