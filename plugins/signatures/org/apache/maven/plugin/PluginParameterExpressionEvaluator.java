package org.apache.maven.plugin;

import org.apache.maven.execution.MavenSession;

public class PluginParameterExpressionEvaluator {
    public PluginParameterExpressionEvaluator(MavenSession session, MojoExecution execution) {}

    public native Object evaluate(String expression) throws Exception;
}
