package org.junit.platform.launcher;

public abstract class EngineFilter implements org.junit.platform.engine.Filter<Object> {
    public static native EngineFilter includeEngines(String... ids);

    public static native EngineFilter excludeEngines(String... ids);
}
