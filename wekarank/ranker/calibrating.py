"""Setting a trained ranker's thresholds, and setting them anew for another k or confidence."""

from dataclasses import replace

import numpy as np

from wekarank.bridge.fast_parts import disposable
from wekarank.cascade.learner import Learner
from wekarank.cascade.out_of_fold import Entrant, joined_rankings, out_of_fold
from wekarank.data.dataset import Dataset
from wekarank.metrics.lists import list_length
from wekarank.ranker.calibration import Answers, Calibration
from wekarank.ranker.calibration_rows import calibration_folds
from wekarank.ranker.fitted import FittedCascade
from wekarank.ranker.recipe import Recipe
from wekarank.support.checks import share
from wekarank.support.errors import InputError, argument
from wekarank.support.progress import Progress, no_progress
from wekarank.support.run import running


def calibrate(
    cascade: FittedCascade, held_out: Dataset, jobs: int | None, progress: Progress = no_progress
) -> None:
    """Give the cascade the calibration of its recipe. Cross-validation needs no ``held_out``."""
    recipe = cascade.recipe
    if recipe.calibration == "cv":
        assert cascade.origin is not None
        learner, rows = disposable(cascade.models.learner), cascade.origin.data
        with running(jobs, progress):
            answers = _cross_validated(learner, rows, recipe)
    else:
        ranking = cascade.rank(held_out, jobs=jobs, progress=progress, until_hit=True)
        answers = Answers(ranking, held_out.y)
    cascade.calibration = Calibration.of(answers, held_out, recipe, cascade.class_weights)


def adjusted(
    cascade: FittedCascade,
    k: int | None = None,
    confidence: float | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> FittedCascade:
    """The cascade as if trained with this k and confidence. It shares the models of the given one.

    The kept answers serve, unless the lists go deeper than they do.
    """
    recipe, calibration = cascade.recipe, cascade.calibration
    if k is not None:
        recipe = replace(recipe, k=list_length(k, len(cascade.classes)))
    if confidence is not None:
        setting = argument("confidence")
        if calibration is None:
            raise InputError(
                f"this model was trained without {setting}, so it has no calibration rows. Train "
                "it with any confidence; after that, ranking can choose another."
            )
        recipe = replace(recipe, confidence=share(setting, confidence))
    key = recipe.k, recipe.confidence
    if key == (cascade.recipe.k, cascade.recipe.confidence):
        return cascade
    if key not in cascade.variants:
        variant = cascade.with_recipe(recipe)
        if calibration is not None:
            answers, held_out = calibration.answers, calibration.data
            if answers is None or answers.depth < recipe.depth:
                calibrate(variant, held_out, jobs, progress)
            else:
                weights = cascade.class_weights
                variant.calibration = Calibration.of(answers, held_out, recipe, weights)
        cascade.variants[key] = variant
    return cascade.variants[key]


def _cross_validated(learner: Learner, data: Dataset, recipe: Recipe) -> Answers:
    pairs, data = calibration_folds(data, recipe), recipe.splitting.features(data)
    entrants = [Entrant(learner, recipe.depth)]
    folds = out_of_fold(entrants, data, pairs, len(pairs), reduce=recipe.reduce, seed=recipe.seed)
    tested = np.concatenate([test for _, test in pairs])
    return Answers(joined_rankings(fold.rankings[0] for fold in folds), data.y[tested])
