package org.gradle.api.tasks.testing;

import org.gradle.api.Task;
import org.gradle.api.file.FileCollection;
import org.gradle.api.jvm.ModularitySpec;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.TaskDependency;
import org.gradle.jvm.toolchain.JavaLauncher;
import org.gradle.process.CommandLineArgumentProvider;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Set;

public abstract class Test implements Task {
    public native String getName();

    public native boolean getEnabled();

    public native TaskDependency getTaskDependencies();

    public native FileCollection getClasspath();

    public native FileCollection getTestClassesDirs();

    public native ModularitySpec getModularity();

    public native Property<JavaLauncher> getJavaLauncher();

    public native File getWorkingDir();

    public native Map<String, Object> getEnvironment();

    public native long getForkEvery();

    public native Set<String> getIncludes();

    public native Set<String> getExcludes();

    public native TestFilter getFilter();

    public native TestFrameworkOptions getOptions();

    public native List<String> getAllJvmArgs();

    public native List<CommandLineArgumentProvider> getJvmArgumentProviders();
}
