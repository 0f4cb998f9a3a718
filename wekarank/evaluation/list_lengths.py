"""Choosing how many classes to check, from rankings of held-out rows."""

from dataclasses import dataclass

import numpy as np

from wekarank.cascade.loop import Ranking
from wekarank.metrics.lists import Metrics
from wekarank.ranker.thresholds import doubts, fit_thresholds
from wekarank.support.arrays import Bools, Floats, Ints

#: The confidence of the one-sided bound on a hit rate, whatever the target.
BOUND_LEVEL = 0.95

LIST_METHODS = ("per_row", "one_k", "plain_sets")


@dataclass(frozen=True)
class FixedLengths:
    """One method's figures for k = 1, 2 and so on. Rates are percentages.

    ``smallest_k`` is the first whose bound meets the target, or None. Where the split allows no
    ``lower_bound``, the hit rate stands in. ``cost`` and ``cheapest_k`` need costs to be given.
    """

    hit_rate: list[float]
    lower_bound: list[float] | None
    smallest_k: int | None
    cost: list[float] | None
    cheapest_k: int | None


@dataclass(frozen=True)
class ListTrial:
    """Means over random draws of calibration and test rows. Rates are percentages.

    In ``out_of_reach`` percent of the draws the target could not be met within the depth limit;
    these count as listing every class. Those figures are for one training half; as lengths vary
    much with it, ``mean_length_by_half`` has that one's and those of a few others.
    """

    coverage: float
    coverage_error: float | None
    mean_length: float
    out_of_reach: float
    mean_length_by_half: list[float]


def lower_bounds(hits: Floats, n_rows: int) -> Floats:
    """One-sided Clopper–Pearson bounds, with fractional hits rounded down."""
    from scipy.special import betaincinv

    # A sum of thirds may fall a hair short of the whole number that it is.
    whole = np.floor(hits + 1e-9)
    bounds = betaincinv(np.maximum(whole, 1), n_rows - whole + 1, 1 - BOUND_LEVEL)
    return np.where(whole > 0, bounds, 0)


def fixed_lengths(
    metrics: Metrics, confidence: float, costs: tuple[float, float] | None, has_bound: bool
) -> FixedLengths:
    """``costs`` are a crew's and a miss's. Of equally cheap lengths, the shortest wins."""
    rates = metrics.hits / metrics.n_rows
    bounds = lower_bounds(metrics.hits, metrics.n_rows) if has_bound else rates
    enough = np.flatnonzero(bounds >= confidence)
    cost = None
    if costs is not None:
        cost = np.arange(1, len(bounds) + 1) * costs[0] + (1 - rates) * costs[1]
    return FixedLengths(
        hit_rate=metrics.accuracy,
        lower_bound=(100 * bounds).tolist() if has_bound else None,
        smallest_k=int(enough[0]) + 1 if len(enough) else None,
        cost=None if cost is None else cost.tolist(),
        cheapest_k=None if cost is None else int(cost.argmin()) + 1,
    )


def run_trials(ranking: Ranking, actual: Ints, confidence: float, draws: Bools) -> Floats:
    """Draws × `LIST_METHODS` × (coverage, length, out of reach), for rows that one cascade ranked.

    The three methods differ only in how they rate a class: by the doubt before it, by its position,
    or by its plain probability.
    """
    n_rows, n_classes = ranking.probabilities.shape
    is_actual = ranking.lists == actual[:, None]
    by_position = np.broadcast_to(1 / np.arange(1, is_actual.shape[1] + 1), is_actual.shape)
    ratings = [doubts(ranking), by_position, ranking.probabilities]
    own_ratings = [(rating * is_actual).max(axis=1) for rating in ratings[:2]]
    own_ratings.append(ranking.probabilities[np.arange(n_rows), actual])

    classes = np.ones(n_classes, dtype=bool)
    outcomes = np.empty((len(draws), len(LIST_METHODS), 3))
    for draw, (calibration, test) in enumerate(zip(draws, ~draws, strict=True)):
        for method, (rating, own) in enumerate(zip(ratings, own_ratings, strict=True)):
            least = fit_thresholds(own[calibration], actual[calibration], classes, confidence)[0]
            length = (rating[test] >= least).sum() / test.sum() if least else n_classes
            outcomes[draw, method] = (own[test] >= least).mean(), length, not least
    return outcomes


def summarise_trials(halves: list[Floats]) -> dict[str, ListTrial]:
    """From `run_trials` of each training half."""
    trials = {}
    for method, name in enumerate(LIST_METHODS):
        coverage, length, out_of_reach = halves[0][:, method].T
        trials[name] = ListTrial(
            coverage=float(100 * coverage.mean()),
            coverage_error=_standard_error(100 * coverage) if len(coverage) > 1 else None,
            mean_length=float(length.mean()),
            out_of_reach=float(100 * out_of_reach.mean()),
            mean_length_by_half=[float(half[:, method, 1].mean()) for half in halves],
        )
    return trials


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
