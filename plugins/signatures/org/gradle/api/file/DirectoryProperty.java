package org.gradle.api.file;

import org.gradle.api.provider.Provider;

import java.io.File;

public interface DirectoryProperty {
    Provider<File> getAsFile();
}
