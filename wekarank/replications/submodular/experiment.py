"""The experiments of Bartalis (2021), section 3: word selection for logistic regression."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.render.document import number
from wekarank.replications.claims import NOT_RUN, Claim, verdict
from wekarank.replications.result import judged
from wekarank.replications.submodular.corpus import Split, make_splits
from wekarank.replications.submodular.report import (
    PAPER_SIZES,
    PUBLISHED_TIMES,
    Score,
    SubmodularReplication,
)
from wekarank.submodular import Function, select_columns
from wekarank.support.arrays import Ints, Matrix
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, WekarankNote, argument, counted, warn
from wekarank.support.files import PathLike
from wekarank.support.progress import Progress, no_progress, part_of

#: Whatever draws at random is averaged over this many seeds.
REPEATS = 3
#: PCA holds about five training rows × training rows matrices, of 500 MB each at this size.
MOST_PCA_ROWS = 8000

_RANDOMIZED = ("stochastic", "sample", "greedi")
# On a monotone function, bidirectional greedy is the random baseline. Naive and two-stage pick
# what lazy picks, so they are timed once and left out of the search for the best settings.
_SETTINGS = [
    (concave, optimizer)
    for concave in ("sqrt", "log", "sigmoid")
    for optimizer in ("naive", "lazy", "two-stage", "approximate-lazy", *_RANDOMIZED, "modular")
    if concave == "sqrt" or optimizer not in ("naive", "two-stage")
]

#: Each claim's source, the method that it calls quicker, and those that it calls slower.
_TIME_CLAIMS = {
    "Lazy is quicker than the other exact optimizers.": ("Table 1", "lazy", ["naive", "two-stage"]),
    "Two-stage is slower even than naive.": ("Table 1", "naive", ["two-stage"]),
    "Lazy is quicker even than the approximate optimizers.": (
        "Table 1",
        "lazy",
        ["approximate-lazy", "stochastic", "sample"],
    ),
    "PCA is quicker than feature-based selection.": ("Figure 2", "PCA", ["feature-based"]),
}
#: Times within this ratio of each other are too close to call.
_NOISE = 1.2
_NO_PCA = f"It needs PCA, and so at most {MOST_PCA_ROWS:,} training rows."

#: The columns to keep, given their number and a seed.
_Chooser: TypeAlias = Callable[[int, int], Ints]


def replicate_submodular(
    data: Dataset | PathLike,
    *,
    test: Dataset | PathLike | None = None,
    sizes: Sequence[int] = PAPER_SIZES,
    splits: int = 1,
    seed: int = 1,
    progress: Progress = no_progress,
) -> SubmodularReplication:
    """Compare optimisers, settings and other reductions at ``sizes`` percent of the words.

    Everything is fitted on the training rows, on one thread, and timed in CPU seconds.

    Parameters
    ----------
    data, test
        Texts with a class: each a `Dataset`, a frame or a path.
    sizes
        Whole percentages.
    splits, seed
        Without ``test``, scores are averaged over this many stratified 70/30 splits.
    progress
        Called with the work done and the total.

    Returns
    -------
    SubmodularReplication
        The ``claims`` with their verdicts, and the scores of the ``methods`` and ``optimizers``.

    Raises
    ------
    InputError
        If there are no texts or too few, or a setting cannot be used.
    """
    from threadpoolctl import threadpool_limits

    data, test = as_dataset(data), None if test is None else as_dataset(test)
    percents = sorted({whole_number("a size in percent", size, 1, 100) for size in sizes})
    if not percents:
        raise InputError("give at least one size.")
    if whole_number(argument("splits"), splits, 1, 100) > 1 and test is not None:
        raise InputError("several splits do nothing with a test file. Give only one of them.")
    runs = []
    for index, split in enumerate(make_splits(data, test, splits, whole_number("seed", seed, 0))):
        # The limit reaches only libraries that are loaded, and making a split loads them all.
        with threadpool_limits(1):
            part = part_of(progress, index, splits)
            runs.append(_trial(split, percents, seed + index * REPEATS, part))
    scores = {
        key: [_mean(same) for same in zip(*(run[key] for run in runs), strict=True)]
        for key in runs[0]
    }
    full = scores.pop("full")[0]
    result = SubmodularReplication(
        source=data.source or data.relation,
        test_source=None if test is None else test.source or test.relation,
        splits=splits,
        seed=seed,
        repeats=REPEATS,
        train_rows=len(split.train_y),
        test_rows=len(split.test_y),
        sizes=tuple(percents),
        full=full,
        settings={key: row for key, row in scores.items() if isinstance(key, tuple)},
        methods={"feature-based": scores["sqrt", "lazy"]}
        | {key: row for key, row in scores.items() if isinstance(key, str)},
    )
    return judged(result, judge)


def judge(result: SubmodularReplication) -> Iterator[Claim]:
    rows = {**result.optimizers, **result.methods}
    seconds = {name: sum(score.reduction_seconds for score in rows[name]) for name in rows}
    published = {name: sum(times) for name, times in PUBLISHED_TIMES.items()}
    for text, (source, quick, slow) in _TIME_CLAIMS.items():
        if quick not in seconds:
            yield Claim(source, text, NOT_RUN, _NO_PCA)
            continue
        ratios = {name: seconds[name] / max(seconds[quick], 1e-9) for name in slow}
        outcomes = [None if 1 / _NOISE < ratio < _NOISE else ratio > 1 for ratio in ratios.values()]
        theirs = {name: published[name] / published[quick] for name in slow if name in published}
        ours = f"Ours: {_times_as_long(ratios)} as {quick}, over all sizes."
        yield Claim(source, text, verdict(*outcomes), ours, _times_as_long(theirs))
    text = "Feature-based selection has a far higher AUC than PCA."
    if "PCA" not in rows:
        yield Claim("Figure 2", text, NOT_RUN, _NO_PCA)
        return
    leads = [a.auc - b.auc for a, b in zip(rows["feature-based"], rows["PCA"], strict=True)]
    ahead = sum(round(lead, 3) > 0 for lead in leads)
    low, high = (number(lead, 3, signed=True) for lead in (min(leads), max(leads)))
    ours = f"It is ahead at {ahead} of {counted(len(leads), 'size')}, by {low} to {high}."
    yield Claim("Figure 2", text, verdict(2 * ahead > len(leads)), ours)


def _times_as_long(ratios: dict[str, float]) -> str:
    listed = ", ".join(f"{name} takes {ratio:.2f}" for name, ratio in ratios.items())
    return listed and f"{listed} times as long"


def _mean(scores: Sequence[Score]) -> Score:
    return Score(*np.mean([astuple(score) for score in scores], axis=0).tolist())


def _trial(
    split: Split, percents: Sequence[int], seed: int, progress: Progress
) -> dict[Any, list[Score]]:
    """Each method's score at every size. Feature-based ones go by their `_SETTINGS`."""
    width = split.train.shape[1]
    counts = [math.ceil(size * width / 100) for size in percents]

    def choosing(choose: _Chooser, is_random: bool = False) -> Iterator[Score]:
        seeds = range(seed, seed + (REPEATS if is_random else 1))
        return (_mean([_score_columns(split, choose, k, each) for each in seeds]) for k in counts)

    def selecting(function: Function | str, **how: Any) -> Iterator[Score]:
        choose = partial(_selected, split.train, function=function, **how)
        return choosing(choose, how.get("optimizer") in _RANDOMIZED)

    def largest_sums(k: int, seed: int) -> Ints:
        return np.argsort(-split.train.sum(axis=0), kind="stable")[:k]

    def drawn(k: int, seed: int) -> Ints:
        return np.random.default_rng(seed).choice(width, k, replace=False)

    # Generators, so that the work is done below, where progress is reported.
    pending: dict[Any, Iterator[Score]] = {
        (concave, name): selecting(Function("feature-based", concave=concave), optimizer=name)
        for concave, name in _SETTINGS
    }
    pending |= {
        "max-coverage": selecting(Function("max-coverage", binarize=True)),
        "mutual-information": selecting("mutual-information", y=split.train_y),
        "two-phase": selecting("two-phase", y=split.train_y),
        "PCA": _principal_components(split, counts),
        "tf-idf sums": choosing(largest_sums),
        "random": choosing(drawn, is_random=True),
    }
    if len(split.train_y) > MOST_PCA_ROWS:
        warn(f"PCA is left out, as it takes at most {MOST_PCA_ROWS:,} training rows.")
        del pending["PCA"]
    scores = {"full": [_score(split, split.train, split.test, 0.0)]}
    for done, (method, row) in enumerate(pending.items(), 1):
        scores[method] = list(row)
        progress(done, len(pending))
    return scores


def _selected(train: Matrix, k: int, seed: int, **method: Any) -> Ints:
    with warnings.catch_warnings():
        # The report itself says where two-phase kept fewer columns.
        warnings.simplefilter("ignore", WekarankNote)
        return select_columns(train, k, seed=seed, **method).indices


def _score_columns(split: Split, choose: _Chooser, k: int, seed: int) -> Score:
    start = time.process_time()
    columns = np.sort(choose(k, seed))
    seconds = time.process_time() - start
    return _score(split, split.train[:, columns], split.test[:, columns], seconds)


def _principal_components(split: Split, counts: Sequence[int]) -> Iterator[Score]:
    """One exact decomposition serves every size, and each is charged its whole time."""
    from sklearn.decomposition import KernelPCA

    # With a linear kernel this is centred PCA by way of the rows' inner products, which never
    # fills in the sparse matrix, and which stops at the rank.
    pca = KernelPCA(kernel="linear", eigen_solver="dense", remove_zero_eig=True)
    start = time.process_time()
    train = pca.fit_transform(split.train)
    seconds = time.process_time() - start
    test = pca.transform(split.test)
    for k in counts:
        yield _score(split, train[:, :k].copy(), test[:, :k], seconds)


def _score(split: Split, train: Matrix, test: Matrix, reduction_seconds: float) -> Score:
    """``train`` and ``test`` are the split's rows, reduced."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    if not train.shape[1]:
        # With no columns, every row gets the same score.
        return Score(0, 0.5, reduction_seconds, 0.0)
    start = time.process_time()
    model = LogisticRegression(C=1, max_iter=1000).fit(train, split.train_y)
    seconds = time.process_time() - start
    aucs = [
        roc_auc_score(split.test_y == label, probabilities)
        for label, probabilities in zip(model.classes_, model.predict_proba(test).T, strict=True)
        if label in split.test_y
    ]
    return Score(train.shape[1], float(np.mean(aucs)), reduction_seconds, seconds)
