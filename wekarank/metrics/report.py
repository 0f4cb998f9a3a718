"""One method's figures as tables and plots: by level, Weka's summary, and confusion matrices."""

import itertools
import math
import string
from collections.abc import Sequence
from typing import Any

from wekarank.metrics.lists import Metrics
from wekarank.metrics.summary import BY_CLASS, Summary
from wekarank.metrics.table import METRICS, figure_of
from wekarank.render.document import Block, Heading, Report, Table, number
from wekarank.support.arrays import Floats

MARKERS = "os^Dv<>P"
#: More names would overlap on a plot's axis.
_MOST_NAMED = 20
_SHOWN = (
    "kappa",
    "mean_absolute_error",
    "root_mean_squared_error",
    "relative_absolute_error",
    "root_relative_squared_error",
)


def draw_main_metrics(metrics: Metrics, axes: Any) -> None:
    for name, marker in zip(list_metrics(is_main=True), itertools.cycle(MARKERS)):
        figures = figure_of(name, metrics)
        axes.plot(range(1, len(figures) + 1), figures, marker=marker, label=METRICS[name].title)
    label_levels(axes, "Percent")


def levels_report(metrics: Metrics) -> Report:
    names = list_metrics(is_main=True) + list_metrics(is_main=False)
    columns = [
        [number(x, METRICS[name].decimals) for x in figure_of(name, metrics)] for name in names
    ]
    rows = [[str(level), *row] for level, row in enumerate(zip(*columns, strict=True), start=1)]
    titles = ["Top", *(METRICS[name].title for name in names)]
    return Report("", [Table(titles, rows, f"{metrics.n_rows:,} rows were scored.")])


def list_metrics(*, is_main: bool) -> list[str]:
    return [name for name, row in METRICS.items() if row.by_level and row.is_main == is_main]


def label_levels(axes: Any, vertical: str) -> None:
    axes.set(xlabel="Classes listed (k)", ylabel=vertical)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.legend(loc="lower right")


def summary_blocks(summary: Summary, model: str) -> list[Block]:
    return [
        Heading(f"Weka's summary of {model}"),
        _figures(summary),
        Heading("Detailed Accuracy By Class"),
        _by_class(summary),
        Heading("Confusion Matrix"),
        confusion_table(summary.confusion, summary.classes, "<-- classified as", decimals=2),
    ]


def summary_report(summary: Summary) -> Report:
    return Report("", [_figures(summary), _by_class(summary)])


def draw_confusion(summary: Summary, axes: Any) -> None:
    image = axes.imshow(summary.confusion, cmap="Blues", vmin=0)
    axes.figure.colorbar(image, ax=axes, label="Rows")
    axes.set(title="Confusion matrix", xlabel="Classified as", ylabel="Actual")
    axes.grid(visible=False)
    if len(summary.classes) <= _MOST_NAMED:
        places, names = range(len(summary.classes)), list(map(str, summary.classes))
        axes.set_xticks(places, names, rotation=60, ha="right", rotation_mode="anchor")
        axes.set_yticks(places, names)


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
