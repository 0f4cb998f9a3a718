"""What the generators share."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.support.arrays import Floats, Ints

#: Values and their attributes, with the class last.
Drawn: TypeAlias = tuple[Floats, tuple[Attribute, ...]]


def frozen_random(seed: int) -> np.random.RandomState:
    """numpy promises that these draws stay the same in later versions, unlike a Generator's."""
    return np.random.RandomState(np.random.PCG64(seed))


def shuffled_classes(random: np.random.RandomState, counts: Sequence[int], rows: int) -> Ints:
    """Class indices in the proportions of ``counts``, rounded by largest remainder."""
    whole, remainders = np.divmod(np.array(counts, dtype=np.int64) * rows, sum(counts))
    whole[np.argsort(-remainders, kind="stable")[: rows - whole.sum()]] += 1
    return random.permutation(np.repeat(np.arange(len(counts)), whole))
