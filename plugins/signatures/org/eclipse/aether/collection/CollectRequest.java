package org.eclipse.aether.collection;

import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.RemoteRepository;

import java.util.List;

public class CollectRequest {
    public CollectRequest(Dependency root, List<RemoteRepository> repositories) {}
}
