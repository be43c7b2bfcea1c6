package mutabyte.agent;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the forms that explain survivors call. It runs none of the project's code. */
public final class Watch {
    private static final int NO_METHOD = -1;
    private static final int MAX_DISTINCT = 64;
    private static final int MAX_SIGHTINGS = 5000;
    private static final int MAX_RESULTS = 256;
    private static final int MAX_TEXT = 40;

    private static final Map<Integer, Operands> operands = new HashMap<>();
    private static volatile int tracedMethod = NO_METHOD;
    private static Trace trace = new Trace(false);

    private Watch() {}

    private static final class Operands {
        final Set<List<String>> distinct = new LinkedHashSet<>();
        int sightings;
        boolean isSample;
    }

    /**
     * The outermost calls of one method. A call that throws never ends, and so hides all later
     * ones.
     */
    private static final class Trace {
        final List<Object> held = new ArrayList<>();
        final List<String> results = new ArrayList<>();
        final Fingerprint fingerprint;
        Thread thread;
        boolean isShared;
        int depth;
        long steps;

        Trace(boolean deeply) {
            fingerprint = new Fingerprint(deeply);
        }
    }

    public static void sees(Object only, int number) {
        see(Collections.singletonList(only), number);
    }

    public static void sees(Object left, Object right, int number) {
        see(Arrays.asList(left, right), number);
    }

    private static synchronized void see(List<Object> values, int number) {
        Operands seen = operands.get(number);
        if (seen == null) {
            seen = new Operands();
            operands.put(number, seen);
        }
        seen.isSample |= ++seen.sightings > MAX_SIGHTINGS || seen.distinct.size() == MAX_DISTINCT;
        if (!seen.isSample) {
            List<String> shown = new ArrayList<>();
            for (Object value : values) {
                shown.add(show(value));
            }
            seen.distinct.add(shown);
        }
    }

    public static void enters(int method) {
        if (isTraced(method) && trace.depth++ == 0) {
            trace.steps -= Fuel.used();
        }
    }

    /** An object that the call may change. */
    public static void holds(Object value, int method) {
        if (isTraced(method) && trace.depth == 1) {
            trace.held.add(value);
        }
    }

    public static void returns(Object result, int method) {
        if (isTraced(method) && --trace.depth == 0) {
            trace.steps += Fuel.used();
            trace.held.add(result);
            trace.fingerprint.add(trace.held);
            trace.held.clear();
            if (trace.results.size() < MAX_RESULTS) {
                trace.results.add(show(result));
            }
        }
    }

    private static boolean isTraced(int method) {
        return method == tracedMethod && isOnTracedThread();
    }

    private static synchronized boolean isOnTracedThread() {
        if (trace.thread == null) {
            trace.thread = Thread.currentThread();
        }
        trace.isShared |= trace.thread != Thread.currentThread();
        return !trace.isShared;
    }

    static synchronized void trace(boolean deeply, int method) {
        trace = new Trace(deeply);
        tracedMethod = method;
    }

    /** Writes all that was seen, as Sightings in src/jvm/protocol reads it, and forgets it. */
    static synchronized Wire collect(Wire reply) {
        reply.u32(operands.size());
        for (Map.Entry<Integer, Operands> entry : operands.entrySet()) {
            Operands seen = entry.getValue();
            reply.u32(entry.getKey()).flag(seen.isSample).u32(seen.distinct.size());
            for (List<String> values : seen.distinct) {
                reply.texts(values);
            }
        }
        operands.clear();
        boolean allReturned = trace.depth == 0 && !trace.isShared;
        reply.flag(allReturned && trace.fingerprint.isComplete)
                .u64(allReturned ? trace.steps : 0)
                .u64(trace.fingerprint.hash)
                .texts(trace.isShared ? Collections.<String>emptyList() : trace.results);
        trace(false, NO_METHOD);
        return reply;
    }

    private static String show(Object value) {
        if (value instanceof String) {
            String text = (String) value;
            return '"'
                    + (text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "..." : text)
                    + '"';
        } else if (value instanceof Character) {
            return "'" + value + "'";
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).name();
        } else if (value == null || Fingerprint.isPlainValue(value)) {
            return String.valueOf(value);
        }
        // The name of a lambda's class goes on with an address.
        String name = value.getClass().getTypeName().split("\\$\\$|/", 2)[0];
        return "<" + name.substring(name.lastIndexOf('.') + 1) + ">";
    }
}
