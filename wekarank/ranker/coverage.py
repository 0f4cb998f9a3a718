"""How often the lists hold each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekarank.support.arrays import Bools, Ints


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
