"""Times Mutabyte alone, with its default reports: on a large project, a growing one, and the demo."""

import argparse
import statistics
from dataclasses import replace

from corpus import KNOWN, Subject
from generated import generated
from projects import from_maven
from tables import count, megabytes, seconds, table
from tools import REPOSITORY, outcome, phases, run_mutabyte

GROWTH = 10
DEMO_RUNS = 5
HEADER = ["", "Tests", "Mutants", "Scored", "Time", "CPU", "Coordinator", "All processes"]
FORMATS = [count, count, count, seconds, seconds, megabytes, megabytes]


def figures(subject: Subject, binary: str, *flags: str) -> list[float]:
    cost, report = run_mutabyte(subject, binary, flags), subject.report("mutabyte")
    print(f"{subject.name}:", ", ".join(f"{k} {seconds(v)}" for k, v in phases(report).items()))
    saved = outcome(report)
    counts = [saved["tests"], len(saved["mutants"]), saved["score"]["out_of"]]
    return [
        *counts,
        cost.seconds,
        cost.cpu_seconds,
        cost.coordinator_megabytes,
        cost.peak_megabytes,
    ]


def row(name: str, values: list[float]) -> list[str]:
    return [name, *(show(value) for show, value in zip(FORMATS, values))]


def large(options: argparse.Namespace) -> None:
    globs = options.target_classes or "org.jfree.*"
    subject = replace(
        KNOWN["jfreechart"], target_classes=globs, target_tests="org.jfree.*", variant="everything"
    )
    sample = [f"--sample={options.large_sample}"] if options.large_sample else []
    values = figures(subject, options.binary, "--operators=everything", *sample)
    table(HEADER, [row("JFreeChart, every operator", values)])


def growth(options: argparse.Namespace) -> None:
    sizes = [options.classes, options.classes * GROWTH]
    small, big = (figures(generated(size), options.binary) for size in sizes)
    rows = [row(f"{size:,} classes", values) for size, values in zip(sizes, (small, big))]
    table(HEADER, [*rows, ["Growth", *(f"{b / a:.1f}" for a, b in zip(small, big))]])


def demo(options: argparse.Namespace) -> None:
    subject = from_maven(REPOSITORY / "demo")
    times = [run_mutabyte(subject, options.binary, ()).seconds for _ in range(DEMO_RUNS)]
    print(
        f"The demo, compiled and with no cache: {seconds(statistics.median(times))},"
        f" the median of {DEMO_RUNS} from {seconds(min(times))} to {seconds(max(times))}"
    )
