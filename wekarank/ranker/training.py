"""From data and settings to a fitted cascade."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np

from wekarank.cascade.learner import Learner
from wekarank.cascade.learners import choose_learner
from wekarank.cascade.reductions import parse_reduction
from wekarank.cascade.splits import choose_folds
from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.metrics.lists import DEFAULT_K
from wekarank.ranker.calibrating import calibrate
from wekarank.ranker.calibration_rows import given_rows, held_out_rows
from wekarank.ranker.fitted import FittedCascade, Origin
from wekarank.ranker.recipe import Recipe
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, either, warn
from wekarank.support.progress import Progress, no_progress, part_of


def train_cascade(
    learner: Any,
    data: Dataset,
    k: int | None = None,
    *,
    filters: Any = None,
    labels: Any = None,
    seed: int = 1,
    folds: Any = 10,
    split: Mapping[str, Any] | None = None,
    calibration_data: Dataset | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> FittedCascade:
    """``settings`` are `Recipe`'s, and ``split`` holds ``group``, ``time`` and the like.

    See `wekarank.CascadeRanker` for their meaning, and `choose_learner` for ``labels``.
    """
    seed = whole_number(argument("random_state"), seed, 0)
    splitting = choose_folds(folds, seed % 2**63, columns=split)
    length = DEFAULT_K if k is None else k
    recipe = Recipe(length, seed=seed, k_is_default=k is None, splitting=splitting, **settings)
    # Faults in the settings show before Java starts.
    recipe = recipe.suited_to(data)
    base = choose_learner(learner, labels, filters=filters)
    return follow_recipe(base, data, recipe, calibration_data, jobs, progress)


def follow_recipe(
    learner: Learner,
    data: Dataset,
    recipe: Recipe,
    calibration_data: Dataset | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> FittedCascade:
    """Train and calibrate, with a recipe that is suited to this data."""
    is_promised = recipe.confidence is not None
    takes_rows = is_promised and recipe.calibration != "cv"
    if calibration_data is not None and not takes_rows:
        raise InputError("calibration_data applies only with a confidence, and not with 'cv'.")
    holds_out = takes_rows and calibration_data is None
    is_held_out = held_out_rows(data, recipe) if holds_out else np.zeros(data.n_rows, dtype=bool)

    rows = np.flatnonzero(~is_held_out)
    training = recipe.splitting.features(data.take(rows) if holds_out else data)
    if recipe.reduce is not None:
        kept, columns = parse_reduction(recipe.reduce).fit(training, recipe.seed)
        training, rows = training.take(kept).select(columns), rows[kept]
    origin = Origin(data, rows, np.flatnonzero(is_held_out) if calibration_data is None else None)
    cascade = FittedCascade(learner, data.take([]), training, recipe, origin=origin)
    if calibration_data is None:
        held_out = data.take(is_held_out).select(map(data.index_of, training.names))
    else:
        held_out = given_rows(calibration_data, training)

    cascade.trained_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    steps = 1 + is_promised + bool(recipe.warm)
    cascade.prepare(jobs, part_of(progress, 0, steps))
    if is_promised:
        calibrate(cascade, held_out, jobs, part_of(progress, 1, steps))
    if recipe.warm:
        _warm(cascade, match(data, training), jobs, part_of(progress, steps - 1, steps))
    return cascade


def _warm(cascade: FittedCascade, rows: Dataset, jobs: int | None, progress: Progress) -> None:
    """Train the models that these rows reach, and the second ones even where lists end at once.

    Those answer when a row's first class is excluded.
    """
    dropped_before = cascade.models.evictions
    cascade.rank(rows, None, jobs, progress, least_doubt=cascade.threshold)
    cascade.rank(rows, 2, jobs)
    if dropped := cascade.models.evictions - dropped_before:
        warn(
            f"there was no room for all the models that the rows reach, and {dropped:,} were "
            f"dropped. To keep them, raise {argument('max_models')} or "
            f"{either('configure_java(heap=...)', '--heap')}."
        )
