package mutabyte.agent;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs one class unmutated, and writes down what happens as a stream of events. */
final class Recorder implements State.Job, Driver.Listener {
    private static final int STARTED = 0;
    private static final int FINISHED = 1;
    private static final int INITIALIZER_STARTS = 2;
    private static final int INITIALIZER_ENDS = 3;
    private static final int COUNTS = 4;
    private static final int STATE_CHECKED = 5;

    private final String className;
    private final Set<String> skipped;

    /** Null unless this pass looks for changes to static state. */
    private final StaticState staticState;

    private final Wire events = new Wire();
    private long phaseStart;

    Recorder(ByteBuffer request) {
        className = Wire.readText(request);
        skipped = new HashSet<>(Wire.readTexts(request));
        staticState = request.get() != 0 ? StaticState.watching(Wire.readTexts(request)) : null;
    }

    @Override
    public void run(State state) throws ReflectiveOperationException {
        Guard.beginRecording();
        Host.drain(Probes.counts, Probes.counts.length);
        Probes.recorder = this;
        for (int index = 0; index < Server.driverNames.size(); index++) {
            Driver driver = state.driver(index);
            String root = Integer.toString(index);
            Throwable failure = null;
            started(root, className, Driver.Kind.CONTAINER);
            try {
                driver.run(
                        state.load(className),
                        new Driver.Selection(
                                Collections.emptyList(), skipped, Collections.emptyMap(), false),
                        this);
            } catch (Throwable thrown) {
                failure = thrown;
            }
            checkStaticState(true);
            finished(root, failure);
        }
        Probes.recorder = null;
    }

    @Override
    public synchronized void started(String id, String displayName, Driver.Kind kind) {
        endPhase();
        Server.markPosition(new Wire().text(id));
        events.u8(STARTED).text(id).text(displayName).u8(kind.ordinal());
    }

    @Override
    public void finished(String id, Throwable failure) {
        String description = failure == null ? "" : Failures.describe(failure);
        checkStaticState(false);
        synchronized (this) {
            endPhase();
            Server.markPosition(new Wire().text(""));
            events.u8(FINISHED).text(id).text(description).blob(Arguments.take());
        }
    }

    @Override
    public void couldReplay(int parameters) {
        Arguments.expect(parameters);
    }

    synchronized void initializerStarts(String internalName) {
        endPhase();
        events.u8(INITIALIZER_STARTS).text(internalName);
    }

    void initializerEnds(String internalName) {
        synchronized (this) {
            endPhase();
            events.u8(INITIALIZER_ENDS).text(internalName);
        }
        if (staticState != null) {
            staticState.initialized(internalName);
        }
    }

    /** Runs outside the lock: reading a field can wait for another thread's initialiser. */
    private void checkStaticState(boolean always) {
        if (staticState != null && (staticState.isCheckDue() || always)) {
            synchronized (this) {
                endPhase();
            }
            List<String> changed = staticState.changes();
            synchronized (this) {
                events.u8(STATE_CHECKED).texts(changed);
                phaseStart = System.nanoTime();
            }
        }
    }

    private void endPhase() {
        long now = System.nanoTime();
        long nanos = phaseStart == 0 ? 0 : now - phaseStart;
        phaseStart = now;
        events.u8(COUNTS)
                .u64(Fuel.unlimited())
                .u64(nanos)
                .raw(Host.drain(Probes.counts, Probes.counts.length));
    }

    @Override
    public boolean isDone() {
        return false;
    }

    @Override
    public boolean allowsShortcuts() {
        return false;
    }

    @Override
    public boolean expire(boolean isDeadlocked, long heldUpNanos) {
        return false;
    }

    @Override
    public synchronized void report(Wire reply) {
        Guard.reportRecording(reply);
        reply.raw(events.toByteArray());
    }
}
