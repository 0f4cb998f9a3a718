"""A response matrix from a CSV or ARFF file."""

import warnings
from typing import Any

import numpy as np

from wekarank.data.bundled import locate
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import read
from wekarank.data.numerals import number_text
from wekarank.irt import _cells
from wekarank.irt._responses import Responses
from wekarank.support.arrays import Floats
from wekarank.support.errors import (
    InputError,
    argument,
    counted,
    either,
    marked_cause,
    note,
    shown,
    warn,
)
from wekarank.support.files import PathLike

#: Classifiers are usually fewer than instances, so this many times more rows raises a doubt.
_TALL = 3


def read_responses(path: PathLike, *, transpose: bool = False, **options: Any) -> Responses:
    """Read a table of 0 and 1 with a row for each respondent and a column for each item.

    Parameters
    ----------
    path
        The first or last column may hold the rows' names. An empty cell is a missing answer.
    transpose
        Whether the rows are the items.
    **options
        Those of `wekarank.read`.

    Returns
    -------
    Responses

    Raises
    ------
    InputError
        If the file cannot be read, or a cell holds anything else.
    """
    return _responses_in(*_read_table(path, options), transpose)


def read_unless_data_set(path: PathLike, **options: Any) -> Responses | None:
    """`read_responses`, for a file that may instead be a data set with attributes and a class.

    Parameters
    ----------
    path, **options
        As for `read_responses`.

    Returns
    -------
    Responses or None
        None for a data set.

    Raises
    ------
    InputError
        If the file is neither.
    """
    table, notes = _read_table(path, options)
    return None if _cells.looks_like_a_data_set(table) else _responses_in(table, notes, False)


def _read_table(path: PathLike, options: dict[str, Any]) -> tuple[Dataset, list[Warning | str]]:
    """The reader's notes are held back, since they hold only if this reading is the one used."""
    file = locate(path)
    # pandas and R write the respondents' names in a column that has no heading.
    options = {"keep_index": True, **options, "class_attribute": None}
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        table = read(file, **options)
    if "header_line" not in options and file.is_file() and _cells.opens_with_item_numbers(table):
        return _read_table(file, {**options, "header_line": 1})
    return table, [held.message for held in notes]


def _responses_in(table: Dataset, notes: list[Warning | str], transpose: bool) -> Responses:
    for message in notes:
        warnings.warn(message, stacklevel=3)
    if (table.weights != 1).any():
        warn("the rows have weights, which item response theory does not use.")
    names_at = _cells.name_column(table)
    names = [] if names_at is None else [_text(table, row, names_at) for row in range(len(table))]
    table = _cells.without_column(table, names_at)
    answers: Any = _cells.cell_numbers(table)
    _check_answers(answers, table)
    flag = argument("transpose", True)
    if not transpose and len(table) > _TALL * table.n_attributes > 0:
        note(
            f"{table.source}: took the {len(table):,} rows for respondents. If they are the "
            f"items, add {flag}."
        )
    try:
        if transpose:
            return Responses(answers.T, table.names, names)
        return Responses(answers, names, table.names)
    except InputError as error:
        other_way = "leave out" if transpose else "add"
        hint = f" If rows and columns are swapped, {other_way} {flag}." * (answers.size > 1)
        raise InputError(marked_cause(error) + hint, table.source) from error


def _text(table: Dataset, row: int, column: int) -> str:
    """A cell as the file has it. A row without a name goes by its number."""
    value, attribute = float(table.values[row, column]), table.attributes[column]
    if np.isnan(value):
        return str(row + 1)
    return attribute.labels[int(value)] if attribute.has_labels else number_text(value)


def _check_answers(answers: Floats, table: Dataset) -> None:
    faults = np.argwhere(~_cells.are_answers(answers) & ~np.isnan(table.dense()))
    if not len(faults):
        return
    row, column = map(int, faults[0])
    found = shown(_text(table, row, column))
    others = f" and {counted(len(faults) - 1, 'other')}" if len(faults) > 1 else ""
    raise InputError(
        f"row {row + 1} has {found} for {shown(table.names[column])}, but a response matrix holds "
        f"only 0 (wrong) and 1 (right), or gaps. Correct this cell{others}, or leave columns out "
        f"with {argument('ignore')}. If this is a data set for learners to classify, "
        f"{either('use cross_validated_responses', 'add --panel')}.",
        table.source,
    )
