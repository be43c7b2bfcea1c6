package org.junit.platform.engine.support.descriptor;

public class MethodSource {
    public native String getClassName();

    public native String getMethodName();
}
