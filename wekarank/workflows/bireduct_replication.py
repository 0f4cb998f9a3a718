"""Liu and Pan's comparison of bireduct methods (their section 3), with honest cross-validation."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count

import numpy as np

from wekarank.bireduct import Bireduct, predict_vqnn
from wekarank.bireduct._distance import SIMILARITIES
from wekarank.bireduct._find import Reducer
from wekarank.bireduct._settings import Settings
from wekarank.bridge.folds import check_folds, stratified_folds
from wekarank.bridge.learner import WekaLearner
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.formats import table_name
from wekarank.reports.bireduct_results import (
    GREEDY,
    LEARNERS,
    SEARCHES,
    Convergence,
    Outcome,
    Replication,
    Study,
    Variant,
    methods,
)
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError
from wekarank.support.progress import Progress, no_progress, part_of

EPSILONS = (0.1, 0.2, 0.3)

_CONVERGENCE_RUNS = 5


def replicate_bireduct(
    datasets: Sequence[Dataset],
    *,
    similarities: Iterable[str] = SIMILARITIES,
    epsilons: Iterable[float] = EPSILONS,
    folds: int = 10,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Replication:
    """Every method, similarity and epsilon, judged by J48, JRip, PART and VQNN.

    Each variant is cross-validated twice: reducing inside each training fold, and optimistically,
    on data that was reduced first.
    """
    similarities, epsilons = sorted(set(similarities)), sorted(set(epsilons))
    if not (datasets and similarities and epsilons):
        raise InputError("give at least one data set, one similarity and one epsilon.")
    variants = [
        Variant(name, similarity, epsilon)
        for similarity in similarities
        for name, epsilon in methods(epsilons)
    ]
    for data in datasets:
        _check(data, folds, [_settings(variant, seed) for variant in variants])
    plotted = Variant("PSOBR", similarities[-1], epsilons[len(epsilons) // 2])
    panel = Panel(folds, seed)
    studies = [
        _study(name, data, variants, plotted, panel, part_of(progress, index, len(datasets)))
        for index, (name, data) in enumerate(zip(_names(datasets), datasets, strict=True))
    ]
    return Replication(similarities, epsilons, folds, seed, studies)


class Panel:
    """The paper's four classifiers, with Weka's defaults and folds."""

    def __init__(self, folds: int, seed: int) -> None:
        self.folds = folds
        self.seed = seed
        self._weka = [WekaLearner(name) for name in LEARNERS[:-1]]

    def splits(self, data: Dataset) -> list[tuple[Dataset, Dataset]]:
        """Fewer folds are used where a reduction leaves too few rows."""
        rows = stratified_folds(data, min(self.folds, data.n_rows), self.seed)
        return [(data.take(train), data.take(test)) for train, test in rows]

    def correct(self, train: Dataset, test: Dataset) -> Floats:
        """For each learner, the weight of the test rows that it gets right."""
        hits = np.array(self._predictions(train, test)) == test.y
        return np.asarray((hits & (test.y != NO_CLASS)) @ test.weights)

    def accuracies(self, data: Dataset, pulse: Callable[[], None]) -> dict[str, float]:
        """Plain cross-validation."""
        correct = np.zeros(len(LEARNERS))
        for train, test in self.splits(data) if data.n_rows > 1 else []:
            pulse()
            correct += self.correct(train, test)
        return _percentages(correct, data)

    def _predictions(self, train: Dataset, test: Dataset) -> list[Ints]:
        by_vqnn = predict_vqnn(train, test)
        if not train.feature_indices:
            return [by_vqnn] * len(LEARNERS)
        known, new = self._weka[0].load(train), self._weka[0].load(test, hide_class=True)
        models = (learner.train(known, np.arange(train.n_rows)) for learner in self._weka)
        return [*(model.predict(new, np.arange(test.n_rows))[0] for model in models), by_vqnn]


def _check(data: Dataset, folds: int, all_settings: Sequence[Settings]) -> None:
    """Refuse now what would otherwise stop the run after minutes of work."""
    Reducer(data)
    for settings in all_settings:
        settings.checked(len(data.feature_indices))
    check_folds(data, folds)
    if np.sort(data.class_counts)[-2] < 2:
        raise InputError(
            "cross-validation needs two classes with at least two rows each. Add rows, or choose "
            "another class with -c.",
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


def _settings(variant: Variant, seed: int, max_speed: int | None = None) -> Settings:
    method, ranking = ("sfrifs", None) if variant.name == GREEDY else SEARCHES[variant.name]
    return Settings(
        method, variant.similarity, variant.epsilon, ranking, max_speed=max_speed, seed=seed
    )


def _study(
    name: str,
    data: Dataset,
    variants: Sequence[Variant],
    plotted: Variant,
    panel: Panel,
    progress: Progress,
) -> Study:
    def folds_part(done: float, total: float) -> None:
        # The folds take about twice as long as the rest.
        progress(2 * done / total, 3)

    rest = part_of(progress, 2, 3)
    unreduced = panel.accuracies(data, lambda: folds_part(0, 1))
    in_fold = _in_fold(data, variants, panel, folds_part)
    reducer = Reducer(data)
    outcomes = []
    optimistic: dict[tuple[bytes, bytes], dict[str, float]] = {}
    for index, variant in enumerate(variants):
        part = part_of(rest, index, len(variants) + 1)
        result = reducer.find(_settings(variant, panel.seed), part_of(part, 0, 2))
        if (key := _key(result)) not in optimistic:
            optimistic[key] = panel.accuracies(result.reduced, partial(part, 1, 2))
        sizes = len(result.attributes), len(result.rows)
        outcomes.append(Outcome(variant, *sizes, in_fold[index], optimistic[key]))
    n_features = len(data.feature_indices)
    last = part_of(rest, len(variants), len(variants) + 1)
    convergence = _convergence(reducer, n_features, plotted, panel.seed, last)
    return Study(name, n_features, int(data.class_counts.sum()), unreduced, outcomes, convergence)


def _in_fold(
    data: Dataset, variants: Sequence[Variant], panel: Panel, progress: Progress
) -> list[dict[str, float]]:
    """Each variant's accuracies, when scales and bireducts come from the training rows alone."""
    correct = np.zeros((len(variants), len(LEARNERS)))
    for fold, (train, test) in enumerate(panel.splits(data)):
        reducer = Reducer(train)
        scored: dict[tuple[bytes, bytes], Floats] = {}
        for index, variant in enumerate(variants):
            part = part_of(part_of(progress, fold, panel.folds), index, len(variants))
            result = reducer.find(_settings(variant, panel.seed), part)
            if (key := _key(result)) not in scored:
                scored[key] = panel.correct(result.reduced, result.transform(test))
            correct[index] += scored[key]
    return [_percentages(row, data) for row in correct]


def _convergence(
    reducer: Reducer, n_features: int, variant: Variant, seed: int, progress: Progress
) -> Convergence:
    assert variant.epsilon is not None
    speeds = sorted({max(1, n_features * sixths // 6) for sixths in (0, 1, 2, 4, 6)})
    fitness = {}
    for index, speed in enumerate(speeds):
        part = part_of(progress, index, len(speeds))
        results = [
            reducer.find(
                _settings(variant, seed + run, speed), part_of(part, run, _CONVERGENCE_RUNS)
            )
            for run in range(_CONVERGENCE_RUNS)
        ]
        curves = [[step.fitness for step in result.history] for result in results]
        fitness[speed] = np.mean(curves, axis=0).tolist()
    return Convergence(variant.similarity, variant.epsilon, _CONVERGENCE_RUNS, fitness)


def _key(result: Bireduct) -> tuple[bytes, bytes]:
    """Different variants often find the same bireduct, which need be judged only once."""
    return result.attributes.tobytes(), result.rows.tobytes()


def _percentages(correct: Floats, data: Dataset) -> dict[str, float]:
    """Weighted, as Weka's are. NaN where nothing could be tested."""
    total = data.weights[data.y != NO_CLASS].sum() if data.n_rows > 1 else 0
    return dict(zip(LEARNERS, (100 * correct / (total or np.nan)).tolist(), strict=True))
