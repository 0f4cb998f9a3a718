"""Signs that new rows are unlike the old: coverage that falls short, and attributes that move."""

import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.ranker.coverage import percent
from wekarank.ranker.thresholds import misses_allowed
from wekarank.ranker.usual_values import FEWEST_FOR_DISTRIBUTION
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import counted, shown, warn

if TYPE_CHECKING:
    from wekarank.ranker.fitted import Ranker

#: The chance of a false alarm from each test: of coverage, by class, of ranges, of distributions.
FALSE_ALARMS = 0.01
#: Rows that come a few at a time may never end, so they are judged this many at a time.
ROWS_PER_VERDICT = 200
#: With many rows even a harmless shift is significant, so it must also be this large.
_LEAST_RISE = 0.25


def _chance_of_at_least(count: Any, trials: Any, a: Any, b: Any) -> Floats:
    from scipy.stats import betabinom

    return np.asarray(betabinom.sf(count - 1, trials, a, b))


def _rises(counts: Ints, n_rows: int, expected: Any, n_trained: int) -> Floats:
    """By how much each count's share has risen since training, or 0 if chance could explain it."""
    rises = counts / n_rows - expected / n_trained
    is_large = rises >= _LEAST_RISE
    if is_large.any():
        known = expected[is_large]
        chances = _chance_of_at_least(counts[is_large], n_rows, known, n_trained + 1 - known)
        is_large[is_large] = chances < FALSE_ALARMS / counts.size
    return np.where(is_large, rises, 0)


class DriftWatch:
    """Rows may come in any number of pieces. The rates of false alarms hold for one verdict."""

    def __init__(self, model: "Ranker") -> None:
        self._model, self._confidence = model, model.recipe.confidence or 0
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        usual = self._model.usual_values
        self._n_rows = 0
        self._unusual = np.zeros(len(usual.low), dtype=np.intp)
        self._at_most = np.zeros(usual.edges.shape, dtype=np.intp)
        # By class, and last for all the classes that training never saw.
        self._labelled, self._misses = np.zeros((2, len(self._model.classes) + 1), dtype=np.intp)

    def follow(self, data: Dataset, lists: Ints | None, excluded: Bools | None) -> None:
        """`see`, and once there are enough rows `warn` and begin anew. Any thread may call it."""
        with self._lock:
            self.see(data, lists, excluded)
            if self._n_rows >= ROWS_PER_VERDICT:
                try:
                    self.warn()
                finally:
                    self._forget()

    def see(self, data: Dataset, lists: Ints | None = None, excluded: Bools | None = None) -> None:
        """Rows matched to the model, new classes kept; and their lists, to check the promise.

        Rows with ``excluded`` classes are no fair sample, so their lists do not count.
        """
        self._n_rows += data.n_rows
        self._unusual += self._model.usual_values.count_unusual(data)
        self._at_most += self._model.usual_values.count_at_most(data)
        if lists is not None:
            known = data.y >= 0 if excluded is None else (data.y >= 0) & ~excluded.any(axis=1)
            is_miss = (lists[known] != data.y[known, None]).all(axis=1)
            size = len(self._labelled)
            actual = np.minimum(data.y[known], size - 1)
            self._labelled += np.bincount(actual, minlength=size)
            self._misses += np.bincount(actual[is_miss], minlength=size)

    def findings(self) -> dict[str, str]:
        """The messages, by topic."""
        found = {
            "moved": self._moved_attributes(),
            "short": self._short_overall() or self._short_classes(),
        }
        return {topic: message for topic, message in found.items() if message}

    def warn(self) -> bool:
        """Whether there was anything to warn of."""
        found = self.findings()
        for topic, message in found.items():
            warn(message, topic)
        return bool(found)

    def _moved_attributes(self) -> str | None:
        usual, n_rows = self._model.usual_values, self._n_rows
        if n_rows < 2:
            return None
        outside = _rises(self._unusual, n_rows, usual.expected, usual.n_rows)
        distances = self._shifts()
        columns = np.lexsort((-distances, -outside))[: np.count_nonzero(outside + distances)]
        if not len(columns):
            return None
        names, worst = [self._model.data.names[column] for column in columns], columns[0]
        listed = ", ".join(map(shown, names[:3])) + (" and others" if len(names) > 3 else "")
        if outside[worst]:
            where = "well outside what training saw"
            detail = (
                f"In {self._unusual[worst]:,} of {n_rows:,} rows {shown(names[0])} is out of its "
                "usual range, rare or newly missing"
            )
        else:
            where = "from the distribution that training saw"
            detail = (
                f"Over {n_rows:,} rows, the Kolmogorov–Smirnov distance of {shown(names[0])} is "
                f"{distances[worst]:.2f}"
            )
        return (
            f"{counted(len(names), 'attribute has', 'attributes have')} moved {where}: {listed}. "
            f"{detail}. The lists may be wrong however sure they look: check the units, or train "
            "again on recent rows."
        )

    def _shifts(self) -> Floats:
        """Each column's largest significant gap between the two distribution functions."""
        usual, n_rows = self._model.usual_values, self._n_rows
        # A few rows in a row are often of one kind, with nothing amiss.
        if n_rows < FEWEST_FOR_DISTRIBUTION:
            return np.zeros(len(usual.low))
        counts = np.hstack([self._at_most, n_rows - self._at_most])
        expected = np.hstack([usual.at_most, usual.n_rows - usual.at_most]) + 1
        return np.asarray(_rises(counts, n_rows, expected, usual.n_rows).max(axis=1, initial=0))

    def _short_overall(self) -> str | None:
        calibration = self._model.calibration
        rows, misses = self._labelled.sum(), self._misses.sum()
        if calibration is None or not self._is_short(misses, rows, calibration.n_rows):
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
        """More misses than the promise allows, and than chance explains in one of ``tests``.

        A threshold's true miss rate is itself a draw, from Beta(allowed + 1, rows − allowed). A
        plain binomial test leaves that out, and on a large file would often raise a false alarm.
        """
        if misses <= rows * (1 - self._confidence):
            return False
        allowed = misses_allowed(int(calibration_rows), self._confidence)
        chance = _chance_of_at_least(misses, rows, allowed + 1, calibration_rows - allowed)
        return bool(chance < FALSE_ALARMS / tests)

    def _shortfall(self, finding: str) -> str:
        return (
            f"{finding}, further under the promised {percent(self._confidence)} than chance "
            "explains. These rows are unlike those that calibrated the model: train it again on "
            "recent rows."
        )
