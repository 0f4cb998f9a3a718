"""What the companions' scikit-learn reducers share. They take text and missing values."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import _safe_indexing, check_random_state, indexable
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from wekarank.data.dataset import Dataset
from wekarank.data.interchange import checked_features
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import InputError
from wekarank.support.frames import as_pandas, is_frame
from wekarank.support.pickling import Pickled


class ReducerEstimator(Pickled, BaseEstimator):  # type: ignore[misc]
    def _settings(self, without: tuple[str, ...]) -> dict[str, Any]:
        """The parameters as the companions' functions take them, with a ``seed``."""
        settings = self.get_params(deep=False)
        seed = settings.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return {name: settings[name] for name in settings if name not in without} | {"seed": seed}

    def _table(self, X: Any, y: Any, *, with_class: bool) -> Dataset:
        """``X``, followed by ``y`` if it is wanted. Notes the features' names and number."""
        if isinstance(X, Dataset | str):
            raise InputError(
                f"{type(self).__name__} takes X and y. A Dataset's to_arrays() gives them."
            )
        X, y = as_pandas(X), as_pandas(y)
        validate_data(self, X, y, skip_check_array=True)
        X = checked_features(X, self, least_rows=2 if with_class else 1)
        if not with_class:
            return Dataset.from_arrays(X)
        labels = y if getattr(y, "ndim", 0) == 1 else column_or_1d(y, warn=True)
        data = Dataset.from_arrays(X, labels)
        if data.class_attribute.kind != "nominal":
            raise InputError("y must hold class labels, not continuous values. Bin them first.")
        return data

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class ColumnReducer(SelectorMixin, ReducerEstimator):  # type: ignore[misc]
    support_: Bools

    def transform(self, X: Any) -> Any:
        """Cut ``X`` to the kept columns. No row is dropped.

        Parameters
        ----------
        X
            Rows with the columns that `fit` saw.

        Returns
        -------
        array, sparse matrix or pandas.DataFrame
            The kept columns. A frame that holds more than numbers stays a frame.

        Raises
        ------
        ValueError
            If the columns differ from those that `fit` saw.
        """
        X = as_pandas(X)
        if not is_frame(X) or all(isinstance(t, np.dtype) and t.kind in "biuf" for t in X.dtypes):
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.iloc[:, self.get_support(indices=True)]

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class RowReducer(ReducerEstimator):
    sample_indices_: Ints

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """Fit, and give what was kept.

        Parameters
        ----------
        X, y
            As for `fit`.

        Returns
        -------
        tuple
            The kept rows of ``X`` and of ``y``, each of the type that it came as. Where the
            estimator has ``transform``, the rows are those of ``transform(X)``.

        Raises
        ------
        ValueError
            As for `fit`.
        """
        kept = self.fit(X, y).sample_indices_
        X = self.transform(X) if isinstance(self, ColumnReducer) else X
        return _rows_of(X, kept), _rows_of(y, kept)


def _rows_of(table: Any, rows: Ints) -> Any:
    """These rows of an array, a list, a frame or a sparse matrix, as the same kind of thing."""
    return None if table is None else _safe_indexing(indexable(table)[0], rows)
