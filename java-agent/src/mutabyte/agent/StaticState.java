package mutabyte.agent;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the tests that change static state, by hashing all that each project class's static fields
 * reach. It reads fields only, and so runs none of the project's code. A change reported in error
 * costs time, never a verdict.
 */
final class StaticState {
    /** Stands for {@link JdkSettings} among the class names. */
    private static final String JDK = "";

    private static final int MAX_OBJECTS_PER_CLASS = 500_000;

    /** Checks are spaced so that they visit about this many objects per test. */
    private static final int OBJECTS_PER_TEST = 300;

    private static final Object NULL = new Object();

    /** Immutable but for private caches, or a gateway to the whole JVM. */
    private static final String[] OPAQUE = {
        "java.lang.Class",
        "java.lang.Thread",
        "java.lang.Module",
        "java.lang.invoke.",
        "java.lang.reflect.",
        "java.lang.ref.ReferenceQueue",
        "java.awt.Color",
        "java.awt.Font",
        "java.io.PrintStream",
        "java.math.",
        "java.time.",
        "java.util.Locale",
        "java.util.regex.Pattern",
        "java.util.logging.",
        "java.security.",
        "sun.",
        "jdk.",
        "org.slf4j.",
        "ch.qos.logback.",
        "org.apache.log4j.",
        "org.apache.logging.",
        "org.apache.commons.logging."
    };

    /**
     * Fields that mere use changes: the views of collections, and the scratch space of number
     * formats.
     */
    private static final List<String> JDK_CACHES =
            Arrays.asList(
                    "keySet",
                    "values",
                    "entrySet",
                    "navigableKeySet",
                    "modCount",
                    "digitList",
                    "fastPathData",
                    "fastPathCheckNeeded",
                    "isFastPath");

    private static final List<Class<?>> PLAIN_COLLECTIONS =
            Arrays.asList(
                    ArrayDeque.class,
                    ArrayList.class,
                    HashMap.class,
                    HashSet.class,
                    IdentityHashMap.class,
                    WeakHashMap.class);

    private static final Map<String, Field> threadLocalFields = new ConcurrentHashMap<>();
    private static StaticState instance;

    private final Map<String, Long> hashes = new ConcurrentHashMap<>();
    private static final Map<Class<?>, Field[]> instanceFields = new ConcurrentHashMap<>();
    private static final Map<Class<?>, Field[]> staticFields = new ConcurrentHashMap<>();
    private JdkSettings settings = new JdkSettings();
    private long credit;

    /** The given classes have no initialiser, so their fields start out as zero. */
    static StaticState watching(List<String> withoutInitializer) {
        if (instance == null) {
            instance = new StaticState();
        }
        for (String name : withoutInitializer) {
            instance.hashes.put(name, 0L);
        }
        return instance;
    }

    void initialized(String internalName) {
        Class<?> type = Swapper.loadedClass(internalName);
        if (type != null && fieldsOf(type, true).length > 0) {
            hashes.put(internalName, hashStatics(type, threadLocals()));
        }
    }

    boolean isCheckDue() {
        credit += OBJECTS_PER_TEST;
        return credit >= 0;
    }

    /** The classes whose state differs from when it was last looked at. */
    List<String> changes() {
        credit = 0;
        List<String> changed = new ArrayList<>();
        Map<Object, Object> threadLocals = threadLocals();
        for (Map.Entry<String, Long> known : hashes.entrySet()) {
            Class<?> type = Swapper.loadedClass(known.getKey());
            long hash = type == null ? known.getValue() : hashStatics(type, threadLocals);
            if (known.setValue(hash) != hash) {
                changed.add(known.getKey());
            }
        }
        JdkSettings now = new JdkSettings();
        if (now.differsFrom(settings)) {
            changed.add(JDK);
        }
        settings = now;
        return changed;
    }

    private long hashStatics(Class<?> type, Map<Object, Object> threadLocals) {
        Deque<Object> pending = new ArrayDeque<>();
        Map<Object, Integer> seen = new IdentityHashMap<>();
        long hash = 0;
        addValues(fieldsOf(type, true), null, pending);
        while (!pending.isEmpty() && seen.size() < MAX_OBJECTS_PER_CLASS) {
            credit--;
            hash = hash * 1_000_003 + visit(pending.poll(), pending, seen, threadLocals);
        }
        return hash;
    }

    /** Zero for the default value of any type. */
    private long visit(
            Object value,
            Deque<Object> pending,
            Map<Object, Integer> seen,
            Map<Object, Object> threadLocals) {
        Class<?> type = value.getClass();
        if (value == NULL || type == Boolean.class) {
            return value.equals(Boolean.TRUE) ? 1 : 0;
        } else if (type == String.class) {
            return value.hashCode() + (1L << 32);
        } else if (type == Character.class
                || value instanceof Number && type.getName().startsWith("java.lang.")) {
            return value.hashCode();
        }
        Integer earlier = seen.putIfAbsent(value, seen.size() + 1);
        if (earlier != null) {
            return earlier;
        } else if (value instanceof Object[]) {
            for (Object element : (Object[]) value) {
                add(element, pending);
            }
        } else if (type.isArray()) {
            credit -= Array.getLength(value) / 64;
            return Arrays.deepHashCode(new Object[] {value});
        } else if (value instanceof ThreadLocal) {
            Object held = threadLocals.get(value);
            add(isEmptyInJdk(held) ? held.getClass() : held, pending);
        } else {
            // The JDK's cleaners are references that refuse to be read.
            if (value instanceof Reference
                    && type.getName().startsWith("java.")
                    && !type.getName().contains("Clean")) {
                add(((Reference<?>) value).get(), pending);
            }
            addValues(fieldsOf(type, false), value, pending);
        }
        // Identity tells one opaque object from its replacement.
        return System.identityHashCode(value);
    }

    /** A thread-local that is removed when empty gets a new, equal collection in each test. */
    private static boolean isEmptyInJdk(Object value) {
        return value != null
                && PLAIN_COLLECTIONS.contains(value.getClass())
                && (value instanceof Map ? ((Map<?, ?>) value).keySet() : (Collection<?>) value)
                        .isEmpty();
    }

    private static void addValues(Field[] fields, Object owner, Deque<Object> pending) {
        for (Field field : fields) {
            try {
                add(Fields.read(field, owner), pending);
            } catch (LinkageError itsClassFailedToInitialize) {
                add(null, pending);
            }
        }
    }

    private static void add(Object value, Deque<Object> pending) {
        pending.add(value == null ? NULL : value);
    }

    static Field[] fieldsOf(Class<?> type, boolean statics) {
        Map<Class<?>, Field[]> cache = statics ? staticFields : instanceFields;
        Field[] known = cache.get(type);
        if (known == null) {
            List<Field> fields = new ArrayList<>();
            if (statics) {
                collectFields(type, true, fields);
            } else if (!isOpaque(type)) {
                for (Class<?> owner = type;
                        owner != null && owner != Reference.class;
                        owner = owner.getSuperclass()) {
                    collectFields(owner, false, fields);
                }
            }
            known = fields.toArray(new Field[0]);
            cache.put(type, known);
        }
        return known;
    }

    private static void collectFields(Class<?> owner, boolean statics, List<Field> fields) {
        try {
            for (Field field : owner.getDeclaredFields()) {
                boolean isConstant =
                        statics
                                && Modifier.isFinal(field.getModifiers())
                                && (field.getType().isPrimitive()
                                        || field.getType() == String.class);
                boolean isCache =
                        owner.getClassLoader() == null && JDK_CACHES.contains(field.getName());
                if (Modifier.isStatic(field.getModifiers()) == statics && !isConstant && !isCache) {
                    Host.unlock(field);
                    fields.add(field);
                }
            }
        } catch (LinkageError aFieldTypeIsMissing) {
            // Reflection cannot list any field of such a class.
        }
    }

    static boolean isOpaque(Class<?> type) {
        for (String prefix : OPAQUE) {
            if (type.getName().startsWith(prefix)) {
                return true;
            }
        }
        return ClassLoader.class.isAssignableFrom(type) || Thread.class.isAssignableFrom(type);
    }

    /** The current thread's values, without making any thread-local compute its first. */
    private static Map<Object, Object> threadLocals() {
        Map<Object, Object> values = new IdentityHashMap<>();
        for (String mapName : new String[] {"threadLocals", "inheritableThreadLocals"}) {
            Object map = field(Thread.class, mapName, Thread.currentThread());
            for (Object entry :
                    map == null ? new Object[0] : (Object[]) field(map.getClass(), "table", map)) {
                if (entry != null) {
                    values.put(
                            ((Reference<?>) entry).get(), field(entry.getClass(), "value", entry));
                }
            }
        }
        return values;
    }

    private static Object field(Class<?> type, String name, Object owner) {
        if (!threadLocalFields.containsKey(name)) {
            threadLocalFields.put(name, Fields.unlocked(type, name));
        }
        return Fields.read(threadLocalFields.get(name), owner);
    }
}
