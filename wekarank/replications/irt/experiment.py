"""Cardoso, Francês and Alves's experiment on banknote, with baselines on the same splits."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekarank.data.coding import Coder
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.formats import format_by_name
from wekarank.data.io.reading import as_dataset
from wekarank.data.splitting import stratified_split
from wekarank.irt import Settings, run_trials
from wekarank.replications.claims import NOT_RUN, Claim, verdict
from wekarank.replications.irt.report import (
    PUBLISHED_FITNESS,
    PUBLISHED_METHODS,
    IrtReplication,
    Method,
)
from wekarank.replications.result import judged
from wekarank.support.errors import InputError, some_of, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, part_of

WHERE_TO_GET = (
    "The paper uses Banknote Authentication, which is not bundled: it is data set 1462 at "
    "OpenML, and is also in the UCI repository."
)

_GENETIC_BASELINES = {
    "Accuracy fitness, adaptive mutation": Settings(fitness="accuracy"),
    "Accuracy fitness, decaying mutation": Settings(fitness="accuracy", mutation="decay"),
    "Accuracy fitness, fixed mutation": Settings(fitness="accuracy", mutation="fixed"),
}
_SOLVERS = {"adam": "MLPClassifier, Adam", "lbfgs": "MLPClassifier, L-BFGS"}
_BANKNOTE_CLASS_SIZES = [610, 762]


def replicate_irt(
    data: Dataset | PathLike, *, runs: int = 5, seed: int = 1, progress: Progress = no_progress
) -> IrtReplication:
    """Run the paper's three populations and five baselines, ``runs`` times each.

    Parameters
    ----------
    data
        Banknote Authentication, as a `Dataset`, a frame or a path. Other data gives a warning.
    runs, seed
        Each run has its own stratified 70/30 split, with seeds from ``seed`` on.
    progress
        Called with the work done and the total.

    Returns
    -------
    IrtReplication
        The ``claims`` with their verdicts, and each of the ``methods``.

    Raises
    ------
    InputError
        If the data or a setting cannot be used.
    """
    data = as_dataset(data)
    data.require_two_classes()
    sizes = sorted(data.class_counts.tolist())
    is_banknote = len(data.feature_indices) == 4 and sizes == _BANKNOTE_CLASS_SIZES
    if not is_banknote:
        warn(
            "this is not banknote (1,372 rows, four attributes, two classes), so the published "
            "figures do not apply to it."
        )
    genetic = {f"Rasch fitness, population {n}": Settings(population=n) for n in PUBLISHED_FITNESS}
    genetic |= _GENETIC_BASELINES
    parts = len(genetic) + len(_SOLVERS)
    methods = [
        evolved(name, data, settings, runs, seed, part_of(progress, index, parts))
        for index, (name, settings) in enumerate(genetic.items())
    ]
    for solver in _SOLVERS:
        methods.append(backpropagated(solver, data, runs, seed))
        progress(len(methods), parts)
    return judged(IrtReplication(data.relation, is_banknote, seed, tuple(methods)), judge)


def judge(result: IrtReplication) -> Iterator[Claim]:
    pairs = [(runs.fitness, *PUBLISHED_FITNESS[size]) for size, runs in result.populations.items()]
    (accuracy, size), rival = PUBLISHED_METHODS.values()
    on_banknote = [
        Claim(
            "Table 2",
            "Each population ends with a fitness of about 97, or within a deviation below.",
            verdict(*(ours >= mean - spread for ours, mean, spread in pairs)),
            f"Ours: {', '.join(f'{ours:.2f}' for ours, _, _ in pairs)}.",
            ", ".join(f"{mean:g}" for _, mean, _ in pairs),
        ),
        Claim(
            "Section 3",
            "A tiny evolved network competes with AutoKeras.",
            verdict(result.accuracy >= accuracy, result.methods[0].parameters <= size),
            f"Ours: {result.accuracy:.2f}% with {result.methods[0].parameters}.",
            f"{accuracy}% with {size} parameters, against {rival[0]}% with {rival[1]:,}",
        ),
    ]
    unchecked = {"verdict": NOT_RUN, "ours": "It needs banknote.", "published": ""}
    yield from (c if result.is_banknote else replace(c, **unchecked) for c in on_banknote)
    rasch, plain = result.methods[1], result.methods[len(PUBLISHED_FITNESS)]
    yield Claim(
        "Section 2",
        "Rasch fitness picks better networks than a count of right answers does.",
        verdict(rasch.accuracy > plain.accuracy),
        f"{rasch.accuracy:.2f}% against {plain.accuracy:.2f}%: it orders networks exactly as "
        "accuracy does, so both evolve the same ones.",
    )


def evolved(
    name: str,
    data: Dataset,
    settings: Settings,
    runs: int,
    seed: int,
    progress: Progress = no_progress,
) -> Method:
    start = time.process_time()
    trials = run_trials(data, settings, runs=runs, seed=seed, progress=progress)
    seconds = (time.process_time() - start) / runs
    accuracies = tuple(run.accuracy for run in trials.runs)
    return Method(name, accuracies, trials.best.network.n_parameters, seconds, trials)


def backpropagated(solver: str, data: Dataset, runs: int, seed: int) -> Method:
    """scikit-learn's network of the same shape, on the same splits and coding."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    start = time.process_time()
    data, accuracies = data.take(data.y != NO_CLASS), []
    for each in range(seed, seed + runs):
        training, test = map(data.take, stratified_split(data.y, 1 - 70 / 100, each))
        coder = Coder.fit(training, "standard")
        hidden = (len(coder.owners), 2 * len(coder.owners))
        model = MLPClassifier(hidden, solver=solver, max_iter=1000, random_state=each % 2**32)
        with warnings.catch_warnings():
            # The limit on epochs is part of the comparison.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(coder.transform(training), training.y)
        accuracies.append(100 * float(np.mean(model.predict(coder.transform(test)) == test.y)))
    parameters = sum(part.size for part in model.coefs_ + model.intercepts_)
    seconds = (time.process_time() - start) / runs
    return Method(_SOLVERS[solver], tuple(accuracies), parameters, seconds)


def find_banknote(place: PathLike) -> Path:
    """The file itself, or a folder's one data file whose name has ``banknote`` in it.

    Hidden files and spreadsheets' lock files do not count.
    """
    folder = Path(place)
    if not folder.is_dir():
        return folder
    named = (file for file in folder.glob("[!.~]*") if "banknote" in file.name.lower())
    # The UCI repository's file ends in .txt.
    found = sorted(file for file in named if format_by_name(file) or file.suffix == ".txt")
    if not found:
        raise InputError(f"no data file here has banknote in its name. {WHERE_TO_GET}", place)
    if len(found) > 1:
        names = some_of([file.name for file in found])
        raise InputError(f"several files could be banknote: {names}. Name one of them.", place)
    return found[0]
