"""Liu and Pan's comparison of bireduct methods (their section 3), with honest cross-validation."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeVar

import numpy as np

from wekarank.bireduct import Bireduct, find_bireducts, predict_vqnn
from wekarank.bridge.folds import check_folds, stratified_folds
from wekarank.bridge.learner import WekaLearner
from wekarank.cascade.out_of_fold import Entrant, Fold, out_of_fold
from wekarank.data.columns import class_option
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.data.io.text_source import table_name
from wekarank.data.splitting import Pair
from wekarank.replications.bireduct.report import (
    GREEDY,
    LEARNERS,
    LONG_RUN,
    SEARCHES,
    BireductReplication,
    Convergence,
    Study,
    Variant,
    VariantResult,
    methods,
)
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike
from wekarank.support.run import Progress, running, stage, unreported

SIMILARITIES = ("sim1", "sim2", "sim3")
EPSILONS = (0.1, 0.2, 0.3)

_CONVERGENCE_RUNS = 5

_Score = TypeVar("_Score")


@running()
def replicate_bireduct(
    datasets: Sequence[Dataset | PathLike],
    *,
    similarities: Iterable[str] = SIMILARITIES,
    epsilons: Iterable[float] = EPSILONS,
    folds: int = 10,
    seed: int = 1,
    progress: Progress | None = None,
) -> BireductReplication:
    """Every method, similarity and epsilon, judged by J48, JRip, PART and VQNN.

    Each variant is cross-validated twice: reducing inside each training fold, and optimistically,
    on data that was reduced first.

    Parameters
    ----------
    datasets
        Each a `Dataset`, a frame, a path or a bundled set's name.
    similarities, epsilons
        The settings of `wekarank.bireduct.find_bireduct` to try.
    folds, seed
        For Weka's stratified folds. The searches use the same seed.
    progress
        Called with the work done and the total.

    Returns
    -------
    BireductReplication
        The ``claims`` with their verdicts, and the ``studies`` of each set.

    Raises
    ------
    InputError
        Before any work, if a set or a setting cannot be used.
    """
    sets = [as_dataset(data) for data in datasets]
    similarities, epsilons = sorted(set(similarities)), sorted(set(epsilons))
    if not (sets and similarities and epsilons):
        raise InputError("give at least one data set, one similarity and one epsilon.")
    variants = [
        Variant(name, similarity, epsilon)
        for similarity in similarities
        for name, epsilon in methods(epsilons)
    ]
    for data in sets:
        _check(data, folds, [_settings(variant, seed) for variant in variants])
    plotted = Variant("PSOBR", similarities[-1], epsilons[len(epsilons) // 2])
    classifiers = _Classifiers(folds, seed)
    studies = []
    for index, (name, data) in enumerate(zip(_names(sets), sets, strict=True)):
        with running(progress=progress), stage(index, len(sets)):
            studies.append(_study(name, data, variants, plotted, classifiers))
    return BireductReplication(similarities, epsilons, folds, seed, studies)


class _Classifiers:
    """The paper's four classifiers, with Weka's defaults and folds."""

    def __init__(self, folds: int, seed: int) -> None:
        self.folds = folds
        self.seed = seed
        self._weka = [Entrant(WekaLearner(name)) for name in LEARNERS[:-1]]

    def pairs(self, data: Dataset) -> list[Pair]:
        """Fewer folds are used where a reduction leaves too few rows."""
        return list(stratified_folds(data, min(self.folds, data.n_rows), self.seed))

    def accuracies(self, data: Dataset) -> dict[str, float]:
        """Plain cross-validation, weighted as Weka's is. NaN where one row cannot be split."""
        if data.n_rows < 2:
            return dict.fromkeys(LEARNERS, np.nan)
        return _percentages(self._correct_by_fold(data, self.pairs(data)), data)

    def correct_after(self, data: Dataset, pair: Pair, bireduct: Bireduct) -> Floats:
        """As `_correct`, for one pair whose training rows have this bireduct."""
        assert data.class_index is not None
        train, test = pair
        kept = data.select(sorted([*bireduct.attributes, data.class_index]))
        return self._correct_by_fold(kept, [(train[bireduct.rows], test)])[0]

    def _correct_by_fold(self, data: Dataset, pairs: Sequence[Pair]) -> list[Floats]:
        # With no attribute left, VQNN's pick of the majority stands for all four.
        entrants = self._weka if data.feature_indices else []
        with unreported():
            return [_correct(data, fold) for fold in out_of_fold(entrants, data, pairs, len(pairs))]


def _correct(data: Dataset, fold: Fold) -> Floats:
    """For each learner, the weight of the fold's test rows that it gets right."""
    test = data.take(fold.test)
    by_vqnn = predict_vqnn(data.take(fold.train), test)
    by_weka = [ranking.lists[:, 0] for ranking in fold.rankings]
    picks = np.array([*by_weka, by_vqnn] if by_weka else [by_vqnn] * len(LEARNERS))
    return np.asarray(((picks == test.y) & (test.y != NO_CLASS)) @ test.weights)


def _check(data: Dataset, folds: int, all_settings: Sequence[dict[str, Any]]) -> None:
    """Refuse now what would otherwise stop the run after minutes of work."""
    find_bireducts(data, all_settings)
    check_folds(data, folds)
    if np.sort(data.class_counts)[-2] < 2:
        raise InputError(
            "cross-validation needs two classes with at least two rows each. Add rows, or choose "
            f"another class with {class_option()}.",
            data.source,
        )


def _names(datasets: Sequence[Dataset]) -> list[str]:
    """Files' names without their endings, numbered where they repeat."""
    names: list[str] = []
    for data in datasets:
        stem = table_name(data.source) if data.source else data.relation
        spellings = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
        names.append(next(name for name in spellings if name not in names))
    return names


def _settings(variant: Variant, seed: int, max_speed: int | None = None) -> dict[str, Any]:
    method, ranking = ("sfrifs", None) if variant.name == GREEDY else SEARCHES[variant.name]
    search = {"ranking": ranking, "local_search": False, "max_speed": max_speed, "seed": seed}
    return {"method": method, "similarity": variant.similarity, "epsilon": variant.epsilon} | search


def _study(
    name: str,
    data: Dataset,
    variants: Sequence[Variant],
    plotted: Variant,
    classifiers: _Classifiers,
) -> Study:
    settings = [_settings(variant, classifiers.seed) for variant in variants]
    unreduced = classifiers.accuracies(data)
    # Scales and bireducts come from each fold's training rows alone.
    correct = []
    for fold, pair in enumerate(classifiers.pairs(data)):
        with stage(0, 6, 4), stage(fold, classifiers.folds):
            bireducts = list(find_bireducts(data.take(pair[0]), settings))
        score = _once_each(partial(classifiers.correct_after, data, pair))
        correct.append([score(bireduct) for bireduct in bireducts])
    optimistic = _once_each(lambda bireduct: classifiers.accuracies(bireduct.reduced))
    outcomes = []
    with stage(4, 6):
        bireducts = list(find_bireducts(data, settings))
    for index, bireduct in enumerate(bireducts):
        sizes = len(bireduct.attributes), len(bireduct.rows)
        in_fold = _percentages([fold[index] for fold in correct], data)
        outcomes.append(VariantResult(variants[index], *sizes, in_fold, optimistic(bireduct)))
    sizes = len(data.feature_indices), int(data.class_counts.sum())
    with stage(5, 6):
        convergence = _convergence(data, plotted, classifiers.seed)
    return Study(name, *sizes, unreduced, outcomes, convergence)


def _convergence(data: Dataset, variant: Variant, seed: int) -> Convergence:
    assert variant.epsilon is not None
    width = len(data.feature_indices)
    speeds = sorted({max(1, width * sixths // 6) for sixths in (0, 1, 2, 4, 6)})
    seeds = range(seed, seed + _CONVERGENCE_RUNS)
    settings = [_settings(variant, each, speed) for speed in speeds for each in seeds]
    settings.append(_settings(variant, seed) | {"iterations": LONG_RUN})
    results = find_bireducts(data, settings)
    *curves, long_run = ([step.fitness for step in result.history] for result in results)
    means = np.reshape(curves, (len(speeds), len(seeds), -1)).mean(axis=1)
    fitness = dict(zip(speeds, means.tolist(), strict=True))
    return Convergence(variant.similarity, variant.epsilon, len(seeds), fitness, long_run)


def _once_each(score: Callable[[Bireduct], _Score]) -> Callable[[Bireduct], _Score]:
    """Different variants often find the same bireduct, which need be scored only once."""
    known: dict[tuple[bytes, bytes], _Score] = {}

    def remembering(bireduct: Bireduct) -> _Score:
        key = bireduct.attributes.tobytes(), bireduct.rows.tobytes()
        if key not in known:
            known[key] = score(bireduct)
        return known[key]

    return remembering


def _percentages(correct_by_fold: Sequence[Floats], data: Dataset) -> dict[str, float]:
    correct, total = np.sum(correct_by_fold, axis=0), data.weights[data.y != NO_CLASS].sum()
    return dict(zip(LEARNERS, (100 * correct / (total or np.nan)).tolist(), strict=True))
