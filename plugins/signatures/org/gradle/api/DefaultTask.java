package org.gradle.api;

public class DefaultTask {
    public native Task dependsOn(Object... tasks);
}
