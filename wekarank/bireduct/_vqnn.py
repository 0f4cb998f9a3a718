"""VQNN, Jensen and Cornelis's vaguely quantified nearest neighbours."""

from typing import Any

import numpy as np

from wekarank.bireduct._distances import Scales, feature_columns, nominal_features
from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.data.io.reading import as_dataset, as_matching
from wekarank.support.arrays import Floats, Ints, slices
from wekarank.support.errors import InputError
from wekarank.support.run import Progress, report_progress, running

_NEIGHBOURS = 10
_BLOCK_PAIRS = 32_768
# Similarities and scores that differ only by rounding must tie.
_DECIMALS = 12


def predict_vqnn(train: Any, test: Any, *, progress: Progress | None = None) -> Ints:
    """Each test row's class, as an index into ``train.classes``.

    Two rows' similarity is the mean of (1 − d)² over the features, with sim1 on the training
    ranges. Each class's share of the similarity of the ten nearest rows passes through the fuzzy
    quantifiers "most" and "some", and the largest sum wins. Ties go to the first row and the
    first class. With no features, the largest class is predicted. Weights are not used.

    Parameters
    ----------
    train
        The rows to learn from: a `Dataset`, a frame, a file or a bundled set's name.
    test
        Rows with the same attributes, in any of those forms. Their classes are not read.
    progress
        Called with the rows done and their total.

    Returns
    -------
    numpy.ndarray
        One index for each test row.

    Raises
    ------
    InputError
        If no training row has a class, an attribute is a string, or the attributes differ.
    """
    train = as_dataset(train)
    train = train.take(train.y != NO_CLASS)
    if not train.n_rows:
        raise InputError("no row has a class, so there is nothing to learn from.", train.source)
    if not isinstance(test, Dataset):
        test = as_matching(test, train, new_classes=True)
    elif (test.attributes, test.class_index) != (train.attributes, train.class_index):
        raise InputError(
            "the attributes differ from the training data's. After a reduction, pass these rows "
            "through its transform().",
            test.source,
        )
    predictions = np.full(test.n_rows, train.class_counts.argmax(), dtype=np.intp)
    if not train.feature_indices:
        return predictions
    known = feature_columns(train)
    scales = Scales.fit(known, nominal_features(train), "sim1")
    known, new = scales.normalise(known), scales.normalise(feature_columns(test))
    with running(progress=progress):
        for block in slices(test.n_rows, _BLOCK_PAIRS // train.n_rows):
            report_progress(block.start, test.n_rows)
            predictions[block] = _vote(_similarities(scales, new[:, block], known), train)
    return predictions


def _similarities(scales: Scales, new: Floats, known: Floats) -> Floats:
    total = np.zeros((new.shape[1], known.shape[1]))
    for feature in range(len(known)):
        total += np.square(1 - scales.distance(new[feature, :, None], known[feature], feature))
    return total / len(known)


def _vote(similarities: Floats, train: Dataset) -> Ints:
    nearest = np.argsort(-similarities.round(_DECIMALS), axis=1, kind="stable")[:, :_NEIGHBOURS]
    weights = np.take_along_axis(similarities, nearest, axis=1)
    weights[~weights.any(axis=1)] = 1
    shares = np.zeros((len(weights), len(train.classes)))
    np.add.at(shares, (np.arange(len(weights))[:, None], train.y[nearest]), weights)
    shares /= shares.sum(axis=1, keepdims=True)
    scores = _quantifier(shares, 0.2, 1) + _quantifier(shares, 0.1, 0.6)
    return np.asarray(scores.round(_DECIMALS).argmax(axis=1))


def _quantifier(shares: Floats, low: float, high: float) -> Floats:
    """An S-curve from 0 at ``low`` to 1 at ``high``."""
    u = np.clip((shares - low) / (high - low), 0, 1)
    return np.where(u < 0.5, 2 * u**2, 1 - 2 * (1 - u) ** 2)
