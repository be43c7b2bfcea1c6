package org.eclipse.aether;

import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResult;

public interface RepositorySystem {
    DependencyResult resolveDependencies(RepositorySystemSession session, DependencyRequest request)
            throws Exception;
}
