"""What an optimiser knows of a set function."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self, TypeAlias

import numpy as np

from wekarank.support.arrays import Floats, Ints

#: Called often during long work, so that the caller's progress callback can cancel it.
Tick: TypeAlias = Callable[[], None]

#: Temporary arrays hold about this many values, which keeps them in the processor's cache.
BLOCK_CELLS = 2**17


class Objective(ABC):
    """A set function F, together with the set S chosen so far.

    Naive and lazy greedy agree to the last bit because `gains` keeps two promises in floating
    point, and not only on paper. An item's gain does not depend on which other items are asked
    about with it, and, if F is submodular, it never grows as S grows.
    """

    #: All that `add` changes.
    state: Floats
    #: Whether adding an item never lowers F.
    monotone = True
    #: How far `estimates` may lie from `gains`.
    slack = 0.0
    #: How many items to ask about in one call, at most.
    chunk = 2**16
    #: How many leading candidates lazy greedy should refresh together.
    pool = 16
    #: Whether refreshing a watched pool costs less than forming a new one.
    cheap_to_watch = False
    #: Whether `watch` gives bounds, which cost far less than gains even for a single look.
    screens = False

    @abstractmethod
    def gains(self, items: Ints) -> Floats:
        """F(S + i) − F(S) for each of ``items``, in a new array."""

    @abstractmethod
    def add(self, item: int) -> None:
        """Put ``item`` into S."""

    def estimates(self, items: Ints) -> Floats:
        """`gains` to within ``slack``, where that is faster."""
        return self.gains(items)

    def watch(self, items: Ints) -> Callable[[], Floats]:
        """A function that gives the gains of ``items`` for S as it is at each call.

        It may give upper bounds for those that lie below the best gain outside S.
        """
        return lambda: self.gains(items)

    def copy(self) -> Self:
        """The same function with an S of its own."""
        twin = copy.copy(self)
        twin.state = self.state.copy()
        return twin


def rows_per_block(row_length: float) -> int:
    return max(1, int(BLOCK_CELLS / max(1, row_length)))


def in_chunks(evaluate: Callable[[Ints], Floats], items: Ints, step: int, tick: Tick) -> Floats:
    values = np.empty(len(items))
    for start in range(0, len(items), step):
        tick()
        values[start : start + step] = evaluate(items[start : start + step])
    return values
