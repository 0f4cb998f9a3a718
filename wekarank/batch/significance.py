"""Tests for comparing learners: on one data set's folds, and across data sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekarank.support.arrays import Floats

FEWEST_FOR_FRIEDMAN = 3

#: Percentages that agree to this many decimals differ only by rounding, and count as tied.
_DECIMALS = 9
_MOST_FOR_EXACT_WILCOXON = 50


@dataclass(frozen=True)
class Friedman:
    """``mean_ranks`` has one entry for each column, where 1 is the best."""

    statistic: float
    p: float
    mean_ranks: Floats
    critical_difference: float


def corrected_t_test(differences: Floats, test_train_ratio: float) -> float | None:
    """The two-sided p of Nadeau and Bengio's (2003) corrected resampled t-test, as Weka has it.

    Folds share training rows, so the variance of their mean is widened by the ratio of test rows
    to training rows, which scipy's tests cannot do. None for fewer than two differences.

    >>> round(corrected_t_test(np.array([1.0, 2.0, 0.0, 3.0]), 1 / 3), 4)
    0.2255
    """
    from scipy.special import stdtr

    count = len(differences)
    if count < 2:
        return None
    mean, deviation = float(differences.mean()), float(differences.std(ddof=1))
    if deviation == 0:
        return float(mean == 0)
    t = mean / (deviation * math.sqrt(1 / count + test_train_ratio))
    return float(2 * stdtr(count - 1, -abs(t)))


def signs(differences: Floats) -> tuple[int, int, int]:
    """How many are above, at and below zero."""
    rounded = differences.round(_DECIMALS)
    return int((rounded > 0).sum()), int((rounded == 0).sum()), int((rounded < 0).sum())


def fewest_for_wilcoxon(alpha: float) -> int:
    """With fewer data sets, not even a win on all of them reaches ``alpha``.

    >>> fewest_for_wilcoxon(0.05)
    6
    """
    return math.ceil(1 - math.log2(alpha))


def wilcoxon(differences: Floats) -> float:
    """The two-sided p of the signed-rank test. Zeros are dropped, and ties share their ranks.

    It is exact, ties included, for up to 50 differences, and a normal approximation beyond.
    """
    rounded = differences.round(_DECIMALS)
    rounded = rounded[rounded != 0]
    ranks = _ranks(np.abs(rounded))
    smaller = min(ranks[rounded > 0].sum(), ranks[rounded < 0].sum())
    if len(rounded) > _MOST_FOR_EXACT_WILCOXON:
        return math.erfc((ranks.sum() - 2 * smaller) / math.sqrt(2 * ranks @ ranks))
    # The chance of each sum of ranks, doubled to be whole, when every sign is a coin toss.
    chances = np.zeros(round(2 * ranks.sum()) + 1)
    chances[0] = 1
    for doubled in (2 * ranks).round().astype(int):
        chances = (chances + np.roll(chances, doubled)) / 2
    return min(1.0, 2 * float(chances[: round(2 * smaller) + 1].sum()))


def holm(family: Sequence[float | None]) -> list[float | None]:
    """Each p after Holm's (1979) step-down correction. None is a test that was not made.

    Calling those at or below alpha significant errs anywhere in the family with at most that
    chance, however the tests depend on each other.

    >>> holm([0.04, None, 0.01, 0.03])
    [0.06, None, 0.03, 0.06]
    """
    made = sorted((p, at) for at, p in enumerate(family) if p is not None)
    adjusted, highest = list(family), 0.0
    for step, (p, at) in enumerate(made):
        adjusted[at] = highest = max(highest, min(1.0, (len(made) - step) * p))
    return adjusted


def friedman(scores: Floats, alpha: float) -> Friedman:
    """Friedman's test on data sets × columns, corrected for ties, with Nemenyi's distance.

    See Demšar (2006), section 3.2.2. A higher score is better.
    """
    from scipy.special import chdtrc

    n_sets, n_columns = scores.shape
    ranks = np.array([_ranks(row) for row in -scores.round(_DECIMALS)])
    centred = ranks - (n_columns + 1) / 2
    between, in_all = (centred.sum(axis=0) ** 2).sum(), (centred**2).sum()
    statistic = float((n_columns - 1) * between / in_all) if in_all else 0.0
    p = float(chdtrc(n_columns - 1, statistic))
    error = math.sqrt(n_columns * (n_columns + 1) / (12 * n_sets))
    return Friedman(statistic, p, ranks.mean(axis=0), error * critical_range(n_columns, alpha))


def critical_range(count: int, alpha: float) -> float:
    """The range that ``count`` standard normal values exceed with chance ``alpha``.

    scipy has it only in scipy.stats, whose import would add a tenth to a small batch.

    >>> round(critical_range(3, 0.05), 3)
    3.314
    """
    from scipy.special import ndtr

    # Over the lowest value. On so smooth a curve, a plain sum is exact to the last digits.
    step = 1 / 16
    z = np.arange(-10, 10, step)
    chances, above = count * step * np.exp(-z * z / 2) / math.sqrt(2 * math.pi), ndtr(-z)
    low, high = 0.0, 16.0
    while high - low > 1e-13:
        middle = (low + high) / 2
        beyond = chances @ (above ** (count - 1) - (above - ndtr(-z - middle)) ** (count - 1))
        low, high = (middle, high) if beyond > alpha else (low, middle)
    return high


def _ranks(values: Floats) -> Floats:
    """From 1 for the lowest. Ties share the mean of theirs."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2


def cliques(mean_ranks: Floats, critical_difference: float) -> list[tuple[float, float]]:
    """The lowest and highest rank of each largest group that Nemenyi's test cannot tell apart."""
    ordered = np.sort(mean_ranks)
    ends = np.searchsorted(ordered, ordered + critical_difference) - 1
    return [
        (float(ordered[start]), float(ordered[end]))
        for start, end in enumerate(ends)
        if end > start and (start == 0 or end > ends[start - 1])
    ]
