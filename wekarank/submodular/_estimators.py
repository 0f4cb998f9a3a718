"""Selection as scikit-learn estimators: a transformer for columns, and a sampler for rows."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_consistent_length, validate_data

from wekarank.data.dataset import Dataset
from wekarank.data.reducer_bases import ColumnReducer, RowReducer
from wekarank.submodular._dataset_reduction import reduce_dataset
from wekarank.submodular._function import FunctionLike, Terms
from wekarank.submodular._inputs import as_subset
from wekarank.submodular._selection import select_columns
from wekarank.submodular.defaults import can_use_class, default_function, goes_by_class
from wekarank.support.errors import InputError
from wekarank.support.frames import as_pandas
from wekarank.support.run import unreported


class SubmodularSelector(ColumnReducer):
    """Keep ``k`` columns, and the ``initial`` ones, in their original order.

    Finite numbers are searched as they are. A table with text, missing values, or negative values
    that the function cannot take is first coded and scaled, as by `reduce_dataset`.

    Parameters
    ----------
    k, optimizer, initial, costs, budget
        As for `select_columns`.
    function
        As for `select_columns`. The default is ``jmi`` if ``y`` holds classes, and else
        ``feature-based``. Whole numbers count as classes.
    random_state
        The random optimisers' seed, a ``RandomState``, or None for another at each fit.

    Attributes
    ----------
    indices_
        The 0-based columns in the order picked.
    gains_
        What each of them added.
    support_
        For each input column, whether it is kept.

    Examples
    --------
    >>> SubmodularSelector(2).fit_transform([[9, 16, 0, 0], [0, 0, 9, 1]])
    array([[16,  0],
           [ 0,  9]])
    """

    _public_name = "wekarank.submodular.SubmodularSelector"

    def __init__(
        self,
        k: int | str | None = "10%",
        *,
        function: FunctionLike | None = None,
        optimizer: str | None = None,
        initial: ArrayLike = (),
        costs: ArrayLike | None = None,
        budget: float | None = None,
        random_state: Any = 1,
    ) -> None:
        self.k = k
        self.function = function
        self.optimizer = optimizer
        self.initial = initial
        self.costs = costs
        self.budget = budget
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X
            An array, a sparse matrix or a frame.
        y
            Each row's class, for the functions that use it.

        Returns
        -------
        SubmodularSelector
            This selector.

        Raises
        ------
        ValueError
            If the data or the settings cannot be used.
        """
        X, y, function = as_pandas(X), as_pandas(y), self.function
        if function is None:
            function = default_function("column", _holds_classes(y))
        terms = Terms.of(function)
        settings = self._settings(without=("k", "initial"))
        settings["function"] = function
        if _is_plain(X, y, terms) and not hasattr(self.costs, "items"):
            if terms.needs_class:
                X, labels = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=2)
            else:
                X, labels = validate_data(self, X, accept_sparse="csr"), None
            start = as_subset(self.initial, X.shape[1], "column")
            with unreported():
                picked = select_columns(X, self.k, y=labels, initial=start, **settings)
        else:
            data = self._table(X, y, with_class=terms.needs_class)
            start = as_subset(self.initial, self.n_features_in_, "column")
            size = "100%" if self.k is None else self.k
            with unreported():
                picked = reduce_dataset(data, columns=size, initial=start, **settings).selection
        self.indices_, self.gains_ = picked.indices, picked.gains
        self.support_ = np.isin(np.arange(self.n_features_in_), np.append(start, picked.indices))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Tags are read before fit, which is where a bad setting is reported.
        with suppress(InputError):
            if self.function is not None:
                tags.target_tags.required = Terms.of(self.function).needs_class
        return tags


def _holds_classes(y: Any) -> bool:
    try:
        return y is not None and can_use_class(Dataset.from_arrays(np.empty((len(y), 0)), y))
    except (TypeError, ValueError):
        return False


def _is_plain(X: Any, y: Any, terms: Terms) -> bool:
    """Whether `select_columns` can take the data as it is."""
    try:
        positive = bool(terms.forbidding_negatives)
        check_array(X, accept_sparse="csr", dtype=np.float64, ensure_non_negative=positive)
    except (TypeError, ValueError):
        return False
    return not (terms.needs_class and y is not None and np.any(pd.isna(np.asarray(y))))


class SubmodularSampler(RowReducer):
    """Keep ``k`` rows, in their original order.

    The data is coded as by `reduce_dataset`. Like imbalanced-learn's samplers, whose pipeline it
    fits, it has no ``transform``: new rows are never dropped.

    Parameters
    ----------
    k
        How many rows, or a percentage such as ``"10%"``.
    function, optimizer, scale, budget
        As for `reduce_dataset`.
    per_class
        Give each class of ``y`` its share of the rows, and at least one. That is the default if
        ``y`` holds classes, and there is no budget.
    costs
        With a budget, the name of the frame's column that holds each row's cost, or the costs.
    random_state
        The random optimisers' seed, a ``RandomState``, or None for another at each fit.

    Attributes
    ----------
    sample_indices_
        The kept 0-based rows, rising.
    indices_, gains_
        Those rows in the order picked, and what each added.

    Examples
    --------
    >>> SubmodularSampler(2).fit_resample([[0], [1], [2], [7], [8], [9]], list("aaabbb"))
    ([[1], [8]], ['a', 'b'])
    """

    _public_name = "wekarank.submodular.SubmodularSampler"

    def __init__(
        self,
        k: int | str = "10%",
        *,
        function: FunctionLike | None = None,
        optimizer: str | None = None,
        per_class: bool | None = None,
        scale: bool = True,
        costs: Any = None,
        budget: float | None = None,
        random_state: Any = 1,
    ) -> None:
        self.k = k
        self.function = function
        self.optimizer = optimizer
        self.per_class = per_class
        self.scale = scale
        self.costs = costs
        self.budget = budget
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the rows.

        Parameters
        ----------
        X
            An array, a sparse matrix or a frame.
        y
            Each row's class. Without it, all rows are searched together.

        Returns
        -------
        SubmodularSampler
            This sampler.

        Raises
        ------
        ValueError
            If the data or the settings cannot be used.
        """
        per_class = y is not None and goes_by_class(
            _holds_classes(y), self.per_class, "row", self.budget
        )
        data = self._table(X, y, with_class=per_class)
        check_consistent_length(data.values, y)
        settings = self._settings(without=("k", "per_class"))
        with unreported():
            found = reduce_dataset(data, rows=self.k, per_class=per_class, **settings)
        self.sample_indices_ = found.rows
        self.indices_, self.gains_ = found.selection.indices, found.selection.gains
        return self
