"""The cascade as a scikit-learn classifier."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d

from wekarank.cascade.learner import unwrapped
from wekarank.cascade.loop import Ranking
from wekarank.cascade.model_cache import Eviction, Mode
from wekarank.cascade.text import as_matched_for
from wekarank.data.dataset import Dataset
from wekarank.data.matching import without_new_classes
from wekarank.metrics.scoring import checked_weights
from wekarank.ranker import sklearn_inputs
from wekarank.ranker.exclusions import classes_named, exclusion_table
from wekarank.ranker.explanation import Explanation
from wekarank.ranker.fitted import Caller, Ranker
from wekarank.ranker.listing import Listing
from wekarank.ranker.model_file import load_model, save_model
from wekarank.ranker.model_report import inner_graph
from wekarank.ranker.path_graph import path_graph
from wekarank.ranker.reasons import Explainer
from wekarank.ranker.recipe import DEFAULT_CALIBRATION_SHARE, DEFAULT_FOLDS, CalibrationKind, Recipe
from wekarank.ranker.sharing import for_file
from wekarank.ranker.state import restored_ranker
from wekarank.ranker.training import trained
from wekarank.ranker.updating import retrained, with_more_rows
from wekarank.render.graph import Graph
from wekarank.support.arrays import Bools, Floats
from wekarank.support.errors import InputError
from wekarank.support.files import PathLike
from wekarank.support.frames import as_pandas, is_pandas
from wekarank.support.pickling import Pickled
from wekarank.support.run import running


class CascadeRanker(Pickled, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Ranks the k most likely classes: pick one, retrain without it, pick again (Marques, 2015).

    Parameters
    ----------
    learner
        A line such as ``"IBk -K 5"`` or ``"sklearn.SVC C=2"``, a pww3 ``Classifier``, or a
        scikit-learn classifier, which needs no Java. By default it is J48, or for data with text
        logistic regression.
    k
        The lists' length: 3 by default, and cut to the number of classes that `fit` sees. With a
        ``confidence`` it is the longest that a list may be, and 6 by default; with ``per_class``
        it is how deep the cascade goes before the first model takes over, and 3 by default.
    method
        How to rank: ``"cascade"``, ``"benchmark"``, ``"prior"``, ``"pairwise"`` or
        ``"one-vs-rest"``. Ties go to the class with more training weight, then to the one that
        is declared first. By default it is the cascade, or ``"prior"`` where text has chosen the
        learner.
    filters
        A Weka filter's line, or several, to put before a Weka learner.
    mode
        ``"dynamic"`` trains a model when a row first needs it, and ``"static"`` trains all in
        `fit`. The lists are the same. By default it is dynamic, until `save` makes it static.
    warm
        Have a dynamic cascade also train, in `fit`, the models that the training rows reach. Few
        new rows then wait for one.
    confidence
        Give each row a list just long enough to hold its class this often, on average.
    per_class
        Keep that promise for each class that has enough calibration rows.
    calibration
        Where the lengths come from: ``"holdout"`` rows, which no model trains on, or ``"cv"``,
        which trains on all rows and gives an approximate guarantee. The default is ``"cv"``
        with ``per_class`` or ``time``, unless a share or rows to hold out are given.
    calibration_share
        The share of the rows that is held out.
    folds
        For ``"cv"``: a number, a scikit-learn splitter, or pairs of training and test rows.
    group, time, fold_column
        A column, by name or position from 1, that calibration splits by, as in `cross_validate`.
        It is no feature, and new rows need not have it.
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
        The labels, sorted, as `predict_proba`'s columns are.
    k_
        The lists' length.

    Examples
    --------
    >>> import wekarank as wr
    >>> iris = wr.read("iris")
    >>> CascadeRanker("J48", k=2).fit(iris).rank(iris.take([0, 149])).tolist()
    [['Iris-setosa', 'Iris-versicolor'], ['Iris-virginica', 'Iris-versicolor']]
    """

    _public_name = "wekarank.CascadeRanker"
    classes_: NDArray[Any]

    def __init__(
        self,
        learner: Any = None,
        k: int | None = None,
        *,
        method: str | None = None,
        filters: str | Sequence[str] | None = None,
        mode: Mode | None = None,
        warm: bool = False,
        confidence: float | None = None,
        per_class: bool = False,
        calibration: CalibrationKind | None = None,
        calibration_share: float = DEFAULT_CALIBRATION_SHARE,
        folds: Any = DEFAULT_FOLDS,
        group: str | int | None = None,
        time: str | int | None = None,
        fold_column: str | int | None = None,
        reduce: str | None = None,
        heap_threshold: float = Eviction.heap_threshold,
        drop_share: float = Eviction.drop_share,
        max_models: int | None = None,
        random_state: int | np.random.RandomState | None = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.k = k
        self.method = method
        self.filters = filters
        self.mode = mode
        self.warm = warm
        self.confidence = confidence
        self.per_class = per_class
        self.calibration = calibration
        self.calibration_share = calibration_share
        self.folds = folds
        self.group = group
        self.time = time
        self.fold_column = fold_column
        self.reduce = reduce
        self.heap_threshold = heap_threshold
        self.drop_share = drop_share
        self.max_models = max_models
        self.random_state = random_state
        self.n_jobs = n_jobs

    @running()
    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, calibration_data: Any = None
    ) -> Self:
        """Learn from a `Dataset`, or from ``X`` and ``y``.

        Parameters
        ----------
        X
            A `Dataset`, a file or a bundled set's name; or an array, a sparse matrix or a frame, in
            which categories and short strings are nominal, and sentences are text; or a list of
            texts. NaN is missing.
        y
            Each row's label, unless ``X`` has the classes. A frame's are then its last column.
        sample_weight
            Each row's weight in training. In calibration every row counts once.
        calibration_data
            With a ``confidence``, rows to calibrate on, so that all of ``X`` trains: a table with
            classes, or a pair ``(X, y)``. If over 5% copy training rows, those are passed over.

        Returns
        -------
        CascadeRanker
            Itself.

        Raises
        ------
        InputError
            If a setting or the data cannot be used, or the confidence is out of reach.
        LearnerError
            If the learner fails to train.
        """
        X = as_pandas(X)
        data, classes = sklearn_inputs.training_data(self, X, y, sample_weight)
        # A subclass may have other parameters, and n_jobs changes nothing that is trained.
        parameters = {name: getattr(self, name) for name in _PARAMETERS}
        own = {"n_jobs": parameters.pop("n_jobs")}
        own |= {name: None for name in _SETTLED_IN_FIT if parameters[name] is None}
        recipe = Recipe.of(**parameters | {"random_state": self._seed()})
        if self.learner is None:
            recipe = recipe.with_default_learner(data, self.method)
        is_table = sklearn_inputs.is_table(X)
        has_names = y is None or sklearn_inputs.has_column_names(X)
        caller = Caller(classes, is_table, has_names, own)
        matched = as_matched_for(self.learner, data)
        held_out = sklearn_inputs.calibration_rows(self, calibration_data, matched)
        with running(self.n_jobs):
            return self._holding(trained(recipe, data, caller, held_out))

    def _holding(self, ranker: Ranker) -> Self:
        """Set the attributes that scikit-learn expects of a fitted classifier."""
        names = [ranker.header.names[at] for at in ranker.header.feature_indices]
        self._ranker, self.classes_, self.k_ = ranker, np.sort(ranker.caller.labels), ranker.k
        self.n_features_in_ = len(names)
        if ranker.caller.has_feature_names:
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        return self

    @running()
    def update(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, calibration_data: Any = None
    ) -> Self:
        """Add rows, then train and calibrate again, exactly as `fit` would on all the rows.

        If it fails, the ranker stays as it was. Other threads rank with the old models until it
        ends, and their updates wait.

        Parameters
        ----------
        X
            The new rows, as for `rank`. They may have new labels and new classes.
        y
            Each row's label, unless ``X`` has the classes.
        sample_weight
            Each row's weight.
        calibration_data
            As in `fit`. Rows that were given there serve again by default.

        Returns
        -------
        CascadeRanker
            Itself.

        Raises
        ------
        InputError
            If the rows do not fit the old ones or have no classes, if the model has them already,
            or if it was saved without its rows.
        """
        check_is_fitted(self)
        with self._ranker.update_lock:
            rows = sklearn_inputs.more_rows(self, self._ranker, X, y, sample_weight)
            labels = [] if y is None else column_or_1d(as_pandas(y)).tolist()
            joined, caller = with_more_rows(self._ranker, [rows], labels)
            held_out = sklearn_inputs.calibration_rows(self, calibration_data, joined)
            with running(self.n_jobs):
                return self._holding(retrained(self._ranker, joined, caller, held_out))

    def _seed(self) -> Any:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return check_random_state(self.random_state).randint(2**31 - 1)
        return self.random_state

    def rank(
        self,
        X: Any,
        *,
        k: int | None = None,
        confidence: float | None = None,
        exclude: Any = None,
        as_frame: bool = False,
        probabilities: bool = False,
    ) -> Any:
        """Each row's classes, most likely first. It warns if the rows have drifted.

        Small calls are also judged together, 200 rows at a time.

        Parameters
        ----------
        X
            The rows. A `Dataset`, a file, a frame, a dict or a list of dicts is matched by name,
            and an array by position.
        k, confidence
            Rank as if fitted with these. A confidence needs a ranker that was fitted with one.
        exclude
            Classes that are ruled out. A label or a flat list of labels holds for all rows; a list
            of lists, a 2-D array or a pandas series has an entry for each row. Where a row's first
            class is excluded, a confidence gives the longer list that such rows need.
        as_frame
            Give a frame with the columns ``rank_1``, ``rank_2``, ... and the index of ``X``.
        probabilities
            Add ``probability_1``, ... to that frame, each from the model that listed the class.

        Returns
        -------
        numpy.ndarray or pandas.DataFrame
            Rows × k labels, or rows × classes with ``per_class``. None pads the shorter lists.

        Raises
        ------
        InputError
            If an attribute is absent, the confidence is out of reach, or ``exclude`` has an
            unknown class or leaves none.
        """
        if probabilities and not as_frame:
            raise InputError("probabilities are columns of a frame, so add as_frame=True.")
        listing = self._listing(X := as_pandas(X), k, confidence, exclude)
        listing.watch()
        labels = listing.model.caller.labels
        if listing.thresholds is not None or (listing.lists < 0).any():
            labels = np.array([*labels, None], object)
        lists = labels[listing.lists]
        if not as_frame:
            return lists
        return _as_frame(lists, listing.probabilities if probabilities else None, X)

    def unfamiliar(self, X: Any) -> Bools:
        """Which rows are unlike the training rows, such as those of nulls or in other units.

        With a confidence, `rank` gives them the longest list. Up to about 1% of ordinary rows are
        marked too.

        Parameters
        ----------
        X
            The rows, as for `rank`.

        Returns
        -------
        numpy.ndarray
            True or False for each row.
        """
        ranker, rows = self._rows(X)
        return ranker.unfamiliar(rows)

    def explain(
        self, X: Any, *, k: int | None = None, confidence: float | None = None, exclude: Any = None
    ) -> list[Explanation]:
        """What spoke for each class that `rank` lists.

        For J48 that is the row's path through the tree that listed the class. For any other
        learner it is the three attributes or words whose removal most lowers the class's
        probability.

        Parameters
        ----------
        X, k, confidence, exclude
            As for `rank`.

        Returns
        -------
        list of Explanation
            One for each row.

        Raises
        ------
        InputError
            As `rank` does.
        """
        listing = self._listing(X, k, confidence, exclude)
        with running(self.n_jobs):
            return Explainer(listing, listing.model.caller.labels.tolist()).explanations()

    def graph(self, *, without: Any = None, path_of: Any = None) -> Graph:
        """One of the cascade's trees, or a row's path through the tree of each place in its list.

        Parameters
        ----------
        without
            A class or several. The tree is the one that was trained without them; by default it
            is the first, which has all. With ``path_of``, they are ruled out for that row.
        path_of
            One row, as for `rank`. Its paths are those that `explain` gives, so they need J48
            with no filters. The branches that it does not take are folded.

        Returns
        -------
        Graph
            It shows itself in a notebook, and has ``save`` and ``dot``.

        Raises
        ------
        InputError
            If the learner has no tree that Weka draws, if ``without`` has an unknown class or
            leaves no model, or if ``path_of`` is not one row.
        """
        check_is_fitted(self)
        with running(self.n_jobs):
            ranker = self._ranker
            labels = classes_named(without, ranker.classes, "without")
            if path_of is None:
                return inner_graph(ranker, labels)
            return path_graph(self._listing(path_of, exclude=set(labels)))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's first class.

        Parameters
        ----------
        X
            The rows, as for `rank`.

        Returns
        -------
        numpy.ndarray
            One label for each row.
        """
        ranker, rows = self._rows(X)
        return np.asarray(ranker.caller.labels[self._first(ranker, rows).lists[:, 0]])

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of the first model, which was trained on all classes.

        Parameters
        ----------
        X
            The rows, as for `rank`.

        Returns
        -------
        numpy.ndarray
            Rows × classes, in the order of ``classes_``.
        """
        ranker, rows = self._rows(X)
        return self._first(ranker, rows).probabilities[:, np.argsort(ranker.caller.labels)]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of rows whose first class is right. A class that training lacked is a miss.

        Parameters
        ----------
        X
            The rows, as for `rank`.
        y
            Each row's label, unless ``X`` has the classes. Rows without one are not scored.
        sample_weight
            Each row's weight; by default, that which it has in ``X``.

        Returns
        -------
        float
            From 0 to 1.

        Raises
        ------
        InputError
            If no row has a class.
        """
        ranker, data = self._rows(X)
        actual = sklearn_inputs.actual_of(ranker, data, y)[0]
        given = data.weights if sample_weight is None else sample_weight
        weights = checked_weights(given, actual, data.source)
        known = actual >= 0
        hits = (self._first(ranker, data).lists[:, 0] == actual)[known]
        return float(np.average(hits, weights=weights[known]))

    def save(self, path: PathLike, *, data: bool | None = None) -> None:
        """Write a model file, for `wekarank.load` and ``wekarank rank``.

        Parameters
        ----------
        path
            The file to write.
        data
            Whether it holds the training rows, and so is for its owner alone to read. By default it
            does only if it needs them to rank, as with IBk, ``mode="dynamic"`` or ``warm``, or if
            it was loaded with them, or last saved to this file with them. Without them, every model
            of the cascade is trained now, and the saved ranker can neither be updated nor give
            lists longer than k.

        Raises
        ------
        InputError
            If the learner holds a type that is not trusted, such as a class of your own. If the
            rows cannot be left out, or if that would take more than 1,000 models or 2 GiB.
        RunError
            If another has saved over the file since this ranker was loaded from it.
        """
        check_is_fitted(self)
        with running(self.n_jobs), self._ranker.update_lock:
            save_model(for_file(self._ranker, data, path), path)

    def _rows(self, X: Any) -> tuple[Ranker, Dataset]:
        """The ranker for a whole call, which an update may replace meanwhile, and ``X`` matched."""
        check_is_fitted(self)
        ranker = self._ranker
        return ranker, sklearn_inputs.matched_rows(self, ranker, X)

    def _first(self, ranker: Ranker, rows: Dataset) -> Ranking:
        with running(self.n_jobs):
            return ranker.rank(without_new_classes(rows, ranker.data), 1)

    def _listing(
        self, X: Any, k: int | None = None, confidence: float | None = None, exclude: Any = None
    ) -> Listing:
        ranker, data = self._rows(X)
        excluded = exclusion_table(exclude, ranker.classes, data.n_rows)
        with running(self.n_jobs):
            return Listing.of(ranker.adjusted(k, confidence), data, excluded)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_ranker")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = replace(tags.input_tags, allow_nan=True, sparse=True)
        return tags

    def __sklearn_clone__(self) -> Self:
        twin: Any = object.__new__(type(self))
        vars(twin).update(self._state())
        cloned: Self = BaseEstimator.__sklearn_clone__(twin)
        return cloned

    def _state(self) -> dict[str, Any]:
        """A pww3 object wraps one of Java's, which can be neither copied nor pickled."""
        return vars(self) | {
            name: unwrapped(getattr(self, name)) for name in ("learner", "filters")
        }

    #: Pickles call it by this name, for the fitted part.
    _restored_ranker = staticmethod(restored_ranker)


_PARAMETERS = tuple(inspect.signature(CascadeRanker).parameters)
_SETTLED_IN_FIT = ("learner", "method", "random_state")


def _as_frame(lists: NDArray[Any], probabilities: Floats | None, X: Any) -> Any:
    import pandas as pd

    columns = {f"rank_{at}": column for at, column in enumerate(lists.T, start=1)}
    if probabilities is not None:
        columns |= {f"probability_{at}": each for at, each in enumerate(probabilities.T, start=1)}
    return pd.DataFrame(columns, index=X.index if is_pandas(X) else None)


def load(path: PathLike) -> CascadeRanker:
    """Open a trusted model file, from `CascadeRanker.save` or ``wekarank train``.

    Parameters
    ----------
    path
        The model file.

    Returns
    -------
    CascadeRanker
        The fitted ranker, with the parameters that it was given.

    Raises
    ------
    InputError
        If the file is missing, damaged, of another kind or of a newer format. If it holds a type
        that is not trusted, or does not work with this version of scikit-learn.
    """
    ranker = load_model(path)
    parameters = {**ranker.recipe.parameters(), **ranker.caller.parameters}
    return CascadeRanker(**parameters)._holding(ranker)
