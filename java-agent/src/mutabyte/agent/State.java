package mutabyte.agent;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * One copy of everything that tests can leave behind: a class loader for static fields, a thread
 * for thread-locals, and the JDK's own settings.
 */
final class State implements Runnable {
    private static final long TICK_MILLIS = 50;
    private static final int TICKS_PER_HEARTBEAT = 20;

    /** How long an interrupted test gets to come back before its JVM is given up. */
    private static final long INTERRUPT_GRACE_MILLIS = 200;

    /** A thread that has been woken still shows as waiting until it gets a processor. */
    private static final int TICKS_OF_DEADLOCK = 10;

    /** Threads that take turns look so too, but they use more of the processor than this. */
    private static final long IDLE_NANOS_PER_TICK = 3_000_000;

    private static State current;

    private final ClassLoader loader;
    private final Thread thread = new Thread(this, "main");
    private final BlockingQueue<Job> jobs = new ArrayBlockingQueue<>(1);
    private final BlockingQueue<Job> finished = new ArrayBlockingQueue<>(1);
    private final Driver[] drivers = new Driver[Server.driverNames.size()];
    private JdkSettings settings = JdkSettings.AT_START;
    private volatile Throwable ownFailure;
    private volatile boolean discarded;

    /** Work for a state's thread, watched from the server's. */
    interface Job {
        void run(State state) throws Exception;

        /**
         * Asked now and then while it runs, with how long it has had to wait since it was last
         * asked, for its turn or for a processor. A true answer interrupts it.
         */
        boolean expire(boolean isDeadlocked, long heldUpNanos);

        void report(Wire reply);
    }

    State(ClassLoader loader) {
        this.loader = loader;
        Threads.startOwn(thread);
    }

    /** Runs a job and sends its reply, which starts with whether this JVM is fit for more. */
    void execute(Job job) throws InterruptedException {
        if (current != this) {
            if (current != null) {
                current.settings = new JdkSettings();
                settings.restore();
            }
            current = this;
        }
        int threadsBefore = Thread.activeCount();
        jobs.add(job);
        boolean returned = await(job);
        if (ownFailure != null) {
            throw new IllegalStateException("the agent failed", ownFailure);
        }
        boolean fit = returned && !hasBusyLeftovers(threadsBefore) && Guard.endJob();
        Wire reply = new Wire().u8(Server.DONE).flag(fit);
        job.report(reply);
        reply.send();
    }

    private boolean await(Job job) throws InterruptedException {
        int stuck = 0;
        long clock = System.nanoTime();
        long cpu = Host.cpuNanos();
        for (int tick = 1; finished.poll(TICK_MILLIS, TimeUnit.MILLISECONDS) == null; tick++) {
            long passed = System.nanoTime() - clock;
            long used = Host.cpuNanos() - cpu;
            clock += passed;
            cpu += used;
            boolean isIdle = used < IDLE_NANOS_PER_TICK;
            stuck = isIdle && Threads.areDeadlocked(thread) ? stuck + 1 : 0;
            // A thread that is blocked on input shows as runnable too, but uses no processor.
            boolean isBusy = !isIdle && thread.getState() == Thread.State.RUNNABLE;
            long starved = isBusy ? Math.max(0, passed - used) : 0;
            if (job.expire(stuck >= TICKS_OF_DEADLOCK, Guard.isWaitingForTurn ? passed : starved)) {
                thread.interrupt();
                return finished.poll(INTERRUPT_GRACE_MILLIS, TimeUnit.MILLISECONDS) != null;
            }
            if (tick % TICKS_PER_HEARTBEAT == 0) {
                new Wire().send();
            }
        }
        return true;
    }

    static boolean isOnCurrentThread() {
        return current.thread == Thread.currentThread();
    }

    /** A thread left inside the project's code would meddle with the next mutant. */
    private static boolean hasBusyLeftovers(int threadsBefore) throws InterruptedException {
        if (Thread.activeCount() <= threadsBefore || !Threads.runProjectCode()) {
            return false;
        }
        Thread.sleep(TICK_MILLIS);
        return Threads.runProjectCode();
    }

    @Override
    public void run() {
        while (!discarded) {
            Job job;
            try {
                job = jobs.take();
            } catch (InterruptedException discardedOrLate) {
                continue;
            }
            try {
                thread.setContextClassLoader(loader);
                job.run(this);
            } catch (Throwable ours) {
                ownFailure = ours;
            }
            finished.add(job);
        }
    }

    Class<?> load(String className) throws ClassNotFoundException {
        return Class.forName(className, false, loader);
    }

    Driver driver(int index) throws ReflectiveOperationException {
        if (drivers[index] == null) {
            Class<?> type =
                    Class.forName(
                            Server.driverNames.get(index),
                            true,
                            ClassLoader.getSystemClassLoader());
            drivers[index] = (Driver) type.getConstructor().newInstance();
        }
        return drivers[index];
    }

    void discard() {
        discarded = true;
        ((FreshLoader) loader).isSpent = true;
        thread.interrupt();
        for (Driver driver : drivers) {
            try {
                if (driver != null) {
                    driver.close();
                }
            } catch (Exception | LinkageError spoiledByAMutant) {
                spoiledByAMutant.printStackTrace();
            }
        }
    }
}
