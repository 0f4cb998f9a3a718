"""What an evaluation gives back."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.ranking.cascade import Ranking
from wekarank.ranking.metrics import Metrics, metrics_of_lists, metrics_of_probabilities
from wekarank.ranking.rules import Mode, Protocol
from wekarank.ranking.sources import Cost
from wekarank.support.arrays import Floats, Ints
from wekarank.support.errors import InputError


@dataclass(frozen=True)
class Settings:
    """How an evaluation was run. What does not apply to its kind of test is None."""

    learner: str
    k: int
    protocol: Protocol
    mode: Mode
    train: str | None
    folds: int | None = None
    seed: int | None = None
    test: str | None = None
    split_percentage: float | None = None
    preserve_order: bool | None = None
    reduce: str | None = None


@dataclass(frozen=True)
class FoldRecord:
    """The size of one fold's training data, after any reduction, and what its models cost."""

    training_rows: int
    training_attributes: int
    cost: Cost
    reduction_seconds: float = 0


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The cascade and its benchmark on the same held-out rows.

    Attributes
    ----------
    cascade, benchmark
        Their `Metrics`, pooled over all folds.
    classes
        The labels.
    rows
        The 0-based numbers of the tested rows, in file order. The arrays below follow it.
    fold
        Each tested row's 1-based fold; all 1 without cross-validation.
    actual
        Each tested row's index in ``classes``, or -1.
    probabilities, rankings
        The first model's probabilities, and the cascade's lists as labels.
    """

    settings: Settings
    classes: tuple[str, ...]
    rows: Ints
    fold: Ints
    actual: Ints
    ranking: Ranking
    has_full_lists: bool
    fold_records: tuple[FoldRecord, ...]
    versions: dict[str, str]
    seconds: float

    def __repr__(self) -> str:
        return f"<Evaluation: cascade {self.cascade!r}, benchmark {self.benchmark!r}>"

    @cached_property
    def cascade(self) -> Metrics:
        return self._cascade_metrics(slice(None))

    @cached_property
    def benchmark(self) -> Metrics:
        return self._benchmark_metrics(slice(None))

    @property
    def probabilities(self) -> Floats:
        return self.ranking.probabilities

    @property
    def rankings(self) -> NDArray[np.object_]:
        if not self.has_full_lists:
            raise InputError(
                "rows were followed only until their class was listed, which is faster. "
                "Pass rankings=True to get whole lists."
            )
        return np.array(self.classes, dtype=object)[self.ranking.lists]

    @property
    def models_trained(self) -> int:
        return sum(record.cost.models for record in self.fold_records)

    @property
    def training_size(self) -> tuple[float, float]:
        """The mean numbers of rows and of attributes, without the class, that folds trained on."""
        sizes = [(record.training_rows, record.training_attributes) for record in self.fold_records]
        rows, attributes = np.mean(sizes, axis=0).tolist()
        return rows, attributes

    def fold_metrics(self, fold: int) -> tuple[Metrics, Metrics]:
        """The cascade's and the benchmark's metrics in one 1-based fold."""
        chosen = self.fold == fold
        return self._cascade_metrics(chosen), self._benchmark_metrics(chosen)

    def _cascade_metrics(self, chosen: Any) -> Metrics:
        return metrics_of_lists(self.actual[chosen], self.ranking.lists[chosen], self.classes)

    def _benchmark_metrics(self, chosen: Any) -> Metrics:
        k, protocol = self.settings.k, self.settings.protocol
        return metrics_of_probabilities(
            self.actual[chosen], self.probabilities[chosen], self.classes, k, protocol
        )

    def to_dict(self) -> dict[str, Any]:
        """What ``wekarank evaluate --json`` prints."""
        records = self.fold_records
        is_scored = self.cascade.n_rows > 0
        return {
            "benchmark": self.benchmark.to_dict() if is_scored else None,
            "cascade": self.cascade.to_dict() if is_scored else None,
            "classes": list(self.classes),
            "rows_tested": len(self.rows),
            "rows_scored": self.cascade.n_rows,
            "training_rows": self.training_size[0],
            "training_attributes": self.training_size[1],
            "models_trained": self.models_trained,
            "settings": asdict(self.settings),
            "versions": self.versions,
            "times": {
                "total": self.seconds,
                "train": sum(record.cost.train_seconds for record in records),
                "predict": sum(record.cost.predict_seconds for record in records),
                "reduce": sum(record.reduction_seconds for record in records),
            },
        }
