"""The experiments of Bartalis (2021), section 3: word selection for logistic regression."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.matching import match
from wekarank.data.splitting import stratified_split
from wekarank.reports.submodular_replication import PAPER_SIZES, Replication, Score
from wekarank.submodular import Function, select_columns
from wekarank.submodular._coverage import INCREMENTS
from wekarank.submodular._inputs import resolve_size
from wekarank.submodular._optimizers import OPTIMIZERS, RANDOMIZED
from wekarank.submodular._search import Meter, best_first
from wekarank.support.arrays import Ints, Matrix
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, WekarankNote, warn
from wekarank.support.progress import Progress, no_progress, part_of
from wekarank.workflows.submodular_corpus import Split, labelled_texts, vectorized

TEST_SHARE = 0.3
#: Whatever draws at random is averaged over this many seeds.
REPEATS = 3
#: PCA holds about five training rows × training rows matrices, of 500 MB each at this size.
MOST_PCA_ROWS = 8000

# On a monotone function, bidirectional greedy is the random baseline. Naive and two-stage pick
# what lazy picks, so they are timed once and left out of the search for the best settings.
_SETTINGS = [
    (concave, optimizer)
    for concave in INCREMENTS
    for optimizer in OPTIMIZERS
    if optimizer != "bidirectional"
    and (concave == "sqrt" or optimizer not in ("naive", "two-stage"))
]

#: The columns to keep, given their number and a seed.
_Chooser: TypeAlias = Callable[[int, int], Ints]
_Scores: TypeAlias = dict[Any, list[Score]]


def replicate_submodular(
    data: Dataset,
    *,
    test: Dataset | None = None,
    sizes: Sequence[int] = PAPER_SIZES,
    splits: int = 1,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Replication:
    """Compare optimisers, settings and other reductions at ``sizes`` percent of the words.

    Scores are averaged over ``splits`` stratified 70/30 splits, unless ``test`` is given.
    Everything is fitted on the training rows, on one thread, and timed in CPU seconds.
    """
    from threadpoolctl import threadpool_limits

    percents = sorted({whole_number("a size in percent", size, 1, 100) for size in sizes})
    if not percents:
        raise InputError("give at least one size.")
    if whole_number("splits", splits, 1, 100) > 1 and test is not None:
        raise InputError("several splits do nothing with a test file. Give only one of them.")
    runs, shapes = [], []
    for index, split in enumerate(_splits(data, test, splits, whole_number("seed", seed, 0))):
        # The limit reaches only libraries that are loaded, and making a split loads them all.
        with threadpool_limits(1):
            trial = _Trial(
                split, percents, seed + index * REPEATS, part_of(progress, index, splits)
            )
            runs.append(trial.run())
        shapes.append((*split.train.shape, split.test.shape[0]))
    scores = {
        key: [_mean(same) for same in zip(*(run[key] for run in runs), strict=True)]
        for key in runs[0]
    }
    full = scores.pop("full")[0]
    return Replication(
        source=data.source or data.relation,
        test_source=None if test is None else test.source or test.relation,
        splits=splits,
        seed=seed,
        repeats=REPEATS,
        train_rows=shapes[0][0],
        test_rows=shapes[0][2],
        sizes=tuple(percents),
        full=full,
        settings={key: row for key, row in scores.items() if isinstance(key, tuple)},
        methods={"feature-based": scores["sqrt", "lazy"]}
        | {key: row for key, row in scores.items() if isinstance(key, str)},
    )


def _splits(data: Dataset, test: Dataset | None, count: int, seed: int) -> Iterator[Split]:
    texts = labelled_texts(data)
    if test is not None:
        matched = match(test, texts)
        yield vectorized(texts, matched.take(matched.y >= 0))
        return
    for index in range(count):
        train_rows, test_rows = stratified_split(texts.y, TEST_SHARE, seed + index)
        yield vectorized(texts.take(train_rows), texts.take(test_rows))


def _mean(scores: Sequence[Score]) -> Score:
    return Score(*np.mean([astuple(score) for score in scores], axis=0).tolist())


class _Trial:
    """Every method at every size, on one split."""

    def __init__(self, split: Split, percents: list[int], seed: int, progress: Progress) -> None:
        self._split, self._seed = split, seed
        self._width = split.train.shape[1]
        self._counts = [resolve_size(f"{size}%", self._width, "column") for size in percents]
        self._meter = Meter(progress, total=(len(_SETTINGS) + 6) * len(percents))

    def run(self) -> _Scores:
        split = self._split
        scores: _Scores = {"full": [self._score(split.train, split.test, 0.0)]}
        for concave, optimizer in _SETTINGS:
            function = Function("feature-based", concave=concave)
            choose = partial(self._selected, function=function, optimizer=optimizer)
            scores[concave, optimizer] = self._each_size(choose, random=optimizer in RANDOMIZED)
        coverage = Function("max-coverage", binarize=True)
        scores["max-coverage"] = self._each_size(partial(self._selected, function=coverage))
        for name in ("mutual-information", "two-phase"):
            scores[name] = self._each_size(partial(self._selected, function=name, y=split.train_y))
        if split.train.shape[0] <= MOST_PCA_ROWS:
            scores["PCA"] = self._principal_components()
        else:
            warn(f"PCA is left out, as it takes at most {MOST_PCA_ROWS:,} training rows.")
        scores["tf-idf sums"] = self._each_size(self._largest_sums)
        scores["random"] = self._each_size(self._random, random=True)
        return scores

    def _selected(self, k: int, seed: int, **method: Any) -> Ints:
        with warnings.catch_warnings():
            # The report itself says where two-phase kept fewer columns.
            warnings.simplefilter("ignore", WekarankNote)
            return select_columns(
                self._split.train, k, seed=seed, progress=lambda *_: self._meter.tick(), **method
            ).indices

    def _largest_sums(self, k: int, seed: int) -> Ints:
        return best_first(self._split.train.sum(axis=0))[:k]

    def _random(self, k: int, seed: int) -> Ints:
        return np.random.default_rng(seed).choice(self._width, k, replace=False)

    def _each_size(self, choose: _Chooser, *, random: bool = False) -> list[Score]:
        seeds = range(self._seed, self._seed + (REPEATS if random else 1))
        scores = []
        for k in self._counts:
            scores.append(_mean([self._score_columns(choose, k, seed) for seed in seeds]))
            self._meter.advance()
        return scores

    def _score_columns(self, choose: _Chooser, k: int, seed: int) -> Score:
        start = time.process_time()
        columns = np.sort(choose(k, seed))
        seconds = time.process_time() - start
        return self._score(self._split.train[:, columns], self._split.test[:, columns], seconds)

    def _principal_components(self) -> list[Score]:
        """One exact decomposition serves every size, and each is charged its whole time."""
        from sklearn.decomposition import KernelPCA

        # With a linear kernel this is centred PCA by way of the rows' inner products, which never
        # fills in the sparse matrix, and which stops at the rank.
        pca = KernelPCA(kernel="linear", eigen_solver="dense", remove_zero_eig=True)
        start = time.process_time()
        train = pca.fit_transform(self._split.train)
        seconds = time.process_time() - start
        test = pca.transform(self._split.test)
        scores = []
        for k in self._counts:
            scores.append(self._score(train[:, :k].copy(), test[:, :k], seconds))
            self._meter.advance()
        return scores

    def _score(self, train: Matrix, test: Matrix, reduction_seconds: float) -> Score:
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import roc_auc_score

        if not train.shape[1]:
            # With no columns, every row gets the same score.
            return Score(0, 0.5, reduction_seconds, 0.0)
        start = time.process_time()
        model = LogisticRegression(C=1, max_iter=1000).fit(train, self._split.train_y)
        seconds = time.process_time() - start
        actual = self._split.test_y
        aucs = [
            roc_auc_score(actual == label, probabilities)
            for label, probabilities in zip(
                model.classes_, model.predict_proba(test).T, strict=True
            )
            if label in actual
        ]
        return Score(train.shape[1], float(np.mean(aucs)), reduction_seconds, seconds)
