"""Greedy search: the picks so far, and the naive and the lazy ways to the next.

Lazy greedy is from Minoux (1978): under diminishing returns, an old gain bounds the present one.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from wekarank.submodular._objective import Objective, in_chunks
from wekarank.support.arrays import Floats, Ints
from wekarank.support.run import changed_run, current_run, report_progress

#: Covers the rounding of a mixture's sum, whose other parts may dwarf the estimated one.
_RELATIVE_SLACK = 1e-14

#: Two-stage greedy takes this many naive steps before it turns lazy.
NAIVE_STEPS = 10
#: Approximate lazy greedy accepts a gain that has kept this share of its stored value.
ACCEPTED_SHARE = 0.9

_TAKEN = -np.inf


@dataclass
class PickCount:
    """Progress in picks. Pick t weighs about 1 + ``early_weight`` / t."""

    total: int
    done: int = 0
    early_weight: float = 0

    def advance(self) -> None:
        self.done += 1
        report_progress(self.done, self.total)

    def work(self) -> tuple[float, float]:
        """What is done, and the whole."""
        return self._weight(self.done), self._weight(max(self.done, self.total))

    def _weight(self, picks: int) -> float:
        return picks + self.early_weight * math.log1p(picks) if self.early_weight else picks


@contextmanager
def counting_picks(total: int) -> Iterator[PickCount]:
    """Whatever the block reports arrives as the count of picks.

    A pick takes any number of passes over the items. Their reports only let it be cancelled.
    """
    count, outer = PickCount(total), current_run().progress
    with changed_run(progress=None if outer is None else lambda *_: outer(*count.work())):
        yield count
        count.done = max(count.done, count.total)
        report_progress(count.done, count.done)


@dataclass
class Search:
    """An objective, and the picks that have been added to it."""

    objective: Objective
    count: PickCount
    random: np.random.Generator
    picks: list[int] = field(default_factory=list)
    pick_gains: list[float] = field(default_factory=list)

    def pick(self, item: int, gain: float) -> None:
        self.objective.add(item)
        self.picks.append(int(item))
        self.pick_gains.append(float(gain))
        self.count.advance()

    def pick_in_order(self, items: Ints) -> None:
        for item in items.tolist():
            self.pick(item, self.gain(item))

    def fork(self) -> "Search":
        """A search that starts where this one stands, and leaves it alone."""
        return Search(self.objective.copy(), self.count, self.random)

    def gain(self, item: int) -> float:
        return float(self.objective.gains(np.array([item]))[0])

    def gains(self, items: Ints) -> Floats:
        return in_chunks(self.objective.gains, items, self.objective.chunk)

    def contest(self, items: Ints, winners: int = 1) -> Floats:
        """Gains, exact for the best ``winners`` and their equals, and upper bounds for the rest."""
        if not self.objective.slack or len(items) <= winners:
            return self.gains(items)
        estimates = in_chunks(self.objective.estimates, items, self.objective.chunk)
        slack = self.objective.slack + _RELATIVE_SLACK * np.abs(estimates).max()
        close = estimates >= np.partition(estimates, -winners)[-winners] - 2 * slack
        estimates += slack
        estimates[close] = self.gains(items[close])
        return estimates


def best_first(values: Floats) -> Ints:
    """Positions by falling value, and by rising position among equals."""
    return np.argsort(-values, kind="stable")


def naive(search: Search, items: Ints, k: int) -> tuple[Ints, Floats]:
    """Returns the items that are left, with their gains before the last pick."""
    for _ in range(k):
        gains = search.contest(items)
        best = gains.argmax()
        search.pick(items[best], gains[best])
        items, gains = np.delete(items, best), np.delete(gains, best)
    return items, gains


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


def two_stage(search: Search, items: Ints, k: int) -> None:
    steps = min(k, NAIVE_STEPS)
    items, bounds = naive(search, items, steps)
    lazy(search, items, k - steps, bounds)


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
