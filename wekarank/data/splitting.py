"""Stratified splits that need no Java. Weka's own folds are in `wekarank.bridge.folds`."""

import numpy as np

from wekarank.support.arrays import Ints


def stratified_split(y: Ints, test_share: float, seed: int) -> tuple[Ints, Ints]:
    """Training and test rows, each in file order, with every class split in about that ratio.

    Every class keeps at least one training row.
    """
    random = np.random.default_rng(seed)
    in_test = np.zeros(len(y), dtype=bool)
    owed = 0.0
    for label in np.unique(y):
        rows = random.permutation(np.flatnonzero(y == label))
        # Rounding is carried over, so that many small classes still give the right total.
        owed += test_share * len(rows)
        count = min(len(rows) - 1, max(0, int(owed + 0.5)))
        owed -= count
        in_test[rows[:count]] = True
    return np.flatnonzero(~in_test), np.flatnonzero(in_test)
