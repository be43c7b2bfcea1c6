package net.jqwik.api.lifecycle;

public interface PropertyExecutor {
    PropertyExecutionResult execute();
}
