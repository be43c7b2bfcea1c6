package org.gradle.api.tasks.compile;

public class JavaCompile {
    public native CompileOptions getOptions();
}
