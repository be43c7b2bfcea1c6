#!/usr/bin/env python3
"""Runs Mutabyte and Pitest on the corpus, and prints their costs and where they differ."""

import argparse
import re
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from corpus import SUBJECTS, Subject
from cost import Cost
from subjects import choose, parser
from tables import against_pitest, table
from tools import mutabyte_command, outcome, phases, run_mutabyte, run_pitest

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
    for entry in outcome(report)["mutants"]:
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


def verify(subject: Subject, binary: str, *arguments: str) -> str:
    report = f"--report-dir={subject.report('mutabyte')}"
    command = mutabyte_command(subject, "verify", report, binary=binary)
    done = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout


def compare_verdicts(subject: Subject, options: argparse.Namespace) -> str:
    ours = read_ours(subject.report("mutabyte"))
    theirs = read_pitest(subject.report("pitest") / "mutations.xml")
    for site in theirs.keys() - ours.keys():
        print(f"  only Pitest has {theirs[site].label}")
    shared = [(ours[site], theirs[site]) for site in theirs if site in ours]
    differing = [
        (mine, other)
        for mine, other in shared
        if mine.status in DETECTED | UNDETECTED
        and (mine.status in DETECTED) != (other.status not in UNDETECTED)
    ]
    ids = [mine.id for mine, _ in differing]
    fresh = verify(subject, options.binary, *ids) if options.verify and ids else ""
    truth = dict(re.findall(r"\[(\w{16})\]: (\w+ ?\w*)", fresh))
    for mine, other in differing:
        third = f", a fresh JVM {truth[mine.id]}" if mine.id in truth else ""
        print(f"  {mine.label} [{mine.id}]: ours {mine.status}, Pitest {other.status}{third}")
    summary = f"{len(shared)} of Pitest's {len(theirs)} mutants shared, {len(differing)} differ"
    if not options.verify:
        return summary
    upheld = sum(
        truth.get(mine.id) in (["killed", "timed out"] if mine.status in DETECTED else ["survived"])
        for mine, _ in differing
    )
    return f"{summary}, verify upholds ours in {upheld}"


def add_flags(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("--reuse-pitest", action="store_true", help="keep Pitest's last results")
    arguments.add_argument("--verify", action="store_true", help="settle differences in fresh JVMs")
    arguments.add_argument("--sample", type=int, help="audit this many verdicts in fresh JVMs")


def audit(subject: Subject, options: argparse.Namespace) -> str:
    lines = verify(subject, options.binary, f"--sample={options.sample}").splitlines()
    print(*(f"  {line}\n" for line in lines if "THE RUN SAID" in line), sep="", end="")
    return lines[-1] if lines else "the audit failed"


def show_phases(subjects: Sequence[Subject], costs: Sequence[Cost]) -> None:
    spent = [phases(subject.report("mutabyte")) for subject in subjects]
    for seconds, cost in zip(spent, costs):
        seconds["other"] = cost.seconds - sum(seconds.values())
    names = list(dict.fromkeys(name for seconds in spent for name in seconds))
    rows = [
        [subject.name, *(f"{seconds.get(name, 0):.2f}" for name in names)]
        for subject, seconds in zip(subjects, spent)
    ]
    table(["Seconds by phase", *names], rows)


def compare(subjects: Sequence[Subject], options: argparse.Namespace) -> None:
    pairs, agreement = {}, []
    for subject in subjects:
        print(f"{subject.name}:", flush=True)
        theirs = run_pitest(subject, options.reuse_pitest)
        pairs[subject.name] = theirs, run_mutabyte(subject, options.binary)
        agreement.append(f"{subject.name}: {compare_verdicts(subject, options)}")
        if options.sample:
            agreement.append(f"  {audit(subject, options)}")
    against_pitest(pairs)
    corpus = {subject.name for subject in SUBJECTS}
    ratios = [a.seconds / b.seconds for name, (a, b) in pairs.items() if name in corpus]
    if len(ratios) > 1:
        mean = statistics.geometric_mean(ratios)
        print(
            f"Geometric mean over {len(ratios)} of the corpus: {mean:.1f}, lowest {min(ratios):.1f}"
        )
    show_phases(subjects, [ours for _, ours in pairs.values()])
    print(*agreement, sep="\n")


def main() -> None:
    arguments = parser(__doc__, [subject.name for subject in SUBJECTS])
    add_flags(arguments)
    options = arguments.parse_args()
    compare(choose(arguments, options), options)


if __name__ == "__main__":
    main()
