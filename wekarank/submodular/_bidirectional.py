"""Randomised double greedy (Buchbinder, Feldman, Naor and Schwartz, 2012)."""

import numpy as np

from wekarank.submodular._objective import Objective
from wekarank.submodular._search import Search
from wekarank.support.arrays import Ints


def bidirectional(search: Search, items: Ints, k: int) -> None:
    """Visit the items in random order, and add each to A or drop it from B. Stops at ``k``."""
    order = search.random.permutation(items)
    if search.objective.monotone:
        # Dropping an item never helps, so each one is added.
        search.pick_in_order(order[:k])
        return
    search.meter.total = len(items)
    _decide(search, order, search.objective.copy(), k)


def _decide(search: Search, run: Ints, rest: Objective, k: int) -> None:
    """Decide a run of items, given ``rest``, which holds B without that run.

    F(B) − F(B − i) is i's gain on top of B − i. Halving the run reaches every such set with
    n·log n additions, so no function has to know how to remove an item.
    """
    if len(run) == 1:
        _decide_one(search, int(run[0]), max(0.0, -float(rest.gains(run)[0])))
        return
    earlier, later = np.array_split(run, 2)
    known = len(search.picks)
    _decide(search, earlier, _extended(search, rest.copy(), later.tolist()), k)
    if len(search.picks) < k:
        _decide(search, later, _extended(search, rest, search.picks[known:]), k)


def _decide_one(search: Search, item: int, gain_if_dropped: float) -> None:
    gain = search.gain(item)
    gain_if_added = max(0.0, gain)
    both = gain_if_added + gain_if_dropped
    if search.random.random() < (gain_if_added / both if both else 1):
        search.pick(item, gain)
    else:
        search.meter.advance()


def _extended(search: Search, objective: Objective, items: list[int]) -> Objective:
    for item in items:
        search.meter.tick()
        objective.add(item)
    return objective
