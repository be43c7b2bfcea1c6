package org.apache.maven.artifact;

import org.apache.maven.artifact.handler.ArtifactHandler;

import java.io.File;

public interface Artifact {
    String getGroupId();

    String getArtifactId();

    String getScope();

    File getFile();

    ArtifactHandler getArtifactHandler();
}
