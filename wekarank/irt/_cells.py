"""What a table's cells mean as answers, and whether it is a response matrix at all."""

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.numerals import plain_number
from wekarank.support.arrays import Bools, Floats

#: A first column of numbers holds names only under one of these headings.
_NAME_HEADINGS = {
    *("", "unnamed: 0", "...1", "index", "id", "name"),
    *("respondent", "person", "learner", "classifier", "model", "item", "instance", "row"),
}
#: Ratings from 0 to 10 have this many distinct values. Measurements have more.
_FEW_VALUES = 11
_MOST_NUMBERED_CLASSES = 30
_EVIDENCE_ROWS = 1000


def cell_numbers(table: Dataset) -> Floats:
    """Each cell's number, with 1 for true, 0 for false, and NaN for other text."""
    numbers = table.dense().copy()
    for index, attribute in enumerate(table.attributes):
        if attribute.has_labels:
            codes = np.nan_to_num(numbers[:, index], nan=-1).astype(np.intp)
            numbers[:, index] = np.append(_label_numbers(attribute), np.nan)[codes]
    return numbers


def are_answers(numbers: Floats) -> Bools:
    answers: Bools = (numbers == 0) | (numbers == 1)
    return answers


def name_column(table: Dataset) -> int | None:
    """The first or last column, if it holds names and not answers."""
    for index in (0, table.n_attributes - 1):
        column = table.select([index])
        answers = are_answers(cell_numbers(column))
        headed = index == 0 and table.names[0].strip().lower() in _NAME_HEADINGS
        # pandas numbers two rows 0 and 1.
        if headed and (len(table) <= 2 or not answers.all()):
            return index
        is_text = table.attributes[index].has_labels and not answers.any()
        if is_text and len(_distinct(column.dense())) == len(table):
            return index
    return None


def without_column(table: Dataset, column: int | None) -> Dataset:
    return table.select(index for index in range(table.n_attributes) if index != column)


def opens_with_item_numbers(table: Dataset) -> bool:
    """Whether a CSV header such as ``1,2,3`` has been read as the first row."""
    if table.names[0] != "column1" or len(table) < 2:
        return False
    # pandas and R leave the corner above the names empty, and no row of answers rises after it.
    has_corner = bool(np.isnan(table.take([0]).dense()[0, 0]))
    answers = without_column(table, 0 if has_corner else name_column(table))
    first, second = cell_numbers(answers.take([0, 1]))
    rising = len(first) > 1 and (np.diff(first) > 0).all()
    return bool(
        rising
        and (has_corner or not are_answers(first).all())
        and (are_answers(second) | np.isnan(second)).all()
        and are_answers(second).any()
    )


def looks_like_a_data_set(table: Dataset) -> bool:
    """Whether the last column is a class beside attributes, as no faulty matrix would have."""
    names_at = name_column(table)
    if names_at == table.n_attributes - 1:
        return False
    table = without_column(table, names_at)
    *features, target = table.attributes
    if _holds_words(target):
        # A table of nothing but yes and no is a matrix that needs recoding.
        recurs = len(table) > len(target.labels) > 1
        return recurs and any(not set(other.labels) & set(target.labels) for other in features)
    if 2 * sum(map(_holds_words, features)) > len(features):
        return True
    return _has_numbered_classes(cell_numbers(table.take(np.arange(len(table))[:_EVIDENCE_ROWS])))


def _holds_words(attribute: Attribute) -> bool:
    return bool(attribute.labels) and bool(np.isnan(_label_numbers(attribute)).all())


def _has_numbered_classes(numbers: Floats) -> bool:
    features, classes = numbers[:, :-1], _distinct(numbers[:, -1])
    if (classes % 1).any() or len(classes) > min(_MOST_NUMBERED_CLASSES, len(numbers) / 2):
        return False
    if 2 * are_answers(features).sum() <= features.size:
        return len(_distinct(features)) > _FEW_VALUES
    # Beside columns of 0 and 1, a single measurement may well be the respondents' totals.
    others = features.T[~are_answers(features).all(axis=0)]
    return sum(len(_distinct(column)) > _FEW_VALUES for column in others) > 1


def _distinct(values: Floats) -> Floats:
    return np.unique(values[~np.isnan(values)])


def _label_numbers(attribute: Attribute) -> Floats:
    truth = {"true": 1.0, "false": 0.0}
    labels = (label.strip().lower() for label in attribute.labels)
    return np.array([truth.get(label, plain_number(label)) for label in labels], dtype=float)
