package mutabyte.agent;

import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ForkJoinWorkerThread;

/** What the threads that tests have started are doing. */
final class Threads {
    /** Those of the JVM as it started, and the agent's. */
    private static final Set<Thread> OWN =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    static {
        ThreadGroup all = Thread.currentThread().getThreadGroup().getParent();
        Thread[] threads = new Thread[2 * all.activeCount()];
        OWN.addAll(Arrays.asList(threads).subList(0, all.enumerate(threads)));
    }

    private Threads() {}

    static void startOwn(Thread thread) {
        OWN.add(thread);
        thread.start();
    }

    /** Whether there is none that could end a loop which waits. The JDK's services do not. */
    static boolean areAbsent() {
        for (Thread other : Thread.getAllStackTraces().keySet()) {
            ThreadGroup group = other.getThreadGroup();
            if (group != null && group.getParent() != null && !OWN.contains(other)) {
                return false;
            }
        }
        return true;
    }

    /** Whether the test's thread and all others wait, with no time limit, for one another. */
    static boolean areDeadlocked(Thread test) {
        if (!waitsForEver(test)) {
            return false;
        }
        for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
            Thread other = entry.getKey();
            boolean isBystander = OWN.contains(other) && !hasProjectFrame(entry.getValue());
            if (!isBystander && !waitsForEver(other) && !isIdle(other, entry.getValue())) {
                return false;
            }
        }
        return true;
    }

    private static boolean waitsForEver(Thread thread) {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.BLOCKED;
    }

    /** The worker of a parallel stream waits with a time limit, but only in order to end. */
    private static boolean isIdle(Thread thread, StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().endsWith(".ForkJoinTask")) {
                return false;
            }
        }
        return thread instanceof ForkJoinWorkerThread
                && thread.getState() == Thread.State.TIMED_WAITING;
    }

    static boolean runProjectCode() {
        return Thread.getAllStackTraces().values().stream().anyMatch(Threads::hasProjectFrame);
    }

    private static boolean hasProjectFrame(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (Swapper.isProjectClass(frame.getClassName())) {
                return true;
            }
        }
        return false;
    }
}
