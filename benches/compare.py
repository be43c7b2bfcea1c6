#!/usr/bin/env python3
"""Runs Mutabyte and Pitest on the corpus, and prints their costs and where they differ."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from corpus import SUBJECTS, Subject, run
from tools import REPOSITORY, mutabyte_command, run_mutabyte, run_pitest

DETECTED = {"killed", "timed_out"}
UNDETECTED = {"survived", "no_coverage"}

# Class, method, descriptor, description and instruction index.
Site = tuple[str, str, str, str, int]


@dataclass(frozen=True)
class Mutant:
    id: str
    status: str
    label: str


def read_ours(report: Path) -> dict[Site, Mutant]:
    mutants = {}
    for entry in json.loads(report.read_text())["mutants"]:
        label = f"{entry['file']}:{entry['line']}: {entry['description']}"
        mutant = Mutant(entry["id"], entry["status"], label)
        for index in entry["indexes"]:
            method = (entry["class"], entry["method"], entry["descriptor"])
            mutants[(*method, entry["description"], index)] = mutant
    return mutants


def read_pitest(report: Path) -> dict[Site, Mutant]:
    mutants = {}
    for entry in ElementTree.parse(report).getroot():
        text = {child.tag: child.text or "" for child in entry}
        site = (
            text["mutatedClass"],
            text["mutatedMethod"],
            text["methodDescription"],
            text["description"],
            int(entry.findtext("indexes/index", "")),
        )
        label = f"{text['mutatedClass']}:{text['lineNumber']}: {text['description']}"
        mutants[site] = Mutant("", entry.attrib["status"].lower(), label)
    return mutants


def verify(subject: Subject, *arguments: str) -> str:
    command = mutabyte_command(subject, "verify", f"--report-dir={subject.root / 'mutabyte'}")
    done = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout


def compare_verdicts(subject: Subject, settle: bool) -> str:
    ours = read_ours(subject.root / "mutabyte/mutabyte.json")
    theirs = read_pitest(subject.root / "pitest/mutations.xml")
    for site in theirs.keys() - ours.keys():
        print(f"  only Pitest has {theirs[site].label}")
    shared = [(ours[site], theirs[site]) for site in theirs if site in ours]
    differing = [
        (mine, other)
        for mine, other in shared
        if mine.status in DETECTED | UNDETECTED
        and (mine.status in DETECTED) != (other.status not in UNDETECTED)
    ]
    fresh = verify(subject, *(mine.id for mine, _ in differing)) if settle and differing else ""
    truth = dict(re.findall(r"\[(\w{16})\]: (\w+ ?\w*)", fresh))
    for mine, other in differing:
        third = f", a fresh JVM {truth[mine.id]}" if mine.id in truth else ""
        print(f"  {mine.label} [{mine.id}]: ours {mine.status}, Pitest {other.status}{third}")
    summary = f"{len(shared)} of Pitest's {len(theirs)} mutants shared, {len(differing)} differ"
    if not settle:
        return summary
    upheld = sum(
        truth.get(mine.id) in (["killed", "timed out"] if mine.status in DETECTED else ["survived"])
        for mine, _ in differing
    )
    return f"{summary}, verify upholds ours in {upheld}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [subject.name for subject in SUBJECTS]
    parser.add_argument("projects", nargs="*", help=f"some of {', '.join(names)} [default: all]")
    parser.add_argument("--reuse-pitest", action="store_true", help="keep Pitest's last results")
    parser.add_argument("--verify", action="store_true", help="settle differences in fresh JVMs")
    parser.add_argument("--sample", type=int, help="audit this many verdicts in fresh JVMs")
    options = parser.parse_args()
    if unknown := set(options.projects) - set(names):
        parser.error(f"no such project: {', '.join(unknown)}")

    run("cargo", "build", "--release", "--quiet", cwd=REPOSITORY)
    rows = []
    for subject in SUBJECTS:
        if subject.name in (options.projects or names):
            print(f"{subject.name}:", flush=True)
            theirs, ours = run_pitest(subject, options.reuse_pitest), run_mutabyte(subject)
            rows.append(
                f"{subject.name:<11}"
                f" Pitest {theirs.seconds:6.1f} s {theirs.peak_megabytes:5.0f} MB,"
                f" Mutabyte {ours.seconds:5.1f} s {ours.peak_megabytes:5.0f} MB,"
                f" {theirs.seconds / ours.seconds:4.1f}x;"
                f" {compare_verdicts(subject, options.verify)}"
            )
            if options.sample:
                audit = verify(subject, f"--sample={options.sample}").splitlines()
                print(*(f"  {line}" for line in audit if "THE RUN SAID" in line), sep="\n")
                rows.append(f"{'':<11} {audit[-1]}")
    print("", *rows, sep="\n")


if __name__ == "__main__":
    main()
