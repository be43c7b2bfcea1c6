package org.gradle.api.file;

import java.io.File;

public interface RegularFile {
    File getAsFile();
}
