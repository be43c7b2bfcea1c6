package org.gradle.api.tasks.testing;

import java.util.Set;

public interface TestFilter {
    Set<String> getIncludePatterns();

    Set<String> getExcludePatterns();
}
