"""Cardoso, Francês and Alves's experiment on banknote, with baselines on the same splits."""

import time
import warnings
from pathlib import Path

import numpy as np

from wekarank.data.coding import Coder
from wekarank.data.dataset import Dataset
from wekarank.data.formats import format_by_name
from wekarank.irt import Settings, run_trials
from wekarank.irt._evolution import usable_rows
from wekarank.irt._network import dense_inputs
from wekarank.irt._trials import PAPER_SPLIT, split_rows
from wekarank.reports.irt_replication import PUBLISHED_FITNESS, Method, Replication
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
    data: Dataset, *, runs: int = 5, seed: int = 1, progress: Progress = no_progress
) -> Replication:
    """Run the paper's three populations and five baselines, ``runs`` times each."""
    data = usable_rows(data)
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
    return Replication(data.relation, is_banknote, seed, tuple(methods))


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
    accuracies = []
    for each in range(seed, seed + runs):
        training, test = split_rows(data, PAPER_SPLIT, each)
        coder = Coder.fit(training, "standard")
        hidden = (len(coder.owners), 2 * len(coder.owners))
        model = MLPClassifier(hidden, solver=solver, max_iter=1000, random_state=each % 2**32)
        with warnings.catch_warnings():
            # The limit on epochs is part of the comparison.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(dense_inputs(coder, training), training.y)
        accuracies.append(100 * float(np.mean(model.predict(dense_inputs(coder, test)) == test.y)))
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
