"""The logistic curve over a grid of abilities, which all three models share, and Rasch's model.

Rasch's sees a matrix only through its totals, so each total is solved once.
"""

import functools
from collections.abc import Callable

import numpy as np

from wekarank.support.arrays import Bools, Floats, Ints

#: Rasch difficulties, and the abilities of the other models, stay within this distance of 0.
SCALE_LIMIT = 6.0

#: The paper puts the mean difficulty on a scale from 0 to this.
DIFFICULTY_SPAN = 4.0

_GRID_NODES = 41
_GRID_LIMIT = 4.5
_ROOT_TOLERANCE = 1e-9


def logistic(x: Floats) -> Floats:
    """1 / (1 + exp(-x)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def log_logistic(x: Floats) -> Floats:
    """The logarithm of `logistic`, exact far into both tails."""
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Each row of logarithms as shares that sum to 1, and the logarithm of each row's sum."""
    peaks = scores.max(axis=1, keepdims=True)
    shares = np.exp(scores - peaks)
    sums = shares.sum(axis=1, keepdims=True)
    return shares / sums, (peaks + np.log(sums))[:, 0]


@functools.cache
def ability_grid() -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes, and weights that sum to 1, for a standard normal ability."""
    nodes, weights = np.polynomial.legendre.leggauss(_GRID_NODES)
    nodes = nodes * _GRID_LIMIT
    weights = weights * np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()


def rising_roots(
    function: Callable[[Floats], tuple[Floats, Floats]], low: Floats, high: Floats
) -> Floats:
    """The roots of many rising functions at once, each within its own bracket.

    ``function`` returns values and slopes. A Newton step is taken where it stays in the bracket
    and is at most half the step before; elsewhere the bracket is halved. scipy's ``find_root``
    does this job too, but one call costs more than a whole generation of the genetic algorithm.
    """
    x = np.minimum(np.maximum(0.0, low), high)
    last_step = high - low
    searching = np.ones(len(x), dtype=bool)
    while searching.any():
        value, slope = function(x)
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        step = value / slope
        newton = x - step
        trusted = (low <= newton) & (newton <= high) & (2 * np.abs(step) <= last_step)
        target = np.where(trusted, newton, (low + high) / 2)
        last_step = np.abs(target - x)
        x = np.where(searching, target, x)
        searching &= last_step > _ROOT_TOLERANCE
    return x


def rasch_difficulties(shares: Floats) -> Floats:
    """The difficulties at which a standard normal population is right this often."""
    nodes, weights = ability_grid()
    least, most = (logistic(nodes - limit) @ weights for limit in (SCALE_LIMIT, -SCALE_LIMIT))
    inside = (least < shares) & (shares < most)

    def excess(difficulties: Floats) -> tuple[Floats, Floats]:
        right = logistic(nodes - difficulties[:, None])
        return shares[inside] - right @ weights, (right * (1 - right)) @ weights

    difficulties = np.where(shares <= least, SCALE_LIMIT, -SCALE_LIMIT)
    limits = np.full(np.count_nonzero(inside), SCALE_LIMIT)
    difficulties[inside] = rising_roots(excess, -limits, limits)
    return difficulties


def rasch_abilities(totals: Ints, difficulties: Floats, repeats: Ints) -> Floats:
    """The posterior mode for each total, on a test with ``repeats`` items of each difficulty."""
    distinct, positions = np.unique(totals, return_inverse=True)
    scores, counts = distinct.astype(float), repeats.astype(float)

    def excess(abilities: Floats) -> tuple[Floats, Floats]:
        right = logistic(abilities[:, None] - difficulties)
        return right @ counts + abilities - scores, (right * (1 - right)) @ counts + 1

    return rising_roots(excess, scores - counts.sum(), scores)[positions]


def rasch_abilities_with_gaps(totals: Ints, difficulties: Floats, answered: Bools) -> Floats:
    """The posterior modes where each respondent answered other items."""
    scores = totals.astype(float)

    def excess(abilities: Floats) -> tuple[Floats, Floats]:
        right = logistic(abilities[:, None] - difficulties) * answered
        return right.sum(axis=1) + abilities - scores, (right * (1 - right)).sum(axis=1) + 1

    return rising_roots(excess, scores - answered.sum(axis=1), scores)


def rasch_fitness(totals: Ints, abilities: Floats, n_items: int | Ints) -> Floats:
    """The paper's score: plus P for each right answer, minus 1 − P for each wrong one.

    That sum equals this closed form, in which equal totals tie exactly.
    """
    return 2.0 * totals - n_items - abilities


def scaled_mean(difficulties: Floats) -> float:
    """The mean difficulty, where the easiest item is 0 and the hardest 4; 0 if all are equal."""
    low, high = difficulties.min(), difficulties.max()
    return (
        float(DIFFICULTY_SPAN * (difficulties.mean() - low) / (high - low)) if high > low else 0.0
    )
