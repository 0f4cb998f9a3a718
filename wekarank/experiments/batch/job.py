"""One cross-validation, packed so that a thread, a child process or another machine can do it."""

import hashlib
import json
from dataclasses import dataclass, replace

import numpy as np

from wekarank.bridge import jvm
from wekarank.data.dataset import Dataset
from wekarank.experiments.batch.outcome import COSTS, METRICS, Outcome
from wekarank.experiments.batch.plan import METHODS, NO_REDUCTION, Scheme
from wekarank.experiments.evaluation import cross_validate, warn_of_small_classes
from wekarank.experiments.result import Evaluation, FoldRecord
from wekarank.ranking.metrics import AVERAGES, Metrics
from wekarank.ranking.rules import Protocol, list_length
from wekarank.support.arrays import Floats
from wekarank.support.errors import WekarankError
from wekarank.support.progress import Progress, no_progress
from wekarank.support.version import __version__

#: Raise it when a change to wekarank alters results, so that stored ones are computed again.
_REVISION = 1


@dataclass(frozen=True)
class Failure:
    """``may_be_innocent`` says that work beside it, which shared its memory, may be to blame."""

    cause: str
    may_be_innocent: bool = False

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, WekarankError):
            return cls(str(error), isinstance(error, MemoryError))
        if isinstance(error, MemoryError):
            return cls("out of memory. Use fewer rows, or fewer threads with -j.", True)
        return cls(f"unexpected {type(error).__name__}: {error}")


@dataclass(frozen=True)
class Job:
    data: Dataset
    scheme: Scheme
    seed: int
    protocol: Protocol
    with_cascade: bool
    weka_version: str
    version: str = __version__

    @property
    def k(self) -> int:
        return min(self.scheme.k, len(self.data.classes))

    @property
    def key(self) -> str:
        """Equal for jobs that give equal results, whatever the files and learners are called."""
        scheme = self.scheme
        learning = [scheme.command, scheme.jars, self.weka_version, scheme.reduction]
        settings = [self.k, scheme.folds, self.seed, self.protocol, scheme.mode, self.with_cascade]
        parts = [_REVISION, self.data.fingerprint, *learning, *settings]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def run(self, threads: int, progress: Progress = no_progress) -> Outcome | Failure:
        try:
            return self._foreign_versions() or _outcome(self._evaluate(threads, progress), self)
        except Exception as error:
            return Failure.of(error)

    def warn_here(self) -> None:
        """Give the warning that the user would not hear from another process."""
        warn_of_small_classes(self.data, self.scheme.folds)

    def _foreign_versions(self) -> Failure | None:
        here = jvm.versions()["weka"]
        if (here, __version__) == (self.weka_version, self.version):
            return None
        return Failure(
            f"the worker has wekarank {__version__} and Weka {here}, but the batch has "
            f"{self.version} and {self.weka_version}. Install the same everywhere."
        )

    def _evaluate(self, threads: int, progress: Progress) -> Evaluation:
        scheme, k = self.scheme, list_length(self.k, len(self.data.classes), self.data.source)
        result = cross_validate(
            scheme.text,
            self.data,
            # The first model alone gives the benchmark at every level.
            k if self.with_cascade else 1,
            folds=scheme.folds,
            seed=self.seed,
            protocol=self.protocol,
            mode=scheme.mode,
            reduce=None if scheme.reduction == NO_REDUCTION else scheme.reduction,
            jobs=threads,
            progress=progress,
        )
        return replace(result, settings=replace(result.settings, k=k))


def _outcome(result: Evaluation, job: Job) -> Outcome:
    methods = METHODS if job.with_cascade else ("benchmark",)
    folds = range(1, len(result.fold_records) + 1)
    cascade, benchmark = zip(*map(result.fold_metrics, folds), strict=True)
    by_fold = {"cascade": cascade, "benchmark": benchmark}
    tested = np.bincount(result.fold)[1:].tolist()
    pairs = zip(result.fold_records, tested, strict=True)
    costs = [_costs(record, len(result.rows) - count, count) for record, count in pairs]
    return Outcome(
        {method: _figures(getattr(result, method), AVERAGES) for method in methods},
        {
            method: np.stack([_figures(fold, METRICS) for fold in by_fold[method]], axis=1)
            for method in methods
        },
        np.array(costs, dtype=np.float64).T,
    )


def _figures(metrics: Metrics, names: tuple[str, ...]) -> Floats:
    figures = np.array([getattr(metrics, name) for name in names])
    return figures if metrics.n_rows else np.full_like(figures, np.nan)


def _costs(record: FoldRecord, train_rows: int, test_rows: int) -> list[float]:
    costs = vars(record.cost) | {
        "train_rows": train_rows,
        "test_rows": test_rows,
        "used_rows": record.training_rows,
        "used_attributes": record.training_attributes,
        "reduce_seconds": record.reduction_seconds,
    }
    return [costs[name] for name in COSTS]
