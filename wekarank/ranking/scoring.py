"""The metrics on anybody's rankings or probabilities, given by label."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.dataset import NO_CLASS
from wekarank.ranking.metrics import Metrics, metrics_of_lists, metrics_of_probabilities
from wekarank.ranking.rules import PROTOCOLS, Protocol, list_length
from wekarank.support.arrays import Ints
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError


def score_rankings(
    actual: ArrayLike, rankings: ArrayLike, *, classes: Iterable[Any] | None = None
) -> Metrics:
    """k-accuracy, k-precision and k-recall of ranked lists. Needs no Java.

    Parameters
    ----------
    actual
        Each row's true label. Rows with None or NaN are not scored.
    rankings
        Rows × k labels, most likely first.
    classes
        All labels, which macro averages run over. By default, those that occur, sorted.

    Examples
    --------
    >>> score_rankings(["a", "b"], [["a", "b"], ["a", "b"]]).accuracy
    [50.0, 100.0]
    """
    truth, lists = np.asarray(actual, dtype=object), np.asarray(rankings, dtype=object)
    _check_shapes(truth, lists, "rankings", "k")
    if classes is None:
        found = {label for label in (*truth, *lists.ravel()) if not is_missing(label)}
        classes = sorted(found, key=lambda label: (isinstance(label, str), label))
    labels = _distinct(classes)
    list_length(None, len(labels))
    indices = _indices(lists.ravel(), labels).reshape(lists.shape)
    if (indices == NO_CLASS).any():
        raise InputError("rankings has a missing entry. Every row needs k labels.")
    return metrics_of_lists(_scorable(truth, labels), indices, labels)


def score_probabilities(
    actual: ArrayLike,
    probabilities: ArrayLike,
    *,
    k: int | None = None,
    classes: Iterable[Any] | None = None,
    protocol: Protocol = "weka",
) -> Metrics:
    """The same metrics for the benchmark: classes ranked by falling probability or score.

    Classes with exactly equal probabilities are averaged over all their orders.

    Parameters
    ----------
    actual
        Each row's true label. Rows with None or NaN are not scored.
    probabilities
        Rows × classes.
    k
        The deepest level: 3 by default, or the number of classes if that is smaller.
    classes
        The label of each column; 0, 1, 2 and so on by default.
    protocol
        ``"thesis"`` counts ties in precision and recall as the original program did.

    Examples
    --------
    >>> score_probabilities([0], [[0.4, 0.4, 0.2]]).accuracy
    [50.0, 100.0, 100.0]
    """
    one_of("protocol", protocol, PROTOCOLS)
    truth = np.asarray(actual, dtype=object)
    try:
        scores = np.asarray(probabilities, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"probabilities must be a table of numbers ({error}).") from error
    _check_shapes(truth, scores, "probabilities", "classes")
    labels = _distinct(range(scores.shape[1]) if classes is None else classes)
    if len(labels) != scores.shape[1]:
        raise InputError(f"{len(labels)} classes do not fit {scores.shape[1]} columns.")
    if np.isnan(scores).any():
        raise InputError("probabilities holds NaN, which cannot be ranked.")
    depth = list_length(k, len(labels))
    return metrics_of_probabilities(_scorable(truth, labels), scores, labels, depth, protocol)


def _check_shapes(truth: Any, table: Any, name: str, width: str) -> None:
    if truth.ndim != 1 or table.ndim != 2 or len(truth) != len(table) or not table.size:
        raise InputError(
            f"actual must have one label a row, and {name} must be rows × {width}; "
            f"their shapes are {truth.shape} and {table.shape}."
        )


def _distinct(classes: Iterable[Any]) -> tuple[Any, ...]:
    labels = tuple(label.item() if isinstance(label, np.generic) else label for label in classes)
    if len(set(labels)) != len(labels):
        raise InputError("classes names a label twice.")
    return labels


def is_missing(label: Any) -> bool:
    # pandas' NA is neither equal nor unequal to itself.
    return label is None or not isinstance(same := label == label, bool | np.bool_) or not same


def _indices(values: Iterable[Any], labels: tuple[Any, ...]) -> Ints:
    index = {label: position for position, label in enumerate(labels)}
    try:
        found = [NO_CLASS if is_missing(value) else index[value] for value in values]
    except KeyError as error:
        raise InputError(
            f"the label {error.args[0]!r} is not among the classes. Pass them all as classes=."
        ) from None
    return np.array(found, dtype=np.intp)


def _scorable(truth: Iterable[Any], labels: tuple[Any, ...]) -> Ints:
    indices = _indices(truth, labels)
    if (indices == NO_CLASS).all():
        raise InputError("no row has a class, so there is nothing to score.")
    return indices
