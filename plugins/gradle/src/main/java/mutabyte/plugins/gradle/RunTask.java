package mutabyte.plugins.gradle;

import mutabyte.plugins.Engine;

import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.options.Option;

import java.io.File;
import java.io.IOException;

/** Runs the binary on the described projects. */
public abstract class RunTask extends DefaultTask {
    @SuppressWarnings("this-escape")
    public RunTask() {
        // The binary leaves this file when a run depends on what is no input here, such as git.
        getOutputs()
                .upToDateWhen(task -> !new File(((RunTask) task).workFolder(), "rerun").exists());
    }

    @InputFiles
    public abstract ConfigurableFileCollection getDescriptions();

    /** mutabyte.toml, and the list of ignored mutants. */
    @InputFiles
    public abstract ConfigurableFileCollection getSettings();

    @Input
    @Option(option = "arg", description = "A flag for mutabyte run, as in --arg=--min-score=80")
    public abstract ListProperty<String> getArgs();

    @InputFile
    @Optional
    public abstract RegularFileProperty getExecutable();

    /** A folder with the binary from a repository, if one has it. */
    @InputFiles
    public abstract ConfigurableFileCollection getArtifact();

    @InputFile
    @Optional
    public File getInstalledBinary() {
        return Engine.onPath();
    }

    @Internal
    public abstract DirectoryProperty getRoot();

    @Internal
    public abstract DirectoryProperty getWorkFolder();

    @OutputDirectory
    public abstract DirectoryProperty getReports();

    @TaskAction
    public void run() throws IOException, InterruptedException {
        File artifact = getArtifact().getAsFileTree().getFiles().stream().findAny().orElse(null);
        int exitCode =
                Engine.run(
                        Engine.locate(
                                getExecutable().getAsFile().getOrNull(), artifact, workFolder()),
                        getRoot().getAsFile().get(),
                        getDescriptions().getFiles(),
                        getArgs().get(),
                        getLogger()::lifecycle);
        if (exitCode != 0) {
            throw new GradleException(Engine.explain(exitCode));
        }
    }

    private File workFolder() {
        return getWorkFolder().getAsFile().get();
    }
}
