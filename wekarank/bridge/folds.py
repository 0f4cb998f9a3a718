"""Weka's own folds and percentage split, as row numbers."""

import math
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wekarank.bridge.calls import java_call
from wekarank.bridge.instances import load_table
from wekarank.bridge.jvm import java_class
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, either

#: Every learner and run of a batch splits the same data.
_numbered: WeakKeyDictionary[Dataset, Any] = WeakKeyDictionary()


def check_folds(data: Dataset, folds: int) -> None:
    if whole_number(argument("folds"), folds, 2) > data.n_rows:
        raise InputError(
            f"{folds:,} folds need as many rows, and there are {data.n_rows:,}. "
            f"Use fewer folds{either('', ' with -x')}.",
            data.source,
        )


def check_seed(seed: int) -> int:
    return whole_number("seed", seed, -(2**63), 2**63 - 1)


def stratified_folds(
    data: Dataset, folds: int, seed: int, *, shuffle_training: bool = True
) -> Iterator[tuple[Ints, Ints]]:
    """Each fold's 0-based training and test rows, in the order that Weka would use them.

    ``Evaluation`` shuffles each fold's training rows again; the thesis's program did not.
    """
    check_folds(data, folds)
    numbered, random = _numbered_rows(data), _random(seed)
    with java_call():
        numbered.randomize(random)
        numbered.stratify(folds)
    for fold in range(folds):
        with java_call():
            train = numbered.trainCV(folds, fold, *([random] if shuffle_training else []))
            split = _row_numbers(train), _row_numbers(numbered.testCV(folds, fold))
        yield split


def percentage_split(
    data: Dataset, percentage: float, seed: int, *, preserve_order: bool = False
) -> tuple[Ints, Ints]:
    """Training and test rows as ``-split-percentage`` gives them: shuffled, not stratified."""
    if not 0 < percentage < 100:
        raise InputError(f"the split percentage must be between 0 and 100, not {percentage:g}.")
    size = math.floor(data.n_rows * percentage / 100 + 0.5)
    if not 0 < size < data.n_rows:
        raise InputError(
            f"{percentage:g}% of {data.n_rows:,} rows leaves none to "
            f"{'test' if size else 'train'} on. Choose another percentage.",
            data.source,
        )
    order = np.arange(data.n_rows)
    if not preserve_order:
        numbered = _numbered_rows(data)
        numbered.randomize(_random(seed))
        order = _row_numbers(numbered)
    return order[:size], order[size:]


def _numbered_rows(data: Dataset) -> Any:
    """Row numbers and classes alone: Weka's folds copy rows, and look at nothing but the class."""
    with java_call():
        if (rows := _numbered.get(data)) is None:
            values = np.column_stack([np.arange(data.n_rows), np.where(data.y < 0, np.nan, data.y)])
            attributes = (Attribute("row"), Attribute.nominal("class", data.classes))
            rows = _numbered[data] = load_table(Dataset(values, attributes, class_index=1)).subset()
        return java_class("weka.core.Instances")(rows)


def _random(seed: int) -> Any:
    return java_class("java.util.Random")(check_seed(seed))


def _row_numbers(instances: Any) -> Ints:
    return np.array(instances.attributeToDoubleArray(0)).astype(np.intp)
