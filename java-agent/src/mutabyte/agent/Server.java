package mutabyte.agent;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** Answers the coordinator's requests, one at a time. Their layout is in src/jvm/protocol. */
public final class Server {
    private static final int CONFIGURE = 0;
    private static final int RECORD = 1;
    private static final int SWAP = 2;
    private static final int DESCRIBE = 3;
    private static final int PERMIT = 4;
    private static final int TRIAL = 5;
    private static final int DEFINE = 6;
    private static final int TRACE = 7;
    private static final int COLLECT = 8;

    static final int DONE = 0;
    private static final int BROKEN = 1;
    private static final int FRESH_SLOT = 2;
    private static final int POSITION_BYTES = 1 << 16;

    static int counterCount;
    static List<String> driverNames;
    static final Map<String, List<String>> driverSettings = new HashMap<>();

    /** A mapped file, which outlives an exit or a crash and tells which test was running. */
    private static ByteBuffer position;

    private static final Map<Integer, TestClass> testClasses = new HashMap<>();
    private static final State[] states = new State[3];

    private Server() {}

    /** Called by the host on the JVM's first thread, which then serves as the watchdog. */
    public static void serve() {
        while (true) {
            try {
                answer(ByteBuffer.wrap(Host.receive()));
            } catch (Throwable ours) {
                new Wire().u8(BROKEN).text(Failures.describe(ours)).send();
                return;
            }
        }
    }

    /** Where a request gets no reply, a failure shows in place of the next one. */
    private static void answer(ByteBuffer request) throws Exception {
        int kind = request.get();
        switch (kind) {
            case CONFIGURE:
                configure(request);
                break;
            case RECORD:
                states[0].execute(new Recorder(request));
                break;
            case SWAP:
                Swapper.swap(new HashSet<>(Wire.readTexts(request)), request.getInt());
                break;
            case DESCRIBE:
                testClasses.put(request.getInt(), new TestClass(request));
                break;
            case PERMIT:
                Guard.permit(
                        Wire.readTexts(request),
                        Wire.readTexts(request),
                        Wire.readTexts(request),
                        Wire.readTexts(request));
                break;
            case TRIAL:
                int slot = request.get();
                boolean renew = request.get() != 0;
                Map<String, byte[]> ownClasses = Wire.readClasses(request);
                if (renew) {
                    renew(slot, new FreshLoader(slot == FRESH_SLOT ? ownClasses : null));
                }
                states[slot].execute(new Trial(request, testClasses, renew));
                break;
            case DEFINE:
                Swapper.define(Wire.readClasses(request));
                break;
            case TRACE:
                Watch.trace(request.get() != 0, request.getInt());
                break;
            case COLLECT:
                Watch.collect(new Wire().u8(DONE).flag(true)).send();
                break;
            default:
                throw new IllegalArgumentException("unknown request " + kind);
        }
    }

    private static void configure(ByteBuffer request) throws Exception {
        counterCount = request.getInt();
        Swapper.start(request.getInt());
        driverNames = Wire.readTexts(request);
        for (int left = request.getInt(); left > 0; left--) {
            driverSettings.put(Wire.readText(request), Wire.readTexts(request));
        }
        mapPosition(new File(Wire.readText(request)));
        Guard.start(new File(Wire.readText(request)));
        Outside.hook(Wire.readTexts(request));
        states[0] = new State(ClassLoader.getSystemClassLoader());
        new Wire().u8(DONE).flag(true).send();
    }

    private static void mapPosition(File file) throws IOException {
        try (RandomAccessFile opened = new RandomAccessFile(file, "rw")) {
            position = opened.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, POSITION_BYTES);
        }
    }

    static synchronized void markPosition(Wire where) {
        // The cast keeps this linking on Java 8, whose ByteBuffer does not override clear.
        ((Buffer) position).clear();
        position.put(where.toByteArray(), 0, Math.min(where.size(), POSITION_BYTES));
    }

    private static void renew(int slot, FreshLoader loader) {
        if (states[slot] != null) {
            states[slot].discard();
        }
        states[slot] = new State(loader);
    }
}
