"""The tables of whole processes: for the terminal, and for docs/performance.md."""

from dataclasses import dataclass

from scripts.harness import Usage, print_table


@dataclass(frozen=True)
class Run:
    name: str
    usage: Usage
    models: int | None = None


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


def print_page_rows(races):
    """``races`` maps a title to its two sides' runs."""
    rows = [_page_row(title, *runs) for title, runs in races.items()]
    if rows:
        print("Rows for the table in docs/performance.md:", *rows, sep="\n")


def _page_row(title, weka, ours):
    sides = weka.usage, ours.usage
    cells = (
        [_seconds(side.wall) for side in sides],
        [_seconds(side.cpu) for side in sides],
        [f"{side.peak / 2**20:,.0f}" for side in sides],
        [f"{weka.models:,}", f"{ours.models:,}"],
        [f"{weka.usage.wall / ours.usage.wall:.1f}"],
    )
    return f"| {' | '.join([title, *map(' / '.join, cells)])} |"


def _seconds(seconds):
    return f"{seconds:.{0 if seconds >= 100 else 1 if seconds >= 2 else 2}f}"
