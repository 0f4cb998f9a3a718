"""The tails that a batch's tests need.

scipy has them all, but importing it costs a batch 0.7 s, or 0.2 s for scipy.special alone, which
lacks the range. The tests hold these to scipy's answers.
"""

import math
from statistics import NormalDist

import numpy as np

#: A series ends once its terms have shrunk by e to this power, which no float can show.
_FADED = 40


def normal_tail(z: float) -> float:
    """The chance that a standard normal value is above ``z``."""
    return math.erfc(z / math.sqrt(2)) / 2


def t_tails(t: float, freedom: int) -> float:
    """The chance that Student's t is further from 0 than ``t``."""
    inside, outside = (part / (freedom + t * t) for part in (t * t, freedom))
    # Subtracting from 1 would blur a small chance, and the tail's own series is slow for a large.
    if abs(t) < 2:
        return 1 - _incomplete_beta(inside, 0.5, freedom / 2, terms=4 * _FADED)
    terms = math.ceil(_FADED / inside)
    return _incomplete_beta(outside, freedom / 2, 0.5, terms)


def _incomplete_beta(x: float, a: float, b: float, terms: int) -> float:
    """Regularised, by its hypergeometric series, whose terms are all positive."""
    steps = np.arange(terms)
    series = 1 + float(np.cumprod(x * (a + b + steps) / (a + 1 + steps)).sum())
    scale = math.exp(math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b))
    return scale * math.pow(x, a) * math.pow(1 - x, b) * series


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a larger statistic. With whole degrees of freedom it is a finite sum."""
    if (half := statistic / 2) <= 0:
        return 1.0
    powers = (doubled / 2 for doubled in range(freedom % 2, freedom, 2))
    terms = (math.exp(n * math.log(half) - half - math.lgamma(n + 1)) for n in powers)
    return min(1.0, math.fsum(terms) + (math.erfc(math.sqrt(half)) if freedom % 2 else 0))


def critical_range(count: int, alpha: float) -> float:
    """The range that ``count`` standard normal values exceed with chance ``alpha``.

    >>> round(critical_range(3, 0.05), 3)
    3.314
    """
    # Over the lowest value. On so smooth a curve, a plain sum is exact to the last digits.
    step, normal = 1 / 16, NormalDist()
    lowest = [(normal.pdf(z), normal_tail(z), z) for z in np.arange(-10, 10, step).tolist()]

    def chance_beyond(width: float) -> float:
        return (count * step) * sum(
            density * (above ** (count - 1) - (above - normal_tail(z + width)) ** (count - 1))
            for density, above, z in lowest
        )

    low, high = 0.0, 16.0
    while high - low > 1e-13:
        middle = (low + high) / 2
        low, high = (middle, high) if chance_beyond(middle) > alpha else (low, middle)
    return high
