"""A batch's plots: curves by level, and the critical-difference diagram."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wekarank.experiments.batch.comparison import Column, Comparison
from wekarank.experiments.statistics import cliques
from wekarank.reports.batch_tables import metric_title
from wekarank.reports.document import Plot, one_line
from wekarank.reports.plots import BENCHMARK_COLOUR, CASCADE_COLOUR, GUIDE_COLOUR, PALETTE
from wekarank.support.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS = 12
_MOST_SCHEMES_IN_A_PANEL = 3
_MOST_RANKED = 40
_TITLE_WIDTH = 29
_STYLES = {"benchmark": "s--", "cascade": "o-"}
_COLOURS = {"benchmark": BENCHMARK_COLOUR, "cascade": CASCADE_COLOUR}
#: Inches.
_PANEL_HEIGHT, _LEGEND_LINE = 1.9, 0.22
_RANK_AXIS, _RANK_LINE, _CHARACTER = 5.5, 0.24, 0.075


class _Curve(NamedTuple):
    values: Floats
    label: str
    style: str
    colour: str


def curves_plot(comparison: Comparison) -> Plot:
    """A panel for each data set while that stays readable, and otherwise for each learner."""
    caption = f"{metric_title(comparison)} by level"
    few_schemes = len(comparison.leaders) <= _MOST_SCHEMES_IN_A_PANEL
    if few_schemes and len(comparison.datasets) <= _MOST_PANELS:
        panels, is_shared = _by_data_set(comparison), False
        caption += ". Each panel has its own scale."
    else:
        panels, is_shared = _by_scheme(comparison), True
        caption += (
            ", as each learner's mean over its data sets. A set with fewer classes than the level "
            "counts with its whole list."
        )
        if len(comparison.leaders) > _MOST_PANELS:
            caption += f" Only the first {_MOST_PANELS} learners are drawn."
    across = len(panels) if len(panels) <= 4 else 3 if len(panels) in (5, 6, 9) else 4
    down = math.ceil(len(panels) / across)
    n_labels = len({curve.label for curves in panels.values() for curve in curves})
    top = _LEGEND_LINE * math.ceil(n_labels / 2) + 0.6
    width, height = max(7.5, 2.6 * across), top + _PANEL_HEIGHT * max(1.3, 1.4 * down - 0.4) + 0.55
    margins = {"left": 0.8 / width, "right": 0.98, "top": 1 - top / height, "bottom": 0.55 / height}

    def draw(figure: "Figure") -> None:
        # Automatic layout would double the time, which every batch pays at its end.
        figure.set_layout_engine(None)
        spacing = margins | {"hspace": 0.4, "wspace": 0.1 if is_shared else 0.28}
        grid = figure.subplots(down, across, sharey=is_shared, squeeze=False, gridspec_kw=spacing)
        _draw_panels(figure, grid, panels)
        figure.supylabel(f"{metric_title(comparison)} (%)", x=0.01, fontsize=10)

    return Plot("levels", draw, caption, (width, height))


def _draw_panels(figure: "Figure", grid: Any, panels: dict[str, list[_Curve]]) -> None:
    used, spare = np.split(grid.ravel(), [len(panels)])
    lines: dict[str, Any] = {}
    for axes, (title, curves) in zip(used, panels.items(), strict=True):
        lines |= _draw_panel(axes, title, curves)
    for axes in spare:
        axes.remove()
    for axes in used[-grid.shape[1] :]:
        axes.set_xlabel("Classes listed")
    labels = sorted(lines, key=lambda label: label.endswith("cascade"))
    # matplotlib would hide a label that starts with an underscore.
    texts = [f" {_short(label, 42)}" for label in labels]
    figure.legend([lines[label] for label in labels], texts, loc="upper center", ncols=2)


def _by_data_set(comparison: Comparison) -> dict[str, list[_Curve]]:
    colours = {column.scheme: PALETTE[at] for at, column in enumerate(comparison.leaders)}

    def curve(dataset: int, column: Column) -> _Curve:
        colour = colours[column.scheme] if len(colours) > 1 else _COLOURS[column.method]
        values = comparison.curve(dataset, column)
        return _Curve(values, comparison.name(column), _STYLES[column.method], colour)

    names = comparison.results.plan.datasets
    return {
        names[dataset]: [curve(dataset, column) for column in comparison.columns]
        for dataset in comparison.datasets
    }


def _by_scheme(comparison: Comparison) -> dict[str, list[_Curve]]:
    panels: dict[str, list[_Curve]] = {}
    for leader in comparison.leaders[:_MOST_PANELS]:
        columns = [column for column in comparison.columns if column.scheme == leader.scheme]
        curves = panels[comparison.results.plan.schemes[leader.scheme].name] = []
        for column in columns:
            datasets = comparison.shared_by(columns, 1) or comparison.shared_by([column], 1)
            each = [comparison.curve(dataset, column) for dataset in datasets]
            depth = max(map(len, each))
            mean = np.mean([np.pad(one, (0, depth - len(one)), "edge") for one in each], axis=0)
            method = column.method
            curves.append(_Curve(mean, method, _STYLES[method], _COLOURS[method]))
    return panels


def _draw_panel(axes: Any, title: str, curves: Sequence[_Curve]) -> dict[str, Any]:
    lines = {}
    for values, label, style, colour in curves:
        fill = colour if style == _STYLES["cascade"] else "none"
        levels = np.arange(1, len(values) + 1)
        [lines[label]] = axes.plot(levels, values, style, color=colour, ms=4.5, mfc=fill, lw=1.4)
    axes.set_title(_two_lines(title), fontsize=10 if len(title) <= _TITLE_WIDTH else 9, y=1)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.locator_params(axis="y", nbins=5)
    axes.ticklabel_format(axis="y", useOffset=False)
    return lines


def ranks_plot(comparison: Comparison) -> Plot:
    """Demšar's (2006) diagram: methods on a line of mean ranks, the best on the left."""
    test = comparison.ranks.test
    assert test is not None
    order = np.argsort(test.mean_ranks, kind="stable")[:_MOST_RANKED]
    ranks, columns = test.mean_ranks[order], [comparison.ranks.columns[at] for at in order]
    # Nemenyi's test stands only once Friedman's has found a difference.
    differ = test.p <= comparison.alpha
    bars = cliques(ranks, test.critical_difference) if differ else [(ranks[0], ranks[-1])]
    half, worst = math.ceil(len(ranks) / 2), len(test.mean_ranks)
    top = 0.6 * len(bars) + 1
    names = [_short(comparison.name(column), 56) for column in columns]
    labels = [f"{name} ({rank:.2f})" for name, rank in zip(names, ranks, strict=True)]
    width = _RANK_AXIS + _CHARACTER * (max(map(len, labels[:half])) + max(map(len, labels[half:])))

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        _draw_rank_axis(axes, worst, test.critical_difference, top + half)
        for at, (rank, column, label) in enumerate(zip(ranks, columns, labels, strict=True)):
            is_left = at < half
            depth, edge = top + (at if is_left else len(ranks) - 1 - at), 1 if is_left else worst
            colour = _COLOURS[column.method]
            axes.plot([rank, rank, edge], [0, depth, depth], color=colour, lw=1, clip_on=False)
            offset, side = ((-5, 0), "right") if is_left else ((5, 0), "left")
            axes.annotate(
                label, (edge, depth), offset, textcoords="offset points", ha=side, va="center"
            )
        for at, bar in enumerate(bars, start=1):
            axes.plot(bar, [0.6 * at] * 2, color="black", lw=3.5, solid_capstyle="round")

    caption = (
        f"Mean ranks, the best on the left. A black bar joins methods that cannot be told apart "
        f"at {comparison.alpha:g}. CD is Nemenyi's critical difference."
    )
    if worst > _MOST_RANKED:
        caption += f" Only the best {_MOST_RANKED} are drawn."
    return Plot("ranks", draw, caption, (width, _RANK_LINE * (top + half + 3) + 0.2))


def _draw_rank_axis(axes: Any, worst: int, critical_difference: float, depth: float) -> None:
    right = max(worst, 1 + critical_difference)
    axes.set(xlim=(1, right), ylim=(depth - 0.4, -3), yticks=[])
    axes.set_xticks(range(1, worst + 1, math.ceil(worst / 16)))
    axes.grid(visible=False)
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, position=("data", 0), bounds=(1, worst))
    ends = [1, 1 + critical_difference]
    axes.plot(ends, [-1.8] * 2, "|-", color=GUIDE_COLOUR, clip_on=False)
    text = f"CD = {critical_difference:.2f}"
    axes.text(np.mean(ends), -2, text, ha="center", va="bottom", color=GUIDE_COLOUR)


def _two_lines(title: str) -> str:
    first, *_ = textwrap.wrap(line := _short(title, 1000).strip(), _TITLE_WIDTH) or [""]
    return f"{first}\n{_short(line[len(first) :].strip(), _TITLE_WIDTH)}".strip()


def _short(text: str, length: int) -> str:
    """The middle goes, as names that need cutting tend to differ at the end."""
    line = one_line(text).encode(errors="backslashreplace").decode()
    return line if len(line) <= length else f"{line[: length // 2]}…{line[1 - length // 2 :]}"
