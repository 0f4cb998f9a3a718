"""Which of two feature subsets is better."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekarank.bireduct._coverage import Coverage
from wekarank.support.arrays import Bools

RANKINGS = ("fitness", "compact")


class Candidate(NamedTuple):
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

    def judge(self, subset: Bools, coverage: Coverage) -> Candidate:
        k = coverage.size(subset)
        return Candidate(subset, k, self.rank(int(np.count_nonzero(subset)), k))


def best_of(*candidates: Candidate) -> Candidate:
    """The first wins a tie, so an incumbent goes first."""
    return max(candidates, key=lambda candidate: candidate.rank)
