"""A response matrix from a file: what its cells mean as answers, and whether it is one at all."""

from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.bundled import locate
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import read
from wekarank.data.numerals import number_text, plain_number
from wekarank.irt._responses import Responses
from wekarank.support.arrays import Bools, Floats
from wekarank.support.errors import (
    InputError,
    argument,
    counted,
    either,
    marked_cause,
    shown,
    tell_held,
    warn,
    warnings_once,
)
from wekarank.support.files import PathLike

#: A first column of numbers holds names only under one of these headings.
_NAME_HEADINGS = {
    *("", "unnamed: 0", "...1", "index", "id", "name"),
    *("respondent", "person", "learner", "classifier", "model", "item", "instance", "row"),
}
#: Ratings from 0 to 10 have this many distinct values. Measurements have more.
_FEW_VALUES = 11
_MOST_NUMBERED_CLASSES = 30
_EVIDENCE_ROWS = 1000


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
    return None if _looks_like_a_data_set(table) else _responses_in(table, notes, False)


def _read_table(path: PathLike, options: dict[str, Any]) -> tuple[Dataset, Any]:
    """The reader's notes are held back, since they hold only if this reading is the one used."""
    file = locate(path)
    # pandas and R write the respondents' names in a column that has no heading.
    options = {"keep_index": True, **options, "class_attribute": None}
    with warnings_once(held=True) as notes:
        table = read(file, **options)
    if "header_line" not in options and file.is_file() and _opens_with_item_numbers(table):
        return _read_table(file, {**options, "header_line": 1})
    return table, notes


def _responses_in(table: Dataset, notes: Any, transpose: bool) -> Responses:
    tell_held(notes)
    if (table.weights != 1).any():
        warn("the rows have weights, which item response theory does not use.")
    names_at = _name_column(table)
    names = [] if names_at is None else [_text(table, row, names_at) for row in range(len(table))]
    table = _without_column(table, names_at)
    answers: Any = _cell_numbers(table)
    _check_answers(answers, table)
    flag = argument("transpose", True)
    try:
        if transpose:
            return Responses(answers.T, table.names, names)
        return Responses(answers, names, table.names)
    except InputError as error:
        message = marked_cause(error)
        if answers.size > 1:
            other_way = "leave out" if transpose else "add"
            message += f" If rows and columns are swapped, {other_way} {flag}."
        raise InputError(message, table.source) from error


def _text(table: Dataset, row: int, column: int) -> str:
    """A cell as the file has it. A row without a name goes by its number."""
    value, attribute = float(table.values[row, column]), table.attributes[column]
    if np.isnan(value):
        return str(row + 1)
    return attribute.labels[int(value)] if attribute.has_labels else number_text(value)


def _check_answers(answers: Floats, table: Dataset) -> None:
    faults = np.argwhere(~_are_answers(answers) & ~np.isnan(table.dense()))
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


def _cell_numbers(table: Dataset) -> Floats:
    """Each cell's number, with 1 for true, 0 for false, and NaN for other text."""
    numbers = table.dense().copy()
    for index, attribute in enumerate(table.attributes):
        if attribute.has_labels:
            codes = np.nan_to_num(numbers[:, index], nan=-1).astype(np.intp)
            numbers[:, index] = np.append(_label_numbers(attribute), np.nan)[codes]
    return numbers


def _are_answers(numbers: Floats) -> Bools:
    answers: Bools = (numbers == 0) | (numbers == 1)
    return answers


def _name_column(table: Dataset) -> int | None:
    """The first or last column, if it holds names and not answers."""
    for index in (0, table.n_attributes - 1):
        column = table.select([index])
        answers = _are_answers(_cell_numbers(column))
        headed = index == 0 and table.names[0].strip().lower() in _NAME_HEADINGS
        # pandas numbers two rows 0 and 1.
        if headed and (len(table) <= 2 or not answers.all()):
            return index
        is_text = table.attributes[index].has_labels and not answers.any()
        if is_text and len(_distinct(column.dense())) == len(table):
            return index
    return None


def _without_column(table: Dataset, column: int | None) -> Dataset:
    return table.select(index for index in range(table.n_attributes) if index != column)


def _opens_with_item_numbers(table: Dataset) -> bool:
    """Whether a CSV header such as ``1,2,3`` has been read as the first row."""
    if table.names[0] != "column1" or len(table) < 2:
        return False
    # pandas and R leave the corner above the names empty, and no row of answers rises after it.
    has_corner = bool(np.isnan(table.take([0]).dense()[0, 0]))
    answers = _without_column(table, 0 if has_corner else _name_column(table))
    first, second = _cell_numbers(answers.take([0, 1]))
    rising = len(first) > 1 and (np.diff(first) > 0).all()
    return bool(
        rising
        and (has_corner or not _are_answers(first).all())
        and (_are_answers(second) | np.isnan(second)).all()
        and _are_answers(second).any()
    )


def _looks_like_a_data_set(table: Dataset) -> bool:
    """Whether the last column is a class beside attributes, as no faulty matrix would have."""
    names_at = _name_column(table)
    if names_at == table.n_attributes - 1:
        return False
    table = _without_column(table, names_at)
    *features, target = table.attributes
    if _holds_words(target):
        # A table of nothing but yes and no is a matrix that needs recoding.
        recurs = len(table) > len(target.labels) > 1
        return recurs and any(not set(other.labels) & set(target.labels) for other in features)
    if 2 * sum(map(_holds_words, features)) > len(features):
        return True
    return _has_numbered_classes(_cell_numbers(table.take(np.arange(len(table))[:_EVIDENCE_ROWS])))


def _holds_words(attribute: Attribute) -> bool:
    return bool(attribute.labels) and bool(np.isnan(_label_numbers(attribute)).all())


def _has_numbered_classes(numbers: Floats) -> bool:
    features, classes = numbers[:, :-1], _distinct(numbers[:, -1])
    if (classes % 1).any() or len(classes) > min(_MOST_NUMBERED_CLASSES, len(numbers) / 2):
        return False
    if 2 * _are_answers(features).sum() <= features.size:
        return len(_distinct(features)) > _FEW_VALUES
    # Beside columns of 0 and 1, a single measurement may well be the respondents' totals.
    others = features.T[~_are_answers(features).all(axis=0)]
    return sum(len(_distinct(column)) > _FEW_VALUES for column in others) > 1


def _distinct(values: Floats) -> Floats:
    return np.unique(values[~np.isnan(values)])


def _label_numbers(attribute: Attribute) -> Floats:
    truth = {"true": 1.0, "false": 0.0}
    labels = (label.strip().lower() for label in attribute.labels)
    return np.array([truth.get(label, plain_number(label)) for label in labels], dtype=float)
