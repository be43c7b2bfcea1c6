"""Times Commons CLI through each build plugin, and through Pitest's."""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from compare import read_pitest
from corpus import DOWNLOADS, KNOWN, PITEST_JUNIT5_VERSION, PITEST_VERSION, Subject, run
from cost import Cost, measure
from projects import commons_cli, insert
from tables import against_pitest, seconds
from tools import LIKE_PITEST, REPOSITORY, scored_mutants

# Pitest's plugin does not run on Gradle 9, nor Gradle 8 on JDK 25.
GRADLE_PACKAGES = ["gradle=8.11.1", "openjdk=21"]
GRADLE_PREFIX = DOWNLOADS / "gradle-8"
GRADLE_PATH = f"{GRADLE_PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}"
WITH_GRADLE = ["env", "--unset=JAVA_HOME", f"PATH={GRADLE_PATH}"]
GRADLE_PITEST = "info.solidsoft.gradle.pitest:gradle-pitest-plugin:1.15.0"
SMALL_CLASS = "org.apache.commons.cli.AlreadySelectedException"
MAVEN = ["mvn", "-B"]
GRADLE = [*WITH_GRADLE, "gradle", "--no-daemon"]

# Gives the command that mutates the classes of these globs.
Command = Callable[[str], list[str]]
# Adds a plugin to a project, given the report folder and our version.
SetUp = Callable[[Path, Path, str], Command]


def version_of(binary: str | Path) -> str:
    return subprocess.check_output([binary, "--version"], text=True).split()[1]


def coordinates(group: str, artifact: str, version: str) -> str:
    return (
        f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
    )


def our_maven_plugin(version: str) -> str:
    return f"<plugin>{coordinates('org.mutabyte', 'mutabyte-maven-plugin', version)}</plugin>"


def our_flags(report: Path, globs: str) -> list[str]:
    return ["--no-cache", LIKE_PITEST, f"--report-dir={report}", f"--target-classes={globs}"]


def add_maven_plugin(project: Path, plugin: str) -> None:
    insert(project / "pom.xml", "</plugins>", plugin, after="</pluginManagement>")


def pitest_in_maven(project: Path, report: Path, _: str) -> Command:
    junit5 = coordinates("org.pitest", "pitest-junit5-plugin", PITEST_JUNIT5_VERSION)
    add_maven_plugin(
        project,
        f"<plugin>{coordinates('org.pitest', 'pitest-maven', PITEST_VERSION)}"
        f"<dependencies><dependency>{junit5}</dependency></dependencies></plugin>",
    )
    command = [*MAVEN, "test-compile", "org.pitest:pitest-maven:mutationCoverage", "-Dthreads=2"]
    command += ["-DoutputFormats=XML", f"-DreportsDirectory={report}"]
    command += [f"-DtargetTests={KNOWN['cli'].target_tests}"]
    return lambda globs: [*command, f"-DtargetClasses={globs}"]


def ours_in_maven(project: Path, report: Path, version: str) -> Command:
    add_maven_plugin(project, our_maven_plugin(version))
    relative = Path(os.path.relpath(report, project))  # The flags are split at spaces.
    command = [*MAVEN, "mutabyte:run"]
    return lambda globs: [*command, f"-Dmutabyte.args={' '.join(our_flags(relative, globs))}"]


def write_gradle_build(project: Path, plugin: str, rest: str) -> None:
    (project / "pom.xml").unlink()
    (project / "settings.gradle").write_text("rootProject.name = 'cli'\n")
    jars = ", ".join(f"'{jar}'" for jar in KNOWN["cli"].libraries())
    (project / "build.gradle").write_text(f"""\
buildscript {{
    repositories {{ mavenCentral(); mavenLocal() }}
    dependencies {{ classpath '{plugin}' }}
}}
apply plugin: 'java'
repositories {{ mavenCentral(); mavenLocal() }}
dependencies {{ testImplementation files({jars}) }}
tasks.withType(JavaCompile).configureEach {{ options.encoding = 'UTF-8' }}
test {{ useJUnitPlatform() }}
{rest}
""")


def pitest_in_gradle(project: Path, report: Path, _: str) -> Command:
    settings = f"""\
apply plugin: 'info.solidsoft.pitest'
pitest {{
    pitestVersion = '{PITEST_VERSION}'
    junit5PluginVersion = '{PITEST_JUNIT5_VERSION}'
    targetClasses = providers.gradleProperty('globs').map {{ it.split(',').toList() }}
    targetTests = ['{KNOWN["cli"].target_tests}']
    threads = 2
    outputFormats = ['XML']
    reportDir = file('{report}')
}}"""
    write_gradle_build(project, GRADLE_PITEST, settings)
    return lambda globs: [*GRADLE, f"-Pglobs={globs}", "pitest", "--rerun"]


def ours_in_gradle(project: Path, report: Path, version: str) -> Command:
    plugin = f"org.mutabyte:mutabyte-gradle-plugin:{version}"
    write_gradle_build(project, plugin, "apply plugin: 'org.mutabyte'")
    command = [*GRADLE, "mutabyte", "--rerun"]
    return lambda globs: [*command, *(f"--arg={flag}" for flag in our_flags(report, globs))]


# Pitest's set-up, ours, and the command that only compiles.
TOOLS: dict[str, tuple[SetUp, SetUp, list[str]]] = {
    "Maven": (pitest_in_maven, ours_in_maven, [*MAVEN, "process-test-classes"]),
    "Gradle": (pitest_in_gradle, ours_in_gradle, [*GRADLE, "testClasses"]),
}


def install(binary: str) -> None:
    """Gets Gradle, and puts the binary and our plugins in the local Maven repository."""
    if not (GRADLE_PREFIX / "bin/gradle").exists():
        flags = ["--quiet", "--yes", "--channel=conda-forge", f"--prefix={GRADLE_PREFIX}"]
        run("micromamba", "create", *flags, *GRADLE_PACKAGES)
    no_daemon = f"GRADLE_OPTS={os.environ.get('GRADLE_OPTS', '')} -Dorg.gradle.daemon=false"
    run(*WITH_GRADLE, f"MUTABYTE_BINARY={binary}", no_daemon, REPOSITORY / "plugins/release")


def project_of(subject: Subject, set_up: SetUp) -> Path:
    return subject.report(f"{set_up.__name__}-project")


def time_plugin(subject: Subject, set_up: SetUp, version: str, reuse: bool = False) -> Cost:
    """An untimed run on one small class first downloads and compiles everything."""
    report = subject.report(set_up.__name__)
    if reuse and (report / "cost.json").exists():
        return Cost.saved(report)
    project = commons_cli(project_of(subject, set_up))
    command = set_up(project, report, version)
    measure(command(SMALL_CLASS), project, subject.report("warm-up"))
    return measure(command(subject.target_classes), project, report)


def compare_plugins(options: argparse.Namespace) -> None:
    install(options.binary)
    subject, version = KNOWN["cli"].narrowed(options.target_classes), version_of(options.binary)
    subject.libraries()
    pairs = {}
    for tool, (theirs, ours, compiling) in TOOLS.items():
        pairs[tool] = (
            time_plugin(subject, theirs, version, options.reuse_pitest),
            time_plugin(subject, ours, version),
        )
        alone = measure(compiling, project_of(subject, ours), subject.report("warm-up"))
        print(
            f"{tool}: {len(read_pitest(subject.report(theirs.__name__) / 'mutations.xml')):,}"
            f" mutants in Pitest and {scored_mutants(subject.report(ours.__name__)):,} in Mutabyte;"
            f" the tool alone, with nothing to compile, takes {seconds(alone.seconds)}",
            flush=True,
        )
    against_pitest(pairs)
