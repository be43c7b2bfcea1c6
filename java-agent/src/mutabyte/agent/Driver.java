package mutabyte.agent;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs the tests of one framework. Drivers are loaded beside the frameworks, by the application
 * class loader, and each {@link State} has its own instances.
 */
public interface Driver {
    /** Runs nothing for a class that is not this framework's. */
    void run(Class<?> testClass, Selection selection, Listener listener) throws Exception;

    /** Releases what the framework holds for the whole session. */
    default void close() throws Exception {}

    /** Which tests of a class to run. */
    final class Selection {
        /** Ids as the listener was given them, in order; empty for the whole class. */
        public final List<String> ids;

        /** Tests that end the JVM even without a mutant. */
        public final Set<String> skipped;

        /** These are the fields of TestFilter in src/project/mod.rs. */
        public final List<String> includedTags = Server.driverSettings.get("includeTags");

        public final List<String> excludedTags = Server.driverSettings.get("excludeTags");
        public final List<String> includedEngines = Server.driverSettings.get("includeEngines");
        public final List<String> excludedEngines = Server.driverSettings.get("excludeEngines");
        public final List<String> suiteFiles = Server.driverSettings.get("suiteFiles");
        public final List<String> listeners = Server.driverSettings.get("listeners");
        public final List<String> setUpClasses = Server.driverSettings.get("setUpClasses");
        private final List<String> includedMethods = Server.driverSettings.get("includeMethods");
        private final List<String> excludedMethods = Server.driverSettings.get("excludeMethods");

        private final Map<String, TestClass.Node> nodes;
        private final boolean allowsReplays;

        Selection(
                List<String> ids,
                Set<String> skipped,
                Map<String, TestClass.Node> nodes,
                boolean allowsReplays) {
            this.allowsReplays = allowsReplays;
            this.nodes = nodes;
            this.ids = ids;
            this.skipped = skipped;
        }

        /** If so, one test may be meant to meet what an earlier one leaves behind. */
        public boolean isInSuiteOrder() {
            for (int index = 1; index < ids.size(); index++) {
                if (nodes.get(ids.get(index)).number < nodes.get(ids.get(index - 1)).number) {
                    return false;
                }
            }
            return true;
        }

        /** Whether it is an invocation, and may be given what the baseline gave it. */
        public boolean hasArguments(String id) {
            return allowsReplays && nodes.get(id).arguments.length > 0;
        }

        public Object[] arguments(String id) {
            return Arguments.decode(nodes.get(id).arguments);
        }

        public String displayName(String id) {
            return nodes.get(id).displayName;
        }

        public boolean filtersMethods() {
            return !includedMethods.isEmpty() || !excludedMethods.isEmpty();
        }

        public boolean acceptsMethod(String className, String method) {
            String name = className.replace('.', '/') + ".class#" + method;
            return (includedMethods.isEmpty() || includedMethods.stream().anyMatch(name::matches))
                    && excludedMethods.stream().noneMatch(name::matches);
        }
    }

    /** What a started node is. The order is that of NodeKind in src/jvm/protocol. */
    enum Kind {
        TEST,
        /** Its children can run singly; what it executes itself can change which there are. */
        CONTAINER,
        /** Its children pass state along, or cannot be selected: it runs whole. */
        ATOMIC,
        /** It executes only what each child repeats when run singly. */
        TRANSPARENT,
        /** Its children can run singly, but it makes a further check when it runs whole. */
        AUDITED
    }

    interface Listener {
        void started(String id, String displayName, Kind kind);

        /** The test that has just started could be called directly, given its arguments. */
        default void couldReplay(int parameters) {}

        /** A failed assumption is no failure. */
        void finished(String id, Throwable failure);

        /** Whether the outcome is known, so that the remaining tests can be dropped. */
        boolean isDone();

        /** Whether a driver may bypass its framework where that cannot change an outcome. */
        boolean allowsShortcuts();
    }
}
