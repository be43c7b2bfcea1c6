package mutabyte.agent;

import java.lang.reflect.Field;

/** The Rust process that hosts this JVM. It registers these methods before calling the agent. */
final class Host {
    private Host() {}

    /** Blocks until the coordinator's next request. */
    static native byte[] receive();

    static native void send(byte[] message);

    /** That form of a project class, or the nearest it has; null for any other class. */
    static native byte[] wovenClass(String internalName, int form);

    /** A JDK class with calls to {@link Outside} added. */
    static native byte[] hook(byte[] jdkClass);

    /** Encodes the counters that are not zero, and clears them. */
    static native byte[] drain(int[] counts, int length);

    static native long cpuNanos();

    /** Waits until no other worker uses the outside world. These three return an error, or null. */
    static native byte[] takeTurn();

    /** Takes a path that is about to change, and where it is about to move or an empty text. */
    static native byte[] save(byte[] paths);

    /** Undoes the changes to all saved paths. */
    static native byte[] endTurn();

    /** As setAccessible, without opening the field's module to the tests as well. */
    static native void unlock(Field field);
}
