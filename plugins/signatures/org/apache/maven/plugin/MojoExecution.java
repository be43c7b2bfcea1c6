package org.apache.maven.plugin;

import org.apache.maven.model.Plugin;
import org.codehaus.plexus.util.xml.Xpp3Dom;

public class MojoExecution {
    public native Plugin getPlugin();

    public native String getGoal();

    public native String getExecutionId();

    public native Xpp3Dom getConfiguration();
}
