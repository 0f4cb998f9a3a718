"""Dense ReLU layers: run for a whole population of networks at once, or refined for one.

Refining, by gradient descent, is no part of the paper's method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from wekarank.irt._logistic import softmax
from wekarank.support.arrays import Floats, Ints
from wekarank.support.blas import one_blas_thread
from wekarank.support.run import counting, report_progress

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


def refine(weights: Floats, rows: Floats, targets: Ints, layers: Layers, steps: int) -> Floats:
    """Up to ``steps`` of L-BFGS from ``weights``, which stay if the result ignores its inputs."""
    from scipy.optimize import minimize

    with one_blas_thread():
        found = minimize(
            loss_and_slope,
            weights,
            (rows, targets, layers),
            method="L-BFGS-B",
            jac=True,
            callback=counting(steps),
            options={"maxiter": steps, "maxfun": 20 * steps},
        )
    report_progress(1, 1)
    # On a handful of rows the prior wins, and shrinks the network to a constant.
    is_constant = np.ptp(layers.outputs(found.x[None], rows), axis=1).max() < 0.01
    return weights if is_constant else np.asarray(found.x)


def loss_and_slope(
    weights: Floats, rows: Floats, targets: Ints, layers: Layers
) -> tuple[float, Floats]:
    """The summed cross-entropy, with a standard normal prior on every weight."""
    matrices = layers.matrices(weights)
    inputs = [rows]
    for matrix in matrices[:-1]:
        inputs.append(np.maximum(inputs[-1] @ matrix[:-1] + matrix[-1], 0))
    outputs = inputs[-1] @ matrices[-1][:-1] + matrices[-1][-1]
    # A lone output stands against a fixed 0 for the first class.
    lone = int(outputs.shape[1] == 1)
    outputs = np.pad(outputs, ((0, 0), (lone, 0)))
    errors, totals = softmax(outputs)
    own = np.arange(len(rows)), targets
    errors[own] -= 1
    errors, slopes = errors[:, lone:], []
    for matrix, values in zip(matrices[::-1], inputs[::-1], strict=True):
        slopes.append(np.append(values.T @ errors, errors.sum(axis=0)))
        if values is not rows:
            errors = errors @ matrix[:-1].T * (values > 0)
    loss = (totals - outputs[own]).sum() + weights @ weights / 2
    return float(loss), np.concatenate(slopes[::-1]) + weights
