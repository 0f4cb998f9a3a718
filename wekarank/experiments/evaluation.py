"""Comparing the cascade with its benchmark, by cross-validation or on held-out rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from wekarank.bridge.folds import check_folds, check_seed, percentage_split, stratified_folds
from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.data.reading import read, read_matching
from wekarank.experiments.result import Evaluation, Settings
from wekarank.experiments.runner import Runner
from wekarank.models.learners import choose_learner
from wekarank.models.reduction import parse_reduction
from wekarank.ranking.learner import Learner
from wekarank.ranking.rules import MODES, PROTOCOLS, Mode, Protocol, list_length
from wekarank.ranking.sources import check_static_size
from wekarank.support.checks import one_of
from wekarank.support.errors import InputError, some_of, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress
from wekarank.support.threads import thread_count


def cross_validate(
    learner: Any,
    data: Dataset | PathLike,
    k: int | None = None,
    *,
    folds: int = 10,
    seed: int = 1,
    protocol: Protocol = "weka",
    mode: Mode = "dynamic",
    reduce: str | None = None,
    rankings: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Weka's stratified cross-validation of the cascade and its benchmark.

    Parameters
    ----------
    learner
        A Weka line such as ``"IBk -K 5"``, a pww3 ``Classifier`` or a scikit-learn classifier.
    data
        A `Dataset`, a file, or a bundled set's name.
    k
        The lists' length: 3 by default, or the number of classes if that is smaller.
    folds, seed
        As Weka's ``-x`` and ``-s``.
    protocol
        ``"weka"``, or ``"thesis"`` for the numbers of Marques's program, faults included.
    mode
        ``"dynamic"`` trains the models that rows need, ``"static"`` all. The lists are the same.
    reduce
        A reduction to fit on each fold's training rows, such as ``"bireduct epsilon=0.2"`` or
        ``"select rows=25%"``.
    rankings
        Whether to work out whole lists, for ``result.rankings``. The metrics are the same.
    jobs
        The number of threads; all cores by default. The results are the same.
    progress
        Called with the work done and the total.

    Examples
    --------
    >>> result = cross_validate("J48", "iris")
    >>> [round(value, 2) for value in result.cascade.accuracy]
    [96.0, 99.33, 100.0]
    """
    data = as_dataset(data)
    check_folds(data, folds)
    base, settings = _set_up(learner, data, k, protocol, mode, reduce)
    settings = replace(settings, folds=int(folds), seed=check_seed(seed))
    splits = stratified_folds(data, folds, seed, shuffle_training=protocol == "weka")
    runner = Runner(base, data, data, settings, seed, rankings, thread_count(jobs), progress)
    result = runner.run(splits, folds)
    warn_of_small_classes(data, folds)
    return result


def evaluate(
    learner: Any,
    data: Dataset | PathLike,
    k: int | None = None,
    *,
    test: Dataset | PathLike | None = None,
    split_percentage: float | None = None,
    preserve_order: bool = False,
    seed: int = 1,
    protocol: Protocol = "weka",
    mode: Mode = "dynamic",
    reduce: str | None = None,
    rankings: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Train once, and test on other rows. Give either ``test`` or ``split_percentage``.

    Parameters
    ----------
    test
        The test rows. Attributes and labels are matched to ``data`` by name.
    split_percentage
        As Weka's option: shuffle by ``seed``, unless ``preserve_order``, and train on this
        percentage of the rows.

    The rest are as for `cross_validate`.

    Examples
    --------
    >>> result = evaluate("J48", "segment-challenge", test="segment-test")
    >>> round(result.cascade.accuracy[0], 4)
    96.1728
    """
    if (test is None) == (split_percentage is None):
        raise InputError("give either test or split_percentage, or else use cross_validate.")
    if preserve_order and split_percentage is None:
        raise InputError("preserve_order applies only with split_percentage.")
    data = as_dataset(data)
    base, settings = _set_up(learner, data, k, protocol, mode, reduce)
    if split_percentage is not None:
        tested = data
        split = percentage_split(data, split_percentage, seed, preserve_order=preserve_order)
        settings = replace(
            settings,
            split_percentage=split_percentage,
            preserve_order=preserve_order,
            seed=None if preserve_order else int(seed),
        )
    else:
        assert test is not None
        tested = match(test, data) if isinstance(test, Dataset) else read_matching(test, data)
        split = np.arange(data.n_rows), np.arange(tested.n_rows)
        settings = replace(settings, test=tested.source or tested.relation)
    if not rankings and (tested.y[split[1]] < 0).all():
        raise InputError(
            f"no test row has a known {data.class_attribute.name!r}, so there is nothing to "
            "score. To get the lists alone, add --rankings FILE, or use train and rank.",
            tested.source,
        )
    runner = Runner(base, data, tested, settings, seed, rankings, thread_count(jobs), progress)
    return runner.run(iter([split]), 1)


def as_dataset(data: Dataset | PathLike) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        return read(data)
    raise InputError(
        f"data must be a Dataset or a file name, not {type(data).__name__}. "
        "Dataset.from_frame and Dataset.from_arrays make one."
    )


def warn_of_small_classes(data: Dataset, folds: int) -> None:
    counts = zip(data.classes, data.class_counts, strict=True)
    small = [label for label, count in counts if 0 < count < folds]
    if small and folds < data.n_rows:
        warn(
            f"{data.relation}: {some_of(small, 3)} {'has' if len(small) == 1 else 'have'} fewer "
            f"rows than the {folds} folds, so per-class figures there rest on few rows."
        )


def _set_up(
    learner: Any, data: Dataset, k: int | None, protocol: Protocol, mode: Mode, reduce: str | None
) -> tuple[Learner, Settings]:
    """Check all that needs no Java before starting it."""
    one_of("protocol", protocol, PROTOCOLS)
    one_of("mode", mode, MODES)
    data.require_two_classes()
    length = list_length(k, len(data.classes), data.source)
    if mode == "static":
        check_static_size(len(data.classes), length)
    reduction = None if reduce is None else parse_reduction(reduce).text
    base = choose_learner(learner)
    return base, Settings(base.command, length, protocol, mode, data.source, reduce=reduction)
