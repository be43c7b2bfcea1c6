package org.gradle.api.plugins;

public interface ExtensionContainer {
    <T> T findByType(Class<T> type);

    Object findByName(String name);
}
