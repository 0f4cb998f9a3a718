"""Turning a search's best subset into a bireduct that keeps enough rows."""

import numpy as np

from wekarank.bireduct._coverage import Coverage
from wekarank.bireduct._searches import flipped
from wekarank.support.arrays import Bools, Ints


def finish(coverage: Coverage, subset: Bools, least_rows: int) -> tuple[Bools, Bools]:
    """Features and rows. Add features until enough rows stay, then remove all that can go."""
    k = coverage.size(subset)
    while k < least_rows:
        subset, k = _best_flip(coverage, subset, np.flatnonzero(~subset))
    while subset.any():
        smaller, k = _best_flip(coverage, subset, np.flatnonzero(subset))
        if k < least_rows:
            break
        subset = smaller
    kept = coverage.rows(subset)
    return needed_features(coverage, subset, kept), kept


def needed_features(coverage: Coverage, subset: Bools, kept: Bools) -> Bools:
    """From the last feature down, drop each that ``kept`` does not need to stay conflict-free."""
    coverage.meter.expect(int(np.count_nonzero(subset)))
    for feature in np.flatnonzero(subset)[::-1]:
        smaller = flipped(subset, feature)
        if coverage.conflicts(smaller).is_free(kept):
            subset = smaller
        coverage.meter.step()
    return subset


def _best_flip(coverage: Coverage, subset: Bools, features: Ints) -> tuple[Bools, int]:
    """The single change that keeps most rows, and their number. The lowest feature wins ties."""
    coverage.meter.expect(len(features) + 2 * int(np.count_nonzero(subset)))
    best, most = subset, -1
    for feature in features:
        changed = flipped(subset, feature)
        k = coverage.size(changed)
        if k > most:
            best, most = changed, k
        if most == coverage.table.n_rows:
            break
    return best, most
