package org.gradle.api.tasks.compile;

public class CompileOptions {
    public native String getEncoding();
}
