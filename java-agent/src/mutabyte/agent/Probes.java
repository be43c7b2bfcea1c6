package mutabyte.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** What woven code calls. It sits on the boot class path, where every class loader finds it. */
public final class Probes {
    static final int NO_MUTANT = -1;

    /** Volatile, or the JIT would hoist the switch out of loops. */
    public static volatile int activeMutant = NO_MUTANT;

    /**
     * Final, so that the JIT knows where each counter lies. So nothing may use this class before
     * the server is configured.
     */
    static final int[] counts = new int[Server.counterCount];

    static boolean reached;
    static boolean hasInitialized;

    /** Set while the baseline is recorded. */
    static volatile Recorder recorder;

    private Probes() {}

    public static void enter(int counter) {
        counts[counter]++;
        if (--Fuel.left < 0) {
            Fuel.refill();
        }
    }

    public static void step() {
        if (--Fuel.left < 0) {
            Fuel.refill();
        }
    }

    public static void reach() {
        reached = true;
        Loops.isReplaced();
    }

    public static void count(int counter) {
        counts[counter]++;
    }

    /** The orders are bits: 1 for less, 2 for equal and 4 for greater. */
    public static void countIfOrdered(int a, int b, int orders, int counter) {
        if ((orders & (a < b ? 1 : a == b ? 2 : 4)) != 0) {
            counts[counter]++;
        }
    }

    public static void countIfSame(int a, int b, int counter) {
        if (a == b) {
            counts[counter]++;
        }
    }

    public static void countIfSame(long a, long b, int counter) {
        if (a == b) {
            counts[counter]++;
        }
    }

    public static void countIfSame(float a, float b, int counter) {
        countIfSame(Float.floatToRawIntBits(a), Float.floatToRawIntBits(b), counter);
    }

    public static void countIfSame(double a, double b, int counter) {
        countIfSame(Double.doubleToRawLongBits(a), Double.doubleToRawLongBits(b), counter);
    }

    public static void countIfSame(Object a, Object b, int counter) {
        if (a == b) {
            counts[counter]++;
        }
    }

    public static void countIfDifferent(int a, int b, int counter) {
        if (a != b) {
            counts[counter]++;
        }
    }

    public static void countIfDifferent(long a, long b, int counter) {
        if (a != b) {
            counts[counter]++;
        }
    }

    public static void countIfDifferent(float a, float b, int counter) {
        countIfDifferent(Float.floatToRawIntBits(a), Float.floatToRawIntBits(b), counter);
    }

    public static void countIfDifferent(double a, double b, int counter) {
        countIfDifferent(Double.doubleToRawLongBits(a), Double.doubleToRawLongBits(b), counter);
    }

    public static void countIfDifferent(Object a, Object b, int counter) {
        if (a != b) {
            counts[counter]++;
        }
    }

    public static void countIfExactly(Object receiver, Class<?> type, int counter) {
        if (receiver != null && receiver.getClass() == type) {
            counts[counter]++;
        }
    }

    /** An enum's fields last as static ones do. */
    public static void countIfStatic(Field field, int counter) {
        if (field != null
                && (Modifier.isStatic(field.getModifiers())
                        || Enum.class.isAssignableFrom(field.getDeclaringClass()))) {
            counts[counter]++;
        }
    }

    /** A division by zero is a difference, and the probe must not be the one to throw. */
    public static int safeDivisor(int divisor, int counter) {
        return (int) safeDivisor((long) divisor, counter);
    }

    public static long safeDivisor(long divisor, int counter) {
        if (divisor != 0) {
            return divisor;
        }
        counts[counter]++;
        return 1;
    }

    public static void initializerStarts(String className) {
        hasInitialized = true;
        Recorder current = recorder;
        if (current != null) {
            current.initializerStarts(className);
        }
    }

    public static void initializerEnds(String className) {
        Recorder current = recorder;
        if (current != null) {
            current.initializerEnds(className);
        }
    }
}
