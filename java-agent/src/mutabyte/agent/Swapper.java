package mutabyte.agent;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.ref.WeakReference;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives every loader's copy of a project class its woven form, on loading and by hot swap. */
public final class Swapper implements ClassFileTransformer {
    static Instrumentation instrumentation;

    private static final Map<String, Integer> swappedForms = new ConcurrentHashMap<>();

    /** Forms that were made after this JVM started. They take the place of all others. */
    private static final Map<String, byte[]> defined = new ConcurrentHashMap<>();

    /** The loader that last defined each project class, by internal name. */
    private static final Map<String, WeakReference<ClassLoader>> loaders =
            new ConcurrentHashMap<>();

    private static volatile int defaultForm;

    private Swapper() {}

    /** Registers first, so that other agents transform woven classes and keep their changes. */
    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void start(int form) {
        defaultForm = form;
        instrumentation.addTransformer(new Swapper());
    }

    @Override
    public byte[] transform(
            ClassLoader loader,
            String name,
            Class<?> redefined,
            ProtectionDomain domain,
            byte[] bytes) {
        if (loader == null || name == null || redefined != null) {
            return null;
        }
        byte[] woven =
                servesOneMutant(loader) ? ((FreshLoader) loader).leanForm(name) : currentForm(name);
        if (woven != null) {
            loaders.put(name, new WeakReference<>(loader));
        }
        return woven;
    }

    static boolean isProjectClass(String className) {
        return loaders.containsKey(className.replace('.', '/'));
    }

    /** The latest copy of a project class, without initialising it; null if none is loaded. */
    static Class<?> loadedClass(String internalName) {
        WeakReference<ClassLoader> loader = loaders.get(internalName);
        try {
            return loader == null
                    ? null
                    : Class.forName(internalName.replace('/', '.'), false, loader.get());
        } catch (ClassNotFoundException | LinkageError unloadable) {
            return null;
        }
    }

    private static byte[] currentForm(String internalName) {
        byte[] late = defined.get(internalName);
        return late != null
                ? late
                : Host.wovenClass(
                        internalName, swappedForms.getOrDefault(internalName, defaultForm));
    }

    static void define(Map<String, byte[]> classes)
            throws ClassNotFoundException, UnmodifiableClassException {
        defined.putAll(classes);
        redefine(classes.keySet());
    }

    static void swap(Collection<String> internalNames, int form)
            throws ClassNotFoundException, UnmodifiableClassException {
        for (String name : internalNames) {
            swappedForms.put(name, form);
        }
        redefine(internalNames);
    }

    private static boolean servesOneMutant(ClassLoader loader) {
        return loader instanceof FreshLoader && ((FreshLoader) loader).ownClasses != null;
    }

    private static boolean followsSwaps(ClassLoader loader) {
        boolean isSpent = loader instanceof FreshLoader && ((FreshLoader) loader).isSpent;
        return loader != null && !isSpent && !servesOneMutant(loader);
    }

    private static void redefine(Collection<String> internalNames)
            throws ClassNotFoundException, UnmodifiableClassException {
        List<ClassDefinition> definitions = new ArrayList<>();
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            String name = loaded.getName().replace('.', '/');
            if (internalNames.contains(name) && followsSwaps(loaded.getClassLoader())) {
                definitions.add(new ClassDefinition(loaded, currentForm(name)));
            }
        }
        instrumentation.redefineClasses(definitions.toArray(new ClassDefinition[0]));
    }
}
