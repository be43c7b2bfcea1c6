package org.testng.xml;

import java.util.List;

public class XmlTest {
    public native List<XmlClass> getXmlClasses();

    public native void setXmlClasses(List<XmlClass> classes);

    public native List<XmlPackage> getXmlPackages();

    public native void setXmlPackages(List<XmlPackage> packages);

    public native void setThreadCount(int count);
}
