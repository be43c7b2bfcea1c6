package mutabyte.drivers;

import mutabyte.agent.Driver;

import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.Filter;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs tests on the project's own JUnit Platform launcher, with whatever engines it finds. */
public final class PlatformDriver implements Driver {
    private static final String JUPITER = "[engine:junit-jupiter]";

    /** What Object.toString prints differently in each JVM. */
    private static final Pattern ADDRESS = Pattern.compile("\\$\\$Lambda[^@]*|@\\p{XDigit}+");

    /**
     * One test at a time, the same way each time, and with no time spent on explaining failures.
     */
    private static final String[][] SETTINGS = {
        {"junit.jupiter.execution.parallel.enabled", "false"},
        {"cucumber.execution.parallel.enabled", "false"},
        {"cucumber.publish.enabled", "false"},
        {"jqwik.shrinking.default", "OFF"},
        {"jqwik.database", ""},
        {"jqwik.seeds.whenfixed", "ALLOW"},
        {"jqwik.reporting.onlyfailures", "true"},
        {"junit.platform.stacktrace.pruning.enabled", "false"},
        {"junit.platform.reporting.open.xml.enabled", "false"},
    };

    private final JupiterClasses jupiterClasses = new JupiterClasses();
    private Launcher launcher;
    private AutoCloseable session;

    /** The only throwable that the launcher lets a listener stop it with. */
    private static final class StopLaunch extends OutOfMemoryError {
        private static final long serialVersionUID = 1L;

        @Override
        public Throwable fillInStackTrace() {
            return this;
        }
    }

    @Override
    public void run(Class<?> testClass, Selection selection, Listener listener) {
        PlainJupiterClass plain =
                listener.allowsShortcuts() ? jupiterClasses.plain(testClass) : null;
        if (selection.ids.isEmpty()) {
            launch(testClass, selection.ids, selection, listener);
            return;
        }
        boolean keepsOrder = selection.isInSuiteOrder();
        List<String> waiting = new ArrayList<>();
        for (String id : selection.ids) {
            Method test = plain == null ? null : plain.callable(id, selection);
            if (test == null) {
                waiting.add(id);
                continue;
            }
            if (keepsOrder && !waiting.isEmpty()) {
                launch(testClass, waiting, selection, listener);
                waiting.clear();
            }
            if (!listener.isDone()) {
                plain.run(test, id, selection, listener);
            }
        }
        if (!waiting.isEmpty()) {
            launch(testClass, waiting, selection, listener);
        }
    }

    /** With no ids, the whole class. */
    private void launch(
            Class<?> testClass, List<String> ids, Selection selection, Listener listener) {
        if (listener.isDone()) {
            return;
        }
        List<DiscoverySelector> selectors = new ArrayList<>();
        boolean onlyJupiter = !ids.isEmpty();
        for (String id : ids) {
            // A whole engine's share of the class is selected by the class.
            selectors.add(
                    id.contains("]/[")
                            ? DiscoverySelectors.selectUniqueId(id)
                            : DiscoverySelectors.selectClass(testClass));
            onlyJupiter &= id.startsWith(JUPITER);
        }
        if (ids.isEmpty()) {
            selectors.add(DiscoverySelectors.selectClass(testClass));
        }
        LauncherDiscoveryRequestBuilder request =
                LauncherDiscoveryRequestBuilder.request().selectors(selectors);
        request.filters(filters(selection, onlyJupiter));
        for (String[] setting : SETTINGS) {
            request.configurationParameter(setting[0], setting[1]);
        }
        boolean mayStop =
                onlyJupiter
                        && listener.allowsShortcuts()
                        && jupiterClasses.plain(testClass) != null;
        launcher().execute(request.build(), new Events(testClass, listener, mayStop));
    }

    private static Filter<?>[] filters(Selection selection, boolean onlyJupiter) {
        List<Filter<?>> filters = new ArrayList<>();
        // JUnit 4 and TestNG have drivers of their own.
        filters.add(
                onlyJupiter
                        ? EngineFilter.includeEngines("junit-jupiter")
                        : EngineFilter.excludeEngines("junit-vintage", "testng"));
        if (!selection.includedEngines.isEmpty()) {
            filters.add(
                    EngineFilter.includeEngines(selection.includedEngines.toArray(new String[0])));
        }
        if (!selection.excludedEngines.isEmpty()) {
            filters.add(
                    EngineFilter.excludeEngines(selection.excludedEngines.toArray(new String[0])));
        }
        if (!selection.includedTags.isEmpty()) {
            filters.add(TagFilter.includeTags(selection.includedTags));
        }
        if (!selection.excludedTags.isEmpty()) {
            filters.add(TagFilter.excludeTags(selection.excludedTags));
        }
        if (!selection.skipped.isEmpty() || selection.filtersMethods()) {
            filters.add(new Skip(selection));
        }
        return filters.toArray(new Filter<?>[0]);
    }

    private Launcher launcher() {
        if (launcher == null) {
            try {
                // Without a session, every launch would look for engines and listeners anew.
                LauncherSession opened = LauncherFactory.openSession();
                session = opened;
                launcher = opened.getLauncher();
            } catch (NoSuchMethodError beforePlatform18) {
                launcher = LauncherFactory.create();
            }
        }
        return launcher;
    }

    @Override
    public void close() throws Exception {
        if (session != null) {
            session.close();
        }
    }

    private static final class Skip implements PostDiscoveryFilter {
        private final Selection selection;

        Skip(Selection selection) {
            this.selection = selection;
        }

        @Override
        public FilterResult apply(TestDescriptor test) {
            Object source = test.getSource().orElse(null);
            if (source instanceof MethodSource
                    && !selection.acceptsMethod(
                            ((MethodSource) source).getClassName(),
                            ((MethodSource) source).getMethodName())) {
                return FilterResult.includedIf(false);
            }
            // Some engines show their tests only when they run.
            if (source instanceof ClassSource
                    && test.getChildren().isEmpty()
                    && !selection.acceptsMethod(
                            ((ClassSource) source).getJavaClass().getName(), "")) {
                return FilterResult.includedIf(false);
            }
            String own = test.getUniqueId().toString();
            for (String id : selection.skipped) {
                // An invocation can only be left out with the method that it belongs to.
                if (id.equals(own) || id.startsWith(own + "/") && test.getChildren().isEmpty()) {
                    return FilterResult.includedIf(false);
                }
            }
            return FilterResult.includedIf(true);
        }
    }

    private final class Events implements TestExecutionListener {
        private final Class<?> testClass;
        private final Listener listener;

        /** Only where no tear-down would be skipped. */
        private final boolean mayStop;

        Events(Class<?> testClass, Listener listener, boolean mayStop) {
            this.testClass = testClass;
            this.listener = listener;
            this.mayStop = mayStop;
        }

        @Override
        public void executionStarted(TestIdentifier node) {
            if (mayStop && listener.isDone()) {
                throw new StopLaunch();
            }
            String id = node.getUniqueId();
            // Invocations are numbered, so only their names tell whether they are the same ones.
            listener.started(
                    id,
                    id.contains(":#") ? withoutAddresses(node.getDisplayName()) : "",
                    kind(node, id));
            if (!listener.allowsShortcuts() && id.contains(":#")) {
                PlainJupiterClass plain = jupiterClasses.plain(testClass);
                Method template = plain == null ? null : plain.template(id);
                if (template != null) {
                    listener.couldReplay(template.getParameterCount());
                }
            }
        }

        /** A mutant may change the condition, so this too is a node that can be selected. */
        @Override
        public void executionSkipped(TestIdentifier node, String reason) {
            listener.started(node.getUniqueId(), "", Kind.CONTAINER);
            listener.finished(node.getUniqueId(), null);
        }

        private String withoutAddresses(String name) {
            return name.indexOf('@') < 0 ? name : ADDRESS.matcher(name).replaceAll("");
        }

        private Kind kind(TestIdentifier node, String id) {
            if (node.isTest() && !node.isContainer()) {
                return Kind.TEST;
            } else if (listener.allowsShortcuts()) {
                return Kind.CONTAINER;
            } else if (!id.startsWith(JUPITER) || id.contains("/[test-factory:")) {
                return Kind.ATOMIC;
            }
            Object source = node.getSource().orElse(null);
            if (!(source instanceof ClassSource)) {
                return Kind.CONTAINER;
            }
            Class<?> type = ((ClassSource) source).getJavaClass();
            if (jupiterClasses.passesStateAlong(type)) {
                return Kind.ATOMIC;
            }
            return type == testClass && jupiterClasses.plain(type) != null
                    ? Kind.TRANSPARENT
                    : Kind.CONTAINER;
        }

        @Override
        public void executionFinished(TestIdentifier node, TestExecutionResult result) {
            Throwable failure = null;
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                failure =
                        result.getThrowable()
                                .orElse(new AssertionError("failed without an exception"));
            }
            listener.finished(node.getUniqueId(), failure);
        }
    }
}
