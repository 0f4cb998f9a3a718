"""Checks on what goes into any base learner, and on what comes out."""

import numpy as np

from wekarank.support.arrays import Floats
from wekarank.support.errors import warn

#: At this mean weight, J48's default of two rows in a leaf has become eight.
_SMALL_WEIGHT = 0.25


def warn_of_small_weights(weights: Floats, source: str | None) -> None:
    """Learners take a weight as a number of rows, so weights that add up to 1 are one row."""
    place = f"{source}: " if source else ""
    if len(weights) and not weights.any():
        warn(f"{place}every row's weight is 0, so there is nothing to learn. Remove the weights.")
    elif len(weights) and weights.mean() < _SMALL_WEIGHT:
        warn(
            f"{place}the rows' weights average less than {_SMALL_WEIGHT}. Learners count a weight "
            "as that many rows, so some, such as J48, may learn nothing. Scale the weights to "
            "average 1."
        )


def usable_probabilities(probabilities: Floats, learner: str) -> Floats:
    """The probabilities with 0 for each that is no number, and a warning if there is one."""
    if not np.isfinite(probabilities).all():
        warn(
            f"{learner} gave NaN or infinity as a probability. NaN counts as 0, so the lists of "
            "those rows may mean nothing. Check the learner's options and the data's scale."
        )
        return np.nan_to_num(probabilities)
    return probabilities
