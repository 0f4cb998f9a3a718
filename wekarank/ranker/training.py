"""From a recipe and rows to a trained ranker: who calibrates, any reduction, and the models."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from wekarank.cascade.learner import Learner, check_filters, choose_learner
from wekarank.cascade.model_cache import count_models
from wekarank.cascade.reductions import parse_reduction
from wekarank.cascade.text import as_matched_for, fit_words, needs_words
from wekarank.cascade.weights import scaled, weight_unit
from wekarank.data.dataset import Dataset
from wekarank.ranker.calibration import given_rows, held_out_rows
from wekarank.ranker.fitted import Caller, Origin, Ranker
from wekarank.ranker.recipe import Recipe
from wekarank.support.errors import InputError, argument, either, warn
from wekarank.support.run import stage, unreported


def trained(
    recipe: Recipe,
    data: Dataset,
    caller: Caller,
    calibration_data: Dataset | None = None,
    learner: Learner | None = None,
) -> Ranker:
    """Train and calibrate. ``learner`` is the recipe's, if it has been chosen before."""
    # Faults in the settings show before Java starts.
    k, splitting = recipe.length_for(data), recipe.splitting_of(data)
    if learner is None:
        learner = choose_learner(recipe.learner, caller.labels, filters=recipe.filters)
        check_filters(learner, splitting.features(data.take([])), data, splitting.option)

    if recipe.calibration is None:
        kind = recipe.calibration_kind if calibration_data is None else "holdout"
        recipe = replace(recipe, calibration=kind)
        caller = replace(caller, parameters={**caller.parameters, "calibration": None})
    takes_rows = recipe.confidence is not None and recipe.calibration != "cv"
    if calibration_data is not None and not takes_rows:
        raise InputError("calibration_data applies only with a confidence, and not with 'cv'.")
    data = as_matched_for(recipe.learner, data)
    given, data = data, scaled(data, unit := weight_unit(data))
    rows, held = np.arange(data.n_rows), np.arange(0)
    if holds_out := takes_rows and calibration_data is None:
        rows, held = held_out_rows(data, recipe)
    training = unreduced = splitting.features(data.take(rows) if holds_out else data)
    if recipe.reduction is not None:
        kept, columns = parse_reduction(recipe.reduction).fit(training, recipe.random_state)
        training, rows = training.take(kept).select(columns), rows[kept]
        check_filters(learner, training, unreduced, argument("reduce"))
    if calibration_data is None:
        held_out = data.take(held).select(map(data.index_of, training.names))
    else:
        held_out = given_rows(calibration_data, training)

    ranker = Ranker(
        recipe=recipe,
        k=k,
        learner=learner,
        caller=caller,
        header=data.take([]),
        data=training,
        words=fit_words([learner], training) if needs_words(learner, training) else None,
        origin=Origin(given, rows, held if calibration_data is None else None, unit),
        trained_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    )
    # Rough numbers of models, which only pace the progress.
    a_fold = 1 + len(data.classes) * (ranker.depth - 1)
    first = count_models(len(data.classes), ranker.depth) if recipe.mode == "static" else 1
    folds = (splitting.folds or 1) if recipe.calibration == "cv" else 1
    second = a_fold * folds * (recipe.confidence is not None)
    third = 10 * a_fold * recipe.warm
    whole = first + second + third
    with stage(0, whole, first):
        ranker.prepare()
    if recipe.confidence is not None:
        with stage(first, whole, second):
            ranker.calibrate(held_out)
    if recipe.warm:
        with stage(first + second, whole, third):
            _warm(ranker, data)
    return ranker


def _warm(ranker: Ranker, rows: Dataset) -> None:
    """Train the models that these rows reach, and the second ones even where lists end at once.

    Those answer when a row's first class is excluded.
    """
    dropped_before, calibration = ranker.models.evictions, ranker.calibration
    ranker.rank(rows, least_doubt=None if calibration is None else calibration.threshold)
    with unreported():
        ranker.rank(rows, 2)
    if dropped := ranker.models.evictions - dropped_before:
        warn(
            f"there was no room for all the models that the rows reach, and {dropped:,} were "
            f"dropped. To keep them, raise {argument('max_models')} or "
            f"{either('configure_java(heap=...)', argument('heap'))}."
        )
