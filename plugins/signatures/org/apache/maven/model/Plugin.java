package org.apache.maven.model;

import java.util.List;

public class Plugin {
    public native String getKey();

    public native String getVersion();

    public native Object getConfiguration();

    public native List<Dependency> getDependencies();

    public native List<PluginExecution> getExecutions();
}
