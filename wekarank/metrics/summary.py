"""The figures of Weka's ``Evaluation`` for one model's probabilities, with rows weighted."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekarank.metrics.catalogue import METRICS, figure_of, figures_of
from wekarank.metrics.curves import Curves
from wekarank.metrics.tally import Tally
from wekarank.render.document import Block, Heading, Report, Table, number
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Floats, Ints

#: The columns of Weka's table of accuracy by class.
BY_CLASS = {
    "tp_rate": "TP Rate",
    "fp_rate": "FP Rate",
    "precision": "Precision",
    "recall": "Recall",
    "f_measure": "F-Measure",
    "mcc": "MCC",
    "roc_area": "ROC Area",
    "prc_area": "PRC Area",
}
#: More names would overlap on a plot's axis.
_MOST_NAMED = 20
_SHOWN = (
    "kappa",
    "mean_absolute_error",
    "root_mean_squared_error",
    "relative_absolute_error",
    "root_relative_squared_error",
)


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Displayed):
    """What Weka prints for the first model, in Weka's units. NaN stands for Weka's ``?``.

    A row's pick is its most probable class. Where every probability is 0 it is unclassified.

    Attributes
    ----------
    classes
        The labels.
    actual, probabilities, weights
        Each row's class (-1 for none), probabilities and weight.
    priors
        Rows × classes: each class's share of the row's training data, which the relative errors
        are measured against.
    costs
        Actual × predicted costs, or None.
    """

    classes: tuple[Any, ...]
    actual: Ints
    probabilities: Floats
    weights: Floats
    priors: Floats
    costs: Floats | None = None

    def __repr__(self) -> str:
        return f"<Summary: {self.correct:g} of {self.total:g} correct, kappa {self.kappa:.4f}>"

    @cached_property
    def confusion(self) -> Floats:
        """Actual × predicted weights."""
        size, rows = len(self.classes), self._classified
        cells = self.actual[rows] * size + self.probabilities[rows].argmax(axis=1)
        return np.bincount(cells, self.weights[rows], size**2).reshape(size, size).astype(float)

    @property
    def total(self) -> float:
        """The weight of the rows that have a class."""
        return float(self.weights[self.actual >= 0].sum())

    @property
    def correct(self) -> float:
        """The weight of the rows whose pick is their class."""
        return float(self.confusion.trace())

    @property
    def percent_correct(self) -> float:
        """`correct` as a percentage of `total`."""
        return _ratio(100 * self.correct, self.total)

    @property
    def incorrect(self) -> float:
        """The weight of the rows whose pick is another class."""
        return float(self.confusion[~np.eye(len(self.classes), dtype=bool)].sum())

    @property
    def unclassified(self) -> float:
        """The weight of the rows that have a class and no pick."""
        return float(self.weights[self._unclassified].sum())

    @property
    def kappa(self) -> float:
        """Cohen's kappa."""
        matrix = self.confusion
        chance = _ratio(_dot(matrix.sum(axis=0), matrix.sum(axis=1)), matrix.sum() ** 2)
        return (_ratio(self.correct, matrix.sum()) - chance) / (1 - chance) if chance < 1 else 1.0

    @property
    def mean_absolute_error(self) -> float:
        """Of the probabilities, over all classes."""
        return _ratio(self._errors[0], self.confusion.sum())

    @property
    def root_mean_squared_error(self) -> float:
        """Of the probabilities, over all classes."""
        return math.sqrt(_ratio(self._errors[1], self.confusion.sum()))

    @property
    def relative_absolute_error(self) -> float:
        """As a percentage of the priors' error."""
        return 100 * _ratio(self.mean_absolute_error, _ratio(self._prior_errors[0], self.total))

    @property
    def root_relative_squared_error(self) -> float:
        """As a percentage of the priors' error."""
        base = math.sqrt(_ratio(self._prior_errors[1], self.total))
        return 100 * _ratio(self.root_mean_squared_error, base)

    @property
    def total_cost(self) -> float | None:
        """The cost of all picks, where no pick costs its class's most. None without costs."""
        if self.costs is None:
            return None
        rows = self._unclassified
        worst = _dot(self.costs.max(axis=1)[self.actual[rows]], self.weights[rows])
        return float((self.confusion * self.costs).sum() + worst)

    @property
    def average_cost(self) -> float | None:
        """`total_cost` for each unit of weight. None without costs."""
        return None if self.total_cost is None else _ratio(self.total_cost, self.total)

    @cached_property
    def by_class(self) -> dict[str, Floats]:
        """Each class's rates, precision, recall, F-measure, MCC, and ROC and PRC areas."""
        matrix, codes = self.confusion, np.arange(len(self.classes))
        hits, actual, picked = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        # Summed and not subtracted, so that what should be 0 is exactly 0.
        others = 1 - np.eye(len(matrix))
        false_alarms, misses = (matrix * others).sum(axis=0), (matrix * others).sum(axis=1)
        other_rows = _sum_above(matrix) + _sum_above(matrix[::-1])[::-1]
        rejections = (other_rows * others).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            precision, recall = hits / picked, hits / actual
            spread = picked * actual * (rejections + false_alarms) * (rejections + misses)
            f_measure = 2 * precision * recall / (precision + recall)
            columns = (
                recall,
                false_alarms / (false_alarms + rejections),
                precision,
                recall,
                np.where(precision + recall == 0, 0, f_measure),
                (hits * rejections - false_alarms * misses) / np.sqrt(spread),
                *Tally.of(self.probabilities, codes, self.actual, self.weights).areas(),
            )
        return dict(zip(BY_CLASS, columns, strict=True))

    @cached_property
    def weighted(self) -> dict[str, float]:
        """The mean of each of `by_class`, with each class weighted by its rows."""
        sizes = self.confusion.sum(axis=1)
        # As in Weka, the mean is undefined if the figure is so for any class that has rows.
        return {
            name: _ratio(_dot(values[sizes > 0], sizes[sizes > 0]), sizes.sum())
            for name, values in self.by_class.items()
        }

    @property
    def weighted_f_measure(self) -> float:
        """From `weighted`."""
        return self.weighted["f_measure"]

    @property
    def weighted_mcc(self) -> float:
        """From `weighted`."""
        return self.weighted["mcc"]

    @property
    def weighted_roc_area(self) -> float:
        """From `weighted`."""
        return self.weighted["roc_area"]

    @property
    def weighted_prc_area(self) -> float:
        """From `weighted`."""
        return self.weighted["prc_area"]

    @property
    def curves(self) -> Curves:
        """Each class's ROC and precision-recall curves, with ``to_frame(label)`` and ``plot()``."""
        return Curves(self.classes, self.actual, self.probabilities, self.weights)

    def to_dict(self) -> dict[str, Any]:
        """Every figure.

        Returns
        -------
        dict
            Plain numbers and lists, as under ``summary`` in the JSON of ``wekarank evaluate``.
        """
        return figures_of(self, by_level=False) | {
            "total": self.total,
            "total_cost": self.total_cost,
            "average_cost": self.average_cost,
            "by_class": {name: values.tolist() for name, values in self.by_class.items()},
            "confusion": self.confusion.tolist(),
        }

    def to_frame(self) -> Any:
        """The accuracy by class as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each class, and a column for each of `by_class`.
        """
        import pandas as pd

        return pd.DataFrame({"class": self.classes, **self.by_class})

    @cached_property
    def _classified(self) -> Ints:
        return np.flatnonzero((self.actual >= 0) & (self.probabilities.max(axis=1) > 0))

    @cached_property
    def _unclassified(self) -> Ints:
        return np.flatnonzero((self.actual >= 0) & (self.probabilities.max(axis=1) <= 0))

    @cached_property
    def _errors(self) -> tuple[float, float]:
        return self._summed_errors(self.probabilities)

    @cached_property
    def _prior_errors(self) -> tuple[float, float]:
        return self._summed_errors(self.priors)

    def _summed_errors(self, estimates: Floats) -> tuple[float, float]:
        rows = self._classified
        gaps = estimates[rows]
        gaps[np.arange(len(rows)), self.actual[rows]] -= 1
        shares = self.weights[rows, None] / len(self.classes)
        return float((shares * np.abs(gaps)).sum()), float((shares * gaps**2).sum())

    def _report(self) -> Report:
        return Report("", [_figures(self), _by_class(self)])

    def _draw(self, axes: Any) -> None:
        image = axes.imshow(self.confusion, cmap="Blues", vmin=0)
        axes.figure.colorbar(image, ax=axes, label="Rows")
        axes.set(title="Confusion matrix", xlabel="Classified as", ylabel="Actual")
        axes.grid(visible=False)
        if len(self.classes) <= _MOST_NAMED:
            places, names = range(len(self.classes)), list(map(str, self.classes))
            axes.set_xticks(places, names, rotation=60, ha="right", rotation_mode="anchor")
            axes.set_yticks(places, names)


def summary_blocks(summary: Summary, model: str) -> list[Block]:
    return [
        Heading(f"Weka's summary of {model}"),
        _figures(summary),
        Heading("Detailed Accuracy By Class"),
        _by_class(summary),
        Heading("Confusion Matrix"),
        confusion_table(summary.confusion, summary.classes, "<-- classified as", decimals=2),
    ]


def cost_rows(summary: Summary) -> list[tuple[str, str]]:
    if summary.total_cost is None or summary.average_cost is None:
        return []
    costs = ("Total Cost", summary.total_cost), ("Average Cost", summary.average_cost)
    return [(name, _plain(cost)) for name, cost in costs]


def confusion_table(matrix: Floats, classes: Sequence[Any], note: str, decimals: int) -> Table:
    """Whole counts are shown without ``decimals``."""
    decimals = 0 if (matrix == matrix.round()).all() else decimals
    codes = [_letters(index) for index in range(len(matrix))]
    rows = [
        [*(number(count, decimals) for count in counts), f"| {code} = {label}"]
        for counts, code, label in zip(matrix, codes, classes, strict=True)
    ]
    return Table([*codes, note], rows)


def _dot(left: Floats, right: Floats) -> float:
    """The last bit of ``@`` depends on the processor, and on how many threads BLAS has."""
    return float((left * right).sum())


def _sum_above(matrix: Floats) -> Floats:
    return np.vstack([np.zeros(len(matrix)), matrix[:-1].cumsum(axis=0)])


def _figures(summary: Summary) -> Table:
    def count(name: str, weight: float) -> list[str]:
        return [name, _plain(weight), f"{_plain(100 * weight / (summary.total or math.nan))} %"]

    rows = [
        count("Correctly Classified Instances", summary.correct),
        count("Incorrectly Classified Instances", summary.incorrect),
    ]
    for name in _SHOWN:
        value, metric = _plain(figure_of(name, summary)), METRICS[name]
        rows.append([metric.title, *(("", f"{value} %") if metric.unit else (value, ""))])
    rows[3:3] = [[*row, ""] for row in cost_rows(summary)]
    if summary.unclassified:
        rows.append(count("UnClassified Instances", summary.unclassified))
    rows.append(["Total Number of Instances", _plain(summary.total), ""])
    return Table(["Figure", "Value", "Percent"], rows)


def _by_class(summary: Summary) -> Table:
    by_class = zip(*summary.by_class.values(), strict=True)
    rows = [
        ["", *(number(value, 3) for value in values), str(label)]
        for values, label in zip(by_class, summary.classes, strict=True)
    ]
    rows.append(["Weighted Avg.", *(number(value, 3) for value in summary.weighted.values()), ""])
    return Table(["", *BY_CLASS.values(), "Class"], rows)


def _plain(value: float) -> str:
    """Four decimals at most, as Weka prints them."""
    return number(value, 4).rstrip("0").removesuffix(".")


def _letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    rest, last = divmod(index, 26)
    return (_letters(rest - 1) if rest else "") + string.ascii_lowercase[last]


def _ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else math.nan
