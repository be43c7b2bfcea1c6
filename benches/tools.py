"""Runs Pitest or Mutabyte on a subject, and measures the whole process tree."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from corpus import Subject, pitest_class_path

REPOSITORY = Path(__file__).resolve().parent.parent
MUTABYTE = REPOSITORY / "target/release/mutabyte"
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


def tree_resident_bytes(pid: int) -> int:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # It has just ended.
        return 0
    children = " ".join(lists).split()
    return pages * os.sysconf("SC_PAGESIZE") + sum(tree_resident_bytes(int(c)) for c in children)


def measure(command: Sequence[str], cwd: Path, report: Path) -> Cost:
    report.mkdir(exist_ok=True)
    peak = 0
    with (report / "output.log").open("w") as log:
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=subprocess.STDOUT)
        while process.returncode is None:
            peak = max(peak, tree_resident_bytes(process.pid))
            try:
                process.wait(SAMPLE_SECONDS)
            except subprocess.TimeoutExpired:
                continue
        cost = Cost(time.monotonic() - start, peak / 2**20)
    if process.returncode != 0:
        raise SystemExit(f"exit {process.returncode}: see {report / 'output.log'}")
    (report / "cost.json").write_text(json.dumps(asdict(cost)))
    return cost


def run_pitest(subject: Subject, reuse: bool) -> Cost:
    root, libraries = subject.root, subject.libraries()
    report = root / "pitest"
    if reuse and (report / "cost.json").exists():
        return Cost(**json.loads((report / "cost.json").read_text()))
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


def mutabyte_command(subject: Subject, *arguments: str) -> list[str]:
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
    return [str(MUTABYTE), *arguments, *flags, *(f"--jvm-arg={arg}" for arg in subject.jvm_args)]


def run_mutabyte(subject: Subject) -> Cost:
    report = subject.root / "mutabyte"
    flags = ["--no-cache", "--format=json,pit-xml", f"--report-dir={report}"]
    command = mutabyte_command(subject, "run", *flags)
    return measure(command, subject.root / "work", report)
