package org.apache.maven;

public class MavenExecutionException extends Exception {
    private static final long serialVersionUID = 1L;

    public MavenExecutionException(String message, Throwable cause) {}
}
