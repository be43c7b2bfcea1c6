#!/usr/bin/env python3
"""Runs corpus projects under each --selection, and prints tests run, time and kills lost."""

from dataclasses import dataclass
from typing import Any

from corpus import Subject
from cost import measure
from subjects import RESULTS, choose, parser
from tools import mutabyte_command, outcome

SELECTIONS = ["covering", "focal", "class", "all"]
MIN_FOCAL_SHARE = 0.8


@dataclass(frozen=True)
class Result:
    tests_run: int
    seconds: float
    judging_seconds: float
    detected: set[str]
    with_focal_test: set[str]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--without-all", action="store_true", help="skip the slowest selection")
    options = arguments.parse_args()
    selections = SELECTIONS[:-1] if options.without_all else SELECTIONS
    is_enough = True
    for subject in choose(arguments, options):
        results = {name: judge(subject, name, options.binary) for name in selections}
        is_enough &= report(subject, results)
    if not is_enough:
        raise SystemExit(f"focal selection finds under {MIN_FOCAL_SHARE:.0%} of the kills")


def judge(subject: Subject, selection: str, binary: str) -> Result:
    folder = RESULTS / f"{subject.name}-{selection}"
    flags = ["--format=json", "--no-cache", f"--selection={selection}", f"--report-dir={folder}"]
    command = mutabyte_command(subject, "run", *flags, binary=binary)
    cost = measure(command, subject.root / "work", folder)
    saved = outcome(folder)
    mutants: list[dict[str, Any]] = saved["mutants"]
    checked = {
        (owner["name"], method["name"], method["descriptor"])
        for owner in saved["classes"]
        for method in owner["methods"]
        if "focal_tests" in method
    }
    return Result(
        tests_run=sum(mutant["tests_run"] for mutant in mutants),
        seconds=cost.seconds,
        judging_seconds=sum(p["seconds"] for p in saved["phases"] if p["name"] == "judge"),
        detected={m["id"] for m in mutants if m["status"] in ("killed", "timed_out")},
        with_focal_test={
            m["id"] for m in mutants if (m["class"], m["method"], m["descriptor"]) in checked
        },
    )


def report(subject: Subject, results: dict[str, Result]) -> bool:
    """Whether focal selection finds enough."""
    kills = set().union(*(result.detected for result in results.values()))
    print(f"\n{subject.name}: {len(kills)} kills under any selection\n")
    print("| Selection | Tests run | Judging | Whole run | Kills lost |\n|---|--:|--:|--:|--:|")
    for name, result in results.items():
        lost = len(kills - result.detected)
        print(
            f"| `{name}` | {result.tests_run:,} | {result.judging_seconds:.1f} s"
            f" | {result.seconds:.1f} s | {lost} ({lost / len(kills):.1%}) |"
        )
    focal = results["focal"]
    wanted = kills & focal.with_focal_test
    share = len(wanted & focal.detected) / len(wanted)
    print(
        f"\n{len(wanted)} of the kills are in methods with a focal test,"
        f" and focal selection finds {len(wanted & focal.detected)} of those ({share:.1%}).",
        flush=True,
    )
    return share >= MIN_FOCAL_SHARE


if __name__ == "__main__":
    main()
