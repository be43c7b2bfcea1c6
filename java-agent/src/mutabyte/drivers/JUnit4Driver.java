package mutabyte.drivers;

import mutabyte.agent.Driver;

import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs JUnit 4 tests, and those in JUnit 3's style, each class with its own runner. */
public final class JUnit4Driver implements Driver {
    /** Stands for all of a class that must run whole. */
    private static final String WHOLE = "*";

    private static final List<String> PLAIN_RUNNERS =
            Arrays.asList("org.junit.runners.JUnit4", "org.junit.runners.BlockJUnit4ClassRunner");
    private static final List<String> FILTERABLE_RUNNERS =
            Arrays.asList(
                    "org.junit.runners.Parameterized",
                    "org.junit.internal.runners.JUnit38ClassRunner");

    /** These report unused stubs, but not when they are filtered. */
    private static final String MOCKITO_RUNNERS =
            "org\\.mockito\\.(junit|runners)\\.MockitoJUnitRunner(\\$.*)?";

    private static final List<String> ORDERING =
            Arrays.asList("org.junit.FixMethodOrder", "org.junit.runner.OrderWith");
    private static final List<String> CLASS_LEVEL =
            Arrays.asList("org.junit.BeforeClass", "org.junit.AfterClass", "org.junit.ClassRule");

    /** Null for a class that needs a new runner for each launch. */
    private final Map<Class<?>, ReusedRunner> reusedRunners = new HashMap<>();

    @Override
    public void run(Class<?> testClass, Selection selection, Listener listener)
            throws ReflectiveOperationException {
        RunNotifier notifier = new RunNotifier();
        Events events = new Events(testClass, listener, notifier);
        notifier.addListener(events);
        if (listener.allowsShortcuts()
                && !selection.ids.isEmpty()
                && !selection.ids.contains(WHOLE)) {
            if (!reusedRunners.containsKey(testClass)) {
                Runner runner = Request.aClass(testClass).getRunner();
                reusedRunners.put(
                        testClass, isPlain(runner, testClass) ? new ReusedRunner(runner) : null);
            }
            if (reusedRunners.get(testClass) != null) {
                reusedRunners.get(testClass).run(selection.ids, notifier, listener);
                return;
            }
        }
        if (!isTestClass(testClass)) {
            return;
        }
        Runner runner = Request.aClass(testClass).getRunner();

        try {
            Chosen chosen = new Chosen(selection);
            if (chosen.isNeeded()) {
                chosen.apply(runner);
            }
        } catch (NoTestsRemainException nothingToRun) {
            return;
        }
        listener.started(WHOLE, "", kind(runner, testClass));
        runner.run(notifier);
        listener.finished(WHOLE, events.classFailure);
    }

    private static boolean isPlain(Runner runner, Class<?> testClass) {
        return PLAIN_RUNNERS.contains(runner.getClass().getName())
                && !Annotations.onMember(testClass, CLASS_LEVEL);
    }

    private static Kind kind(Runner runner, Class<?> testClass) {
        String name = runner.getClass().getName();
        if (Annotations.onClass(testClass, ORDERING)) {
            return Kind.ATOMIC;
        } else if (isPlain(runner, testClass)) {
            return Kind.TRANSPARENT;
        } else if (PLAIN_RUNNERS.contains(name) || FILTERABLE_RUNNERS.contains(name)) {
            return Kind.CONTAINER;
        }
        return name.matches(MOCKITO_RUNNERS) ? Kind.AUDITED : Kind.ATOMIC;
    }

    private static boolean isTestClass(Class<?> type) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals("suite")
                        && Modifier.isStatic(method.getModifiers())
                        && method.getReturnType().getName().startsWith("junit.framework.")) {
                    return true;
                }
            }
            if (owner.getName().equals("junit.framework.TestCase")) {
                return Modifier.isPublic(type.getModifiers());
            }
        }
        return Annotations.onClass(type, Arrays.asList("org.junit.runner.RunWith"))
                || Annotations.onMember(type, Arrays.asList("org.junit.Test"));
    }

    /** JUnit's own runner, built once, and asked for one test at a time. */
    private static final class ReusedRunner {
        private final Runner runner;
        private final Method runChild;
        private final Map<String, Object> children = new HashMap<>();

        ReusedRunner(Runner runner) throws ReflectiveOperationException {
            this.runner = runner;
            this.runChild = protectedMethod("runChild", Object.class, RunNotifier.class);
            Method describeChild = protectedMethod("describeChild", Object.class);
            for (Object child : (List<?>) protectedMethod("getChildren").invoke(runner)) {
                children.put(
                        ((Description) describeChild.invoke(runner, child)).getDisplayName(),
                        child);
            }
        }

        private static Method protectedMethod(String name, Class<?>... parameters)
                throws ReflectiveOperationException {
            Method method =
                    Class.forName("org.junit.runners.ParentRunner")
                            .getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            return method;
        }

        void run(List<String> ids, RunNotifier notifier, Listener listener)
                throws ReflectiveOperationException {
            for (String id : ids) {
                if (!listener.isDone() && children.containsKey(id)) {
                    runChild.invoke(runner, children.get(id), notifier);
                }
            }
        }
    }

    /** Applies the selection, with categories as tags. */
    private static final class Chosen extends Filter {
        private final Selection selection;
        private final Set<String> ids;

        Chosen(Selection selection) {
            this.selection = selection;
            this.ids = new HashSet<>(selection.ids);
            if (ids.contains(WHOLE)) {
                ids.clear();
            }
        }

        boolean isNeeded() {
            return !(ids.isEmpty()
                    && selection.skipped.isEmpty()
                    && !selection.filtersMethods()
                    && selection.includedTags.isEmpty()
                    && selection.excludedTags.isEmpty());
        }

        @Override
        public boolean shouldRun(Description test) {
            for (Description child : test.getChildren()) {
                if (shouldRun(child)) {
                    return true;
                }
            }
            String id = test.getDisplayName();
            if (!test.isTest()
                    || selection.skipped.contains(id)
                    || !ids.isEmpty() && !ids.contains(id)) {
                return false;
            }
            // A parameterised test's name ends in brackets.
            String method = String.valueOf(test.getMethodName()).replaceFirst("(?s)\\[.*", "");
            boolean hasTags =
                    !selection.includedTags.isEmpty() || !selection.excludedTags.isEmpty();
            Set<String> categories = hasTags ? categories(test) : new HashSet<String>();
            return selection.acceptsMethod(test.getClassName(), method)
                    && (selection.includedTags.isEmpty()
                            || TagExpression.anyHolds(selection.includedTags, categories))
                    && !TagExpression.anyHolds(selection.excludedTags, categories);
        }

        private static Set<String> categories(Description test) {
            Set<String> names = new HashSet<>();
            Class<?> owner = test.getTestClass();
            for (Category annotation :
                    new Category[] {
                        test.getAnnotation(Category.class),
                        owner == null ? null : owner.getAnnotation(Category.class)
                    }) {
                for (Class<?> category :
                        annotation == null ? new Class<?>[0] : annotation.value()) {
                    addWithSupertypes(category, names);
                }
            }
            return names;
        }

        private static void addWithSupertypes(Class<?> type, Set<String> names) {
            if (type != null && names.add(type.getName())) {
                for (Class<?> implemented : type.getInterfaces()) {
                    addWithSupertypes(implemented, names);
                }
                addWithSupertypes(type.getSuperclass(), names);
            }
        }

        @Override
        public String describe() {
            return "the tests that Mutabyte chose";
        }
    }

    private static final class Events extends RunListener {
        private final Class<?> testClass;
        private final Listener listener;
        private final RunNotifier notifier;
        private Throwable classFailure;
        private String running;
        private Throwable failure;

        Events(Class<?> testClass, Listener listener, RunNotifier notifier) {
            this.testClass = testClass;
            this.listener = listener;
            this.notifier = notifier;
        }

        @Override
        public void testStarted(Description test) {
            running = test.getDisplayName();
            failure = null;
            listener.started(running, "", Kind.TEST);
        }

        @Override
        public void testFailure(Failure failed) {
            if (running == null
                    && failed.getDescription().getDisplayName().equals(testClass.getName())) {
                classFailure = failed.getException();
            } else if (running == null) {
                // A runner's own check, or the set-up of one class in a suite.
                String id = failed.getDescription().getDisplayName() + " (class level)";
                listener.started(id, "", Kind.CONTAINER);
                listener.finished(id, failed.getException());
            } else if (failure == null) {
                failure = failed.getException();
            }
        }

        @Override
        public void testFinished(Description test) {
            running = null;
            listener.finished(test.getDisplayName(), failure);
            Thread.interrupted();
            if (listener.isDone()) {
                notifier.pleaseStop();
            }
        }
    }
}
