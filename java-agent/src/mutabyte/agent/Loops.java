package mutabyte.agent;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/**
 * Stops a loop that provably never ends: one call of its method comes round to it with the same
 * locals, and nothing has changed in between. What it calls is woven by src/weave/loops.rs.
 */
public final class Loops {
    /** Stack traces end here by default, and no longer tell one depth from another. */
    private static final int MAX_DEPTH = 1000;

    private static final List<Class<?>> UNBOUNDED =
            Arrays.asList(
                    ArrayList.class,
                    LinkedList.class,
                    StringBuffer.class,
                    StringBuilder.class,
                    StringWriter.class);

    public static boolean isWatched;
    public static boolean changed;
    public static boolean grew;
    public static boolean looked;

    private static int fuelAtCall;
    private static Thread watched;
    private static Map<Long, Round> remembered;
    private static Round current;

    private Loops() {}

    /** A visit to the head of a loop. */
    private static final class Round {
        final List<Long> numbers = new ArrayList<>();
        final List<Object> objects = new ArrayList<>();

        /** How often each mark had been seen by then, and how often the method had been called. */
        int changes;

        int growths;
        int looks;
        int calls;

        /** It is compared with this many later rounds, so that longer cycles show in time. */
        int patience = 1;

        int age;
        int depthOfRepeat;

        Round next() {
            Round next = new Round();
            next.changes = changes;
            next.growths = growths;
            next.looks = looks;
            return next;
        }

        boolean leadsUnchangedTo(Round later) {
            return calls == later.calls
                    && changes == later.changes
                    && (growths == later.growths || looks == later.looks);
        }

        boolean hasLocalsOf(Round other) {
            for (int index = 0; index < objects.size(); index++) {
                Object mine = objects.get(index);
                Object theirs = other.objects.get(index);
                if (mine != theirs && !(mine instanceof String && mine.equals(theirs))) {
                    return false;
                }
            }
            return numbers.equals(other.numbers);
        }
    }

    static void watch() {
        if (State.isOnCurrentThread()) {
            remembered = new HashMap<>();
            current = new Round();
            watched = Thread.currentThread();
            isWatched = true;
        }
    }

    static void stopWatching() {
        isWatched = false;
    }

    /** What was held must not outlive its test. */
    static void forget() {
        stopWatching();
        if (Thread.currentThread() == watched) {
            watched = null;
            remembered = null;
            current = null;
        }
    }

    public static void addsTo(Object receiver) {
        if (isWatched && receiver != null) {
            grew = true;
            changed |= !UNBOUNDED.contains(receiver.getClass());
        }
    }

    public static void calls() {
        fuelAtCall = Fuel.left;
    }

    /** A mutant may drop the call. One that makes a call of its own marks that as a change. */
    static void isReplaced() {
        fuelAtCall = Integer.MIN_VALUE;
    }

    /** Woven code would have taken a step. */
    public static void hasCalled() {
        if (Fuel.left == fuelAtCall) {
            changed = true;
        }
    }

    public static void hold(int value) {
        hold((long) value);
    }

    public static void hold(float value) {
        hold(Float.floatToRawIntBits(value));
    }

    public static void hold(double value) {
        hold(Double.doubleToRawLongBits(value));
    }

    public static void hold(long value) {
        if (Thread.currentThread() == watched) {
            current.numbers.add(value);
        }
    }

    public static void hold(Object value) {
        if (Thread.currentThread() == watched) {
            current.objects.add(value);
        }
    }

    /** The loop's locals have just been held. */
    public static void comesRound(int method, int head) {
        if (Thread.currentThread() != watched) {
            return;
        }
        Round now = current;
        now.changes += changed ? 1 : 0;
        now.growths += grew ? 1 : 0;
        now.looks += looked ? 1 : 0;
        now.calls = Probes.counts[method];
        changed = grew = looked = false;
        current = now.next();

        Long loop = (long) method << 32 | head;
        Round earlier = remembered.get(loop);
        if (earlier == null || !earlier.leadsUnchangedTo(now)) {
            remembered.put(loop, now);
        } else if (earlier.hasLocalsOf(now)) {
            repeats(earlier);
        } else if (++earlier.age == earlier.patience) {
            now.patience = 2 * earlier.patience;
            remembered.put(loop, now);
        }
    }

    /** Two repeats at one depth, with no call of the method between, belong to the same call. */
    private static void repeats(Round round) {
        int depth = new Throwable().getStackTrace().length;
        round.age = 0;
        if (round.depthOfRepeat != depth) {
            round.depthOfRepeat = depth;
        } else if (depth < MAX_DEPTH && Threads.areAbsent()) {
            Fuel.stop(true);
        } else {
            stopWatching();
        }
    }
}
