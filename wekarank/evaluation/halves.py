"""Halves of the data to train on, with the other half drawn into calibration and test rows."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wekarank.bridge.folds import stratified_folds
from wekarank.cascade.splits import Splitting
from wekarank.data.dataset import Dataset
from wekarank.evaluation.list_lengths import random_halves
from wekarank.ranker.calibration import whole_values
from wekarank.ranker.thresholds import rows_needed
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import warn

DRAWS = 200


@dataclass(frozen=True)
class Half:
    """``draws`` × the rows of ``test`` says which of them calibrate."""

    train: Dataset
    test: Dataset
    draws: Bools


def halves_of(data: Dataset, how: Splitting, count: int, confidence: float) -> Iterator[Half]:
    """Those with enough calibration rows. The user's own folds do not say how to halve rows."""
    if how.splitter is not None:
        return
    labelled, needed = data.take(data.y >= 0), rows_needed(confidence)
    features, is_any_tried = how.features(labelled), False
    halve = _at_random if how.split_column is None else _by_column
    for train, test, draws in itertools.islice(halve(labelled, how), count):
        if len(draws := draws[draws.sum(axis=1) >= needed]):
            is_any_tried = True
            yield Half(features.take(train), features.take(test), draws)
    if count and not is_any_tried:
        lack = (
            f"so {4 * needed:,} rows in all, and there are {labelled.n_rows:,}"
            if labelled.n_rows < 4 * needed
            else f"and {how.split_column!r} has too few values to set them apart from the others"
        )
        warn(
            f"held-out calibration was not tried: a confidence of {confidence:g} needs "
            f"{needed:,} calibration rows, {lack}."
        )


def _at_random(data: Dataset, how: Splitting) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Weka's two folds for this seed, then for the next seeds."""
    seed = (how.seed or 0) % 2**63
    for step in itertools.count():
        for train, test in stratified_folds(data, 2, (seed + step) % 2**63):
            yield train, test, random_halves(len(test), DRAWS, np.random.default_rng(seed))


def _by_column(data: Dataset, how: Splitting) -> Iterator[tuple[Ints, Ints, Bools]]:
    """Equal values stay together. Time allows one way only: train, then calibrate, then test."""
    values, in_order = how.column(data), how.split_kind.is_ordered
    random = np.random.default_rng((how.seed or 0) % 2**63)
    while True:
        is_test = whole_values(values, len(values) // 2, in_order, random)
        rest = values[is_test]
        is_tested = np.array(
            [
                whole_values(rest, len(rest) // 2, in_order, random)
                for _ in range(1 if in_order else DRAWS)
            ]
        )
        yield np.flatnonzero(~is_test), np.flatnonzero(is_test), ~is_tested[is_tested.any(axis=1)]
        if in_order:
            return
