package org.gradle.api.tasks.testing.testng;

import org.gradle.api.tasks.testing.TestFrameworkOptions;

import java.io.File;
import java.util.List;
import java.util.Set;

public class TestNGOptions extends TestFrameworkOptions {
    public native Set<String> getIncludeGroups();

    public native Set<String> getExcludeGroups();

    public native Set<String> getListeners();

    public native List<File> getSuiteXmlFiles();
}
