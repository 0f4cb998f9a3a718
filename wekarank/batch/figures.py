"""What is kept of one cross-validation, and of the data that it ran on."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.cascade.methods import CASCADE, METHODS
from wekarank.data.dataset import Dataset
from wekarank.evaluation.result import Evaluation
from wekarank.metrics.catalogue import METRICS, figures_of
from wekarank.support.arrays import Floats

#: What reports compare unless they are told otherwise.
FIRST_METRIC = next(iter(METRICS))
#: ``train_rows`` counts a fold's rows before any reduction, and ``used_rows`` after it.
COSTS = (
    "train_rows",
    "test_rows",
    "used_rows",
    "used_attributes",
    "models",
    "train_seconds",
    "predict_seconds",
    "reduce_seconds",
)
#: The costs that tables show, under their names there.
SPENT = {
    "training_rows": "used_rows",
    "training_attributes": "used_attributes",
    "train_seconds": "train_seconds",
    "predict_seconds": "predict_seconds",
    "reduce_seconds": "reduce_seconds",
}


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
class Scores:
    """One method's part, as two arrays, which take a tenth of the memory of lists.

    Attributes
    ----------
    metrics
        Those that there were when it was computed.
    figures
        ``metrics`` × (all folds pooled, then each fold) × levels. A figure of the first model is
        the same at every level. NaN where a fold has no row with a class.
    costs
        `COSTS` × folds: what this method would have cost alone.
    """

    metrics: tuple[str, ...]
    figures: Floats
    costs: Floats
    fast_parts: tuple[str, ...] = ()

    @property
    def is_complete(self) -> bool:
        return METRICS.keys() <= set(self.metrics)

    def to_json(self) -> dict[str, Any]:
        figures = {
            name: (rows if METRICS[name].by_level else rows[:, :1]).tolist()
            for name, rows in zip(self.metrics, self.figures, strict=True)
        }
        costs = dict(zip(COSTS, self.costs.tolist(), strict=True))
        return {"figures": figures, "costs": costs, "fast_parts": self.fast_parts}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Scores":
        costs = np.array([content["costs"][name] for name in COSTS], dtype=np.float64)
        named = content["figures"]
        figures = np.empty((len(named), 1 + costs.shape[1], len(named[FIRST_METRIC][0])))
        for at, rows in enumerate(named.values()):
            figures[at] = rows
        return cls(_shared(*named), figures, costs, _shared(*content["fast_parts"]))


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each method's `Scores`. A metric that came after they were stored is NaN."""

    methods: dict[str, Scores]

    @classmethod
    def of(cls, result: Evaluation) -> "Outcome":
        folds = [None, *range(1, len(result.fold_records) + 1)]
        of_first_model: dict[object, list[dict[str, Any]]] = {}
        methods = {}
        for method in result.settings.methods:
            if (wrap := METHODS[method].wrap) not in of_first_model:
                summaries = (result.summary_of(method, fold) for fold in folds)
                of_first_model[wrap] = [figures_of(each, by_level=False) for each in summaries]
            figures = np.full((len(METRICS), len(folds), result.settings.k), np.nan)
            for at, fold in enumerate(folds):
                if (metrics := result.metrics_of(method, fold)).n_rows:
                    named = figures_of(metrics, by_level=True) | of_first_model[wrap][at]
                    for row, name in enumerate(METRICS):
                        figures[row, at] = named[name]
            costs = _costs(result, method)
            methods[method] = Scores(_shared(*METRICS), figures, costs, result.fast_parts)
        return cls(methods)

    @property
    def k(self) -> int:
        return int(self._main.figures.shape[2])

    @property
    def folds(self) -> int:
        return int(self._main.costs.shape[1])

    def figures(self, method: str, metric: str) -> Floats:
        """One for each level."""
        return np.asarray(self._of(method, metric)[0])

    def fold_figures(self, method: str, metric: str) -> Floats:
        """Folds × levels."""
        return self._of(method, metric)[1:]

    def cost(self, name: str, method: str | None = None) -> Floats:
        """One for each fold. By default the cascade's, or else the first method's."""
        scores = self._main if method is None else self.methods[method]
        return np.asarray(scores.costs[COSTS.index(name)])

    def spent(self, method: str) -> dict[str, Floats]:
        """Each fold's sizes and times."""
        return {name: self.cost(cost, method) for name, cost in SPENT.items()}

    @property
    def _main(self) -> Scores:
        return self.methods.get(CASCADE) or next(iter(self.methods.values()))

    def _of(self, method: str, metric: str) -> Floats:
        scores = self.methods[method]
        if metric not in scores.metrics:
            return np.full(scores.figures.shape[1:], np.nan)
        return np.asarray(scores.figures[scores.metrics.index(metric)])


def _costs(result: Evaluation, method: str) -> Floats:
    rows = []
    for record, tested in zip(result.fold_records, np.bincount(result.fold)[1:], strict=True):
        named = vars(record.method_costs[method]) | {
            "train_rows": record.split_rows,
            "test_rows": tested,
            "used_rows": record.training_rows,
            "used_attributes": record.training_attributes,
            "reduce_seconds": record.reduction_seconds,
        }
        rows.append([named[name] for name in COSTS])
    return np.array(rows, dtype=np.float64).T


@functools.cache
def _shared(*names: str) -> tuple[str, ...]:
    """One copy, however many results have these names."""
    return names
