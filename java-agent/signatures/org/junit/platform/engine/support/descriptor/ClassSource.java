package org.junit.platform.engine.support.descriptor;

public class ClassSource {
    public native Class<?> getJavaClass();
}
