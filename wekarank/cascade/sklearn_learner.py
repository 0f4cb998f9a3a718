"""Any scikit-learn classifier as the cascade's base learner. Needs no Java."""

import copy
import functools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from wekarank.bridge.learner import weights_refusal
from wekarank.cascade.sklearn_lines import estimator_of, one_spelling
from wekarank.data.coding import Coder, Scaling
from wekarank.data.dataset import Dataset, weighted_features
from wekarank.data.matching import feature_names
from wekarank.data.numerals import label_text
from wekarank.data.words import has_words, text_columns, texts_of
from wekarank.support.arrays import Floats, Ints, slices
from wekarank.support.blas import one_blas_thread
from wekarank.support.errors import InputError, LearnerBalked, WekarankError, did_you_mean, some_of
from wekarank.support.learner_checks import usable_probabilities
from wekarank.support.pickling import Pickled

#: The most cells of sparse training data that are made dense: 2 GB.
MAX_DENSE_CELLS = 250_000_000
_BLOCK_CELLS = 2**24


class OnFrame(Pickled, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that is to get a pandas frame, with nothing coded or filled in.

    The frame has the attributes' names. Nominal attributes are categories, also with labels that
    training never saw. Texts are strings, numbers are floats and dates are in UTC. Missing values
    stay missing, but for a text, which is then empty.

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
    such as ``class_weight`` name. ``estimator`` may be a line.
    """

    def __init__(self, estimator: Any, labels: NDArray[Any] | None = None) -> None:
        self._line = one_spelling(estimator) if isinstance(estimator, str) else None
        estimator = estimator_of(self._line) if self._line else estimator
        self._on_frame = isinstance(estimator, OnFrame)
        estimator = estimator.estimator if self._on_frame else estimator
        self.name = type(estimator).__name__
        if not hasattr(estimator, "__sklearn_tags__") or not is_classifier(estimator):
            raise InputError(f"the learner must be a classifier, and {self.name} is not one.")
        self._estimator = clone(estimator)
        self._labels = labels

    @property
    def command(self) -> str:
        if self._line:
            return self._line
        with config_context(print_changed_only=True):
            text = " ".join(repr(self._estimator).split())
        return f"OnFrame({text})" if self._on_frame else text

    def keeps_state(self, data: Dataset) -> bool:
        """scikit-learn's contract is that predicting changes nothing."""
        return False

    def takes_text(self, data: Dataset) -> bool:
        return self._on_frame or starts_with_vectorizer(self._estimator)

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
        # Beside words, which lie from 0 to 1, a large number would be all that counts.
        scaling: Scaling = "unit" if has_words(data) else "none"
        coder = None if self.takes_text(data) else Coder.fit(data, scaling)
        labels = np.array(table.classes, dtype=object) if self._labels is None else self._labels
        y = labels[data.y]
        estimator = self._fresh_estimator(labels.tolist(), set(y.tolist()))
        features = _features(data, coder, estimator)
        with _reworded(f"{self.name} failed to train"), _one_thread():
            if _needs_dense(estimator, features):
                _fit_dense(estimator, features, y, data)
            else:
                _fit(estimator, features, y, data)
        return SklearnModel(
            estimator, coder, {label: at for at, label in enumerate(labels.tolist())}
        )

    def _fresh_estimator(self, labels: list[Any], present: set[Any]) -> Any:
        estimator, absent = clone(self._estimator), set(labels) - present
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                # Otherwise a model that was dropped would come back as another.
                estimator.set_params(**{name: 1})
            if name.endswith("class_weight") and isinstance(value, dict):
                weights = _by_label(value, labels) if self._line else value
                # scikit-learn refuses a weight for a class that has no rows.
                kept = {key: weight for key, weight in weights.items() if key not in absent}
                estimator.set_params(**{name: kept or None})
        return estimator


def _by_label(weights: dict[Any, Any], labels: list[Any]) -> dict[Any, Any]:
    """In a line, 1 and '1' name the same class, since a file's classes are text."""
    known = {label_text(label): label for label in labels}
    for key in map(label_text, weights):
        if key not in known:
            raise InputError(
                f"class_weight names {key!r}, which is no class.{did_you_mean(key, known)}"
            )
    return {known[label_text(key)]: weight for key, weight in weights.items()}


def starts_with_vectorizer(estimator: Any) -> bool:
    """Also after steps that clean the texts, and within a search or a calibration."""
    if hasattr(estimator, "steps"):
        return any(starts_with_vectorizer(step) for _, step in estimator.steps)
    if hasattr(estimator, "transformer_list"):
        return starts_with_vectorizer(estimator.transformer_list[0][1])
    inner = getattr(estimator, "estimator", None)
    return hasattr(estimator, "build_analyzer") if inner is None else starts_with_vectorizer(inner)


def _features(data: Dataset, coder: Coder | None, estimator: Any) -> Any:
    """Without a coder, a frame or a list of texts."""
    if coder is None and starts_with_vectorizer(estimator):
        first, *others = data.feature_indices
        if others or not data.attributes[first].has_labels:
            raise InputError(
                "a vectorizer takes one column of text, and this data has "
                f"{some_of(feature_names(data))}. Give the classifier alone, which gets the words "
                "beside the other columns, or OnFrame of a pipeline with a ColumnTransformer.",
                data.source,
            )
        return texts_of(data, first)
    if coder is None:
        frame = data.to_frame().iloc[:, list(data.feature_indices)]
        return frame.fillna({data.names[at]: "" for at in text_columns(data)})
    coded = coder.transform(data)
    if has_words(data):
        coder.hold_dates(coded, data)
    if not isinstance(coded, np.ndarray) and max(coded.nnz, *coded.shape) < 2**31:
        # Trees and support vector machines refuse wider indices.
        coded.indices = coded.indices.astype(np.int32, copy=False)
        coded.indptr = coded.indptr.astype(np.int32, copy=False)
    return coded


def _needs_dense(estimator: Any, features: Any) -> bool:
    from scipy.sparse import issparse

    return issparse(features) and not get_tags(estimator).input_tags.sparse


def _fit_dense(estimator: Any, features: Any, y: NDArray[Any], data: Dataset) -> None:
    n_rows, n_columns = features.shape
    if n_rows * n_columns <= MAX_DENSE_CELLS:
        _fit(estimator, features.toarray(), y, data)
        return
    try:
        # A pipeline's tags refuse sparse data even where its first step makes it small and dense.
        _fit(estimator, features, y, data)
    except (TypeError, ValueError) as error:
        if "sparse" not in str(error).lower():
            raise
        raise InputError(
            f"{type(estimator).__name__} takes no sparse data, and {n_rows:,} rows of "
            f"{n_columns:,} columns are past the limit of {MAX_DENSE_CELLS:,} cells for making it "
            "dense. Choose a learner that does, such as sklearn.LogisticRegression.",
            data.source,
        ) from error


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums differ with the number of threads that share them. The run's threads share models."""
    with one_blas_thread():
        # Unlike BLAS's count, OpenMP's is each thread's own.
        earlier = [(library, library.num_threads) for library in _openmp()]
        for library, _ in earlier:
            library.set_num_threads(1)
        try:
            yield
        finally:
            for library, count in earlier:
                library.set_num_threads(count)


@functools.cache
def _openmp() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="openmp").lib_controllers)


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
        features = _features(table.take(rows), self.coder, self.estimator)
        if not _needs_dense(self.estimator, features):
            return self._answers(features, len(table.classes))
        parts = slices(len(rows), _BLOCK_CELLS // max(1, features.shape[1]))
        answers = [self._answers(features[part].toarray(), len(table.classes)) for part in parts]
        picks, probabilities = map(np.concatenate, zip(*answers, strict=True))
        return picks, probabilities

    def _answers(self, features: Any, n_classes: int) -> tuple[Ints, Floats]:
        n_rows = len(features) if isinstance(features, list) else features.shape[0]
        name = type(self.estimator).__name__
        probabilities = np.zeros((n_rows, n_classes))
        with _reworded(f"{name} failed to predict"), _one_thread():
            picks = self._indices(self.estimator.predict(features))
            if hasattr(self.estimator, "predict_proba"):
                columns = self._indices(self.estimator.classes_)
                answers = self.estimator.predict_proba(features)
                # numpy would spread a single column over all the classes.
                if np.shape(answers) != (n_rows, len(columns)):
                    raise ValueError("predict_proba must give a probability for each row and class")
                probabilities[:, columns] = answers
            else:
                # As in Weka, a learner with no probabilities gives all of it to its pick.
                probabilities[np.arange(n_rows), picks] = 1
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
        wants_frame = "only supported for dataframes" in str(error)
        hint = " Wrap it in wekarank.OnFrame, which gives it one." if wants_frame else ""
        raise LearnerBalked(f"{what}: {error}{hint}") from error
