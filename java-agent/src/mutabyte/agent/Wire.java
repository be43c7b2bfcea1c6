package mutabyte.agent;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The encoding of messages. Their layout is in src/jvm/protocol. */
final class Wire extends ByteArrayOutputStream {
    Wire u8(int value) {
        write(value);
        return this;
    }

    Wire flag(boolean value) {
        return u8(value ? 1 : 0);
    }

    Wire u32(int value) {
        return raw(ByteBuffer.allocate(4).putInt(value).array());
    }

    Wire u64(long value) {
        return raw(ByteBuffer.allocate(8).putLong(value).array());
    }

    Wire raw(byte[] bytes) {
        write(bytes, 0, bytes.length);
        return this;
    }

    Wire blob(byte[] bytes) {
        return u32(bytes.length).raw(bytes);
    }

    Wire text(String value) {
        return blob(value.getBytes(StandardCharsets.UTF_8));
    }

    Wire texts(Collection<String> values) {
        u32(values.size());
        for (String value : values) {
            text(value);
        }
        return this;
    }

    Wire numbers(Collection<Integer> values) {
        u32(values.size());
        for (int value : values) {
            u32(value);
        }
        return this;
    }

    void send() {
        Host.send(toByteArray());
    }

    static byte[] readBytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }

    static String readText(ByteBuffer in) {
        return new String(readBytes(in), StandardCharsets.UTF_8);
    }

    static List<String> readTexts(ByteBuffer in) {
        List<String> values = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            values.add(readText(in));
        }
        return values;
    }

    /** By internal name. */
    static Map<String, byte[]> readClasses(ByteBuffer in) {
        Map<String, byte[]> classes = new HashMap<>();
        for (int left = in.getInt(); left > 0; left--) {
            classes.put(readText(in), readBytes(in));
        }
        return classes;
    }

    static List<Integer> readNumbers(ByteBuffer in) {
        List<Integer> values = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            values.add(in.getInt());
        }
        return values;
    }
}
