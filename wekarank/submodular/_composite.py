"""Objectives made of other objectives, or of the user's own function."""

import copy
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Self, TypeAlias

import numpy as np

from wekarank.submodular._objective import Objective, Tick
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.errors import InputError

#: The items, one in each row, and the indices of a subset give that subset's value.
SetFunction: TypeAlias = Callable[[Matrix, Ints], float]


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

    def __init__(self, inner: Objective, starts: Ints, tick: Tick) -> None:
        self._inner, self._starts, self._tick = inner, starts, tick
        self.monotone, self.chunk = inner.monotone, inner.chunk

    def gains(self, items: Ints) -> Floats:
        first = self._starts[items]
        single = self._starts[items + 1] - first == 1
        gains = np.zeros(len(items))
        if single.any():
            gains[single] = self._inner.gains(first[single])
        for position in np.flatnonzero(~single):
            trial = self._inner.copy()
            for member in self._members(items[position]):
                self._tick()
                gains[position] += trial.gains(np.array([member]))[0]
                trial.add(member)
        return gains

    def add(self, item: int) -> None:
        for member in self._members(item):
            self._inner.add(member)

    def _members(self, group: int) -> range:
        return range(self._starts[group], self._starts[group + 1])

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._inner = self._inner.copy()
        return twin


class PerCost(Objective):
    """Gains for each unit of cost, which shrink as the gains do."""

    def __init__(self, inner: Objective, costs: Floats) -> None:
        self._inner, self._costs = inner, costs
        self.slack, self.chunk, self.pool = inner.slack / costs.min(), inner.chunk, inner.pool

    def gains(self, items: Ints) -> Floats:
        return self._inner.gains(items) / self._costs[items]

    def estimates(self, items: Ints) -> Floats:
        return self._inner.estimates(items) / self._costs[items]

    def add(self, item: int) -> None:
        self._inner.add(item)

    def copy(self) -> Self:
        return type(self)(self._inner.copy(), self._costs)


class Custom(Objective):
    """The user's function. It is never asked about the empty set, whose value is 0."""

    monotone = False
    chunk = pool = 1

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

    def copy(self) -> Self:
        return copy.copy(self)

    def _evaluate(self, subset: tuple[int, ...]) -> float:
        value: object = self._function(self._items, np.array(subset, dtype=np.intp))
        if not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(
                f"a custom function must return one finite number, but it gave {value!r} "
                f"for a subset of size {len(subset)}."
            )
        return float(value)
