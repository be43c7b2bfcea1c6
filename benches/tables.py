"""Prints results as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan

from cost import Cost


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    print()
    for line in lines:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths)), "|")
    print(flush=True)


def seconds(value: float) -> str:
    return "not recorded" if isnan(value) else f"{value:,.{1 if value >= 10 else 2}f} s"


def count(value: float) -> str:
    return f"{value:,.0f}"


def megabytes(value: float) -> str:
    return f"{value:,.0f} MB"


def against_pitest(pairs: Mapping[str, tuple[Cost, Cost]]) -> None:
    """Pitest's cost is the first of each pair."""
    table(
        ["", "Pitest", "Mutabyte", "Ratio", "Pitest's CPU", "Ours", "Pitest's memory", "Ours"],
        (
            [
                name,
                *(seconds(cost.seconds) for cost in pair),
                f"{pair[0].seconds / pair[1].seconds:.1f}",
                *(seconds(cost.cpu_seconds) for cost in pair),
                *(megabytes(cost.peak_megabytes) for cost in pair),
            ]
            for name, pair in pairs.items()
        ),
    )
