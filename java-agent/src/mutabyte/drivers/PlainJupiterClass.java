package mutabyte.drivers;

import static mutabyte.drivers.JupiterClasses.API;

import mutabyte.agent.Driver;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A Jupiter class with no extension and no class-level lifecycle. Its plain tests are called
 * directly, which costs microseconds where a launch costs a millisecond. Anything unusual is left
 * to the launcher.
 */
final class PlainJupiterClass {
    private static final List<String> INERT =
            Arrays.asList(
                    API + "DisplayName",
                    API + "Tag",
                    API + "Tags",
                    "java.lang.Deprecated",
                    "java.lang.SafeVarargs",
                    "kotlin.Metadata");

    private final String idPrefix;
    private final Constructor<?> constructor;
    private final List<Method> beforeEach = new ArrayList<>();
    private final List<Method> afterEach = new ArrayList<>();

    /** The methods without parameters, each as the lowest class declares it. */
    private final Map<String, Method> methods = new HashMap<>();

    private PlainJupiterClass(Class<?> type, Constructor<?> constructor) {
        this.idPrefix = "[engine:junit-jupiter]/[class:" + type.getName() + "]/[method:";
        this.constructor = constructor;
        constructor.setAccessible(true);
    }

    /** Null if the class is not plain. */
    static PlainJupiterClass of(Class<?> type) {
        try {
            Constructor<?>[] constructors = type.getDeclaredConstructors();
            if (constructors.length != 1
                    || constructors[0].getParameterCount() != 0
                    || !marks(constructors[0]).isEmpty()) {
                return null;
            }
            PlainJupiterClass plain = new PlainJupiterClass(type, constructors[0]);
            for (Class<?> owner = type; owner != Object.class; owner = owner.getSuperclass()) {
                if (!isUnextended(owner) || !plain.collectMethods(owner)) {
                    return null;
                }
            }
            return plain;
        } catch (RuntimeException | LinkageError closedModuleOrMissingType) {
            return null;
        }
    }

    private static boolean isUnextended(Class<?> owner) {
        for (Field field : owner.getDeclaredFields()) {
            if (!marks(field).isEmpty()) {
                return false;
            }
        }
        for (Class<?> implemented : owner.getInterfaces()) {
            for (Method method : implemented.getDeclaredMethods()) {
                if (!marks(method).isEmpty()) {
                    return false;
                }
            }
            if (implemented.getClassLoader() != null && !isUnextended(implemented)) {
                return false;
            }
        }
        return marks(owner).isEmpty();
    }

    /** Returns false where Jupiter's rules for order and overriding would come into play. */
    private boolean collectMethods(Class<?> owner) {
        Set<String> lifecycle = new HashSet<>();
        for (Method method : owner.getDeclaredMethods()) {
            boolean isCallable =
                    method.getParameterCount() == 0
                            && !Modifier.isStatic(method.getModifiers())
                            && !method.isBridge();
            Method lower = isCallable ? methods.putIfAbsent(method.getName(), method) : null;
            List<String> marks = marks(method);
            if (lower != null && overrides(lower, method) && marks(lower).equals(marks)) {
                continue;
            }
            for (String mark : marks) {
                boolean isBefore = mark.equals(API + "BeforeEach");
                if (isBefore || mark.equals(API + "AfterEach")) {
                    if (!isCallable || lower != null || marks.size() > 1 || !lifecycle.add(mark)) {
                        return false;
                    }
                    (isBefore ? beforeEach : afterEach)
                            .add(isBefore ? 0 : afterEach.size(), method);
                } else if (mark.equals(API + "BeforeAll")
                        || mark.equals(API + "AfterAll")
                        || !mark.startsWith("org.junit")) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean overrides(Method lower, Method upper) {
        boolean samePackage =
                lower.getDeclaringClass().getPackage() == upper.getDeclaringClass().getPackage();
        return (upper.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                || samePackage && !Modifier.isPrivate(upper.getModifiers());
    }

    /** The annotations that could mean something to Jupiter. */
    private static List<String> marks(AnnotatedElement element) {
        List<String> marks = new ArrayList<>();
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            String name = annotation.annotationType().getName();
            if (!INERT.contains(name)) {
                marks.add(name);
            }
        }
        return marks;
    }

    /** Returns false, having done nothing, if the id is not that of a plain test. */
    boolean run(String id, Driver.Listener listener) {
        Method test =
                id.startsWith(idPrefix) && id.endsWith("()]")
                        ? methods.get(id.substring(idPrefix.length(), id.length() - 3))
                        : null;
        if (test == null || !marks(test).equals(Arrays.asList(API + "Test"))) {
            return false;
        }
        listener.started(id, "", Driver.Kind.TEST);
        Throwable failure = null;
        Object instance = null;
        try {
            instance = constructor.newInstance();
            for (Method method : beforeEach) {
                invoke(method, instance);
            }
            invoke(test, instance);
        } catch (ReflectiveOperationException | LinkageError thrown) {
            failure = asFailure(thrown);
        }
        for (int index = 0; instance != null && index < afterEach.size(); index++) {
            try {
                invoke(afterEach.get(index), instance);
            } catch (ReflectiveOperationException thrown) {
                failure = failure == null ? asFailure(thrown) : failure;
            }
        }
        Thread.interrupted();
        listener.finished(id, failure);
        return true;
    }

    private static void invoke(Method method, Object instance) throws ReflectiveOperationException {
        method.setAccessible(true);
        method.invoke(instance);
    }

    /** Null for a failed assumption. */
    private static Throwable asFailure(Throwable thrown) {
        Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
        for (Class<?> type = cause.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals("org.opentest4j.TestAbortedException")
                    || type.getName().equals("org.junit.internal.AssumptionViolatedException")) {
                return null;
            }
        }
        return cause;
    }
}
