"""Trying every way in which a deployed ranker can set its lists' lengths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from wekarank.bridge.fast_parts import disposable
from wekarank.cascade.learner import Learner
from wekarank.cascade.loop import Ranking
from wekarank.data.dataset import Dataset
from wekarank.evaluation.halves import Half
from wekarank.evaluation.result import Evaluation
from wekarank.ranker import conformal
from wekarank.ranker.coverage import ClassCoverage, coverage_of_counts
from wekarank.ranker.fitted import FittedCascade, class_weights
from wekarank.ranker.ratings import Rated, rate
from wekarank.ranker.recipe import CalibrationKind, Recipe, default_depth
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.progress import Progress, counting

#: A length needs deeper models than a hit does, so lengths are measured on only so many rows.
LENGTH_ROWS = 500


@dataclass(frozen=True)
class Choice:
    """Settings of `CascadeRanker`, and what they gave on other rows. Rates are percentages.

    In ``out_of_reach`` percent of the trials the target could not be met within ``k``; these count
    as listing every class. ``pooled_classes`` is how many, on average, had too few calibration
    rows for a threshold of their own.
    """

    method: str
    per_class: bool
    calibration: CalibrationKind
    k: int
    coverage: float
    mean_length: float
    out_of_reach: float
    pooled_classes: float | None
    coverage_by_class: list[ClassCoverage]


class Models:
    """The methods trained on some rows. Those that can share their models do."""

    def __init__(self, learner: Learner, train: Dataset, jobs: int | None) -> None:
        self._learner, self._train, self._jobs = learner, train, jobs
        self._by_wrap: dict[object, FittedCascade] = {}
        self.class_weights = class_weights(train)

    def rank(self, recipe: Recipe, rows: Dataset, least_doubt: float | None = None) -> Ranking:
        """Up to each row's class, and as far as a threshold of ``least_doubt`` would list it."""
        if (wrap := recipe.method_kind.wrap) not in self._by_wrap:
            # Wrapped here, since a fast part goes on last; the default recipe wraps nothing.
            learner, train = disposable(wrap(self._learner)), self._train
            self._by_wrap[wrap] = FittedCascade(learner, train.take([]), train, Recipe(recipe.k))
        model = self._by_wrap[wrap].with_recipe(recipe)
        return model.rank(rows, None, self._jobs, until_hit=True, least_doubt=least_doubt)


@dataclass
class Trials:
    """One choice's counts, over every time that it is calibrated and tested."""

    recipe: Recipe
    classes: tuple[str, ...]
    has_rows: Bools
    _hits: list[Ints] = field(default_factory=list)
    _rows: list[Ints] = field(default_factory=list)
    _unreachable: list[bool] = field(default_factory=list)
    _pooled: list[int] = field(default_factory=list)
    _lengths: list[tuple[int, int]] = field(default_factory=list)

    def rated(self, ranking: Ranking, weights: Floats) -> Rated:
        recipe = self.recipe
        return rate(recipe.method_kind, ranking, weights, recipe.k, past_limit=recipe.per_class)

    def count_hits(self, scores: Floats, actual: Ints, calibrates: Bools, tested: Bools) -> Floats:
        """Calibrate on some rows and test on others. Returns each class's threshold."""
        confidence, n_classes = self.recipe.confidence, len(self.classes)
        assert confidence is not None
        own, labels = scores[calibrates], actual[calibrates]
        if self.recipe.per_class:
            thresholds = conformal.class_thresholds(own, labels, self.has_rows, confidence)
            is_few = np.bincount(labels, minlength=n_classes) < conformal.rows_needed(confidence)
            self._pooled.append(int(is_few.sum()))
        else:
            thresholds = np.full(n_classes, conformal.threshold(own, confidence))
        is_hit = scores[tested] >= thresholds[actual[tested]]
        self._hits.append(np.bincount(actual[tested][is_hit], minlength=n_classes))
        self._rows.append(np.bincount(actual[tested], minlength=n_classes))
        self._unreachable.append(not thresholds.any())
        return thresholds

    def count_lengths(self, rated: Rated, thresholds: Floats, tested: Bools) -> None:
        rows = int(tested.sum())
        listed = (
            rated.passes(thresholds)[tested].sum() if thresholds.any() else rows * len(self.classes)
        )
        self._lengths.append((int(listed), rows))

    def choice(self) -> Choice:
        recipe, hits, rows = self.recipe, np.sum(self._hits, axis=0), np.sum(self._rows, axis=0)
        listed, measured = np.sum(self._lengths, axis=0).tolist()
        # Draws test the same rows again and again, so a class's size is that of one of them.
        repeats = len(self._rows) if recipe.calibration == "holdout" else 1
        by_class = [
            replace(entry, rows=max(1, round(entry.rows / repeats)))
            for entry in coverage_of_counts(hits, rows, self.classes)
        ]
        return Choice(
            recipe.method,
            recipe.per_class,
            recipe.calibration,
            recipe.k,
            coverage=float(100 * hits.sum() / rows.sum()),
            mean_length=listed / measured,
            out_of_reach=100 * fmean(self._unreachable),
            pooled_classes=fmean(self._pooled) if self._pooled else None,
            coverage_by_class=by_class,
        )


def trials_for(result: Evaluation, confidence: float, calibration: CalibrationKind) -> list[Trials]:
    """Each method with one threshold, and with one for each class."""
    depth = result.settings.k
    has_rows = np.any([record.class_weights for record in result.fold_records], axis=0)
    return [
        Trials(
            Recipe(
                min(depth, default_depth(per_class)) if per_class else depth,
                method=method,
                confidence=confidence,
                per_class=per_class,
                calibration=calibration,
            ),
            result.classes,
            has_rows,
        )
        for per_class in (False, True)
        for method in result.methods
    ]


def try_on_half(trials: Trials, models: Models, half: Half) -> Ranking:
    """Calibrate on each of the half's draws. Returns the ranking, as deep as they needed."""
    test, weights = half.test, models.class_weights
    # Whole lists would need a model for nearly every row at the deep levels. So rows are followed
    # to their hits first, which shows how much further any draw's threshold would take them.
    ranking = models.rank(trials.recipe, test)
    scores = trials.rated(ranking, weights).scores(test.y)
    thresholds = [trials.count_hits(scores, test.y, draw, ~draw) for draw in half.draws]
    if trials.recipe.method_kind.is_deep:
        ranking = models.rank(trials.recipe, test, _lowest(thresholds))
    rated = trials.rated(ranking, weights)
    for each, draw in zip(thresholds, half.draws, strict=True):
        trials.count_lengths(rated, each, ~draw)
    return ranking


def try_on_folds(
    learner: Learner,
    data: Dataset,
    result: Evaluation,
    confidence: float,
    jobs: int | None,
    progress: Progress,
) -> list[Choice]:
    """Cross-validated calibration: each fold is cut by the scores of the others, or of its past."""
    rounds = dict(_rounds(result, confidence))
    if not rounds:
        return []
    every, weights = trials_for(result, confidence, "cv"), class_weights(data)
    thresholds = []
    for trials in every:
        scores = trials.rated(result.answers[trials.recipe.method], weights).scores(result.actual)
        thresholds.append(
            {fold: trials.count_hits(scores, result.actual, *rows) for fold, rows in rounds.items()}
        )

    measured = _last_folds(rounds)
    advance, features = counting(progress, len(measured)), result.settings.features(data)
    for fold, (train, test) in enumerate(result.settings.pairs(data)[0], start=1):
        if fold not in measured:
            continue
        models, rows = Models(learner, features.take(train), jobs), features.take(test)
        for trials, by_fold in zip(every, thresholds, strict=True):
            ranking = models.rank(trials.recipe, rows, _lowest([by_fold[fold]]))
            trials.count_lengths(trials.rated(ranking, weights), by_fold[fold], rows.y >= 0)
        advance()
    return [trials.choice() for trials in every]


def _rounds(result: Evaluation, confidence: float) -> Iterator[tuple[int, tuple[Bools, Bools]]]:
    """Each fold that can be tried, with its calibration and test rows."""
    if len(np.unique(result.rows)) < len(result.rows):
        return
    known, is_ordered = result.actual >= 0, result.settings.split_kind.is_ordered
    for fold in np.unique(result.fold[known]).tolist():
        calibrates = known & (result.fold < fold if is_ordered else result.fold != fold)
        if calibrates.sum() >= conformal.rows_needed(confidence):
            yield fold, (calibrates, known & (result.fold == fold))


def _last_folds(rounds: dict[int, tuple[Bools, Bools]]) -> list[int]:
    folds = sorted(rounds, reverse=True)
    sizes = np.cumsum([rounds[fold][1].sum() for fold in folds])
    return folds[: int(np.searchsorted(sizes, LENGTH_ROWS)) + 1]


def _lowest(thresholds: Sequence[Floats]) -> float:
    """A threshold of 0 lists every class, for which no row need be followed."""
    return float(min((each.min() for each in thresholds if each.any()), default=1))
