package net.jqwik.api.lifecycle;

public interface PropertyLifecycleContext {
    PropertyAttributes attributes();
}
