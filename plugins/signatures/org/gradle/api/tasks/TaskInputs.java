package org.gradle.api.tasks;

import org.gradle.api.file.FileCollection;

public interface TaskInputs {
    FileCollection getFiles();
}
