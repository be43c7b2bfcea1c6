"""The command line that the scripts share."""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from corpus import KNOWN, Subject, run
from tools import MUTABYTE, REPOSITORY

RESULTS = REPOSITORY / "target/bench"


def executable(name: str) -> str:
    if found := shutil.which(name):
        return str(Path(found).absolute())
    raise argparse.ArgumentTypeError(f"no such program: {name}")


def add_shared_flags(arguments: argparse.ArgumentParser) -> None:
    arguments.add_argument("--target-classes", metavar="GLOBS", help="mutate only these")
    arguments.add_argument("--binary", type=executable, help="[default: a new release build]")


def prepare(options: argparse.Namespace) -> None:
    if options.binary is None:
        run("cargo", "build", "--release", "--quiet", cwd=REPOSITORY)
        options.binary = str(MUTABYTE)
    RESULTS.mkdir(parents=True, exist_ok=True)


def parser(
    description: str | None, projects: Sequence[str] = ("cli", "jfreechart")
) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    choices = f"some of {', '.join(KNOWN)} [default: {' '.join(projects)}]"
    arguments.add_argument("projects", nargs="*", default=projects, help=choices)
    add_shared_flags(arguments)
    return arguments


def choose(arguments: argparse.ArgumentParser, options: argparse.Namespace) -> list[Subject]:
    if unknown := set(options.projects) - set(KNOWN):
        arguments.error(f"no such project: {', '.join(unknown)}. Choose from {', '.join(KNOWN)}")
    prepare(options)
    return [KNOWN[name].narrowed(options.target_classes) for name in options.projects]
