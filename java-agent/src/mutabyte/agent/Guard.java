package mutabyte.agent;

import java.io.File;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides what tests may do outside their temporary directory. Workers take turns there, and the
 * host undoes their changes. In a trial, a file that was there before may be changed only if the
 * baseline changed it too, so that even a failed undo cannot lose much.
 */
final class Guard {
    private enum Mode {
        OFF,
        RECORDING,
        TRIAL,
        BETWEEN_TRIALS
    }

    /** While true, the time that passes is not the test's. */
    static volatile boolean isWaitingForTurn;

    private static volatile Contested contested = new Contested(Collections.emptyList());

    private static Mode mode = Mode.OFF;
    private static String temporaryDirectory;
    private static String workingDirectory;
    private static boolean hasTurn;

    private static Set<String> permittedFiles = Collections.emptySet();
    private static Set<String> permittedTrees = Collections.emptySet();
    private static List<String> rewrittenTemporaryFiles = Collections.emptyList();
    private static List<String> allTemporaryFiles = Collections.emptyList();

    /** Since changes were last undone. */
    private static final Set<String> saved = new HashSet<>();

    private static final Set<String> created = new HashSet<>();

    /** In this recording or trial. */
    private static final Set<String> changedFiles = new HashSet<>();

    private static final Set<String> keptFiles = new HashSet<>();
    private static final Set<String> temporaryFiles = new HashSet<>();
    private static final Set<Integer> ports = new HashSet<>();
    private static boolean usedShared;
    private static volatile String refusal = "";

    private Guard() {}

    static void start(File temporary) throws IOException {
        temporaryDirectory = temporary.getCanonicalPath();
        workingDirectory = new File("").getCanonicalPath();
    }

    /** Ends the baseline, if this JVM ran it. */
    static synchronized void permit(
            List<String> files, List<String> trees, List<String> rewritten, List<String> all) {
        permittedFiles = new HashSet<>(files);
        contested = new Contested(files);
        permittedTrees = new HashSet<>(trees);
        rewrittenTemporaryFiles = rewritten;
        allTemporaryFiles = all;
        endTurn();
    }

    static synchronized void beginRecording() {
        begin(Mode.RECORDING);
    }

    static synchronized void reportRecording(Wire reply) {
        reply.flag(usedShared).texts(changedFiles).texts(keptFiles).texts(temporaryFiles);
    }

    /** What an earlier run left must not stand in for a write that the mutant drops. */
    static synchronized void beginTrial(boolean isFresh, boolean needsTurn) {
        mode = Mode.OFF;
        if (!temporaryFiles.isEmpty()) {
            new File(temporaryDirectory).mkdirs();
        }
        for (String file : isFresh ? allTemporaryFiles : rewrittenTemporaryFiles) {
            delete(new File(temporaryDirectory + file), isFresh);
        }
        begin(Mode.TRIAL);
        if (needsTurn) {
            takeTurn();
        }
    }

    /** A folder may hold files whose names were new in each run. */
    private static void delete(File file, boolean withContent) {
        if (!file.delete() && withContent) {
            File[] content = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
            for (File inner : content == null ? new File[0] : content) {
                delete(inner, true);
            }
            file.delete();
        }
    }

    /** Returns false if a port is still bound. The turn then lasts until this JVM is killed. */
    static synchronized boolean endJob() {
        for (int port : new ArrayList<>(ports)) {
            try {
                new ServerSocket(port).close();
                new DatagramSocket(port).close();
            } catch (IOException taken) {
                return false;
            }
        }
        if (mode == Mode.TRIAL) {
            endTurn();
        }
        return true;
    }

    /** Empty if nothing was refused. */
    static String refusal() {
        return refusal;
    }

    private static void begin(Mode next) {
        changedFiles.clear();
        keptFiles.clear();
        temporaryFiles.clear();
        ports.clear();
        usedShared = false;
        refusal = "";
        mode = next;
    }

    private static void takeTurn() {
        if (mode == Mode.BETWEEN_TRIALS) {
            throw new SecurityException("Mutabyte refused a thread that has outlived its test");
        }
        if (!hasTurn) {
            isWaitingForTurn = true;
            check(Host.takeTurn());
            isWaitingForTurn = false;
            hasTurn = true;
        }
    }

    private static void endTurn() {
        mode = Mode.BETWEEN_TRIALS;
        if (hasTurn) {
            hasTurn = false;
            saved.clear();
            created.clear();
            check(Host.endTurn());
        }
    }

    private static void check(byte[] error) {
        if (error != null) {
            refusal = "Mutabyte cannot protect files: " + new String(error, StandardCharsets.UTF_8);
            throw new SecurityException(refusal);
        }
    }

    static synchronized void beforeBinding(int port) {
        if (mode != Mode.OFF) {
            takeTurn();
            usedShared = true;
            ports.add(port);
        }
    }

    static void beforeReading(String path, boolean readsContent) {
        if (contested.showsIn(path, readsContent)) {
            synchronized (Guard.class) {
                if (mode == Mode.TRIAL) {
                    takeTurn();
                }
            }
        }
    }

    static synchronized void beforeChanging(
            File given, boolean followsLink, File movedTo, String verb) {
        File file = mode == Mode.OFF ? null : resolve(given, followsLink);
        if (file == null) {
            return;
        }
        String path = file.getPath();
        if (isWithin(Collections.singleton(temporaryDirectory), path)) {
            temporaryFiles.add(path.substring(temporaryDirectory.length()));
            return;
        }
        boolean isDevice = followsLink && file.exists() && !file.isFile() && !file.isDirectory();
        if (isDevice) {
            return;
        }
        takeTurn();
        boolean exists = file.exists() || Files.isSymbolicLink(file.toPath());
        boolean isUsers = exists && !isWithin(created, path);
        if (isUsers
                && mode == Mode.TRIAL
                && !permittedFiles.contains(path)
                && !isWithin(permittedTrees, path)) {
            refusal = "Mutabyte refused to let it " + verb + " " + path;
            throw new SecurityException(refusal);
        }
        if (!isUsers) {
            created.add(path);
            // What the baseline makes elsewhere, such as a cache in the home directory, is meant to
            // last.
            if (mode == Mode.RECORDING
                    && !isWithin(Collections.singleton(workingDirectory), path)) {
                keptFiles.add(path);
                return;
            }
        }
        usedShared = true;
        changedFiles.add(path);
        save(path, movedTo == null ? null : resolve(movedTo, false));
    }

    private static void save(String path, File movedTo) {
        if (movedTo != null) {
            // From here on, a path may stand for another file than it did.
            saved.clear();
            check(Host.save(new Wire().text(path).text(movedTo.getPath()).toByteArray()));
        } else if (saved.add(path)) {
            check(Host.save(new Wire().text(path).text("").toByteArray()));
        }
    }

    /** Null for a path so malformed that the JDK will reject it too. */
    static File resolve(File file, boolean followsLink) {
        try {
            boolean isEntry =
                    !followsLink
                            && file.getParentFile() != null
                            && !file.getName().matches("\\.\\.?");
            File resolved =
                    isEntry
                            ? new File(file.getParentFile().getCanonicalFile(), file.getName())
                            : file.getCanonicalFile();
            return resolved.toPath().toFile();
        } catch (IOException | InvalidPathException malformed) {
            return null;
        }
    }

    private static boolean isWithin(Set<String> trees, String path) {
        for (File file = new File(path); file != null; file = file.getParentFile()) {
            if (trees.contains(file.getPath())) {
                return true;
            }
        }
        return false;
    }
}
