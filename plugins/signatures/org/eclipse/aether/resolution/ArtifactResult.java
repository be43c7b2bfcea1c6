package org.eclipse.aether.resolution;

import org.eclipse.aether.artifact.Artifact;

public class ArtifactResult {
    public native Artifact getArtifact();
}
