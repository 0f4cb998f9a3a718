"""Gradient descent on an evolved network's weights. This is no part of the paper's method."""

import numpy as np

from wekarank.irt._layers import Layers
from wekarank.irt._numerics import softmax
from wekarank.support.arrays import Floats, Ints
from wekarank.support.blas import one_blas_thread
from wekarank.support.progress import Progress, counting


def refine(
    weights: Floats, rows: Floats, targets: Ints, layers: Layers, steps: int, progress: Progress
) -> Floats:
    """Up to ``steps`` of L-BFGS from ``weights``."""
    from scipy.optimize import minimize

    with one_blas_thread():
        found = minimize(
            loss_and_slope,
            weights,
            (rows, targets, layers),
            method="L-BFGS-B",
            jac=True,
            callback=counting(progress, steps),
            options={"maxiter": steps, "maxfun": 20 * steps},
        )
    progress(1, 1)
    return np.asarray(found.x)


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
