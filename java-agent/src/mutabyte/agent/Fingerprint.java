package mutabyte.agent;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Hashes all that some objects reach, by its contents, so that two runs can be compared. Unlike
 * {@link StaticState} it must not miss a difference, and so says when it has not seen everything.
 */
final class Fingerprint {
    private static final int MAX_VALUES = 100_000;

    long hash;
    boolean isComplete;
    private int values;

    /** One that is not {@code wanted} reads nothing, and is never complete. */
    Fingerprint(boolean wanted) {
        isComplete = wanted;
    }

    /** A JDK value whose text says all about it. */
    static boolean isPlainValue(Object value) {
        Class<?> type = value.getClass();
        return type == String.class
                || type == Boolean.class
                || type == Character.class
                || type == BigInteger.class
                || type == BigDecimal.class
                || value instanceof Number && type.getName().startsWith("java.lang.");
    }

    void add(List<Object> roots) {
        if (!isComplete) {
            return;
        }
        List<Object> found = new ArrayList<>(roots);
        Map<Object, Integer> seen = new IdentityHashMap<>();
        for (int next = 0; next < found.size() && isComplete; next++) {
            visit(found.get(next), found, seen);
            isComplete &= ++values < MAX_VALUES;
        }
    }

    private void visit(Object value, List<Object> found, Map<Object, Integer> seen) {
        if (value == null) {
            mix(-1);
            return;
        }
        Class<?> type = value.getClass();
        mix(type.getName().hashCode());
        if (isPlainValue(value) || isImmutableInJdk(value)) {
            String text = value.toString();
            mix(text.length());
            for (int index = 0; index < text.length(); index++) {
                mix(text.charAt(index));
            }
            values += text.length() / 16;
            return;
        }
        Integer earlier = seen.putIfAbsent(value, seen.size());
        if (earlier != null) {
            mix(earlier);
        } else if (type.isArray()) {
            int length = Array.getLength(value);
            mix(length);
            isComplete &= values + length < MAX_VALUES;
            for (int index = 0; index < length && isComplete; index++) {
                found.add(Array.get(value, index));
            }
        } else if (StaticState.isOpaque(type)
                || value instanceof Reference
                || value instanceof ThreadLocal) {
            isComplete = false;
        } else {
            for (Field field : StaticState.fieldsOf(type, false)) {
                found.add(Fields.read(field, value));
            }
        }
    }

    private static boolean isImmutableInJdk(Object value) {
        return value instanceof Class
                || value instanceof Locale
                || value instanceof Pattern
                || value.getClass().getName().startsWith("java.time.")
                        && value instanceof Comparable;
    }

    private void mix(long value) {
        hash = Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L, 29) + 1;
    }
}
