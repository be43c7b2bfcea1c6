//! Compiles the Java agent with `javac` alone, and packs it into the two jars that the binary embeds.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=java-agent");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }
    fs::create_dir(&classes)?;

    let javac = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac")).filter(|javac| javac.exists());
    let status = Command::new(javac.unwrap_or_else(|| "javac".into()))
        .args([
            "--release",
            "8",
            "-Xlint:-options",
            "-encoding",
            "UTF-8",
            "-implicit:none",
            "-sourcepath",
            "java-agent/signatures",
            "-d",
        ])
        .arg(&classes)
        .args(files_in(Path::new("java-agent/src"))?)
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
    pack(&classes, "mutabyte/drivers", &resources, &out.join("drivers.jar"))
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
