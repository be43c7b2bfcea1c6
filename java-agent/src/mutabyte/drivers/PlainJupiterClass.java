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

/**
 * A Jupiter class with no extension and no class-level lifecycle. Its plain tests are called
 * directly, which costs microseconds where a launch costs a millisecond. Anything unusual is left
 * to the launcher.
 */
final class PlainJupiterClass {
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

    private void collectTemplate(Method method, List<String> marks) {
        StringJoiner id =
                new StringJoiner(", ", idPrefix + "test-template:" + method.getName() + "(", ")]");
        boolean isPlain = marks.contains(PARAMS + "ParameterizedTest");
        for (String mark : marks) {
            isPlain &=
                    mark.equals(PARAMS + "ParameterizedTest")
                            || PLAIN_SOURCE.matcher(mark).matches();
        }
        for (Class<?> type : method.getParameterTypes()) {
            id.add(type.getName());
            isPlain &= type.isPrimitive() || type == String.class;
        }
        // A converter may be the project's code.
        isPlain =
                isPlain
                        && Arrays.stream(method.getParameterAnnotations())
                                .allMatch(on -> on.length == 0);
        if (!templates.containsKey(id.toString())) {
            templates.put(id.toString(), isPlain ? method : null);
        }
    }

    /** The method of an invocation, if a call with the same arguments repeats that; or null. */
    Method template(String id) {
        int end = id.lastIndexOf("/[test-template-invocation:");
        return end < 0 ? null : templates.get(id.substring(0, end));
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

    /** The annotations that could mean something to Jupiter. */
    private static List<String> marks(AnnotatedElement element) {
        List<String> marks = new ArrayList<>();
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            collectMarks(annotation.annotationType(), new HashSet<>(), marks);
        }
        return marks;
    }

    /**
     * Jupiter also looks inside composed annotations, and inside the containers of repeated ones.
     */
    private static void collectMarks(Class<?> type, Set<Class<?>> seen, List<String> marks) {
        String name = type.getName();
        if (name.startsWith("java.") || INERT.contains(name) || !seen.add(type)) {
            return;
        } else if (name.startsWith("org.junit.")) {
            marks.add(name);
            return;
        }
        for (Annotation annotation : type.getDeclaredAnnotations()) {
            collectMarks(annotation.annotationType(), seen, marks);
        }
        for (Method element : type.getDeclaredMethods()) {
            Class<?> repeated = element.getReturnType().getComponentType();
            if (repeated != null && repeated.isAnnotation()) {
                collectMarks(repeated, seen, marks);
            }
        }
    }

    /** Null unless the id is that of a plain test, or of an invocation that can be replayed. */
    Method callable(String id, Driver.Selection selection) {
        return selection.hasArguments(id) ? template(id) : plainTest(id);
    }

    void run(Method test, String id, Driver.Selection selection, Driver.Listener listener) {
        Object[] arguments = selection.hasArguments(id) ? selection.arguments(id) : new Object[0];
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
