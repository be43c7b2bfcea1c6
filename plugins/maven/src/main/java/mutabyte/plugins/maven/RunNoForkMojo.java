package mutabyte.plugins.maven;

import mutabyte.plugins.Engine;

import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.util.cli.CommandLineUtils;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import javax.inject.Inject;

/** As run, for a build that has compiled the tests already: this is the goal to bind to a phase. */
@Mojo(name = "run-no-fork", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
public class RunNoForkMojo extends AbstractMojo {
    /** Flags for mutabyte run, separated by spaces, as in argLine. */
    @Parameter(property = "mutabyte.args", defaultValue = "")
    private String args;

    /** The binary. By default its artifact from the plugin repositories, or else that on PATH. */
    @Parameter(property = "mutabyte.executable")
    private File executable;

    /** Leaves this module out, with its tests. */
    @Parameter(property = "mutabyte.skip", defaultValue = "false")
    private boolean skip;

    @Parameter(defaultValue = "${session}", readonly = true)
    private MavenSession session;

    @Parameter(defaultValue = "${project}", readonly = true)
    private MavenProject project;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true)
    private MojoExecution execution;

    @Inject private LifecycleExecutor lifecycle;
    @Inject private RepositorySystem repositories;
    @Inject private ToolchainManager toolchains;

    /** Each module describes itself, and the last one to finish starts the run. */
    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        int exitCode = 0;
        try {
            List<File> descriptions = collect(skip || areTestsSkipped() ? null : describe());
            if (!descriptions.isEmpty()) {
                exitCode = run(descriptions);
                descriptions.forEach(File::delete);
            }
        } catch (Exception failure) {
            throw new MojoExecutionException("Mutabyte cannot run: " + failure, failure);
        }
        if (exitCode == Engine.GATE_FAILED) {
            throw new MojoFailureException(Engine.explain(exitCode));
        } else if (exitCode != 0) {
            throw new MojoExecutionException(Engine.explain(exitCode));
        }
    }

    private boolean areTestsSkipped() {
        return Boolean.parseBoolean(session.getUserProperties().getProperty("skipTests"))
                || Boolean.parseBoolean(session.getUserProperties().getProperty("maven.test.skip"));
    }

    private File describe() throws Exception {
        MavenProject compiled = this instanceof RunMojo ? project.getExecutionProject() : project;
        compiled.setArtifactFilter(artifact -> true);
        File file = new File(workFolder(), "description.json");
        new Describer(session, compiled, lifecycle, repositories, toolchains).write(file);
        return file;
    }

    private File workFolder() {
        return new File(project.getBuild().getDirectory(), "mutabyte-plugin");
    }

    /** Empty until every module has come here. */
    private List<File> collect(File description) {
        Map<String, Object> arrived =
                session.getPluginContext(
                        execution.getMojoDescriptor().getPluginDescriptor(),
                        session.getTopLevelProject());
        List<File> descriptions = new ArrayList<>();
        synchronized (arrived) {
            arrived.put(
                    execution.getExecutionId() + project.getId(), Optional.ofNullable(description));
            for (MavenProject module : session.getProjects()) {
                Optional<?> file =
                        (Optional<?>) arrived.get(execution.getExecutionId() + module.getId());
                if (file != null) {
                    file.map(File.class::cast).ifPresent(descriptions::add);
                } else if (takesPart(module)) {
                    return new ArrayList<>();
                }
            }
        }
        return descriptions;
    }

    private boolean takesPart(MavenProject module) {
        if (execution.getSource() == MojoExecution.Source.CLI) {
            return true;
        }
        Plugin plugin = module.getPlugin(execution.getPlugin().getKey());
        PluginExecution bound =
                plugin == null ? null : plugin.getExecutionsAsMap().get(execution.getExecutionId());
        return bound != null && bound.getPhase() != null && !bound.getPhase().equals("none");
    }

    private int run(List<File> descriptions) throws Exception {
        return Engine.run(
                Engine.locate(executable, executable == null ? artifact() : null, workFolder()),
                new File(session.getExecutionRootDirectory()),
                descriptions,
                Arrays.asList(CommandLineUtils.translateCommandline(args)),
                getLog()::info);
    }

    @SuppressWarnings("deprecation") // Before Maven 3.10 an artifact has only getFile.
    private File artifact() {
        String coordinates =
                String.join(
                        ":",
                        Engine.ARTIFACT,
                        Engine.EXTENSION,
                        Engine.classifier(),
                        execution.getVersion());
        ArtifactRequest request =
                new ArtifactRequest(
                        new DefaultArtifact(coordinates),
                        project.getRemotePluginRepositories(),
                        null);
        try {
            return repositories
                    .resolveArtifact(session.getRepositorySession(), request)
                    .getArtifact()
                    .getFile();
        } catch (ArtifactResolutionException notDeployed) {
            getLog().debug(notDeployed);
            return null;
        }
    }
}
