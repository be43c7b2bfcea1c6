package org.gradle.api.file;

public interface ProjectLayout {
    DirectoryProperty getBuildDirectory();
}
