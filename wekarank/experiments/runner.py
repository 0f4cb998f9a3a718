"""Ranking the test rows of any number of splits, and gathering the result."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekarank.bridge import jvm
from wekarank.data.dataset import Dataset
from wekarank.experiments.result import Evaluation, FoldRecord, Settings
from wekarank.ranking.cascade import Ranking, Request, rank
from wekarank.ranking.learner import Learner
from wekarank.ranking.sources import KeptModels, TransientModels
from wekarank.support.arrays import Ints
from wekarank.support.progress import Progress
from wekarank.support.version import __version__

#: Folds go down the levels together so that threads stay busy, but only so many at a time.
_FOLDS_AT_ONCE = 16


@dataclass(frozen=True)
class _Fold:
    request: Request
    record: FoldRecord
    test_rows: Ints


@dataclass(frozen=True)
class Runner:
    """One evaluation. In cross-validation, ``train`` and ``test`` are the same data."""

    learner: Learner
    train: Dataset
    test: Dataset
    settings: Settings
    full_lists: bool
    threads: int
    progress: Progress

    def run(self, splits: Iterator[tuple[Ints, Ints]], count: int) -> Evaluation:
        start = time.perf_counter()
        # A static fold holds all its models at once, so it goes alone.
        at_once = 1 if self.settings.mode == "static" else max(_FOLDS_AT_ONCE, self.threads)
        done: list[tuple[Ints, FoldRecord, Ranking]] = []
        while wave := list(itertools.islice(splits, at_once)):
            done += self._run_wave(wave, _stretch(self.progress, len(done), len(wave), count))
        return self._gather(done, time.perf_counter() - start)

    def _run_wave(
        self, splits: list[tuple[Ints, Ints]], progress: Progress
    ) -> list[tuple[Ints, FoldRecord, Ranking]]:
        folds = [self._fold(*split) for split in splits]
        n_classes, k, protocol = len(self.train.classes), self.settings.k, self.settings.protocol
        for fold in folds:
            if isinstance(source := fold.request.source, KeptModels):
                training, progress = _stretch(progress, 0, 9, 10), _stretch(progress, 9, 1, 10)
                source.train_all(
                    n_classes, k, self.threads, training, with_single_class=protocol == "thesis"
                )
        requests = [fold.request for fold in folds]
        rankings = rank(requests, n_classes, k, protocol, self.threads, progress)
        return [(f.test_rows, f.record, ranked) for f, ranked in zip(folds, rankings, strict=True)]

    @cached_property
    def _tables(self) -> tuple[Any, Any]:
        return self.learner.load(self.train), self.learner.load(self.test, hide_class=True)

    def _fold(self, train_rows: Ints, test_rows: Ints) -> _Fold:
        table, queries = self._tables
        kind = KeptModels if self.settings.mode == "static" else TransientModels
        keeps_state = self.learner.keeps_state(self.train)
        source = kind(self.learner, table, train_rows, self.train.y[train_rows], keeps_state)
        actual = None if self.full_lists else self.test.y[test_rows]
        record = FoldRecord(len(train_rows), len(self.train.feature_indices), source.cost)
        return _Fold(Request(source, queries, test_rows, actual), record, test_rows)

    def _gather(self, done: list[tuple[Ints, FoldRecord, Ranking]], seconds: float) -> Evaluation:
        tested, records, rankings = zip(*done, strict=True)
        rows = np.concatenate(tested)
        order = np.argsort(rows)
        fold = np.repeat(np.arange(1, len(done) + 1), [len(part) for part in tested])
        fields = zip(*(vars(ranking).values() for ranking in rankings), strict=True)
        return Evaluation(
            settings=self.settings,
            classes=self.train.classes,
            rows=rows[order],
            fold=fold[order],
            actual=self.test.y[rows[order]],
            ranking=Ranking(*(np.concatenate(parts)[order] for parts in fields)),
            has_full_lists=self.full_lists,
            fold_records=records,
            versions={"wekarank": __version__, **(jvm.versions() if jvm.is_running() else {})},
            seconds=seconds,
        )


def _stretch(progress: Progress, start: int, length: int, whole: int) -> Progress:
    return lambda done, total: progress(start + length * (done / total if total else 1), whole)
