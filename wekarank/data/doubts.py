"""Warnings about tables that were read correctly, but may not be what the user means."""

import re

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.numerals import plain_number
from wekarank.data.wording import shown
from wekarank.support.errors import some_of, warn

_ENOUGH_ROWS = 20
_FEW_CLASSES = 10
_ID_NAME = re.compile(r"(?:.*[ _.])?(?i:id|index|row|no\.?|nr\.?)|.*[a-z]I[Dd]|#")


def doubt_last_as_class(data: Dataset, *, types_are_guessed: bool) -> None:
    """The class is the last attribute only because nobody said otherwise."""
    target, first = data.class_attribute, data.attributes[0]
    start = f"{data.source}: the class is the last attribute, {shown(target.name)}, which"
    was_numbers = (
        types_are_guessed
        and len(target.labels) > _FEW_CLASSES
        and all(plain_number(label) is not None for label in target.labels)
    )
    if (target.kind == "numeric" or was_numbers) and _could_be_class(data, 0):
        warn(
            f"{start} holds numbers, while the first, {shown(first.name)}, is nominal. "
            "If that is the class, use -c first."
        )
    elif data.n_rows >= _ENOUGH_ROWS and len(target.labels) > data.n_rows / 2 and types_are_guessed:
        warn(
            f"{start} has {len(target.labels):,} labels in {data.n_rows:,} rows. "
            "If it is not the class, choose another with -c."
        )


def doubt_ids(data: Dataset) -> None:
    """A learner can tell the class from a row's number whenever the file is sorted."""
    if data.n_rows < _ENOUGH_ROWS or data.class_index is None:
        return
    ids = [data.names[index] for index in data.feature_indices if _looks_like_id(data, index)]
    if ids:
        warn(
            f"{data.source}: every row has its own value of {some_of(ids)}. "
            "If that is an id, leave it out with --ignore."
        )


def _could_be_class(data: Dataset, index: int) -> bool:
    attribute = data.attributes[index]
    return attribute.kind == "nominal" and 1 < len(attribute.labels) < max(3, data.n_rows)


def _looks_like_id(data: Dataset, index: int) -> bool:
    attribute = data.attributes[index]
    if attribute.kind == "nominal":
        return len(attribute.labels) == data.n_rows
    if attribute.kind != "numeric" or not _ID_NAME.fullmatch(attribute.name[-100:]):
        return False
    column = data.column(index)
    return bool((np.floor(column) == column).all()) and len(np.unique(column)) == data.n_rows
