package mutabyte.drivers;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.net.URL;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** What annotations and settings say about how Jupiter runs a class. */
final class JupiterClasses {
    static final String API = "org.junit.jupiter.api.";

    /** Those that cannot change whether a test passes. */
    private static final String HARMLESS_SETTINGS =
            "junit\\.jupiter\\.(execution\\.parallel|displayname|params|tempdir)\\..*";

    private static final Set<String> SETTINGS = settings();

    private final Map<Class<?>, PlainJupiterClass> plainClasses = new HashMap<>();

    /** Null unless the class's tests can be called without the framework. */
    PlainJupiterClass plain(Class<?> type) {
        if (!plainClasses.containsKey(type)) {
            plainClasses.put(type, SETTINGS.isEmpty() ? PlainJupiterClass.of(type) : null);
        }
        return plainClasses.get(type);
    }

    /** Whether its tests are ordered or share an instance. */
    boolean passesStateAlong(Class<?> type) {
        if (SETTINGS.contains("junit.jupiter.testmethod.order.default")
                || SETTINGS.contains("junit.jupiter.testinstance.lifecycle.default")) {
            return true;
        }
        return declaresSharing(type, new HashSet<Class<?>>());
    }

    /** Jupiter finds these on supertypes and inside composed annotations too. */
    private static boolean declaresSharing(Class<?> type, Set<Class<?>> seen) {
        if (type == null || !seen.add(type)) {
            return false;
        }
        for (Annotation annotation : type.getDeclaredAnnotations()) {
            String name = annotation.annotationType().getName();
            boolean ordered =
                    name.equals(API + "TestMethodOrder") || name.equals(API + "TestClassOrder");
            boolean oneInstance =
                    name.equals(API + "TestInstance")
                            && annotation.toString().contains("PER_CLASS");
            if (ordered || oneInstance || declaresSharing(annotation.annotationType(), seen)) {
                return true;
            }
        }
        for (Class<?> implemented : type.getInterfaces()) {
            if (declaresSharing(implemented, seen)) {
                return true;
            }
        }
        return declaresSharing(type.getSuperclass(), seen);
    }

    private static Set<String> settings() {
        Properties properties = new Properties();
        try {
            for (URL file :
                    Collections.list(ClassLoader.getSystemResources("junit-platform.properties"))) {
                try (InputStream in = file.openStream()) {
                    properties.load(in);
                }
            }
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        properties.putAll(System.getProperties());
        Set<String> settings = new HashSet<>();
        for (String name : properties.stringPropertyNames()) {
            if (name.startsWith("junit.jupiter.") && !name.matches(HARMLESS_SETTINGS)) {
                settings.add(name);
            }
        }
        return settings;
    }
}
