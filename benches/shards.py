#!/usr/bin/env python3
"""Runs projects whole and in shards. Prints CPU times, and whether the merged verdicts are the whole run's."""

import resource
import shutil
import subprocess
from pathlib import Path

from corpus import Subject
from subjects import RESULTS, choose, parser
from tools import mutabyte_command, outcome


def cpu_seconds(binary: str, subject: Subject, *flags: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    command = mutabyte_command(subject, "run", "--no-cache", "--jobs=1", *flags, binary=binary)
    before = spent()
    subprocess.run(command, cwd=subject.root / "work", check=True, capture_output=True)
    return spent() - before


def verdicts(folder: Path) -> dict[str, str]:
    mutants = outcome(folder)["mutants"]
    return {mutant["id"]: mutant["status"] for mutant in mutants}


def compare(binary: str, subject: Subject, count: int) -> None:
    folder = RESULTS / f"shards-{subject.name}"
    shutil.rmtree(folder, ignore_errors=True)
    whole = cpu_seconds(binary, subject, f"--report-dir={folder / 'whole'}")
    parts = f"--report-dir={folder / 'parts'}"
    times = [cpu_seconds(binary, subject, parts, f"--shard={k + 1}/{count}") for k in range(count)]
    subprocess.run([binary, "merge", parts], check=True, capture_output=True)

    expected, merged = verdicts(folder / "whole"), verdicts(folder / "parts")
    differing = sorted(id for id in expected | merged if expected.get(id) != merged.get(id))
    each = ", ".join(f"{seconds:.1f}" for seconds in times)
    excess = max(times) * count / sum(times) - 1
    print(
        f"{subject.name}: whole {whole:.1f} s; shards {each} s; slowest {excess:+.0%} of the mean"
    )
    print(f"  {len(differing)} of {len(expected)} verdicts differ")
    for id in differing:
        print(f"  {id}: {expected.get(id)} in the whole run, {merged.get(id)} in a shard")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--shards", type=int, default=4)
    options = arguments.parse_args()
    for subject in choose(arguments, options):
        compare(options.binary, subject, options.shards)


if __name__ == "__main__":
    main()
