#!/usr/bin/env python3
"""Runs the benchmarks, and prints their tables.

pitest   against Pitest, on the corpus or on --project
unseen   the same on three projects that Mutabyte is not tuned on
plugins  against Pitest's Maven and Gradle plugins; installs ours in the local Maven repository
sources  against LittleDarwin and universalmutator, on Commons CLI or on --project
large    all of JFreeChart with every operator
growth   a generated project, and one of ten times the size
demo     the demo
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import compare
import scale
from builds import compare_plugins
from corpus import DBUTILS, SUBJECTS, UNSEEN, Subject
from projects import commons_cli, from_maven
from sources import compare_source_tools
from subjects import RESULTS, add_shared_flags, prepare


def maven_subject(project: Path, options: argparse.Namespace) -> Subject:
    subject = from_maven(project)
    excluded = ",".join(filter(None, [subject.exclude_tests, options.exclude_tests]))
    return replace(subject, exclude_tests=excluded, jvm_args=options.jvm_arg)


def against_pitest(subjects: Sequence[Subject], options: argparse.Namespace) -> None:
    compare.compare([subject.narrowed(options.target_classes) for subject in subjects], options)


def pitest(options: argparse.Namespace) -> None:
    own = [maven_subject(options.project, options)] if options.project else []
    against_pitest(own or [*SUBJECTS, DBUTILS], options)


def sources(options: argparse.Namespace) -> None:
    subject = maven_subject(options.project or commons_cli(RESULTS / "commons-cli"), options)
    compare_source_tools(subject.narrowed(options.target_classes), options)


SECTIONS: dict[str, Callable[[argparse.Namespace], None]] = {
    "pitest": pitest,
    "unseen": lambda options: against_pitest(UNSEEN, options),
    "plugins": compare_plugins,
    "sources": sources,
    "large": scale.large,
    "growth": scale.growth,
    "demo": scale.demo,
}
FOR_ANY_PROJECT = ["pitest", "sources"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parser() -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("sections", nargs="*", metavar="SECTION", help="[default: all]")
    add_shared_flags(arguments)
    compare.add_flags(arguments)
    add = arguments.add_argument
    add("--mutants", type=positive, default=8, help="for sources: the sample's size [default: 8]")
    add("--seed", type=int, default=1, help="for sources: chooses the sample [default: 1]")
    add("--classes", type=positive, default=200, help="for growth: the smaller size [default: 200]")
    add("--large-sample", type=positive, metavar="N", help="for large: judge only N mutants")
    own = arguments.add_argument_group("your own project").add_argument
    own("--project", type=Path, metavar="DIR", help="a Maven project of one module; it is copied")
    own("--exclude-tests", metavar="GLOBS", help="where its tests run without Maven, skip these")
    own(
        "--jvm-arg", action="append", default=[], metavar="FLAG", help="and add this, as in argLine"
    )
    return arguments


def main() -> None:
    arguments = parser()
    options = arguments.parse_args()
    possible = FOR_ANY_PROJECT if options.project else list(SECTIONS)
    if unknown := set(options.sections) - set(possible):
        arguments.error(f"cannot run {', '.join(unknown)}. Choose from {', '.join(possible)}")
    prepare(options)
    for name in options.sections or possible:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name](options)


if __name__ == "__main__":
    main()
