"""A check on what comes out of any base learner."""

import numpy as np

from wekarank.support.arrays import Floats
from wekarank.support.errors import warn


def usable_probabilities(probabilities: Floats, learner: str) -> Floats:
    """The probabilities with 0 for each that is no number, and a warning if there is one."""
    if not np.isfinite(probabilities).all():
        warn(
            f"{learner} gave NaN or infinity as a probability. NaN counts as 0, so the lists of "
            "those rows may mean nothing. Check the learner's options and the data's scale."
        )
        return np.nan_to_num(probabilities)
    return probabilities
