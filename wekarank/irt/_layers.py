"""Dense ReLU layers, run for a whole population of networks at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from wekarank.support.arrays import Floats, Ints

#: Rows are scored in blocks that keep one layer's values to about this many.
_BLOCK_CELLS = 2**21


@dataclass(frozen=True)
class Layers:
    """The widths from the inputs to the outputs.

    A network's parameters lie in one vector: layer by layer, the weights input by input and
    then the biases.
    """

    widths: tuple[int, ...]

    @classmethod
    def sized_for(cls, n_inputs: int, n_classes: int, hidden: Sequence[int] | None) -> "Layers":
        """By default m → m → 2m → outputs, which gives the paper's 69 parameters for m = 4."""
        middle = (n_inputs, 2 * n_inputs) if hidden is None else hidden
        return cls((n_inputs, *middle, 1 if n_classes == 2 else n_classes))

    @property
    def n_parameters(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.widths))

    @cached_property
    def _xavier_bounds(self) -> Floats:
        inputs, outputs = np.array(self.widths[:-1]), np.array(self.widths[1:])
        return np.repeat(np.sqrt(6 / (inputs + outputs)), (inputs + 1) * outputs)

    def weights_of(self, genes: Floats) -> Floats:
        """Map genes from 0..1 into each layer's Xavier bounds."""
        return (2 * genes - 1) * self._xavier_bounds

    def matrices(self, weights: Floats) -> list[Floats]:
        """Each layer's (inputs + 1) × outputs, the biases last. Leading axes stay as they are."""
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(self.widths)]
        ends = list(accumulate(rows * columns for rows, columns in shapes))
        return [
            weights[..., end - shape[0] * shape[1] : end].reshape(*weights.shape[:-1], *shape)
            for shape, end in zip(shapes, ends, strict=True)
        ]

    def outputs(self, weights: Floats, rows: Floats) -> Floats:
        """Networks × rows × outputs, from networks × parameters and rows × inputs."""
        step = max(1, _BLOCK_CELLS // (len(weights) * max(self.widths[1:])))
        if len(rows) <= step:
            return self._forward(weights, rows)
        blocks = [self._forward(weights, rows[at : at + step]) for at in range(0, len(rows), step)]
        return np.concatenate(blocks, axis=1)

    def choices(self, weights: Floats, rows: Floats) -> Ints:
        """Networks × rows: the first largest output, or whether a lone output exceeds 0."""
        outputs = self.outputs(weights, rows)
        if self.widths[-1] == 1:
            return (outputs[:, :, 0] > 0).astype(np.intp)
        return np.asarray(outputs.argmax(axis=2))

    def _forward(self, weights: Floats, rows: Floats) -> Floats:
        # With the rows on the last axis, numpy's inner loops are long even for narrow layers.
        values = rows.T
        for depth, matrix in enumerate(self.matrices(weights)):
            if depth:
                np.maximum(values, 0, out=values)
            layer = matrix.swapaxes(1, 2)
            values = layer[:, :, :-1] @ values
            values += layer[:, :, -1:]
        return values.swapaxes(1, 2)
