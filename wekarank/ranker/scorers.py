"""k-accuracy, k-precision, k-recall, coverage and list length as scikit-learn scorers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import Metrics, cut_length, list_length
from wekarank.metrics.scoring import (
    actual_classes,
    checked_weights,
    metrics_of_short_lists,
    score_probabilities,
)
from wekarank.ranker.coverage import coverage_by_class
from wekarank.ranker.estimator import CascadeRanker
from wekarank.ranker.listing import Listing
from wekarank.ranker.pipelines import last_step
from wekarank.ranker.sklearn_inputs import actual_of
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError
from wekarank.support.pickling import STATE_VERSION, Pickled, restore

Average: TypeAlias = Literal["macro", "micro", "weighted"]
Scorer: TypeAlias = Callable[..., float]

_SUFFIXES = {"macro": "", "micro": "_micro", "weighted": "_weighted"}


def k_accuracy_scorer(k: int | None = None) -> Scorer:
    """The share of rows, from 0 to 1, whose class is among the first k.

    It scores a `CascadeRanker`, alone or ending a pipeline, by the lists that its ``rank`` gives,
    so a confidence cuts them short. Any other classifier is scored as the benchmark, by its
    probabilities, with ties averaged. A class that training lacked is a miss.

    Parameters
    ----------
    k
        How many places count: by default all of a ranker's, and 3 of another classifier's. A
        model with fewer classes lists them all.

    Returns
    -------
    callable
        ``scorer(estimator, X, y)``, for ``scoring=``.

    Raises
    ------
    InputError
        If ``k`` is not a whole number of at least 1.
    """
    return _k_scorer("accuracy", k=k)


def k_precision_scorer(k: int | None = None, *, average: Average = "macro") -> Scorer:
    """As `k_accuracy_scorer`, for k-precision.

    Parameters
    ----------
    k
        How many places count.
    average
        Over the classes: ``"macro"``, ``"micro"`` or ``"weighted"``.

    Returns
    -------
    callable
        ``scorer(estimator, X, y)``, for ``scoring=``.

    Raises
    ------
    InputError
        If ``k`` or ``average`` is not valid.
    """
    return _k_scorer("precision", k=k, average=average)


def k_recall_scorer(k: int | None = None, *, average: Average = "macro") -> Scorer:
    """As `k_accuracy_scorer`, for k-recall.

    Parameters
    ----------
    k, average
        As for `k_precision_scorer`.

    Returns
    -------
    callable
        ``scorer(estimator, X, y)``, for ``scoring=``.

    Raises
    ------
    InputError
        If ``k`` or ``average`` is not valid.
    """
    return _k_scorer("recall", k=k, average=average)


def coverage_scorer(*, worst_class: bool = False) -> Scorer:
    """The share of rows, from 0 to 1, whose list from a `CascadeRanker` holds their class.

    Parameters
    ----------
    worst_class
        Score the class that is covered least, and not all rows together.

    Returns
    -------
    callable
        ``scorer(estimator, X, y)``, for ``scoring=``.

    Raises
    ------
    InputError
        From the scorer, if the estimator does not end in a `CascadeRanker`.
    """
    return _Scorer("coverage_scorer", {"worst_class": worst_class}, partial(_coverage, worst_class))


def mean_length_scorer() -> Scorer:
    """The mean length of a `CascadeRanker`'s lists, negated, since a search takes the highest.

    Returns
    -------
    callable
        ``scorer(estimator, X, y)``, for ``scoring=``.

    Raises
    ------
    InputError
        From the scorer, if the estimator does not end in a `CascadeRanker`.
    """
    return _Scorer("mean_length_scorer", {}, _negated_length)


@dataclass(repr=False, unsafe_hash=True)
class _Scorer(Pickled):
    """It shows and pickles as the call that made it."""

    maker: str
    arguments: dict[str, Any] = field(hash=False)
    score: Scorer = field(compare=False)

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        return self.score(estimator, X, y, sample_weight)

    def _accept_sample_weight(self) -> bool:
        """A search with several scorers asks each for this, and fails without it."""
        return True

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.maker}({arguments})"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (f"wekarank.{self.maker}", STATE_VERSION, self.arguments)


def _coverage(worst_class: bool, estimator: Any, X: Any, y: Any, _: Any) -> float:
    """A promise counts each row once."""
    listing = _listing(estimator, X)
    actual, classes = actual_of(listing.model, listing.data, y)
    hits = (listing.lists == actual[:, None]).any(axis=1)
    if worst_class:
        return coverage_by_class(hits, actual, classes)[0].coverage / 100
    return float(hits[actual >= 0].mean())


def _negated_length(estimator: Any, X: Any, *_: Any) -> float:
    return -float(_listing(estimator, X).lengths.mean())


def _k_scorer(metric: str, **arguments: Any) -> Scorer:
    name = metric + _SUFFIXES[one_of("average", arguments.get("average", "macro"), _SUFFIXES)]
    if (k := arguments["k"]) is not None:
        whole_number("k", k, 1)

    def score(estimator: Any, X: Any, y: Any, weights: Any) -> float:
        estimator, rows = last_step(estimator, X)
        if y is None and isinstance(X, Dataset):
            y = X.to_arrays()[1]
        if weights is None and isinstance(X, Dataset):
            weights = X.weights
        metrics_of = _of_lists if isinstance(estimator, CascadeRanker) else _of_probabilities
        return float(getattr(metrics_of(estimator, rows, y, k, weights), name)[-1]) / 100

    return _Scorer(f"k_{metric}_scorer", arguments, score)


def _of_probabilities(estimator: Any, X: Any, y: Any, k: int | None, weights: Any) -> Metrics:
    if not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} has no predict_proba to rank by. Score "
            "CascadeRanker(learner), which needs none."
        )
    # A fold's training rows may lack a class that its test rows have.
    known = estimator.classes_.tolist()
    actual, classes = actual_classes(np.asarray(y, dtype=object).ravel(), known)
    padding = ((0, 0), (0, len(classes) - len(known)))
    probabilities = np.pad(estimator.predict_proba(X), padding, constant_values=-1)
    # No list reaches the classes that the model lacks.
    k = list_length(cut_length(k, len(known)), len(known))
    labels = np.where(actual < 0, np.nan, actual)
    return score_probabilities(labels, probabilities, k=k, sample_weight=weights)


def _of_lists(ranker: CascadeRanker, X: Any, y: Any, k: int | None, weights: Any) -> Metrics:
    recipe = ranker._ranker.recipe
    if k is not None and min(k, len(ranker.classes_)) > ranker.k_ and not recipe.per_class:
        raise InputError(f"the scorer's k is {k}, but the ranker's is {ranker.k_}.")
    # With a confidence, another k would move the threshold.
    listing = ranker._listing(X, k if recipe.confidence is None else None)
    data, lists = listing.data, listing.lists
    actual, classes = actual_of(listing.model, data, y)
    longest = (lists >= 0).sum(axis=1).max()
    weights = checked_weights(data.weights if weights is None else weights, actual, data.source)
    return metrics_of_short_lists(actual, lists[:, :longest][:, :k], classes, weights)


def _listing(estimator: Any, X: Any) -> Listing:
    estimator, X = last_step(estimator, X)
    if not isinstance(estimator, CascadeRanker):
        raise InputError(
            f"{type(estimator).__name__} gives no lists to measure. Wrap it, as in: "
            "CascadeRanker(learner, method='benchmark', confidence=0.95)"
        )
    return estimator._listing(X)
