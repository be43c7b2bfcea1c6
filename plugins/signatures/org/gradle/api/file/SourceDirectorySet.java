package org.gradle.api.file;

public interface SourceDirectorySet {
    FileCollection getSourceDirectories();
}
