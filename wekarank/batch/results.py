"""A batch's results, as its store holds them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.batch.figures import SPENT, DataFacts, Outcome
from wekarank.batch.plan import BatchPlan, Unit
from wekarank.metrics.catalogue import METRICS
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed

_KEYS = ("dataset", "learner", "reduction", "run", "seed")


@dataclass(frozen=True)
class UnitRecord:
    """How one unit ended. Beside a cause, or before its end, it may have some methods' scores."""

    unit: Unit
    outcome: Outcome | None = None
    cause: str | None = None
    reused: bool = False

    @property
    def status(self) -> str:
        if self.cause is not None:
            return "failed"
        if self.outcome is None or len(self.outcome.methods) < len(self.unit.methods):
            return "missing"
        return "reused" if self.reused else "computed"


@dataclass(frozen=True, eq=False, repr=False)
class BatchResults(Displayed):
    """The latest batch in a folder: `to_frame` gives its figures, `failures` what went wrong.

    Attributes
    ----------
    folder
        Where it is stored.
    plan
        Its data sets' names, its learners and its settings.
    versions
        Of wekarank, Weka and Java.
    data
        The file and sizes of each data set that could be read, by its position in the plan.
    records
        How each cross-validation ended.
    """

    folder: Path
    plan: BatchPlan
    versions: dict[str, str]
    data: dict[int, DataFacts]
    records: list[UnitRecord]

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
        """The figures as a table.

        Metrics are pooled over the folds, as `cross_validate` gives them, and are NaN where a
        result was stored without them. Sizes and CPU seconds are means per fold.

        Parameters
        ----------
        folds
            Whether each fold has rows of its own.

        Returns
        -------
        pandas.DataFrame
            A row for each data set, learner, reduction, run, method and level.
        """
        import pandas as pd

        header, *rows = self.rows(folds=folds)
        return pd.DataFrame(rows, columns=header)

    def to_dict(self) -> dict[str, Any]:
        """Everything as plain data.

        Returns
        -------
        dict
            The rows of `to_frame`, with None for NaN, beside the counts, failures and versions.
        """
        header, *rows = self.rows()
        rows = [[cell if cell == cell else None for cell in row] for row in rows]
        scores = (outcome.methods[method] for _, method, outcome in self.finished())
        return {
            "counts": self.counts,
            "results": [dict(zip(header, row, strict=True)) for row in rows],
            "failures": self.failures,
            "missing": self.missing,
            "versions": self.versions,
            "fast_parts": sorted({part for each in scores for part in each.fast_parts}),
        }

    def label(self, unit: Unit) -> dict[str, Any]:
        """Say which cross-validation a unit is.

        Parameters
        ----------
        unit
            One from `finished` or ``records``.

        Returns
        -------
        dict
            Its dataset, learner, reduction, run and seed.
        """
        plan, scheme = self.plan, self.plan.schemes[unit.scheme]
        names = plan.datasets[unit.dataset], scheme.learner, scheme.reduction
        return dict(zip(_KEYS, (*names, unit.run, plan.seed_of(unit.run)), strict=True))

    def finished(self) -> Iterator[tuple[Unit, str, Outcome]]:
        """Go through the results that there are.

        Yields
        ------
        tuple
            A unit, one of its methods, and its outcome.
        """
        for record in self.records:
            if (outcome := record.outcome) is not None:
                yield from ((record.unit, method, outcome) for method in outcome.methods)

    def rows(self, *, folds: bool = False) -> Iterator[list[Any]]:
        """`to_frame` without pandas.

        Parameters
        ----------
        folds
            As for `to_frame`.

        Yields
        ------
        list
            The header, and then each row.
        """
        # The other metrics go last, for programs that know the first columns by their places.
        first = [
            name
            for name, metric in METRICS.items()
            if metric.is_main or (metric.by_level and metric.unit and not folds)
        ]
        last = [name for name in METRICS if name not in first]
        yield [*_KEYS, "method", *["fold"] * folds, "level", *first, *SPENT, *last]
        for unit, method, outcome in self.finished():
            label = [*self.label(unit).values(), method]
            spent = np.array(list(outcome.spent(method).values()))
            if folds:
                figures = np.array([outcome.fold_figures(method, name) for name in first + last])
            else:
                figures = np.array([[outcome.figures(method, name)] for name in first + last])
                spent = np.array([[each.mean()] for each in spent])
            each_fold = zip(figures.transpose(1, 2, 0).tolist(), spent.T.tolist(), strict=True)
            for fold, (levels, costs) in enumerate(each_fold, start=1):
                for level, row in enumerate(levels, start=1):
                    place = [fold, level] if folds else [level]
                    yield [*label, *place, *row[: len(first)], *costs, *row[len(first) :]]

    def _report(self) -> Report:
        from wekarank.batch.report_sections import notebook_results

        return notebook_results(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.batch.plots import draw_means

        draw_means(self, axes)
