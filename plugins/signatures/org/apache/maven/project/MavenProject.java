package org.apache.maven.project;

import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ArtifactFilter;
import org.apache.maven.model.Build;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginManagement;
import org.apache.maven.model.Resource;
import org.eclipse.aether.repository.RemoteRepository;

import java.io.File;
import java.util.List;
import java.util.Properties;
import java.util.Set;

public class MavenProject {
    public native String getGroupId();

    public native String getArtifactId();

    public native String getVersion();

    public native File getBasedir();

    public native File getFile();

    public native MavenProject getParent();

    public native Build getBuild();

    public native Artifact getArtifact();

    public native Set<Artifact> getArtifacts();

    public native void setArtifactFilter(ArtifactFilter filter);

    public native List<String> getCompileSourceRoots();

    public native List<String> getTestCompileSourceRoots();

    public native List<Resource> getResources();

    public native List<Resource> getTestResources();

    public native Properties getProperties();

    public native Plugin getPlugin(String key);

    public native PluginManagement getPluginManagement();

    public native List<RemoteRepository> getRemoteProjectRepositories();
}
