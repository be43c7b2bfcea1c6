package mutabyte.plugins;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Finds the native binary, runs it on described projects, and relays what it prints. */
public final class Engine {
    /** The binary's Maven artifact, whose version is the plugin's. */
    public static final String ARTIFACT = "org.mutabyte:mutabyte";

    public static final String EXTENSION = "exe";
    public static final int GATE_FAILED = 1;

    private static final String SYSTEM = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    private static final boolean ON_WINDOWS = SYSTEM.startsWith("windows");
    private static final String FILE_NAME = ON_WINDOWS ? "mutabyte.exe" : "mutabyte";

    private Engine() {}

    /** As in linux-x86_64. plugins/release names the artifact in the same way. */
    public static String classifier() {
        String system = ON_WINDOWS ? "windows" : SYSTEM.startsWith("mac") ? "macos" : SYSTEM;
        return system + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    }

    /**
     * The binary that the user chose, or else the artifact if a repository had it, or else the one
     * on PATH. A repository's files cannot be executed, so the artifact is copied to the folder.
     */
    public static File locate(File chosen, File artifact, File folder) throws IOException {
        if (chosen != null) {
            return chosen;
        } else if (artifact != null) {
            File copy = new File(folder, FILE_NAME);
            Files.createDirectories(folder.toPath());
            Files.copy(
                    artifact.toPath(),
                    copy.toPath(),
                    StandardCopyOption.REPLACE_EXISTING,
                    StandardCopyOption.COPY_ATTRIBUTES);
            copy.setExecutable(true);
            return copy;
        }
        File installed = onPath();
        if (installed == null) {
            throw new IOException(
                    String.format(
                            "no repository has Mutabyte's binary (%s, classifier %s), and it is not"
                                    + " on PATH. Deploy it with plugins/release, install it with"
                                    + " cargo, or set the plugin's executable.",
                            ARTIFACT, classifier()));
        }
        return installed;
    }

    /** Null if there is none. */
    public static File onPath() {
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator)) {
            File file = new File(folder, FILE_NAME);
            if (file.isAbsolute() && file.isFile()) {
                return file;
            }
        }
        return null;
    }

    /** Returns the exit code. An interruption ends the binary as Ctrl-C does. */
    public static int run(
            File binary,
            File root,
            Collection<File> descriptions,
            List<String> arguments,
            Consumer<String> log)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(Arrays.asList(binary.getPath(), "run"));
        descriptions.forEach(description -> command.add("--described=" + description));
        command.addAll(arguments);
        Process process =
                new ProcessBuilder(command).directory(root).redirectErrorStream(true).start();
        // Reading cannot be interrupted, so it has a thread of its own.
        Thread relay = new Thread(() -> relay(process, log), "mutabyte output");
        relay.start();
        try {
            relay.join();
            return process.waitFor();
        } finally {
            process.destroy();
        }
    }

    private static void relay(Process process, Consumer<String> log) {
        new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))
                .lines()
                .forEach(log);
    }

    public static String explain(int exitCode) {
        return exitCode == GATE_FAILED
                ? "A Mutabyte gate failed; see above."
                : "Mutabyte stopped with exit code " + exitCode + "; see above.";
    }
}
