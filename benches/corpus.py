"""Downloads and lays out the benchmark corpus, and Pitest, under benches/downloads."""

import os
import re
import shutil
import subprocess
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

DOWNLOADS = Path(__file__).resolve().parent / "downloads"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0"
PITEST_VERSION = "1.30.2"
PITEST_JUNIT5_VERSION = "1.2.3"
PITEST = f"org.pitest:pitest-command-line:{PITEST_VERSION}"
PITEST_JUNIT5 = f"org.pitest:pitest-junit5-plugin:{PITEST_JUNIT5_VERSION}"
JUPITER = [
    "org.junit.jupiter:junit-jupiter:5.13.4",
    "org.junit.platform:junit-platform-launcher:1.13.4",
]


@dataclass(frozen=True)
class Subject:
    """One real project: what to mutate, which tests to run, and how to obtain it."""

    name: str
    fetch: Callable[[Path], list[Path]]
    target_classes: str
    target_tests: str
    exclude_tests: str = ""
    jvm_args: Sequence[str] = ()
    variant: str = ""

    @property
    def root(self) -> Path:
        return DOWNLOADS / self.name

    def report(self, tool: str) -> Path:
        return self.root / self.variant / tool

    def narrowed(self, globs: str | None) -> Subject:
        """Its reports lie apart, so that they never pass for those of the whole."""
        if not globs:
            return self
        return replace(self, target_classes=globs, variant=f"only-{zlib.crc32(globs.encode()):x}")

    def libraries(self) -> list[Path]:
        """Lays out classes/, test-classes/, sources/ and work/ on first use."""
        listing = self.root / "libraries.txt"
        if not listing.exists():
            shutil.rmtree(self.root, ignore_errors=True)
            (self.root / "work").mkdir(parents=True)
            listing.write_text("\n".join(map(str, self.fetch(self.root))))
        return [Path(line) for line in listing.read_text().splitlines()]


def run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run([str(part) for part in command], cwd=cwd, check=True)


def pom_class_path(pom: Path, listing: Path | None = None) -> list[Path]:
    listing = listing or pom.with_suffix(".classpath")
    goal = f"{DEPENDENCY_PLUGIN}:build-classpath"
    run("mvn", "-q", "-B", "-f", pom, goal, f"-Dmdep.outputFile={listing}")
    return [Path(entry) for entry in listing.read_text().split(os.pathsep) if entry]


def resolve(folder: Path, *coordinates: str) -> list[Path]:
    """The jars of the given artifacts and of everything they depend on."""
    dependencies = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId>"
        "<version>{}</version></dependency>".format(*coordinate.split(":"))
        for coordinate in coordinates
    )
    folder.mkdir(parents=True, exist_ok=True)
    pom = folder / "resolve.pom"
    pom.write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>bench</groupId>"
        "<artifactId>bench</artifactId><version>1</version>"
        f"<dependencies>{dependencies}</dependencies></project>"
    )
    return pom_class_path(pom)


def download(folder: Path, coordinate: str) -> Path:
    _, artifact, version, extension, *classifier = coordinate.split(":")
    goal = f"{DEPENDENCY_PLUGIN}:copy"
    run("mvn", "-q", "-B", goal, f"-Dartifact={coordinate}", f"-DoutputDirectory={folder}")
    return folder / f"{'-'.join([artifact, version, *classifier])}.{extension}"


def with_launcher(root: Path, jars: list[Path]) -> list[Path]:
    """Adds the JUnit launcher that a build tool would supply."""
    engine = next((jar for jar in jars if jar.name.startswith("junit-platform-engine")), None)
    if engine is None or any(jar.name.startswith("junit-platform-launcher") for jar in jars):
        return jars
    launcher = f"org.junit.platform:junit-platform-launcher:{engine.parent.name}:jar"
    return [*jars, download(root, launcher)]


def commons(coordinate: str) -> Callable[[Path], list[Path]]:
    def fetch(root: Path) -> list[Path]:
        for suffix, folder in [
            ("", "classes"),
            (":tests", "test-classes"),
            (":sources", "sources"),
        ]:
            with zipfile.ZipFile(download(root, f"{coordinate}:jar{suffix}")) as jar:
                jar.extractall(root / folder)
        # Some tests open their resources, or the sources, by a path relative to the project.
        resources = root / "work/src/test/resources"
        shutil.copytree(root / "test-classes", resources, ignore=shutil.ignore_patterns("*.class"))
        shutil.copytree(root / "sources", root / "work/src/main/java")
        # An older release of the subject may come in through its own test dependencies.
        subject = re.compile(rf"{coordinate.split(':')[1]}-\d")
        jars = pom_class_path(download(root, f"{coordinate}:pom"))
        return with_launcher(root, [jar for jar in jars if not subject.match(jar.name)])

    return fetch


def configured_mirror() -> str:
    planned = subprocess.check_output(["apt-get", "update", "--print-uris"], text=True)
    if found := re.search(r"'(\S+/debian)/dists/", planned):
        return found[1]
    raise SystemExit("apt knows no Debian mirror: name one in DEBIAN_MIRROR")


def debian_source(root: Path, package: str) -> Path:
    """Unpacks Debian 12's upstream tarball of a package, using apt state of our own."""
    apt = DOWNLOADS / "apt"
    (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
    mirror = os.environ.get("DEBIAN_MIRROR") or configured_mirror()
    (apt / "sources.list").write_text(f"deb-src {mirror} bookworm main\n")
    settings = {
        "Dir::Etc::SourceList": apt / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": apt / "lists",
        "Dir::Cache": apt,
    }
    options = [f"-o{key}={value}" for key, value in settings.items()]
    run("apt-get", "-qq", *options, "update")
    run("apt-get", "-qq", *options, "source", "--download-only", package, cwd=root)
    shutil.unpack_archive(next(root.glob("*.orig.tar.*z")), root / "upstream")
    return next((root / "upstream").iterdir())


def compile_tree(sources: Path, output: Path, class_path: Sequence[Path], encoding: str) -> None:
    shutil.copytree(sources, output, ignore=shutil.ignore_patterns("*.java"), dirs_exist_ok=True)
    listing = output.with_suffix(".sources")
    listing.write_text("\n".join(f'"{file}"' for file in sorted(sources.rglob("*.java"))))
    flags = ["-g", "-nowarn", "--release", "8", "-encoding", encoding, "-d", str(output)]
    run("javac", *flags, "-cp", os.pathsep.join(map(str, class_path)), f"@{listing}")


def compile_project(root: Path, main: Path, tests: Path, jars: list[Path], encoding: str) -> None:
    shutil.copytree(main, root / "sources")
    compile_tree(main, root / "classes", jars, encoding)
    compile_tree(tests, root / "test-classes", [root / "classes", *jars], encoding)


def jfreechart(root: Path) -> list[Path]:
    upstream = debian_source(root, "libjfreechart-java")
    shutil.rmtree(upstream / "source/org/jfree/chart/fx", ignore_errors=True)
    jars = resolve(
        root, "org.jfree:jcommon:1.0.23", "javax.servlet:servlet-api:2.5", "junit:junit:4.13.2"
    )
    compile_project(root, upstream / "source", upstream / "tests", jars, "ISO-8859-1")
    return jars


def jsoup(root: Path) -> list[Path]:
    upstream = debian_source(root, "jsoup")
    tests = upstream / "src/test/java"
    shutil.rmtree(tests / "org/jsoup/integration/servlets")
    need_a_server = (
        "TestServer Connect* Session* UrlConnectTest HttpConnectionTest FormElementTest "
        "PositionTest BuildEntities"
    )
    for pattern in need_a_server.split():
        for file in list(tests.rglob(f"{pattern}.java")):
            file.unlink()
    jars = resolve(
        root, *JUPITER, "com.google.code.findbugs:jsr305:3.0.2", "com.google.code.gson:gson:2.9.1"
    )
    compile_project(root, upstream / "src/main/java", tests, jars, "UTF-8")
    for part, output in [("main", "classes"), ("test", "test-classes")]:
        resources = upstream / "src" / part / "resources"
        if resources.exists():
            shutil.copytree(resources, root / output, dirs_exist_ok=True)
    return jars


def pitest_class_path(junit5: bool) -> list[Path]:
    folder = DOWNLOADS / ("pitest-junit5" if junit5 else "pitest")
    if not (folder / "resolve.classpath").exists():
        resolve(folder, PITEST, *([PITEST_JUNIT5] if junit5 else []))
    return [Path(jar) for jar in (folder / "resolve.classpath").read_text().split(os.pathsep)]


def packages(prefix: str, names: str) -> str:
    return ",".join(f"{prefix}.{name}.*" for name in names.split())


CLI = "commons-cli:commons-cli:1.11.0"
TEXT = packages("org.apache.commons.text", "diff matcher similarity translate")
CONFIGURATION = packages("org.apache.commons.configuration2", "event reloading tree")
VALIDATOR = packages("org.apache.commons.validator", "routines")
CODEC = packages("org.apache.commons.codec", "language net")
LANG = packages("org.apache.commons.lang3", "builder math mutable tuple")
LANG_OPENS = ["java.lang", "java.lang.reflect", "java.util", "java.time", "java.time.chrono"]

SUBJECTS = [
    Subject(
        "cli",
        commons(CLI),
        "org.apache.commons.cli.*",
        "org.apache.commons.cli.*",
        # These compare URLs, which looks up hosts.
        "*.TypeHandlerTest,*.PatternOptionBuilderTest,*.ConverterTests",
    ),
    Subject(
        "jfreechart",
        jfreechart,
        "org.jfree.data.*",
        "org.jfree.data.*",
        jvm_args=["-Djava.awt.headless=true", "-Duser.timezone=Europe/Paris"],
    ),
    Subject(
        "csv",
        commons("org.apache.commons:commons-csv:1.14.1"),
        "org.apache.commons.csv.*",
        "org.apache.commons.csv.*",
        "*PerformanceTest",
    ),
    Subject(
        "lang",
        commons("org.apache.commons:commons-lang3:3.20.0"),
        LANG,
        LANG,
        jvm_args=[f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in LANG_OPENS],
    ),
    Subject(
        "jsoup",
        jsoup,
        packages("org.jsoup", "select safety"),
        "org.jsoup.*",
        "*IT,org.jsoup.integration.*",
    ),
    Subject(
        "codec", commons("commons-codec:commons-codec:1.20.0"), CODEC, CODEC, "*PerformanceTest"
    ),
]

# Tuned on, and outside the corpus. Its tests use Mockito throughout.
DBUTILS = Subject(
    "dbutils",
    commons("commons-dbutils:commons-dbutils:1.8.1"),
    "org.apache.commons.dbutils.*",
    "org.apache.commons.dbutils.*",
)

# Never tune on these: they show how far the figures above carry.
UNSEEN = [
    # Many of its tests use Mockito.
    Subject(
        "configuration",
        commons("org.apache.commons:commons-configuration2:2.12.0"),
        CONFIGURATION,
        CONFIGURATION,
        # These fail outside its Maven build, and Pitest wants a green suite.
        "*.TestDatabaseConfigurationEvents,*Combiner",
    ),
    Subject(
        "validator", commons("commons-validator:commons-validator:1.10.0"), VALIDATOR, VALIDATOR
    ),
    Subject("text", commons("org.apache.commons:commons-text:1.14.0"), TEXT, TEXT, "*.jmh.*"),
]

KNOWN = {subject.name: subject for subject in [*SUBJECTS, DBUTILS, *UNSEEN]}

if __name__ == "__main__":
    for subject in KNOWN.values():
        subject.libraries()
