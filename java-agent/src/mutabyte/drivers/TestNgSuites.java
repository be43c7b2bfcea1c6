package mutabyte.drivers;

import org.testng.xml.XmlClass;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Narrows TestNG's suite files to one class, keeping their parameters, groups and listeners. */
final class TestNgSuites {
    private static final List<String> SHARED_SET_UP =
            Arrays.asList(
                    "org.testng.annotations.BeforeSuite",
                    "org.testng.annotations.AfterSuite",
                    "org.testng.annotations.BeforeTest",
                    "org.testng.annotations.AfterTest",
                    "org.testng.annotations.BeforeGroups",
                    "org.testng.annotations.AfterGroups");

    private TestNgSuites() {}

    /** Empty if no suite names the class. */
    static List<XmlSuite> narrowed(List<String> files, Class<?> testClass)
            throws ReflectiveOperationException {
        List<XmlSuite> suites = new ArrayList<>();
        for (String file : files) {
            Object parser = parserClass().getConstructor(String.class).newInstance(file);
            for (Object suite :
                    (List<?>) parser.getClass().getMethod("parseToList").invoke(parser)) {
                if (narrow((XmlSuite) suite, testClass)) {
                    suites.add((XmlSuite) suite);
                }
            }
        }
        return suites;
    }

    private static Class<?> parserClass() throws ClassNotFoundException {
        try {
            return Class.forName("org.testng.xml.internal.Parser");
        } catch (ClassNotFoundException before75) {
            return Class.forName("org.testng.xml.Parser");
        }
    }

    private static boolean narrow(XmlSuite suite, Class<?> testClass)
            throws ClassNotFoundException {
        boolean isNamed = false;
        suite.setThreadCount(1);
        suite.setDataProviderThreadCount(1);
        for (XmlTest test : suite.getTests()) {
            isNamed |= narrow(test, testClass);
        }
        for (XmlSuite child : suite.getChildSuites()) {
            isNamed |= narrow(child, testClass);
        }
        return isNamed;
    }

    /** Other classes stay for what they set up; the driver drops their tests. */
    private static boolean narrow(XmlTest test, Class<?> testClass) throws ClassNotFoundException {
        List<XmlClass> listed = new ArrayList<>(test.getXmlClasses());
        for (XmlPackage named : test.getXmlPackages()) {
            listed.addAll(named.getXmlClasses());
        }
        boolean isNamed = false;
        List<XmlClass> kept = new ArrayList<>();
        for (XmlClass entry : listed) {
            // TestNG would find the copy of whichever loader it met first.
            Class<?> type = Class.forName(entry.getName(), false, testClass.getClassLoader());
            entry.setClass(type);
            isNamed |= type == testClass;
            if (type == testClass || Annotations.onMember(type, SHARED_SET_UP)) {
                kept.add(entry);
            }
        }
        test.setThreadCount(1);
        test.setXmlPackages(new ArrayList<XmlPackage>());
        test.setXmlClasses(kept);
        return isNamed;
    }
}
