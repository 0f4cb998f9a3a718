"""Rows' weights that are too small to learn from.

Learners take a weight for that many rows, so weights that add up to 1 are one row to them.
"""

from dataclasses import replace

from wekarank.data.dataset import Dataset
from wekarank.support.errors import InputError, note, place_of

#: At this mean weight, J48's default of two rows in a leaf has become eight.
_SMALL_WEIGHT = 0.25


def weight_unit(data: Dataset) -> float:
    """The weight that is to count as one row: 1, or else a small mean of those above 0."""
    if not len(weights := data.weights[data.weights > 0]) and data.n_rows:
        raise InputError(
            "every row's weight is zero, so there is nothing to learn. Remove the weights.",
            data.source,
        )
    # By way of the largest, so that equal weights become exactly 1.
    mean = float(weights.max() * (weights / weights.max()).mean()) if len(weights) else 1.0
    if mean >= _SMALL_WEIGHT:
        return 1.0
    note(f"{place_of(data.source)}scaled the rows' weights from a mean of {mean:.3g} to 1.")
    return mean


def scaled(data: Dataset, unit: float | None = None) -> Dataset:
    """The rows with their weights in this unit, by default their own `weight_unit`."""
    unit = unit or weight_unit(data)
    return data if unit == 1 else replace(data, weights=data.weights / unit)
