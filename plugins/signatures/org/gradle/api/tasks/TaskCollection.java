package org.gradle.api.tasks;

import java.util.SortedSet;

public interface TaskCollection<T> {
    SortedSet<String> getNames();
}
