"""The tables of whole processes: for the terminal, and for docs/performance.md."""

from dataclasses import dataclass
from itertools import pairwise

from scripts.harness import Usage, print_table


@dataclass(frozen=True)
class Run:
    name: str
    usage: Usage
    models: int | None = None
    #: Its title in the page's second table, where it is the baseline of the next run.
    work: str | None = None


def print_runs(runs):
    rows = [
        (
            run.name,
            f"{run.usage.wall:.2f}",
            f"{run.usage.cpu:.2f}",
            f"{run.usage.peak / 2**20:,.0f}",
            "" if run.models is None else f"{run.models:,}",
        )
        for run in runs
    ]
    print_table(("", "wall s", "CPU s", "peak MB", "models"), rows, "<>>>>")


def print_page_rows(runs, titles):
    """``runs`` are by part, as are the ``titles`` of the first table's rows."""
    first = [_page_row([titles[name]], *runs[name]) for name in runs if name in titles]
    pairs = (pair for part in runs.values() for pair in pairwise(part))
    second = [_page_row([base.work, base.name], base, ours) for base, ours in pairs if base.work]
    for place, rows in (("first", first), ("second", second)):
        if rows:
            print(f"Rows for the {place} table in docs/performance.md:", *rows, sep="\n")


def _page_row(labels, base, ours):
    sides = base.usage, ours.usage
    cells = (
        [_seconds(side.wall) for side in sides],
        [_seconds(side.cpu) for side in sides],
        [f"{side.peak / 2**20:,.0f}" for side in sides],
        [f"{run.models:,}" for run in (base, ours) if run.models is not None],
        [f"{base.usage.wall / ours.usage.wall:.1f}"],
    )
    return f"| {' | '.join([*labels, *map(' / '.join, filter(None, cells))])} |"


def _seconds(seconds):
    return f"{seconds:.{0 if seconds >= 100 else 1 if seconds >= 2 else 2}f}"
