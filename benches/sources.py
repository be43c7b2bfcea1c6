"""Times LittleDarwin and universalmutator, which build and test once per mutant, on a sample."""

import argparse
import os
import random
import re
import shelve
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from math import ceil, nan
from pathlib import Path

from corpus import DOWNLOADS, Subject, run
from cost import measure
from projects import java_files
from tables import seconds, table
from tools import run_mutabyte, scored_mutants

TOOLS = DOWNLOADS / "python/bin"
PACKAGES = ["littledarwin==0.11.0", "universalmutator==1.14.1"]
TEST = ["mvn", "-B", "test"]
TIMEOUT_IN_BUILDS = 3
CANDIDATES_PER_MUTANT = 15


@dataclass(frozen=True)
class Trial:
    """What both tools are given."""

    subject: Subject
    files: list[Path]
    size: int
    seed: int
    timeout: int

    @property
    def project(self) -> Path:
        return self.subject.root / "work"

    def seconds(self, step: str, tool: str, *arguments: str | Path) -> float:
        return measure([TOOLS / tool, *arguments], self.project, self.subject.report(step)).seconds


@dataclass(frozen=True)
class Result:
    found: str
    judged: int
    killed: int
    seconds: float


def littledarwin(trial: Trial) -> Result:
    wanted = trial.subject.root / "whitelist.txt"
    wanted.write_text("\n".join(map(str, trial.files)))
    paths = ["--path=src/main/java", "--build-path=."]
    trial.seconds("littledarwin-mutate", "littledarwin", "-m", *paths, f"--whitelist={wanted}")

    # It builds what its database lists, by source file.
    results = trial.project / "LittleDarwinResults"
    with shelve.open(str(results / "mutationdatabase")) as database:
        mutants = sorted((file, mutant) for file in database for mutant in database[file])
        sample = random.Random(trial.seed).sample(mutants, min(trial.size, len(mutants)))
        by_file = defaultdict(list)
        for file, mutant in sample:
            by_file[file].append(mutant)
        database.clear()
        database.update(by_file)

    flags = [f"--build-command={','.join(TEST)}", "--initial-build-command=true"]
    flags.append(f"--timeout={trial.timeout}")
    spent = trial.seconds("littledarwin", "littledarwin", "-b", *paths, *flags)
    killed = sum(map(int, re.findall(r"killed \((\d+)/", (results / "report.txt").read_text())))
    shutil.move(results, trial.subject.report("littledarwin"))
    return Result(f"{len(mutants):,}", len(sample), killed, spent)


def compiles(trial: Trial, source: Path, mutant: Path) -> bool:
    scratch = trial.subject.report("javac")
    scratch.mkdir(exist_ok=True)
    class_path = [trial.subject.root / "classes", *trial.subject.libraries()]
    command = ["javac", "-proc:none", "-encoding", "UTF-8", "-d", str(scratch)]
    command += ["-cp", os.pathsep.join(map(str, class_path))]
    command.append(str(shutil.copy(mutant, scratch / source.name)))
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def universalmutator(trial: Trial) -> Result:
    """Its own check starts javac for each of thousands of candidates, so a sample stands in."""
    folder = trial.subject.report("candidates")
    candidates = []
    for number, source in enumerate(trial.files):
        made = folder / str(number)
        made.mkdir(parents=True)
        trial.seconds("universalmutator-mutate", "mutate", source, "--noCheck", "--mutantDir", made)
        candidates += [(source, mutant) for mutant in sorted(made.iterdir())]
    random.Random(trial.seed).shuffle(candidates)
    valid: list[tuple[Path, Path]] = []
    count = 0
    for source, mutant in candidates:
        if len(valid) >= trial.size and count >= trial.size * CANDIDATES_PER_MUTANT:
            break
        count += 1
        if compiles(trial, source, mutant):
            valid.append((source, mutant))

    sample, spent, killed = valid[: trial.size], 0.0, 0
    for source, mutant in sample:
        wanted = folder / "wanted.txt"
        wanted.write_text(mutant.name)
        flags = [
            f"--mutantDir={mutant.parent}",
            f"--fromFile={wanted}",
            f"--timeout={trial.timeout}",
        ]
        spent += trial.seconds(
            "universalmutator", "analyze_mutants", source, " ".join(TEST), *flags
        )
        killed += len((trial.project / "killed.txt").read_text().split())
    shutil.rmtree(folder)
    estimate = len(candidates) * len(valid) / max(count, 1)
    found = (
        f"about {estimate:,.0f}: of {len(candidates):,} candidates, {len(valid)} in {count} compile"
    )
    return Result(found, len(sample), killed, spent)


def install() -> None:
    if not (TOOLS / "mutate").exists():
        run(sys.executable, "-m", "venv", TOOLS.parent)
        run(TOOLS / "pip", "install", "--quiet", "--disable-pip-version-check", *PACKAGES)


def time_ours(subject: Subject, binary: str) -> tuple[int, float, float]:
    """Mutants, then seconds for each: on compiled classes, and with Maven started first."""
    compiled = run_mutabyte(subject, binary).seconds / max(
        scored_mutants(subject.report("mutabyte")), 1
    )
    report = subject.report("mutabyte-with-maven")
    command = [binary, "run", "--no-cache", "--build-tool=maven", f"--report-dir={report}"]
    command.append(f"--target-classes={subject.target_classes}")
    whole = measure(command, subject.root / "work", report).seconds
    count = scored_mutants(report)
    return count, compiled, whole / max(count, 1)


def compare_source_tools(subject: Subject, options: argparse.Namespace) -> None:
    """Their time leaves out making the mutants and the first build. Ours leaves out nothing."""
    install()
    project = subject.root / "work"
    files = java_files(project / "src/main/java", subject.target_classes)
    if not files:
        raise SystemExit(f"no source file matches {subject.target_classes}")
    # The first build may download.
    build = min(measure(TEST, project, subject.report("build")).seconds for _ in range(2))
    trial = Trial(subject, files, options.mutants, options.seed, ceil(build * TIMEOUT_IN_BUILDS))
    print(
        f"`{' '.join(TEST)}` takes {seconds(build)}; a mutant may take {trial.timeout} s",
        flush=True,
    )

    count, compiled, whole = time_ours(subject, options.binary)
    ours = f"{compiled * 1000:.1f} ms, or {whole * 1000:.1f} ms with Maven"
    rows = [["Mutabyte", f"{count:,}", "all", ours, "", ""]]
    for name, tool in [("LittleDarwin", littledarwin), ("universalmutator", universalmutator)]:
        result = tool(trial)
        each = result.seconds / result.judged if result.judged else nan
        judged = f"{result.judged}, {result.killed} killed"
        ratios = [f"{each / mine:,.0f}" for mine in (compiled, whole)]
        rows.append([name, result.found, judged, seconds(each), *ratios])
    table(["Tool", "Mutants", "Judged", "Per mutant", "Ratio", "Ratio with Maven"], rows)
