package mutabyte.agent;

/** What coverage probes call. They only set flags, which threads cannot lose. */
public final class Coverage {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private Coverage() {}

    public static void hit(int counter) {
        Probes.counts[counter] = 1;
    }

    /** {@code outcomes} are those of the comparison for which the jump is taken. */
    public static void compared(int a, int b, int outcomes, int counter) {
        if ((outcomes & (a < b ? LESS : a == b ? EQUAL : GREATER)) != 0) {
            Probes.counts[counter] = 1;
        }
    }

    public static void compared(Object a, Object b, int outcomes, int counter) {
        if ((outcomes & (a == b ? EQUAL : GREATER)) != 0) {
            Probes.counts[counter] = 1;
        }
    }

    public static void within(int key, int low, int high, int counter) {
        if (low <= key && key <= high) {
            Probes.counts[counter] = 1;
        }
    }
}
