package org.gradle.api.tasks.testing.junitplatform;

import org.gradle.api.tasks.testing.TestFrameworkOptions;

import java.util.Set;

public class JUnitPlatformOptions extends TestFrameworkOptions {
    public native Set<String> getIncludeTags();

    public native Set<String> getExcludeTags();

    public native Set<String> getIncludeEngines();

    public native Set<String> getExcludeEngines();
}
