package net.jqwik.api.lifecycle;

public enum PropagationMode {
    ALL_DESCENDANTS
}
