package mutabyte.plugins.gradle;

import mutabyte.plugins.Engine;

import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.ConfigurationContainer;
import org.gradle.api.artifacts.Dependency;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.Sync;
import org.gradle.api.tasks.TaskProvider;

import java.util.ArrayList;
import java.util.List;

/** Wherever it is applied, the build gets one run: the root project's mutabyte task. */
public final class MutabytePlugin implements Plugin<Project> {
    private static final String NAME = "mutabyte";

    @Override
    public void apply(Project project) {
        Project root = project.getRootProject();
        if (root.getExtensions().findByName(NAME) == null) {
            register(root, project);
        }
        if (!project.equals(root)) {
            project.getExtensions().add(NAME, root.getExtensions().getByName(NAME));
            project.getTasks().register(NAME, task -> task.dependsOn(":" + NAME));
        }
    }

    private static void register(Project root, Project applying) {
        MutabyteExtension extension = root.getExtensions().create(NAME, MutabyteExtension.class);
        List<TaskProvider<DescribeTask>> descriptions = new ArrayList<>();
        for (Project module : root.getAllprojects()) {
            DirectoryProperty output = module.getLayout().getBuildDirectory();
            descriptions.add(
                    module.getTasks()
                            .register(
                                    "mutabyteDescribe",
                                    DescribeTask.class,
                                    task -> {
                                        task.describe(module, extension.getTestTasks());
                                        task.getDestination()
                                                .set(output.file("mutabyte/description.json"));
                                    }));
        }
        DirectoryProperty output = root.getLayout().getBuildDirectory();
        TaskProvider<Sync> download =
                applying.getTasks()
                        .register(
                                "mutabyteBinary",
                                Sync.class,
                                task -> {
                                    task.from(applying.provider(() -> artifact(applying)));
                                    task.into(output.dir("mutabyte/artifact"));
                                });
        root.getTasks()
                .register(
                        NAME,
                        RunTask.class,
                        task -> {
                            task.setGroup("verification");
                            task.setDescription("Reports the mutants that no test notices.");
                            task.getDescriptions().from(descriptions);
                            task.getSettings()
                                    .from(
                                            root.fileTree(
                                                    root.getProjectDir(),
                                                    tree -> tree.include("mutabyte*.*")));
                            task.getArgs().convention(extension.getArgs());
                            task.getExecutable().convention(extension.getExecutable());
                            task.getArtifact().from(download);
                            task.getRoot().set(root.getProjectDir());
                            task.getWorkFolder().set(output.dir("mutabyte"));
                            task.getReports().set(output.dir("reports/mutabyte"));
                        });
    }

    /** From where the plugin came, or else from where libraries come. Empty if neither has it. */
    private static FileCollection artifact(Project project) {
        String version = MutabytePlugin.class.getPackage().getImplementationVersion();
        Dependency binary =
                project.getDependencies()
                        .create(
                                String.format(
                                        "%s:%s:%s@%s",
                                        Engine.ARTIFACT,
                                        version,
                                        Engine.classifier(),
                                        Engine.EXTENSION));
        FileCollection found = resolve(project.getBuildscript().getConfigurations(), binary);
        return found.isEmpty() ? resolve(project.getConfigurations(), binary) : found;
    }

    private static FileCollection resolve(ConfigurationContainer scope, Dependency binary) {
        return scope.detachedConfiguration(binary.copy())
                .getIncoming()
                .artifactView(view -> view.setLenient(true))
                .getFiles();
    }
}
