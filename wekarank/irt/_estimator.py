"""The evolved network as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from wekarank.data.dataset import Dataset
from wekarank.irt._evolution import evolve
from wekarank.irt._genetic import Generation, Settings
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError
from wekarank.support.frames import as_pandas, is_frame
from wekarank.support.pickling import Pickled
from wekarank.support.run import unreported

_NUMBERS = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class EvolvedNetworkClassifier(Pickled, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A small network whose weights a genetic algorithm evolves with Rasch fitness.

    ``X`` may be an array, a sparse matrix or a frame, and may have missing values. A frame's text
    and categorical columns are nominal. Inputs are standardised, so no scaler is needed.

    Parameters
    ----------
    population, hidden, fitness, mutation, max_generations, patience, refine
        As in `Settings`.
    random_state
        A whole number is the seed of `evolve`. None gives another network each time.

    Attributes
    ----------
    network_ : Network
    history_ : tuple
        A record of each generation, as in `Evolution`.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 3], [5, 0], [6, 2]], ["low", "low", "high", "high"]
    >>> EvolvedNetworkClassifier().fit(X, y).predict([[0, 1], [6, 2]]).tolist()
    ['low', 'high']
    """

    _public_name = "wekarank.irt.EvolvedNetworkClassifier"

    def __init__(
        self,
        *,
        population: int = Settings.population,
        hidden: Sequence[int] | None = None,
        fitness: str = Settings.fitness,
        mutation: str = Settings.mutation,
        max_generations: int = Settings.max_generations,
        patience: int = Settings.patience,
        refine: int = Settings.refine,
        random_state: Any = 1,
    ) -> None:
        self.population = population
        self.hidden = hidden
        self.fitness = fitness
        self.mutation = mutation
        self.max_generations = max_generations
        self.patience = patience
        self.refine = refine
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Evolve a network.

        Parameters
        ----------
        X, y
            The rows and their classes.

        Returns
        -------
        EvolvedNetworkClassifier
            This one, fitted.
        """
        settings = Settings(**{each.name: getattr(self, each.name) for each in fields(Settings)})
        X, y = as_pandas(X), as_pandas(y)
        if is_frame(X):
            validate_data(self, X, y, skip_check_array=True)
            y = column_or_1d(y, warn=True)
            if pd.isna(y).any():
                raise InputError("y has missing values. Leave out the rows without a class.")
        else:
            X, y = validate_data(self, X, y, **_NUMBERS)
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class or none, and at least two are needed.")
        # The labels go along as text, so that a saved ``network_`` predicts them.
        labels = np.array([str(label) for label in self.classes_], dtype=object)
        data = Dataset.from_arrays(X, pd.Series(pd.Categorical.from_codes(indices, labels)))
        with unreported():
            evolution = evolve(data, settings, seed=self._seed())
        self.network_, self.history_ = evolution.network, evolution.history
        return self

    def predict(self, X: Any) -> Any:
        """Classify rows.

        Parameters
        ----------
        X
            Rows with the columns that `fit` saw.

        Returns
        -------
        numpy.ndarray
            One of ``classes_`` for each.
        """
        rows = self._rows(X)
        return self.classes_[self.network_.predict_indices(rows)]

    def predict_proba(self, X: Any) -> Floats:
        """The softmax of the outputs. It orders the classes, and is not calibrated.

        Parameters
        ----------
        X
            Rows with the columns that `fit` saw.

        Returns
        -------
        numpy.ndarray
            Rows × ``classes_``.
        """
        rows = self._rows(X)
        return self.network_.predict_proba(rows)

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if "history_" in state:
            state["history_"] = [tuple(generation) for generation in self.history_]
        return state

    def _take_state(self, state: dict[str, Any]) -> None:
        super()._take_state(state)
        if "history_" in state:
            self.history_ = tuple(map(Generation._make, state["history_"]))

    def _rows(self, X: Any) -> Dataset:
        check_is_fitted(self)
        header = self.network_.header
        features = [header.attributes[index] for index in header.feature_indices]
        if is_frame(X := as_pandas(X)) or any(
            attribute.kind == "nominal" for attribute in features
        ):
            validate_data(self, X, reset=False, skip_check_array=True)
        else:
            X = validate_data(self, X, reset=False, **_NUMBERS)
        return Dataset.from_arrays(X, names=[attribute.name for attribute in features])

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))
