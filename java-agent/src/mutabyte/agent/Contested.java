package mutabyte.agent;

import java.io.File;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** The files that some test changes or makes, and that another worker's test could see so. */
final class Contested {
    private final Set<File> files = new HashSet<>();
    private final Set<File> folders = new HashSet<>();

    /** Most reads are ruled out by their last name, which spares resolving them. */
    private final Set<String> names = new HashSet<>();

    Contested(Collection<String> paths) {
        for (String path : paths) {
            File file = new File(path);
            File folder = file.getParentFile() == null ? file : file.getParentFile();
            files.add(file);
            folders.add(folder);
            names.add(file.getName());
            names.add(folder.getName());
        }
    }

    /** A change to a file shows in the content of its folder too. */
    boolean showsIn(String path, boolean readsContent) {
        if (files.isEmpty()) {
            return false;
        }
        File file = new File(path).getAbsoluteFile();
        if (!names.contains(file.getName()) && !file.getName().endsWith(".")) {
            return false;
        }
        File resolved = Guard.resolve(file, true);
        return files.contains(resolved) || readsContent && folders.contains(resolved);
    }
}
