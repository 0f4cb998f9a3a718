"""The figures of the bireduct replication, which its workflow makes and its report shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LEARNERS = ("J48", "JRip", "PART", "VQNN")

#: Each searching variant's name, with its method and ranking. The paper has the first two.
SEARCHES = {
    "PSOBR": ("psobr", "fitness"),
    "HSFSBR": ("hsfsbr", "fitness"),
    "PSOBR compact": ("psobr", "compact"),
}
GREEDY = "SFRIFS"


class Variant(NamedTuple):
    """One way to reduce. SFRIFS has no epsilon."""

    name: str
    similarity: str
    epsilon: float | None


@dataclass(frozen=True)
class Outcome:
    """The size of the whole set's bireduct, and each learner's accuracy in percent."""

    variant: Variant
    n_attributes: int
    n_rows: int
    in_fold: Mapping[str, float]
    optimistic: Mapping[str, float]


@dataclass(frozen=True)
class Convergence:
    """By maximum speed, the best fitness after each iteration, as a mean of ``runs`` seeds."""

    similarity: str
    epsilon: float
    runs: int
    fitness: Mapping[int, Sequence[float]]


@dataclass(frozen=True)
class Study:
    """One data set's results. ``n_rows`` counts the rows that have a class."""

    name: str
    n_attributes: int
    n_rows: int
    unreduced: Mapping[str, float]
    outcomes: Sequence[Outcome]
    convergence: Convergence


class Summary(NamedTuple):
    """Means: the sizes in percent of the whole, and accuracies in points above unreduced data."""

    attributes: float
    rows: float
    in_fold: Mapping[str, float]
    optimistic: Mapping[str, float]


@dataclass(frozen=True)
class Replication:
    similarities: Sequence[str]
    epsilons: Sequence[float]
    folds: int
    seed: int
    studies: Sequence[Study]

    def summary(self, name: str, epsilon: float | None, similarity: str | None = None) -> Summary:
        """Over all data sets, and over all similarities unless one is given."""
        chosen = [
            (study, outcome)
            for study in self.studies
            for outcome in study.outcomes
            if outcome.variant == (name, similarity or outcome.variant.similarity, epsilon)
        ]
        return Summary(
            mean(100 * outcome.n_attributes / study.n_attributes for study, outcome in chosen),
            mean(100 * outcome.n_rows / study.n_rows for study, outcome in chosen),
            {by: mean(o.in_fold[by] - s.unreduced[by] for s, o in chosen) for by in LEARNERS},
            {by: mean(o.optimistic[by] - s.unreduced[by] for s, o in chosen) for by in LEARNERS},
        )


def methods(epsilons: Sequence[float]) -> list[tuple[str, float | None]]:
    """Each variant's name and epsilon, in the order of the tables."""
    return [(GREEDY, None), *((name, epsilon) for epsilon in epsilons for name in SEARCHES)]


def mean(values: Iterable[float]) -> float:
    return float(np.mean(list(values)))
