package org.apache.maven;

import org.apache.maven.execution.MavenSession;

public abstract class AbstractMavenLifecycleParticipant {
    public native void afterSessionEnd(MavenSession session) throws MavenExecutionException;
}
