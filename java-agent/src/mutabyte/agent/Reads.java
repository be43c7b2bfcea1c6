package mutabyte.agent;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Notes what tests read or look for, for the cache. src/jvm/readings.rs reads the notes. */
final class Reads {
    private static final int MAX_NOTES = 500_000;

    /** How many of the counters are methods', if a trial is to report them; or else zero. */
    static int methods;

    private static final Set<String> noted = ConcurrentHashMap.newKeySet();
    private static FileOutputStream notes;
    private static String ownFolder;

    private Reads() {}

    static void start(List<String> watching) throws IOException {
        if (!watching.isEmpty()) {
            methods = Integer.parseInt(watching.get(0));
            ownFolder = new File(watching.get(1)).getParent();
            notes = new FileOutputStream(watching.get(1), true);
        }
    }

    static void file(char kind, String path) {
        if (notes != null) {
            String absolute = new File(path).getAbsolutePath();
            if (!absolute.startsWith(ownFolder) && absolute.indexOf('\0') < 0) {
                note(kind + absolute);
            }
        }
    }

    static void note(String note) {
        String text = noted.size() < MAX_NOTES ? note : "!";
        if (notes != null && noted.add(text)) {
            try {
                notes.write((text + '\0').getBytes(StandardCharsets.UTF_8));
            } catch (IOException diskIsFull) {
                // The run must not go on as if the test had read nothing.
                throw new IllegalStateException(
                        "Mutabyte cannot note what a test reads", diskIsFull);
            }
        }
    }
}
