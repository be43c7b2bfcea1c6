"""The command line that the scripts on coverage, selection and the cache share."""

from __future__ import annotations

import argparse
from dataclasses import replace

from corpus import SUBJECTS, Subject, run
from tools import MUTABYTE, REPOSITORY

RESULTS = REPOSITORY / "target/bench"


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("projects", nargs="*", default=["cli", "jfreechart"])
    arguments.add_argument("--target-classes", help="mutate only these")
    arguments.add_argument("--binary", default=str(MUTABYTE), help="[default: a new release build]")
    return arguments


def choose(arguments: argparse.ArgumentParser, options: argparse.Namespace) -> list[Subject]:
    known = {subject.name: subject for subject in SUBJECTS}
    if unknown := set(options.projects) - set(known):
        arguments.error(f"no such project: {', '.join(unknown)}. Choose from {', '.join(known)}")
    if options.binary == str(MUTABYTE):
        run("cargo", "build", "--release", "--quiet", cwd=REPOSITORY)
    RESULTS.mkdir(parents=True, exist_ok=True)
    subjects = [known[name] for name in options.projects]
    return [replace(s, target_classes=options.target_classes or s.target_classes) for s in subjects]
