"""Maven projects: Commons CLI made into one again, and any one made into a subject."""

import shutil
import zipfile
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from corpus import CLI, DOWNLOADS, KNOWN, Subject, download, pom_class_path, run, with_launcher


def java_files(folder: Path, globs: str) -> list[Path]:
    """The sources of the classes that the globs name."""
    return [
        file
        for file in sorted(folder.rglob("*.java"))
        for name in [".".join(file.relative_to(folder).with_suffix("").parts)]
        if any(fnmatchcase(name, glob) for glob in globs.split(","))
    ]


def insert(file: Path, marker: str, text: str, after: str = "") -> None:
    """Puts the text before the first marker that follows `after`."""
    old = file.read_text()
    at = old.index(marker, old.index(after))
    file.write_text(old[:at] + text + old[at:])


def commons_cli(folder: Path) -> Path:
    """A fresh copy from the published POM and sources, with the same tests as in the corpus."""
    published = DOWNLOADS / "cli-project"
    if not (published / "pom.xml").exists():
        for part, classifier in [("main", "sources"), ("test", "test-sources")]:
            with zipfile.ZipFile(download(DOWNLOADS, f"{CLI}:jar:{classifier}")) as jar:
                for name in jar.namelist():
                    kind = "java" if name.endswith(".java") else "resources"
                    if not name.startswith("META-INF/"):
                        jar.extract(name, published / "src" / part / kind)
        for file in java_files(published / "src/test/java", KNOWN["cli"].exclude_tests):
            insert(file, f"class {file.stem} ", "@org.junit.jupiter.api.Disabled ")
        pom = download(published, f"{CLI}:pom")
        # The licence check would fail the build on each file that a tool leaves.
        insert(pom, "</properties>", "<rat.skip>true</rat.skip>")
        pom.rename(published / "pom.xml")
    shutil.rmtree(folder, ignore_errors=True)
    return Path(shutil.copytree(published, folder))


def package_globs(classes: Path) -> str:
    """Pitest needs to be told packages. These are the outermost that hold a class."""
    files = [f.relative_to(classes) for f in classes.rglob("*.class") if "-" not in f.stem]
    folders = {file.parent for file in files} - {Path()}
    globs = {".".join([*f.parts, "*"]) for f in folders if folders.isdisjoint(f.parents)}
    return ",".join(sorted(globs | {f"{f.stem}*" for f in files if f.parent == Path()}))


def from_maven(project: Path) -> Subject:
    """Builds a copy in work/, as some tools write to the sources. It must have one module."""
    project = project.resolve()
    if not (project / "pom.xml").exists():
        raise SystemExit(f"{project} has no pom.xml")

    def fetch(root: Path) -> list[Path]:
        work = root / "work"
        unwanted = {project / ".git", project / "target", DOWNLOADS}
        shutil.copytree(
            project,
            work,
            ignore=lambda folder, names: [n for n in names if Path(folder, n) in unwanted],
            dirs_exist_ok=True,
        )
        run("mvn", "-q", "-B", "process-test-classes", cwd=work)
        parts = {
            "classes": "target/classes",
            "test-classes": "target/test-classes",
            "sources": "src/main/java",
        }
        for name, part in parts.items():
            if not (work / part).exists():
                raise SystemExit(f"{project} gives no {part}: name one module, with tests")
            shutil.copytree(work / part, root / name)
        return with_launcher(root, pom_class_path(work / "pom.xml", root / "pom.classpath"))

    subject = Subject(f"maven-{project.name}", fetch, "", "", "*IT")
    shutil.rmtree(subject.root, ignore_errors=True)
    subject.libraries()
    return replace(
        subject,
        target_classes=package_globs(subject.root / "classes"),
        target_tests=package_globs(subject.root / "test-classes"),
    )
