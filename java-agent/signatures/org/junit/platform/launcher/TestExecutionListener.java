package org.junit.platform.launcher;

public interface TestExecutionListener {
    void executionStarted(TestIdentifier node);

    void executionSkipped(TestIdentifier node, String reason);

    void executionFinished(
            TestIdentifier node, org.junit.platform.engine.TestExecutionResult result);
}
