package org.gradle.api.invocation;

import org.gradle.api.initialization.IncludedBuild;

import java.io.File;
import java.util.Collection;

public interface Gradle {
    File getGradleUserHomeDir();

    Collection<IncludedBuild> getIncludedBuilds();
}
