"""Tests for comparing learners: on one data set's folds, and across data sets.

`scipy.stats` has most of them, but takes a second to import, at the end of every batch.
"""

import math
from dataclasses import dataclass

import numpy as np

from wekarank.support.arrays import Floats

FEWEST_FOR_FRIEDMAN = 3

#: Percentages that agree to this many decimals differ only by rounding, and count as tied.
_DECIMALS = 9
#: Weka takes a smaller standard deviation, or sum, for zero.
_WEKA_SMALL = 1e-6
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
    to training rows. None for fewer than two differences.

    >>> round(corrected_t_test(np.array([1.0, 2.0, 0.0, 3.0]), 1 / 3), 4)
    0.2255
    """
    from scipy.special import stdtr

    count = len(differences)
    if count < 2:
        return None
    mean, deviation = float(differences.mean()), float(differences.std(ddof=1))
    if deviation <= _WEKA_SMALL:
        return 1.0 if abs(mean * count) < _WEKA_SMALL else 0.0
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
    if len(ranks) > _MOST_FOR_EXACT_WILCOXON:
        return math.erfc((ranks.sum() / 2 - smaller) / math.sqrt((ranks**2).sum() / 2))
    # The chance of each sum of ranks, doubled to be whole, when every sign is a coin toss.
    chances = np.zeros(round(2 * ranks.sum()) + 1)
    chances[0] = 1
    for doubled in (2 * ranks).round().astype(int):
        chances = (chances + np.roll(chances, doubled)) / 2
    return min(1.0, 2 * float(chances[: round(2 * smaller) + 1].sum()))


def friedman(scores: Floats, alpha: float) -> Friedman:
    """Friedman's test on data sets × columns, corrected for ties, with Nemenyi's distance.

    See Demšar (2006), section 3.2.2. A higher score is better.
    """
    from scipy.special import chdtrc

    n_sets, n_columns = scores.shape
    ranks = np.array([_ranks(-row) for row in scores.round(_DECIMALS)])
    centred = ranks - (n_columns + 1) / 2
    spread = float((centred**2).sum())
    statistic = (n_columns - 1) * float((centred.sum(axis=0) ** 2).sum()) / spread if spread else 0
    error = math.sqrt(n_columns * (n_columns + 1) / (12 * n_sets))
    return Friedman(
        statistic,
        float(chdtrc(n_columns - 1, statistic)),
        ranks.mean(axis=0),
        _range_quantile(n_columns, 1 - alpha) * error,
    )


def cliques(mean_ranks: Floats, critical_difference: float) -> list[tuple[float, float]]:
    """The lowest and highest rank of each largest group that Nemenyi's test cannot tell apart."""
    ordered = np.sort(mean_ranks)
    ends = np.searchsorted(ordered, ordered + critical_difference) - 1
    return [
        (float(ordered[start]), float(ordered[end]))
        for start, end in enumerate(ends)
        if end > start and (start == 0 or end > ends[start - 1])
    ]


def _ranks(values: Floats) -> Floats:
    """From 1 for the smallest. Equal values share the mean of their ranks."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[group])


def _range_quantile(count: int, probability: float) -> float:
    """The quantile of the range of ``count`` standard normal values, by bisection."""
    from scipy.special import ndtr

    lowest, step = np.linspace(-9, 9, 721, retstep=True)
    weights = count * step * np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 20.0
    for _ in range(50):
        width = (low + high) / 2
        within = weights @ (ndtr(lowest + width) - ndtr(lowest)) ** (count - 1)
        low, high = (width, high) if within < probability else (low, width)
    return low
