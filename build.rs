//! Compiles the Java agent and the build tools' describers with `javac` alone, into jars that the binary embeds.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAVEN_DESCRIBER: &str = "plugins/maven/src/main/java/mutabyte/plugins/maven/DescribingExtension.java";
const GRADLE_DESCRIBER: &str = "plugins/gradle/src/main/java/mutabyte/plugins/gradle/DescribeTask.java";
const SOURCE_PATH: [&str; 5] = [
    "java-agent/signatures",
    "plugins/signatures",
    "plugins/shared",
    "plugins/maven/src/main/java",
    "plugins/gradle/src/main/java",
];

fn main() -> Result<()> {
    for input in ["java-agent", "plugins/maven/extension"].iter().chain(&SOURCE_PATH) {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }
    fs::create_dir(&classes)?;

    let javac = env::var_os("JAVA_HOME")
        .map(|home| Path::new(&home).join("bin/javac").with_extension(env::consts::EXE_EXTENSION));
    let status = Command::new(javac.filter(|javac| javac.exists()).unwrap_or_else(|| "javac".into()))
        .args(["-J-XX:TieredStopAtLevel=1", "--release", "8", "-Xlint:-options", "-encoding", "UTF-8", "-sourcepath"])
        .arg(env::join_paths(SOURCE_PATH)?)
        .arg("-d")
        .arg(&classes)
        .args(files_in(Path::new("java-agent/src"))?)
        .args([MAVEN_DESCRIBER, GRADLE_DESCRIBER])
        .status()
        .map_err(|error| format!("cannot run javac ({error}): install a JDK, 11 or newer, or set JAVA_HOME"))?;
    if !status.success() {
        return Err("javac could not compile the agent; it must be from JDK 11 or newer".into());
    }

    // The agent goes on the boot class path, and the drivers beside the test frameworks.
    pack(&classes, "mutabyte/agent", &[], &out.join("agent.jar"))?;
    let resources = [
        ("META-INF/MANIFEST.MF", "Premain-Class: mutabyte.agent.Swapper\nCan-Redefine-Classes: true\n"),
        ("META-INF/services/net.jqwik.api.lifecycle.LifecycleHook", "mutabyte.drivers.jqwik.FixedSeed\n"),
    ];
    pack(&classes, "mutabyte/drivers", &resources, &out.join("drivers.jar"))?;
    let components = fs::read_to_string("plugins/maven/extension/components.xml")?;
    pack(&classes, "mutabyte/plugins", &[("META-INF/plexus/components.xml", &components)], &out.join("describers.jar"))
}

fn files_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(directory).sort_by_file_name() {
        files.extend(Some(entry?.into_path()).filter(|path| path.is_file()));
    }
    Ok(files)
}

fn pack(classes: &Path, package: &str, resources: &[(&str, &str)], jar: &Path) -> Result<()> {
    let mut jar = zip::ZipWriter::new(File::create(jar)?);
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, text) in resources {
        jar.start_file(name, stored)?;
        jar.write_all(text.as_bytes())?;
    }
    for class in files_in(&classes.join(package))? {
        jar.start_file(class.strip_prefix(classes)?.to_string_lossy().replace('\\', "/"), stored)?;
        jar.write_all(&fs::read(class)?)?;
    }
    jar.finish()?;
    Ok(())
}
