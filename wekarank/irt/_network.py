"""A trained network, with everything that it needs to read new rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.data.coding import Coder
from wekarank.data.dataset import Dataset, from_state
from wekarank.data.io.reading import as_matching
from wekarank.irt._genetic import Settings
from wekarank.irt._layers import Layers
from wekarank.irt._logistic import softmax
from wekarank.support.arrays import Floats, Ints, slices
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike
from wekarank.support.pickling import Pickled

MAX_MAGNITUDE = 1e100

#: New rows are coded in blocks of about this many cells.
_BLOCK_CELLS = 2**21


@dataclass(frozen=True)
class Training:
    """How a network came about. ``accuracy`` is its percentage of the ``rows`` that it saw."""

    settings: Settings
    seed: int
    rows: int
    accuracy: float
    generations: int
    stop_reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Network(Pickled):
    """An evolved network. `evolve` and `load_network` make one.

    Attributes
    ----------
    header
        The training data's attributes, with no rows.
    coder, layers, weights
        How rows become inputs, the layers' widths, and all parameters in one vector.
    training
        The settings, the seed, the training accuracy, and why the search stopped.
    known_classes
        The indices of the classes that had training rows. No other is ever predicted.
    """

    _public_name = "wekarank.irt.Network"

    header: Dataset
    coder: Coder
    layers: Layers
    weights: Floats
    known_classes: Ints
    training: Training

    def __repr__(self) -> str:
        return f"<Network {'-'.join(map(str, self.widths))}: {self.n_parameters} parameters>"

    def _repr_html_(self) -> str:
        from wekarank.irt.network_report import network_summary
        from wekarank.render.html import render_fragment

        return render_fragment(network_summary(self))

    @property
    def widths(self) -> tuple[int, ...]:
        """The number of inputs, of each hidden layer's units, and of outputs."""
        return self.layers.widths

    @property
    def n_parameters(self) -> int:
        """The number of weights and biases."""
        return self.layers.n_parameters

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels of the training data's class."""
        return self.header.classes

    def predict(self, rows: Any) -> NDArray[Any]:
        """Classify rows.

        Parameters
        ----------
        rows
            A `Dataset`, a frame or a path. Columns are matched by name, and no class is needed.

        Returns
        -------
        numpy.ndarray
            Each row's label.

        Raises
        ------
        InputError
            If an attribute is absent or of another kind.
        """
        return np.array(self.classes, dtype=object)[self.predict_indices(rows)]

    def predict_indices(self, rows: Any) -> Ints:
        """Classify rows by number.

        Parameters
        ----------
        rows
            As for `predict`.

        Returns
        -------
        numpy.ndarray
            Each row's index in `classes`.
        """
        choices = [self.layers.choices(self.weights[None], part)[0] for part in self._coded(rows)]
        return np.asarray(self.known_classes[np.concatenate(choices)])

    def predict_proba(self, rows: Any) -> Floats:
        """The outputs' softmax, which orders classes but is not calibrated.

        Parameters
        ----------
        rows
            As for `predict`.

        Returns
        -------
        numpy.ndarray
            Rows × `classes`.
        """
        blocks = [self.layers.outputs(self.weights[None], part)[0] for part in self._coded(rows)]
        outputs = np.concatenate(blocks)
        if outputs.shape[1] == 1:
            outputs = np.hstack([np.zeros_like(outputs), outputs])
        shares = np.zeros((len(outputs), len(self.classes)))
        shares[:, self.known_classes] = softmax(outputs)[0]
        return shares

    def _coded(self, rows: Any) -> Iterator[Floats]:
        if isinstance(rows, np.ndarray | list):
            raise InputError(
                "a network finds its attributes by name, so it needs a Dataset, a frame or a file. "
                "Dataset.from_arrays(X, names=...) makes one."
            )
        data = as_matching(rows, self.header, new_classes=True)
        check_magnitudes(data)
        positions = np.arange(len(data))
        for part in slices(max(1, len(data)), _BLOCK_CELLS // self.widths[0]):
            yield dense_inputs(self.coder, data.take(positions[part]))

    def save(self, path: PathLike) -> None:
        """Write a versioned zip archive of JSON and numbers, with no pickle.

        Parameters
        ----------
        path
            The file to write, whole or not at all.
        """
        from wekarank.irt._network_file import save_network

        save_network(self, path)

    def _state(self) -> dict[str, Any]:
        """A pickle and the network's file both hold this. All but ``parameters`` is JSON."""
        return {
            "relation": self.header.relation,
            "attributes": [attribute.to_json() for attribute in self.header.attributes],
            "class_index": self.header.class_index,
            "known_classes": self.known_classes.tolist(),
            "widths": self.widths,
            "training": asdict(self.training),
            "coding": self.coder.to_json(),
            "parameters": self.weights,
        }

    def _take_state(self, state: dict[str, Any]) -> None:
        settings = Settings(**state["training"]["settings"])
        vars(self).update(
            header=from_state(state),
            coder=Coder.from_json(state["coding"]),
            layers=Layers(tuple(state["widths"])),
            weights=state["parameters"],
            known_classes=np.array(state["known_classes"], dtype=np.intp),
            training=Training(**{**state["training"], "settings": settings}),
        )


def check_magnitudes(data: Dataset) -> None:
    """Refuse values that would overflow when they are standardised."""
    rows, columns = ((data.values > MAX_MAGNITUDE) + (data.values < -MAX_MAGNITUDE)).nonzero()
    if len(rows):
        raise InputError(
            f"row {rows[0] + 1} has {data.values[rows[0], columns[0]]:g} for "
            f"{data.names[columns[0]]!r}, past the network's limit of {MAX_MAGNITUDE:g}. Rescale "
            "the attribute, or use ? if this stands for a missing value.",
            data.source,
        )


def dense_inputs(coder: Coder, data: Dataset) -> Floats:
    """Centring fills in a sparse table's zeros, so nothing is gained by keeping it sparse."""
    coded = coder.transform(data)
    return np.asarray(coded.toarray() if data.is_sparse else coded)
