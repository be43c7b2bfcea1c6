package mutabyte.agent;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the baseline learned about the tests of one class under one driver. */
final class TestClass {
    final String name;
    final int driver;
    final Set<String> skipped;
    final Map<String, Node> byId = new HashMap<>();

    /** The class itself comes first, and numbers are consecutive. */
    private final List<Node> nodes = new ArrayList<>();

    static final class Node {
        final int number;
        final String id;
        final String displayName;

        /** The most that it took unmutated, with all below it. */
        final long steps;

        final long nanos;

        /** Empty unless it is an invocation that can be replayed. */
        final byte[] arguments;

        Node(ByteBuffer in) {
            number = in.getInt();
            id = Wire.readText(in);
            displayName = Wire.readText(in);
            steps = in.getLong();
            nanos = in.getLong();
            arguments = Wire.readBytes(in);
        }
    }

    TestClass(ByteBuffer in) {
        name = Wire.readText(in);
        driver = in.getInt();
        skipped = new HashSet<>(Wire.readTexts(in));
        for (int left = in.getInt(); left > 0; left--) {
            Node node = new Node(in);
            nodes.add(node);
            byId.put(node.id, node);
        }
    }

    Node root() {
        return nodes.get(0);
    }

    Node node(int number) {
        return nodes.get(number - root().number);
    }
}
