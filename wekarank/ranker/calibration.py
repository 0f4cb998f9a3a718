"""The thresholds behind a promise, and the rows that set them: held out, given, or in folds."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wekarank.cascade.learner import Learner
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import class_weights
from wekarank.cascade.out_of_fold import Entrant, joined_rankings, out_of_fold
from wekarank.cascade.splits import Splitting
from wekarank.data.copies import HARMLESS_COPIES, kept_together, originals
from wekarank.data.dataset import Dataset
from wekarank.data.matching import join, match, without_new_classes
from wekarank.data.splitting import Pair
from wekarank.ranker.recipe import DEFAULT_FOLDS, Recipe
from wekarank.ranker.thresholds import after_a_strike, fit_thresholds, require_rows, rows_needed
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import InputError, argument, shown


@dataclass(frozen=True, eq=False)
class Answers:
    """What models said of rows that they had not seen, up to each row's ``actual`` class.

    That is enough to score the rows for any confidence, and for any k that needs no more levels.
    A class that the training data lacks is -1, and is never listed. ``folds`` is how many gave
    the answers, if they were cross-validated.
    """

    ranking: Ranking
    actual: Ints
    folds: int | None = None

    @property
    def depth(self) -> int:
        return int(self.ranking.certainties.shape[1])

    def blurred(self) -> Self:
        """With equal probabilities for the classes behind each row's own, which change no score.

        From all of a smooth learner's probabilities, the row's values could be worked out.
        """
        probabilities, rows = self.ranking.probabilities, np.arange(len(self.actual))
        own = np.where(
            self.actual >= 0, probabilities[rows, self.actual], probabilities.max(axis=1)
        )
        is_behind = probabilities < own[:, None]
        mean = (probabilities * is_behind).sum(axis=1) / np.maximum(is_behind.sum(axis=1), 1)
        blurred = np.where(is_behind, mean[:, None], probabilities)
        return replace(self, ranking=replace(self.ranking, probabilities=blurred))


@dataclass(frozen=True, eq=False)
class Calibration:
    """A promise, with what it rests on.

    Attributes
    ----------
    thresholds
        One for each class.
    data
        The rows that were held out or given; none after cross-validation.
    """

    confidence: float
    per_class: bool
    thresholds: Floats
    data: Dataset
    answers: Answers

    @classmethod
    def of(
        cls, answers: Answers, data: Dataset, recipe: Recipe, k: int, class_weights: Floats
    ) -> Self:
        """Raises `InputError` if the recipe's confidence cannot be promised."""
        confidence, per_class, n_classes = recipe.confidence, recipe.per_class, len(class_weights)
        assert confidence is not None
        scores = recipe.rated(answers.ranking, class_weights, k).scores(answers.actual)
        thresholds = fit_thresholds(
            scores, answers.actual, class_weights > 0, confidence, per_class=per_class
        )
        if not per_class and not thresholds.any():
            way_out = (
                f"a larger {argument('k')} (up to {n_classes}), a lower confidence or a "
                "better learner"
                if k < n_classes
                else "a lower confidence, or training rows of the classes that are missing"
            )
            raise InputError(
                f"a confidence of {confidence:g} is out of reach with k = {k}: lists that long "
                f"hold the class of {(scores > 0).sum():,} of the {len(scores):,} calibration "
                f"rows. Give {way_out}."
            )
        return cls(confidence, per_class, thresholds, data, answers)

    def after_misses(self, count: int, recipe: Recipe, k: int, class_weights: Floats) -> Floats:
        """The thresholds for rows whose first ``count`` classes were wrong, and are excluded.

        They come from the calibration rows of which that is true, and are 0 if those are too few.
        """
        ranking, actual, method = self.answers.ranking, self.answers.actual, recipe.method_kind
        longest = np.zeros(len(class_weights))
        if self.answers.depth < method.depth(count + 1):
            return longest
        wrong = method.order(ranking, class_weights, count)
        is_miss = (wrong != actual[:, None]).all(axis=1) | (actual < 0)
        if is_miss.sum() < rows_needed(self.confidence):
            return longest
        excluded = (wrong[:, :, None] == np.arange(len(class_weights))).any(axis=1)
        rated = recipe.rated(after_a_strike(ranking, count, k), class_weights, k, excluded)
        scores, has_rows = rated.scores(actual)[is_miss], class_weights > 0
        found = fit_thresholds(
            scores, actual[is_miss], has_rows, self.confidence, per_class=self.per_class
        )
        # Equal ratings must pass, though `Answers.blurred` may change a last bit.
        return found * (1 - 1e-9)

    @cached_property
    def threshold(self) -> float:
        """The lowest of any class's."""
        return float(self.thresholds.min())

    @property
    def n_rows(self) -> int:
        return len(self.answers.actual)

    @property
    def class_counts(self) -> Ints:
        actual = self.answers.actual
        return np.bincount(actual[actual >= 0], minlength=len(self.thresholds))

    @property
    def is_promised(self) -> Bools:
        """Whether the promise holds for each class by itself."""
        return np.asarray((self.class_counts >= rows_needed(self.confidence)) & self.per_class)

    @property
    def pooled_classes(self) -> list[str]:
        """With a promise by class, the classes that have too few rows for their own."""
        if not self.per_class:
            return []
        return [self.data.classes[at] for at in np.flatnonzero(~self.is_promised)]


def held_out_rows(data: Dataset, recipe: Recipe) -> tuple[Ints, Ints]:
    """The rows that train, and those that calibrate, whose copies do neither.

    It is a plain random draw, as the guarantee needs; or whole groups; or the latest rows.
    """
    assert recipe.confidence is not None
    how = recipe.splitting_of(data)
    original = originals(how.features(data))
    labelled = np.flatnonzero((data.y >= 0) & (original == np.arange(data.n_rows)))
    count = min(math.ceil(recipe.calibration_share * len(labelled)), len(labelled) - 1)
    random = np.random.default_rng(recipe.random_state)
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
    if is_held_out.sum() < (needed := rows_needed(recipe.confidence)):
        cv = argument("calibration", "cv")
        kind = "rows" if len(labelled) == (data.y >= 0).sum() else "rows that are no copies"
        raise InputError(
            f"a confidence of {recipe.confidence:g} needs at least {needed:,} calibration rows, "
            f"and {recipe.calibration_share:.0%} of {len(labelled):,} {kind} is "
            f"{is_held_out.sum():,}. Add rows, lower the confidence, raise "
            f"{argument('calibration_share')}, or use all rows with {cv}.",
            data.source,
        )
    return np.flatnonzero(~is_held_out[original]), np.flatnonzero(is_held_out)


def whole_values(values: Floats, count: int, latest: bool, random: np.random.Generator) -> Bools:
    """All rows of random values, or of the latest, until there are ``count``. One value is left."""
    distinct, sizes = np.unique(values, return_counts=True)
    order = np.arange(len(distinct))[::-1] if latest else random.permutation(len(distinct))
    enough = int(np.searchsorted(sizes[order].cumsum(), count)) + 1
    return np.isin(values, distinct[order[: min(enough, len(distinct) - 1)]])


def given_rows(rows: Dataset, training: Dataset) -> Dataset:
    """Those that have a class, with ``training``'s attributes. A new class becomes missing.

    They are the user's choice, so copies go only if so many are of training rows as to matter.
    """
    rows = match(rows, training, new_classes=True)
    rows = rows.take(rows.y >= 0)
    original = originals(join([training, rows]))[training.n_rows :] - training.n_rows
    if (original < 0).sum() > HARMLESS_COPIES * rows.n_rows:
        rows = rows.take(original == np.arange(rows.n_rows))
        if not rows.n_rows:
            raise InputError("every row of calibration_data is a training row. Give other rows.")
    return without_new_classes(rows, training)


def cross_validated_answers(learner: Learner, data: Dataset, recipe: Recipe, depth: int) -> Answers:
    """Of every row that has a class, from the models of its fold."""
    assert recipe.confidence is not None
    how = _within_reach(recipe.splitting_of(data), data)
    pairs = _folds(data, how, recipe.confidence)
    folds = out_of_fold(
        [Entrant(learner, depth)],
        how.features(data),
        pairs,
        len(pairs),
        reduce=recipe.reduction,
        seed=recipe.random_state,
    )
    ranking = joined_rankings(
        for_a_larger_model(learner, fold.rankings[0], class_weights(data, fold.trained_rows))
        for fold in folds
    )
    return Answers(ranking, data.y[np.concatenate([test for _, test in pairs])], how.folds)


def for_a_larger_model(learner: Learner, ranking: Ranking, weights: Floats) -> Ranking:
    """A fold's answers, rating no class higher than a model of more rows would on the same votes.

    IBk adds 1/n to every class's votes, so its many tied ratings all sink a little as n grows. A
    threshold on such a tie would lose all its rows, so that share is taken out again. ``weights``
    are the classes' training weights, for all rows or for each.
    """
    if "weka.classifiers.lazy.IBk" not in learner.command:
        return ranking
    probabilities, certainties = ranking.probabilities, ranking.certainties
    n_classes, depth = probabilities.shape[1], certainties.shape[1]
    weights = np.broadcast_to(weights, probabilities.shape)
    listed = np.take_along_axis(weights, ranking.lists[:, :depth], axis=1)
    left = np.maximum(weights.sum(axis=1, keepdims=True) - listed.cumsum(axis=1) + listed, 1)
    certainties = certainties + ((n_classes - np.arange(depth)) * certainties - 1) / left
    lowered = probabilities + (n_classes * probabilities - 1) / left[:, :1]
    return Ranking(ranking.lists, lowered.clip(0, probabilities), certainties.clip(0, 1))


def _within_reach(how: Splitting, data: Dataset) -> Splitting:
    """The default number of folds is cut to what the rows, the groups or the times allow."""
    if how.folds != DEFAULT_FOLDS:
        return how
    most = len(np.unique(how.column(data))) if how.columns else int((data.y >= 0).sum())
    return how if most < 2 else replace(how, folds=min(how.folds, most - how.split_kind.is_ordered))


def _folds(data: Dataset, how: Splitting, confidence: float) -> list[Pair]:
    """Training rows, and the test rows that have a class. Copies go with their originals."""
    if how.split == "given" and how.splitter is None:
        raise InputError(
            "this model was calibrated on folds of your own, which a model file does not keep. "
            "Fit it again from Python, with those folds."
        )
    labelled = ((train, test[data.y[test] >= 0]) for train, test in how.pairs(data)[0])
    pairs = kept_together(labelled, originals(how.features(data)))
    # Refuse too few rows before the work.
    require_rows(sum(len(test) for _, test in pairs), confidence)
    tested = np.concatenate([test for _, test in pairs])
    if len(np.unique(tested)) < len(tested):
        raise InputError(
            "folds tests some rows more than once, which would count them as more evidence than "
            "they are. Use a splitter that tests each row once, such as KFold."
        )
    return pairs
