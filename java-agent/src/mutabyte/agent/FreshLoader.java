package mutabyte.agent;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Manifest;

/**
 * Defines its own copy of the project, its tests and its libraries, so that all their static state
 * starts anew. The JDK and the tools of testing stay with the parent, warm.
 */
final class FreshLoader extends URLClassLoader {
    private static final ClassLoader APPLICATION = getSystemClassLoader();
    private static final List<String> SHARED_PACKAGES = Server.driverSettings.get("sharedPackages");

    /** Each loader has its own jqwik and its own Kotlin, and so needs its own copy of these. */
    private static final String[] OWN_PACKAGES = {"mutabyte.drivers.jqwik.", "org.mockito.kotlin."};

    private static final int LAST_FORM = Integer.MAX_VALUE;
    private static final URL[] CLASS_PATH = classPath();
    private static final Definition SHARED = new Definition();

    /** Looked up once for all fresh loaders. */
    private static final Map<String, Definition> definitions = new ConcurrentHashMap<>();

    private static final Map<String, List<URL>> resources = new ConcurrentHashMap<>();

    private final Map<String, String> packages = new ConcurrentHashMap<>();

    /** The classes with the switch of the one mutant that it serves; null if it serves any. */
    final Map<String, byte[]> ownClasses;

    /** No test will run in it again, though its classes may stay until a full collection. */
    volatile boolean isSpent;

    private static final class Definition {
        byte[] bytes;
        CodeSource source;
        Manifest manifest;
    }

    static {
        registerAsParallelCapable();
    }

    FreshLoader(Map<String, byte[]> ownClasses) {
        super(new URL[0], APPLICATION);
        this.ownClasses = ownClasses;
    }

    /** Null unless it is a project class. */
    byte[] leanForm(String internalName) {
        byte[] own = ownClasses.get(internalName);
        return own != null ? own : Host.wovenClass(internalName, LAST_FORM);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            Definition definition = definitions.get(name);
            if (definition == null) {
                definition = find(name);
                definitions.put(name, definition);
            }
            if (definition == SHARED) {
                return APPLICATION.loadClass(name);
            }
            if (definition.manifest != null && name.contains(".")) {
                definePackageOnce(name.substring(0, name.lastIndexOf('.')), definition);
            }
            return defineClass(
                    name, definition.bytes, 0, definition.bytes.length, definition.source);
        }
    }

    private void definePackageOnce(String name, Definition definition) {
        if (packages.put(name, name) == null) {
            try {
                definePackage(name, definition.manifest, null);
            } catch (IllegalArgumentException definedAlready) {
                // A class from a directory came first; on Java 8, the parent's package counts too.
            }
        }
    }

    @Override
    public URL[] getURLs() {
        return CLASS_PATH.clone();
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        boolean isFixed =
                name.startsWith("META-INF/services/") || name.equals("junit-platform.properties");
        if (isFixed && !resources.containsKey(name)) {
            resources.put(name, Collections.list(APPLICATION.getResources(name)));
        }
        return isFixed
                ? Collections.enumeration(resources.get(name))
                : APPLICATION.getResources(name);
    }

    private static Definition find(String name) throws ClassNotFoundException {
        String internalName = name.replace('.', '/');
        if (SHARED_PACKAGES.stream().anyMatch(name::startsWith)
                && Arrays.stream(OWN_PACKAGES).noneMatch(name::startsWith)
                && Host.wovenClass(internalName, 0) == null) {
            return SHARED;
        }
        String file = internalName + ".class";
        URL url = APPLICATION.getResource(file);
        if (url == null
                || APPLICATION.getParent().getResource(file) != null
                || url.getProtocol().equals("jrt")) {
            return SHARED;
        }
        try {
            return read(url, file);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }

    private static Definition read(URL url, String file) throws IOException {
        Definition definition = new Definition();
        URLConnection connection = url.openConnection();
        definition.bytes = readAll(connection.getInputStream());
        URL root;
        if (connection instanceof JarURLConnection) {
            root = ((JarURLConnection) connection).getJarFileURL();
            definition.manifest = ((JarURLConnection) connection).getManifest();
        } else {
            root = new URL(url, "./" + file.replaceAll("[^/]*/", "../").replaceAll("[^/]*$", ""));
        }
        definition.source = new CodeSource(root, (Certificate[]) null);
        return definition;
    }

    static byte[] readAll(InputStream source) throws IOException {
        try (InputStream in = source) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                bytes.write(buffer, 0, read);
            }
            return bytes.toByteArray();
        }
    }

    private static URL[] classPath() {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            try {
                urls.add(new File(entry).toURI().toURL());
            } catch (MalformedURLException impossibleForAFile) {
                throw new IllegalStateException(impossibleForAFile);
            }
        }
        return urls.toArray(new URL[0]);
    }
}
