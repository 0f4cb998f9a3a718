"""Doing what a store lacks of a plan: in what order, with what data in memory, and how far."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from wekarank.batch.data_sets import DataFacts
from wekarank.batch.grid import PreparedBatch
from wekarank.batch.job import Failure, Job
from wekarank.batch.plan import NO_REDUCTION, Scheme
from wekarank.batch.store import Store
from wekarank.batch.workers import Workers
from wekarank.data.dataset import Dataset
from wekarank.support.run import Progress, current_run, running, spelled, unreported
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
        with unreported():
            for position in self._order:
                self._work_to_do(position)

    def run(self, workers: Workers) -> None:
        tally = _Tally(self._weights)
        doubtful: list[int] = []

        def attempt(position: int, alone: bool = False) -> None:
            if (work := self._work_to_do(position)) is None:
                return tally.drop(position)
            job, stored = work
            with running(progress=tally.part(position)):
                result = workers.run_alone(job) if alone else workers.run(job)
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
        stored = self._store.find(job, plan.name_of(unit), all_metrics=self._all_metrics)
        lacking = tuple(method for method in unit.methods if method not in stored)
        self._store.reuse(position, stored, is_all=not lacking)
        return (job.only(lacking), stored) if lacking else None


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
    return _SLOWNESS.get(scheme.class_name, 1) + (0 if scheme.reduction == NO_REDUCTION else 10)
