package org.apache.maven.lifecycle;

import org.apache.maven.execution.MavenSession;

public interface LifecycleExecutor {
    MavenExecutionPlan calculateExecutionPlan(MavenSession session, String... tasks)
            throws Exception;
}
