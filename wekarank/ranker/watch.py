"""Keeping count of the rows that a ranker meets, to warn when they are unlike those it knows."""

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.ranker import conformal, drift
from wekarank.ranker.fitted import FittedCascade
from wekarank.support.arrays import Bools, Ints
from wekarank.support.errors import counted, shown, warn


class DriftWatch:
    """Rows may come in any number of pieces. The rates of false alarms hold for one verdict."""

    def __init__(self, model: FittedCascade) -> None:
        self._model = model
        self._n_rows = 0
        self._unusual = np.zeros(model.data.n_attributes, dtype=np.intp)
        # By class, and last for all the classes that training never saw.
        self._labelled, self._misses = np.zeros((2, len(model.classes) + 1), dtype=np.intp)

    def see(self, data: Dataset, lists: Ints | None = None, excluded: Bools | None = None) -> None:
        """Rows matched to the model, new classes kept; and their lists, to check the promise.

        Nothing is promised for a row that has ``excluded`` classes.
        """
        self._n_rows += data.n_rows
        self._unusual += self._model.usual_values.count_unusual(data)
        if lists is not None:
            known = data.y >= 0 if excluded is None else (data.y >= 0) & ~excluded.any(axis=1)
            is_miss = (lists[known] != data.y[known, None]).all(axis=1)
            size = len(self._labelled)
            actual = np.minimum(data.y[known], size - 1)
            self._labelled += np.bincount(actual, minlength=size)
            self._misses += np.bincount(actual[is_miss], minlength=size)

    def messages(self) -> list[str]:
        found = self._moved_attributes(), self._short_overall() or self._short_classes()
        return [message for message in found if message]

    def warn(self) -> None:
        for message in self.messages():
            warn(message)

    def _moved_attributes(self) -> str | None:
        columns = self._model.usual_values.moved(self._unusual, self._n_rows)
        if not columns:
            return None
        names = [self._model.data.names[column] for column in columns]
        listed = ", ".join(map(shown, names[:3])) + (" and others" if len(names) > 3 else "")
        return (
            f"{counted(len(names), 'attribute has', 'attributes have')} moved well outside what "
            f"training saw: {listed}. In {self._unusual[columns[0]]:,} of {self._n_rows:,} rows "
            f"{shown(names[0])} is out of its usual range, rare or newly missing. The lists may be "
            "wrong however sure they look: check the units, or train again on recent rows."
        )

    def _short_overall(self) -> str | None:
        calibration = self._model.calibration
        rows, misses = self._labelled.sum(), self._misses.sum()
        if calibration is None or not self._is_short(misses, rows, len(calibration.actual)):
            return None
        return self._shortfall(f"coverage is {100 * (1 - misses / rows):.2f}% on {rows:,} rows")

    def _short_classes(self) -> str | None:
        if (calibration := self._model.calibration) is None:
            return None
        promised, counts = np.flatnonzero(calibration.is_promised), calibration.class_counts
        short = sorted(
            (1 - self._misses[at] / self._labelled[at], self._model.classes[at])
            for at in promised
            if self._is_short(self._misses[at], self._labelled[at], counts[at], len(promised))
        )
        if not short:
            return None
        listed = ", ".join(f"{rate:.0%} for {shown(label)}" for rate, label in short[:3])
        more = f", and low for {len(short) - 3:,} more" if len(short) > 3 else ""
        return self._shortfall(f"coverage is {listed}{more}")

    def _is_short(self, misses: int, rows: int, calibration_rows: int, tests: int = 1) -> bool:
        confidence = self._model.recipe.confidence
        assert confidence is not None
        allowed = conformal.misses_allowed(int(calibration_rows), confidence)
        return misses > rows * (1 - confidence) and drift.are_too_many(
            misses, rows, allowed, calibration_rows, tests
        )

    def _shortfall(self, finding: str) -> str:
        assert self._model.recipe.confidence is not None
        return (
            f"{finding}, further under the promised {100 * self._model.recipe.confidence:.10g}% "
            "than chance explains. These rows are unlike those that calibrated the model: train "
            "it again on recent rows."
        )
