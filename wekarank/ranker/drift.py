"""Signs that new rows are unlike the old: coverage that falls short, and attributes that move."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.ranker.thresholds import misses_allowed
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.errors import counted, shown, warn

if TYPE_CHECKING:
    from wekarank.ranker.fitted import Ranker

#: The chance of a false alarm from each of the three tests: overall, by class, and of attributes.
FALSE_ALARMS = 0.01
#: This share of the training values at each end of an attribute's range counts as unusual.
_TAIL = 0.01
#: With many rows even a harmless shift is significant, so it must also be this large.
_LEAST_RISE = 0.25
_SAMPLE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class UsualValues:
    """What each attribute looked like in training. The arrays have an entry for every column.

    A value is unusual if it is outside ``low`` to ``high``, is one of the ``rare_labels`` of its
    column, or is missing where ``is_complete``. Of ``n_rows`` fresh rows from the same source,
    about ``expected`` would be.
    """

    low: Floats
    high: Floats
    is_complete: Bools
    rare_labels: dict[int, Ints]
    expected: Floats
    n_rows: int

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """From the rows that a model was made of."""
        if data.n_rows > _SAMPLE_ROWS:
            data = data.take(np.random.default_rng(0).choice(data.n_rows, _SAMPLE_ROWS, False))
        is_watched = np.array([attribute.kind != "string" for attribute in data.attributes])
        is_watched[data.class_index] = False
        low, high = _bounds(data)
        is_complete = is_watched & (_missing_counts(data) <= 2 * _TAIL * data.n_rows)
        # A fresh value falls beyond a bound as often as if that bound's own row did too.
        rare_labels, unforeseen = {}, np.full(data.n_attributes, 2.0)
        for column, attribute in enumerate(data.attributes):
            if is_watched[column] and attribute.kind == "nominal" and not data.is_sparse:
                counts = _label_counts(data, column)
                rare_labels[column] = _rarest(counts)
                is_watched[column] = False
                # Good and Turing: labels that were seen once foretell as many new ones.
                unforeseen[column] += (counts == 1).sum()
        low, high = np.where(is_watched, low, -np.inf), np.where(is_watched, high, np.inf)
        usual = cls(low, high, is_complete, rare_labels, unforeseen, data.n_rows)
        usual.expected[:] += usual.count_unusual(data)
        return usual

    def count_unusual(self, data: Dataset) -> Ints:
        """For each column of rows that have the training attributes."""
        zero_is_usual = not self.rare_labels and ((self.low <= 0) & (self.high >= 0)).all()
        if data.is_sparse and zero_is_usual:
            columns, values = data.values.indices, data.values.data
            return np.bincount(columns[self._is_unusual(values, columns)], minlength=len(self.low))
        values = data.dense()
        counts: Ints = self._is_unusual(values, slice(None)).sum(axis=0)
        for column, labels in self.rare_labels.items():
            counts[column] += np.isin(values[:, column], labels).sum() if len(labels) else 0
        return counts

    def _is_unusual(self, values: Floats, columns: Any) -> Bools:
        is_outside = (values < self.low[columns]) | (values > self.high[columns])
        return np.asarray(is_outside | (np.isnan(values) & self.is_complete[columns]))

    def moved(self, unusual: Ints, n_rows: int) -> list[int]:
        """The columns that have far more unusual values than chance explains, worst first."""
        risen = np.flatnonzero(unusual >= n_rows * (self.expected / self.n_rows + _LEAST_RISE))
        if n_rows < 2 or not len(risen):
            return []
        expected = self.expected[risen]
        chances = _chance_of_at_least(unusual[risen], n_rows, expected, self.n_rows + 1 - expected)
        columns = risen[chances < FALSE_ALARMS / len(unusual)]
        return sorted(columns.tolist(), key=lambda column: -unusual[column])


def are_too_many(
    misses: int, n_rows: int, allowed: int, calibration_rows: int, tests: int = 1
) -> bool:
    """For a threshold below which ``allowed`` calibration rows may lie, as one of ``tests``.

    A threshold's true miss rate is itself a draw, from Beta(allowed + 1, rows − allowed). A plain
    binomial test leaves that out, and on a large file would often raise a false alarm.
    """
    chance = _chance_of_at_least(misses, n_rows, allowed + 1, calibration_rows - allowed)
    return bool(chance < FALSE_ALARMS / tests)


def _chance_of_at_least(count: Any, trials: Any, a: Any, b: Any) -> Floats:
    from scipy.stats import betabinom

    return np.asarray(betabinom.sf(count - 1, trials, a, b))


def _bounds(data: Dataset) -> tuple[Floats, Floats]:
    """Of sparse data the whole range, zero included: most of its values are that zero."""
    if data.is_sparse:
        low, high = np.zeros((2, data.n_attributes))
        np.fmin.at(low, data.values.indices, data.values.data)
        np.fmax.at(high, data.values.indices, data.values.data)
        return low, high
    ordered, columns = np.sort(data.values, axis=0), np.arange(data.n_attributes)
    known = data.n_rows - _missing_counts(data)
    cut = (_TAIL * known).astype(np.intp)
    low, high = ordered[cut, columns], ordered[known - 1 - cut, columns]
    return np.where(known > 0, low, np.inf), np.where(known > 0, high, -np.inf)


def _missing_counts(data: Dataset) -> Ints:
    if data.is_sparse:
        columns = data.values.indices[np.isnan(data.values.data)]
        return np.bincount(columns, minlength=data.n_attributes)
    return np.asarray(np.isnan(data.values).sum(axis=0))


def _label_counts(data: Dataset, column: int) -> Ints:
    values = data.column(column)
    codes = values[~np.isnan(values)].astype(np.intp)
    return np.bincount(codes, minlength=len(data.attributes[column].labels))


def _rarest(counts: Ints) -> Ints:
    """The labels that together have no more rows than a number's two tails. Ties stay together."""
    ordered = np.sort(counts)
    too_many = ordered[ordered.cumsum() > 2 * _TAIL * counts.sum()]
    return np.flatnonzero(counts < too_many.min(initial=counts.sum() + 1))


class DriftWatch:
    """Rows may come in any number of pieces. The rates of false alarms hold for one verdict."""

    def __init__(self, model: "Ranker") -> None:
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

    def findings(self) -> dict[str, str]:
        """The messages, by topic."""
        found = {
            "moved": self._moved_attributes(),
            "short": self._short_overall() or self._short_classes(),
        }
        return {topic: message for topic, message in found.items() if message}

    def warn(self) -> None:
        for topic, message in self.findings().items():
            warn(message, topic)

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
        confidence = self._model.recipe.confidence
        assert confidence is not None
        allowed = misses_allowed(int(calibration_rows), confidence)
        return misses > rows * (1 - confidence) and are_too_many(
            misses, rows, allowed, calibration_rows, tests
        )

    def _shortfall(self, finding: str) -> str:
        assert self._model.recipe.confidence is not None
        return (
            f"{finding}, further under the promised {100 * self._model.recipe.confidence:.10g}% "
            "than chance explains. These rows are unlike those that calibrated the model: train "
            "it again on recent rows."
        )
