"""From what scikit-learn's users pass to a Dataset, under scikit-learn's rules of validation."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from wekarank.cascade.splits import column_splits
from wekarank.data.attribute import Attribute, unused_name
from wekarank.data.dataset import Dataset
from wekarank.data.interchange import checked_features
from wekarank.data.io.reading import as_dataset, as_matching, is_file, without_guesses
from wekarank.data.matching import match
from wekarank.data.matrices import with_column
from wekarank.data.numerals import SCIPY_MISSING, label_text
from wekarank.data.words import text_columns
from wekarank.metrics.scoring import actual_classes, is_missing
from wekarank.ranker.fitted import Ranker, label_array
from wekarank.support.arrays import Ints
from wekarank.support.errors import InputError, shown
from wekarank.support.frames import as_pandas, is_frame


def training_data(estimator: Any, X: Any, y: Any, weights: Any) -> tuple[Dataset, NDArray[Any]]:
    """The data, and its classes as the user wrote them."""
    if is_table(X) and y is not None:
        raise InputError("a Dataset holds its own classes, so leave y out.")
    if y is None and (is_table(X) or is_frame(X)):
        columns = (getattr(estimator, name, None) for name in column_splits())
        data = as_dataset(X, not_ids=[column for column in columns if column is not None])
        written = as_pandas(X).iloc[:, -1].dropna().unique().tolist() if is_frame(X) else []
        by_text = {label_text(label): label for label in written}
        # A frame's classes may be numbers, and are then answered as such.
        is_known = by_text.keys() >= set(data.classes) and len(set(map(type, written))) == 1
        classes = label_array(
            [by_text[text] for text in data.classes] if is_known else data.classes
        )
    else:
        X, y = as_pandas(X), as_pandas(y)
        classes, codes = _encoded_target(estimator, y)
        features = _features(estimator, X, is_training=True)
        check_consistent_length(features.values, codes)
        data = _with_class(features, getattr(y, "name", None), classes, codes)
    if weights is not None:
        data = replace(data, weights=_checked_weights(weights, data.n_rows))
    return data, classes


def matched_rows(estimator: Any, ranker: Ranker, X: Any) -> Dataset:
    """Rows to rank, with the training attributes. Classes that training lacked follow its own."""
    if _is_records(X):
        return ranker.record_matcher.match(X, new_classes=True)
    if isinstance(X, str) and " " in X and text_columns(ranker.data) and not os.path.exists(X):  # noqa: PTH110
        raise InputError(f"there is no file {shown(X)}. Give a single text in a list.")
    if is_table(X):
        return as_matching(X, ranker.data, new_classes=True)
    # A table need not have the columns that a reduction dropped, but an array's are counted.
    return match(_named_rows(estimator, ranker, X), ranker.data, new_classes=True)


def more_rows(estimator: Any, ranker: Ranker, X: Any, y: Any, weights: Any) -> Any:
    """An update's rows, as a table with classes."""
    if _is_records(X):
        import pandas as pd

        X = pd.DataFrame([X] if isinstance(X, Mapping) else X)
    if y is None and weights is None and (is_table(X) or is_frame(X)):
        return X
    if is_table(X):
        return training_data(estimator, X, y, weights)[0]
    rows = _named_rows(estimator, ranker, X)
    classes = training_data(estimator, np.zeros((rows.n_rows, 1)), y, weights)[0]
    target = replace(classes.class_attribute, name=ranker.header.class_attribute.name)
    values = with_column(rows.values, classes.column(1))
    return Dataset(values, (*rows.attributes, target), weights=classes.weights)


def calibration_rows(estimator: Any, given: Any, data: Dataset) -> Dataset | None:
    """``calibration_data``, under the names of ``data``."""
    if given is None:
        return None
    if not isinstance(given, tuple):
        return as_matching(given, data, new_classes=True)
    if len(given) != 2:
        raise InputError("calibration_data must be a table with classes, or a pair (X, y).")
    rows = training_data(estimator, given[0], given[1], None)[0]
    target = replace(rows.class_attribute, name=data.class_attribute.name)
    return replace(rows, attributes=(*rows.attributes[:-1], target))


def actual_of(ranker: Ranker, data: Dataset, y: Any) -> tuple[Ints, tuple[Any, ...]]:
    """Each row's class, from ``y`` or else from the rows, and the classes that it indexes."""
    if y is None:
        actual, classes = data.y, data.classes
    else:
        actual, classes = actual_classes(column_or_1d(as_pandas(y)), ranker.caller.labels.tolist())
        check_consistent_length(data.values, actual)
    if (actual < 0).all():
        raise InputError("no row has a class, so there is nothing to score.", data.source)
    return actual, classes


def _named_rows(estimator: Any, ranker: Ranker, X: Any) -> Dataset:
    """A frame or an array under the input's names.

    After training on a table, an array of numbers is in Weka's coding, as from `Dataset.to_arrays`.
    """
    rows = _features(estimator, X := as_pandas(X))
    if has_column_names(X) and hasattr(estimator, "feature_names_in_"):
        return rows
    expected = [ranker.header.attributes[at] for at in ranker.header.feature_indices]
    if rows.n_attributes != len(expected):
        raise InputError(
            f"X has {rows.n_attributes} features, but {type(estimator).__name__} is expecting "
            f"{len(expected)} features as input."
        )
    is_numbers = hasattr(X, "tocsr") or (not is_frame(X) and np.asarray(X).dtype.kind in "biuf")
    is_coded = ranker.caller.takes_codes and is_numbers
    renamed = (
        wanted if is_coded else replace(found, name=wanted.name)
        for found, wanted in zip(rows.attributes, expected, strict=True)
    )
    return replace(rows, attributes=tuple(renamed))


def is_table(X: Any) -> bool:
    """Whether ``X`` brings its own header and classes."""
    return isinstance(X, Dataset) or is_file(X)


def has_column_names(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def _is_records(X: Any) -> bool:
    first = X[0] if isinstance(X, list | tuple) and X else X
    return isinstance(first, Mapping) and not hasattr(first, "tocsr")


def _features(estimator: Any, X: Any, *, is_training: bool = False) -> Dataset:
    if _is_flat_text(X) and (is_training or estimator.n_features_in_ == 1):
        import pandas as pd

        name = X.name if isinstance(getattr(X, "name", None), str) else "text"
        texts = pd.DataFrame({name: list(X)}, dtype=object)
        return Dataset.from_frame(texts, class_attribute=None, types={1: "string"})
    if is_frame(rows := checked_features(X, estimator)):
        return (
            Dataset.from_frame(rows, class_attribute=None) if is_training else without_guesses(rows)
        )
    return Dataset.from_arrays(rows, names=list(X.columns) if has_column_names(X) else None)


def _is_flat_text(X: Any) -> bool:
    """Whether ``X`` is a list of texts, as a vectorizer takes. Some may be missing, or numbers."""
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    is_text = getattr(getattr(X, "dtype", None), "name", "") in ("str", "string")
    return is_flat and (is_text or any(each is None or isinstance(each, str) for each in X))


def _encoded_target(estimator: Any, y: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    if y is None:
        name = type(estimator).__name__
        raise InputError(f"{name} requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if labels.dtype.kind in "OS" and any(isinstance(label, bytes) for label in labels[:1]):
        # As scipy's ARFF reader gives them. scikit-learn refuses bytes.
        texts = [None if label == SCIPY_MISSING else label_text(label) for label in labels]
        labels = np.array(texts, dtype=object)
    if labels.dtype.kind in "fO" and any(map(is_missing, labels)):
        raise InputError("y has missing values (NaN). Drop those rows, or fit on a Dataset.")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    return classes, codes


def _with_class(features: Dataset, name: Any, classes: NDArray[Any], codes: Any) -> Dataset:
    name = unused_name(name if isinstance(name, str) else "class", features.names)
    target = Attribute.nominal(name, map(label_text, classes.tolist()))
    values = with_column(features.values, codes)
    return Dataset(values, (*features.attributes, target), features.n_attributes)


def _checked_weights(weights: Any, n_rows: int) -> NDArray[Any]:
    given = np.asarray(weights, dtype=np.float64)
    if given.ndim and given.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {given.shape}, and there are {n_rows} rows.")
    if not given.any():
        raise InputError("sample_weight must have at least one weight above zero.")
    return np.broadcast_to(given, n_rows).copy()
