//! The JDK under test, and jars from Maven.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::succeed;

/// `MUTABYTE_TEST_JDK`, or else the JDK whose `javac` is on the path.
pub fn java_home() -> PathBuf {
    env::var_os("MUTABYTE_TEST_JDK").map_or_else(
        || which::which("javac").unwrap().canonicalize().unwrap().ancestors().nth(2).unwrap().to_owned(),
        PathBuf::from,
    )
}

pub fn jdk_tool(name: &str) -> Command {
    let mut command = Command::new(java_home().join("bin").join(name));
    command.env("LC_ALL", "C.UTF-8");
    command
}

/// The compiler under test. Where the JDK can, it starts from an archive of its classes, in a third of the time.
pub fn javac() -> Command {
    const FLAGS: [&str; 2] = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"];
    static ARCHIVE: LazyLock<Option<String>> = LazyLock::new(|| {
        (!is_older_than(25)).then(|| {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
            let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/java_25/main/Account.java");
            let archive = folder.join("javac.aot").display().to_string();
            let mut training = jdk_tool("javac");
            succeed(
                training.args(FLAGS).arg(format!("-J-XX:AOTCacheOutput={archive}")).arg("-d").arg(folder).arg(sample),
            );
            format!("-J-XX:AOTCache={archive}")
        })
    });
    let mut command = jdk_tool("javac");
    command.args(FLAGS).args(&*ARCHIVE);
    command
}

pub fn kotlinc() -> Command {
    let compiler = super::join_paths(&resolve(&["org.jetbrains.kotlin:kotlin-compiler-embeddable:2.3.21"]));
    let mut command = jdk_tool("java");
    command.args(["-XX:TieredStopAtLevel=1", "-cp"]).arg(compiler);
    command.args(["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect", "-nowarn"]);
    command
}

/// Whether the JDK under test is older than `release`, so that the caller has nothing to test.
pub fn is_older_than(release: u32) -> bool {
    static RELEASE: LazyLock<u32> = LazyLock::new(|| {
        let output = jdk_tool("javac").arg("-version").output().unwrap();
        let version = super::text(&[output.stdout, output.stderr].concat()).replace("javac 1.", "javac ");
        version["javac ".len()..].split(|character: char| !character.is_ascii_digit()).next().unwrap().parse().unwrap()
    });
    *RELEASE < release
}

/// The jars of `group:artifact:version[:classifier]` and their dependencies.
pub fn resolve(coordinates: &[&str]) -> Vec<PathBuf> {
    if coordinates.is_empty() {
        return vec![];
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libraries");
    fs::create_dir_all(&folder).unwrap();
    let listing = folder.join(&blake3::hash(coordinates.join(" ").as_bytes()).to_hex()[..16]);
    // Maven's local repository is not safe for two builds at once.
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let read = || {
        Some(env::split_paths(&fs::read_to_string(&listing).ok()?).collect::<Vec<_>>())
            .filter(|jars| jars.iter().all(|jar| jar.exists()))
    };
    read().unwrap_or_else(|| {
        let dependency = |coordinate: &&str| {
            let elements = ["groupId", "artifactId", "version", "classifier"].iter().zip(coordinate.split(':'));
            format!("<dependency>{}</dependency>", elements.map(|(name, value)| format!("<{name}>{value}</{name}>")).collect::<Vec<_>>().concat())
        };
        let dependencies: String = coordinates.iter().map(dependency).collect();
        let pom = listing.with_extension("pom");
        let header = "<modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>test</artifactId><version>1</version>";
        fs::write(&pom, format!("<project>{header}<dependencies>{dependencies}</dependencies></project>")).unwrap();
        let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath";
        succeed(Command::new("mvn").env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1").args(["-q", "-B", goal, "-f"]).arg(pom).arg(format!("-Dmdep.outputFile={}", listing.display())));
        read().unwrap()
    })
}

/// Whether all of each fixture's verdicts go before fresh JVMs, which doubles the time of the tests.
pub fn audits_fully() -> bool {
    env::var_os("MUTABYTE_TEST_FULL_AUDIT").is_some()
}

/// Keeps every core busy until it is dropped.
pub struct Load(Arc<AtomicBool>);

/// Only where `MUTABYTE_TEST_UNDER_LOAD` is set, since it slows the other tests too.
pub fn load_the_machine() -> Load {
    let busy = Arc::new(AtomicBool::new(env::var_os("MUTABYTE_TEST_UNDER_LOAD").is_some()));
    for _ in 0..thread::available_parallelism().unwrap().get() {
        let busy = Arc::clone(&busy);
        thread::spawn(move || while busy.load(Ordering::Relaxed) {});
    }
    Load(busy)
}

impl Drop for Load {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_mins(2), "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
