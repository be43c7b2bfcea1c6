package org.gradle.api.jvm;

import org.gradle.api.provider.Property;

public interface ModularitySpec {
    Property<Boolean> getInferModulePath();
}
