"""Sharing picks among classes."""

import numpy as np

from wekarank.support.arrays import Ints
from wekarank.support.errors import InputError, counted


def class_quotas(available: Ints, taken: Ints, k: int) -> Ints:
    """``k`` picks in proportion to the classes' ``available`` rows, with no class left empty.

    ``taken`` counts each class's initial rows. Equal claims go to the earlier class.
    """
    least = (taken == 0).astype(np.intp)
    if k < least.sum():
        raise InputError(
            f"{counted(k, 'row')} cannot keep all {least.sum():,} classes. "
            f"Ask for at least {least.sum():,}, or do not select per class."
        )
    total = available.sum()
    quotas = np.maximum(least, available * k // total)
    while surplus := quotas.sum() - k:
        owed = (available * k - quotas * total).astype(np.float64)
        if surplus < 0:
            quotas[owed.argmax()] += 1
        else:
            owed[quotas == least] = np.inf
            quotas[len(owed) - 1 - owed[::-1].argmin()] -= 1
    return np.asarray(quotas)
