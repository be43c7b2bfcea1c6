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
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Jupiter class with no extension and no class-level lifecycle. Its plain tests are called
 * directly, which costs microseconds where a launch costs a millisecond. Anything unusual is left
 * to the launcher.
 */
final class PlainJupiterClass {
    private static final String INVOCATION = "/[test-template-invocation:";
    private static final String PARAMS = "org.junit.jupiter.params.";

    /** These read nothing of the project's but through its own code, where the baseline sees it. */
    private static final Pattern PLAIN_SOURCE =
            Pattern.compile(
                    Pattern.quote(PARAMS + "provider.")
                            + "(Value|Csv|CsvFile|Null|Empty|NullAndEmpty|Method)Sources?");

    private static final List<String> INERT =
            Arrays.asList(API + "DisplayName", API + "Tag", API + "Tags");

    private final String idPrefix;
    private final Constructor<?> constructor;
    private final List<Method> beforeEach = new ArrayList<>();
    private final List<Method> afterEach = new ArrayList<>();

    /** The methods without parameters, each as the lowest class declares it. */
    private final Map<String, Method> methods = new HashMap<>();

    /** Likewise all methods, by their part of a template's id; null for those that need Jupiter. */
    private final Map<String, Method> templates = new HashMap<>();

    /** By the same ids, for the templates that take objects. */
    private final Map<String, ArgumentSource> sources = new HashMap<>();

    /**
     * The invocations that Jupiter has given, in this state, the names that they had in the
     * baseline.
     */
    private final Set<String> inKnownOrder = new HashSet<>();

    private PlainJupiterClass(Class<?> type, Constructor<?> constructor) {
        this.idPrefix = "[engine:junit-jupiter]/[class:" + type.getName() + "]/[";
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
        } catch (ReflectiveOperationException
                | RuntimeException
                | LinkageError closedModuleOrMissingType) {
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
    private boolean collectMethods(Class<?> owner) throws ReflectiveOperationException {
        Set<String> lifecycle = new HashSet<>();
        for (Method method : owner.getDeclaredMethods()) {
            boolean isCallable =
                    method.getParameterCount() == 0
                            && !Modifier.isStatic(method.getModifiers())
                            && !method.isBridge();
            Method lower = isCallable ? methods.putIfAbsent(method.getName(), method) : null;
            List<String> marks = marks(method);
            if (method.getParameterCount() > 0 && !method.isBridge()) {
                collectTemplate(method, marks);
            }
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
                } else if (mark.equals(API + "BeforeAll") || mark.equals(API + "AfterAll")) {
                    return false;
                }
            }
        }
        return true;
    }

    private void collectTemplate(Method method, List<String> marks)
            throws ReflectiveOperationException {
        StringJoiner joined =
                new StringJoiner(", ", idPrefix + "test-template:" + method.getName() + "(", ")]");
        // An id escapes the brackets in the names of array types.
        Stream.of(method.getParameterTypes())
                .forEach(type -> joined.add(type.getName().replace("[", "%5B")));
        String id = joined.toString();
        if (templates.containsKey(id)) {
            return;
        }
        List<String> others = new ArrayList<>(marks);
        // A converter may be the project's code.
        boolean isPlain =
                others.remove(PARAMS + "ParameterizedTest")
                        && others.stream().allMatch(mark -> PLAIN_SOURCE.matcher(mark).matches())
                        && Stream.of(method.getParameterAnnotations())
                                .allMatch(on -> on.length == 0);
        templates.put(id, isPlain ? method : null);
        if (isPlain && others.size() == 1 && !takesOnlyValues(method)) {
            sources.put(id, ArgumentSource.of(constructor.getDeclaringClass(), method));
        }
    }

    private static boolean takesOnlyValues(Method method) {
        return Stream.of(method.getParameterTypes())
                .allMatch(type -> type.isPrimitive() || type == String.class);
    }

    private static String templateOf(String id) {
        return id.substring(0, Math.max(0, id.lastIndexOf(INVOCATION)));
    }

    /** How many arguments an invocation has, if a call with the same values repeats it; or zero. */
    int valuesOf(String id) {
        Method template = templates.get(templateOf(id));
        return template != null && takesOnlyValues(template) ? template.getParameterCount() : 0;
    }

    void isInKnownOrder(String id) {
        if (sources.get(templateOf(id)) != null) {
            inKnownOrder.add(id);
        }
    }

    /** Null for a test that has none, or whose arguments only Jupiter can tell. */
    private Object[] arguments(String id, Driver.Selection selection) {
        if (!inKnownOrder.contains(id)) {
            return selection.arguments(id);
        }
        String number = id.substring(id.lastIndexOf('#') + 1, id.length() - 1);
        return sources.get(templateOf(id)).arguments(Integer.parseInt(number));
    }

    private Method plainTest(String id) {
        String prefix = idPrefix + "method:";
        Method test =
                id.startsWith(prefix) && id.endsWith("()]")
                        ? methods.get(id.substring(prefix.length(), id.length() - 3))
                        : null;
        return test != null && marks(test).equals(Arrays.asList(API + "Test")) ? test : null;
    }

    private static boolean overrides(Method lower, Method upper) {
        boolean samePackage =
                lower.getDeclaringClass().getPackage() == upper.getDeclaringClass().getPackage();
        return (upper.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                || samePackage && !Modifier.isPrivate(upper.getModifiers());
    }

    /**
     * The annotations that could mean something to Jupiter, which looks inside composed ones too.
     */
    private static List<String> marks(AnnotatedElement element) {
        List<String> marks = new ArrayList<>();
        collectMarks(element, new HashSet<>(), marks);
        return marks;
    }

    private static void collectMarks(
            AnnotatedElement element, Set<String> seen, List<String> marks) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            String name = annotation.annotationType().getName();
            if (name.startsWith("java.") || INERT.contains(name) || !seen.add(name)) {
                continue;
            }
            if (name.startsWith("org.junit.")) {
                marks.add(name);
            } else {
                collectMarks(annotation.annotationType(), seen, marks);
            }
        }
    }

    /** Returns false, having done nothing, if the id is not that of a plain test. */
    boolean run(String id, Driver.Selection selection, Driver.Listener listener) {
        Object[] arguments = arguments(id, selection);
        Method test = arguments == null ? plainTest(id) : templates.get(templateOf(id));
        if (test == null) {
            return false;
        }
        listener.started(id, selection.displayName(id), Driver.Kind.TEST);
        Throwable failure = null;
        Object instance = null;
        try {
            instance = constructor.newInstance();
            for (Method method : beforeEach) {
                invoke(method, instance);
            }
            invoke(test, instance, arguments);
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

    private static void invoke(Method method, Object instance, Object... arguments)
            throws ReflectiveOperationException {
        method.setAccessible(true);
        method.invoke(instance, arguments);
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
