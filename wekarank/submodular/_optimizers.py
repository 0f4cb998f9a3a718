"""The optimisers. Each adds ``k`` of ``items``, which come in rising order, to a search.

The largest gain wins, and equal gains go to the lowest index.
"""

import math
from collections.abc import Callable

import numpy as np

from wekarank.submodular._greedy import Search, approximate_lazy, best_first, lazy, naive, two_stage
from wekarank.submodular._information import NO_INFORMATION
from wekarank.submodular._objective import Objective, PerCost, extended
from wekarank.support.arrays import Floats, Ints

STOCHASTIC_EPSILON = 0.01
GREEDI_PARTS = 8


def stochastic(search: Search, items: Ints, k: int) -> None:
    size = math.ceil(len(items) / k * math.log(1 / STOCHASTIC_EPSILON))
    remaining = items.copy()
    for left in range(len(items), len(items) - k, -1):
        drawn = search.random.choice(left, min(size, left), replace=False, shuffle=False)
        drawn = drawn[np.argsort(remaining[drawn])]
        gains = search.contest(remaining[drawn])
        best = gains.argmax()
        search.pick(remaining[drawn[best]], gains[best])
        remaining[drawn[best]] = remaining[left - 1]


def sample(search: Search, items: Ints, k: int) -> None:
    size = max(k, 9 * len(items) // 10)
    lazy(search, np.sort(search.random.choice(items, size, replace=False)), k)


def greedi(search: Search, items: Ints, k: int) -> None:
    parts = np.array_split(search.random.permutation(items), GREEDI_PARTS)
    search.count.total += sum(len(part) > k for part in parts) * k
    finalists: list[int] = []
    for part in parts:
        if len(part) <= k:
            finalists += part.tolist()
        else:
            heat = search.fork()
            lazy(heat, np.sort(part), k)
            finalists += heat.picks
    lazy(search, np.sort(finalists), k)


def modular(search: Search, items: Ints, k: int) -> None:
    search.pick_in_order(items[best_first(search.contest(items, winners=k))[:k]])


def naive_information(search: Search, items: Ints, k: int, alone: Floats) -> None:
    """Naive greedy until nothing is gained, then by ``alone``, each column's own information.

    Where no column tells anything alone, as with A xor B, that order would be empty of meaning,
    so greedy goes on.
    """
    can_fill = alone[items].max() >= NO_INFORMATION
    for step in range(k):
        gains = search.gains(items)
        best = gains.argmax()
        if can_fill and gains[best] < NO_INFORMATION:
            search.pick_in_order(items[best_first(alone[items])[: k - step]])
            return
        search.pick(items[best], gains[best])
        items = np.delete(items, best)


def bidirectional(search: Search, items: Ints, k: int) -> None:
    """Randomised double greedy (Buchbinder, Feldman, Naor and Schwartz, 2012). Stops at ``k``.

    It visits the items in random order, and adds each to A or drops it from B.
    """
    order = search.random.permutation(items)
    if search.objective.monotone:
        # Dropping an item never helps, so each one is added.
        search.pick_in_order(order[:k])
        return
    search.count.total = len(items)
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
    _decide(search, earlier, extended(rest.copy(), later.tolist()), k)
    if len(search.picks) < k:
        _decide(search, later, extended(rest, search.picks[known:]), k)


def _decide_one(search: Search, item: int, gain_if_dropped: float) -> None:
    gain = search.gain(item)
    gain_if_added = max(0.0, gain)
    both = gain_if_added + gain_if_dropped
    if search.random.random() < (gain_if_added / both if both else 1):
        search.pick(item, gain)
    else:
        search.count.advance()


def within_budget(
    search: Search, items: Ints, k: int, costs: Floats, budget: float, *, is_lazy: bool
) -> None:
    """The better of greedy by gain and greedy by gain per cost (Leskovec and others, 2007).

    Either alone can be as bad as one likes. For a monotone submodular F and no cap, the better
    reaches (1 − 1/e)/2 of the best. Last picks that add nothing are not paid for.
    """
    search.count.total = 3 * int(min(k, budget / costs.mean() + 1))
    best, most = [], 0.0
    for prices in (costs, np.ones(len(costs))):
        trial = Search(PerCost(search.objective.copy(), prices), search.count, search.random)
        _spend(trial, items, k, costs, budget, is_lazy)
        values = np.cumsum([0, *(trial.pick_gains * prices[trial.picks])])
        if values.max() > most:
            best, most = trial.picks[: values.argmax()], values.max()
    search.pick_in_order(np.array(best, dtype=np.intp))


def _spend(
    search: Search, items: Ints, k: int, costs: Floats, budget: float, is_lazy: bool
) -> None:
    # The margin lets costs of 0.1 and 0.2 fit a budget of 0.3.
    left = budget * (1 + 1e-12)
    bounds = search.contest(items) if is_lazy else np.zeros(len(items))
    while (wanted := k - len(search.picks)) > 0:
        open_ = (costs[items] <= left) & ~np.isin(items, search.picks)
        items, bounds = items[open_], bounds[open_]
        if not len(items):
            return
        # So many picks fit whichever items they are.
        steps = int(min(wanted, len(items), left // costs[items].max()))
        if is_lazy:
            lazy(search, items, steps, bounds)
        else:
            naive(search, items, steps)
        left -= costs[search.picks[-steps:]].sum()


OPTIMIZERS: dict[str, Callable[[Search, Ints, int], object]] = {
    "naive": naive,
    "lazy": lazy,
    "two-stage": two_stage,
    "approximate-lazy": approximate_lazy,
    "stochastic": stochastic,
    "sample": sample,
    "greedi": greedi,
    "modular": modular,
    "bidirectional": bidirectional,
}
#: These trust an old gain to be an upper bound.
LAZY_BASED = ("lazy", "two-stage", "approximate-lazy", "sample", "greedi")
