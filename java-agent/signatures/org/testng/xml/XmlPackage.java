package org.testng.xml;

public class XmlPackage {
    public native java.util.List<XmlClass> getXmlClasses();
}
