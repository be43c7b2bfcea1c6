package mutabyte.agent;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps the strings and primitives that a parameterised test gets in the baseline, so that a trial
 * can repeat one invocation without its framework walking the whole source of arguments.
 */
public final class Arguments {
    private static final int MAX_BYTES = 4096;
    private static final int NULL = 'N';
    private static final int TEXT = 'T';
    private static final int INTERNED_TEXT = 'U';

    /** Null while no invocation is awaited. */
    private static volatile Wire noted;

    private static int expected;
    private static final Map<String, String> texts = new IdentityHashMap<>();

    private Arguments() {}

    static void expect(int count) {
        expected = count;
        texts.clear();
        noted = new Wire();
    }

    /** Empty unless one call came, and its arguments were small. */
    static byte[] take() {
        Wire taken = noted;
        noted = null;
        return taken == null || expected != 0 || taken.size() > MAX_BYTES
                ? new byte[0]
                : taken.toByteArray();
    }

    /** The type is the first letter of a descriptor. Floating-point values come as their bits. */
    public static void note(long value, int type) {
        Wire out = noted;
        if (out != null) {
            expected--;
            out.u8(type).u64(value);
        }
    }

    public static void note(String value) {
        Wire out = noted;
        if (out == null || value == null) {
            note(0, NULL);
            return;
        }
        // Interning the argument itself could make it the same as a later literal.
        boolean isInterned = new String(value).intern() == value;
        int length = Math.min(value.length(), MAX_BYTES);
        note(length, isInterned ? INTERNED_TEXT : TEXT);
        for (int index = 0; index < length; index++) {
            out.u8(value.charAt(index) >> 8).u8(value.charAt(index));
        }
        // Two copies would not do for one object that is given twice.
        if (!isInterned && texts.put(value, value) != null) {
            noted = null;
        }
    }

    static Object[] decode(byte[] bytes) {
        List<Object> values = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
            values.add(decode(in.get(), in.getLong(), in));
        }
        return values.toArray();
    }

    private static Object decode(int type, long value, ByteBuffer in) {
        switch (type) {
            case 'Z':
                return value != 0;
            case 'B':
                return (byte) value;
            case 'C':
                return (char) value;
            case 'S':
                return (short) value;
            case 'I':
                return (int) value;
            case 'J':
                return value;
            case 'F':
                return Float.intBitsToFloat((int) value);
            case 'D':
                return Double.longBitsToDouble(value);
            case NULL:
                return null;
            default:
                char[] text = new char[(int) value];
                for (int index = 0; index < text.length; index++) {
                    text[index] = in.getChar();
                }
                return type == TEXT ? new String(text) : new String(text).intern();
        }
    }
}
