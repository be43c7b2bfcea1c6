package org.testng.xml;

import java.util.List;

public class XmlSuite {
    public native List<XmlSuite> getChildSuites();

    public native List<XmlTest> getTests();

    public native void setThreadCount(int count);

    public native void setDataProviderThreadCount(int count);
}
