"""A response matrix from a CSV or ARFF file."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.data.arff_header import looks_like_arff
from wekarank.data.bundled import locate
from wekarank.data.dataset import Dataset
from wekarank.data.formats import format_by_name
from wekarank.data.numerals import number_text
from wekarank.data.reading import read
from wekarank.data.text_source import open_text
from wekarank.data.wording import shown
from wekarank.irt import _cells
from wekarank.irt._responses import Responses
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, counted, note, warn
from wekarank.support.files import PathLike

#: Classifiers are usually fewer than instances, so this many times more rows raises a doubt.
_TALL = 3
_HEAD_CHARACTERS = 2**16


def read_responses(path: PathLike, *, transpose: bool = False, **options: Any) -> Responses:
    """Read a table of 0 and 1 with a row for each respondent and a column for each item.

    The first or last column may hold the rows' names. With ``transpose``, the rows are the
    items. ``options`` are those of `wekarank.read`.
    """
    return _responses_in(*_read_table(path, options), transpose)


def read_unless_data_set(path: PathLike, **options: Any) -> Responses | None:
    """`read_responses`, or None for a file that has attributes and a class."""
    table, notes = _read_table(path, options)
    return None if _cells.looks_like_a_data_set(table) else _responses_in(table, notes, False)


def _read_table(path: PathLike, options: dict[str, Any]) -> tuple[Dataset, list[Warning | str]]:
    """The reader's notes are held back, since they hold only if this reading is the one used."""
    file = locate(path)
    options = {**options, "class_attribute": None}
    if not _is_arff(file, options.get("encoding")):
        # pandas and R write the respondents' names in a column that has no heading.
        options.setdefault("keep_index", True)
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        table = read(file, **options)
    if "header_line" not in options and file.is_file() and _cells.opens_with_item_numbers(table):
        return _read_table(file, {**options, "header_line": 1})
    return table, [held.message for held in notes]


def _is_arff(file: Path, encoding: str | None) -> bool:
    """By name, or else by content. A pipe cannot be looked into first, and counts as CSV."""
    if (named := format_by_name(file)) or not file.is_file():
        return named == "arff"
    with open_text(file, encoding) as source:
        return looks_like_arff(source.head(_HEAD_CHARACTERS))


def _responses_in(table: Dataset, notes: list[Warning | str], transpose: bool) -> Responses:
    for message in notes:
        warnings.warn(message, stacklevel=3)
    if (table.weights != 1).any():
        warn("the rows have weights, which item response theory does not use.")
    names_at = _cells.name_column(table)
    names = [] if names_at is None else [_text(table, row, names_at) for row in range(len(table))]
    table = _cells.without_column(table, names_at)
    answers = _cells.cell_numbers(table)
    _check_answers(answers, table)
    if not transpose and len(table) > _TALL * table.n_attributes > 0:
        note(
            f"{table.source}: took the {len(table):,} rows for respondents. If they are the "
            "items, add --transpose."
        )
    try:
        if transpose:
            return Responses(answers.T == 1, table.names, names)
        return Responses(answers == 1, names, table.names)
    except InputError as error:
        other_way = "leave out" if transpose else "add"
        hint = f" If rows and columns are swapped, {other_way} --transpose." * (answers.size > 1)
        raise InputError(error.message + hint, table.source) from error


def _text(table: Dataset, row: int, column: int) -> str:
    """A cell as the file has it. A row without a name goes by its number."""
    value, attribute = float(table.values[row, column]), table.attributes[column]
    if np.isnan(value):
        return str(row + 1)
    return attribute.labels[int(value)] if attribute.has_labels else number_text(value)


def _check_answers(answers: Floats, table: Dataset) -> None:
    faults = np.argwhere(~_cells.are_answers(answers))
    if not len(faults):
        return
    row, column = map(int, faults[0])
    found = "no answer" if np.isnan(table.values[row, column]) else shown(_text(table, row, column))
    others = f" and {counted(len(faults) - 1, 'other')}" if len(faults) > 1 else ""
    raise InputError(
        f"row {row + 1} has {found} for {shown(table.names[column])}, but a response matrix holds "
        f"only 0 (wrong) and 1 (right). Correct this cell{others}, or leave columns out with "
        "--ignore. If this is a data set for learners to classify, add --panel.",
        table.source,
    )
