"""Doing what a store lacks of a plan."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from wekarank.data.dataset import Dataset
from wekarank.experiments.batch.job import Failure, Job
from wekarank.experiments.batch.outcome import DataFacts, Outcome
from wekarank.experiments.batch.plan import NO_REDUCTION, Plan, Scheme
from wekarank.experiments.batch.sources import Source
from wekarank.experiments.batch.store import Store
from wekarank.experiments.batch.workers import Workers
from wekarank.support.progress import Progress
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
    """One pass over a plan. Large files go first, and each is in memory only during its turn."""

    def __init__(
        self,
        plan: Plan,
        sources: Sequence[Source],
        read_options: Mapping[str, Any],
        store: Store,
        weka_version: str,
    ) -> None:
        self._plan = plan
        self._store = store
        self._weka_version = weka_version
        self._shelf = _Shelf(sources, read_options, store)
        sizes = [source.size + _OVERHEAD for source in sources]
        slowness = [_slowness(scheme) for scheme in plan.schemes]
        self._weights = [sizes[unit.dataset] * slowness[unit.scheme] for unit in plan.units]
        self._order = sorted(
            range(len(plan.units)),
            key=lambda at: (-sizes[(on := plan.units[at].dataset)], on, -self._weights[at]),
        )

    def survey(self) -> None:
        """Find what is stored and what cannot be read, and compute nothing."""
        self._expect(self._order)
        for position in self._order:
            self._job_to_do(position)

    def run(self, workers: Workers, progress: Progress) -> None:
        tally = _Tally(self._weights, progress)
        doubtful: list[int] = []

        def attempt(position: int, alone: bool = False) -> None:
            if (job := self._job_to_do(position)) is None:
                return tally.drop(position)
            result = workers.run_alone(job) if alone else workers.run(job, tally.part(position))
            if isinstance(result, Failure) and result.may_be_innocent and not alone:
                return doubtful.append(position)
            self._record(position, job, result)
            return tally.finish(position)

        self._expect(self._order)
        map_in_threads(attempt, self._order, workers.lanes)
        self._expect(doubtful)
        map_in_threads(lambda position: attempt(position, alone=True), sorted(doubtful), 1)

    def _expect(self, positions: Sequence[int]) -> None:
        self._shelf.expect(Counter(self._plan.units[at].dataset for at in positions))

    def _job_to_do(self, position: int) -> Job | None:
        plan, unit = self._plan, self._plan.units[position]
        data = self._shelf.take(unit.dataset)
        if isinstance(data, Failure):
            self._store.add_failure(position, data.cause)
            return None
        scheme, seed = plan.schemes[unit.scheme], plan.seed_of(unit.run)
        job = Job(data, scheme, seed, plan.protocol, "cascade" in unit.methods, self._weka_version)
        return None if self._store.reuse(position, job.key) else job

    def _record(self, position: int, job: Job, result: Outcome | Failure) -> None:
        if isinstance(result, Failure):
            self._store.add_failure(position, result.cause)
        else:
            self._store.add_outcome(position, job.key, result)


class _Shelf:
    """Reads a data set when its first unit asks, and lets go when its last one has."""

    def __init__(self, sources: Sequence[Source], options: Mapping[str, Any], store: Store) -> None:
        self._sources = sources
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
            data = source.read(self._options)
            data.require_two_classes()
        except Exception as error:
            return Failure.of(error)
        if self._fingerprints.setdefault(dataset, data.fingerprint) != data.fingerprint:
            return Failure(f"{source.path}: the file changed during the batch. Run it again.")
        self._store.add_facts(dataset, DataFacts.of(data, source.origin))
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
