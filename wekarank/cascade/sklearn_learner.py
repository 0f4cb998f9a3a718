"""Any scikit-learn classifier as the cascade's base learner. Needs no Java."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from wekarank.bridge.learner import weights_refusal
from wekarank.data.coding import Coder
from wekarank.data.dataset import Dataset, weighted_features
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, LearnerBalked, WekarankError
from wekarank.support.learner_checks import usable_probabilities
from wekarank.support.pickling import Pickled


class OnFrame(Pickled, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that is to get a pandas frame, with nothing coded or filled in.

    The frame has the attributes' names. Nominal attributes are categories of text, numbers are
    floats, dates are in UTC, and missing values stay missing.

    Parameters
    ----------
    estimator
        A classifier or a pipeline that takes such a frame, as ``HistGradientBoostingClassifier``
        does. A ranker's search names its parameters as in ``learner__estimator__max_depth``.
    """

    _public_name = "wekarank.OnFrame"

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator


class SklearnLearner:
    """Each model sees nominal attributes one-hot coded, and missing values as training means.

    `OnFrame` turns that off. ``labels`` are the classes as the user wrote them, which settings
    such as ``class_weight`` name.
    """

    def __init__(self, estimator: Any, labels: NDArray[Any] | None = None) -> None:
        self._on_frame = isinstance(estimator, OnFrame)
        estimator = estimator.estimator if self._on_frame else estimator
        self.name = type(estimator).__name__
        if not hasattr(estimator, "__sklearn_tags__") or not is_classifier(estimator):
            raise InputError(f"the learner must be a classifier, and {self.name} is not one.")
        self._estimator = clone(estimator)
        self._labels = labels

    @property
    def command(self) -> str:
        with config_context(print_changed_only=True):
            text = " ".join(repr(self._estimator).split())
        return f"OnFrame({text})" if self._on_frame else text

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
        if weighted_features(table):
            raise weights_refusal(self.name, table)
        data = table.take(rows[table.y[rows] >= 0])
        coder = None if self._on_frame else Coder.fit(data)
        labels = np.array(table.classes, dtype=object) if self._labels is None else self._labels
        y = labels[data.y]
        estimator = self._fresh_estimator(set(labels.tolist()) - set(y.tolist()))
        features = _features(data, coder)
        with _reworded(f"{self.name} failed to train"):
            _fit(estimator, features, y, data)
        return SklearnModel(
            estimator, coder, {label: at for at, label in enumerate(labels.tolist())}
        )

    def _fresh_estimator(self, absent: set[Any]) -> Any:
        estimator = clone(self._estimator)
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                # Otherwise a model that was dropped would come back as another.
                estimator.set_params(**{name: 1})
            if name.endswith("class_weight") and isinstance(value, dict):
                # scikit-learn refuses a weight for a class that has no rows.
                kept = {key: weight for key, weight in value.items() if key not in absent}
                estimator.set_params(**{name: kept or None})
        return estimator


def _features(data: Dataset, coder: Coder | None) -> Any:
    """Without a coder, a frame."""
    if coder is None:
        return data.to_frame().iloc[:, list(data.feature_indices)]
    return coder.transform(data)


def _fit(estimator: Any, features: Any, y: NDArray[Any], data: Dataset) -> None:
    if (data.weights == 1).all():
        estimator.fit(features, y)
        return
    is_routed = _requests_weights(estimator)
    name = "sample_weight" if is_routed else _weight_argument(estimator, data)
    # Routing would refuse weights that no part has asked for.
    with config_context(enable_metadata_routing=is_routed):
        estimator.fit(features, y, **{name: np.array(data.weights)})


def _requests_weights(estimator: Any) -> bool:
    """Whether the user's metadata routing says where the weights go."""
    if get_config()["enable_metadata_routing"]:
        with suppress(NotImplementedError):  # As from AdaBoost, which has no routing.
            return bool(get_routing_for_object(estimator).consumes("fit", ["sample_weight"]))
    return False


def _weight_argument(estimator: Any, data: Dataset) -> str:
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_argument(last, data)}"
    # Searches have no public base class. They hand on what they get, as voting and stacking do.
    if hasattr(estimator, "return_train_score"):
        return _weight_argument(estimator.estimator, data)
    if not (
        hasattr(estimator, "named_estimators") or has_fit_parameter(estimator, "sample_weight")
    ):
        raise InputError(
            f"the rows have weights, and {type(estimator).__name__}.fit takes no sample_weight. "
            "Choose another learner, or drop the weights.",
            data.source,
        )
    return "sample_weight"


@dataclass(frozen=True)
class SklearnModel:
    estimator: Any
    coder: Coder | None
    class_indices: dict[Any, int]

    def predict(self, table: Dataset, rows: Ints) -> tuple[Ints, Floats]:
        features = _features(table.take(rows), self.coder)
        probabilities = np.zeros((len(rows), len(table.classes)))
        name = type(self.estimator).__name__
        with _reworded(f"{name} failed to predict"):
            picks = self._indices(self.estimator.predict(features))
            if hasattr(self.estimator, "predict_proba"):
                columns = self._indices(self.estimator.classes_)
                answers = self.estimator.predict_proba(features)
                # numpy would spread a single column over all the classes.
                if np.shape(answers) != (len(rows), len(columns)):
                    raise ValueError("predict_proba must give a probability for each row and class")
                probabilities[:, columns] = answers
            else:
                # As in Weka, a learner with no probabilities gives all of it to its pick.
                probabilities[np.arange(len(rows)), picks] = 1
        return picks, usable_probabilities(probabilities, name)

    def _indices(self, labels: Any) -> Ints:
        return np.array([self.class_indices[label] for label in labels.tolist()], dtype=np.intp)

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
        raise LearnerBalked(f"{what}: {error}") from error
