package org.apache.maven.lifecycle;

import org.apache.maven.plugin.MojoExecution;

import java.util.List;

public class MavenExecutionPlan {
    public native List<MojoExecution> getMojoExecutions();
}
