"""The right/wrong matrix, and the artificial respondents that anchor its scale."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import InputError, counted

REFERENCES = (
    "(always right)",
    "(always wrong)",
    "(majority class)",
    "(minority class)",
    "(random 1)",
    "(random 2)",
    "(random 3)",
)

#: Fitting needs about 16 bytes an answer, and a few kilobytes for each respondent and item.
MAX_ANSWERS = 100_000_000
MAX_SIDE = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """Which respondent answered which item correctly.

    Parameters
    ----------
    correct
        Respondents × items, each 0 or 1: an array, nested lists or a pandas frame.
    respondents, items
        Their names. A frame brings its own; otherwise they are numbered from 1.
    """

    correct: Bools
    respondents: Sequence[str] = ()
    items: Sequence[str] = ()

    def __post_init__(self) -> None:
        cells = _as_table(self.correct)
        for field, axis, size in zip(
            ("respondents", "items"), ("index", "columns"), cells.shape, strict=True
        ):
            names = _names(getattr(self, field), getattr(self.correct, axis, None), size)
            if len(names) != size:
                raise InputError(f"{counted(len(names), 'name')} cannot name {size:,} {field}.")
            object.__setattr__(self, field, names)
        object.__setattr__(self, "correct", self._as_booleans(cells))

    def __repr__(self) -> str:
        return f"<Responses: {len(self.respondents)} respondents, {len(self.items)} items>"

    @property
    def is_reference(self) -> Bools:
        """Which respondents are artificial. They are known by name, which survives a file."""
        return np.array([name in REFERENCES for name in self.respondents])

    def _as_booleans(self, cells: Any) -> Bools:
        if cells.dtype == object:
            # pandas' NA refuses comparison, so it is replaced first.
            plain = np.frompyfunc(lambda cell: cell if np.isscalar(cell) else np.nan, 1, 1)
            cells = plain(cells)
        correct: Bools = cells == 1
        faults = np.argwhere(~correct & (cells != 0))
        if len(faults):
            row, column = faults[0]
            raise InputError(
                f"respondent {self.respondents[row]!r} has {_describe(cells.item(row, column))} "
                f"for item {self.items[column]!r}, and every answer must be 1 (right) or 0 "
                f"(wrong). Correct the {counted(len(faults), 'such cell')}."
            )
        correct.flags.writeable = False
        return correct


def _describe(cell: object) -> str:
    if cell != cell:
        return "no answer"
    return repr(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _as_table(matrix: Any) -> Any:
    if isinstance(matrix, str | os.PathLike):
        raise InputError("this is a name, not a matrix. Open it with read_responses.", matrix)
    try:
        cells = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    except ValueError as error:
        raise InputError("every respondent needs one answer for each item.") from error
    if cells.dtype.kind == "U":
        # numpy has turned the numbers into text too, which would hide the cell at fault.
        cells = np.array(matrix, dtype=object)
    if cells.ndim != 2:
        raise InputError(
            f"the responses must be a table of respondents × items, not of shape {cells.shape}."
        )
    if len(cells) < 2:
        raise InputError(
            f"there is {'only one' if len(cells) else 'no'} respondent, and difficulty comes from "
            "comparing at least two. Give one row for each respondent."
        )
    if not cells.shape[1]:
        raise InputError("there are no items. Give one column of 0 and 1 for each item.")
    if cells.size > MAX_ANSWERS or max(cells.shape) > MAX_SIDE:
        raise InputError(
            f"{len(cells):,} respondents × {cells.shape[1]:,} items pass the limit of {MAX_SIDE:,} "
            f"of either, or of {MAX_ANSWERS:,} answers. Use a sample."
        )
    return cells


def _names(given: Sequence[str], frame_axis: Any, size: int) -> tuple[str, ...]:
    if len(given):
        return tuple(map(str, given))
    if hasattr(frame_axis, "tolist") and frame_axis.tolist() != list(range(size)):
        return tuple(map(str, frame_axis))
    return tuple(map(str, range(1, size + 1)))


def reference_answers(y: Ints, seed: int) -> Bools:
    """The answers of `REFERENCES` to rows of these classes.

    Among classes of equal size, the first is the majority and the last the minority.
    """
    classes, counts = np.unique(y, return_counts=True)
    guesses = np.random.default_rng(seed).choice(classes, size=(3, len(y)))
    always = np.ones(len(y), dtype=bool)
    majority, minority = classes[np.argsort(-counts, kind="stable")[[0, -1]]]
    return np.vstack([always, ~always, y == majority, y == minority, guesses == y])
