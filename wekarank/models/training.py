"""From data and settings to a fitted cascade."""

import math
from typing import Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.models.fitted import FittedCascade, Recipe
from wekarank.models.learners import choose_learner
from wekarank.models.reduction import parse_reduction
from wekarank.ranking import conformal
from wekarank.ranking.rules import DEFAULT_K, MODES, Mode, list_length
from wekarank.ranking.sources import Eviction, check_static_size
from wekarank.support.checks import one_of, share, whole_number
from wekarank.support.errors import InputError
from wekarank.support.progress import Progress, no_progress, part_of

DEFAULT_CALIBRATION_SHARE = 0.25


def train_cascade(
    learner: Any,
    data: Dataset,
    k: int | None = None,
    *,
    mode: Mode = "dynamic",
    eviction: Eviction | None = None,
    confidence: float | None = None,
    calibration_share: float = DEFAULT_CALIBRATION_SHARE,
    reduce: str | None = None,
    seed: int = 1,
    labels: Any = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> FittedCascade:
    """See `wekarank.CascadeRanker` for the settings, and `choose_learner` for ``labels``."""
    one_of("mode", mode, MODES)
    seed = whole_number("seed", seed, 0)
    data.require_two_classes()
    default_k = DEFAULT_K if confidence is None else conformal.DEFAULT_DEPTH
    k = list_length(k, len(data.classes), data.source, default_k)
    if mode == "static":
        check_static_size(len(data.classes), k)
    reduction = None if reduce is None else parse_reduction(reduce)

    training, held_out = data, data.take([])
    if confidence is not None:
        confidence = share("confidence", confidence)
        training, held_out = _hold_out(data, confidence, calibration_share, seed)
    base = choose_learner(learner, labels)
    if reduction is not None:
        rows, columns = reduction.fit(training, seed)
        training, held_out = training.take(rows).select(columns), held_out.select(columns)

    recipe = Recipe(k, mode, eviction or Eviction(), reduction.text if reduction else None, seed)
    cascade = FittedCascade(base, data.take([]), training, recipe)
    steps = 1 if confidence is None else 2
    cascade.prepare(jobs, part_of(progress, 0, steps))
    if confidence is not None:
        cascade.calibrate(held_out, confidence, jobs, part_of(progress, 1, steps))
    return cascade


def _hold_out(data: Dataset, confidence: float, part: float, seed: int) -> tuple[Dataset, Dataset]:
    """Training and calibration rows. The guarantee needs a plain random draw, not a stratified."""
    labelled = np.flatnonzero(data.y >= 0)
    count = min(math.ceil(share("calibration_share", part) * len(labelled)), len(labelled) - 1)
    if count < (needed := conformal.rows_needed(confidence)):
        raise InputError(
            f"a confidence of {confidence:g} needs at least {needed:,} calibration rows, and "
            f"{part:.0%} of {len(labelled):,} rows is {count:,}. Add rows, lower the confidence, "
            "or raise --calibration-share.",
            data.source,
        )
    is_held_out = np.zeros(data.n_rows, dtype=bool)
    is_held_out[np.random.default_rng(seed).choice(labelled, count, replace=False)] = True
    return data.take(~is_held_out), data.take(is_held_out)
