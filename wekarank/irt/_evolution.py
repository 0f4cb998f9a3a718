"""From a data set to an evolved network."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekarank.data.coding import Coder
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.irt._layers import Layers
from wekarank.irt._network import Network, Training, check_magnitudes, dense_inputs
from wekarank.irt._refinement import refine
from wekarank.irt._search import Generation, Settings, search
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, counted, either, note, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, part_of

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
        generations, accuracy = (
            counted(len(self.history), "generation"),
            self.network.training.accuracy,
        )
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
        from wekarank.irt.network_report import evolution_report

        return evolution_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.irt.network_plots import draw_accuracy

        draw_accuracy(self, axes)


def evolve(
    data: Dataset | PathLike,
    settings: Settings | None = None,
    *,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Evolution:
    """Evolve a small network's weights on all of ``data``, as Cardoso, Francês and Alves do.

    Nominal attributes are one-hot coded, missing values become training means, and every input
    is standardised. Rows without a class are left out. Equal seeds give equal networks.

    Parameters
    ----------
    data
        A `Dataset`, a frame, a path or a bundled set's name.
    settings
        By default, the paper's.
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
    data = usable_rows(data)
    known_classes, targets = np.unique(data.y, return_inverse=True)
    coder = Coder.fit(data, "standard")
    layers = Layers.sized_for(len(coder.owners), len(known_classes), settings.hidden)
    _check_size(layers, settings, data)
    rows, stages = dense_inputs(coder, data), 2 if settings.refine else 1
    weights, stop_reason, history = search(
        rows, targets, layers, settings, seed, part_of(progress, 0, stages)
    )
    if settings.refine:
        weights = refine(weights, rows, targets, layers, settings.refine, part_of(progress, 1, 2))
    accuracy = (
        100 * int(np.count_nonzero(layers.choices(weights[None], rows) == targets)) / len(rows)
    )
    training = Training(settings, seed, len(data), accuracy, len(history), stop_reason)
    return Evolution(
        Network(data.take([]), coder, layers, weights, known_classes, training), history
    )


def usable_rows(data: Dataset | PathLike) -> Dataset:
    """The training rows that have a class, each of weight 1."""
    if isinstance(data, np.ndarray):
        raise InputError("an array names no class. Use EvolvedNetworkClassifier for arrays.")
    data = as_dataset(data)
    data.require_two_classes()
    return labelled_rows(data, "training")


def labelled_rows(data: Dataset, role: str) -> Dataset:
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
