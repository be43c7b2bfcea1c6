package net.jqwik.api.lifecycle;

public interface PropertyExecutionResult {}
