"""From what scikit-learn's users pass to a Dataset, under scikit-learn's rules of validation."""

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
from wekarank.data.io.opening import is_file
from wekarank.data.io.reading import as_dataset, read_matching, without_guesses
from wekarank.data.matrices import with_column
from wekarank.data.numerals import SCIPY_MISSING, label_text
from wekarank.metrics.scoring import is_missing
from wekarank.ranker.fitted import label_array
from wekarank.support.errors import InputError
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


def new_rows(
    estimator: Any, X: Any, header: Dataset, takes_codes: bool, *, new_classes: bool = False
) -> Dataset:
    """Rows under the names of ``header``, ready to be matched to it.

    With ``takes_codes``, an array of numbers is in Weka's coding, as `Dataset.to_arrays` gives it.
    """
    if isinstance(X, Dataset):
        return X
    if is_file(X):
        return read_matching(X, header, new_classes=new_classes)
    rows = _features(estimator, X := as_pandas(X))
    if has_column_names(X) and hasattr(estimator, "feature_names_in_"):
        return rows
    expected = [header.attributes[index] for index in header.feature_indices]
    if rows.n_attributes != len(expected):
        raise InputError(
            f"X has {rows.n_attributes} features, but {type(estimator).__name__} is expecting "
            f"{len(expected)} features as input."
        )
    is_numbers = hasattr(X, "tocsr") or (not is_frame(X) and np.asarray(X).dtype.kind in "biuf")
    is_coded = takes_codes and is_numbers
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
