package mutabyte.plugins.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;

/** The mutabyte block. All else is set in mutabyte.toml. */
public interface MutabyteExtension {
    /** Flags for mutabyte run. */
    ListProperty<String> getArgs();

    /** The test tasks whose tests may kill mutants; by default, test. */
    ListProperty<String> getTestTasks();

    /** The binary. By default its artifact from the repositories, or else that on PATH. */
    RegularFileProperty getExecutable();
}
