package mutabyte.plugins.gradle;

import mutabyte.plugins.JUnitJars;
import mutabyte.plugins.Json;

import org.gradle.api.Project;
import org.gradle.api.artifacts.Dependency;
import org.gradle.api.file.FileCollection;
import org.gradle.api.initialization.IncludedBuild;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.bundling.Jar;
import org.gradle.api.tasks.compile.JavaCompile;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestFrameworkOptions;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;
import org.gradle.process.CommandLineArgumentProvider;

import java.io.File;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Writes down what Gradle knows about one project. The binary decides what it means. */
final class Describer {
    private final Project project;
    private final Provider<List<String>> chosenTasks;

    Describer(Project project, Provider<List<String>> chosenTasks) {
        this.project = project;
        this.chosenTasks = chosenTasks;
    }

    /** Null in a project without JVM code. */
    SourceSet main() {
        SourceSetContainer sets = project.getExtensions().findByType(SourceSetContainer.class);
        Object main = sets == null ? null : sets.findByName("main");
        return (SourceSet) main;
    }

    List<Test> testTasks() {
        List<String> names = new ArrayList<>(chosenTasks.get());
        // By convention, a suite's task has the name of its source set.
        Object ofPitest = pitestProperties().get("testSourceSets");
        if (names.isEmpty() && ofPitest instanceof Iterable) {
            ((Iterable<?>) ofPitest).forEach(set -> names.add(((SourceSet) set).getName()));
        }
        if (names.isEmpty()) {
            names.add("test");
        }
        List<Test> tasks = new ArrayList<>();
        for (String name : testTaskNames()) {
            if (names.contains(name)) {
                tasks.add((Test) project.getTasks().findByName(name));
            }
        }
        return tasks;
    }

    private Set<String> testTaskNames() {
        return project.getTasks().withType(Test.class).getNames();
    }

    Map<String, Object> describe() {
        Map<String, Object> module = new LinkedHashMap<>();
        module.put("tool", "Gradle");
        module.put(
                "name",
                project.getPath().equals(":") ? project.getName() : project.getPath().substring(1));
        module.put("directory", project.getProjectDir());
        module.put("buildDirectory", project.getLayout().getBuildDirectory().getAsFile().get());
        module.put("inputs", inputs());
        if (main() != null) {
            module.put("classes", paths(main().getOutput().getClassesDirs()));
            module.put("sources", paths(main().getAllSource().getSourceDirectories()));
            Object jar = project.getTasks().findByName(main().getJarTaskName());
            if (jar instanceof Jar) {
                module.put(
                        "jars",
                        Collections.singletonList(((Jar) jar).getArchiveFile().get().getAsFile()));
            }
            Object compile = project.getTasks().findByName(main().getCompileJavaTaskName());
            module.put("encoding", ((JavaCompile) compile).getOptions().getEncoding());
        }
        if (!pitestProperties().isEmpty()) {
            module.put("pitest", setting(pitestProperties()));
        }
        List<Object> suites = new ArrayList<>();
        for (Test test : testTasks()) {
            if (test.getEnabled()) {
                suites.add(Collections.singletonMap("gradle", suite(test)));
            }
        }
        module.put("suites", suites);
        module.put("testTasks", new ArrayList<>(testTaskNames()));
        return module;
    }

    private List<File> inputs() {
        File home = project.getGradle().getGradleUserHomeDir();
        List<File> inputs = new ArrayList<>();
        for (String name :
                new String[] {"gradle.properties", "init.d", "init.gradle", "init.gradle.kts"}) {
            inputs.add(new File(home, name));
        }
        inputs.add(project.getRootDir());
        for (IncludedBuild included : project.getGradle().getIncludedBuilds()) {
            inputs.add(included.getProjectDir());
        }
        if (main() != null) {
            for (SourceSet set : project.getExtensions().findByType(SourceSetContainer.class)) {
                inputs.addAll(paths(set.getAllSource().getSourceDirectories()));
            }
        }
        return inputs;
    }

    private Map<String, Object> suite(Test test) {
        List<File> classPath = paths(test.getClasspath());
        Map<String, Object> suite = new LinkedHashMap<>();
        suite.put("name", test.getName());
        suite.put("testClasses", paths(test.getTestClassesDirs()));
        suite.put("classPath", classPath);
        suite.put("infersModules", test.getModularity().getInferModulePath().get());
        suite.put("java", test.getJavaLauncher().get().getExecutablePath().getAsFile());
        suite.put("workingDirectory", test.getWorkingDir());
        suite.put("environment", environment(test));
        suite.put("forksPerClass", test.getForkEvery() == 1);
        suite.put("includes", new TreeSet<>(test.getIncludes()));
        suite.put("excludes", new TreeSet<>(test.getExcludes()));
        suite.put("includeTests", new TreeSet<>(test.getFilter().getIncludePatterns()));
        suite.put("excludeTests", new TreeSet<>(test.getFilter().getExcludePatterns()));
        addJvmArguments(test, suite);

        TestFrameworkOptions options = test.getOptions();
        if (options instanceof JUnitPlatformOptions) {
            JUnitPlatformOptions platform = (JUnitPlatformOptions) options;
            addFramework(suite, "platform", platform.getIncludeTags(), platform.getExcludeTags());
            suite.put("includeEngines", new TreeSet<>(platform.getIncludeEngines()));
            suite.put("excludeEngines", new TreeSet<>(platform.getExcludeEngines()));
            suite.put("added", resolve(JUnitJars.missingFrom(classPath)));
        } else if (options instanceof TestNGOptions) {
            TestNGOptions testNg = (TestNGOptions) options;
            addFramework(suite, "testng", testNg.getIncludeGroups(), testNg.getExcludeGroups());
            suite.put("suiteXmlFiles", new ArrayList<>(testNg.getSuiteXmlFiles()));
            suite.put("listeners", new ArrayList<>(testNg.getListeners()));
        } else {
            JUnitOptions junit = (JUnitOptions) options;
            addFramework(
                    suite, "junit4", junit.getIncludeCategories(), junit.getExcludeCategories());
        }
        return suite;
    }

    private static void addFramework(
            Map<String, Object> suite, String name, Set<String> included, Set<String> excluded) {
        suite.put("framework", name);
        suite.put("includeTags", new TreeSet<>(included));
        suite.put("excludeTags", new TreeSet<>(excluded));
    }

    /** Providers may read what tasks produce, so they are asked only once those have run. */
    private static void addJvmArguments(Test test, Map<String, Object> suite) {
        List<CommandLineArgumentProvider> providers =
                new ArrayList<>(test.getJvmArgumentProviders());
        test.getJvmArgumentProviders().clear();
        suite.put("jvmArgs", new ArrayList<>(test.getAllJvmArgs()));
        test.getJvmArgumentProviders().addAll(providers);
        providers.removeIf(provider -> provider.getClass().getName().contains("Jacoco"));
        suite.put("providedArgs", providers);
    }

    /** Only what the build has changed: the rest is inherited, and may be secret. */
    private static Map<String, Object> environment(Test test) {
        Map<String, Object> changes = new TreeMap<>();
        System.getenv().keySet().forEach(name -> changes.put(name, null));
        test.getEnvironment().forEach((name, value) -> changes.put(name, String.valueOf(value)));
        System.getenv().forEach(changes::remove);
        return changes;
    }

    private List<File> resolve(List<String> coordinates) {
        List<File> jars = new ArrayList<>();
        for (String wanted : coordinates) {
            Dependency dependency = project.getDependencies().create(wanted);
            jars.addAll(paths(project.getConfigurations().detachedConfiguration(dependency)));
        }
        return jars;
    }

    private static List<File> paths(FileCollection files) {
        return new ArrayList<>(files.getFiles());
    }

    /** The properties of a pitest block that have a value. */
    private Map<String, Object> pitestProperties() {
        Map<String, Object> properties = new TreeMap<>();
        Object block = project.getExtensions().findByName("pitest");
        for (Method getter : block == null ? new Method[0] : block.getClass().getMethods()) {
            String name = getter.getName();
            if (name.startsWith("get")
                    && getter.getParameterCount() == 0
                    && Provider.class.isAssignableFrom(getter.getReturnType())) {
                try {
                    properties.put(
                            Character.toLowerCase(name.charAt(3)) + name.substring(4),
                            ((Provider<?>) getter.invoke(block)).getOrNull());
                } catch (ReflectiveOperationException unreadable) {
                    throw new IllegalStateException("cannot read pitest's " + name, unreadable);
                }
            }
        }
        properties.values().removeAll(Collections.singleton(null));
        return properties;
    }

    private static Object setting(Object value) {
        List<Object> members = new ArrayList<>();
        if (value instanceof Map) {
            ((Map<?, ?>) value)
                    .forEach((name, member) ->
                            members.add(Json.member(name.toString(), setting(member))));
        } else if (value instanceof Iterable) {
            ((Iterable<?>) value).forEach(member -> members.add(Json.member("", setting(member))));
        } else {
            return value instanceof SourceSet
                    ? ((SourceSet) value).getName()
                    : String.valueOf(value);
        }
        return members;
    }
}
