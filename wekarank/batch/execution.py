"""Doing what a store lacks of a plan."""

import math
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from wekarank.batch.figures import DataFacts, Outcome
from wekarank.batch.grid import PreparedBatch
from wekarank.batch.job import Failure, Job
from wekarank.batch.old_stores import old_keys
from wekarank.batch.plan import NO_REDUCTION, BatchPlan, Scheme
from wekarank.batch.store import DamagedEntry, Store
from wekarank.batch.workers import Children
from wekarank.bridge.dependencies import brings_code, may_have_raced
from wekarank.cascade.reductions import Reductions
from wekarank.data.dataset import Dataset
from wekarank.support.errors import note, warn
from wekarank.support.progress import Progress
from wekarank.support.run import spelled
from wekarank.support.threads import map_in_threads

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
#: About as many threads as one cross-validation keeps busy.
_THREADS_PER_LANE = 4


class Workers(Protocol):
    #: How many jobs to have under way at once.
    lanes: int
    #: How many threads those jobs may have in this process, together.
    threads: int

    def run(self, job: Job, progress: Progress) -> Outcome | Failure:
        """Called from each lane's thread."""

    def run_alone(self, job: Job) -> Outcome | Failure:
        """On one thread in a sound JVM of its own, where only the job itself can fill the heap."""

    def close(self) -> None: ...


class LocalWorkers:
    """Jobs overlap and share the threads, so that no core waits for one job's last model."""

    def __init__(self, plan: BatchPlan, threads: int, timeout: float | None) -> None:
        self.lanes = min(threads, len(plan.units), max(2, threads // _THREADS_PER_LANE))
        self.threads = threads
        # A child cannot borrow threads that come free, so it gets more than its share.
        self._child_threads = min(threads, math.ceil(2 * threads / self.lanes))
        self._timeout = timeout
        self._children = Children()
        self._reductions = Reductions()
        self._heap_ran_out = False
        # Such code may call System.exit, which must end no more than its own job.
        commands = {scheme.command for scheme in plan.schemes if scheme.is_weka and scheme.outside}
        self._foreign = set(filter(brings_code, commands))

    def run(self, job: Job, progress: Progress) -> Outcome | Failure:
        if self._timeout is not None or job.settings.learner in self._foreign:
            return self._children.run(job, self._child_threads, self._timeout)
        result = job.run(self.threads, progress, self._reductions)
        if not isinstance(result, Failure):
            return result
        # A class that Java failed to load for want of memory stays broken, for any learner.
        self._heap_ran_out |= result.may_be_innocent
        return Failure(result.cause, self._heap_ran_out and isinstance(job.learner, str))

    def run_alone(self, job: Job) -> Outcome | Failure:
        self._children.close(keep=1)
        return self._children.run(job, 1, self._timeout)

    def close(self) -> None:
        self._children.close()


class Execution:
    """One pass over a plan. Large files go first, and each is in memory only during its turn.

    With ``all_metrics``, a result that was stored without some metric counts as not stored.
    """

    def __init__(
        self,
        batch: PreparedBatch,
        read_options: Mapping[str, Any],
        store: Store,
        weka_version: str,
        *,
        all_metrics: bool,
    ) -> None:
        self._plan = plan = batch.plan
        self._learners = batch.learners
        self._store = store
        self._weka_version = weka_version
        self._all_metrics = all_metrics
        self._shelf = _Shelf(batch, read_options, store)
        sizes = [source.size + _OVERHEAD for source in batch.sources]
        slowness = [_slowness(scheme) for scheme in plan.schemes]
        self._weights = [sizes[unit.dataset] * slowness[unit.scheme] for unit in plan.units]
        reduces = any(scheme.reduction != NO_REDUCTION for scheme in plan.schemes)

        def turn(position: int) -> tuple[float, ...]:
            # Only so many fits of reductions are remembered, so a run's learners go together.
            dataset, _, run, _ = plan.units[position]
            return -sizes[dataset], dataset, run * reduces, -self._weights[position]

        self._order = sorted(range(len(plan.units)), key=turn)

    def survey(self) -> None:
        """Find what is stored and what cannot be read, and compute nothing."""
        self._expect(self._order)
        for position in self._order:
            self._work_to_do(position)

    def run(self, workers: Workers, progress: Progress) -> None:
        tally = _Tally(self._weights, progress)
        doubtful: list[int] = []

        def attempt(position: int, alone: bool = False) -> None:
            if (work := self._work_to_do(position)) is None:
                return tally.drop(position)
            job, stored = work
            result = workers.run_alone(job) if alone else workers.run(job, tally.part(position))
            if isinstance(result, Failure) and result.may_be_innocent and not alone:
                return doubtful.append(position)
            if isinstance(result, Failure):
                self._store.end_unit(position, stored, spelled(result.cause))
            else:
                self._store.end_unit(position, stored | job.keys, result)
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
        data = self._shelf.take(unit.dataset)
        if isinstance(data, Failure):
            self._store.end_unit(position, {}, spelled(data.cause))
            return None
        settings = plan.settings_of(unit, len(data.classes))
        outside = plan.schemes[unit.scheme].outside
        job = Job(data, self._learners[unit.scheme], settings, outside, self._weka_version)
        found = {name: self._find(job, name, key, position) for name, key in job.keys.items()}
        stored = {name: key for name, key in found.items() if key is not None}
        lacking = tuple(name for name in found if name not in stored)
        self._store.reuse(position, stored, is_all=not lacking)
        return (job.only(lacking), stored) if lacking else None

    def _find(self, job: Job, method: str, own_key: str, position: int) -> str | None:
        name = self._plan.name_of(self._plan.units[position])
        for key in [own_key, *old_keys(job, method)]:
            try:
                scores = self._store.scores(key)
            except DamagedEntry:
                warn(f"{self._store.file}: the result of {name} is damaged, so it is to do again.")
                continue
            if scores is None or (self._all_metrics and not scores.is_complete):
                continue
            if key == own_key or not may_have_raced(job.settings.learner, job.data):
                return key
            note(
                f"{job.data.relation}: version 0.1.0 could get some learners' results wrong on "
                "data with dates, so those are to do again."
            )
        return None


class _Shelf:
    """Reads a data set when its first unit asks, and lets go when its last one has."""

    def __init__(self, batch: PreparedBatch, options: Mapping[str, Any], store: Store) -> None:
        self._sources = batch.sources
        self._splitting = batch.plan.splitting()
        self._options = options
        self._store = store
        self._lock = threading.Lock()
        self._held: dict[int, Dataset | Failure] = {}
        self._wanted: Counter[int] = Counter()
        self._fingerprints: dict[int, str] = {}

    def expect(self, wanted: Counter[int]) -> None:
        self._wanted = wanted

    def take(self, dataset: int) -> Dataset | Failure:
        with self._lock:
            if dataset not in self._held:
                self._held[dataset] = self._read(dataset)
            self._wanted[dataset] -= 1
            return self._held[dataset] if self._wanted[dataset] else self._held.pop(dataset)

    def _read(self, dataset: int) -> Dataset | Failure:
        source = self._sources[dataset]
        try:
            column = self._splitting.split_column
            data = source.read({**self._options, "not_ids": [] if column is None else [column]})
            features = self._splitting.features(data)
            features.require_two_classes()
        except Exception as error:
            return Failure.of(error)
        if self._fingerprints.setdefault(dataset, data.fingerprint) != data.fingerprint:
            return Failure(f"{source.path}: the file changed during the batch. Run it again.")
        self._store.add_facts(dataset, DataFacts.of(features, source.origin))
        return data


class _Tally:
    """Progress by weight. Work that needs no doing leaves the total, to keep the pace true."""

    def __init__(self, weights: Sequence[float], progress: Progress) -> None:
        self._weights = [round(weight) for weight in weights]
        self._progress = progress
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
        if self._total:
            self._progress(self._done + sum(self._under_way.values()), self._total)
        else:
            self._progress(1, 1)


def _slowness(scheme: Scheme) -> float:
    return _SLOWNESS.get(scheme.class_name, 1) + (0 if scheme.reduction == NO_REDUCTION else 10)
