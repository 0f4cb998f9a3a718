"""A fitted reduction."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.matching import match
from wekarank.support.arrays import Ints
from wekarank.support.errors import counted


class Step(NamedTuple):
    """A search's best subset so far: its fitness, its size and the rows that it keeps."""

    fitness: float
    n_attributes: int
    n_rows: int


@dataclass(frozen=True, eq=False, repr=False)
class Bireduct:
    """The attributes and rows that `find_bireduct` kept.

    Attributes
    ----------
    data
        The input.
    attributes
        The kept columns of ``data``, 0-based and rising. The class is not among them.
    rows
        The kept rows of ``data``, 0-based and rising.
    settings
        The keyword arguments that give this result again, with the defaults filled in.
    history
        ``(fitness, n_attributes, n_rows)`` of the search's best subset at the start and after
        each iteration, before the finishing steps. Empty for SFRIFS.
    """

    data: Dataset
    attributes: Ints
    rows: Ints
    settings: Mapping[str, Any]
    history: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        self.attributes.flags.writeable = False
        self.rows.flags.writeable = False

    def __repr__(self) -> str:
        attributes = counted(len(self.data.feature_indices), "attribute")
        rows = counted(self.data.n_rows, "row")
        return f"<Bireduct: {len(self.attributes):,} of {attributes}, {len(self.rows):,} of {rows}>"

    @property
    def names(self) -> tuple[str, ...]:
        """The names of `attributes`."""
        return tuple(self.data.attributes[index].name for index in self.attributes)

    @property
    def dropped_rows(self) -> Ints:
        """The likely outliers: 0-based rows that have a class and were not kept."""
        return np.setdiff1d(np.flatnonzero(self.data.y != NO_CLASS), self.rows)

    @cached_property
    def reduced(self) -> Dataset:
        """The kept rows, with the kept attributes and the class in their first order."""
        assert self.data.class_index is not None
        return self.data.select(sorted([*self.attributes, self.data.class_index])).take(self.rows)

    def transform(self, new: Dataset) -> Dataset:
        """All rows of ``new``, with exactly the attributes of `reduced`.

        Attributes and labels are matched by name. ``new`` needs only the kept attributes; if it
        lacks the class, the class is missing in every row.
        """
        return match(new, self.reduced)
