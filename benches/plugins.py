#!/usr/bin/env python3
"""Times what each plugin adds to its build tool and the engine. Run plugins/release first."""

import shutil
import statistics
import subprocess
import time
from pathlib import Path

from builds import our_maven_plugin, version_of
from subjects import RESULTS
from tools import MUTABYTE, REPOSITORY

RUNS = 5


def seconds(folder: Path, *command: str | Path) -> float:
    """The median of several runs, after one that warms up."""
    times = []
    for _ in range(RUNS + 1):
        start = time.monotonic()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.monotonic() - start)
    return statistics.median(times[1:])


def copy_with(name: str, edits: dict[str, tuple[str, str]]) -> Path:
    folder = RESULTS / "plugins" / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(REPOSITORY / "fixtures/builds/single", folder)
    for file, (old, new) in edits.items():
        (folder / file).write_text((folder / file).read_text().replace(old, new, 1))
    return folder


def report(tool: str, folder: Path, own: list[str], with_plugin: list[str]) -> None:
    engine = seconds(folder, MUTABYTE, "run", f"--build-tool={tool}")
    alone, whole = seconds(folder, *own), seconds(folder, *with_plugin)
    added = whole - alone - engine
    print(f"{tool}: {whole:.2f} s = {alone:.2f} its own + {engine:.2f} engine + {added:.2f} added")


def main() -> None:
    version = version_of(MUTABYTE)
    plugin = f"{our_maven_plugin(version)}</plugins>"
    maven = copy_with("maven", {"pom.xml": ("</plugins>", plugin)})
    report("maven", maven, ["mvn", "-B", "process-test-classes"], ["mvn", "-B", "mutabyte:run"])
    edits = {
        "settings.gradle": ("mavenCentral()", "mavenLocal()"),
        "build.gradle": ("id 'java'", f"id 'java'; id 'org.mutabyte' version '{version}'"),
    }
    gradle = copy_with("gradle", edits)
    report("gradle", gradle, ["gradle", "testClasses"], ["gradle", "mutabyte", "--rerun"])


if __name__ == "__main__":
    main()
