package org.eclipse.aether.resolution;

import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.DependencyFilter;

public class DependencyRequest {
    public DependencyRequest(CollectRequest graph, DependencyFilter filter) {}
}
