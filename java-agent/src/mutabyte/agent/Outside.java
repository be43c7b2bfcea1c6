package mutabyte.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Hears of every file change and port binding that goes through the JDK. The baseline's are
 * recorded. In a trial, a file that was there before may be changed only if the baseline changed
 * it too, and new files are removed afterwards.
 */
public final class Outside {
    private static final int UNIX_WRITE_MODES = 3;
    private static final int RANDOM_ACCESS_READ_WRITE = 2;

    private enum Mode { OFF, RECORDING, GUARDING }

    private static Mode mode = Mode.OFF;
    private static String temporaryDirectory;

    private static Set<String> permittedFiles = Collections.emptySet();
    private static Set<String> permittedTrees = Collections.emptySet();
    private static List<String> staleTemporaryFiles = Collections.emptyList();

    private static final Set<String> changedFiles = new LinkedHashSet<>();
    private static final Set<String> newFiles = new LinkedHashSet<>();
    private static final Set<String> temporaryFiles = new HashSet<>();
    private static final Set<Integer> ports = new HashSet<>();
    /** Whether the tests used something that another worker could be using. */
    private static boolean usedShared;
    private static volatile String refusal;

    private Outside() {}

    static void install(File temporary, List<String> jdkClasses) throws Exception {
        temporaryDirectory = temporary.getCanonicalPath();
        List<ClassDefinition> hooked = new ArrayList<>();
        for (String name : jdkClasses) {
            InputStream bytes = Object.class.getResourceAsStream("/" + name + ".class");
            Class<?> type = Class.forName(name.replace('/', '.'), false, null);
            hooked.add(new ClassDefinition(type, Host.hook(FreshLoader.readAll(bytes))));
        }
        Swapper.instrumentation.redefineClasses(hooked.toArray(new ClassDefinition[0]));
    }

    static synchronized void permit(List<String> files, List<String> trees, List<String> stale) {
        permittedFiles = new HashSet<>(files);
        permittedTrees = new HashSet<>(trees);
        staleTemporaryFiles = stale;
    }

    static synchronized void beginRecording() {
        begin(Mode.RECORDING);
    }

    static synchronized void reportRecording(Wire reply) {
        reply.flag(usedShared).texts(changedFiles).texts(newFiles).texts(temporaryFiles);
    }

    static synchronized void beginTrial() {
        // What the last run left must not stand in for a write that the mutant drops.
        if (!temporaryFiles.isEmpty()) {
            mode = Mode.OFF;
            new File(temporaryDirectory).mkdirs();
            for (String file : staleTemporaryFiles) {
                new File(temporaryDirectory + file).delete();
            }
        }
        begin(Mode.GUARDING);
    }

    /** Returns whether the trial used anything shared. The guard stays up for leftover threads. */
    static synchronized boolean endTrial() {
        mode = Mode.OFF;
        List<String> litter = new ArrayList<>(newFiles);
        Collections.reverse(litter);
        for (String file : litter) {
            if (!isPermitted(file)) {
                new File(file).delete();
            }
        }
        mode = Mode.GUARDING;
        return usedShared;
    }

    private static void begin(Mode next) {
        changedFiles.clear();
        newFiles.clear();
        temporaryFiles.clear();
        ports.clear();
        usedShared = false;
        refusal = null;
        mode = next;
    }

    static String takeRefusal() {
        String taken = refusal;
        if (taken != null) {
            refusal = null;
        }
        return taken;
    }

    /** Whether a port that the tests bound is still taken, which would fail every other worker. */
    static synchronized boolean holdsPort() {
        for (int port : new ArrayList<>(ports)) {
            try {
                new ServerSocket(port).close();
                new DatagramSocket(port).close();
            } catch (IOException taken) {
                return true;
            }
        }
        return false;
    }

    public static void bind(Object address) {
        if (address instanceof InetSocketAddress) {
            bindPort(((InetSocketAddress) address).getPort());
        }
    }

    public static synchronized void bindPort(int port) {
        if (port != 0) {
            ports.add(port);
            usedShared = true;
        }
    }

    public static void write(Object path) {
        change(path, true, "overwrite");
    }

    public static void remove(Object path) {
        change(path, false, "delete");
    }

    /** Creating fails by itself where something exists. */
    public static void create(Object path) {
        if (path != null && !toFile(path).exists()) {
            change(path, false, "create");
        }
    }

    public static synchronized void createIn(Object prefix, Object directory) {
        if (directory != null) {
            create(new File(toFile(directory), prefix + "*"));
        }
    }

    public static void rename(Object from, Object to) {
        change(from, false, "move");
        change(to, false, "overwrite");
    }

    public static void open(Object path, int flags) {
        if ((flags & UNIX_WRITE_MODES) != 0) {
            write(path);
        }
    }

    public static void openRandomAccess(Object path, int flags) {
        if ((flags & RANDOM_ACCESS_READ_WRITE) != 0) {
            write(path);
        }
    }

    public static void openAt(int directory, byte[] name, int flags) {
        open(relativeTo(directory, name), flags);
    }

    public static void removeAt(int directory, byte[] name) {
        remove(relativeTo(directory, name));
    }

    public static void renameAt(int fromDirectory, byte[] from, int toDirectory, byte[] to) {
        rename(relativeTo(fromDirectory, from), relativeTo(toDirectory, to));
    }

    private static String relativeTo(int directory, byte[] name) {
        String path = new String(name);
        return path.startsWith("/") || directory < 0 ? path : "/proc/self/fd/" + directory + "/" + path;
    }

    private static File toFile(Object path) {
        return new File(path instanceof File ? ((File) path).getPath() : path.toString()).getAbsoluteFile();
    }

    private static synchronized void change(Object given, boolean followsLink, String verb) {
        File file = mode == Mode.OFF || given == null ? null : resolve(toFile(given), followsLink);
        if (file == null) {
            return;
        }
        String path = file.getPath();
        if ((path + File.separator).startsWith(temporaryDirectory + File.separator)) {
            temporaryFiles.add(path.substring(temporaryDirectory.length()));
            return;
        }
        boolean exists = file.exists() || Files.isSymbolicLink(file.toPath());
        boolean isDevice = followsLink && exists && !file.isFile() && !file.isDirectory();
        if (isDevice) {
            return;
        }
        usedShared = true;
        if (mode == Mode.GUARDING && exists && !isPermitted(path) && !isWithin(newFiles, path)) {
            refusal = "Mutabyte refused to let it " + verb + " " + path;
            throw new SecurityException(refusal);
        }
        (exists ? changedFiles : newFiles).add(path);
    }

    /** Null for a path so malformed that the JDK will reject it too. */
    private static File resolve(File file, boolean followsLink) {
        try {
            boolean isEntry = !followsLink && file.getParentFile() != null && !file.getName().matches("\\.\\.?");
            File resolved = isEntry ? new File(file.getParentFile().getCanonicalFile(), file.getName()) : file.getCanonicalFile();
            return resolved.getPath().indexOf(0) < 0 ? resolved : null;
        } catch (IOException malformed) {
            return null;
        }
    }

    private static boolean isPermitted(String path) {
        return permittedFiles.contains(path) || isWithin(permittedTrees, path);
    }

    /** A tree that ends in a star holds the names that createTempFile makes from that prefix. */
    private static boolean isWithin(Set<String> trees, String path) {
        for (File file = new File(path); file != null; file = file.getParentFile()) {
            if (trees.contains(file.getPath())) {
                return true;
            }
        }
        for (String tree : trees) {
            if (tree.endsWith("*") && path.startsWith(tree.substring(0, tree.length() - 1)) && path.substring(tree.length() - 1).matches("\\d{10,}.*")) {
                return true;
            }
        }
        return false;
    }
}
