package mutabyte.plugins.gradle;

import mutabyte.plugins.Json;

import org.gradle.api.DefaultTask;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.testing.Test;
import org.gradle.process.CommandLineArgumentProvider;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;

/** Builds what a project's tests need, and writes its description. Both routes use it. */
public abstract class DescribeTask extends DefaultTask {
    private Provider<Map<String, Object>> facts;

    @InputFiles
    public abstract ConfigurableFileCollection getDescribedFiles();

    @OutputFile
    public abstract RegularFileProperty getDestination();

    @Input
    public String getFacts() {
        return Json.of(resolved(facts.get()));
    }

    /** With no test task named, the one that the project has by default. */
    public void describe(Project project, Provider<List<String>> testTasks) {
        Describer describer = new Describer(project, testTasks);
        facts = project.provider(describer::describe);
        getDescribedFiles().from((Callable<List<Object>>) () -> files(describer));
        dependsOn((Callable<List<Task>>) () -> preparations(describer));
    }

    private static List<Object> files(Describer describer) {
        List<Object> files = new ArrayList<>();
        if (describer.main() != null) {
            files.add(describer.main().getOutput());
            files.add(describer.main().getAllSource());
        }
        for (Test test : describer.testTasks()) {
            files.add(test.getClasspath());
            files.add(asTask(test).getInputs().getFiles());
        }
        return files;
    }

    /** On a class, getInputs returns a type that is internal to Gradle. */
    private static Task asTask(Test test) {
        return test;
    }

    /** All that would run before the tests, but for other tests. */
    private static List<Task> preparations(Describer describer) {
        List<Task> tasks = new ArrayList<>();
        for (Test test : describer.testTasks()) {
            tasks.addAll(test.getTaskDependencies().getDependencies(test));
        }
        tasks.removeIf(task -> task instanceof Test);
        return tasks;
    }

    /** The revision makes the file differ whenever this task was not up to date. */
    @TaskAction
    public void write() throws IOException {
        Map<String, Object> module = new LinkedHashMap<>(facts.get());
        module.put("revision", UUID.randomUUID());
        Json.write(getDestination().getAsFile().get(), Json.of(resolved(module)));
    }

    private static Object resolved(Object fact) {
        if (fact instanceof CommandLineArgumentProvider) {
            return ((CommandLineArgumentProvider) fact).asArguments();
        } else if (fact instanceof Map) {
            Map<Object, Object> members = new LinkedHashMap<>();
            ((Map<?, ?>) fact).forEach((name, member) -> members.put(name, resolved(member)));
            return members;
        } else if (fact instanceof List) {
            List<Object> elements = new ArrayList<>();
            ((List<?>) fact).forEach(element -> elements.add(resolved(element)));
            return elements;
        }
        return fact;
    }
}
