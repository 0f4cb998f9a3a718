"""A response matrix from a CSV or ARFF file, and telling such a file from a data set."""

from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.numerals import number_text, plain_number
from wekarank.data.reading import read
from wekarank.data.wording import shown
from wekarank.irt._responses import Responses
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, counted, warn
from wekarank.support.files import PathLike

#: A first column of numbers holds names only under one of these headings.
_NAME_HEADINGS = {"id", "name", "respondent", "learner", "classifier", "model", "item", "row"}
#: Ratings and counts have few distinct values, and measurements have more than this.
_FEW_VALUES = 11
_MOST_NUMBERED_CLASSES = 30


def read_responses(path: PathLike, *, transpose: bool = False, **options: Any) -> Responses:
    """Read a table of 0 and 1 with a row for each respondent and a column for each item.

    One column may hold the rows' names. With ``transpose``, the rows are the items. ``options``
    are those of `wekarank.read`.
    """
    return responses_in(read_table(path, **options), transpose=transpose)


def read_table(path: PathLike, **options: Any) -> Dataset:
    options["class_attribute"] = None
    return read(path, **options)


def responses_in(table: Dataset, *, transpose: bool = False) -> Responses:
    names_at = _name_column(table)
    row_names = (
        () if names_at is None else [_text(table, row, names_at) for row in range(len(table))]
    )
    table = table.select(index for index in range(table.n_attributes) if index != names_at)
    answers = _numbers(table)
    _check_answers(answers, table)
    if (table.weights != 1).any():
        warn("the rows have weights, which item response theory does not use.")
    try:
        if transpose:
            return Responses(answers.T == 1, table.names, row_names)
        return Responses(answers == 1, row_names, table.names)
    except InputError as error:
        hint = " If its columns are the respondents, add --transpose." * (
            len(table) == 1 and not transpose
        )
        raise InputError(error.message + hint, table.source) from error


def looks_like_a_data_set(table: Dataset) -> bool:
    """Whether the last column is a class beside attributes, as no faulty matrix would have."""
    last = table.n_attributes - 1
    if last < 1 or _name_column(table) == last:
        return False
    target = table.attributes[last]
    if target.has_labels and np.isnan(_label_numbers(target)).all():
        # A table of nothing but yes and no is a matrix that needs recoding.
        return any(not set(other.labels) & set(target.labels) for other in table.attributes)
    sample = table.take(np.arange(min(len(table), 1000)))
    numbers = _numbers(sample)
    classes = _known(np.unique(numbers[:, last]))
    if (classes % 1).any() or len(classes) > min(_MOST_NUMBERED_CLASSES, len(sample) / 2):
        return False
    attributes = np.delete(numbers, [last], axis=1)
    mostly_answers = np.isin(_known(attributes), (0, 1)).sum() * 2 > len(_known(attributes))
    return not mostly_answers and len(_known(np.unique(attributes))) > _FEW_VALUES


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _label_numbers(attribute: Attribute) -> Floats:
    """What each label means as an answer: its number, 1 for true, 0 for false, or else NaN."""
    truth = {"true": 1.0, "false": 0.0}
    labels = (label.strip().lower() for label in attribute.labels)
    return np.array([truth.get(label, plain_number(label)) for label in labels], dtype=float)


def _numbers(table: Dataset) -> Floats:
    numbers = table.dense().copy()
    for index, attribute in enumerate(table.attributes):
        if attribute.has_labels:
            codes = np.nan_to_num(numbers[:, index], nan=-1).astype(np.intp)
            numbers[:, index] = np.append(_label_numbers(attribute), np.nan)[codes]
    return numbers


def _name_column(table: Dataset) -> int | None:
    """The first or last column, if it holds names and not answers."""
    if table.names and table.names[0].strip().lower() in _NAME_HEADINGS:
        return 0
    for index in (0, table.n_attributes - 1)[: table.n_attributes]:
        attribute = table.attributes[index]
        is_text = attribute.has_labels and not np.isin(_label_numbers(attribute), (0, 1)).any()
        if is_text and len(_known(np.unique(table.column(index)))) == len(table):
            return index
    return None


def _text(table: Dataset, row: int, column: int) -> str:
    value, attribute = float(table.values[row, column]), table.attributes[column]
    if np.isnan(value):
        return "?"
    return attribute.labels[int(value)] if attribute.has_labels else number_text(value)


def _check_answers(answers: Floats, table: Dataset) -> None:
    faults = np.argwhere((answers != 0) & (answers != 1))
    if not len(faults):
        return
    row, column = map(int, faults[0])
    found = "no answer" if np.isnan(table.values[row, column]) else shown(_text(table, row, column))
    others = f" So it is with {counted(len(faults) - 1, 'more cell')}." if len(faults) > 1 else ""
    raise InputError(
        f"row {row + 1} has {found} for {shown(table.names[column])}, but a response matrix holds "
        f"only 0 (wrong) and 1 (right).{others} Correct the values, or leave columns out with "
        "--ignore. If this is a data set for learners to classify, add --panel.",
        table.source,
    )
