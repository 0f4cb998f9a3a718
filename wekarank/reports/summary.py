"""Weka's own block of figures for the first model, and confusion matrices."""

import math
import string
from collections.abc import Sequence
from typing import Any

from wekarank.ranking.metric_table import METRICS, figure_of
from wekarank.ranking.summary import BY_CLASS, Summary
from wekarank.reports.render.document import Block, Heading, Report, Table, number
from wekarank.support.arrays import Floats

#: More names would overlap on a plot's axis.
_MOST_NAMED = 20
_SHOWN = (
    "kappa",
    "mean_absolute_error",
    "root_mean_squared_error",
    "relative_absolute_error",
    "root_relative_squared_error",
)


def summary_blocks(summary: Summary, model: str) -> list[Block]:
    return [
        Heading(f"Weka's summary of {model}"),
        _figures(summary),
        Heading("Detailed Accuracy By Class"),
        _by_class(summary),
        Heading("Confusion Matrix"),
        confusion_table(summary.confusion, summary.classes, "<-- classified as", decimals=2),
    ]


def notebook_report(summary: Summary) -> Report:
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
