"""Which attributes speak for a class: those whose removal most lowers its probability."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Bools, Floats, Ints, slices

_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_SAMPLE_ROWS = 1000
_BLOCK_CELLS = 2**20
_TINY = 1e-300
#: A smaller fall in the log odds is rounding.
_LEAST_FALL = 1e-6


class Removal(NamedTuple):
    """The class's probability without this attribute, and the fall in its odds' natural log."""

    attribute: int
    probability: float
    fall: float


def typical_values(data: Dataset, rows: Ints) -> Floats:
    """Five values of each attribute, spread as in these rows; missing where they have none."""
    typical = np.full((len(_QUANTILES), data.n_attributes), np.nan)
    if not len(rows):
        return typical
    sample = data.take(np.random.default_rng(0).permutation(rows)[:_SAMPLE_ROWS])
    for block in slices(data.n_attributes, _BLOCK_CELLS // sample.n_rows):
        values = sample.values[:, block]
        # Missing values sort last.
        ordered = np.sort(values.toarray() if data.is_sparse else values, axis=0)
        places = (_QUANTILES[:, None] * (~np.isnan(ordered)).sum(axis=0)).astype(np.intp)
        typical[:, block] = np.take_along_axis(ordered, places, axis=0)
    # Each file has strings of its own.
    typical[:, [attribute.kind == "string" for attribute in data.attributes]] = np.nan
    return typical


def removals(
    predict: Callable[[Dataset], Floats], row: Dataset, label: int, rivals: Bools, typical: Floats
) -> list[Removal]:
    """The attributes of one row that speak for ``label`` against ``rivals``, strongest first.

    They are ordered by odds, which still tell them apart where all probabilities round to 1.
    """
    own = row.dense()[0]
    differs = (typical != own) & ~np.isnan(own)
    differs[:, row.class_index] = False
    trials, columns = np.nonzero(differs)
    if not len(columns):
        return []
    # Typical values repeat, and each change need be tried once.
    values = np.nan_to_num(typical[trials, columns], nan=np.inf)
    changes, repeats = np.unique(np.column_stack([columns, values]), axis=0, return_counts=True)
    columns, values = changes[:, 0].astype(np.intp), np.nan_to_num(changes[:, 1], posinf=np.nan)

    def sides(rows: Dataset) -> Floats:
        probabilities = predict(rows)
        return np.column_stack([probabilities[:, label], probabilities[:, rivals].sum(axis=1)])

    before = sides(row)
    after = (len(typical) - differs.sum(axis=0))[:, None] * before
    for block in slices(len(columns), _BLOCK_CELLS // row.n_attributes):
        changed = sides(_changed(row, columns[block], values[block]))
        np.add.at(after, columns[block], repeats[block, None] * changed)
    after /= len(typical)

    falls = _log_odds(before) - _log_odds(after)
    shares = after[:, 0] / np.maximum(after.sum(axis=1), _TINY)
    order = np.argsort(-falls, kind="stable")[: np.count_nonzero(falls > _LEAST_FALL)]
    return [Removal(at, float(shares[at]), float(falls[at])) for at in order.tolist()]


def _log_odds(sides: Floats) -> Floats:
    logs = np.log(np.maximum(sides, _TINY))
    return np.asarray(logs[:, 0] - logs[:, 1])


def _changed(row: Dataset, columns: Ints, values: Floats) -> Dataset:
    """Copies of the row, each with one value replaced."""
    copies = np.repeat(row.dense(), len(columns), axis=0)
    copies[np.arange(len(columns)), columns] = values
    matrix = type(row.values)(copies) if row.is_sparse else copies
    return replace(row, values=matrix, weights=np.repeat(row.weights, len(columns)))
