"""How strongly a method backs each class of a row, which is what a threshold cuts."""

from dataclasses import dataclass, replace

import numpy as np

from wekarank.cascade.learner import NO_PICK
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import Method, by_probability
from wekarank.ranker import conformal
from wekarank.support.arrays import Bools, Floats, Ints

#: Stands for a probability of 0, divided by the position, so that such classes stay in order.
_ALMOST_ZERO = 1e-200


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
        """Which places reach their class's threshold. The first always does."""
        return np.asarray((self.ratings >= thresholds[self.order]) & (self.order != NO_PICK))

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
    picked = Rated(method.order(ranking, class_weights, k), conformal.doubts(ranking)[:, :k])
    return _continued(picked, ranking, class_weights) if past_limit else picked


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
    left = conformal.doubts_after(ranking.certainties[:, :k])[:, -1:]
    ratings = np.hstack([picked.ratings, left * _probabilities_of(rest, ranking)])
    return Rated(np.hstack([picked.order, rest]), ratings)


def _probabilities_of(order: Ints, ranking: Ranking) -> Floats:
    floor = _ALMOST_ZERO / np.arange(1, order.shape[1] + 1)
    return np.asarray(np.clip(np.take_along_axis(ranking.probabilities, order, axis=1), floor, 1))
