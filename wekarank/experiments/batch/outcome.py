"""What is kept of one cross-validation, and of the data that it ran on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.ranking.metrics import AVERAGES
from wekarank.support.arrays import Floats

#: The figures that are kept for each fold too, and so can be tested.
METRICS = ("accuracy", "precision", "recall")
#: ``train_rows`` counts a fold's rows before any reduction, and ``used_rows`` after it.
COSTS = (
    "train_rows",
    "test_rows",
    "used_rows",
    "used_attributes",
    "models",
    "train_seconds",
    "predict_seconds",
    "first_train_seconds",
    "first_predict_seconds",
    "reduce_seconds",
)


@dataclass(frozen=True)
class DataFacts:
    """``attributes`` leaves out the class, as the sizes of training data do."""

    file: str
    rows: int
    attributes: int
    class_counts: list[int]

    @classmethod
    def of(cls, data: Dataset, file: str) -> "DataFacts":
        return cls(file, data.n_rows, len(data.feature_indices), data.class_counts.tolist())

    @property
    def classes(self) -> int:
        return len(self.class_counts)


@dataclass(frozen=True, eq=False)
class Outcome:
    """Arrays, which take a tenth of the memory of lists.

    Attributes
    ----------
    pooled
        For each method, `AVERAGES` × levels.
    by_fold
        For each method, `METRICS` × folds × levels. NaN where a fold has no row with a class.
    costs
        `COSTS` × folds.
    """

    pooled: dict[str, Floats]
    by_fold: dict[str, Floats]
    costs: Floats

    @property
    def k(self) -> int:
        return int(self.pooled["benchmark"].shape[1])

    def figures(self, method: str, average: str) -> Floats:
        """One for each level."""
        return np.asarray(self.pooled[method][AVERAGES.index(average)])

    def fold_figures(self, method: str, metric: str) -> Floats:
        """Folds × levels."""
        return np.asarray(self.by_fold[method][METRICS.index(metric)])

    def cost(self, name: str) -> Floats:
        """One for each fold."""
        return np.asarray(self.costs[COSTS.index(name)])

    def spent(self, method: str) -> dict[str, Floats]:
        """Each fold's sizes and times. The benchmark needs only the cascade's first model."""
        prefix = "first_" if method == "benchmark" else ""
        return {
            "training_rows": self.cost("used_rows"),
            "training_attributes": self.cost("used_attributes"),
            "train_seconds": self.cost(f"{prefix}train_seconds"),
            "predict_seconds": self.cost(f"{prefix}predict_seconds"),
            "reduce_seconds": self.cost("reduce_seconds"),
        }

    def to_json(self) -> dict[str, Any]:
        def labelled(names: tuple[str, ...], array: Floats) -> dict[str, Any]:
            return dict(zip(names, array.tolist(), strict=True))

        return {
            "pooled": {name: labelled(AVERAGES, array) for name, array in self.pooled.items()},
            "by_fold": {name: labelled(METRICS, array) for name, array in self.by_fold.items()},
            "costs": labelled(COSTS, self.costs),
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Outcome":
        def stacked(names: tuple[str, ...], lists: dict[str, Any]) -> Floats:
            return np.array([lists[name] for name in names], dtype=np.float64)

        return cls(
            {name: stacked(AVERAGES, lists) for name, lists in content["pooled"].items()},
            {name: stacked(METRICS, lists) for name, lists in content["by_fold"].items()},
            stacked(COSTS, content["costs"]),
        )
