"""From a data set to an evolved network, and several such runs tested on rows they never saw."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from wekarank.data.coding import Coder
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset, as_matching
from wekarank.data.splitting import stratified_split
from wekarank.irt import defaults
from wekarank.irt._genetic import Generation, Settings, evolve_weights
from wekarank.irt._layers import Layers, refine
from wekarank.irt._network import Network, Training, check_magnitudes, dense_inputs
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, counted, either, note, warn
from wekarank.support.files import PathLike
from wekarank.support.run import Progress, running, stage

MAX_RUNS = 10_000
#: Population × parameters. Breeding holds about five such arrays, 2 GB at this limit.
MAX_GENES = 50_000_000
#: Training rows × coded inputs: 2 GB.
MAX_CELLS = 250_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Evolution(Displayed):
    """What `evolve` found.

    Attributes
    ----------
    network
        The champion. Its ``training`` says why the search stopped.
    history
        A record of each generation.
    """

    network: Network
    history: tuple[Generation, ...]

    def __repr__(self) -> str:
        generations = counted(len(self.history), "generation")
        accuracy = self.network.training.accuracy
        return f"<{type(self).__name__}: {generations}, {accuracy:.2f}% of the training rows>"

    def to_frame(self) -> Any:
        """The history as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each generation, numbered from 1.
        """
        import pandas as pd

        return pd.DataFrame(
            self.history, pd.RangeIndex(1, len(self.history) + 1, name="generation")
        )

    def _report(self) -> Report:
        from wekarank.irt.network_report import network_summary

        return network_summary(self.network)

    def _draw(self, axes: Any) -> None:
        from wekarank.irt.network_report import draw_accuracy

        draw_accuracy(self, axes)


def evolve(
    data: Dataset | PathLike,
    settings: Settings | None = None,
    *,
    seed: int = 1,
    progress: Progress | None = None,
) -> Evolution:
    """Evolve a small network's weights on all of ``data``, as Cardoso, Francês and Alves do.

    Nominal attributes are one-hot coded, missing values become training means, and every input
    is standardised. Rows without a class are left out. Equal seeds give equal networks.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a path or a bundled set's name.
    settings
        ``Settings(refine=0)`` gives the paper's.
    seed
        Of all random draws.
    progress
        Called with the work done and its limit.

    Returns
    -------
    Evolution

    Raises
    ------
    InputError
        If the data has no two classes, has string attributes, or is too large.

    Examples
    --------
    >>> evolve("iris", Settings(max_generations=5)).network
    <Network 4-4-8-3: 87 parameters>
    """
    settings = Settings() if settings is None else settings
    if not isinstance(settings, Settings):
        raise InputError(f"settings must be given as Settings(population=...), not {settings!r}.")
    seed = whole_number("seed", seed, 0)
    data = _usable_rows(data)
    known_classes, targets = np.unique(data.y, return_inverse=True)
    coder = Coder.fit(data, "standard")
    layers = Layers.sized_for(len(coder.owners), len(known_classes), settings.hidden)
    _check_size(layers, settings, data)
    rows = dense_inputs(coder, data)
    with running(progress=progress):
        with stage(0, 2 if settings.refine else 1):
            weights, stop_reason, history = evolve_weights(rows, targets, layers, settings, seed)
        if settings.refine:
            with stage(1, 2):
                weights = refine(weights, rows, targets, layers, settings.refine)
    right = int(np.count_nonzero(layers.choices(weights[None], rows) == targets))
    training = Training(
        settings, seed, len(data), 100 * right / len(rows), len(history), stop_reason
    )
    network = Network(data.take([]), coder, layers, weights, known_classes, training)
    return Evolution(network, history)


def _usable_rows(data: Dataset | PathLike) -> Dataset:
    """The training rows that have a class, each of weight 1."""
    if isinstance(data, np.ndarray):
        raise InputError("an array names no class. Use EvolvedNetworkClassifier for arrays.")
    data = as_dataset(data)
    data.require_two_classes()
    return _labelled_rows(data, "training")


def _labelled_rows(data: Dataset, role: str) -> Dataset:
    """``role`` says in messages whether these are ``training`` or ``test`` rows."""
    check_magnitudes(data)
    unlabelled = data.y == NO_CLASS
    if unlabelled.any():
        note(f"left out {counted(int(unlabelled.sum()), f'{role} row')} without a class.")
        data = data.take(~unlabelled)
    if (data.weights != 1).any():
        warn("the rows have weights, which evolving does not use: every row counts once.")
        data = replace(data, weights=np.ones(len(data)))
    return data


def _check_size(layers: Layers, settings: Settings, data: Dataset) -> None:
    n_inputs = layers.widths[0]
    if not n_inputs:
        raise InputError(
            "there is no attribute to learn from besides the class. Ignore fewer, or add some.",
            data.source,
        )
    if layers.n_parameters * settings.population > MAX_GENES:
        raise InputError(
            f"{settings.population:,} networks of {layers.n_parameters:,} parameters, for "
            f"{counted(n_inputs, 'input')}, pass the limit of {MAX_GENES:,} genes. Set narrower "
            f"layers, as with {either('hidden=(16, 32)', '--hidden 16,32')}, or leave out "
            "attributes that have many labels.",
            data.source,
        )
    if n_inputs * len(data) > MAX_CELLS:
        raise InputError(
            f"{len(data):,} rows of {n_inputs:,} inputs pass the limit of {MAX_CELLS:,} values. "
            "Use fewer rows or attributes.",
            data.source,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Run(Evolution):
    """One `Evolution`, tested.

    Attributes
    ----------
    network, history
        As in `Evolution`.
    test_rows, accuracy
        How many rows it was tested on, and its percentage of them.
    """

    test_rows: int
    accuracy: float

    @property
    def fitness(self) -> float:
        """The last generation's best fitness, which the paper's Table 2 averages."""
        return self.history[-1].best_fitness

    def _report(self) -> Report:
        from wekarank.irt.network_report import network_summary

        tested = f"{self.accuracy:.2f}% of {counted(self.test_rows, 'row')}"
        return network_summary(self.network, ("Test accuracy", tested))


@dataclass(frozen=True, eq=False, repr=False)
class Trials(Displayed):
    """What `run_trials` found.

    Attributes
    ----------
    runs
        Each `Run`, in the order of the seeds.
    split_percentage
        The percentage of the rows that each trained on, or None where test data was given.
    """

    runs: tuple[Run, ...]
    split_percentage: float | None

    def __repr__(self) -> str:
        return f"<Trials: {counted(len(self.runs), 'run')}, {self.accuracy:.2f}% of the test rows>"

    def to_frame(self) -> Any:
        """The runs as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each, with the fields that ``wekarank evolve --json`` gives.
        """
        import pandas as pd

        from wekarank.irt.network_report import run_records

        return pd.DataFrame(run_records(self))

    @property
    def accuracy(self) -> float:
        """The mean test percentage."""
        return float(np.mean([run.accuracy for run in self.runs]))

    @property
    def fitness(self) -> float:
        """The mean of the runs' final fitness."""
        return float(np.mean([run.fitness for run in self.runs]))

    @property
    def best(self) -> Run:
        """The first run of the highest training accuracy, so that its test figure stays fair."""
        return max(self.runs, key=lambda run: run.network.training.accuracy)

    def _report(self) -> Report:
        from wekarank.irt.network_report import trials_report

        return trials_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.irt.network_report import draw_runs

        draw_runs(self, axes)


@running()
def run_trials(
    data: Dataset | PathLike,
    settings: Settings | None = None,
    *,
    test: Dataset | PathLike | None = None,
    split_percentage: float | None = None,
    runs: int = defaults.RUNS,
    seed: int = 1,
    progress: Progress | None = None,
) -> Trials:
    """Evolve and test ``runs`` networks, with the seeds ``seed``, ``seed + 1`` and so on.

    Each run trains on its own stratified ``split_percentage`` of ``data``, 70 by default, and
    is tested on the rest. With ``test``, every run trains on all of ``data``.

    Parameters
    ----------
    data, test
        Each a `Dataset`, a frame, a path or a bundled set's name. A test row of a class that
        ``data`` lacks counts as a miss.
    settings, seed, progress
        As in `evolve`.
    split_percentage, runs
        See above.

    Returns
    -------
    Trials

    Raises
    ------
    InputError
        As `evolve` does, or if no row is left to test on.
    """
    seed = whole_number("seed", seed, 0)
    seeds = range(seed, seed + whole_number(argument("runs"), runs, 1, MAX_RUNS))
    data = _usable_rows(data)
    split = split_percentage
    pairs: Iterator[tuple[Dataset, Dataset]]
    if test is None:
        split = defaults.SPLIT_PERCENTAGE if split is None else split
        pairs = (split_rows(data, split, each) for each in seeds)
    elif split is None:
        pairs = itertools.repeat((data, _test_rows(test, data)), len(seeds))
    else:
        raise InputError("split_percentage does nothing with test data. Give only one of them.")
    done = []
    for index, (training, held_out) in enumerate(pairs):
        with running(progress=progress), stage(index, len(seeds)):
            evolution = evolve(training, settings, seed=seeds[index])
        accuracy = 100 * float(np.mean(evolution.network.predict_indices(held_out) == held_out.y))
        done.append(Run(evolution.network, evolution.history, len(held_out), accuracy))
    return Trials(tuple(done), split)


def split_rows(data: Dataset, split: float, seed: int) -> tuple[Dataset, Dataset]:
    """The training and test rows of the run with this seed."""
    if not isinstance(split, Real) or not 0 < float(split) < 100:
        raise InputError(f"the split percentage must be above 0 and below 100, not {split!r}.")
    if split < 1:
        raise InputError(
            f"{argument('split_percentage')} is a percentage, so for {split:.0%} give "
            f"{100 * split:g}. To train on under 1% of the rows, give the others as "
            f"{argument('test')}."
        )
    training, test = stratified_split(data.y, 1 - float(split) / 100, seed)
    if not len(test):
        raise InputError(
            f"training on {split:g}% of each class leaves none of the {len(data):,} rows to test "
            f"on. Lower {argument('split_percentage')}, or give test data with "
            f"{argument('test')}.",
            data.source,
        )
    return data.take(training), data.take(test)


def _test_rows(test: Dataset | PathLike, data: Dataset) -> Dataset:
    matched = as_matching(test, data, new_classes=True)
    if not matched.class_counts.any():
        raise InputError(
            "no test row has a class, so accuracy cannot be measured. To label these rows, "
            f"{either('use Network.predict', 'save a network with -d and then predict with -l')}.",
            matched.source,
        )
    return _labelled_rows(matched, "test")
