package net.jqwik.api.lifecycle;

public interface LifecycleHook {
    PropagationMode propagateTo();
}
