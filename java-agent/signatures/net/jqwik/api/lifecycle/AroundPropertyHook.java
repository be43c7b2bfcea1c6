package net.jqwik.api.lifecycle;

public interface AroundPropertyHook extends LifecycleHook {
    PropertyExecutionResult aroundProperty(
            PropertyLifecycleContext context, PropertyExecutor property);
}
