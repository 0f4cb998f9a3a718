"""Column selection as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from wekarank.submodular._function import DEFAULT_FUNCTIONS, FunctionLike, Terms
from wekarank.submodular._inputs import as_subset
from wekarank.submodular._selection import select_columns
from wekarank.support.arrays import Bools
from wekarank.support.errors import InputError


class SubmodularSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep ``k`` columns, and the ``initial`` ones, in their original order.

    The parameters are those of `select_columns`, with ``random_state`` for its seed.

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

    def __init__(
        self,
        k: int | str | None = "10%",
        *,
        function: FunctionLike = DEFAULT_FUNCTIONS["column"],
        optimizer: str | None = None,
        initial: ArrayLike = (),
        random_state: int = 1,
    ) -> None:
        self.k = k
        self.function = function
        self.optimizer = optimizer
        self.initial = initial
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """``y`` is used by mutual information and two-phase only."""
        terms = Terms.of(self.function)
        if terms.needs_class:
            X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=2)
        else:
            X, y = validate_data(self, X, accept_sparse="csr"), None
        if name := terms.forbidding_negatives:
            check_non_negative(X, f"{name} selection. Scale the columns to 0..1 first")
        picked = select_columns(
            X,
            self.k,
            y=y,
            function=self.function,
            optimizer=self.optimizer,
            initial=self.initial,
            seed=self.random_state,
        )
        self.indices_, self.gains_ = picked.indices, picked.gains
        kept = np.append(as_subset(self.initial, X.shape[1], "column"), picked.indices)
        self.support_ = np.isin(np.arange(X.shape[1]), kept)
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        try:
            terms = Terms.of(self.function)
        except InputError:
            # Tags are read before fit, which is where a bad setting is reported.
            return tags
        tags.input_tags.positive_only = terms.forbidding_negatives is not None
        tags.target_tags.required = terms.needs_class
        return tags
