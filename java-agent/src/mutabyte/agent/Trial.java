package mutabyte.agent;

import mutabyte.agent.TestClass.Node;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs chosen tests with one mutant on, or none, up to the first that does not pass. */
final class Trial implements State.Job, Driver.Listener {
    /** The order is that of Ending in src/jvm/protocol. */
    private enum Ending {
        PASSED,
        FAILED,
        OUT_OF_STEPS,
        OUT_OF_TIME
    }

    private static final class Launch {
        TestClass testClass;
        List<Integer> selected;
    }

    private final boolean isFresh;

    /** Whether its tests are known to use ports or files that other workers use too. */
    private final boolean needsTurn;

    private final int mutant;
    private final boolean allowsShortcuts;
    private final boolean allowsReplays;
    private final long stepFactor;
    private final long stepSlack;
    private final long stepCeiling;
    private final long cpuNanos;
    private final long clockFactor;
    private final long clockSlackNanos;

    /** Whether the clock runs once for the whole trial, rather than for each test. */
    private final boolean oneClock;

    /** Tests whose outcome does not count. */
    private final Set<Integer> masked;

    private final List<Launch> launches = new ArrayList<>();

    private int launchIndex;
    private TestClass testClass;

    /** The known nodes that have started and not finished, innermost first. */
    private final Deque<Node> open = new ArrayDeque<>();

    private final Set<Integer> awaited = new LinkedHashSet<>();
    private Node openSelected;
    private boolean reachedInSetUp;
    private boolean reachedInSelected;
    private long deadline;

    private volatile Ending ending = Ending.PASSED;
    private int endingNode;
    private String failureText = "";
    private boolean reachedAtAll;
    private int testsRun;
    private final List<Integer> unreached = new ArrayList<>();
    private final List<Integer> missing = new ArrayList<>();

    /** The masked nodes that did not pass, and those of them that failed within their limits. */
    private final Set<Integer> maskedSetbacks = new HashSet<>();

    private final List<Integer> maskedFailures = new ArrayList<>();

    Trial(ByteBuffer request, Map<Integer, TestClass> testClasses, boolean isFresh) {
        this.isFresh = isFresh;
        needsTurn = request.get() != 0;
        mutant = request.getInt();
        allowsShortcuts = request.get() != 0;
        allowsReplays = request.get() != 0;
        stepFactor = request.getLong();
        stepSlack = request.getLong();
        stepCeiling = request.getLong();
        cpuNanos = request.getLong();
        clockFactor = request.getLong();
        clockSlackNanos = request.getLong();
        oneClock = request.get() != 0;
        masked = new HashSet<>(Wire.readNumbers(request));
        for (int left = request.getInt(); left > 0; left--) {
            Launch launch = new Launch();
            launch.testClass = testClasses.get(request.getInt());
            launch.selected = Wire.readNumbers(request);
            launches.add(launch);
        }
        open.push(launches.get(0).testClass.root());
        deadline = System.nanoTime() + clockSlackNanos;
    }

    @Override
    public void run(State state) throws ReflectiveOperationException {
        Guard.beginTrial(isFresh, needsTurn);
        JdkSettings before = new JdkSettings();
        Probes.hasInitialized = false;
        Fuel.exhausted = false;
        Probes.reached = false;
        Probes.activeMutant = mutant;
        for (int index = 0; index < launches.size() && !isDone(); index++) {
            launchIndex = index;
            launch(state, launches.get(index));
        }
        Probes.activeMutant = Probes.NO_MUTANT;
        Fuel.unlimited();
        // A test that fails often skips putting a setting back. What an initialiser set must last.
        if (isDone() && !Probes.hasInitialized && new JdkSettings().differsFrom(before)) {
            before.restore();
        }
    }

    private void launch(State state, Launch launch) throws ReflectiveOperationException {
        testClass = launch.testClass;
        Driver driver = state.driver(testClass.driver);
        Node root = testClass.root();
        List<String> ids = new ArrayList<>();
        for (int number : launch.selected) {
            if (number != root.number) {
                ids.add(testClass.node(number).id);
            }
        }
        synchronized (this) {
            open.clear();
            awaited.addAll(launch.selected);
            openSelected = null;
            reachedInSetUp = false;
            started(root.id, root.displayName, Driver.Kind.CONTAINER);
        }
        Throwable failure = null;
        try {
            driver.run(
                    state.load(testClass.name),
                    new Driver.Selection(ids, testClass.skipped, testClass.byId, allowsReplays),
                    this);
        } catch (Throwable thrown) {
            failure = thrown;
        }
        finished(root.id, failure);
        synchronized (this) {
            if (!isDone()) {
                missing.addAll(awaited);
            }
            awaited.clear();
        }
    }

    @Override
    public synchronized void started(String id, String displayName, Driver.Kind kind) {
        endPhase();
        if (isDone()) {
            if (kind == Driver.Kind.TEST) {
                Fuel.cutOff();
            }
            return;
        }
        testsRun += kind == Driver.Kind.TEST ? 1 : 0;
        Node node = testClass.byId.get(id);
        // A test that only the mutant brings about shares its container's limits.
        if (node != null) {
            open.push(node);
            // Another name under the same id means that the arguments came in another order.
            if (openSelected == null
                    && node.displayName.equals(displayName)
                    && awaited.remove(node.number)) {
                openSelected = node;
                reachedInSelected = false;
            }
            beginPhase();
        }
    }

    @Override
    public void finished(String id, Throwable failure) {
        // Outside the lock, which the watchdog needs: getMessage may be mutated to hang.
        String text = failure == null || isDone() ? null : Failures.describe(failure);
        synchronized (this) {
            endPhase();
            Node node = testClass.byId.get(id);
            if (text != null && node != testClass.root() && open.contains(node)) {
                open.remove(node);
                open.push(node);
            }
            if (text != null) {
                end(Ending.FAILED, text);
            }
            if (isDone()) {
                Fuel.unlimited();
            } else if (node != null) {
                close(node);
            }
        }
    }

    private void close(Node node) {
        if (node == openSelected) {
            if (!reachedInSelected && !reachedInSetUp) {
                unreached.add(node.number);
            }
            openSelected = null;
        }
        if (node != testClass.root() && open.remove(node)) {
            beginPhase();
        }
    }

    private void beginPhase() {
        Node node = open.peek();
        Server.markPosition(new Wire().u32(launchIndex).u32(node.number));
        Fuel.restart(
                stepFactor == 0 ? Fuel.UNLIMITED : node.steps * 2,
                stepFactor == 0 ? Fuel.UNLIMITED : node.steps * stepFactor + stepSlack,
                stepCeiling,
                node.nanos * clockFactor + cpuNanos);
        if (!oneClock) {
            deadline = System.nanoTime() + node.nanos * clockFactor + clockSlackNanos;
        }
    }

    private void endPhase() {
        if (Probes.reached) {
            Probes.reached = false;
            reachedAtAll = true;
            reachedInSelected = true;
            reachedInSetUp |= openSelected == null;
        }
        if (Fuel.exhausted) {
            Fuel.exhausted = false;
            end(
                    Ending.OUT_OF_STEPS,
                    Fuel.isEndless
                            ? "a loop comes round with nothing changed, and so never ends"
                            : "the test passed its limit of steps");
        }
    }

    private void end(Ending how, String text) {
        boolean counts = how == Ending.OUT_OF_TIME || !masked.contains(open.peek().number);
        if (!isDone() && counts) {
            endingNode = open.peek().number;
            failureText = text;
            ending = how;
        } else if (!isDone() && maskedSetbacks.add(open.peek().number) && how == Ending.FAILED) {
            maskedFailures.add(open.peek().number);
        }
    }

    @Override
    public synchronized boolean expire(boolean isDeadlocked, long heldUpNanos) {
        deadline += heldUpNanos;
        Fuel.refillIfPastLimit();
        if (System.nanoTime() - deadline < 0 && (!isDeadlocked || oneClock)) {
            return false;
        }
        endPhase();
        end(
                Ending.OUT_OF_TIME,
                isDeadlocked
                        ? "the test waits, and no thread is left to wake it"
                        : "the test passed its limit of time");
        return true;
    }

    @Override
    public boolean isDone() {
        return ending != Ending.PASSED;
    }

    @Override
    public boolean allowsShortcuts() {
        return allowsShortcuts;
    }

    @Override
    public synchronized void report(Wire reply) {
        reply.u8(ending.ordinal()).u32(launchIndex).u32(endingNode).text(failureText);
        reply.flag(reachedAtAll)
                .text(Guard.refusal())
                .u32(testsRun)
                .numbers(unreached)
                .numbers(missing)
                .raw(Host.drain(Probes.counts, Reads.methods))
                .numbers(maskedFailures);
    }
}
