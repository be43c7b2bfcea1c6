package org.junit.runner.notification;

public class RunListener {
    public native void testStarted(org.junit.runner.Description test);

    public native void testFailure(Failure failure);

    public native void testFinished(org.junit.runner.Description test);
}
