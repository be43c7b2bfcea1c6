package org.testng.xml;

public class XmlClass {

    public native String getName();

    public native void setClass(Class<?> type);
}
