"""A batch's results, as its store holds them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekarank.experiments.batch.outcome import METRICS, DataFacts, Outcome
from wekarank.experiments.batch.plan import Plan, Unit
from wekarank.ranking.metrics import AVERAGES

_KEYS = ("dataset", "learner", "reduction", "run", "seed")
_SPENT = (
    "training_rows",
    "training_attributes",
    "train_seconds",
    "predict_seconds",
    "reduce_seconds",
)


@dataclass(frozen=True)
class Record:
    """How one unit ended. With neither an outcome nor a cause, it is still to do."""

    unit: Unit
    outcome: Outcome | None = None
    cause: str | None = None
    reused: bool = False

    @property
    def status(self) -> str:
        if self.outcome is None:
            return "missing" if self.cause is None else "failed"
        return "reused" if self.reused else "computed"


@dataclass(frozen=True, eq=False, repr=False)
class BatchResults:
    """The latest batch in a folder: `to_frame` gives its figures, `failures` what went wrong."""

    folder: Path
    plan: Plan
    versions: dict[str, str]
    data: dict[int, DataFacts]
    records: list[Record]

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"<BatchResults in {str(self.folder)!r}: {counts}>"

    @property
    def counts(self) -> dict[str, int]:
        """How many cross-validations were computed, were reused, failed, or are still missing."""
        statuses = [record.status for record in self.records]
        return {name: statuses.count(name) for name in ("computed", "reused", "failed", "missing")}

    @property
    def failures(self) -> list[dict[str, Any]]:
        """Each failed cross-validation's dataset, learner, reduction, run, seed and cause."""
        failed = (record for record in self.records if record.cause is not None)
        return [self.label(record.unit) | {"cause": record.cause} for record in failed]

    @property
    def missing(self) -> list[dict[str, Any]]:
        """The cross-validations that a dry run or an interrupted batch has left to do."""
        return [self.label(record.unit) for record in self.records if record.status == "missing"]

    def to_frame(self, *, folds: bool = False) -> Any:
        """A pandas frame with a row for each data set, learner, reduction, run, method and level.

        Figures are percentages pooled over the folds, as `cross_validate` gives them. Sizes and
        CPU seconds are means per fold. With ``folds``, each fold has rows of its own.
        """
        import pandas as pd

        header, *rows = self.rows(folds=folds)
        return pd.DataFrame(rows, columns=header)

    def to_dict(self) -> dict[str, Any]:
        header, *rows = self.rows()
        return {
            "counts": self.counts,
            "results": [dict(zip(header, row, strict=True)) for row in rows],
            "failures": self.failures,
            "missing": self.missing,
            "versions": self.versions,
        }

    def label(self, unit: Unit) -> dict[str, Any]:
        plan, scheme = self.plan, self.plan.schemes[unit.scheme]
        names = plan.datasets[unit.dataset], scheme.learner, scheme.reduction
        return dict(zip(_KEYS, (*names, unit.run, plan.seed_of(unit.run)), strict=True))

    def finished(self) -> Iterator[tuple[Unit, str, Outcome]]:
        """Each finished unit, once for each of its methods."""
        for record in self.records:
            if record.outcome is not None:
                yield from ((record.unit, method, record.outcome) for method in record.unit.methods)

    def rows(self, *, folds: bool = False) -> Iterator[list[Any]]:
        """`to_frame`'s header and rows."""
        figures = ("fold", "level", *METRICS) if folds else ("level", *AVERAGES)
        yield [*_KEYS, "method", *figures, *_SPENT]
        for unit, method, outcome in self.finished():
            label = [*self.label(unit).values(), method]
            yield from (label + row for row in (_by_fold if folds else _pooled)(outcome, method))


def _pooled(outcome: Outcome, method: str) -> Iterator[list[Any]]:
    spent = outcome.spent(method)
    means = [float(spent[name].mean()) for name in _SPENT]
    for level, figures in enumerate(outcome.pooled[method].T.tolist(), start=1):
        yield [level, *figures, *means]


def _by_fold(outcome: Outcome, method: str) -> Iterator[list[Any]]:
    spent = outcome.spent(method)
    for fold, levels in enumerate(outcome.by_fold[method].transpose(1, 2, 0).tolist()):
        costs = [float(spent[name][fold]) for name in _SPENT]
        yield from ([fold + 1, at + 1, *figures, *costs] for at, figures in enumerate(levels))
