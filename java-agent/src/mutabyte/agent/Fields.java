package mutabyte.agent;

import java.lang.reflect.Field;

/** Reads fields whatever their access and module. */
final class Fields {
    private Fields() {}

    static Field unlocked(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            Host.unlock(field);
            return field;
        } catch (NoSuchFieldException otherJdk) {
            throw new IllegalStateException(otherJdk);
        }
    }

    static Object read(Field unlocked, Object owner) {
        try {
            return unlocked.get(owner);
        } catch (IllegalAccessException notUnlocked) {
            throw new IllegalStateException(notUnlocked);
        }
    }
}
