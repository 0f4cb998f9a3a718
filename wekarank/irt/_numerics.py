"""The logistic curve, the ability grid and a root finder, shared by all three models."""

import functools
from collections.abc import Callable

import numpy as np

from wekarank.support.arrays import Floats

#: Rasch difficulties, and the abilities of the other models, stay within this distance of 0.
SCALE_LIMIT = 6.0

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
