package org.gradle.api.tasks;

import org.gradle.api.Task;

public interface TaskContainer {
    Object findByName(String name);

    <S extends Task> TaskCollection<S> withType(Class<S> type);
}
