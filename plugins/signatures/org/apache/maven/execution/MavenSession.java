package org.apache.maven.execution;

import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystemSession;

import java.util.List;
import java.util.Properties;

public class MavenSession {
    public native MavenSession clone();

    public native void setCurrentProject(MavenProject project);

    public native List<MavenProject> getProjects();

    public native MavenExecutionRequest getRequest();

    public native MavenExecutionResult getResult();

    public native Properties getUserProperties();

    public native RepositorySystemSession getRepositorySession();
}
