"""Liu and Pan's comparison of bireduct methods (their section 3), with honest cross-validation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeVar

import numpy as np

from wekarank.bireduct import Bireduct, find_bireducts, predict_vqnn
from wekarank.bridge.folds import check_folds, stratified_folds
from wekarank.bridge.learner import WekaLearner
from wekarank.data.columns import class_option
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.formats import table_name
from wekarank.data.io.reading import as_dataset
from wekarank.render.document import number
from wekarank.replications.bireduct.report import (
    GREEDY,
    LEARNERS,
    SEARCHES,
    BireductReplication,
    Convergence,
    Outcome,
    Study,
    Variant,
    methods,
)
from wekarank.replications.claims import Claim, verdict
from wekarank.replications.result import judged
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, part_of, stages

SIMILARITIES = ("sim1", "sim2", "sim3")
EPSILONS = (0.1, 0.2, 0.3)

#: The iterations of the paper's Figure 9.
LONG_RUN = 1000

_CONVERGENCE_RUNS = 5
#: A search has converged once its fitness is this close to its last.
_SETTLED = 0.01

_Score = TypeVar("_Score")


def replicate_bireduct(
    datasets: Sequence[Dataset | PathLike],
    *,
    similarities: Iterable[str] = SIMILARITIES,
    epsilons: Iterable[float] = EPSILONS,
    folds: int = 10,
    seed: int = 1,
    progress: Progress = no_progress,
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
    panel = Panel(folds, seed)
    studies = [
        _study(name, data, variants, plotted, panel, part_of(progress, index, len(sets)))
        for index, (name, data) in enumerate(zip(_names(sets), sets, strict=True))
    ]
    return judged(BireductReplication(similarities, epsilons, folds, seed, studies), judge)


def judge(result: BireductReplication) -> Iterator[Claim]:
    greedy = result.summary(GREEDY, None)[:2]
    swarm = np.mean([result.summary("PSOBR", each)[:2] for each in result.epsilons], axis=0)
    yield Claim(
        "Figure 1",
        "PSOBR gives smaller data than SFRIFS.",
        verdict(*(swarm < greedy).tolist()),
        f"PSOBR keeps {swarm[0]:.0f}% of the attributes and {swarm[1]:.0f}% of the rows. SFRIFS "
        f"keeps {greedy[0]:.0f}% and {greedy[1]:.0f}%.",
    )
    unreduced = [
        [list(study.unreduced.values())] * len(result.similarities) * len(result.epsilons)
        for study in result.studies
    ]
    in_fold, optimistic = (_accuracies(result, "PSOBR", key) for key in ("in_fold", "optimistic"))
    holds, ours = _tally(in_fold - unreduced)
    ours += f" Reduced first, which is optimistic: {_tally(optimistic - unreduced)[1]}"
    text = "PSOBR gives higher accuracy than unreduced data."
    yield Claim("Section 3.1", text, verdict(holds), ours, "nearly 20 points on cleveland")
    holds, ours = _tally(in_fold - _accuracies(result, "HSFSBR", "in_fold"))
    yield Claim("Figure 6", "PSOBR is mostly more accurate than HSFSBR.", verdict(holds), ours)
    curves = {study.name: np.array(study.convergence.long_run) for study in result.studies}
    settled = {name: int(np.argmax(each >= each[-1] - _SETTLED)) for name, each in curves.items()}
    listed = ", ".join(f"{settled[name]} on {name} ({curves[name][-1]:.3f})" for name in curves)
    yield Claim(
        "Figure 9",
        f"In {LONG_RUN:,} iterations, fitness converges quickly: within the first tenth.",
        verdict(*(10 * iterations <= LONG_RUN for iterations in settled.values())),
        f"Iterations to come within {_SETTLED} of the last fitness: {listed}.",
    )


def _accuracies(result: BireductReplication, name: str, protocol: str) -> Floats:
    """Sets × the method's variants × learners."""
    chosen = [[o for o in study.outcomes if o.variant.name == name] for study in result.studies]
    return np.array([[list(getattr(o, protocol).values()) for o in each] for each in chosen])


def _tally(gains: Floats) -> tuple[bool, str]:
    ahead, behind = int((gains > 1e-9).sum()), int((gains < -1e-9).sum())
    return ahead > behind, (
        f"PSOBR is ahead in {ahead} and behind in {behind} of {gains.size} comparisons, with a "
        f"mean difference of {number(float(gains.mean()), 1, signed=True)} points."
    )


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

    def correct_after(self, test: Dataset, bireduct: Bireduct) -> Floats:
        return self.correct(bireduct.reduced, bireduct.transform(test))

    def accuracies(self, data: Dataset) -> dict[str, float]:
        """Plain cross-validation, weighted as Weka's is. NaN where one row cannot be split."""
        if data.n_rows < 2:
            return dict.fromkeys(LEARNERS, np.nan)
        return _percentages([self.correct(*split) for split in self.splits(data)], data)

    def _predictions(self, train: Dataset, test: Dataset) -> list[Ints]:
        by_vqnn = predict_vqnn(train, test)
        if not train.feature_indices:
            return [by_vqnn] * len(LEARNERS)
        known, new = self._weka[0].load(train), self._weka[0].load(test, hide_class=True)
        models = (learner.train(known, np.arange(train.n_rows)) for learner in self._weka)
        return [*(model.predict(new, np.arange(test.n_rows))[0] for model in models), by_vqnn]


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
    search = {"ranking": ranking, "max_speed": max_speed, "seed": seed}
    return {"method": method, "similarity": variant.similarity, "epsilon": variant.epsilon} | search


def _study(
    name: str,
    data: Dataset,
    variants: Sequence[Variant],
    plotted: Variant,
    panel: Panel,
    progress: Progress,
) -> Study:
    in_folds, on_whole, converging = stages(progress, 4, 1, 1)
    settings = [_settings(variant, panel.seed) for variant in variants]
    unreduced = panel.accuracies(data)
    # Scales and bireducts come from each fold's training rows alone.
    correct = []
    for fold, (train, test) in enumerate(panel.splits(data)):
        bireducts = find_bireducts(train, settings, progress=part_of(in_folds, fold, panel.folds))
        correct.append(list(map(_once_each(partial(panel.correct_after, test)), bireducts)))
    optimistic = _once_each(lambda bireduct: panel.accuracies(bireduct.reduced))
    outcomes = []
    for index, bireduct in enumerate(find_bireducts(data, settings, progress=on_whole)):
        sizes = len(bireduct.attributes), len(bireduct.rows)
        in_fold = _percentages([fold[index] for fold in correct], data)
        outcomes.append(Outcome(variants[index], *sizes, in_fold, optimistic(bireduct)))
    sizes = len(data.feature_indices), int(data.class_counts.sum())
    convergence = _convergence(data, plotted, panel.seed, converging)
    return Study(name, *sizes, unreduced, outcomes, convergence)


def _convergence(data: Dataset, variant: Variant, seed: int, progress: Progress) -> Convergence:
    assert variant.epsilon is not None
    width = len(data.feature_indices)
    speeds = sorted({max(1, width * sixths // 6) for sixths in (0, 1, 2, 4, 6)})
    seeds = range(seed, seed + _CONVERGENCE_RUNS)
    settings = [_settings(variant, each, speed) for speed in speeds for each in seeds]
    settings.append(_settings(variant, seed) | {"iterations": LONG_RUN})
    results = find_bireducts(data, settings, progress=progress)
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
