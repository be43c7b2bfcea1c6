package org.gradle.api;

import org.gradle.api.tasks.TaskInputs;

public interface Task {
    TaskInputs getInputs();
}
