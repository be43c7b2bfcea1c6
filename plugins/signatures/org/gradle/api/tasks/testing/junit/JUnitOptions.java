package org.gradle.api.tasks.testing.junit;

import org.gradle.api.tasks.testing.TestFrameworkOptions;

import java.util.Set;

public class JUnitOptions extends TestFrameworkOptions {
    public native Set<String> getIncludeCategories();

    public native Set<String> getExcludeCategories();
}
