"""Several runs of the genetic algorithm, each tested on rows that it never saw."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import as_matching
from wekarank.data.splitting import stratified_split
from wekarank.irt._evolution import Evolution, evolve, labelled_rows, usable_rows
from wekarank.irt._search import Settings
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument, counted, either, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, part_of

PAPER_SPLIT = 70.0
MAX_RUNS = 10_000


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

        from wekarank.irt.network_report import trials_json

        return pd.DataFrame(trials_json(self)["runs"])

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
        from wekarank.irt.network_report import short_trials_report

        return short_trials_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.irt.network_plots import draw_runs

        draw_runs(self, axes)


def run_trials(
    data: Dataset | PathLike,
    settings: Settings | None = None,
    *,
    test: Dataset | PathLike | None = None,
    split_percentage: float | None = None,
    runs: int = 5,
    seed: int = 1,
    progress: Progress = no_progress,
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
    data = usable_rows(data)
    split = split_percentage
    pairs: Iterator[tuple[Dataset, Dataset]]
    if test is None:
        split = PAPER_SPLIT if split is None else split
        pairs = (split_rows(data, split, each) for each in seeds)
    elif split is None:
        pairs = itertools.repeat((data, _test_rows(test, data)), len(seeds))
    else:
        raise InputError("split_percentage does nothing with test data. Give only one of them.")
    done = []
    for index, (training, held_out) in enumerate(pairs):
        stretch = part_of(progress, index, len(seeds))
        evolution = evolve(training, settings, seed=seeds[index], progress=stretch)
        accuracy = 100 * float(np.mean(evolution.network.predict_indices(held_out) == held_out.y))
        done.append(Run(evolution.network, evolution.history, len(held_out), accuracy))
    return Trials(tuple(done), split)


def split_rows(data: Dataset, split: float, seed: int) -> tuple[Dataset, Dataset]:
    """The training and test rows of the run with this seed."""
    if not isinstance(split, Real) or not 0 < float(split) < 100:
        raise InputError(f"the split percentage must be above 0 and below 100, not {split!r}.")
    if split < 1:
        warn(f"the split trains on {split:g}% of the rows. For {split:.0%}, give {100 * split:g}.")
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
    return labelled_rows(matched, "test")
