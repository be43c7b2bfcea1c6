package org.gradle.api.tasks;

import org.gradle.api.file.SourceDirectorySet;

public interface SourceSet {
    String getName();

    String getJarTaskName();

    String getCompileJavaTaskName();

    SourceSetOutput getOutput();

    SourceDirectorySet getAllSource();
}
