"""The right/wrong matrix, and the artificial respondents that anchor its scale."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Bools, Floats
from wekarank.support.errors import InputError, counted, some_of
from wekarank.support.frames import as_pandas

#: Fitting needs about 16 bytes an answer, and a few kilobytes for each respondent and item.
MAX_ANSWERS = 100_000_000
MAX_SIDE = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Responses(Displayed):
    """Which respondent answered which item correctly.

    Parameters
    ----------
    correct
        Respondents × items, each 0 or 1: an array, nested lists or a pandas frame. None, NaN or a
        mask marks a missing answer, which is then False here and in `answered`.
    respondents, items
        Their names. A frame brings its own; otherwise they are numbered from 1.

    Attributes
    ----------
    REFERENCES
        The names that mark a respondent as artificial.

    Raises
    ------
    InputError
        For any other value, a single respondent, or a respondent or item with no answer at all.
    """

    REFERENCES: ClassVar = (
        "(always right)",
        "(always wrong)",
        "(majority class)",
        "(minority class)",
        "(random 1)",
        "(random 2)",
        "(random 3)",
    )

    correct: Bools
    respondents: Sequence[str] = ()
    items: Sequence[str] = ()
    #: `answered`, or None where nothing is missing.
    _answered: Bools | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        cells = _as_table(given := as_pandas(self.correct))
        for noun, axis, size in zip(
            ("respondents", "items"), ("index", "columns"), cells.shape, strict=True
        ):
            names = _names(getattr(self, noun), getattr(given, axis, None), size)
            if len(names) != size:
                raise InputError(f"{counted(len(names), 'name')} cannot name {size:,} {noun}.")
            object.__setattr__(self, noun, names)
        correct, answered = self._as_booleans(cells)
        object.__setattr__(self, "correct", correct)
        if not answered.all():
            self._refuse_empty_lines(answered)
            object.__setattr__(self, "_answered", answered)

    def __repr__(self) -> str:
        return f"<Responses: {len(self.respondents)} respondents, {len(self.items)} items>"

    @property
    def answered(self) -> Bools:
        """Respondents × items: False where the answer is missing."""
        return np.broadcast_to(
            True if self._answered is None else self._answered, self.correct.shape
        )

    @property
    def accuracies(self) -> Floats:
        """Each respondent's right answers, in percent of those given."""
        return np.asarray(100 * (self.correct.sum(axis=1) / self.answered.sum(axis=1)))

    @property
    def is_reference(self) -> Bools:
        """Which respondents are artificial. They are known by name, which survives a file."""
        return np.array([name in self.REFERENCES for name in self.respondents])

    def to_frame(self) -> Any:
        """The answers as a table.

        Returns
        -------
        pandas.DataFrame
            1, 0 and NA, with a row for each respondent.
        """
        import pandas as pd

        frame = pd.DataFrame(self.correct, list(self.respondents), list(self.items), dtype="Int8")
        return frame.where(self.answered)

    def _refuse_empty_lines(self, answered: Bools) -> None:
        for axis, noun, names in ((1, "respondent", self.respondents), (0, "item", self.items)):
            if empty := list(compress(names, np.ravel(~answered.any(axis=axis)))):
                raise InputError(
                    f"there is no answer at all for {counted(len(empty), noun)}: {some_of(empty)}. "
                    "Leave out what has none."
                )

    def _as_booleans(self, cells: Any) -> tuple[Bools, Bools]:
        if cells.dtype == object:
            # pandas' NA refuses comparison, so it is replaced first.
            plain = np.frompyfunc(lambda cell: cell if np.isscalar(cell) else np.nan, 1, 1)
            cells = plain(cells)
        correct: Bools = cells == 1
        answered: Bools = cells == cells
        faults = np.argwhere(answered & ~correct & (cells != 0))
        if len(faults):
            row, column = faults[0]
            raise InputError(
                f"respondent {self.respondents[row]!r} has {_describe(cells.item(row, column))} "
                f"for item {self.items[column]!r}, and every answer must be 1 (right), 0 "
                f"(wrong) or missing. Correct the {counted(len(faults), 'such cell')}."
            )
        correct.flags.writeable = False
        return correct, answered

    def _report(self) -> Report:
        from wekarank.irt.report import responses_report

        return responses_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.irt.report import draw_responses

        draw_responses(self, axes)


def _describe(cell: object) -> str:
    return repr(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _as_table(matrix: Any) -> Any:
    if isinstance(matrix, str | os.PathLike):
        raise InputError("this is a name, not a matrix. Open it with read_responses.", matrix)
    if isinstance(matrix, np.ma.MaskedArray):
        matrix = matrix.tolist()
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
