package org.junit.platform.engine;

public interface TestDescriptor {
    UniqueId getUniqueId();

    java.util.Set<? extends TestDescriptor> getChildren();
}
