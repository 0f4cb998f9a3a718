"""A bireduct, and how the search for it went."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wekarank.data.dataset import NO_CLASS, Dataset, from_state, to_state
from wekarank.data.io.reading import cut_to
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Ints
from wekarank.support.errors import counted
from wekarank.support.pickling import Pickled


class BestSoFar(NamedTuple):
    """A search's best subset so far: its fitness, its size and the rows that it keeps."""

    fitness: float
    n_attributes: int
    n_rows: int


class SeedResult(NamedTuple):
    """What the search with one seed kept: 0-based columns, and a number of rows."""

    seed: int
    attributes: tuple[int, ...]
    n_rows: int


@dataclass(frozen=True, eq=False, repr=False)
class Bireduct(Displayed, Pickled):
    """The attributes and rows that `find_bireduct` kept.

    Attributes
    ----------
    original
        The input.
    attributes
        The kept columns of the input, 0-based and rising. The class is not among them.
    rows
        The kept rows of the input, 0-based and rising.
    settings
        The keyword arguments that give this result again, with the defaults filled in.
    history
        ``(fitness, n_attributes, n_rows)`` of the search's best subset at the start and after
        each iteration and local move, before the finishing steps. Empty for SFRIFS.
    runs
        ``(seed, attributes, n_rows)`` of each seed's result, this one among them. Empty for SFRIFS.
    """

    _public_name = "wekarank.bireduct.Bireduct"

    original: Dataset
    attributes: Ints
    rows: Ints
    settings: Mapping[str, Any]
    history: tuple[BestSoFar, ...] = ()
    runs: tuple[SeedResult, ...] = ()

    def __post_init__(self) -> None:
        self.attributes.flags.writeable = False
        self.rows.flags.writeable = False

    def __repr__(self) -> str:
        attributes = counted(len(self.original.feature_indices), "attribute")
        rows = counted(self.original.n_rows, "row")
        return f"<Bireduct: {len(self.attributes):,} of {attributes}, {len(self.rows):,} of {rows}>"

    @property
    def frequencies(self) -> dict[str, float]:
        """For each attribute that any of `runs` kept, the share that did, most often first."""
        counts = Counter(sorted(index for run in self.runs for index in run.attributes))
        names = self.original.names
        return {names[at]: count / len(self.runs) for at, count in counts.most_common()}

    @property
    def last_improvement(self) -> int | None:
        """The last place in `history` with a better subset than the one before. None for SFRIFS."""
        return self.history.index(self.history[-1]) if self.history else None

    @property
    def converged(self) -> bool | None:
        """Whether a local search ended it, or its last third found nothing. None for SFRIFS.

        Another seed may still find a better result.
        """
        if self.last_improvement is None:
            return None
        settled = 3 * self.last_improvement <= 2 * self.settings["iterations"]
        return bool(settled or self.settings["local_search"])

    @property
    def names(self) -> tuple[str, ...]:
        """The names of `attributes`."""
        return tuple(self.original.attributes[index].name for index in self.attributes)

    @property
    def dropped_rows(self) -> Ints:
        """The likely outliers: 0-based rows that have a class and were not kept."""
        return np.setdiff1d(np.flatnonzero(self.original.y != NO_CLASS), self.rows)

    @cached_property
    def reduced(self) -> Dataset:
        """The kept rows, with the kept attributes and the class in their first order."""
        data = self.original
        assert data.class_index is not None
        return data.select(sorted([*self.attributes, data.class_index])).take(self.rows)

    def to_frame(self) -> Any:
        """The choice as a table. For the kept data, use ``reduced.to_frame()``.

        Returns
        -------
        pandas.DataFrame
            A row for each attribute but the class: its 0-based ``column``, its ``name``, whether
            it was ``kept``, and its ``frequency`` over the runs.
        """
        import pandas as pd

        from wekarank.bireduct.report import attribute_records

        return pd.DataFrame(attribute_records(self))

    def transform(self, new: Any) -> Any:
        """Cut other rows, such as a test set, to the kept attributes. No row is dropped.

        Parameters
        ----------
        new
            A `Dataset`, a frame or a file. Attributes and labels are matched by name. It needs
            only the kept attributes, and may lack the class.

        Returns
        -------
        Dataset or pandas.DataFrame
            A frame's own columns, or else a `Dataset` with exactly the attributes of `reduced`.

        Raises
        ------
        InputError
            If a kept attribute is absent or of another type.
        """
        return cut_to(new, self.reduced)

    def _state(self) -> dict[str, Any]:
        return {
            "original": to_state(self.original),
            "source": self.original.source,
            "attributes": self.attributes,
            "rows": self.rows,
            "settings": dict(self.settings),
            "history": [tuple(step) for step in self.history],
            "runs": [tuple(run) for run in self.runs],
        }

    def _take_state(self, state: dict[str, Any]) -> None:
        vars(self).update(
            original=replace(from_state(state["original"]), source=state["source"]),
            attributes=state["attributes"],
            rows=state["rows"],
            settings=state["settings"],
            history=tuple(map(BestSoFar._make, state["history"])),
            runs=tuple(map(SeedResult._make, state["runs"])),
        )
        self.__post_init__()

    def _report(self) -> Report:
        from wekarank.bireduct.report import bireduct_summary

        return bireduct_summary(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.bireduct.report import draw_bireduct

        draw_bireduct(self, axes)
