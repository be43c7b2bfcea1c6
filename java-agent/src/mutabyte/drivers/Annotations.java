package mutabyte.drivers;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.List;

/** Finds annotations by name, so that one that an old framework lacks is simply absent. */
final class Annotations {
    private Annotations() {}

    static boolean onClass(Class<?> type, List<String> names) {
        return type != null && (anyHas(names, type) || onClass(type.getSuperclass(), names));
    }

    static boolean onMember(Class<?> type, List<String> names) {
        if (type == null || type == Object.class) {
            return false;
        }
        return anyHas(names, type.getDeclaredMethods())
                || anyHas(names, type.getDeclaredFields())
                || onMember(type.getSuperclass(), names);
    }

    private static boolean anyHas(List<String> names, AnnotatedElement... elements) {
        for (AnnotatedElement element : elements) {
            for (Annotation annotation : element.getDeclaredAnnotations()) {
                if (names.contains(annotation.annotationType().getName())) {
                    return true;
                }
            }
        }
        return false;
    }
}
