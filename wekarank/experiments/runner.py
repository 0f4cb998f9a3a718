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
from wekarank.models.reduction import parse_reduction
from wekarank.ranking.cascade import Ranking, Request, rank
from wekarank.ranking.learner import Learner
from wekarank.ranking.sources import KeptModels, TransientModels
from wekarank.support.arrays import Ints
from wekarank.support.progress import Progress, counting
from wekarank.support.threads import map_in_threads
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
    seed: int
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
        if self.settings.reduce is None:
            folds = [self._whole_fold(*split) for split in splits]
        else:
            reducing, progress = _stretch(progress, 0, 1, 2), _stretch(progress, 1, 1, 2)
            folds = map_in_threads(
                self._reduced_fold, splits, self.threads, counting(reducing, len(splits))
            )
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

    def _whole_fold(self, train_rows: Ints, test_rows: Ints) -> _Fold:
        table, queries = self._tables
        source = self._source(self.train, table, train_rows)
        record = FoldRecord(len(train_rows), len(self.train.feature_indices), source.cost)
        return _Fold(
            Request(source, queries, test_rows, self._actual(test_rows)), record, test_rows
        )

    def _reduced_fold(self, split: tuple[Ints, Ints]) -> _Fold:
        """The reduction is given the training rows and nothing else."""
        assert self.settings.reduce is not None
        start = time.thread_time()
        training, test_rows = self.train.take(split[0]), split[1]
        rows, columns = parse_reduction(self.settings.reduce).fit(training, self.seed)
        seconds = time.thread_time() - start
        training = training.take(rows).select(columns)
        source = self._source(training, self.learner.load(training), np.arange(len(rows)))
        queries = self.learner.load(self.test.take(test_rows).select(columns), hide_class=True)
        request = Request(source, queries, np.arange(len(test_rows)), self._actual(test_rows))
        return _Fold(
            request, FoldRecord(len(rows), len(columns) - 1, source.cost, seconds), test_rows
        )

    def _source(self, data: Dataset, table: Any, rows: Ints) -> TransientModels:
        kind = KeptModels if self.settings.mode == "static" else TransientModels
        return kind(self.learner, table, rows, data.y[rows], self.learner.keeps_state(data))

    def _actual(self, test_rows: Ints) -> Ints | None:
        return None if self.full_lists else self.test.y[test_rows]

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
