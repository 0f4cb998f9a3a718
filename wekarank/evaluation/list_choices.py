"""Trying every way in which a deployed ranker can set its lists' lengths."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean

import numpy as np

from wekarank.bridge.folds import stratified_folds
from wekarank.cascade.learner import Learner
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import CASCADE, class_weights, trained_learners
from wekarank.cascade.out_of_fold import Entrant, out_of_fold
from wekarank.cascade.splits import Splitting
from wekarank.data.copies import with_copies
from wekarank.data.dataset import Dataset
from wekarank.data.splitting import Pair
from wekarank.evaluation.list_lengths import ListTrial, run_trials, summarise_trials
from wekarank.evaluation.result import Evaluation
from wekarank.ranker.calibration import for_a_larger_model, whole_values
from wekarank.ranker.coverage import ClassCoverage, coverage_of_counts
from wekarank.ranker.recipe import CalibrationKind, Recipe, default_depth
from wekarank.ranker.thresholds import Rated, fit_thresholds, rows_needed, while_in_doubt
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import warn
from wekarank.support.run import stage

#: A length needs deeper models than a hit does, so lengths are measured on only so many rows.
LENGTH_ROWS = 500
#: How often the rows that a half leaves are drawn into calibration and test rows.
DRAWS = 200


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


@dataclass(frozen=True)
class Half:
    """``draws`` × the rows of ``test`` says which of them calibrate."""

    train: Dataset
    test: Dataset
    draws: Bools


@dataclass(eq=False)
class Candidate:
    """One choice's counts, over every time that it is calibrated and tested."""

    recipe: Recipe
    k: int
    classes: tuple[str, ...]
    has_rows: Bools
    _hits: list[Ints] = field(default_factory=list)
    _rows: list[Ints] = field(default_factory=list)
    _unreachable: list[bool] = field(default_factory=list)
    _pooled: list[int] = field(default_factory=list)
    _lengths: list[tuple[int, int]] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return self.recipe.method_kind.depth(self.k)

    def rated(self, ranking: Ranking, weights: Floats) -> Rated:
        return self.recipe.rated(ranking, weights, self.k)

    def calibrate(self, scores: Floats, actual: Ints, calibrates: Bools) -> Floats:
        """Each class's threshold, from some of the rows."""
        confidence, n_classes = self.recipe.confidence, len(self.classes)
        assert confidence is not None
        own, labels = scores[calibrates], actual[calibrates]
        per_class = self.recipe.per_class
        thresholds = fit_thresholds(own, labels, self.has_rows, confidence, per_class=per_class)
        if per_class:
            is_few = np.bincount(labels, minlength=n_classes) < rows_needed(confidence)
            self._pooled.append(int(is_few.sum()))
        self._unreachable.append(not thresholds.any())
        return thresholds

    def count_hits(self, scores: Floats, actual: Ints, thresholds: Floats, tested: Bools) -> None:
        n_classes = len(self.classes)
        is_hit = scores[tested] >= thresholds[actual[tested]]
        self._hits.append(np.bincount(actual[tested][is_hit], minlength=n_classes))
        self._rows.append(np.bincount(actual[tested], minlength=n_classes))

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
            recipe.calibration_kind,
            self.k,
            coverage=float(100 * hits.sum() / rows.sum()),
            mean_length=listed / measured,
            out_of_reach=100 * fmean(self._unreachable),
            pooled_classes=fmean(self._pooled) if self._pooled else None,
            coverage_by_class=by_class,
        )


def try_on_halves(
    learner: Learner,
    data: Dataset,
    original: Ints,
    result: Evaluation,
    confidence: float,
    count: int,
) -> tuple[list[Choice], dict[str, ListTrial] | None]:
    """Held-out calibration on up to ``count`` training halves, and the cascade's trials there."""
    candidates, outcomes, is_tried = _candidates(result, confidence, "holdout"), [], False
    for at, half in enumerate(_halves(data, original, result.settings, count, confidence)):
        with stage(at, count):
            rankings, is_tried = _try_on_half(learner, candidates, half), True
        for each, ranking in rankings.items():
            if each.recipe.method == CASCADE and not each.recipe.per_class:
                outcomes.append(run_trials(ranking, half.test.y, confidence, half.draws))
    choices = [each.choice() for each in candidates] if is_tried else []
    return choices, summarise_trials(outcomes) if outcomes else None


def try_on_folds(
    learner: Learner, data: Dataset, pairs: Iterable[Pair], result: Evaluation, confidence: float
) -> list[Choice]:
    """Cross-validated calibration: each fold is cut by the scores of the others, or of its past."""
    rounds = dict(_rounds(result, confidence))
    if not rounds:
        return []
    candidates, weights = _candidates(result, confidence, "cv"), class_weights(data)
    trained_weights = np.array([each.class_weights for each in result.fold_records])[
        result.fold - 1
    ]
    thresholds = {}
    for each in candidates:
        answers = result.answers[each.recipe.method]
        scores, for_calibration = (
            each.rated(ranking, weights).scores(result.actual)
            for ranking in (answers, for_a_larger_model(learner, answers, trained_weights))
        )
        for fold, (calibrates, tested) in rounds.items():
            thresholds[each, fold] = each.calibrate(for_calibration, result.actual, calibrates)
            each.count_hits(scores, result.actual, thresholds[each, fold], tested)

    measured, features = sorted(_last_folds(rounds)), result.settings.features(data)
    for fold, (train, test) in enumerate(pairs, start=1):
        if fold not in measured:
            continue
        lowest = {each: _lowest([thresholds[each, fold]]) for each in candidates}
        with stage(measured.index(fold), len(measured)):
            rankings = _rankings(learner, lowest, features.take(train), features.take(test))
        for each, ranking in rankings.items():
            each.count_lengths(
                each.rated(ranking, weights), thresholds[each, fold], data.y[test] >= 0
            )
    return [each.choice() for each in candidates]


def _candidates(
    result: Evaluation, confidence: float, calibration: CalibrationKind
) -> list[Candidate]:
    """Each method with one threshold, and with one for each class."""
    depth = result.settings.k
    has_rows = np.any([record.class_weights for record in result.fold_records], axis=0)
    return [
        Candidate(
            Recipe(
                method=method, confidence=confidence, per_class=per_class, calibration=calibration
            ),
            min(depth, default_depth(per_class)) if per_class else depth,
            result.classes,
            has_rows,
        )
        for per_class in (False, True)
        for method in result.answers
    ]


def _try_on_half(
    learner: Learner, candidates: list[Candidate], half: Half
) -> dict[Candidate, Ranking]:
    """Calibrate on each of the half's draws. Returns the rankings, as deep as those needed."""
    train, test, weights = half.train, half.test, class_weights(half.train)
    # Whole lists would need a model for nearly every row at the deep levels. So rows are followed
    # to their hits first, which shows how much further any draw's threshold would take them.
    with stage(0, 2):
        rankings = _rankings(learner, dict.fromkeys(candidates, np.inf), train, test)
    thresholds = {}
    for each, ranking in rankings.items():
        scores = each.rated(ranking, weights).scores(test.y)
        thresholds[each] = [each.calibrate(scores, test.y, draw) for draw in half.draws]
        for of_draw, draw in zip(thresholds[each], half.draws, strict=True):
            each.count_hits(scores, test.y, of_draw, ~draw)
    deep = {each: _lowest(thresholds[each]) for each in candidates if each.depth > 1}
    with stage(1, 2):
        rankings |= _rankings(learner, deep, train, test)
    for each, ranking in rankings.items():
        rated = each.rated(ranking, weights)
        for of_draw, draw in zip(thresholds[each], half.draws, strict=True):
            each.count_lengths(rated, of_draw, ~draw)
    return rankings


def _rankings(
    learner: Learner, lowest: Mapping[Candidate, float], train: Dataset, test: Dataset
) -> dict[Candidate, Ranking]:
    """Up to each row's class, and as far as any candidate's lowest threshold would list it."""
    learners, places = trained_learners(learner, [each.recipe.method for each in lowest])
    entrants = []
    for at, trained in enumerate(learners):
        wanted = [(each.depth, lowest[each]) for each in lowest if places[each.recipe.method] == at]
        depth = max(depth for depth, _ in wanted)
        entrants.append(Entrant(trained, depth, partial(_is_in_doubt, wanted)))
    pair = np.arange(train.n_rows), np.arange(test.n_rows)
    [fold] = out_of_fold(entrants, train, [pair], 1, test=test)
    return {each: fold.rankings[places[each.recipe.method]] for each in lowest}


def _is_in_doubt(wanted: list[tuple[int, float]], certainties: Floats, rows: Ints) -> Bools:
    """By the lowest threshold among those whose lists are longer than the places so far."""
    least = min(threshold for depth, threshold in wanted if depth > certainties.shape[1])
    return while_in_doubt(least)(certainties, rows)


def _rounds(result: Evaluation, confidence: float) -> Iterator[tuple[int, tuple[Bools, Bools]]]:
    """Each fold that can be tried, with its calibration and test rows."""
    if len(np.unique(result.rows)) < len(result.rows):
        return
    known, is_ordered = result.actual >= 0, result.settings.split_kind.is_ordered
    for fold in np.unique(result.fold[known]).tolist():
        calibrates = known & (result.fold < fold if is_ordered else result.fold != fold)
        if calibrates.sum() >= rows_needed(confidence):
            yield fold, (calibrates, known & (result.fold == fold))


def _last_folds(rounds: dict[int, tuple[Bools, Bools]]) -> list[int]:
    folds = sorted(rounds, reverse=True)
    sizes = np.cumsum([rounds[fold][1].sum() for fold in folds])
    return folds[: int(np.searchsorted(sizes, LENGTH_ROWS)) + 1]


def _lowest(thresholds: Sequence[Floats]) -> float:
    """A threshold of 0 lists every class, for which no row need be followed."""
    return float(min((each.min() for each in thresholds if each.any()), default=1))


def _halves(
    data: Dataset, original: Ints, how: Splitting, count: int, confidence: float
) -> Iterator[Half]:
    """Those with enough calibration rows. The user's own folds do not say how to halve rows."""
    if how.splitter is not None:
        return
    rows = np.flatnonzero((data.y >= 0) & (original == np.arange(data.n_rows)))
    labelled, needed = data.take(rows), rows_needed(confidence)
    features, is_any_tried = how.features(data), False
    halve = _at_random if how.split_column is None else _by_column
    for train, test, draws in itertools.islice(halve(labelled, how), count):
        if len(draws := draws[draws.sum(axis=1) >= needed]):
            is_any_tried = True
            yield Half(
                features.take(with_copies(rows[train], original)), features.take(rows[test]), draws
            )
    if not is_any_tried:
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
            random, size = np.random.default_rng(seed), len(test)
            draws = [random.permutation(size) < size // 2 for _ in range(DRAWS)]
            yield train, test, np.array(draws)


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
