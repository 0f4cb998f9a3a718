"""Doing what a store lacks of a plan: in what order, with what data in memory, and how far."""

import math
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

from wekarank.batch.cluster import ClusterWorkers
from wekarank.batch.comparison import Comparison
from wekarank.batch.data_sets import (
    DataFacts,
    as_flags,
    check_apart,
    check_read_options,
    options_by_source,
)
from wekarank.batch.job import Failure, Job
from wekarank.batch.learners import check_portable
from wekarank.batch.plan import BatchPlan, PreparedBatch, Scheme
from wekarank.batch.report_files import room_for_reports, write_report_files
from wekarank.batch.results import BatchResults
from wekarank.batch.store import Store, open_copy, open_for_writing
from wekarank.batch.workers import LocalWorkers, Workers
from wekarank.bridge import jvm
from wekarank.cascade.learner import check_ignoring
from wekarank.cascade.reductions import is_sample
from wekarank.data.columns import default_class
from wekarank.data.dataset import Dataset
from wekarank.evaluation.settings import short_name
from wekarank.support.errors import InputError, argument, note, some_of
from wekarank.support.files import output_folder
from wekarank.support.run import Progress, current_run, running, spelled, unreported
from wekarank.support.threads import map_in_threads
from wekarank.support.version import __version__

#: Rough times against J48's. They set only the order of the work and the estimate of time left.
_SLOWNESS = {
    "MultilayerPerceptron": 100,
    "KStar": 30,
    "LMT": 30,
    "Logistic": 10,
    "RandomForest": 10,
    "SimpleLogistic": 10,
    "SMO": 5,
    "IBk": 3,
    "NaiveBayes": 0.5,
    "ZeroR": 0.2,
}
#: A unit costs this much, in bytes of data, however small its file.
_OVERHEAD = 5_000

#: A data set, and its test set if it has one.
_Tables: TypeAlias = tuple[Dataset, Dataset | None]


@dataclass(frozen=True)
class RunSettings:
    """The arguments of `run_batch` that are no part of a plan."""

    timeout: float | None = None
    scheduler: str | None = None
    reports: bool = True
    dry_run: bool = False
    read_options: Mapping[str, Any] = field(default_factory=dict)
    all_metrics: bool = False

    def __post_init__(self) -> None:
        check_read_options(self.read_options)
        limit: object = self.timeout
        is_number = isinstance(limit, Real) and not isinstance(limit, bool)
        if self.timeout is not None and not (is_number and 0 < self.timeout < math.inf):
            raise InputError(f"timeout must be a number of seconds above 0, not {limit!r}.")
        if self.scheduler is not None and current_run().threads is not None:
            raise InputError(
                f"{argument('jobs')} does nothing with a scheduler. Set each worker's "
                "--nthreads instead."
            )

    def carry_out(self, batch: PreparedBatch, folder: Path) -> BatchResults:
        plan, versions = batch.plan, {"wekarank": __version__, **jvm.versions()}
        check_apart(batch.sources, folder)
        if self.timeout is not None or self.scheduler is not None:
            for learner in batch.learners:
                check_portable(learner)
        with ExitStack() as stack:
            if self.dry_run:
                workers, store = None, stack.enter_context(open_copy(folder))
            else:
                workers = stack.enter_context(closing(self._workers(plan)))
                if self.reports:
                    inputs = [file for source in batch.sources for file in source.files]
                    stack.enter_context(room_for_reports(plan, folder, inputs))
                store = stack.enter_context(open_for_writing(output_folder(folder)))
            _note_what_drops_out(store.latest_plan(), plan)
            store.begin(replace(plan, read_flags=as_flags(self.read_options)), versions)
            execution = _Execution(batch, self, store, versions["weka"])
            if workers is None:
                execution.survey()
                return store.results()
            execution.run(workers)
            results = store.results()
            if self.reports:
                with unreported():
                    write_report_files(Comparison(results))
            return results

    def _workers(self, plan: BatchPlan) -> Workers:
        if self.scheduler is not None:
            return ClusterWorkers(self.scheduler, self.timeout)
        return LocalWorkers(plan, self.timeout)


def _note_what_drops_out(earlier: BatchPlan | None, plan: BatchPlan) -> None:
    def names(of: BatchPlan) -> list[str]:
        methods = dict.fromkeys(entry.method for entry in of.entries)
        return [*(scheme.name for scheme in of.schemes), *of.datasets, *methods]

    kept = set(names(plan))
    if earlier and (gone := [name for name in names(earlier) if name not in kept]):
        note(
            f"the reports cover this batch alone, without the last one's {some_of(gone, 3)}. "
            "Those results stay stored, so naming them again costs no time."
        )


class _Execution:
    """One pass over a plan, largest files beside smallest. Each is in memory only in its turn."""

    def __init__(
        self, batch: PreparedBatch, settings: RunSettings, store: Store, weka_version: str
    ) -> None:
        self._plan = plan = batch.plan
        self._learners = batch.learners
        self._store = store
        self._weka_version = weka_version
        self._all_metrics = settings.all_metrics
        self._paths = [source.path for source in batch.sources]
        self._read_options = options_by_source(batch.sources, settings.read_options)
        self._shelf = _Shelf(batch, self._read_options, store)
        sizes = [source.size + _OVERHEAD for source in batch.sources]
        slowness = [_slowness(scheme) for scheme in plan.schemes]
        self._weights = [sizes[unit.dataset] * slowness[unit.scheme] for unit in plan.units]
        reduces = any(scheme.reduce for scheme in plan.schemes)

        def turn(position: int) -> tuple[float, ...]:
            # Only so many fits of reductions are remembered, so a run's learners go together.
            dataset, _, run, _ = plan.units[position]
            return -sizes[dataset], dataset, run * reduces, -self._weights[position]

        self._order = sorted(range(len(plan.units)), key=turn)
        if not reduces:
            # Small sets' jobs mostly wait for Python's lock, which large ones' leave free.
            from_both_ends = chain(*zip(self._order, reversed(self._order), strict=True))
            self._order = list(from_both_ends)[: len(plan.units)]

    def survey(self) -> None:
        """Find what is stored and what would be refused, and compute nothing."""
        self._expect(self._order)
        foreseen: dict[tuple[int, int], Failure | None] = {}
        with unreported():
            for position in self._order:
                if (work := self._work_to_do(position)) is None:
                    continue
                # One run stands for all, which differ only in their seeds.
                if (pair := self._plan.units[position][:2]) not in foreseen:
                    foreseen[pair] = work[0].foreseen_failure()
                if failure := foreseen[pair]:
                    self._store.end_unit(position, work[1], spelled(failure.cause))

    def run(self, workers: Workers) -> None:
        tally = _Tally(self._weights)
        doubtful: list[int] = []

        def attempt(position: int, alone: bool = False) -> None:
            if (work := self._work_to_do(position)) is None:
                return tally.drop(position)
            job, stored = work
            with running(progress=tally.part(position)):
                result = workers.run(job, alone=alone)
            if isinstance(result, Failure) and result.may_be_innocent and not alone:
                return doubtful.append(position)
            if isinstance(result, Failure):
                self._store.end_unit(position, stored, spelled(result.cause))
            else:
                self._store.end_unit(position, stored | job.keys(), result)
            return tally.finish(position)

        self._expect(self._order)
        map_in_threads(attempt, self._order, workers.lanes, in_all=workers.threads)
        self._expect(doubtful)
        map_in_threads(lambda position: attempt(position, alone=True), sorted(doubtful), 1)

    def _expect(self, positions: Sequence[int]) -> None:
        self._shelf.expect(Counter(self._plan.units[at].dataset for at in positions))

    def _work_to_do(self, position: int) -> tuple[Job, dict[str, str]] | None:
        """A job for the unit's methods that are not stored, and the keys of those that are."""
        plan, unit = self._plan, self._plan.units[position]
        if isinstance(tables := self._shelf.take(unit.dataset), Failure):
            self._store.end_unit(position, {}, spelled(tables.cause))
            return None
        data, test = tables
        settings = plan.settings_of(unit, len(data.classes))
        outside = plan.schemes[unit.scheme].outside
        learner = self._learners[unit.scheme]
        job = Job(data, learner, settings, outside, self._weka_version, test=test)
        stored = self._store.find(job, plan.name_of(unit), all_metrics=self._all_metrics)
        lacking = tuple(method for method in unit.methods if method not in stored)
        self._store.reuse(position, stored, is_all=not lacking)
        if not lacking:
            return None
        try:
            options = self._read_options[unit.dataset]
            check_ignoring(job.learner, None, data, self._paths[unit.dataset], options)
        except InputError as error:
            self._store.end_unit(position, stored, spelled(Failure.of(error).cause))
            return None
        return replace(job, settings=replace(settings, methods=lacking)), stored


class _Shelf:
    """Reads a data set when its first unit asks, and lets go when its last one has."""

    def __init__(
        self, batch: PreparedBatch, options: Sequence[dict[str, Any]], store: Store
    ) -> None:
        self._sources = batch.sources
        self._splitting = batch.plan.splitting()
        usual = {
            "class_attribute": default_class(batch.plan.protocol),
            "not_ids": self._splitting.columns,
        }
        self._options = [usual | each for each in options]
        self._store = store
        self._lock = threading.Lock()
        self._held: dict[int, _Tables | Failure] = {}
        self._wanted: Counter[int] = Counter()
        self._fingerprints: dict[int, list[str]] = {}

    def expect(self, wanted: Counter[int]) -> None:
        self._wanted = wanted

    def take(self, dataset: int) -> _Tables | Failure:
        with self._lock:
            if dataset not in self._held:
                self._held[dataset] = self._read(dataset)
            self._wanted[dataset] -= 1
            return self._held[dataset] if self._wanted[dataset] else self._held.pop(dataset)

    def _read(self, dataset: int) -> _Tables | Failure:
        source = self._sources[dataset]
        try:
            data = source.read(self._options[dataset])
            features = self._splitting.features(data)
            features.require_two_classes()
            test = source.read_test(data, self._options[dataset])
        except Exception as error:
            return Failure.of(error)
        prints = [each.fingerprint for each in (data, test) if each is not None]
        if self._fingerprints.setdefault(dataset, prints) != prints:
            files = " or ".join(map(str, source.files))
            return Failure(f"{files}: the file changed during the batch. Run it again.")
        self._store.add_facts(dataset, DataFacts.of(source, features, test))
        return data, test


class _Tally:
    """Progress by weight. Work that needs no doing leaves the total, to keep the pace true."""

    def __init__(self, weights: Sequence[float]) -> None:
        self._weights = [round(weight) for weight in weights]
        # The threads that do the work do not inherit it.
        self._progress = current_run().progress
        self._lock = threading.Lock()
        self._done, self._total = 0, sum(self._weights)
        self._under_way: dict[int, float] = {}
        self._report()

    def part(self, position: int) -> Progress:
        def report(done: float, total: float) -> None:
            with self._lock:
                self._under_way[position] = self._weights[position] * done / (total or 1)
                self._report()

        return report

    def finish(self, position: int) -> None:
        with self._lock:
            self._under_way.pop(position, None)
            self._done += self._weights[position]
            self._report()

    def drop(self, position: int) -> None:
        with self._lock:
            self._under_way.pop(position, None)
            self._total -= self._weights[position]
            self._report()

    def _report(self) -> None:
        if self._progress is None:
            return
        if self._total:
            self._progress(self._done + sum(self._under_way.values()), self._total)
        else:
            self._progress(1, 1)


def _slowness(scheme: Scheme) -> float:
    searches = scheme.reduce and not is_sample(scheme.reduce)
    return _SLOWNESS.get(short_name(scheme.command), 1) + (10 if searches else 0)
