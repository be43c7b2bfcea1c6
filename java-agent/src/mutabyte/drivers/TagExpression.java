package mutabyte.drivers;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Applies the JUnit Platform's tag expressions, and Surefire's groups, to JUnit 4's categories. */
final class TagExpression {
    private static final Pattern TOKEN =
            Pattern.compile("any\\(\\)|none\\(\\)|&+|\\|+|[!()]|[^\\s!&|()]+");

    private final Deque<String> tokens = new ArrayDeque<>();
    private final Set<String> tags;

    private TagExpression(String text, Set<String> tags) {
        this.tags = tags;
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            tokens.add(token.group());
        }
    }

    static boolean anyHolds(List<String> expressions, Set<String> tags) {
        return expressions.stream().anyMatch(text -> new TagExpression(text, tags).either());
    }

    private boolean either() {
        boolean holds = both();
        while (takes("\\|+|OR")) {
            holds |= both();
        }
        return holds;
    }

    private boolean both() {
        boolean holds = operand();
        while (takes("&+|AND")) {
            holds &= operand();
        }
        return holds;
    }

    private boolean operand() {
        if (takes("!|NOT")) {
            return !operand();
        } else if (takes("\\(")) {
            boolean holds = either();
            takes("\\)");
            return holds;
        }
        String tag = String.valueOf(tokens.poll());
        return tag.equals(tags.isEmpty() ? "none()" : "any()")
                || tags.contains(tag.replaceFirst("\\.class$", ""));
    }

    private boolean takes(String pattern) {
        return !tokens.isEmpty() && tokens.peek().matches(pattern) && tokens.poll() != null;
    }
}
