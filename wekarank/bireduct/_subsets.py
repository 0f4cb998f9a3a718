"""Subsets of features: the rows that one can keep, which of two is better, and finishing one."""

from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from wekarank.bireduct._conflicts import ConflictGraph, find_conflicts
from wekarank.bireduct._distances import LabelledRows
from wekarank.support.arrays import Bools, Ints
from wekarank.support.run import report_progress, stage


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
        self._classes = table.classes[: table.n_rows]
        self.class_sizes: Ints = np.bincount(self._classes)
        self._largest_class: Bools = self._classes == self.class_sizes.argmax()
        self._counts: dict[bytes, Ints] = {}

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

    def by_class(self, kept: Bools) -> Ints:
        return np.bincount(self._classes[kept], minlength=len(self.class_sizes))

    def counts(self, subset: Bools) -> Ints:
        """Each class's rows in Y(B), remembered. Counts as a step."""
        key = np.packbits(subset).tobytes()
        if key not in self._counts:
            self._counts[key] = self.by_class(self.rows(subset))
        self.steps.advance()
        return self._counts[key]


class JudgedSubset(NamedTuple):
    """A subset that keeps ``k`` rows. A larger ``rank`` is better."""

    subset: Bools
    k: int
    rank: tuple[float, int, int]


class Goal:
    """Keeping the share 1 − ε of the rows. ``counts`` are the rows that each class keeps."""

    def __init__(self, class_sizes: Ints, epsilon: float, ranking: str) -> None:
        self._n_rows, self._share, self._ranking = int(class_sizes.sum()), 1 - epsilon, ranking
        # What is dropped passes for outliers, which most of a class cannot be.
        of_each = min(0.5, self._share) if ranking == "balanced" else 0
        self._least_rows = int(np.ceil(self._share * self._n_rows - 1e-9))
        self._least_counts = np.ceil(of_each * class_sizes - 1e-9).astype(np.intp)

    def shortfall(self, counts: Ints) -> int:
        """The rows that the whole lacks, plus those that each class lacks."""
        in_classes = np.maximum(self._least_counts - counts, 0).sum()
        return int(max(self._least_rows - counts.sum(), 0) + in_classes)

    def fitness(self, k: int) -> float:
        """Equation 17: at most 1 − ε, reached when just that share is kept."""
        return self._share - abs(k / self._n_rows - self._share)

    def rank(self, subset: Bools, counts: Ints) -> tuple[float, int, int]:
        n_features, k = int(np.count_nonzero(subset)), int(counts.sum())
        if self._ranking != "fitness":
            return -self.shortfall(counts), -n_features, k
        # Rounded, so that equal misses above and below the target tie.
        return -round(abs(k - self._share * self._n_rows), 6), -n_features, k

    def judge(self, subset: Bools, coverage: Coverage) -> JudgedSubset:
        counts = coverage.counts(subset)
        return JudgedSubset(subset, int(counts.sum()), self.rank(subset, counts))


def best_of(*candidates: JudgedSubset) -> JudgedSubset:
    """The first wins a tie, so an incumbent goes first."""
    return max(candidates, key=lambda candidate: candidate.rank)


def finish(coverage: Coverage, subset: Bools, goal: Goal) -> tuple[Bools, Bools]:
    """Features and rows. Add features until enough rows stay, then remove all that can go."""
    shortfall = goal.shortfall(coverage.counts(subset))
    while shortfall:
        subset, shortfall = _best_flip(coverage, goal, subset, np.flatnonzero(~subset))
    while subset.any():
        smaller, shortfall = _best_flip(coverage, goal, subset, np.flatnonzero(subset))
        if shortfall:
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


def _best_flip(coverage: Coverage, goal: Goal, subset: Bools, features: Ints) -> tuple[Bools, int]:
    """The single change with the least shortfall, then with most rows, and that shortfall.

    The lowest feature wins ties.
    """
    coverage.steps.expect(len(features) + 2 * int(np.count_nonzero(subset)))
    trials = []
    for feature in features:
        counts = coverage.counts(flipped(subset, feature))
        trials.append((goal.shortfall(counts), -counts.sum(), feature))
        if counts.sum() == coverage.table.n_rows:
            break
    shortfall, _, best = min(trials)
    return flipped(subset, best), shortfall


def flipped(subset: Bools, features: int | Ints) -> Bools:
    changed = subset.copy()
    changed[features] = ~changed[features]
    return changed
