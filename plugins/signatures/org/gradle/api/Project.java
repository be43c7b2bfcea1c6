package org.gradle.api;

import org.gradle.api.artifacts.ConfigurationContainer;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.plugins.ExtensionContainer;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskContainer;

import java.io.File;
import java.util.concurrent.Callable;

public interface Project {
    String getName();

    String getPath();

    File getProjectDir();

    File getRootDir();

    Gradle getGradle();

    ProjectLayout getLayout();

    ExtensionContainer getExtensions();

    TaskContainer getTasks();

    ConfigurationContainer getConfigurations();

    DependencyHandler getDependencies();

    <T> Provider<T> provider(Callable<? extends T> value);
}
