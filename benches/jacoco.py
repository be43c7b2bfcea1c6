#!/usr/bin/env python3
"""Measures corpus projects with JaCoCo and with Mutabyte, and prints each method that differs."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from corpus import Subject, download, run
from cost import measure
from subjects import RESULTS, choose, parser
from tools import mutabyte_command, outcome

AGENT = "org.jacoco:org.jacoco.agent:0.8.13:jar:runtime"
REPORTER = "org.jacoco:org.jacoco.cli:0.8.13:jar:nodeps"
CONSOLE = "org.junit.platform:junit-platform-console-standalone:1.13.4:jar"

# Class, name and descriptor.
Method = tuple[str, str, str]


class Figures(NamedTuple):
    lines_covered: int
    lines: int
    branches_covered: int
    branches: int
    complexity: int


def main() -> None:
    arguments = parser(__doc__)
    options = arguments.parse_args()
    for subject in choose(arguments, options):
        theirs, ours = by_jacoco(subject), by_mutabyte(subject, options.binary)
        methods = sorted(theirs.keys() | ours.keys())
        different = [method for method in methods if theirs.get(method) != ours.get(method)]
        print(f"{subject.name}: {len(different)} of {len(methods)} methods differ")
        for tool, figures in (("JaCoCo", theirs), ("Mutabyte", ours)):
            print(f"  {tool:<9}", show(Figures(*map(sum, zip(*figures.values())))))
        for method in different:
            print("  {}.{}{}".format(*method))
            print(f"    JaCoCo {show(theirs.get(method))}; Mutabyte {show(ours.get(method))}")


def show(figures: Figures | None) -> str:
    if figures is None:
        return "leaves it out"
    return "lines {}/{}, branches {}/{}, complexity {}".format(*figures)


def tool(artifact: str) -> Path:
    return download(RESULTS / "jacoco", artifact)


def pattern(globs: str) -> str:
    return "|".join(re.escape(glob).replace(r"\*", ".*") for glob in globs.split(","))


def by_jacoco(subject: Subject) -> dict[Method, Figures]:
    root, folder = subject.root, RESULTS / f"{subject.name}-jacoco"
    data, report = folder / "jacoco.exec", folder / "jacoco.xml"
    class_path = [root / "test-classes", root / "classes", *subject.libraries(), tool(CONSOLE)]
    command = ["java", "-ea", f"-javaagent:{tool(AGENT)}=destfile={data},append=false"]
    command += [*subject.jvm_args, "-cp", os.pathsep.join(map(str, class_path))]
    command += ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=summary"]
    command += [f"--scan-classpath={root / 'test-classes'}", "-n", pattern(subject.target_tests)]
    command += ["-N", pattern(subject.exclude_tests)] if subject.exclude_tests else []
    measure(command, root / "work", folder)
    files = [f"--classfiles={root / 'classes'}", f"--xml={report}"]
    run("java", "-jar", tool(REPORTER), "report", "--quiet", data, *files)

    figures = {}
    for owner in ElementTree.parse(report).iter("class"):
        name = owner.attrib["name"].replace("/", ".")
        for method in owner.iter("method"):
            if re.fullmatch(pattern(subject.target_classes), name):
                key = (name, method.attrib["name"], method.attrib["desc"])
                lines, branches = counter(method, "LINE"), counter(method, "BRANCH")
                figures[key] = Figures(*lines, *branches, counter(method, "COMPLEXITY")[1])
    return figures


def counter(method: ElementTree.Element, kind: str) -> tuple[int, int]:
    """Covered, and in all."""
    found = method.find(f"counter[@type='{kind}']")
    if found is None:
        return 0, 0
    return int(found.attrib["covered"]), int(found.attrib["covered"]) + int(found.attrib["missed"])


def by_mutabyte(subject: Subject, binary: str) -> dict[Method, Figures]:
    folder = RESULTS / f"{subject.name}-coverage"
    # Coverage does not depend on the mutants, so a few will do.
    flags = ["--operators=INCREMENTS", "--format=json", "--no-cache", f"--report-dir={folder}"]
    measure(mutabyte_command(subject, "run", *flags, binary=binary), subject.root / "work", folder)
    figures = {}
    for owner in outcome(folder)["classes"]:
        for method in owner["methods"]:
            lines = [[*line.split(" "), ""] for line in method["lines"]]
            branches = "".join(line[2] for line in lines)
            figures[owner["name"], method["name"], method["descriptor"]] = Figures(
                sum("1" in line[1] for line in lines),
                len(lines),
                branches.count("1"),
                len(branches),
                method["complexity"],
            )
    return figures


if __name__ == "__main__":
    main()
