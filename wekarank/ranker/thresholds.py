"""Lists whose length suits each row, by split conformal prediction, on arrays.

A method's answers become ratings (`rate`). Calibration rows' own classes' ratings give a threshold
for each class (`fit_thresholds`), and those cut the lists (`Rated.cut`).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from wekarank.cascade.learner import NO_PICK
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import Method, by_probability
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError

#: With a confidence, k is only a limit on a list's length.
DEFAULT_DEPTH = 6
#: Even a pick with probability 1 leaves some doubt, so that the picks after it stay in order.
_TRUST = 0.99
#: Stands for a probability of 0, divided by the position, so that such classes stay in order.
_ALMOST_ZERO = 1e-200


def rows_needed(confidence: float) -> int:
    """The fewest calibration rows with which this confidence can be promised."""
    exact = _exact(confidence)
    return math.ceil(exact / (1 - exact))


def doubts(ranking: Ranking) -> Floats:
    """Rows × k: how much doubt is left before each position. It starts at 1 and only falls."""
    left = doubts_after(ranking.certainties[:, :-1])
    return np.hstack([np.ones((len(left), 1)), left])


def require_rows(count: int, confidence: float) -> None:
    if misses_allowed(count, confidence) < 0:
        raise InputError(
            f"a confidence of {confidence:g} needs at least {rows_needed(confidence):,} "
            f"calibration rows, and there are {count:,}. Add rows, or lower the confidence."
        )


def misses_allowed(n_rows: int, confidence: float) -> int:
    """How many calibration scores may lie below the threshold. Negative with too few rows."""
    return n_rows - math.ceil((n_rows + 1) * _exact(confidence))


def fit_thresholds(
    scores: Floats, actual: Ints, is_trained: Bools, confidence: float, *, per_class: bool = False
) -> Floats:
    """A threshold for each class, from the ratings of calibration rows' ``actual`` classes.

    All are the same, unless ``per_class`` has each come from its own rows (label-conditional
    conformal prediction). Classes with too few rows then share one from their rows together. If
    even those are too few, it is low enough for every one of them, and for the promise over all
    rows. Thresholds of 0 mean that the confidence is out of reach.
    """
    if not per_class:
        return np.full(len(is_trained), _quantile(scores, confidence))
    needed = rows_needed(confidence)
    counts = np.bincount(actual[actual >= 0], minlength=len(is_trained))
    has_own = np.flatnonzero(counts >= needed)
    pooled = scores[(actual >= 0) & ~np.isin(actual, has_own)]
    if len(pooled) >= needed:
        shared = _quantile(pooled, confidence)
    else:
        shared = pooled.min(initial=_quantile(scores, confidence))
    # A class that is declared and has no row anywhere would only make the lists longer.
    found = np.where(is_trained | (counts > 0), shared, 1.0)
    for label in has_own:
        found[label] = _quantile(scores[actual == label], confidence)
    return found


def _quantile(scores: Floats, confidence: float) -> float:
    """The ⌈(n + 1) × confidence⌉-th largest of n scores, which a new one reaches that often."""
    require_rows(len(scores), confidence)
    below = misses_allowed(len(scores), confidence)
    return float(np.partition(scores, below)[below])


def while_in_doubt(least_doubt: float | Floats) -> Callable[[Floats, Ints], Bools]:
    """For `RankingRequest.goes_on`: follow a row no further than a threshold would list it.

    There is one for all rows, or one for each.
    """
    least = np.asarray(least_doubt)
    return lambda certainties, rows: (
        doubts_after(certainties)[:, -1] >= (least[rows] if least.ndim else least)
    )


def doubts_after(certainties: Floats) -> Floats:
    """Rows × k: how much doubt is left after each position."""
    return np.cumprod(1 - _TRUST * certainties, axis=1, dtype=np.float64)


@cache
def _exact(confidence: float) -> Fraction:
    # In floats, 100 × 0.07 rounds up to 8.
    return Fraction(repr(confidence))


@dataclass(frozen=True)
class Rated:
    """Each row's classes in ``order``, with ``ratings`` that start at 1 and never rise."""

    order: Ints
    ratings: Floats

    def scores(self, actual: Ints) -> Floats:
        """The rating of each row's own class, or 0 if it is not among them."""
        is_own = (self.order == actual[:, None]) & (self.order != NO_PICK)
        return np.asarray((self.ratings * is_own).max(axis=1))

    def passes(self, thresholds: Floats) -> Bools:
        """Which places reach their class's threshold. The first always does.

        The thresholds are by class, or rows × classes.
        """
        own = np.take_along_axis(np.atleast_2d(thresholds), self.order, axis=1)
        return np.asarray((self.ratings >= own) & (self.order != NO_PICK))

    def cut(self, thresholds: Floats) -> Ints:
        """The classes that pass, in order, and then -1."""
        passes = self.passes(thresholds)
        passed_first = np.argsort(~passes, axis=1, kind="stable")
        return np.take_along_axis(np.where(passes, self.order, NO_PICK), passed_first, axis=1)


def rate(
    method: Method, ranking: Ranking, class_weights: Floats, k: int, *, past_limit: bool = False
) -> Rated:
    """The first ``k`` classes or, ``past_limit``, all of them.

    A method with a model for each position rates a class by the doubt that is left before it. Any
    other rates it by its probability, which gives shorter lists than the doubt would.
    """
    if not method.is_deep:
        width = len(class_weights) if past_limit else k
        order = method.order(ranking, class_weights, width)
        ratings = _probabilities_of(order, ranking)
        ratings[:, 0] = 1
        return Rated(order, ratings)
    picked = Rated(method.order(ranking, class_weights, k), doubts(ranking)[:, :k])
    return _continued(picked, ranking, class_weights) if past_limit else picked


def after_a_strike(ranking: Ranking, struck: int, k: int) -> Ranking:
    """A cascade's answers as they would be with each row's first ``struck`` picks excluded.

    Places that the answers do not reach are empty, and leave the least doubt that a pick can. So
    no class is rated higher than it would be.
    """
    lists, certainties = (
        each[:, struck : struck + k] for each in (ranking.lists, ranking.certainties)
    )

    def padded(places: Any, filler: int) -> Any:
        return np.pad(places, ((0, 0), (0, k - places.shape[1])), constant_values=filler)

    return Ranking(padded(lists, NO_PICK), ranking.probabilities, padded(certainties, 1))


def among_the_rest(ranking: Ranking, excluded: Bools | None) -> Ranking:
    """The first model's probabilities shared among the classes left. The others get -1."""
    if excluded is None:
        return ranking
    left = np.where(excluded, 0, ranking.probabilities)
    totals = left.sum(axis=1, keepdims=True)
    np.divide(left, totals, out=left, where=(totals > 0) & excluded.any(axis=1, keepdims=True))
    return replace(ranking, probabilities=np.where(excluded, -1, left))


def struck_out(order: Ints, excluded: Bools | None) -> Ints:
    """With -1 for the excluded classes, which `among_the_rest` has put last."""
    if excluded is None:
        return order
    return np.where(np.take_along_axis(excluded, order, axis=1), NO_PICK, order)


def _continued(picked: Rated, ranking: Ranking, class_weights: Floats) -> Rated:
    """The other classes follow by the first model, and share the doubt that is left."""
    k, n_classes = picked.order.shape[1], len(class_weights)
    everyone = by_probability(ranking, class_weights, n_classes)
    # The spare column takes the -1 of places to which a row was not followed.
    is_picked = np.zeros((len(everyone), n_classes + 1), dtype=bool)
    np.put_along_axis(is_picked, picked.order, True, axis=1)
    unpicked_first = np.argsort(np.take_along_axis(is_picked, everyone, 1), axis=1, kind="stable")
    rest = np.take_along_axis(everyone, unpicked_first[:, : n_classes - k], axis=1)
    left = doubts_after(ranking.certainties[:, :k])[:, -1:]
    ratings = np.hstack([picked.ratings, left * _probabilities_of(rest, ranking)])
    return Rated(np.hstack([picked.order, rest]), ratings)


def _probabilities_of(order: Ints, ranking: Ranking) -> Floats:
    floor = _ALMOST_ZERO / np.arange(1, order.shape[1] + 1)
    return np.asarray(np.clip(np.take_along_axis(ranking.probabilities, order, axis=1), floor, 1))
