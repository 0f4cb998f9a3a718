"""k-accuracy, k-precision and k-recall as scikit-learn scorers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.pipeline import Pipeline

from wekarank.data.dataset import Dataset
from wekarank.models.ranker import CascadeRanker
from wekarank.ranking.metrics import Metrics
from wekarank.ranking.scoring import is_missing, score_probabilities, score_rankings
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError

Average: TypeAlias = Literal["macro", "micro", "weighted"]
Scorer: TypeAlias = Callable[..., float]

_SUFFIXES = {"macro": "", "micro": "_micro", "weighted": "_weighted"}


def k_accuracy_scorer(k: int | None = None) -> Scorer:
    """A ``scoring=`` argument: the share of rows, from 0 to 1, whose class is among the first k.

    It scores a `CascadeRanker`, alone or ending a pipeline, by its lists, at its own k by default.
    Any other classifier is scored as the benchmark, by its probabilities, with ties averaged.
    """
    return _Scorer("accuracy", k)


def k_precision_scorer(k: int | None = None, *, average: Average = "macro") -> Scorer:
    """As `k_accuracy_scorer`, for k-precision."""
    return _Scorer("precision" + _SUFFIXES[one_of("average", average, _SUFFIXES)], k)


def k_recall_scorer(k: int | None = None, *, average: Average = "macro") -> Scorer:
    """As `k_accuracy_scorer`, for k-recall."""
    return _Scorer("recall" + _SUFFIXES[one_of("average", average, _SUFFIXES)], k)


@dataclass(frozen=True)
class _Scorer:
    metric: str
    k: int | None

    def __post_init__(self) -> None:
        if self.k is not None:
            whole_number("k", self.k, 1)

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        if y is None and isinstance(X, Dataset):
            y = X.to_arrays()[1]
        return float(getattr(self._metrics(estimator, X, y), self.metric)[-1]) / 100

    def _metrics(self, estimator: Any, X: Any, y: Any) -> Metrics:
        estimator, X = _last_step(estimator, X)
        # A fold's training rows may lack a class that its test rows have.
        known = estimator.classes_.tolist()
        actual = np.asarray(y, dtype=object).ravel()
        classes = list(
            dict.fromkeys([*known, *(label for label in actual if not is_missing(label))])
        )
        if not isinstance(estimator, CascadeRanker):
            padding = ((0, 0), (0, len(classes) - len(known)))
            probabilities = np.pad(estimator.predict_proba(X), padding, constant_values=-1)
            return score_probabilities(actual, probabilities, k=self.k, classes=classes)
        if self.k is not None and self.k > estimator.k_:
            raise InputError(f"the scorer's k is {self.k}, but the ranker's is {estimator.k_}.")
        lists = estimator.classes_[estimator._rank(X, self.k).lists]
        return score_rankings(actual, lists, classes=classes)


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The final estimator inside any searches and pipelines, and ``X`` as it would get it."""
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, X)
    if isinstance(estimator, Pipeline):
        return _last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator, X
