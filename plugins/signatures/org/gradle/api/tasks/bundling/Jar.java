package org.gradle.api.tasks.bundling;

import org.gradle.api.file.RegularFile;
import org.gradle.api.provider.Provider;

public class Jar {
    public native Provider<RegularFile> getArchiveFile();
}
