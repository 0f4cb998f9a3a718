"""The optimisers. Each adds ``k`` of ``items``, which come in rising order, to a search.

The largest gain wins, and equal gains go to the lowest index.
"""

import math
from collections.abc import Callable

import numpy as np

from wekarank.submodular._bidirectional import bidirectional
from wekarank.submodular._information import NO_INFORMATION
from wekarank.submodular._lazy import approximate_lazy, lazy
from wekarank.submodular._search import Search, best_first
from wekarank.support.arrays import Floats, Ints

NAIVE_STEPS = 10
STOCHASTIC_EPSILON = 0.01
GREEDI_PARTS = 8


def naive(search: Search, items: Ints, k: int) -> None:
    _naive_steps(search, items, k)


def _naive_steps(search: Search, items: Ints, steps: int) -> tuple[Ints, Floats]:
    """Returns the items that are left, with their gains before the last pick."""
    for _ in range(steps):
        gains = search.contest(items)
        best = gains.argmax()
        search.pick(items[best], gains[best])
        items, gains = np.delete(items, best), np.delete(gains, best)
    return items, gains


def two_stage(search: Search, items: Ints, k: int) -> None:
    steps = min(k, NAIVE_STEPS)
    items, bounds = _naive_steps(search, items, steps)
    lazy(search, items, k - steps, bounds)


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
    search.meter.total += sum(len(part) > k for part in parts) * k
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


OPTIMIZERS: dict[str, Callable[[Search, Ints, int], None]] = {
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
RANDOMIZED = ("stochastic", "sample", "greedi", "bidirectional")
