"""The measurements of the thesis's replication."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.cascade.methods import BENCHMARK, CASCADE
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import Protocol
from wekarank.support.arrays import Floats, Ints

PROTOCOLS: tuple[Protocol, Protocol] = ("thesis", "weka")
METHODS = (BENCHMARK, CASCADE)
METRICS = ("accuracy", "precision", "recall")
OUTCOMES = (*METHODS, "tie")
#: In the order of Table 4.8.
CONFIGURATIONS = ("classifier", "static", "dynamic")

MEANS_TABLES = {"4.9": "accuracy", "4.11": "precision", "4.12": "recall"}
WINS_TABLES = {"4.10": "accuracy", "4.13": "precision", "4.14": "recall"}

#: Equal counts summed in another order can differ by this much.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Scores:
    """Percentages for every learner on several data sets, or on several samples of one.

    Each protocol's array is sets × learners × `METHODS` × `METRICS` × levels.
    """

    sets: tuple[str, ...]
    learners: tuple[str, ...]
    by_protocol: Mapping[str, Floats]

    def of(self, protocol: str, learner: str, method: str, metric: str) -> Floats:
        """Sets × levels."""
        at = self.learners.index(learner), METHODS.index(method), METRICS.index(metric)
        return self.by_protocol[protocol][:, at[0], at[1], at[2]]

    def gains(self, protocol: str, learner: str, metric: str) -> Floats:
        """Sets × levels: the cascade less the benchmark."""
        benchmark, cascade = (self.of(protocol, learner, method, metric) for method in METHODS)
        return cascade - benchmark

    def wins(self, protocol: str, metric: str) -> Ints:
        """`OUTCOMES` × levels, counting each pair of set and learner once."""
        gains = np.concatenate([self.gains(protocol, learner, metric) for learner in self.learners])
        outcomes = [gains < -_ROUNDING, gains > _ROUNDING, abs(gains) <= _ROUNDING]
        return np.asarray(np.sum(outcomes, axis=1))

    def to_dict(self) -> dict[str, Any]:
        def figures(protocol: str) -> dict[str, Any]:
            array = self.by_protocol[protocol]
            axes = self.learners, METHODS, METRICS
            return {
                "means": _labelled(array.mean(axis=0), *axes),
                "wins": {m: _labelled(self.wins(protocol, m), OUTCOMES) for m in METRICS},
                "by_set": _labelled(array, self.sets, *axes),
            }

        return {"sets": list(self.sets)} | {protocol: figures(protocol) for protocol in PROTOCOLS}


@dataclass(frozen=True)
class Timing:
    """Means over the folds, for one learner in one of `CONFIGURATIONS`."""

    train_ms: float
    test_ms: float
    models: float
    #: A SHA-256 of all rows' lists, to tell whether two configurations ranked alike.
    lists: str

    @property
    def total_ms(self) -> float:
        return self.train_ms + self.test_ms


@dataclass(frozen=True)
class Source:
    """One of Table 4.7's data sets, and where our copy is from."""

    data: Dataset
    origin: str


def published_gain(means: Any, metric: str, learner: str, level: int) -> float:
    figures = means[metric][learner]
    return float(figures["cascade"][level - 1] - figures["benchmark"][level - 1])


def _labelled(array: Any, *axes: tuple[str, ...]) -> Any:
    """Nested dicts for the leading axes, and lists for the rest."""
    if not axes:
        return array.tolist()
    return {name: _labelled(part, *axes[1:]) for name, part in zip(axes[0], array, strict=True)}
