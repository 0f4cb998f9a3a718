"""Lazy greedy (Minoux, 1978): under diminishing returns, an old gain bounds the present one."""

import heapq
from collections.abc import Callable

import numpy as np

from wekarank.submodular._search import Search
from wekarank.support.arrays import Floats, Ints

#: Approximate lazy greedy accepts a gain that has kept this share of its stored value.
ACCEPTED_SHARE = 0.9

_TAKEN = -np.inf


def lazy(search: Search, items: Ints, k: int, bounds: Floats | None = None) -> None:
    """Naive greedy's picks. ``bounds`` are earlier gains of ``items``, if any are known.

    The leading candidates are refreshed together, as one numpy call costs more than many gains.
    """
    bounds = search.contest(items) if bounds is None else bounds
    objective = search.objective
    size = objective.pool
    goal = len(search.picks) + k
    while wanted := goal - len(search.picks):
        pool, rival = _leaders(bounds, size)
        members = items[pool]
        if objective.cheap_to_watch and size == objective.pool:
            refresh, limit = objective.watch(members), wanted
        elif objective.screens:
            refresh, limit = objective.watch(members), 1
        else:
            refresh, limit = search.contest(members).copy, 1
        bounds[pool] = _pick_from_pool(search, members, pool, refresh, rival, limit)
        stalled = goal - len(search.picks) == wanted
        size = size + size // 2 + 1 if stalled else objective.pool


def _leaders(bounds: Floats, size: int) -> tuple[Ints, tuple[float, int]]:
    """The best ``size`` positions in rising order, and the runner-up's (bound, −position)."""
    cut = np.partition(bounds, -size - 1)[-size - 1] if size < len(bounds) else _TAKEN
    inside = bounds > cut
    if cut == _TAKEN:
        return np.flatnonzero(inside), (_TAKEN, 0)
    level = np.flatnonzero(bounds == cut)
    room = size - np.count_nonzero(inside)
    inside[level[:room]] = True
    return np.flatnonzero(inside), (float(cut), -int(level[room]))


def _pick_from_pool(
    search: Search,
    members: Ints,
    positions: Ints,
    refresh: Callable[[], Floats],
    rival: tuple[float, int],
    limit: int,
) -> Floats:
    """Pick while the pool's best beats every outside bound. Returns the pool's new bounds."""
    taken = np.zeros(len(members))
    for _ in range(limit):
        gains = refresh()
        gains += taken
        best = gains.argmax()
        gain = gains.item(best)
        if gain == _TAKEN or (gain, -positions.item(best)) < rival:
            break
        search.pick(members.item(best), gain)
        taken[best] = gains[best] = _TAKEN
    return gains


def approximate_lazy(search: Search, items: Ints, k: int) -> None:
    """Lazy greedy that settles for a leader whose gain has hardly fallen."""
    first_gains = search.gains(items).tolist()
    queue = [(-gain, item, 0) for gain, item in zip(first_gains, items.tolist(), strict=True)]
    heapq.heapify(queue)
    for step in range(k):
        fresh: dict[int, float] = {}
        while True:
            negated, item, computed_at = queue[0]
            if computed_at == step:
                gain = -negated
                break
            if item not in fresh:
                fresh.update(_look_ahead(search, queue, 1 + len(fresh)))
            gain = fresh[item]
            if gain >= ACCEPTED_SHARE * -negated:
                break
            heapq.heapreplace(queue, (-gain, item, step))
        heapq.heappop(queue)
        search.pick(item, gain)


def _look_ahead(
    search: Search, queue: list[tuple[float, int, int]], count: int
) -> dict[int, float]:
    """The present gains of the queue's first ``count`` items. The queue keeps its old ones."""
    if count == 1:
        return {queue[0][1]: search.gain(queue[0][1])}
    entries = [heapq.heappop(queue) for _ in range(min(count, len(queue)))]
    for entry in entries:
        heapq.heappush(queue, entry)
    leaders = [item for _, item, _ in entries]
    return dict(zip(leaders, search.gains(np.array(leaders)).tolist(), strict=True))
