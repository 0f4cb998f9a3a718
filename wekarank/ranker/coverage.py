"""How often the lists hold each class, and the classes that a promise leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekarank.ranker.thresholds import rows_needed
from wekarank.render.document import Table, number
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import counted, some_of

WORST_SHOWN = 8


@dataclass(frozen=True)
class ClassCoverage:
    """The percentage of a class's rows whose list holds it."""

    label: str
    rows: int
    coverage: float


def coverage_by_class(is_hit: Bools, actual: Ints, classes: Sequence[str]) -> list[ClassCoverage]:
    """The classes that have rows, worst first. Rows whose class is -1 are not scored."""
    scored = actual >= 0
    hits = np.bincount(actual[scored & is_hit], minlength=len(classes))
    return coverage_of_counts(hits, np.bincount(actual[scored], minlength=len(classes)), classes)


def coverage_of_counts(hits: Ints, rows: Ints, classes: Sequence[str]) -> list[ClassCoverage]:
    entries = [
        ClassCoverage(label, count, 100 * found / count)
        for label, count, found in zip(classes, rows.tolist(), hits.tolist(), strict=True)
        if count
    ]
    return sorted(entries, key=lambda entry: (entry.coverage, -entry.rows))


def percent(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def coverage_table(entries: Sequence[ClassCoverage], confidence: float) -> Table:
    """``entries`` come worst first."""
    rows = [[each.label, f"{each.rows:,}", number(each.coverage)] for each in entries[:WORST_SHOWN]]
    under = sum(each.coverage < 100 * confidence - 1e-9 for each in entries)
    caption = (
        f"Under {percent(confidence)}: {under:,} of {counted(len(entries), 'class', 'classes')}."
    )
    if len(entries) > WORST_SHOWN:
        caption += f" These are the worst {WORST_SHOWN}; --json has all."
    return Table(["Class", "Rows", "Coverage"], rows, caption)


def pooled_facts(pooled: Sequence[str], confidence: float) -> list[tuple[str, str]]:
    """A line that names the classes which share a threshold, if there are any."""
    if not pooled:
        return []
    needed = rows_needed(confidence)
    reason = f"not covered one by one, with under {needed:,} calibration rows each"
    return [("Too few rows", f"{some_of(pooled, 20)}: {reason}")]
