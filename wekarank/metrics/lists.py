"""k-accuracy, k-precision and k-recall (Marques 2015, sections 4.3 and 4.4)."""

import itertools
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from wekarank.metrics.catalogue import METRICS, figure_of, figures_of, list_metrics
from wekarank.render.document import Report, Table, number
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Floats, Ints
from wekarank.support.checks import whole_number
from wekarank.support.errors import InputError, argument

#: ``thesis`` is the original program's behaviour, faults included; see docs/method.md.
Protocol: TypeAlias = Literal["weka", "thesis"]

PROTOCOLS = ("weka", "thesis")
DEFAULT_K = 3
MAX_CLASSES = 2_000
#: Each level has a classes × classes confusion matrix.
MAX_CONFUSION_CELLS = 50_000_000
MARKERS = "os^Dv<>P"


@dataclass(frozen=True, eq=False, repr=False)
class Metrics(Displayed):
    """Figures for levels 1..k; entry 0 of each list is level 1. All but `mrr` are percentages.

    A row is a hit at level j when its class is among the first j. A hit is a true positive. A
    miss is a false negative, and a false positive for the class at position j alone. A row counts
    by its weight. `precision` and `recall` are macro averages over the classes that have a scored
    row, with 0/0 taken as 0.

    Attributes
    ----------
    classes
        The labels.
    confusion
        Levels × actual × predicted weights. Averaged ties make them fractional.
    hits
        The weight of the hits at each level.
    class_counts, class_weights
        The number of scored rows in each class, and their weight.
    protocol
        Under ``"thesis"`` every row counts once, and macro averages are over all declared classes.
    """

    classes: tuple[Any, ...]
    confusion: Floats
    hits: Floats
    class_counts: Ints
    class_weights: Floats
    protocol: Protocol = "weka"

    def __repr__(self) -> str:
        shown = ", ".join(f"{value:.2f}" for value in self.accuracy)
        return f"<Metrics of {self.n_rows} rows: accuracy {shown}>"

    @property
    def n_rows(self) -> int:
        """The number of rows scored."""
        return int(self.class_counts.sum())

    @property
    def total(self) -> float:
        """Their weight."""
        return float(self.class_weights.sum())

    @property
    def accuracy(self) -> list[float]:
        """The share of rows that are hits."""
        return _listed(_percent(self.hits, self.total))

    @property
    def precision(self) -> list[float]:
        """The macro average."""
        return self._macro(self.precision_per_class)

    @property
    def recall(self) -> list[float]:
        """The macro average."""
        return self._macro(self.recall_per_class)

    @property
    def precision_micro(self) -> list[float]:
        """From the counts of all classes together."""
        return _listed(_percent(self._true_positives.sum(axis=1), self.total))

    @property
    def recall_micro(self) -> list[float]:
        """Equal to `precision_micro`, as each miss is one false positive and one false negative."""
        return self.precision_micro

    @property
    def precision_weighted(self) -> list[float]:
        """With each class weighted by its rows."""
        return self._weighted(self.precision_per_class)

    @property
    def recall_weighted(self) -> list[float]:
        """With each class weighted by its rows."""
        return self._weighted(self.recall_per_class)

    @property
    def mrr(self) -> list[float]:
        """Mean reciprocal rank, from 0 to 1: 1/j for a class at position j, 0 past the level."""
        reciprocals = np.diff(self.hits, prepend=0) / np.arange(1, len(self.hits) + 1)
        return _listed(reciprocals.cumsum() / (self.total or 1))

    @property
    def precision_per_class(self) -> Floats:
        """Levels × classes."""
        return _percent(self._true_positives, self.confusion.sum(axis=1))

    @property
    def recall_per_class(self) -> Floats:
        """Levels × classes."""
        return _percent(self._true_positives, self.class_weights)

    @property
    def _true_positives(self) -> Floats:
        return self.confusion.diagonal(axis1=1, axis2=2)

    def _macro(self, per_class: Floats) -> list[float]:
        count = len(self.classes) if self.protocol == "thesis" else (self.class_weights > 0).sum()
        # A class without rows has no true positive, and so adds nothing.
        return _listed(per_class.sum(axis=1) / max(1, count))

    def _weighted(self, per_class: Floats) -> list[float]:
        return _listed((per_class * self.class_weights).sum(axis=1) / (self.total or 1))

    def to_dict(self) -> dict[str, Any]:
        """Every figure.

        Returns
        -------
        dict
            Plain lists by name, with the tables by class and the confusion matrices.
        """
        tables = ("precision_per_class", "recall_per_class", "confusion")
        by_class = {name: getattr(self, name).tolist() for name in tables}
        return figures_of(self, by_level=True) | by_class

    def to_frame(self) -> Any:
        """The metrics as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each level, and a column for each metric.
        """
        import pandas as pd

        levels = range(1, len(self.hits) + 1)
        return pd.DataFrame({"level": levels, **figures_of(self, by_level=True)})

    def _report(self) -> Report:
        names = list_metrics(is_main=True) + list_metrics(is_main=False)
        columns = [
            [number(x, METRICS[name].decimals) for x in figure_of(name, self)] for name in names
        ]
        rows = [[str(level), *row] for level, row in enumerate(zip(*columns, strict=True), start=1)]
        titles = ["Top", *(METRICS[name].title for name in names)]
        return Report("", [Table(titles, rows, f"{self.n_rows:,} rows were scored.")])

    def _draw(self, axes: Any) -> None:
        for name, marker in zip(list_metrics(is_main=True), itertools.cycle(MARKERS)):
            figures = figure_of(name, self)
            axes.plot(range(1, len(figures) + 1), figures, marker=marker, label=METRICS[name].title)
        label_levels(axes, "Percent")


def list_length(
    k: int | None, n_classes: int, source: str | None = None, default: int = DEFAULT_K
) -> int:
    """``k`` once checked, or for None the default, cut to the number of classes."""
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"the class has {n_classes:,} labels, past the limit of {MAX_CLASSES:,}. "
            f"If it is an identifier, choose another with {argument('class_attribute')}.",
            source,
        )
    length = min(default, n_classes) if k is None else whole_number("k", k, 1)
    if length > n_classes:
        raise InputError(
            f"k is {length}, but there are only {n_classes} classes. "
            f"Give a k from 1 to {n_classes}.",
            source,
        )
    if length * n_classes**2 > MAX_CONFUSION_CELLS:
        limit = MAX_CONFUSION_CELLS // n_classes**2
        raise InputError(f"with {n_classes:,} classes, k can be at most {limit}.", source)
    return length


def cut_length(k: int | None, n_classes: int) -> int | None:
    """For `list_length`, where a k past the classes is no slip, as in a fold that lacks some."""
    return None if k is None else min(whole_number("k", k, 1), n_classes)


def metrics_of_lists(
    actual: Ints,
    lists: Ints,
    classes: tuple[Any, ...],
    weights: Floats | None = None,
    protocol: Protocol = "weka",
) -> Metrics:
    """Score class indices. Rows whose class is -1 are left out; entries after a hit are unread."""
    actual, lists, weights = _scored(actual, lists, weights, protocol)
    is_hit = np.logical_or.accumulate(lists == actual[:, None], axis=1)
    predicted = np.where(is_hit, actual[:, None], lists)
    confusion = _confusion(actual, predicted, weights, len(classes))
    return _metrics(classes, confusion, is_hit, actual, weights, protocol)


def metrics_of_probabilities(
    actual: Ints,
    probabilities: Floats,
    classes: tuple[Any, ...],
    k: int,
    weights: Floats | None = None,
    protocol: Protocol = "weka",
) -> Metrics:
    """Score the benchmark: classes by falling probability, averaged over every order of ties.

    ``classes`` may go on past the columns. Those are unknown to the model, and never listed.
    """
    actual, probabilities, weights = _scored(actual, probabilities, weights, protocol)
    if unknown := len(classes) - probabilities.shape[1]:
        probabilities = np.pad(probabilities, ((0, 0), (0, unknown)), constant_values=-np.inf)
    hits = fractional_hits(actual, probabilities, k)
    order = benchmark_lists(probabilities, k)
    at_position = np.take_along_axis(probabilities, order, axis=1)
    if protocol == "thesis":
        # The original's fault: a class tied with the true one, and listed after it, is a miss.
        own = np.take_along_axis(probabilities, actual[:, None], axis=1)
        predicted = np.where(at_position < own, actual[:, None], order)
        confusion = _confusion(actual, predicted, weights, len(classes))
    else:
        levels = zip(hits.T, at_position.T, strict=True)
        shared = (_shared_confusion(actual, probabilities, weights, *level) for level in levels)
        confusion = np.array(list(shared))
    return _metrics(classes, confusion, hits, actual, weights, protocol)


def benchmark_lists(probabilities: Floats, k: int) -> Ints:
    """The k most probable classes of each row. Ties go to the lowest index."""
    return np.argsort(-probabilities, axis=1, kind="stable")[:, :k]


def fractional_hits(actual: Ints, probabilities: Floats, k: int) -> Floats:
    """Rows × k: the share of the orders of tied classes in which the row is a hit."""
    own = np.take_along_axis(probabilities, actual[:, None], axis=1)
    above = (probabilities > own).sum(axis=1, keepdims=True)
    tied = (probabilities == own).sum(axis=1, keepdims=True)
    return np.asarray(np.clip((np.arange(1, k + 1) - above) / tied, 0, 1))


def label_levels(axes: Any, vertical: str) -> None:
    axes.set(xlabel="Classes listed (k)", ylabel=vertical)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.legend(loc="lower right")


def _scored(
    actual: Ints, answers: Any, weights: Floats | None, protocol: Protocol
) -> tuple[Ints, Any, Floats]:
    """The rows that have a class, and how much each counts."""
    scored = actual >= 0
    weights = np.ones(len(actual)) if weights is None or protocol == "thesis" else weights
    return actual[scored], answers[scored], weights[scored]


def _metrics(
    classes: tuple[Any, ...],
    confusion: Floats,
    hits: Any,
    actual: Ints,
    weights: Floats,
    protocol: Protocol,
) -> Metrics:
    counts = np.bincount(actual, minlength=len(classes))
    by_class = np.bincount(actual, weights, len(classes)).astype(np.float64)
    hits = (hits * weights[:, None]).sum(axis=0)
    return Metrics(classes, confusion, hits, counts, by_class, protocol)


def _shared_confusion(
    actual: Ints, probabilities: Floats, weights: Floats, hits: Floats, at_position: Floats
) -> Floats:
    """One level's matrix, with each miss shared by the classes that could stand at its position."""
    n_classes = probabilities.shape[1]
    missed = np.flatnonzero(hits < 1)
    blamed = probabilities[missed] == at_position[missed, None]
    blamed[np.arange(len(missed)), actual[missed]] = False
    rows, columns = blamed.nonzero()
    shares = ((1 - hits[missed]) * weights[missed] / blamed.sum(axis=1))[rows]
    cells = actual[missed][rows] * n_classes + columns
    misses = np.bincount(cells, shares, n_classes**2).reshape(n_classes, n_classes)
    found = np.bincount(actual, hits * weights, n_classes)
    return np.asarray(misses + np.diag(found), dtype=np.float64)


def _confusion(actual: Ints, predicted: Ints, weights: Floats, n_classes: int) -> Floats:
    cells = actual[:, None] * n_classes + predicted
    counts = [np.bincount(level, weights, n_classes**2) for level in cells.T]
    return np.array(counts, dtype=np.float64).reshape(-1, n_classes, n_classes)


def _percent(part: Floats, whole: Any) -> Floats:
    return np.asarray(np.divide(100 * part, whole, out=np.zeros(part.shape), where=whole > 0))


def _listed(values: Floats) -> list[float]:
    listed: list[float] = values.tolist()
    return listed
