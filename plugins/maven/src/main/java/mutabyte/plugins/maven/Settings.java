package mutabyte.plugins.maven;

import mutabyte.plugins.Json;

import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.PluginManagement;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The parameters of one execution of a plugin, with the values that Maven would give them. */
final class Settings {
    private static final String PITEST = "org.pitest:pitest-maven";

    private final PluginParameterExpressionEvaluator evaluator;
    private final Xpp3Dom parameters;

    Settings(MavenSession session, MojoExecution execution) {
        evaluator = new PluginParameterExpressionEvaluator(session, execution);
        parameters = execution.getConfiguration();
    }

    /** Null without a block for Pitest. Its plugin need not be there, so no default is known. */
    static Object ofPitest(MavenProject project) {
        Plugin plugin = project.getPlugin(PITEST);
        PluginManagement managed = project.getPluginManagement();
        if (plugin == null && managed != null) {
            plugin = managed.getPluginsAsMap().get(PITEST);
        }
        if (plugin == null) {
            return null;
        }
        Object block = plugin.getConfiguration();
        for (PluginExecution execution : plugin.getExecutions()) {
            if (execution.getGoals().contains("mutationCoverage")
                    && execution.getConfiguration() != null) {
                block = execution.getConfiguration();
            }
        }
        return block == null ? null : members((Xpp3Dom) block, Xpp3Dom::getValue);
    }

    Object all() {
        return members(parameters, this::valueOf);
    }

    Object get(String name) {
        Xpp3Dom parameter = parameters.getChild(name);
        return parameter == null ? null : valueOf(parameter);
    }

    Map<String, String> asMap(String name) {
        Map<String, String> entries = new TreeMap<>();
        Xpp3Dom parameter = parameters.getChild(name);
        for (Xpp3Dom entry : parameter == null ? new Xpp3Dom[0] : parameter.getChildren()) {
            entries.put(entry.getName(), String.valueOf(valueOf(entry)));
        }
        return entries;
    }

    /** Only those that argLine names as @{name}: the others may be secret. */
    Map<String, String> lateProperties(MavenProject project) {
        String argLine = String.valueOf(get("argLine"));
        Map<String, String> named = new TreeMap<>();
        for (String name : project.getProperties().stringPropertyNames()) {
            if (argLine.contains("@{" + name + "}")) {
                named.put(name, project.getProperties().getProperty(name));
            }
        }
        return named;
    }

    private static List<Object> members(Xpp3Dom parent, Function<Xpp3Dom, Object> valueOf) {
        List<Object> members = new ArrayList<>();
        for (Xpp3Dom child : parent.getChildren()) {
            boolean isLeaf = child.getChildren().length == 0;
            members.add(
                    Json.member(
                            child.getName(),
                            isLeaf ? valueOf.apply(child) : members(child, valueOf)));
        }
        return members;
    }

    /** Null for what is unset, and for Maven's own objects. */
    private Object valueOf(Xpp3Dom leaf) {
        try {
            Object value = evaluator.evaluate(leaf.getValue());
            if (value == null) {
                value = evaluator.evaluate(leaf.getAttribute("default-value"));
            }
            return value instanceof String || value instanceof File ? value : null;
        } catch (Exception malformed) {
            throw new IllegalStateException("cannot evaluate " + leaf.getValue(), malformed);
        }
    }
}
