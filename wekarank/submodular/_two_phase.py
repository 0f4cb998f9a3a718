"""Two-phase column selection, after Attigeri, Pai and Pai (2019), one column at a time."""

import numpy as np

from wekarank.submodular._inputs import Items
from wekarank.submodular._search import Meter, best_first
from wekarank.submodular._similarity import measure
from wekarank.support.arrays import Floats, Ints

#: A column goes if its absolute Pearson correlation with a kept one exceeds this.
MAX_CORRELATION = 0.8


def two_phase(
    items: Items, information: Floats, threshold: float, initial: Ints, k: int, meter: Meter
) -> Ints:
    """Up to ``k`` informative columns, best first, none of them much like an earlier one.

    Two groups of columns are alike if any of their members are.
    """
    squared_correlation = measure(items.matrix, "correlation", meter.tick)
    starts = np.arange(items.count + 1) if items.group_starts is None else items.group_starts
    owners = np.repeat(np.arange(items.count), np.diff(starts))
    available = information > threshold

    def keep(item: int) -> None:
        available[item] = False
        for member in range(starts[item], starts[item + 1]):
            meter.tick()
            # The margin keeps a correlation of exactly 0.8 from exceeding it by rounding.
            alike = squared_correlation.row(member) > MAX_CORRELATION**2 + 1e-12
            available[owners[alike]] = False

    for item in initial:
        keep(item)
    picks: list[int] = []
    for item in best_first(information):
        if available[item] and len(picks) < k:
            keep(item)
            picks.append(item)
            meter.advance()
    return np.array(picks, dtype=np.intp)
