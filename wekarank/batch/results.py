"""A batch's results, as its store holds them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.batch.data_sets import DataFacts
from wekarank.batch.figures import POOLED, SPENT, FigureRows, Frame, marks
from wekarank.batch.plan import BatchPlan, Unit
from wekarank.metrics.catalogue import METRICS
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed

_KEYS = ("dataset", "learner", "reduction", "run", "seed")
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class UnitRecord:
    """How one unit ended. Beside a cause, or before its end, it may have finished some methods."""

    unit: Unit
    finished: tuple[str, ...] = ()
    cause: str | None = None
    reused: bool = False

    @property
    def status(self) -> str:
        if self.cause is not None:
            return "failed"
        if len(self.finished) < len(self.unit.methods):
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
    _rows: FigureRows

    # The one frame that everything else reads. `wekarank.batch.figures` describes it.
    @cached_property
    def figures(self) -> Frame:
        return self._rows.frame()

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

    @property
    def outdated(self) -> list[dict[str, Any]]:
        """The cross-validations with figures that may be by an older release's definitions."""
        positions = dict.fromkeys(self.figures["unit"][self.figures["outdated"]].tolist())
        return [self.label(self.plan.units[at]) for at in positions]

    def to_frame(self, *, folds: bool = False) -> Any:
        """The figures as a table.

        Metrics are pooled over the folds, as `cross_validate` gives them, and are NaN where a
        result was stored without them. Sizes and CPU seconds are means per fold. If any result is
        `outdated`, a column of that name says which.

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

        return pd.DataFrame(self._labelled(folds=folds))

    def to_dict(self) -> dict[str, Any]:
        """Everything as plain data.

        Returns
        -------
        dict
            The rows of `to_frame`, with None for NaN, beside the counts, failures and versions.
        """
        header, *rows = self.rows()
        rows = [[cell if cell == cell else None for cell in row] for row in rows]
        return {
            "counts": self.counts,
            "results": [dict(zip(header, row, strict=True)) for row in rows],
            "failures": self.failures,
            "missing": self.missing,
            "outdated": self.outdated,
            "versions": self.versions,
            "fast_parts": sorted(self._rows.fast_parts),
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

    def finished(self) -> Iterator[tuple[Unit, str, Any]]:
        """Go through the results that there are.

        Yields
        ------
        tuple
            A unit, one of its methods, and that method's rows of `to_frame`.
        """
        is_pooled = self.figures["fold"] == POOLED
        keys = [self.figures[name][is_pooled] for name in ("unit", "method")]
        for (position, method), rows in self.to_frame().groupby(keys, sort=False):
            yield self.records[position].unit, method, rows

    def rows(self, *, folds: bool = False) -> Iterator[list[Any]]:
        """`to_frame` as plain lists.

        Parameters
        ----------
        folds
            As for `to_frame`.

        Yields
        ------
        list
            The header, and then each row.
        """
        frame = self._labelled(folds=folds)
        yield list(frame)
        for start in range(0, len(frame["level"]), _ROWS_AT_ONCE):
            columns = (cells[start : start + _ROWS_AT_ONCE].tolist() for cells in frame.values())
            yield from map(list, zip(*columns, strict=True))

    def _labelled(self, *, folds: bool) -> Frame:
        """Names in place of positions."""
        figures = self.figures
        rows = (figures["fold"] != POOLED) == folds
        kinds = [(name, "i8" if name in ("run", "seed") else "O") for name in _KEYS]
        labels = np.array([tuple(self.label(unit).values()) for unit in self.plan.units], kinds)
        places = ["method", "fold", "level"] if folds else ["method", "level"]
        shown = {name: figures[name][rows] for name in [*places, *METRICS, *SPENT, *marks(figures)]}
        return {name: labels[name][figures["unit"][rows]] for name in _KEYS} | shown

    def _report(self) -> Report:
        from wekarank.batch.comparison import Comparison

        return Comparison(self)._report()

    def _draw(self, axes: Any) -> None:
        from wekarank.batch.plots import draw_means

        draw_means(self, axes)
