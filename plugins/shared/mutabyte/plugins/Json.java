package mutabyte.plugins;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes the descriptions that src/build_tool/description.rs reads. */
public final class Json {
    private Json() {}

    /** Maps, iterables, booleans and null stay what they are. Anything else becomes text. */
    public static String of(Object value) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        } else if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((name, member) -> members.add(of(name) + ":" + of(member)));
            return members.toString();
        } else if (value instanceof Iterable) {
            StringJoiner elements = new StringJoiner(",", "[", "]");
            ((Iterable<?>) value).forEach(element -> elements.add(of(element)));
            return elements.toString();
        }
        StringBuilder text = new StringBuilder("\"");
        for (char character : value.toString().toCharArray()) {
            boolean isPlain = character >= ' ' && character != '"' && character != '\\';
            text.append(isPlain ? character : String.format("\\u%04x", (int) character));
        }
        return text.append('"').toString();
    }

    /** One member of a setting that has several, whose names may repeat. */
    public static List<Object> member(String name, Object value) {
        return Arrays.asList(name, value);
    }

    /** Only its owner can read it: the tests' properties may hold passwords. */
    public static void write(File file, String json) throws IOException {
        Files.createDirectories(file.toPath().getParent());
        Files.write(file.toPath(), new byte[0]);
        file.setReadable(false, false);
        file.setReadable(true, true);
        Files.write(file.toPath(), json.getBytes(StandardCharsets.UTF_8));
    }
}
