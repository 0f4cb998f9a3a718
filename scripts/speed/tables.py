"""Targets, verdicts and the tables that show them."""

from dataclasses import astuple, dataclass

from scripts.speed.processes import Usage


@dataclass(frozen=True)
class Run:
    name: str
    usage: Usage
    models: int | None = None


@dataclass(frozen=True)
class Check:
    name: str
    measured: str
    must: str
    aim: str
    verdict: str


def verdict(meets_must, meets_aim=None):
    if not meets_must:
        return "MISS"
    return {None: "ok", True: "ok, aim reached", False: "ok, short of aim"}[meets_aim]


def at_least(name, ratio, must, aim):
    result = verdict(ratio >= must, ratio >= aim)
    return Check(name, f"{ratio:.2f}×", f"≥ {must}×", f"≥ {aim}×", result)


def at_most(name, ratio, must, aim=None):
    result = verdict(ratio <= must, None if aim is None else ratio <= aim)
    return Check(name, f"{ratio:.2f}×", f"≤ {must}×", f"≤ {aim}×" if aim else "", result)


def fits_in(name, peak, megabytes):
    used = peak / 2**20
    return Check(name, f"{used:,.0f} MB", f"≤ {megabytes} MB", "", verdict(used <= megabytes))


def all_agree(name, agreeing, total):
    return Check(name, f"{agreeing} of {total}", "all", "", verdict(0 < agreeing == total))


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
    _print_table(("", "wall s", "CPU s", "peak MB", "models"), rows, "<>>>>")


def print_checks(checks):
    rows = [astuple(check) for check in checks]
    _print_table(("", "measured", "must", "aim", "verdict"), rows, "<>>><")


def print_page_rows(races):
    """``races`` maps a title to its two sides' runs, or to none."""
    rows = [_page_row(title, *runs) for title, runs in races.items() if runs]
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


def _print_table(header, rows, alignments):
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        cells = zip(row, alignments, widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
    print(flush=True)
