package mutabyte.agent;

import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** A snapshot of the JVM-wide settings that tests commonly change, and that can be put back. */
final class JdkSettings {
    /** Read directly: the getter would fix the default before a test has chosen it. */
    private static final Field TIME_ZONE = Fields.unlocked(TimeZone.class, "defaultTimeZone");

    /** The JDK sets it when it first needs a font. */
    private static final String FONT_MANAGER = "sun.font.fontmanager";

    static final JdkSettings AT_START = new JdkSettings();

    private final Map<Object, Object> properties = new HashMap<>(System.getProperties());
    private final Locale locale = Locale.getDefault();
    private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
    private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
    private final TimeZone timeZone = (TimeZone) Fields.read(TIME_ZONE, null);
    private final InputStream in = System.in;
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final Thread.UncaughtExceptionHandler handler =
            Thread.getDefaultUncaughtExceptionHandler();

    void restore() {
        Properties restored = new Properties();
        restored.putAll(properties);
        System.setProperties(restored);
        Locale.setDefault(locale);
        Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
        Locale.setDefault(Locale.Category.FORMAT, formatLocale);
        TimeZone.setDefault(timeZone);
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        Thread.setDefaultUncaughtExceptionHandler(handler);
    }

    /** Whether anything changed, other than what the JDK works out on first use. */
    boolean differsFrom(JdkSettings earlier) {
        Map<Object, Object> before = new HashMap<>(earlier.properties);
        before.putIfAbsent(FONT_MANAGER, properties.get(FONT_MANAGER));
        if (earlier.timeZone == null) {
            before.put("user.timezone", properties.get("user.timezone"));
        }
        before.values().removeAll(Collections.singleton(null));
        String zoneBefore =
                earlier.timeZone == null
                        ? (String) before.get("user.timezone")
                        : earlier.timeZone.getID();
        boolean zoneChanged = timeZone != null && !timeZone.getID().equals(zoneBefore);
        return zoneChanged || !properties.equals(before) || !others().equals(earlier.others());
    }

    private List<Object> others() {
        return Arrays.<Object>asList(locale, displayLocale, formatLocale, in, out, err, handler);
    }
}
