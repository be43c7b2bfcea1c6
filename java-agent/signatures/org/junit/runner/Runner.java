package org.junit.runner;

public class Runner {
    public native void run(org.junit.runner.notification.RunNotifier notifier);
}
