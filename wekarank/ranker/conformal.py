"""Lists whose length suits each row, by split conformal prediction."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np

from wekarank.cascade.loop import Ranking
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError

#: With a confidence, k is only a limit on a list's length.
DEFAULT_DEPTH = 6
#: Even a pick with probability 1 leaves some doubt, so that the picks after it stay in order.
_TRUST = 0.99


def rows_needed(confidence: float) -> int:
    """The fewest calibration rows with which this confidence can be promised."""
    exact = _exact(confidence)
    return math.ceil(exact / (1 - exact))


def doubts(ranking: Ranking) -> Floats:
    """Rows × k: how much doubt is left before each position. It starts at 1 and only falls."""
    left = doubts_after(ranking.certainties[:, :-1])
    return np.hstack([np.ones((len(left), 1)), left])


def threshold(calibration_scores: Floats, confidence: float) -> float:
    """The ⌈(n + 1) × confidence⌉-th largest of n scores, which a new one reaches that often."""
    count = len(calibration_scores)
    if (below := misses_allowed(count, confidence)) < 0:
        raise InputError(
            f"a confidence of {confidence:g} needs at least {rows_needed(confidence):,} "
            f"calibration rows, and there are {count:,}. Add rows, or lower the confidence."
        )
    return float(np.partition(calibration_scores, below)[below])


def misses_allowed(n_rows: int, confidence: float) -> int:
    """How many calibration scores may lie below the threshold. Negative with too few rows."""
    return n_rows - math.ceil((n_rows + 1) * _exact(confidence))


def class_thresholds(scores: Floats, actual: Ints, is_trained: Bools, confidence: float) -> Floats:
    """Each class's threshold, from its own rows (label-conditional conformal prediction).

    Classes with too few rows share one from their rows together. If even those are too few, it is
    low enough for every one of them, and for the promise over all rows.
    """
    needed = rows_needed(confidence)
    counts = np.bincount(actual[actual >= 0], minlength=len(is_trained))
    has_own = np.flatnonzero(counts >= needed)
    pooled = scores[(actual >= 0) & ~np.isin(actual, has_own)]
    if len(pooled) >= needed:
        shared = threshold(pooled, confidence)
    else:
        shared = pooled.min(initial=threshold(scores, confidence))
    # A class that is declared and has no row anywhere would only make the lists longer.
    found = np.where(is_trained | (counts > 0), shared, 1.0)
    for label in has_own:
        found[label] = threshold(scores[actual == label], confidence)
    return found


def while_in_doubt(least_doubt: float) -> Callable[[Floats], Bools]:
    """For `Request.goes_on`: follow a row no further than this threshold would list it."""
    return lambda certainties: doubts_after(certainties)[:, -1] >= least_doubt


def doubts_after(certainties: Floats) -> Floats:
    """Rows × k: how much doubt is left after each position."""
    return np.cumprod(1 - _TRUST * certainties, axis=1, dtype=np.float64)


@cache
def _exact(confidence: float) -> Fraction:
    # In floats, 100 × 0.07 rounds up to 8.
    return Fraction(repr(confidence))
