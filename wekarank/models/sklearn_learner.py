"""Any scikit-learn classifier as the cascade's base learner. Needs no Java."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from wekarank.data.coding import Coder
from wekarank.data.dataset import Dataset
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, LearnerError, WekarankError


class SklearnLearner:
    """Each model sees nominal attributes one-hot coded, and missing values as training means."""

    def __init__(self, estimator: Any) -> None:
        self.name = type(estimator).__name__
        if not hasattr(estimator, "__sklearn_tags__") or not is_classifier(estimator):
            raise InputError(f"the learner must be a classifier, and {self.name} is not one.")
        self._estimator = clone(estimator)

    @property
    def command(self) -> str:
        with config_context(print_changed_only=True):
            return " ".join(repr(self._estimator).split())

    def keeps_state(self, data: Dataset) -> bool:
        """scikit-learn's contract is that predicting changes nothing."""
        return False

    def memory_is_over(self, share: float) -> bool:
        """Python's heap has no maximum, so only a cap on their number drops these models."""
        return False

    def load(self, data: Dataset, *, hide_class: bool = False) -> Dataset:
        """The coder never reads the class, so there is nothing to hide."""
        return data

    def train(self, table: Dataset, rows: Ints) -> "SklearnModel":
        data = table.take(rows[table.y[rows] >= 0])
        coder = Coder.fit(data)
        weights = {}
        if (data.weights != 1).any():
            if not has_fit_parameter(self._estimator, "sample_weight"):
                raise InputError(
                    f"the rows have weights, and {self.name}.fit takes no sample_weight. "
                    "Choose another learner, or drop the weights.",
                    data.source,
                )
            weights["sample_weight"] = np.array(data.weights)
        with _reworded(f"{self.name} failed to train"):
            fitted = clone(self._estimator).fit(coder.transform(data), np.array(data.y), **weights)
        return SklearnModel(fitted, coder)


@dataclass(frozen=True)
class SklearnModel:
    estimator: Any
    coder: Coder

    def predict(self, table: Dataset, rows: Ints) -> tuple[Ints, Floats]:
        features = self.coder.transform(table.take(rows))
        probabilities = np.zeros((len(rows), len(table.classes)))
        with _reworded(f"{type(self.estimator).__name__} failed to predict"):
            picks = np.asarray(self.estimator.predict(features), dtype=np.intp)
            if hasattr(self.estimator, "predict_proba"):
                probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(features)
            else:
                # As in Weka, a learner with no probabilities gives all of it to its pick.
                probabilities[np.arange(len(rows)), picks] = 1
        return picks, np.nan_to_num(probabilities)

    def copy(self) -> "SklearnModel":
        return copy.deepcopy(self)

    def describe(self) -> str:
        return repr(self.estimator)


@contextmanager
def _reworded(what: str) -> Iterator[None]:
    try:
        yield
    except (WekarankError, MemoryError):
        raise
    except Exception as error:
        raise LearnerError(f"{what}: {error}") from error
