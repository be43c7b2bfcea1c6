package org.junit.platform.engine;

public class TestExecutionResult {
    public enum Status {
        FAILED
    }

    public native Status getStatus();

    public native java.util.Optional<Throwable> getThrowable();
}
