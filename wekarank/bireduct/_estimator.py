"""Bireducts as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from wekarank.bireduct import defaults
from wekarank.bireduct._find import find_bireduct
from wekarank.data.reducer_bases import ColumnReducer, RowReducer
from wekarank.support.run import unreported


class BireductSelector(ColumnReducer, RowReducer):
    """Keep a bireduct's columns and, through `fit_resample`, its rows.

    Parameters
    ----------
    method, similarity, epsilon, ranking, particles, iterations, max_speed, local_search, runs
        As for `find_bireduct`. ``sfrifs`` does not read ``ranking`` or ``local_search``.
    random_state
        The seed, a ``RandomState``, or None for another at each fit.

    Attributes
    ----------
    support_
        For each input column, whether it is kept.
    sample_indices_
        The kept 0-based rows, rising.
    bireduct_
        The whole result.

    Examples
    --------
    >>> X = [[0, 5], [1, 2], [0, 3], [9, 4], [8, 5], [9, 2]]
    >>> BireductSelector().fit_transform(X, list("aaabbb")).ravel()
    array([0, 1, 0, 9, 8, 9])
    """

    _public_name = "wekarank.bireduct.BireductSelector"

    def __init__(
        self,
        *,
        method: str = defaults.METHOD,
        similarity: str = defaults.SIMILARITY,
        epsilon: float | None = None,
        ranking: str = defaults.RANKING,
        particles: int | None = None,
        iterations: int | None = None,
        max_speed: int | None = None,
        local_search: bool = defaults.LOCAL_SEARCH,
        runs: int | None = None,
        random_state: Any = 1,
    ) -> None:
        self.method = method
        self.similarity = similarity
        self.epsilon = epsilon
        self.ranking = ranking
        self.particles = particles
        self.iterations = iterations
        self.max_speed = max_speed
        self.local_search = local_search
        self.runs = runs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Find the bireduct.

        Parameters
        ----------
        X
            An array, a sparse matrix or a frame. Text is nominal, and values may be missing.
        y
            Each row's class. A row without one is not kept.

        Returns
        -------
        BireductSelector
            This selector.

        Raises
        ------
        ValueError
            If the data or the settings cannot be used.
        """
        unread = ("ranking", "local_search") if self.method == "sfrifs" else ()
        data = self._table(X, y, with_class=True)
        with unreported():
            self.bireduct_ = find_bireduct(data, **self._settings(without=unread))
        self.support_ = np.isin(data.feature_indices, self.bireduct_.attributes)
        self.sample_indices_ = self.bireduct_.rows
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
