package org.apache.maven.execution;

public interface MavenExecutionResult {
    boolean hasExceptions();
}
