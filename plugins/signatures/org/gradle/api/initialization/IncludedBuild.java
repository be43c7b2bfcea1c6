package org.gradle.api.initialization;

import java.io.File;

public interface IncludedBuild {
    File getProjectDir();
}
