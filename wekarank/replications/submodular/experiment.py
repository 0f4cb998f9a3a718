"""The experiments of Bartalis (2021), section 3: word selection for logistic regression."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.io.reading import as_dataset
from wekarank.replications.submodular.corpus import WordMatrices, word_matrices
from wekarank.replications.submodular.report import (
    MOST_PCA_ROWS,
    PAPER_SIZES,
    SizeScore,
    SubmodularReplication,
)
from wekarank.submodular import Function, select_columns
from wekarank.support.arrays import Ints, Matrix
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument
from wekarank.support.files import PathLike
from wekarank.support.run import Progress, counting, running, stage, unreported

#: Whatever draws at random is averaged over this many seeds.
REPEATS = 3

_RANDOMIZED = ("stochastic", "sample", "greedi")
# On a monotone function, bidirectional greedy is the random baseline. Naive and two-stage pick
# what lazy picks, so they are timed once and left out of the search for the best settings.
_SETTINGS = [
    (concave, optimizer)
    for concave in ("sqrt", "log", "sigmoid")
    for optimizer in ("naive", "lazy", "two-stage", "approximate-lazy", *_RANDOMIZED, "modular")
    if concave == "sqrt" or optimizer not in ("naive", "two-stage")
]

#: The columns to keep, given their number and a seed.
_Chooser: TypeAlias = Callable[[int, int], Ints]


@running()
def replicate_submodular(
    data: Dataset | PathLike,
    *,
    test: Dataset | PathLike | None = None,
    sizes: Sequence[int] = PAPER_SIZES,
    splits: int = 1,
    seed: int = 1,
    progress: Progress | None = None,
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

    # Only the texts are learnt from, so an id does no harm.
    data = as_dataset(data, purpose="convert")
    test = None if test is None else as_dataset(test, purpose="convert")
    percents = sorted({whole_number("a size in percent", size, 1, 100) for size in sizes})
    if not percents:
        raise InputError("give at least one size.")
    if whole_number(argument("splits"), splits, 1, 100) > 1 and test is not None:
        raise InputError("several splits do nothing with a test file. Give only one of them.")
    runs = []
    for index, split in enumerate(word_matrices(data, test, splits, whole_number("seed", seed, 0))):
        # The limit reaches only libraries that are loaded, and making a split loads them all.
        with threadpool_limits(1), running(progress=progress), stage(index, splits):
            runs.append(_trial(split, percents, seed + index * REPEATS))
    scores = {
        key: [_mean(same) for same in zip(*(run[key] for run in runs), strict=True)]
        for key in runs[0]
    }
    full = scores.pop("full")[0]
    return SubmodularReplication(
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


def _mean(scores: Sequence[SizeScore]) -> SizeScore:
    return SizeScore(*np.mean([astuple(score) for score in scores], axis=0).tolist())


def _trial(split: WordMatrices, percents: Sequence[int], seed: int) -> dict[Any, list[SizeScore]]:
    """Each method's score at every size. Feature-based ones go by their `_SETTINGS`."""
    width = split.train.shape[1]
    counts = [math.ceil(size * width / 100) for size in percents]

    def choosing(choose: _Chooser, is_random: bool = False) -> Iterator[SizeScore]:
        seeds = range(seed, seed + (REPEATS if is_random else 1))
        return (_mean([_score_columns(split, choose, k, each) for each in seeds]) for k in counts)

    def selecting(function: Function | str, **how: Any) -> Iterator[SizeScore]:
        choose = partial(_selected, split.train, function=function, **how)
        return choosing(choose, how.get("optimizer") in _RANDOMIZED)

    def largest_sums(k: int, seed: int) -> Ints:
        return np.argsort(-split.train.sum(axis=0), kind="stable")[:k]

    def drawn(k: int, seed: int) -> Ints:
        return np.random.default_rng(seed).choice(width, k, replace=False)

    # Generators, so that the work is done below, where progress is reported.
    pending: dict[Any, Iterator[SizeScore]] = {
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
        del pending["PCA"]
    scores = {"full": [_score(split, split.train, split.test, 0.0)]}
    advance = counting(len(pending))
    for method, row in pending.items():
        # Drawing a bar would count towards the selection's time.
        with unreported():
            scores[method] = list(row)
        advance()
    return scores


def _selected(train: Matrix, k: int, seed: int, **method: Any) -> Ints:
    return select_columns(train, k, seed=seed, **method).indices


def _score_columns(split: WordMatrices, choose: _Chooser, k: int, seed: int) -> SizeScore:
    start = time.process_time()
    columns = np.sort(choose(k, seed))
    seconds = time.process_time() - start
    return _score(split, split.train[:, columns], split.test[:, columns], seconds)


def _principal_components(split: WordMatrices, counts: Sequence[int]) -> Iterator[SizeScore]:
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


def _score(split: WordMatrices, train: Matrix, test: Matrix, reduction_seconds: float) -> SizeScore:
    """``train`` and ``test`` are the split's rows, reduced."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    if not train.shape[1]:
        # With no columns, every row gets the same score.
        return SizeScore(0, 0.5, reduction_seconds, 0.0)
    start = time.process_time()
    model = LogisticRegression(C=1, max_iter=1000).fit(train, split.train_y)
    seconds = time.process_time() - start
    aucs = [
        roc_auc_score(split.test_y == label, probabilities)
        for label, probabilities in zip(model.classes_, model.predict_proba(test).T, strict=True)
        if label in split.test_y
    ]
    return SizeScore(train.shape[1], float(np.mean(aucs)), reduction_seconds, seconds)
