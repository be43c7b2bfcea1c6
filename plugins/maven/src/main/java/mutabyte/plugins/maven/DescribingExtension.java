package mutabyte.plugins.maven;

import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;

import java.io.File;

/** The route with no edit to the build: the binary has Maven load this as a core extension. */
public final class DescribingExtension extends AbstractMavenLifecycleParticipant {
    // These are injected, as components.xml says.
    private LifecycleExecutor lifecycle;
    private RepositorySystem repositories;
    private ToolchainManager toolchains;

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        if (session.getResult().hasExceptions()) {
            return;
        }
        int number = 0;
        for (MavenProject project : session.getProjects()) {
            File file = new File(System.getenv("MUTABYTE_DESCRIPTIONS"), number++ + ".json");
            // Otherwise it has the dependencies that the last goal asked for.
            project.setArtifactFilter(artifact -> true);
            try {
                new Describer(session, project, lifecycle, repositories, toolchains).write(file);
            } catch (Exception failure) {
                throw new MavenExecutionException(
                        "Mutabyte cannot describe " + project.getArtifactId() + ": " + failure,
                        failure);
            }
        }
    }
}
