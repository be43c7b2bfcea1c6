package org.gradle.api.tasks;

public interface SourceSetContainer extends Iterable<SourceSet> {
    Object findByName(String name);
}
