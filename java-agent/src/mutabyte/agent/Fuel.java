package mutabyte.agent;

/** Counts the steps of woven code, and stops a test that takes too many. */
final class Fuel {
    static final long UNLIMITED = Long.MAX_VALUE;

    private static final int PORTION = 1 << 16;

    /** A test's loops are watched for this many steps, ever more rarely. */
    private static final int WATCH = 1 << 13;

    /** After a stop, finally blocks and tear-down get this many steps to leave clean state. */
    private static final int GRACE = 2000;

    private static final int MAX_GRACES = 50;

    /** Sticky, because tests catch Throwable. */
    static volatile boolean exhausted;

    /**
     * Steps until the next refill. Threads write it all the time, so it lies apart from the switch.
     */
    static int left;

    /** Whether it was a proof that exhausted it. */
    static boolean isEndless;

    private static long granted;
    private static long nextWatch = UNLIMITED;
    private static long floor = UNLIMITED;
    private static long ceiling = UNLIMITED;
    private static long cpuNanos;
    private static long cpuAtStart;
    private static int stops;

    private Fuel() {}

    /** Thrown into woven code. It has no stack trace, so that it costs nothing. */
    static final class Stop extends Error {
        private static final long serialVersionUID = 1L;

        Stop() {
            super("Mutabyte stopped this test", null, false, false);
        }
    }

    /**
     * Starts a new count, and returns the last one. The code is stopped once it is past {@code
     * floorSteps}, and also past {@code ceilingSteps} or {@code maxCpuNanos}; or past {@code
     * watchSteps} in a loop that provably never ends.
     */
    static long restart(long watchSteps, long floorSteps, long ceilingSteps, long maxCpuNanos) {
        long used = used();
        floor = floorSteps;
        ceiling = ceilingSteps;
        cpuNanos = maxCpuNanos;
        cpuAtStart = 0;
        stops = 0;
        granted = 0;
        left = 0;
        nextWatch = watchSteps;
        Loops.forget();
        return used;
    }

    /** The steps of the current count. */
    static long used() {
        return granted - left;
    }

    static long unlimited() {
        return restart(UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED);
    }

    /** Makes the very next step throw, which skips a test that the framework insists on running. */
    static void cutOff() {
        unlimited();
        stops = MAX_GRACES;
    }

    static void refill() {
        Loops.stopWatching();
        if (stops > 0 || isPast(granted)) {
            stop(false);
        }
        int portion = PORTION;
        if (granted > nextWatch) {
            nextWatch = granted * 4;
            portion = WATCH;
            Loops.watch();
        }
        granted += portion;
        left += portion;
    }

    static void stop(boolean isProved) {
        Loops.stopWatching();
        isEndless = stops == 0 ? isProved : isEndless;
        exhausted |= stops == 0;
        stops = Math.min(stops + 1, MAX_GRACES);
        left = stops < MAX_GRACES ? GRACE : 0;
        throw new Stop();
    }

    /**
     * For the watchdog: steps that each take long could be far past the limit before the next
     * refill.
     */
    static void refillIfPastLimit() {
        if (stops == 0 && isPast(used())) {
            left = 0;
        }
    }

    private static boolean isPast(long steps) {
        // Most tests end within one portion, and never pay for reading the clock.
        if (steps == 0 || floor == UNLIMITED) {
            return false;
        }
        long cpu = Host.cpuNanos();
        if (cpuAtStart == 0) {
            cpuAtStart = cpu;
        }
        return steps > floor && (steps > ceiling || cpu - cpuAtStart > cpuNanos);
    }
}
