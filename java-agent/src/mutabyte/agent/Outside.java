package mutabyte.agent;

import java.io.File;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** What the hooked JDK classes call before they touch a file, a port or the environment. */
public final class Outside {
    private static final int UNIX_WRITE_MODES = 3;
    private static final int WINDOWS_GENERIC_WRITE = 0x40000000;
    private static final int RANDOM_ACCESS_READ_WRITE = 2;

    /** Read in place of getPath, which a spy would count as a call. */
    private static final Field PATH_OF_FILE = Fields.unlocked(File.class, "path");

    private Outside() {}

    static void hook(List<String> jdkClasses) throws Exception {
        Reads.start(Server.driverSettings.get("watching"));
        List<ClassDefinition> hooked = new ArrayList<>();
        for (String name : jdkClasses) {
            InputStream bytes = Object.class.getResourceAsStream("/" + name + ".class");
            Class<?> type = Class.forName(name.replace('/', '.'), false, null);
            hooked.add(new ClassDefinition(type, Host.hook(FreshLoader.readAll(bytes))));
        }
        Swapper.instrumentation.redefineClasses(hooked.toArray(new ClassDefinition[0]));
    }

    public static void bind(Object address) {
        if (address instanceof InetSocketAddress) {
            bindPort(((InetSocketAddress) address).getPort());
        }
    }

    public static void bindPort(int port) {
        if (port != 0) {
            Guard.beforeBinding(port);
        }
    }

    public static void look(Object path) {
        beforeReading(path, false);
    }

    public static void read(Object path) {
        beforeReading(path, true);
    }

    private static void beforeReading(Object path, boolean readsContent) {
        Object name = path instanceof File ? Fields.read(PATH_OF_FILE, path) : path;
        if (name != null) {
            Reads.file(readsContent ? 'c' : 'p', name.toString());
            Guard.beforeReading(name.toString(), readsContent);
        }
    }

    public static void readVariable(Object name) {
        Reads.note("v" + name);
    }

    public static void readVariables(Object all) {
        Reads.note("a");
    }

    /** What a child process reads is out of sight, but for the files that its command names. */
    public static void start(Object builder) {
        for (String word : ((ProcessBuilder) builder).command()) {
            File folder = ((ProcessBuilder) builder).directory();
            read(word == null || new File(word).isAbsolute() ? word : new File(folder, word));
        }
    }

    public static void write(Object path) {
        Guard.beforeChanging(toFile(path), true, null, "change");
    }

    public static void remove(Object path) {
        Guard.beforeChanging(toFile(path), false, null, "delete");
    }

    /** Creating fails by itself where something exists. */
    public static void create(Object path) {
        if (!toFile(path).exists()) {
            Guard.beforeChanging(toFile(path), false, null, "create");
        }
    }

    public static void rename(Object from, Object to) {
        if (to != null) {
            Guard.beforeChanging(toFile(to), false, null, "overwrite");
            Guard.beforeChanging(toFile(from), false, toFile(to), "move");
        }
    }

    public static void open(Object path, int flags) {
        read(path);
        if ((flags & UNIX_WRITE_MODES) != 0) {
            write(path);
        }
    }

    public static void openOnWindows(Object path, int access) {
        read(path);
        if ((access & WINDOWS_GENERIC_WRITE) != 0) {
            write(path);
        }
    }

    public static void openRandomAccess(Object path, int flags) {
        read(path);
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
        return path.startsWith("/") || directory < 0
                ? path
                : "/proc/self/fd/" + directory + "/" + path;
    }

    private static File toFile(Object path) {
        return new File(path instanceof File ? ((File) path).getPath() : path.toString())
                .getAbsoluteFile();
    }
}
