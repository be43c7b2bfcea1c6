package mutabyte.plugins.maven;

import mutabyte.plugins.JUnitJars;
import mutabyte.plugins.Json;

import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes down what Maven knows about one compiled project. The binary decides what it means. */
final class Describer {
    private static final String SUREFIRE = "org.apache.maven.plugins:maven-surefire-plugin";

    private final MavenSession session;
    private final MavenProject project;
    private final LifecycleExecutor lifecycle;
    private final RepositorySystem repositories;
    private final ToolchainManager toolchains;

    Describer(
            MavenSession shared,
            MavenProject project,
            LifecycleExecutor lifecycle,
            RepositorySystem repositories,
            ToolchainManager toolchains) {
        this.session = shared.clone();
        this.project = project;
        this.lifecycle = lifecycle;
        this.repositories = repositories;
        this.toolchains = toolchains;
        session.setCurrentProject(project);
    }

    void write(File file) throws Exception {
        Map<String, Object> module = new LinkedHashMap<>();
        module.put("tool", "Maven");
        module.put("name", project.getArtifactId());
        module.put("directory", project.getBasedir());
        module.put("buildDirectory", project.getBuild().getDirectory());
        module.put("classes", Collections.singleton(project.getBuild().getOutputDirectory()));
        File packed = project.getArtifact().getFile();
        module.put("jars", packed == null ? Collections.emptySet() : Collections.singleton(packed));
        module.put("sources", project.getCompileSourceRoots());
        module.put("inputs", inputs());
        module.put("pitest", Settings.ofPitest(project));
        module.put("encoding", project.getProperties().getProperty("project.build.sourceEncoding"));
        List<Object> suites = new ArrayList<>();
        // Maven itself says which executions `mvn test` has, and with which settings.
        for (MojoExecution execution :
                lifecycle.calculateExecutionPlan(session, "test").getMojoExecutions()) {
            if (execution.getPlugin().getKey().equals(SUREFIRE)) {
                suites.add(Collections.singletonMap("surefire", suite(execution)));
            } else if (execution.getGoal().equals("compile")) {
                Object encoding = new Settings(session, execution).get("encoding");
                module.compute("encoding", (key, known) -> encoding == null ? known : encoding);
            }
        }
        module.put("suites", suites);
        Json.write(file, Json.of(module));
    }

    private List<Object> inputs() {
        List<Object> inputs = new ArrayList<>(project.getTestCompileSourceRoots());
        for (Resource resource : project.getResources()) {
            inputs.add(resource.getDirectory());
        }
        for (Resource resource : project.getTestResources()) {
            inputs.add(resource.getDirectory());
        }
        for (MavenProject pom = project; pom != null; pom = pom.getParent()) {
            String path =
                    String.join(
                            "/",
                            pom.getGroupId().replace('.', '/'),
                            pom.getArtifactId(),
                            pom.getVersion());
            File installed = new File(session.getRequest().getLocalRepositoryPath(), path);
            inputs.add(pom.getFile() == null ? installed : pom.getFile());
        }
        inputs.add(session.getRequest().getUserSettingsFile());
        inputs.add(session.getRequest().getGlobalSettingsFile());
        inputs.add(session.getRequest().getUserToolchainsFile());
        inputs.removeAll(Collections.singleton(null));
        return inputs;
    }

    private Map<String, Object> suite(MojoExecution execution) throws Exception {
        Settings settings = new Settings(session, execution);
        List<File> classPath = new ArrayList<>();
        List<Object> libraries = new ArrayList<>();
        for (Artifact artifact : project.getArtifacts()) {
            if (artifact.getArtifactHandler().isAddedToClasspath() && artifact.getFile() != null) {
                classPath.add(artifact.getFile());
                String key = artifact.getGroupId() + ":" + artifact.getArtifactId();
                libraries.add(library(key, artifact.getScope(), artifact.getFile()));
            }
        }
        Plugin plugin = execution.getPlugin();
        List<String> providers = new ArrayList<>();
        List<String> engines = new ArrayList<>();
        for (Dependency dependency : plugin.getDependencies()) {
            String key = dependency.getGroupId() + ":" + dependency.getArtifactId();
            providers.add(key);
            if (key.endsWith("-engine")) {
                engines.add(key + ":" + dependency.getVersion());
            }
        }
        List<Object> added = resolve(engines, classPath);
        added.addAll(resolve(JUnitJars.missingFrom(classPath), classPath));

        Map<String, Object> suite = new LinkedHashMap<>();
        suite.put("name", execution.getExecutionId());
        suite.put("version", plugin.getVersion());
        suite.put("settings", settings.all());
        suite.put("lateProperties", settings.lateProperties(project));
        suite.put("userProperties", new TreeMap<>(session.getUserProperties()));
        suite.put("localRepository", session.getRequest().getLocalRepositoryPath());
        suite.put("libraries", libraries);
        suite.put("added", added);
        suite.put("providers", providers);
        suite.put("java", java(settings.asMap("jdkToolchain")));
        return suite;
    }

    /** Adds the jars to the class path as well. */
    @SuppressWarnings("deprecation") // Before Maven 3.10 an artifact has only getFile.
    private List<Object> resolve(List<String> coordinates, List<File> classPath) throws Exception {
        List<Object> libraries = new ArrayList<>();
        for (String wanted : coordinates) {
            CollectRequest graph =
                    new CollectRequest(
                            new org.eclipse.aether.graph.Dependency(
                                    new DefaultArtifact(wanted), "runtime"),
                            project.getRemoteProjectRepositories());
            for (ArtifactResult result :
                    repositories
                            .resolveDependencies(
                                    session.getRepositorySession(),
                                    new DependencyRequest(graph, null))
                            .getArtifactResults()) {
                org.eclipse.aether.artifact.Artifact artifact = result.getArtifact();
                String key = artifact.getGroupId() + ":" + artifact.getArtifactId();
                libraries.add(library(key, "test", artifact.getFile()));
                classPath.add(artifact.getFile());
            }
        }
        return libraries;
    }

    private static Map<String, Object> library(String key, String scope, File file) {
        Map<String, Object> library = new LinkedHashMap<>();
        library.put("key", key);
        library.put("scope", scope);
        library.put("file", file);
        return library;
    }

    private String java(Map<String, String> requirements) {
        List<Toolchain> candidates = new ArrayList<>();
        if (requirements.isEmpty()) {
            candidates.add(toolchains.getToolchainFromBuildContext("jdk", session));
        } else {
            candidates.addAll(toolchains.getToolchains(session, "jdk", requirements));
            if (candidates.isEmpty()) {
                throw new IllegalStateException(
                        "toolchains.xml has no JDK for Surefire's jdkToolchain " + requirements);
            }
        }
        return candidates.get(0) == null
                ? System.getProperty("java.home") + "/bin/java"
                : candidates.get(0).findTool("java");
    }
}
