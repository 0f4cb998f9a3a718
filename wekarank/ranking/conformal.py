"""Lists whose length suits each row, by split conformal prediction."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from wekarank.ranking.cascade import Ranking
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
    left = _doubts_after(ranking.certainties[:, :-1])
    return np.hstack([np.ones((len(left), 1)), left])


def scores(ranking: Ranking, actual: Ints) -> Floats:
    """The doubt left when each row's class is listed, or 0 if it never is."""
    return np.asarray((doubts(ranking) * (ranking.lists == actual[:, None])).max(axis=1))


def threshold(calibration_scores: Floats, confidence: float) -> float:
    """The ⌈(n + 1) × confidence⌉-th largest of n scores, which a new one reaches that often."""
    count = len(calibration_scores)
    place = math.ceil((count + 1) * _exact(confidence))
    if place > count:
        raise InputError(
            f"a confidence of {confidence:g} needs at least {rows_needed(confidence):,} "
            f"calibration rows, and there are {count:,}. Add rows, or lower the confidence."
        )
    return float(np.sort(calibration_scores)[count - place])


def lengths(ranking: Ranking, least_doubt: float) -> Ints:
    """Each row lists a position while the doubt before it is at least the threshold."""
    return np.asarray((doubts(ranking) >= least_doubt).sum(axis=1), dtype=np.intp)


def while_in_doubt(least_doubt: float) -> Callable[[Floats], Bools]:
    """For `Request.goes_on`: follow a row no further than this threshold would list it."""
    return lambda certainties: _doubts_after(certainties)[:, -1] >= least_doubt


def _doubts_after(certainties: Floats) -> Floats:
    return np.cumprod(1 - _TRUST * certainties, axis=1, dtype=np.float64)


def _exact(confidence: float) -> Fraction:
    # In floats, 100 × 0.07 rounds up to 8.
    return Fraction(repr(confidence))
