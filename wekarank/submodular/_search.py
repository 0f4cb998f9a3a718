"""The state that all optimisers share: the picks so far, and progress."""

import math
from dataclasses import dataclass, field

import numpy as np

from wekarank.submodular._objective import Objective, in_chunks
from wekarank.support.arrays import Floats, Ints
from wekarank.support.progress import Progress

#: Covers the rounding of a mixture's sum, whose other parts may dwarf the estimated one.
_RELATIVE_SLACK = 1e-14


@dataclass
class Meter:
    """Counts picks for a progress callback. Pick t weighs about 1 + ``early_weight`` / t."""

    progress: Progress
    total: int
    done: int = 0
    early_weight: float = 0

    def tick(self) -> None:
        self.progress(self._work(self.done), self._work(max(self.done, self.total)))

    def advance(self) -> None:
        self.done += 1
        self.tick()

    def finish(self) -> None:
        self.done = self.total = max(self.done, self.total)
        self.tick()

    def _work(self, picks: int) -> float:
        return picks + self.early_weight * math.log1p(picks) if self.early_weight else picks


@dataclass
class Search:
    """An objective, and the picks that have been added to it."""

    objective: Objective
    meter: Meter
    random: np.random.Generator
    picks: list[int] = field(default_factory=list)
    pick_gains: list[float] = field(default_factory=list)

    def pick(self, item: int, gain: float) -> None:
        self.objective.add(item)
        self.picks.append(int(item))
        self.pick_gains.append(float(gain))
        self.meter.advance()

    def pick_in_order(self, items: Ints) -> None:
        for item in items.tolist():
            self.pick(item, self.gain(item))

    def fork(self) -> "Search":
        """A search that starts where this one stands, and leaves it alone."""
        return Search(self.objective.copy(), self.meter, self.random)

    def gain(self, item: int) -> float:
        return float(self.objective.gains(np.array([item]))[0])

    def gains(self, items: Ints) -> Floats:
        return in_chunks(self.objective.gains, items, self.objective.chunk, self.meter.tick)

    def contest(self, items: Ints, winners: int = 1) -> Floats:
        """Gains, exact for the best ``winners`` and their equals, and upper bounds for the rest."""
        if not self.objective.slack or len(items) <= winners:
            return self.gains(items)
        estimates = in_chunks(
            self.objective.estimates, items, self.objective.chunk, self.meter.tick
        )
        slack = self.objective.slack + _RELATIVE_SLACK * np.abs(estimates).max()
        close = estimates >= np.partition(estimates, -winners)[-winners] - 2 * slack
        estimates += slack
        estimates[close] = self.gains(items[close])
        return estimates


def best_first(values: Floats) -> Ints:
    """Positions by falling value, and by rising position among equals."""
    return np.argsort(-values, kind="stable")
