#!/usr/bin/env python3
"""Checks the operators on the corpus: against Pitest's ALL, against the tests, and for speed."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from compare import DETECTED, read_pitest
from corpus import SUBJECTS, Subject, download, pitest_class_path, run
from tools import MUTABYTE, REPOSITORY, mutabyte_command, outcome

GUAVA = "com.google.guava:guava:33.4.8-jre:jar"
LEAST_SHARE = 0.99
LEAST_PER_SECOND = 200_000


def listed(subject: Subject, operators: str) -> list[dict[str, Any]]:
    command = mutabyte_command(subject, "list", "--json", "--filtered", f"--operators={operators}")
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def has_pitests_mutants(subject: Subject, scratch: Path) -> bool:
    """A mutant counts as ours if the method, the instruction and the description all agree."""
    pitest = pitest_class_path(junit5=False)
    classes = subject.root / "classes"
    options = {
        "classPath": ",".join(map(str, [classes, *subject.libraries(), *pitest])),
        "includeLaunchClasspath": "false",
        "mutableCodePaths": classes,
        "sourceDirs": subject.root / "sources",
        "reportDir": scratch,
        "targetClasses": subject.target_classes,
        "targetTests": "none",
        "mutators": "ALL",
        "dryRun": "true",
        "outputFormats": "XML",
    }
    command = ["java", "-cp", os.pathsep.join(map(str, pitest))]
    command.append("org.pitest.mutationtest.commandline.MutationCoverageReport")
    command += [f"--{name}={value}" for name, value in options.items()]
    subprocess.run(command, check=True, capture_output=True)
    theirs = read_pitest(scratch / "mutations.xml")
    ours = {
        (entry["class"], entry["method"], entry["descriptor"], entry["description"], index)
        for entry in listed(subject, "ALL")
        for index in entry["indexes"]
    }
    missing = [mutant.label for site, mutant in theirs.items() if site not in ours]
    print(f"{subject.name}: {len(theirs) - len(missing)} of Pitest's {len(theirs)} are ours")
    print(*(f"  only Pitest has {label}\n" for label in missing[:10]), sep="", end="")
    return len(theirs) > 0 and len(missing) <= (1 - LEAST_SHARE) * len(theirs)


def proofs_hold(subject: Subject, scratch: Path, operators: str) -> bool:
    proven = {it["id"]: it for it in listed(subject, operators) if it["status"] == "equivalent"}
    if not proven:
        print(f"{subject.name}: nothing is proven equivalent")
        return True
    concerned = ",".join({entry["operator"] for entry in proven.values()})
    subject = replace(subject, target_classes=",".join({it["class"] for it in proven.values()}))
    flags = ["--no-filters", f"--operators={concerned}", "--format=json", f"--report-dir={scratch}"]
    subprocess.run(mutabyte_command(subject, "run", *flags), check=True, capture_output=True)
    judged = [mutant for mutant in outcome(scratch)["mutants"] if mutant["id"] in proven]
    statuses = Counter(mutant["status"] for mutant in judged)
    print(f"{subject.name}: {len(proven)} proven equivalent, of which {dict(statuses)}")
    wrong = [mutant for mutant in judged if mutant["status"] in DETECTED]
    for mutant in wrong:
        print(f"  {mutant['file']}:{mutant['line']}: {mutant['description']} [{mutant['id']}]")
    return len(judged) == len(proven) and not wrong


def lists_quickly(scratch: Path, operators: str) -> bool:
    """The best of five runs, from the start of the process to its end."""
    command: list[str | Path] = [MUTABYTE, "list", "--filtered", f"--operators={operators}"]
    command.append(f"--classes={download(scratch, GUAVA)}")
    times = []
    for _ in range(5):
        with (scratch / "list").open("w") as out:
            start = time.monotonic()
            subprocess.run(command, stdout=out, check=True)
            times.append(time.monotonic() - start)
    count = len((scratch / "list").read_bytes().splitlines())
    print(f"Guava: {count} mutants in {min(times):.3f} s, {count / min(times):,.0f} a second")
    return count / min(times) >= LEAST_PER_SECOND


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [subject.name for subject in SUBJECTS]
    parser.add_argument("check", choices=["pitest", "proofs", "speed"])
    parser.add_argument("projects", nargs="*", help=f"some of {', '.join(names)} [default: all]")
    parser.add_argument("--operators", default="everything", help="for proofs and speed")
    options = parser.parse_args()
    if unknown := set(options.projects) - set(names):
        parser.error(f"no such project: {', '.join(unknown)}")

    run("cargo", "build", "--release", "--quiet", cwd=REPOSITORY)
    subjects = [subject for subject in SUBJECTS if subject.name in (options.projects or names)]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.check == "pitest":
            passed = [has_pitests_mutants(subject, scratch) for subject in subjects]
        elif options.check == "proofs":
            passed = [proofs_hold(subject, scratch, options.operators) for subject in subjects]
        else:
            passed = [lists_quickly(scratch, options.operators)]
    raise SystemExit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
