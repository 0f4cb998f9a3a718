"""New rows ranked by a fitted cascade, and scored as far as their classes are known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wekarank.data.dataset import Dataset
from wekarank.models.fitted import FittedCascade
from wekarank.ranking.cascade import Ranking
from wekarank.ranking.learner import NO_PICK
from wekarank.ranking.metrics import Metrics, metrics_of_lists, metrics_of_probabilities
from wekarank.support.arrays import Ints
from wekarank.support.progress import Progress


@dataclass(frozen=True, eq=False)
class RankedRows:
    """``data`` has the cascade's attributes, and ``ranking`` reaches as far as is needed here."""

    model: FittedCascade
    data: Dataset
    ranking: Ranking

    @classmethod
    def of(
        cls, model: FittedCascade, data: Dataset, jobs: int | None, progress: Progress
    ) -> "RankedRows":
        least = model.threshold
        ranking = model.rank(
            data, None, jobs, progress, until_hit=least is not None, least_doubt=least
        )
        return cls(model, data, ranking)

    @cached_property
    def lists(self) -> Ints:
        """With -1 past each row's length."""
        return self.model.shorten(self.ranking)

    @property
    def lengths(self) -> Ints:
        lengths: Ints = (self.lists != NO_PICK).sum(axis=1)
        return lengths

    @property
    def is_scored(self) -> bool:
        return bool((self.data.y >= 0).any())

    @property
    def cascade(self) -> Metrics:
        return metrics_of_lists(self.data.y, self.ranking.lists, self.data.classes)

    @property
    def benchmark(self) -> Metrics:
        probabilities, k = self.ranking.probabilities, self.model.recipe.k
        return metrics_of_probabilities(self.data.y, probabilities, self.data.classes, k)

    @property
    def coverage(self) -> float | None:
        """The percentage of scored rows whose list, at its own length, holds their class."""
        scored = self.data.y >= 0
        is_hit = (self.lists[scored] == self.data.y[scored, None]).any(axis=1)
        return float(100 * is_hit.mean()) if self.is_scored else None

    def to_dict(self) -> dict[str, Any]:
        """What ``wekarank rank --json`` prints."""
        classes, calibration = self.data.classes, self.model.calibration
        return {
            "rankings": [[classes[at] for at in row if at >= 0] for row in self.lists.tolist()],
            "benchmark": self.benchmark.to_dict() if self.is_scored else None,
            "cascade": self.cascade.to_dict() if self.is_scored else None,
            "classes": list(classes),
            "confidence": calibration.confidence if calibration else None,
            "coverage": self.coverage,
            "mean_length": float(self.lengths.mean()),
            "rows_scored": int((self.data.y >= 0).sum()),
            "models_trained": self.model.models.cost.models,
            "evictions": self.model.models.evictions,
        }
