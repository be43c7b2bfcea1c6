package org.gradle.process;

public interface CommandLineArgumentProvider {
    Iterable<String> asArguments();
}
