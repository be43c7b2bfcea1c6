package mutabyte.agent;

/** Puts a failure into words. */
final class Failures {
    private static final int MAX_CAUSES = 4;
    private static final int MAX_LENGTH = 500;

    private Failures() {}

    static String describe(Throwable failure) {
        StringBuilder text = new StringBuilder();
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
            text.append(depth == 0 ? "" : "\ncaused by ").append(cause.getClass().getName());
            try {
                String message = cause.getMessage();
                if (message != null) {
                    text.append(": ").append(message, 0, Math.min(message.length(), MAX_LENGTH));
                }
                cause = cause.getCause();
            } catch (Throwable theExceptionItselfIsMutated) {
                break;
            }
        }
        return text.toString();
    }
}
