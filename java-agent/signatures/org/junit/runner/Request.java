package org.junit.runner;

public class Request {
    public static native Request aClass(Class<?> type);

    public native Runner getRunner();
}
