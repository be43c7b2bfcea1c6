"""Measures what a command costs, over its whole process tree."""

import ctypes
import json
import os
import re
import resource
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass
from math import nan
from pathlib import Path

SAMPLE_SECONDS = 0.1
ORPHAN_SECONDS = 3
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    """A figure that a saved cost lacks is NaN."""

    seconds: float
    peak_megabytes: float
    cpu_seconds: float = nan
    coordinator_megabytes: float = nan

    @staticmethod
    def saved(report: Path) -> Cost:
        return Cost(**json.loads((report / "cost.json").read_text()))


def megabytes(pid: int, field: str) -> float:
    with suppress(OSError):  # It has just ended.
        if found := re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    for task in tasks(pid):
        with suppress(OSError):
            children += map(int, (task / "children").read_text().split())
    return [each for child in children for each in (child, *descendants(child))]


def tasks(pid: int) -> list[Path]:
    with suppress(OSError):
        return list(Path(f"/proc/{pid}/task").iterdir())
    return []


def cpu_seconds_so_far() -> float:
    """Of every process that has ended below this one. Orphans get a moment to end."""
    deadline = time.monotonic() + ORPHAN_SECONDS
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.01)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Sequence[str | Path], cwd: Path, report: Path) -> Cost:
    """Leaves output.log and cost.json in the report folder."""
    report.mkdir(parents=True, exist_ok=True)
    # A JVM that outlives its parent becomes our child, so that its time counts.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    cpu_before = cpu_seconds_so_far()
    peak = coordinator = 0.0
    with (report / "output.log").open("w") as log, ThreadPoolExecutor() as waiter:
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=subprocess.STDOUT)
        ended = waiter.submit(process.wait)
        while not wait([ended], SAMPLE_SECONDS).done:
            peak = max(peak, sum(megabytes(pid, "VmRSS") for pid in descendants(os.getpid())))
            coordinator = max(coordinator, megabytes(process.pid, "VmHWM"))
        seconds = time.monotonic() - start
    if process.returncode != 0:
        raise SystemExit(f"exit {process.returncode}: see {report / 'output.log'}")
    cost = Cost(seconds, peak, cpu_seconds_so_far() - cpu_before, coordinator)
    (report / "cost.json").write_text(json.dumps(asdict(cost)))
    return cost
