package mutabyte.plugins;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The parts of the JUnit Platform that a build tool adds to the tests' class path unseen. */
public final class JUnitJars {
    private JUnitJars() {}

    /** The coordinates of those that are missing, at the versions of those that are there. */
    public static List<String> missingFrom(Collection<File> classPath) {
        List<String> missing = new ArrayList<>();
        String platform = version(classPath, "junit-platform-commons");
        String jupiter = version(classPath, "junit-jupiter-api");
        if (platform != null && version(classPath, "junit-platform-launcher") == null) {
            missing.add("org.junit.platform:junit-platform-launcher:" + platform);
        }
        if (jupiter != null && version(classPath, "junit-jupiter-engine") == null) {
            missing.add("org.junit.jupiter:junit-jupiter-engine:" + jupiter);
        }
        return missing;
    }

    private static String version(Collection<File> classPath, String artifact) {
        for (File jar : classPath) {
            String name = jar.getName();
            if (name.matches(artifact + "-\\d.*\\.jar")) {
                return name.substring(artifact.length() + 1, name.length() - ".jar".length());
            }
        }
        return null;
    }
}
