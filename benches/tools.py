"""Runs Pitest or Mutabyte on a subject."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corpus import Subject, pitest_class_path
from cost import Cost, measure

REPOSITORY = Path(__file__).resolve().parent.parent
MUTABYTE = REPOSITORY / "target/release/mutabyte"
LIKE_PITEST = "--format=json,pit-xml"


def run_pitest(subject: Subject, reuse: bool) -> Cost:
    root, libraries = subject.root, subject.libraries()
    report = subject.report("pitest")
    if reuse and (report / "cost.json").exists():
        return Cost.saved(report)
    pitest = pitest_class_path(any("junit-platform" in jar.name for jar in libraries))
    # The subject goes first: Pitest's own Commons Lang would shadow it.
    class_path = [root / "classes", root / "test-classes", *libraries, *pitest]
    (root / "pitest.classpath").write_text("\n".join(map(str, class_path)))
    options = {
        "classPathFile": root / "pitest.classpath",
        "includeLaunchClasspath": "false",
        "mutableCodePaths": root / "classes",
        "sourceDirs": root / "sources",
        "reportDir": report,
        "targetClasses": subject.target_classes,
        "targetTests": subject.target_tests,
        "excludedTestClasses": subject.exclude_tests,
        "jvmArgs": ",".join(subject.jvm_args),
        "outputFormats": "XML",
        "threads": 2,
    }
    command = ["java", "-cp", os.pathsep.join(map(str, pitest))]
    command.append("org.pitest.mutationtest.commandline.MutationCoverageReport")
    command += [f"--{name}={value}" for name, value in options.items() if value]
    return measure(command, root / "work", report)


def mutabyte_command(subject: Subject, *arguments: str, binary: str = str(MUTABYTE)) -> list[str]:
    root, libraries = subject.root, subject.libraries()
    options = {
        "classes": root / "classes",
        "test-classes": root / "test-classes",
        "classpath": os.pathsep.join(map(str, libraries)),
        "working-dir": root / "work",
        "target-classes": subject.target_classes,
        "target-tests": subject.target_tests,
        "exclude-tests": subject.exclude_tests,
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    return [binary, *arguments, *flags, *(f"--jvm-arg={arg}" for arg in subject.jvm_args)]


def run_mutabyte(
    subject: Subject, binary: str = str(MUTABYTE), flags: Sequence[str] = (LIKE_PITEST,)
) -> Cost:
    report = subject.report("mutabyte")
    command = mutabyte_command(
        subject, "run", "--no-cache", *flags, f"--report-dir={report}", binary=binary
    )
    return measure(command, subject.root / "work", report)


def outcome(report: Path) -> dict[str, Any]:
    saved: dict[str, Any] = json.loads((report / "mutabyte.json").read_text())
    return saved


def scored_mutants(report: Path) -> int:
    """Leaves out those that are ignored or proven equivalent, which cost nothing."""
    return int(outcome(report)["score"]["out_of"])


def phases(report: Path) -> dict[str, float]:
    seconds: defaultdict[str, float] = defaultdict(float)
    for phase in outcome(report)["phases"]:
        seconds[phase["name"]] += phase["seconds"]
    return dict(seconds)
