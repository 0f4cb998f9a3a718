"""The cascade as a scikit-learn classifier."""

from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted

from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.models import sklearn_inputs
from wekarank.models.learners import as_text_if_wrapped
from wekarank.models.model_file import load_cascade, save_cascade
from wekarank.models.training import DEFAULT_CALIBRATION_SHARE, train_cascade
from wekarank.ranking.cascade import Ranking
from wekarank.ranking.rules import Mode
from wekarank.ranking.sources import Eviction
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike


class CascadeRanker(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Ranks the k most likely classes: pick one, retrain without it, pick again (Marques, 2015).

    Parameters
    ----------
    learner
        A Weka line such as ``"IBk -K 5"``, a pww3 ``Classifier``, or a scikit-learn classifier,
        which needs no Java.
    k
        The lists' length: 3 by default, or the number of classes if that is smaller. With a
        ``confidence`` it is the longest that a list may be, and 6 by default.
    mode
        ``"dynamic"`` trains a model when a row first needs it, and ``"static"`` trains all in
        `fit`. The lists are the same.
    confidence
        Give each row a list just long enough to hold its class this often, on average.
    calibration_share
        With a ``confidence``, the share of the rows that is held out to set those lengths.
    reduce
        A reduction to apply to the training rows, such as ``"bireduct epsilon=0.2"``.
    heap_threshold, drop_share, max_models
        When Java's heap is fuller than ``heap_threshold``, the least-used ``drop_share`` of the
        kept models goes; and no more than ``max_models`` are kept. No list changes.
    random_state
        The seed for the calibration rows and the reduction. A learner has its own seed.
    n_jobs
        The number of threads; all cores by default. No list changes.

    Attributes
    ----------
    classes_
        The labels, in the order of `predict_proba`'s columns: as declared in a `Dataset`, and
        otherwise sorted.
    k_
        The lists' length.

    Examples
    --------
    >>> import wekarank as wr
    >>> iris = wr.read("iris")
    >>> CascadeRanker("J48", k=2).fit(iris).rank(iris.take([0, 149])).tolist()
    [['Iris-setosa', 'Iris-versicolor'], ['Iris-virginica', 'Iris-versicolor']]
    """

    classes_: NDArray[Any]

    def __init__(
        self,
        learner: Any = "J48",
        k: int | None = None,
        *,
        mode: Mode = "dynamic",
        confidence: float | None = None,
        calibration_share: float = DEFAULT_CALIBRATION_SHARE,
        reduce: str | None = None,
        heap_threshold: float = Eviction.heap_threshold,
        drop_share: float = Eviction.drop_share,
        max_models: int | None = None,
        random_state: int | np.random.RandomState | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.k = k
        self.mode = mode
        self.confidence = confidence
        self.calibration_share = calibration_share
        self.reduce = reduce
        self.heap_threshold = heap_threshold
        self.drop_share = drop_share
        self.max_models = max_models
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from a `Dataset`, or from ``X`` and ``y``.

        ``X`` is an array, a sparse matrix or a frame, in which categories and text are nominal.
        NaN is missing.
        """
        data, classes = sklearn_inputs.training_data(self, X, y, sample_weight)
        self._cascade = train_cascade(
            self.learner,
            data,
            self.k,
            mode=self.mode,
            eviction=Eviction(self.heap_threshold, self.drop_share, self.max_models),
            confidence=self.confidence,
            calibration_share=self.calibration_share,
            reduce=self.reduce,
            seed=self._seed(),
            labels=classes,
            jobs=self.n_jobs,
        )
        self.classes_, self.k_ = classes, self._cascade.recipe.k
        self._takes_codes = sklearn_inputs.is_table(X)
        has_names = self._takes_codes or sklearn_inputs.has_column_names(X)
        sklearn_inputs.remember_features(self, data, has_names)
        return self

    def _seed(self) -> Any:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return check_random_state(self.random_state).randint(2**31 - 1)
        return self.random_state

    def rank(self, X: Any) -> NDArray[Any]:
        """Rows × k labels, most likely first. With a ``confidence``, None pads the shorter lists.

        A `Dataset` or a frame is matched by name, and an array by position.
        """
        check_is_fitted(self)
        ranking = self._rank(X, least_doubt=self._cascade.threshold)
        if self._cascade.calibration is None:
            return np.asarray(self.classes_[ranking.lists])
        return np.asarray(np.array([*self.classes_, None], object)[self._cascade.shorten(ranking)])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's first class."""
        firsts = self._rank(X, k=1).lists[:, 0]
        return np.asarray(self.classes_[firsts])

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of the first model, which was trained on all classes."""
        return self._rank(X, k=1).probabilities

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows whose first class is right. A `Dataset` needs no ``y``."""
        if y is None and sklearn_inputs.is_table(X):
            X = match(self._rows(X), self._cascade.data)
            known: Ints = np.flatnonzero(X.y >= 0)
            if not len(known):
                raise InputError("no row has a class, so there is nothing to score.", X.source)
            hits = (self._rank(X, k=1).lists[:, 0] == X.y)[known]
            weights = None if sample_weight is None else np.asarray(sample_weight)[known]
            return float(np.average(hits, weights=weights))
        return float(super().score(X, y, sample_weight))

    def save(self, path: PathLike) -> None:
        """Write a model file, for `wekarank.load` and ``wekarank rank``. It holds the data too."""
        check_is_fitted(self)
        python = {
            "classes": [sklearn_inputs.as_json(label) for label in self.classes_.tolist()],
            "has_feature_names": hasattr(self, "feature_names_in_"),
            "takes_codes": self._takes_codes,
            "calibration_share": float(self.calibration_share),
        }
        save_cascade(self._cascade, path, python)

    def _rows(self, X: Any) -> Dataset:
        check_is_fitted(self)
        # A file need not have the columns that a reduction dropped, but an array's are counted.
        header = self._cascade.data if sklearn_inputs.is_table(X) else self._cascade.header
        return sklearn_inputs.new_rows(self, X, header, self._takes_codes)

    def _rank(self, X: Any, k: int | None = None, least_doubt: float | None = None) -> Ranking:
        rows = self._rows(X)
        return self._cascade.rank(rows, k, self.n_jobs, least_doubt=least_doubt)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_cascade")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inner = get_tags(self.learner) if hasattr(self.learner, "__sklearn_tags__") else None
        takes_sparse = inner is None or inner.input_tags.sparse
        tags.input_tags = replace(tags.input_tags, allow_nan=True, sparse=takes_sparse)
        return tags

    # A pww3 classifier wraps a Java object, which can be neither copied nor pickled.

    def __sklearn_clone__(self) -> Self:
        twin: Any = object.__new__(type(self))
        vars(twin).update(vars(self), learner=as_text_if_wrapped(self.learner))
        cloned: Self = BaseEstimator.__sklearn_clone__(twin)
        return cloned

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "learner": as_text_if_wrapped(self.learner)}


def load(path: PathLike) -> CascadeRanker:
    """Open a trusted model file, from `CascadeRanker.save` or ``wekarank train``."""
    cascade, manifest = load_cascade(path)
    recipe, python = cascade.recipe, manifest["python"] or {}
    ranker = CascadeRanker(
        manifest["learner"]["given"],
        recipe.k,
        mode=recipe.mode,
        confidence=cascade.calibration.confidence if cascade.calibration else None,
        calibration_share=python.get("calibration_share", DEFAULT_CALIBRATION_SHARE),
        reduce=recipe.reduce,
        random_state=recipe.seed,
        **asdict(recipe.eviction),
    )
    ranker._cascade, ranker.k_ = cascade, recipe.k
    ranker._takes_codes = python.get("takes_codes", True)
    ranker.classes_ = sklearn_inputs.label_array(python.get("classes", cascade.classes))
    sklearn_inputs.remember_features(ranker, cascade.header, python.get("has_feature_names", True))
    return ranker
