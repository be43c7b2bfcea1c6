package mutabyte.drivers;

import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The one static method that gives a parameterised test its arguments. It answers only where
 * Jupiter would pass them on as they are, and leaves the rest, failures too, to the launcher.
 */
final class ArgumentSource {
    private static final String PROVIDER = "org.junit.jupiter.params.provider.";

    private final Method factory;
    private final Class<?>[] parameters;
    private final Class<?> argumentsType;

    private ArgumentSource(Method factory, Method test, Class<?> argumentsType) {
        this.factory = factory;
        this.parameters = test.getParameterTypes();
        this.argumentsType = argumentsType;
        factory.setAccessible(true);
    }

    /**
     * Null unless the test names, by a plain name, a method that has no namesake to choose from.
     */
    static ArgumentSource of(Class<?> testClass, Method test) throws ReflectiveOperationException {
        for (Annotation annotation : test.getDeclaredAnnotations()) {
            Class<?> type = annotation.annotationType();
            if (type.getName().equals(PROVIDER + "MethodSource")) {
                List<String> names =
                        new ArrayList<>(
                                Arrays.asList(
                                        (String[]) type.getMethod("value").invoke(annotation)));
                names.remove("");
                Method factory =
                        names.size() > 1
                                ? null
                                : onlyMethod(
                                        testClass,
                                        names.isEmpty() ? test.getName() : names.get(0),
                                        test);
                Class<?> argumentsType =
                        Class.forName(PROVIDER + "Arguments", false, type.getClassLoader());
                return factory == null ? null : new ArgumentSource(factory, test, argumentsType);
            }
        }
        return null;
    }

    private static Method onlyMethod(Class<?> testClass, String name, Method test) {
        List<Method> named = new ArrayList<>();
        for (Class<?> owner = testClass; owner != null; owner = owner.getSuperclass()) {
            Stream.of(owner.getDeclaredMethods())
                    .filter(method -> method.getName().equals(name) && !method.equals(test))
                    .forEach(named::add);
        }
        boolean isPlain =
                named.size() == 1
                        && named.get(0).getParameterCount() == 0
                        && Modifier.isStatic(named.get(0).getModifiers());
        return isPlain ? named.get(0) : null;
    }

    /** Those of the invocation with this number, from one; or null. */
    Object[] arguments(int number) {
        try {
            Object item = items(factory.invoke(null))[number - 1];
            Object[] arguments =
                    argumentsType.isInstance(item)
                            ? (Object[]) argumentsType.getMethod("get").invoke(item)
                            : new Object[] {item};
            // An array may stand for one argument, or for all of them.
            return item instanceof Object[] || !fit(arguments) ? null : arguments;
        } catch (ReflectiveOperationException | RuntimeException | Error forJupiterToJudge) {
            return null;
        }
    }

    private static Object[] items(Object source) {
        if (source instanceof Stream) {
            try (Stream<?> stream = (Stream<?>) source) {
                return stream.toArray();
            }
        }
        return source instanceof Collection ? ((Collection<?>) source).toArray() : new Object[0];
    }

    private boolean fit(Object[] arguments) {
        boolean fit = arguments.length == parameters.length;
        for (int index = 0; fit && index < arguments.length; index++) {
            Object argument = arguments[index];
            Class<?> type = parameters[index];
            fit =
                    argument == null
                            ? !type.isPrimitive()
                            : MethodType.methodType(type).wrap().returnType().isInstance(argument)
                                    && !meansSomethingToJupiter(argument.getClass());
        }
        return fit;
    }

    /** It closes some arguments, and unwraps named ones. */
    private static boolean meansSomethingToJupiter(Class<?> type) {
        return type != null
                && (type == AutoCloseable.class
                        || type.getName().startsWith("org.junit.")
                        || meansSomethingToJupiter(type.getSuperclass())
                        || Stream.of(type.getInterfaces())
                                .anyMatch(ArgumentSource::meansSomethingToJupiter));
    }
}
