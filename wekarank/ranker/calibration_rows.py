"""Which rows set the thresholds: a part that is held out, the user's own, or each in its fold."""

import math

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.matching import join, match, without_new_classes
from wekarank.data.splitting import Pair
from wekarank.ranker import conformal
from wekarank.ranker.recipe import Recipe
from wekarank.support.arrays import Bools, Floats
from wekarank.support.errors import InputError, argument, shown


def held_out_rows(data: Dataset, recipe: Recipe) -> Bools:
    """A plain random draw, as the guarantee needs; or whole groups; or the latest rows."""
    assert recipe.confidence is not None
    labelled, how = np.flatnonzero(data.y >= 0), recipe.splitting
    count = min(math.ceil(recipe.calibration_share * len(labelled)), len(labelled) - 1)
    random = np.random.default_rng(recipe.seed)
    is_held_out = np.zeros(data.n_rows, dtype=bool)
    if how.split_column is None:
        is_held_out[random.choice(labelled, count, replace=False)] = True
    else:
        values = how.column(data)[labelled]
        if values.min() == values.max():
            raise InputError(
                f"{shown(str(how.split_column))} has one value, so no rows can be held out from "
                "the others. Choose another column.",
                data.source,
            )
        is_held_out[labelled] = whole_values(values, count, how.split_kind.is_ordered, random)
    if is_held_out.sum() < (needed := conformal.rows_needed(recipe.confidence)):
        cv = argument("calibration", "cv")
        raise InputError(
            f"a confidence of {recipe.confidence:g} needs at least {needed:,} calibration rows, "
            f"and {recipe.calibration_share:.0%} of {len(labelled):,} rows is "
            f"{is_held_out.sum():,}. Add rows, lower the confidence, raise "
            f"{argument('calibration_share')}, or use all rows with {cv}.",
            data.source,
        )
    return is_held_out


def rejoined(training: Dataset, held_out: Dataset, seed: int) -> Dataset:
    """Format 1's two parts in their first order, by making the same draw again.

    Rows without a class, which no learner uses, come last.
    """
    joined = join([training, held_out])
    labelled, count = np.flatnonzero(joined.y >= 0), held_out.n_rows
    is_held_out = np.zeros(len(labelled), dtype=bool)
    is_held_out[np.random.default_rng(seed).choice(len(labelled), count, replace=False)] = True
    order = np.empty_like(labelled)
    order[np.argsort(is_held_out, kind="stable")] = labelled
    return joined.take(np.concatenate([order, np.flatnonzero(joined.y < 0)]))


def whole_values(values: Floats, count: int, latest: bool, random: np.random.Generator) -> Bools:
    """All rows of random values, or of the latest, until there are ``count``. One value is left."""
    distinct, sizes = np.unique(values, return_counts=True)
    order = np.arange(len(distinct))[::-1] if latest else random.permutation(len(distinct))
    enough = int(np.searchsorted(sizes[order].cumsum(), count)) + 1
    return np.isin(values, distinct[order[: min(enough, len(distinct) - 1)]])


def given_rows(rows: Dataset, training: Dataset) -> Dataset:
    """Those that have a class, with ``training``'s attributes. A new class becomes missing."""
    rows = match(rows, training, new_classes=True)
    return without_new_classes(rows.take(rows.y >= 0), training)


def calibration_folds(data: Dataset, recipe: Recipe) -> list[Pair]:
    """Training rows, and the test rows that have a class."""
    assert recipe.confidence is not None
    how = recipe.splitting
    if how.split == "given" and how.splitter is None:
        raise InputError(
            "this model was calibrated on folds of your own, which a model file does not keep. "
            "Fit it again from Python."
        )
    pairs = [(train, test[data.y[test] >= 0]) for train, test in how.pairs(data)[0]]
    tested = np.concatenate([test for _, test in pairs])
    if len(np.unique(tested)) < len(tested):
        raise InputError(
            "folds tests some rows more than once, which would count them as more evidence than "
            "they are. Use a splitter that tests each row once, such as KFold."
        )
    # Refuse too few rows before the work.
    conformal.threshold(np.ones(len(tested)), recipe.confidence)
    return [(train, test) for train, test in pairs if len(test)]
