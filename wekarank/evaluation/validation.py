"""Comparing ranking methods, by cross-validation or on held-out rows."""

from collections.abc import Iterable, Sized
from dataclasses import replace
from typing import Any

from wekarank.bridge.folds import check_seed
from wekarank.cascade.learner import Learner, choose_learner
from wekarank.cascade.methods import cheaper_way, checked_length, chosen_methods
from wekarank.cascade.model_cache import MODES, Mode
from wekarank.cascade.reductions import parse_reduction
from wekarank.cascade.splits import Splitting, choose_folds, choose_holdout
from wekarank.cascade.text import as_matched_for, with_defaults
from wekarank.data.columns import default_class
from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import as_dataset, as_matching
from wekarank.evaluation.result import Evaluation
from wekarank.evaluation.runner import run_evaluation
from wekarank.evaluation.settings import EvaluationSettings
from wekarank.metrics.cost_matrix import cost_matrix
from wekarank.metrics.lists import PROTOCOLS, Protocol
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError
from wekarank.support.run import Progress, advise, running


@running()
def cross_validate(
    learner: Any,
    data: Any,
    k: int | None = None,
    *,
    folds: Any = 10,
    seed: int = 1,
    protocol: Protocol = "weka",
    mode: Mode = "dynamic",
    reduce: str | None = None,
    rankings: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    methods: str | Iterable[str] | None = None,
    filters: Any = None,
    costs: Any = None,
    **split: str | int | None,
) -> Evaluation:
    """Cross-validate ranking methods, by default on Weka's stratified folds.

    Parameters
    ----------
    learner
        A line such as ``"IBk -K 5"`` or ``"sklearn.SVC C=2"``, a `Weka`, a pww3 ``Classifier``, the
        file of a model that Weka saved, or a scikit-learn classifier. None is J48, or for data
        with text logistic regression.
    data
        A `Dataset`, a frame whose last column is the class, a file, or a bundled set's name.
    k
        The lists' length: 3 by default, or the number of classes if that is smaller.
    folds
        Their number, as Weka's ``-x``; or a scikit-learn splitter; or pairs of training and test
        rows, counted from 0.
    seed
        As Weka's ``-s``.
    protocol
        ``"weka"``, or ``"thesis"`` for the numbers of Marques's program, faults included.
    mode
        ``"dynamic"`` trains the models that rows need, ``"static"`` all. The lists are the same.
    reduce
        A reduction to fit on each fold's training rows, such as ``"bireduct epsilon=0.2"`` or
        ``"select rows=25%"``.
    rankings
        Whether to work out the cascade's whole lists, for ``result.rankings``. The metrics are
        the same.
    jobs
        The number of threads; all cores by default. The results are the same.
    progress
        Called with the work done and the total.
    methods
        Any of ``"benchmark"``, ``"cascade"``, ``"prior"``, ``"pairwise"`` and ``"one-vs-rest"``.
        The first two by default, or ``"prior"`` where text has chosen the learner.
    filters
        One Weka filter or several, such as ``"supervised.attribute.Discretize"``. Each model fits
        them on its own training rows.
    costs
        Weka's cost file, or an actual × predicted matrix, for ``result.summary``'s costs.
    **split
        One of these, set to a column, which is then no feature. ``group`` keeps rows with the same
        value in one fold. ``time`` trains on the past and tests on the next stretch.
        ``fold_column`` makes each value a fold.

    Returns
    -------
    Evaluation
        Each method's metrics, and the rows behind them.

    Raises
    ------
    InputError
        If the data or a setting cannot be used.
    RunError
        If Java is missing or runs out of memory, or the learner fails.

    Examples
    --------
    >>> result = cross_validate("J48", "iris")
    >>> [round(value, 2) for value in result.cascade.accuracy]
    [96.0, 99.33, 100.0]
    """
    refuse_labels_as_k(k)
    how = choose_folds(folds, seed, protocol, split)
    data = as_dataset(data, default_class(protocol), how.columns)
    base, settings = set_up(learner, filters, data, how, k, methods, protocol, mode, reduce, costs)
    with running(jobs, progress):
        return run_evaluation(base, data, settings, full_lists=rankings)


@running()
def evaluate(
    learner: Any,
    data: Any,
    k: int | None = None,
    *,
    test: Any = None,
    split_percentage: float | None = None,
    preserve_order: bool = False,
    seed: int = 1,
    protocol: Protocol = "weka",
    mode: Mode = "dynamic",
    reduce: str | None = None,
    rankings: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    methods: str | Iterable[str] | None = None,
    filters: Any = None,
    costs: Any = None,
) -> Evaluation:
    """Train once, and test on other rows. Give either ``test`` or ``split_percentage``.

    Parameters
    ----------
    test
        The test rows, in any form that ``data`` can have. Attributes and labels are matched to
        ``data`` by name. A row whose class ``data`` lacks is a miss.
    split_percentage
        As Weka's option: shuffle by ``seed``, and train on this percentage of the rows.
    preserve_order
        Whether to leave out that shuffle.
    learner, data, k, seed, protocol, mode, reduce, rankings, jobs, progress
        As for `cross_validate`.
    methods, filters, costs
        Likewise.

    Returns
    -------
    Evaluation
        Each method's metrics, and the rows behind them.

    Raises
    ------
    InputError
        If the data or a setting cannot be used.
    RunError
        If Java is missing or runs out of memory, or the learner fails.

    Examples
    --------
    >>> result = evaluate("J48", "segment-challenge", test="segment-test")
    >>> round(result.cascade.accuracy[0], 4)
    96.1728
    """
    refuse_labels_as_k(k)
    if (how := choose_holdout(test is not None, split_percentage, preserve_order)) is None:
        raise InputError("give either test or split_percentage, or else use cross_validate.")
    data = as_dataset(data, default_class(protocol))
    if test is not None:
        data = as_matched_for(learner, data)
        test = as_matching(test, data, new_classes=True)
        how = replace(how, test=test.source or test.relation)
    if reduce is not None or how.split_kind.is_random:
        how = replace(how, seed=check_seed(seed))
    base, settings = set_up(
        learner, filters, data, how, k, methods, protocol, mode, reduce, costs, test
    )
    with running(jobs, progress):
        return run_evaluation(base, data, settings, test=test, full_lists=rankings)


def refuse_labels_as_k(k: object) -> None:
    """By scikit-learn's habit, ``y`` lands in ``k``, and X's last column would be the class."""
    if isinstance(k, Sized) and not isinstance(k, str) and getattr(k, "ndim", None) != 0:
        raise InputError(
            "the third argument is k, and the classes are data's last column. Join X and y, as in "
            "X.assign(label=y) or Dataset.from_arrays(X, y). Test rows go in evaluate's test=."
        )


def set_up(
    learner: Any,
    filters: Any,
    data: Dataset,
    how: Splitting,
    k: int | None,
    methods: str | Iterable[str] | None,
    protocol: Protocol = "weka",
    mode: Mode = "dynamic",
    reduce: str | None = None,
    costs: Any = None,
    test: Dataset | None = None,
) -> tuple[Learner, EvaluationSettings]:
    """Check all that needs no Java before starting it."""
    one_of("protocol", protocol, PROTOCOLS)
    one_of("mode", mode, MODES)
    how.features(data).require_two_classes()
    learner, methods = with_defaults(learner, methods, data, filters, how.columns)
    names = chosen_methods(methods)
    length = checked_length(k, data, mode, names)
    advise(cheaper_way(names, length, data))
    reduction = None if reduce is None else parse_reduction(reduce).text
    matrix = None if costs is None else cost_matrix(costs, (data if test is None else test).classes)
    base = choose_learner(learner, filters=filters)
    return base, EvaluationSettings.of(
        how,
        learner=base.command,
        k=length,
        protocol=protocol,
        mode=mode,
        train=data.source,
        reduce=reduction,
        methods=names,
        costs=matrix,
    )
