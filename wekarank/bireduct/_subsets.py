"""Subsets of features: the rows that one can keep, which of two is better, and finishing one."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekarank.bireduct._conflicts import ConflictGraph, find_conflicts
from wekarank.bireduct._distances import LabelledRows
from wekarank.support.arrays import Bools, Ints
from wekarank.support.run import report_progress, stage

RANKINGS = ("fitness", "compact")


class StepCount:
    """Progress in steps, such as a subset judged, whose total is known only roughly."""

    def __init__(self) -> None:
        self._done = 0
        self._expected = 1
        #: The estimated steps of the runs after this one.
        self.later = 0

    def expect(self, steps: int) -> None:
        """Estimate the steps still to come in this run."""
        self._expected = self._done + steps + self.later

    def advance(self) -> None:
        self._done += 1
        report_progress(self._done, self._total)

    def within_step(self) -> AbstractContextManager[None]:
        """The block's reports repeat the count, so that a long step can be cancelled."""
        return stage(self._done, self._total, length=0)

    def finish(self) -> None:
        report_progress(self._done + 1, self._done + 1)

    @property
    def _total(self) -> int:
        return max(self._expected, self._done + 1)


class Coverage:
    """Y(B) and its size k(B), for feature masks B. Masks of rows are by the table's positions.

    The paper's Y is the largest conflict-free set (equation 18), which is NP-hard to find.
    """

    def __init__(self, table: LabelledRows) -> None:
        self.table = table
        self.steps = StepCount()
        classes = table.classes[: table.n_rows]
        self._largest_class: Bools = classes == np.bincount(classes).argmax()
        self._sizes: dict[bytes, int] = {}

    def conflicts(self, subset: Bools) -> ConflictGraph:
        with self.steps.within_step():
            return find_conflicts(self.table, subset)

    def rows(self, subset: Bools) -> Bools:
        """Peel and extend; or extend the largest class, if that alone is larger."""
        graph = self.conflicts(subset)
        with self.steps.within_step():
            kept = graph.extend(graph.peel())
        if np.count_nonzero(self._largest_class) > np.count_nonzero(kept):
            return graph.extend(self._largest_class)
        return kept

    def size(self, subset: Bools) -> int:
        """k(B), remembered. Counts as a step."""
        key = np.packbits(subset).tobytes()
        if key not in self._sizes:
            self._sizes[key] = int(np.count_nonzero(self.rows(subset)))
        self.steps.advance()
        return self._sizes[key]


class JudgedSubset(NamedTuple):
    """A subset that keeps ``k`` rows. A larger ``rank`` is better."""

    subset: Bools
    k: int
    rank: tuple[float, int, int]


@dataclass(frozen=True)
class Goal:
    """Keeping the share 1 − ε of the rows."""

    n_rows: int
    epsilon: float
    compact: bool = False

    @property
    def least_rows(self) -> int:
        return math.ceil((1 - self.epsilon) * self.n_rows - 1e-9)

    def fitness(self, k: int) -> float:
        """Equation 17: at most 1 − ε, reached when just that share is kept."""
        return (1 - self.epsilon) - abs(k / self.n_rows - (1 - self.epsilon))

    def rank(self, n_features: int, k: int) -> tuple[float, int, int]:
        if self.compact:
            return min(k, self.least_rows), -n_features, k
        # Rounded, so that equal misses above and below the target tie.
        return -round(abs(k - (1 - self.epsilon) * self.n_rows), 6), -n_features, k

    def judge(self, subset: Bools, coverage: Coverage) -> JudgedSubset:
        k = coverage.size(subset)
        return JudgedSubset(subset, k, self.rank(int(np.count_nonzero(subset)), k))


def best_of(*candidates: JudgedSubset) -> JudgedSubset:
    """The first wins a tie, so an incumbent goes first."""
    return max(candidates, key=lambda candidate: candidate.rank)


def finish(coverage: Coverage, subset: Bools, least_rows: int) -> tuple[Bools, Bools]:
    """Features and rows. Add features until enough rows stay, then remove all that can go."""
    k = coverage.size(subset)
    while k < least_rows:
        subset, k = _best_flip(coverage, subset, np.flatnonzero(~subset))
    while subset.any():
        smaller, k = _best_flip(coverage, subset, np.flatnonzero(subset))
        if k < least_rows:
            break
        subset = smaller
    kept = coverage.rows(subset)
    return needed_features(coverage, subset, kept), kept


def needed_features(coverage: Coverage, subset: Bools, kept: Bools) -> Bools:
    """From the last feature down, drop each that ``kept`` does not need to stay conflict-free."""
    coverage.steps.expect(int(np.count_nonzero(subset)))
    for feature in np.flatnonzero(subset)[::-1]:
        smaller = flipped(subset, feature)
        if coverage.conflicts(smaller).is_free(kept):
            subset = smaller
        coverage.steps.advance()
    return subset


def _best_flip(coverage: Coverage, subset: Bools, features: Ints) -> tuple[Bools, int]:
    """The single change that keeps most rows, and their number. The lowest feature wins ties."""
    coverage.steps.expect(len(features) + 2 * int(np.count_nonzero(subset)))
    best, most = subset, -1
    for feature in features:
        changed = flipped(subset, feature)
        k = coverage.size(changed)
        if k > most:
            best, most = changed, k
        if most == coverage.table.n_rows:
            break
    return best, most


def flipped(subset: Bools, features: int | Ints) -> Bools:
    changed = subset.copy()
    changed[features] = ~changed[features]
    return changed
