"""The metrics on anybody's rankings or probabilities, given by label."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.dataset import NO_CLASS
from wekarank.data.numerals import label_text
from wekarank.data.typing.labels import label_codes
from wekarank.metrics.lists import (
    PROTOCOLS,
    Metrics,
    Protocol,
    list_length,
    metrics_of_lists,
    metrics_of_probabilities,
)
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, counted, some_of, warn
from wekarank.support.frames import as_pandas


def score_rankings(
    actual: ArrayLike,
    rankings: ArrayLike,
    *,
    classes: Iterable[Any] | None = None,
    sample_weight: ArrayLike | None = None,
) -> Metrics:
    """k-accuracy, k-precision and k-recall of ranked lists. Needs no Java.

    Parameters
    ----------
    actual
        Each row's true label. Rows with None or NaN are not scored.
    rankings
        Each row's labels, most likely first. Lists may differ in length, or be padded with None.
        An empty place is no hit, so the last level's accuracy is the coverage; in precision, a
        list's last class stands for the levels past its end. Of a frame with the columns
        ``rank_1``, ``rank_2`` and so on, only those are read.
    classes
        All labels, in the order of the tables by class. By default, those that occur, sorted.
    sample_weight
        How much each row counts.

    Returns
    -------
    Metrics
        The figures for each level, up to the longest list.

    Raises
    ------
    InputError
        If the shapes differ, a list is empty, a label is not among ``classes``, or no row has one.

    Examples
    --------
    >>> score_rankings(["a", "b"], [["a", "b"], ["a", "b"]]).accuracy
    [50.0, 100.0]
    """
    truth, lists = np.asarray(as_pandas(actual), dtype=object), _padded(as_pandas(rankings))
    _check_shapes(truth, lists, "rankings", "k")
    if classes is None:
        listed = [label for label in dict.fromkeys(lists.ravel()) if not is_missing(label)]
        found = label_indices(truth, listed)[1]
        classes = sorted(found, key=lambda label: (isinstance(label, str), label))
    labels = _distinct(classes)
    list_length(None, len(labels))
    indices = _indices(lists.ravel(), labels).reshape(lists.shape)
    if len(empty := np.flatnonzero(indices[:, 0] == NO_CLASS)):
        raise InputError(f"row {empty[0]} of rankings has no first label. Every list needs one.")
    scored = _scorable(truth, labels)
    return metrics_of_short_lists(scored, indices, labels, checked_weights(sample_weight, scored))


def metrics_of_short_lists(
    actual: Ints, lists: Ints, classes: tuple[Any, ...], weights: Floats | None
) -> Metrics:
    """Score class indices with -1 in empty places, for which the class before them stands."""
    places = np.maximum.accumulate(np.where(lists >= 0, np.arange(lists.shape[1]), 0), axis=1)
    return metrics_of_lists(actual, np.take_along_axis(lists, places, axis=1), classes, weights)


def score_probabilities(
    actual: ArrayLike,
    probabilities: Any,
    *,
    k: int | None = None,
    classes: Iterable[Any] | None = None,
    sample_weight: ArrayLike | None = None,
    protocol: Protocol = "weka",
) -> Metrics:
    """The same metrics for the benchmark: classes ranked by falling probability or score.

    Classes with exactly equal probabilities are averaged over all their orders.

    Parameters
    ----------
    actual
        Each row's true label. Rows with None or NaN are not scored.
    probabilities
        Rows × classes. A frame whose columns are named after the classes is matched by name.
    k
        The deepest level: 3 by default, or the number of classes if that is smaller.
    classes
        The label of each column. By default a frame's column names, if they include every actual
        label, and otherwise 0, 1, 2 and so on.
    sample_weight
        How much each row counts.
    protocol
        ``"thesis"`` counts as the original program did: every row once, every class in a macro
        average, and ties in precision and recall by their order.

    Returns
    -------
    Metrics
        The figures for levels 1 to k.

    Raises
    ------
    InputError
        If the shapes differ, a probability is NaN, a label has no column, or no row has one.

    Examples
    --------
    >>> score_probabilities([0], [[0.4, 0.4, 0.2]]).accuracy
    [50.0, 100.0, 100.0]
    """
    one_of("protocol", protocol, PROTOCOLS)
    truth = np.asarray(as_pandas(actual), dtype=object)
    probabilities = as_pandas(probabilities)
    try:
        scores = np.asarray(probabilities, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"probabilities must be a table of numbers ({error}).") from error
    _check_shapes(truth, scores, "probabilities", "classes")
    names = list(getattr(probabilities, "columns", ()))
    if classes is None and names and _are_among(truth, names):
        classes = names
    labels = _distinct(range(scores.shape[1]) if classes is None else classes)
    if len(labels) != scores.shape[1]:
        raise InputError(f"{len(labels)} classes do not fit {scores.shape[1]} columns.")
    if names and _are_among(labels, names) and not are_positions(probabilities.columns):
        scores = scores[:, label_indices(labels, names)[0]]
    if np.isnan(scores).any():
        raise InputError("probabilities holds NaN, which cannot be ranked.")
    depth, scored = list_length(k, len(labels)), _scorable(truth, labels)
    weights = checked_weights(sample_weight, scored)
    return metrics_of_probabilities(scored, scores, labels, depth, weights, protocol)


def checked_weights(given: ArrayLike | None, actual: Ints, source: str | None = None) -> Floats:
    """For rows of these classes, of which those with -1 are not scored."""
    try:
        weights = np.ones(len(actual)) if given is None else np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != actual.shape or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(
            f"sample_weight must have a number of 0 or more for each of the {len(actual):,} rows."
        )
    if (is_scored := actual >= 0).any() and not weights[is_scored].any():
        raise InputError(
            "every scored row's weight is zero, so there is nothing to score. Remove the weights.",
            source,
        )
    return weights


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


def label_indices(values: Iterable[Any], labels: Sequence[Any]) -> tuple[Ints, tuple[Any, ...]]:
    """Each value's index, or -1 if it is missing; and the labels, followed by any new ones.

    A number or a truth value is the label that spells it in text, and the other way round.
    """
    labels, values = list(labels), list(values)
    index = {label: at for at, label in enumerate(labels)}
    new = [value for value in dict.fromkeys(values) if not is_missing(value) and value not in index]
    codes = label_codes(list(map(label_text, new)), list(map(label_text, labels)))
    for value, code in zip(new, codes, strict=True):
        if math.isnan(code) or isinstance(value, str) == isinstance(labels[int(code)], str):
            index[value] = len(labels)
            labels.append(value.item() if isinstance(value, np.generic) else value)
        else:
            index[value] = int(code)
    found = [index.get(value, NO_CLASS) for value in values]
    return np.array(found, dtype=np.intp), tuple(labels)


def actual_classes(y: Iterable[Any], known: Sequence[Any]) -> tuple[Ints, tuple[Any, ...]]:
    """`label_indices` against a model's classes, with a warning of those that it lacks."""
    actual, classes = label_indices(y, known)
    if new := classes[len(known) :]:
        warn(
            f"y has {counted(int((actual >= len(known)).sum()), 'row')} of a class that the model "
            f"lacks, and each counts as a miss: {some_of(new)}. Its classes are {some_of(known)}."
        )
    return actual, classes


def _are_among(values: Iterable[Any], labels: Sequence[Any]) -> bool:
    return len(label_indices(values, labels)[1]) == len(labels)


def are_positions(columns: Any) -> bool:
    """A frame that was given no column names has a range of numbers for them."""
    return type(columns).__name__ == "RangeIndex"


def _padded(rankings: Any) -> Any:
    names = getattr(rankings, "columns", ())
    if places := [name for name in names if re.fullmatch(r"rank_\d+", str(name))]:
        rankings = rankings[places]
    table = np.asarray(rankings, dtype=object)
    if table.ndim != 1 or not all(isinstance(row, list | tuple | np.ndarray) for row in table):
        return table
    padded = np.full((len(table), max(map(len, table), default=0)), None, dtype=object)
    for target, row in zip(padded, table, strict=True):
        target[: len(row)] = row
    return padded


def _indices(values: Iterable[Any], labels: tuple[Any, ...]) -> Ints:
    indices, found = label_indices(values, labels)
    if len(found) > len(labels):
        raise InputError(
            f"the label {found[len(labels)]!r} is not among the classes. Pass them all as classes=."
        )
    return indices


def _scorable(truth: Iterable[Any], labels: tuple[Any, ...]) -> Ints:
    indices = _indices(truth, labels)
    if (indices == NO_CLASS).all():
        raise InputError("no row has a class, so there is nothing to score.")
    return indices
