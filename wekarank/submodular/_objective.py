"""What an optimiser knows of a set function, and objectives made of others or of a callable."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Self, TypeAlias

import numpy as np

from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError
from wekarank.support.run import report_progress, unreported

#: The items, one in each row, and the indices of a subset give that subset's value.
SetFunction: TypeAlias = Callable[[Matrix, Ints], float]

#: Temporary arrays hold about this many values, which keeps them in the processor's cache.
BLOCK_CELLS = 2**17


class Objective(ABC):
    """A set function F, together with the set S chosen so far.

    Naive and lazy greedy agree to the last bit because `gains` keeps two promises in floating
    point, and not only on paper. An item's gain does not depend on which other items are asked
    about with it, and, if F is submodular, it never grows as S grows.
    """

    state: Floats
    #: The attributes that `add` changes in place, and that a copy therefore cannot share.
    changing: tuple[str, ...] = ("state",)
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
        vars(twin).update({name: getattr(self, name).copy() for name in self.changing})
        return twin


def rows_per_block(row_length: float) -> int:
    return max(1, int(BLOCK_CELLS / max(1, row_length)))


def in_chunks(evaluate: Callable[[Ints], Floats], items: Ints, step: int) -> Floats:
    values = np.empty(len(items))
    for start in range(0, len(items), step):
        report_progress(start, len(items))
        values[start : start + step] = evaluate(items[start : start + step])
    return values


def extended(objective: Objective, items: Sequence[int]) -> Objective:
    """``objective`` itself, once ``items`` are in its S."""
    for done, item in enumerate(items):
        report_progress(done, len(items))
        objective.add(item)
    return objective


class Mixture(Objective):
    """A sum with positive weights."""

    def __init__(self, parts: Sequence[tuple[float, Objective]]) -> None:
        self._parts = list(parts)
        self.monotone = all(part.monotone for _, part in parts)
        self.slack = sum(weight * part.slack for weight, part in parts)
        self.chunk = min(part.chunk for _, part in parts)
        self.pool = min(part.pool for _, part in parts)

    def gains(self, items: Ints) -> Floats:
        return np.asarray(sum(weight * part.gains(items) for weight, part in self._parts))

    def estimates(self, items: Ints) -> Floats:
        return np.asarray(sum(weight * part.estimates(items) for weight, part in self._parts))

    def add(self, item: int) -> None:
        for _, part in self._parts:
            part.add(item)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._parts = [(weight, part.copy()) for weight, part in self._parts]
        return twin


class Grouped(Objective):
    """Item g stands for the inner items ``starts[g]:starts[g + 1]``, taken all or none.

    F of the groups' union is submodular and monotone whenever the inner F is.
    """

    changing = ("_inner",)

    def __init__(self, inner: Objective, starts: Ints) -> None:
        self._inner, self._starts = inner, starts
        self.monotone, self.chunk = inner.monotone, inner.chunk

    def gains(self, items: Ints) -> Floats:
        first = self._starts[items]
        single = self._starts[items + 1] - first == 1
        gains = np.zeros(len(items))
        if single.any():
            gains[single] = self._inner.gains(first[single])
        for position in np.flatnonzero(~single).tolist():
            trial = self._inner.copy()
            for member in self._members(items[position]):
                report_progress(position, len(items))
                gains[position] += trial.gains(np.array([member]))[0]
                trial.add(member)
        return gains

    def add(self, item: int) -> None:
        for member in self._members(item):
            self._inner.add(member)

    def _members(self, group: int) -> range:
        return range(self._starts[group], self._starts[group + 1])


class PerCost(Objective):
    """Gains for each unit of cost, which shrink as the gains do."""

    changing = ("_inner",)

    def __init__(self, inner: Objective, costs: Floats) -> None:
        self._inner, self._costs = inner, costs
        self.slack, self.chunk, self.pool = inner.slack / costs.min(), inner.chunk, inner.pool

    def gains(self, items: Ints) -> Floats:
        return self._inner.gains(items) / self._costs[items]

    def estimates(self, items: Ints) -> Floats:
        return self._inner.estimates(items) / self._costs[items]

    def add(self, item: int) -> None:
        self._inner.add(item)


class Custom(Objective):
    """The user's function. It is never asked about the empty set, whose value is 0."""

    monotone = False
    chunk = pool = 1
    changing = ()

    def __init__(self, function: SetFunction, items: Matrix) -> None:
        self._function, self._items = function, items
        self._chosen: tuple[int, ...] = ()
        self._value: float | None = 0.0

    def gains(self, items: Ints) -> Floats:
        if self._value is None:
            self._value = self._evaluate(self._chosen)
        return np.array([self._evaluate((*self._chosen, item)) - self._value for item in items])

    def add(self, item: int) -> None:
        self._chosen, self._value = (*self._chosen, item), None

    def _evaluate(self, subset: tuple[int, ...]) -> float:
        # It may start work of its own.
        with unreported():
            value: object = self._function(self._items, np.array(subset, dtype=np.intp))
        if not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(
                f"a custom function must return one finite number, but it gave {value!r} "
                f"for a subset of size {len(subset)}."
            )
        return float(value)
