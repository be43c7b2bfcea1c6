package org.testng;

public interface ITestResult {
    String getName();

    Throwable getThrowable();
}
