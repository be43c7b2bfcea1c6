#!/usr/bin/env python3
"""Times reruns with the cache: unchanged, and after an edit to one method."""

import random
import shutil
import statistics
import subprocess
import time

from corpus import Subject
from subjects import RESULTS, choose, parser
from tools import mutabyte_command, outcome

EDITS = 7


def measure(subject: Subject, binary: str) -> str:
    folder = RESULTS / "cache" / subject.name
    shutil.rmtree(folder, ignore_errors=True)
    classes = shutil.copytree(subject.root / "classes", folder / "classes")

    def seconds(*arguments: str) -> float:
        words = mutabyte_command(subject, *arguments, f"--report-dir={folder / 'report'}")[1:]
        words = [f"--classes={classes}" if w.startswith("--classes=") else w for w in words]
        start = time.monotonic()
        subprocess.run([binary, *words], check=True, capture_output=True)
        return time.monotonic() - start

    first = seconds("run")
    unchanged = statistics.median(seconds("run") for _ in range(3))
    # A survivor is an edit to code that tests execute, and that keeps them green.
    mutants = outcome(folder / "report")["mutants"]
    survivors = {m["class"]: m["id"] for m in mutants if m["status"] == "survived"}
    chosen = random.Random(1).sample(sorted(survivors.values()), EDITS)
    seconds("export", *chosen, f"--out={folder / 'edits'}")
    edited = []
    for mutant in chosen:
        shutil.copytree(folder / "edits" / mutant, classes, dirs_exist_ok=True)
        edited.append(seconds("run"))
    times = ", ".join(f"{each:.1f}" for each in sorted(edited))
    return f"first {first:.1f} s, unchanged {unchanged:.2f} s, after an edit {times} s"


def main() -> None:
    arguments = parser(__doc__)
    options = arguments.parse_args()
    for subject in choose(arguments, options):
        print(f"{subject.name}: {measure(subject, options.binary)}", flush=True)


if __name__ == "__main__":
    main()
