package org.gradle.jvm.toolchain;

import org.gradle.api.file.RegularFile;

public interface JavaLauncher {
    RegularFile getExecutablePath();
}
