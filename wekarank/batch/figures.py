"""A batch's figures: as the store keeps one method's, and as the one frame that holds them all.

The frame is a dict of arrays, so that a batch and its reports need not wait for pandas. It has a
row for each cross-validation, method, fold and level, in that order:

``unit``, ``dataset``, ``scheme``
    Positions in the plan.
``run``, ``method``, ``level``
    A figure of the first model, and a cost, is the same at every level.
``fold``
    From 1, after `POOLED`.
``absent``, ``outdated``
    The metrics that the result was stored without, and whether any may have an older definition.
Each of `METRICS`
    NaN where it is absent or undefined, and where a fold has no row with a class.
Each of `COSTS`
    What the method would have cost alone.
"""

from collections import defaultdict
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from wekarank.batch.plan import Unit
from wekarank.cascade.methods import METHODS
from wekarank.evaluation.result import Evaluation
from wekarank.metrics.catalogue import METRICS, figures_of
from wekarank.support.arrays import Floats, Ints

Frame: TypeAlias = dict[str, NDArray[Any]]

#: Raise it when a change alters results, and bring the older ones up to it in `old_stores`.
REVISION = 3
#: What reports compare unless they are told otherwise.
FIRST_METRIC = next(iter(METRICS))
#: The ``fold`` of the rows that have the metrics of all folds together, and their mean costs.
POOLED = 0
#: By their names in the frame and in the store. ``split_rows`` are those before any reduction,
#: ``test_weight`` is of the test rows that have a class, and ``copied_rows`` are such rows that
#: have an exact copy in training.
COSTS = {
    "split_rows": "train_rows",
    "test_rows": "test_rows",
    "test_weight": "test_weight",
    "copied_rows": "copied_rows",
    "training_rows": "used_rows",
    "training_attributes": "used_attributes",
    "models": "models",
    "train_seconds": "train_seconds",
    "predict_seconds": "predict_seconds",
    "reduce_seconds": "reduce_seconds",
}
#: The costs that users see, with their columns in the Experimenter: Weka's names where it has one.
SPENT = {
    "training_rows": "Training_instances_used",
    "training_attributes": "Training_attributes_used",
    "train_seconds": "UserCPU_Time_training",
    "predict_seconds": "UserCPU_Time_testing",
    "reduce_seconds": "UserCPU_Time_reducing",
}
_KEYS = [
    *((name, "i8") for name in ("unit", "dataset", "scheme", "run")),
    ("method", "O"),
    ("absent", "O"),
    ("outdated", "?"),
]


class StoredFigures(TypedDict):
    """One method's part of one cross-validation, as JSON.

    Attributes
    ----------
    figures
        For each metric, (all folds pooled, then each fold) × levels. A metric of the first model
        has one level.
    costs
        For each cost, a figure for each fold.
    revision
        `REVISION` when it was stored.
    """

    figures: dict[str, list[list[float]]]
    costs: dict[str, list[float]]
    fast_parts: list[str]
    revision: int


def figures_to_store(result: Evaluation) -> dict[str, StoredFigures]:
    """By method."""
    folds = [None, *range(1, len(result.fold_records) + 1)]
    of_first_model: dict[object, list[dict[str, Any]]] = {}
    sizes, stored = _sizes(result), {}
    has_copies = [bool(result.rows_with_copies), *(each["copied_rows"] > 0 for each in sizes)]
    for method in result.settings.methods:
        if (wrap := METHODS[method].wrap) not in of_first_model:
            summaries = (result.summary_of(method, fold) for fold in folds)
            of_first_model[wrap] = [figures_of(each, by_level=False) for each in summaries]
        figures = {
            name: np.full((len(folds), result.settings.k if metric.by_level else 1), np.nan)
            for name, metric in METRICS.items()
        }
        for at, fold in enumerate(folds):
            if (metrics := result.metrics_of(method, fold)).n_rows:
                named = dict(of_first_model[wrap][at])
                named |= figures_of(metrics, by_level=True) if metrics.total else {}
                if has_copies[at]:
                    metrics = result.metrics_of(method, fold, with_copies=False)
                if metrics.total:
                    named |= figures_of(metrics, by_level=True, with_copies=False)
                for name, figure in named.items():
                    figures[name][at] = figure
        stored[method] = StoredFigures(
            figures={name: rows.tolist() for name, rows in figures.items()},
            costs=_costs(result, method, sizes),
            fast_parts=list(result.fast_parts),
            revision=REVISION,
        )
    return stored


def absent_metrics(stored: StoredFigures) -> tuple[str, ...]:
    """Those that came after it was stored."""
    return tuple(name for name in METRICS if name not in stored["figures"])


def marks(frame: Frame) -> list[str]:
    """The column ``outdated``, which users see only if it marks a row."""
    return ["outdated"] if frame["outdated"].any() else []


def grouped_rows(frame: Frame) -> dict[tuple[int, int, str], Ints]:
    """By data set, scheme and method, in that order: runs × (pooled, each fold) × levels."""
    fold, level = frame["fold"], frame["level"]
    starts = np.flatnonzero((fold == POOLED) & (level == 1))
    keys = zip(
        *(frame[name][starts].tolist() for name in ("dataset", "scheme", "method")), strict=True
    )
    runs = defaultdict(list)
    for key, rows in zip(keys, np.split(np.arange(len(fold)), starts)[1:], strict=True):
        runs[key].append(rows.reshape(-1, level[rows[-1]]))
    return {key: np.array(runs[key]) for key in sorted(runs)}


class FigureRows:
    """Gathers the frame's rows."""

    def __init__(self) -> None:
        self.fast_parts: set[str] = set()
        self._keys: list[tuple[int, int, int, int, str, tuple[str, ...], bool]] = []
        self._blocks: list[Floats] = []
        self._numbers = ["fold", "level", *METRICS, *COSTS]

    def add(self, position: int, unit: Unit, method: str, stored: StoredFigures) -> None:
        age = absent_metrics(stored), stored["revision"] < REVISION
        self._keys.append((position, unit.dataset, unit.scheme, unit.run, method, *age))
        self._blocks.append(numbers_of(stored))
        self.fast_parts.update(stored["fast_parts"])

    def frame(self) -> Frame:
        sizes = list(map(len, self._blocks))
        numbers = np.concatenate([np.empty((0, len(self._numbers))), *self._blocks])
        # As views of the frame's numbers, the blocks take no memory of their own.
        self._blocks = np.split(numbers, np.cumsum(sizes, dtype=int))[:-1]
        frame: Frame = dict(zip(self._numbers, numbers.T, strict=True))
        frame |= {name: frame[name].astype(np.int64) for name in ("fold", "level")}
        keys = np.array(self._keys, dtype=_KEYS)
        return frame | {name: keys[name].repeat(sizes) for name, _ in _KEYS}


def numbers_of(stored: StoredFigures) -> Floats:
    """Its rows of the frame, with the fold, the level, `METRICS` and `COSTS`."""
    costs = np.array([stored["costs"][name] for name in COSTS.values()], dtype=np.float64)
    shape = 1 + costs.shape[1], len(stored["figures"][FIRST_METRIC][0])
    numbers = np.empty((*shape, 2 + len(METRICS) + len(COSTS)))
    numbers[..., 0] = np.arange(shape[0])[:, None]
    numbers[..., 1] = np.arange(1, shape[1] + 1)
    for at, name in enumerate(METRICS, start=2):
        numbers[..., at] = stored["figures"].get(name, np.nan)
    numbers[POOLED, :, -len(COSTS) :] = costs.mean(axis=1)
    numbers[1:, :, -len(COSTS) :] = costs.T[:, None]
    return numbers.reshape(-1, numbers.shape[-1])


def _sizes(result: Evaluation) -> list[dict[str, float]]:
    """Each fold's part of `COSTS` that is the same for every method."""
    tested = np.bincount(result.fold)[1:]
    weights, copied = _by_fold(result, result.weights), _by_fold(result, result.has_copy)
    return [
        {
            "split_rows": record.split_rows,
            "test_rows": tested[at],
            "test_weight": weights[at],
            "copied_rows": copied[at],
            "training_rows": record.training_rows,
            "training_attributes": record.training_attributes,
            "reduce_seconds": record.reduction_seconds,
        }
        for at, record in enumerate(result.fold_records)
    ]


def _costs(
    result: Evaluation, method: str, sizes: list[dict[str, float]]
) -> dict[str, list[float]]:
    pairs = zip(result.fold_records, sizes, strict=True)
    folds = [vars(record.method_costs[method]) | size for record, size in pairs]
    return {stored: [float(fold[name]) for fold in folds] for name, stored in COSTS.items()}


def _by_fold(result: Evaluation, values: Any) -> Floats:
    """Each fold's sum over its rows that have a class."""
    return np.bincount(result.fold, values * (result.actual >= 0))[1:].astype(np.float64)
