package org.testng;

public class TestNG {
    public TestNG(boolean useDefaultListeners) {}

    public native void setVerbose(int level);

    public native void setDataProviderThreadCount(int count);

    public native void setTestClasses(Class<?>[] classes);

    public native void setXmlSuites(java.util.List<org.testng.xml.XmlSuite> suites);

    public native void setGroups(String groups);

    public native void setExcludedGroups(String groups);

    public native void addListener(ITestNGListener listener);

    public native void run();
}
