"""Running one evaluation: its split's folds, its methods' models, and the gathered result."""

import itertools
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekarank.bridge import jvm
from wekarank.bridge.fast_parts import disposable, parts_used
from wekarank.cascade.fold_reductions import Reductions
from wekarank.cascade.learner import Learner
from wekarank.cascade.loop import Ranking, Request, rank
from wekarank.cascade.methods import METHODS
from wekarank.cascade.model_cache import Cost, KeptModels, TransientModels
from wekarank.data.dataset import Dataset
from wekarank.data.matching import without_new_classes
from wekarank.data.splitting import Pair
from wekarank.evaluation.fold_warnings import FoldWatch
from wekarank.evaluation.result import Evaluation, FoldRecord
from wekarank.evaluation.settings import Settings
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError, either
from wekarank.support.progress import Progress, no_progress, part_of
from wekarank.support.threads import threads_for
from wekarank.support.version import __version__

#: Folds go down the levels together so that threads stay busy, but only so many at a time.
_FOLDS_AT_ONCE = 16


def run_evaluation(
    learner: Learner,
    data: Dataset,
    settings: Settings,
    *,
    test: Dataset | None = None,
    full_lists: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
    reductions: Reductions | None = None,
) -> Evaluation:
    """``test`` has ``data``'s attributes, though its class may have further labels after those.

    Evaluations that are given the same ``reductions`` share their folds' fits.
    """
    start, threads = time.perf_counter(), threads_for(jobs)
    pairs, count = settings.pairs(data)
    train = settings.features(data)
    if test is not None:
        pairs = ((rows, np.arange(test.n_rows)) for rows, _ in pairs)
    tested = train if test is None else test
    runner = _Runner(
        learner, train, tested, settings, full_lists, threads, reductions or Reductions()
    )
    watch = FoldWatch(train, tested, settings)
    # A static fold holds all its models at once, so it goes alone.
    at_once = 1 if settings.mode == "static" else max(_FOLDS_AT_ONCE, threads)
    done: list[_Fold] = []
    while wave := list(itertools.islice(pairs, at_once)):
        for pair in wave:
            watch.see(pair)
        if len(done) + len(wave) == count and not full_lists:
            _require_a_class(tested, [*(fold.pair for fold in done), *wave])
        done += runner.run(wave, _stretch(progress, len(done), len(wave), count))
    watch.warn()
    return runner.gather(done, data, time.perf_counter() - start)


@dataclass
class _Fold:
    """``rows`` and ``columns`` are what is trained on, after any reduction."""

    pair: Pair
    rows: Ints
    columns: list[int] | None = None
    reduction_seconds: float = 0
    answers: dict[str, Ranking] = field(default_factory=dict)
    costs: list[Cost] = field(default_factory=list)
    method_costs: dict[str, Cost] = field(default_factory=dict)


@dataclass(frozen=True)
class _Runner:
    """In cross-validation, ``train`` and ``test`` are the same data."""

    learner: Learner
    train: Dataset
    test: Dataset
    settings: Settings
    full_lists: bool
    threads: int
    reductions: Reductions

    def run(self, pairs: list[Pair], progress: Progress) -> list[_Fold]:
        if self.settings.reduce is None:
            folds = [_Fold(pair, pair[0]) for pair in pairs]
        else:
            reducing, progress = part_of(progress, 0, 2), part_of(progress, 1, 2)
            folds = self._reduced(pairs, reducing)
        for at, (learner, names) in enumerate(self._teams):
            self._answer(folds, learner, names, part_of(progress, at, len(self._teams)))
        return folds

    @cached_property
    def _teams(self) -> list[tuple[Learner, list[str]]]:
        """Each learner that is trained, and the methods that share its models."""
        names: dict[Callable[[Learner], Learner], list[str]] = {}
        for name in self.settings.methods:
            names.setdefault(METHODS[name].wrap, []).append(name)
        return [(disposable(wrap(self.learner)), sharing) for wrap, sharing in names.items()]

    def _reduced(self, pairs: list[Pair], progress: Progress) -> list[_Fold]:
        text, seed = self.settings.reduce, self.settings.seed
        assert text is not None and seed is not None  # noqa: PT018
        training = [rows for rows, _ in pairs]
        fits = self.reductions.fit(text, self.train, training, seed, self.threads, progress)
        return [
            _Fold(pair, pair[0][kept], columns, seconds)
            for pair, (kept, columns, seconds) in zip(pairs, fits, strict=True)
        ]

    def _answer(
        self, folds: list[_Fold], learner: Learner, names: list[str], progress: Progress
    ) -> None:
        n_classes, k, protocol = len(self.train.classes), self.settings.k, self.settings.protocol
        depth = max(METHODS[name].depth(k) for name in names)
        requests = self._requests(folds, learner)
        for request in requests:
            if isinstance(source := request.source, KeptModels):
                training, progress = _stretch(progress, 0, 9, 10), _stretch(progress, 9, 1, 10)
                source.train_all(
                    n_classes, depth, self.threads, training, with_single_class=protocol == "thesis"
                )
        rankings = rank(requests, n_classes, depth, protocol, self.threads, progress)
        for fold, request, ranking in zip(folds, requests, rankings, strict=True):
            assert isinstance(request.source, TransientModels)
            fold.costs.append(cost := request.source.cost)
            weights = self._class_weights(fold)
            for name in names:
                method = METHODS[name]
                fold.answers[name] = replace(ranking, lists=method.order(ranking, weights, k))
                fold.method_costs[name] = cost if method.is_deep else _of_first_model(cost)

    def _requests(self, folds: list[_Fold], learner: Learner) -> list[Request]:
        kind = KeptModels if self.settings.mode == "static" else TransientModels
        requests, tables = [], None
        for fold in folds:
            train, rows, asked = self.train, fold.rows, fold.pair[1]
            if fold.columns is not None:
                train = train.take(rows).select(fold.columns)
                tables = _tables(learner, train, self._queries.take(asked).select(fold.columns))
                rows, asked = np.arange(len(rows)), np.arange(len(asked))
            tables = tables or _tables(learner, train, self._queries)
            source = kind(learner, tables[0], rows, train.y[rows], learner.keeps_state(train))
            actual = None if self.full_lists else self.test.y[fold.pair[1]]
            requests.append(Request(source, tables[1], asked, actual))
        return requests

    @cached_property
    def _queries(self) -> Dataset:
        return without_new_classes(self.test, self.train)

    def _class_weights(self, fold: _Fold) -> Floats:
        y, weights = self.train.y[fold.rows], self.train.weights[fold.rows]
        return np.bincount(y[y >= 0], weights[y >= 0], len(self.train.classes)).astype(float)

    def _record(self, fold: _Fold, data: Dataset) -> FoldRecord:
        columns = self.train.n_attributes if fold.columns is None else len(fold.columns)
        return FoldRecord(
            training_rows=len(fold.rows),
            training_attributes=columns - 1,
            cost=Cost(*map(sum, zip(*map(astuple, fold.costs), strict=True))),
            reduction_seconds=fold.reduction_seconds,
            split_rows=len(fold.pair[0]),
            class_weights=self._class_weights(fold),
            method_costs=fold.method_costs,
            tested_values=self.settings.tested_values(data, fold.pair[1]),
        )

    def gather(self, folds: list[_Fold], data: Dataset, seconds: float) -> Evaluation:
        """``data`` still has the split's column."""
        tested = [fold.pair[1] for fold in folds]
        order = np.argsort(np.concatenate(tested), kind="stable")
        rows = np.concatenate(tested)[order]

        def joined(method: str) -> Ranking:
            fields = zip(*(vars(fold.answers[method]).values() for fold in folds), strict=True)
            return Ranking(*(np.concatenate(parts)[order] for parts in fields))

        return Evaluation(
            settings=self.settings,
            classes=self.test.classes,
            rows=rows,
            fold=np.repeat(np.arange(1, len(folds) + 1), list(map(len, tested)))[order],
            actual=self.test.y[rows],
            weights=self.test.weights[rows],
            answers={method: joined(method) for method in self.settings.methods},
            has_full_lists=self.full_lists,
            fold_records=tuple(self._record(fold, data) for fold in folds),
            versions={"wekarank": __version__, **(jvm.versions() if jvm.is_running() else {})},
            seconds=seconds,
            fast_parts=tuple(part for learner, _ in self._teams for part in parts_used(learner)),
        )


def _tables(learner: Learner, train: Dataset, queries: Dataset) -> tuple[Any, Any]:
    return learner.load(train), learner.load(queries, hide_class=True)


def _of_first_model(cost: Cost) -> Cost:
    seconds = cost.first_train_seconds, cost.first_predict_seconds
    return Cost(min(1, cost.models), *seconds, *seconds)


def _require_a_class(tested: Dataset, pairs: list[Pair]) -> None:
    if all((tested.y[rows] < 0).all() for _, rows in pairs):
        flag = either("rankings=True", "--rankings FILE")
        raise InputError(
            f"no test row has a known {tested.class_attribute.name!r}, so there is nothing to "
            f"score. To get the lists alone, evaluate with {flag}, or use "
            f"{either('CascadeRanker', 'train and rank')}.",
            tested.source,
        )


def _stretch(progress: Progress, start: int, length: int, whole: int) -> Progress:
    return lambda done, total: progress(start + length * (done / total if total else 1), whole)
