"""A batch's plots: curves by level, fold and swept number, the leaderboard, and mean ranks.

A `Plot`'s ``draw`` is a plain function with plain data, so that it can be sent to a painter.
"""

import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from wekarank.batch.comparison import Comparison, Standing, at_level, left_out
from wekarank.batch.contests import Contender
from wekarank.batch.learning_curves import Course, Point, learning_curves
from wekarank.batch.results import BatchResults
from wekarank.batch.significance import Friedman, cliques
from wekarank.cascade.methods import METHODS
from wekarank.cascade.report import Look, look_of
from wekarank.render.document import Plot
from wekarank.render.plots import GUIDE_COLOUR, PALETTE, shortened
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Every plot that a report can have.
NAMES = ("levels", "folds", "sweeps", "learning", "ranks")

_MOST_PANELS = 12
_MOST_SCHEMES_IN_A_PANEL = 3
_MOST_RANKED = 40
_TITLE_WIDTH = 29
_BY_LEVEL, _BY_ROWS = "Classes listed", "Training rows"
#: Inches.
_PANEL_HEIGHT, _LEGEND_LINE = 1.9, 0.22
_RANK_AXIS, _RANK_LINE, _CHARACTER = 5.5, 0.24, 0.075


class _Curve(NamedTuple):
    """``places`` are along the bottom; by default 1, 2 and so on. A ``band`` has two edges."""

    values: Floats
    label: str
    look: Look
    places: Sequence[float] | None = None
    band: Floats | None = None


class _Panel(NamedTuple):
    title: str
    curves: list[_Curve]
    axis: str


_Values: TypeAlias = Callable[[int, Contender], Floats]
_Titled: TypeAlias = Iterator[tuple[str, list[_Curve]]]


def curves_plot(comparison: Comparison, *, by_fold: bool) -> Plot:
    """A panel for each data set while that stays readable, and otherwise for each learner."""
    level = comparison.level if by_fold else 1
    name, axis = ("folds", "Fold") if by_fold else ("levels", _BY_LEVEL)

    def values(dataset: int, column: Contender) -> Floats:
        if not by_fold:
            return comparison.curve(dataset, column)
        if comparison.value(dataset, column, level) is None:
            return np.empty(0)
        return np.asarray(comparison.fold_values(dataset, column, level).mean(axis=0))

    caption = f"{comparison.metric_row.title} by {'fold' if by_fold else 'level'}"
    most_schemes = _most_in_a_panel(comparison)
    is_shared = len(comparison.leaders) > most_schemes or len(comparison.datasets) > _MOST_PANELS
    if is_shared:
        found = _by_scheme(comparison, values, level, by_fold=by_fold)
        caption += ", as each learner's mean over its data sets."
        if by_fold:
            caption += left_out(comparison, level)
        elif comparison.full(comparison.levels[-1]):
            caption += " Each level leaves out the sets whose lists then hold every class, so a"
            caption += " curve can fall."
        if len(comparison.leaders) > _MOST_PANELS:
            caption += f" Only the first {_MOST_PANELS} learners are drawn."
    else:
        found = _by_data_set(comparison, values, level)
        caption += ". Each panel has its own scale."
    panels = [_Panel(title, curves, axis) for title, curves in found]
    label = _axis_label(comparison, with_level=by_fold)
    return _grid_plot(name, panels, caption, label, is_shared=is_shared)


def sweeps_plot(comparison: Comparison) -> list[Plot]:
    """One plot, with a panel for each swept number, or none."""
    if not (panels := list(_sweep_panels(comparison))):
        return []
    caption = f"{comparison.metric_row.title} against each swept number, as on the leaderboard."
    if any(len(scheme.swept) > 1 for scheme in comparison.results.plan.schemes):
        caption += " Where a sweep has other options too, a point is the best over their values."
    if len(panels) > _MOST_PANELS:
        caption += f" Only the first {_MOST_PANELS} are drawn."
    label = _axis_label(comparison, with_level=True)
    return [_grid_plot("sweeps", panels[:_MOST_PANELS], caption, label, is_shared=True)]


def learning_plot(comparison: Comparison, found: dict[Course, list[Point]]) -> Plot:
    """A panel for each data set."""
    panels = _learning_panels(comparison, found)
    caption = f"{comparison.metric_row.title} against a fold's training rows."
    if any(point.deviation is not None for points in found.values() for point in points):
        caption += " A band is the table's deviation to each side, cut to the range that was seen."
    if sum(len(panel.curves) for panel in panels) < len(found):
        caption += " The table has the curves for which there is no room here."
    label = _axis_label(comparison, with_level=True)
    return _grid_plot("learning", panels, caption, label, is_shared=False)


def _learning_panels(comparison: Comparison, found: dict[Course, list[Point]]) -> list[_Panel]:
    colours = dict(zip(dict.fromkeys(course.learner for course in found), PALETTE, strict=False))
    has_room = len(colours) <= _most_in_a_panel(comparison)
    by_data_set: dict[int, list[_Curve]] = defaultdict(list)
    for (dataset, learner, method), points in found.items():
        if learner in colours and (has_room or points[0].column in comparison.leaders):
            look = look_of(method)
            look = Look(look.style, colours[learner]) if len(colours) > 1 else look
            values, band = np.array([at.value for at in points]), [at.band for at in points]
            places, label = [at.rows for at in points], f"{learner} {method}"
            by_data_set[dataset].append(_Curve(values, label, look, places, np.transpose(band)))
    names = comparison.results.plan.datasets
    return [_Panel(names[at], each, _BY_ROWS) for at, each in by_data_set.items()][:_MOST_PANELS]


def draw_means(results: BatchResults, axes: Any) -> None:
    """The best pairs' curves, as means over the data sets; or one data set's learning curves."""
    comparison = Comparison(results)
    if len(comparison.datasets) == 1 and (found := learning_curves(comparison)):
        [panel] = _learning_panels(comparison, found)
        return _draw_alone(axes, panel, _axis_label(comparison, with_level=True))
    curves = [
        _Curve(
            _level_means(comparison, column, comparison.ranks.columns),
            comparison.name(column),
            Look(look_of(column.method).style, colour),
        )
        for (column, *_), colour in zip(_standings(comparison), PALETTE, strict=False)
    ]
    label = _axis_label(comparison, with_level=False)
    return _draw_alone(axes, _Panel("", curves, _BY_LEVEL), label)


def _draw_alone(axes: Any, panel: _Panel, label: str) -> None:
    lines = _draw_panel(axes, panel)
    axes.set(xlabel=panel.axis, ylabel=label)
    axes.legend(list(lines.values()), list(map(_legend_text, lines)), loc="lower right")


def draw_leaderboard(comparison: Comparison, axes: Any) -> None:
    board = _standings(comparison)[:_MOST_RANKED]
    for place, (column, value, *_) in enumerate(board):
        style, colour = look_of(column.method)
        axes.plot(value, place, style[0], color=colour)
    names = [shortened(comparison.name(standing.column), 42) for standing in board]
    axes.set_yticks(range(len(board)), names, fontsize=10 if len(board) <= 20 else 7)
    axes.set(xlabel=_axis_label(comparison, with_level=True), ylim=(len(board) - 0.5, -0.5))


def _most_in_a_panel(comparison: Comparison) -> int:
    """How many learners can share one, with all their methods."""
    return _MOST_SCHEMES_IN_A_PANEL if len(comparison.methods) <= 2 else 1


def _standings(comparison: Comparison) -> list[Standing]:
    if not comparison.leaderboard:
        raise InputError("no data set has results for every learner, so there is nothing to draw.")
    return comparison.leaderboard


def _axis_label(comparison: Comparison, *, with_level: bool) -> str:
    row = comparison.metric_row
    level = at_level(comparison) if with_level else ""
    return f"{row.title}{level} ({row.unit})" if row.unit else row.title + level


def _by_data_set(comparison: Comparison, values: _Values, level: int) -> _Titled:
    colours = {column.scheme: PALETTE[at] for at, column in enumerate(comparison.leaders)}

    def curve(dataset: int, column: Contender) -> _Curve:
        look = look_of(column.method)
        if len(colours) > 1:
            look = Look(look.style, colours[column.scheme])
        return _Curve(values(dataset, column), comparison.name(column), look)

    # A legend's two columns then hold a method each.
    columns = sorted(comparison.columns, key=lambda column: list(METHODS).index(column.method))
    for dataset in comparison.datasets:
        if any(comparison.value(dataset, column, level) is not None for column in columns):
            yield comparison.results.plan.datasets[dataset], [curve(dataset, c) for c in columns]


def _by_scheme(comparison: Comparison, values: _Values, level: int, *, by_fold: bool) -> _Titled:
    for leader in comparison.leaders[:_MOST_PANELS]:
        columns = [column for column in comparison.columns if column.scheme == leader.scheme]
        curves = []
        for column in columns:
            if not (datasets := _averaged_sets(comparison, column, columns, level)):
                continue
            if by_fold:
                mean = _fold_means([values(dataset, column) for dataset in datasets])
            else:
                mean = _level_means(comparison, column, columns)
            curves.append(_Curve(mean, column.method, look_of(column.method)))
        yield comparison.results.plan.schemes[leader.scheme].name, curves


def _averaged_sets(
    comparison: Comparison, column: Contender, among: Sequence[Contender], level: int
) -> list[int]:
    """As in the tables. A column that shares none with the others goes on alone."""
    return comparison.shared_by(among, level) or comparison.shared_by([column], level)


def _level_means(comparison: Comparison, column: Contender, among: Sequence[Contender]) -> Floats:
    means = []
    for level in comparison.levels:
        if datasets := _averaged_sets(comparison, column, among, level):
            means.append(comparison.mean(datasets, column, level))
    return np.array(means)


def _fold_means(curves: Sequence[Floats]) -> Floats:
    depth = max(map(len, curves))
    return np.asarray(np.mean([np.pad(one, (0, depth - len(one)), "edge") for one in curves], 0))


def _sweep_panels(comparison: Comparison) -> Iterator[_Panel]:
    schemes = comparison.results.plan.schemes
    best: dict[tuple[str, str], dict[str, dict[float, float]]] = defaultdict(dict)
    for column, value, *_ in comparison.leaderboard:
        scheme = schemes[column.scheme]
        parts = scheme.sweep or scheme.learner, scheme.reduction_sweep or scheme.reduce
        title = " + ".join(filter(None, parts))
        for flag, text in scheme.swept.items():
            with suppress(ValueError):
                if math.isfinite(number := float(text)):
                    points = best[title, flag].setdefault(column.method, {})
                    points.setdefault(number, value)
    for (title, flag), by_method in sorted(best.items()):
        curves = []
        for method in filter(by_method.__contains__, METHODS):
            places, values = zip(*sorted(by_method[method].items()), strict=True)
            curves.append(_Curve(np.array(values), method, look_of(method), places))
        if any(len(curve.values) > 1 for curve in curves):
            yield _Panel(title, curves, flag)


def _grid_plot(
    name: str, panels: Sequence[_Panel], caption: str, label: str, *, is_shared: bool
) -> Plot:
    across = len(panels) if len(panels) <= 4 else 3 if len(panels) in (5, 6, 9) else 4
    down = math.ceil(len(panels) / across)
    labels = {curve.label for panel in panels for curve in panel.curves}
    in_a_line = len(labels) if labels <= METHODS.keys() else 2
    own_axes = len({panel.axis for panel in panels}) > 1
    top, gap = _LEGEND_LINE * math.ceil(len(labels) / in_a_line) + 0.6, 0.6 if own_axes else 0.4
    width = max(7.5, 2.6 * across)
    height = top + _PANEL_HEIGHT * max(1.3, (1 + gap) * down - gap) + 0.55
    margins = {"left": 0.8 / width, "right": 0.98, "top": 1 - top / height, "bottom": 0.55 / height}
    spacing = margins | {"hspace": gap, "wspace": 0.1 if is_shared else 0.28}
    grid = {"nrows": down, "ncols": across, "sharey": is_shared, "gridspec_kw": spacing}
    draw = partial(_draw_grid, panels, grid, label, in_a_line, own_axes)
    return Plot(name, draw, caption, (width, height))


def _draw_grid(
    panels: Sequence[_Panel],
    grid: dict[str, Any],
    label: str,
    in_a_line: int,
    own_axes: bool,
    figure: "Figure",
) -> None:
    # Automatic layout would double the time, which every batch pays at its end.
    figure.set_layout_engine(None)
    lines: dict[str, Any] = {}
    for at, axes in enumerate(figure.subplots(squeeze=False, **grid).ravel()):
        if at >= len(panels):
            axes.remove()
            continue
        lines |= _draw_panel(axes, panels[at])
        if own_axes or at >= len(panels) - grid["ncols"]:
            axes.set_xlabel(panels[at].axis)
    texts = list(map(_legend_text, lines))
    figure.legend(list(lines.values()), texts, loc="upper center", ncols=in_a_line)
    figure.supylabel(label, x=0.01, fontsize=10)


def _draw_panel(axes: Any, panel: _Panel) -> dict[str, Any]:
    lines = {}
    for values, label, (style, colour), places, band in panel.curves:
        fill = "none" if style.endswith("--") else colour
        xs = places or np.arange(1, len(values) + 1)
        [lines[label]] = axes.plot(xs, values, style, color=colour, ms=4.5, mfc=fill, lw=1.4)
        if band is not None:
            axes.fill_between(xs, *band, color=colour, alpha=0.12, lw=0)
    swept = sorted({place for curve in panel.curves for place in curve.places or ()})
    if swept and 0 < 100 * swept[0] <= swept[-1]:
        axes.set_xscale("log")
    else:
        is_whole = all(place.is_integer() for place in swept)
        axes.locator_params(axis="x", integer=is_whole, min_n_ticks=1)
    title = panel.title
    axes.set_title(_two_lines(title), fontsize=10 if len(title) <= _TITLE_WIDTH else 9, y=1)
    axes.locator_params(axis="y", nbins=5)
    axes.ticklabel_format(axis="y", useOffset=False)
    return lines


def _legend_text(label: str) -> str:
    # matplotlib would hide a label that starts with an underscore.
    return f" {shortened(label, 42)}"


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
    names = [shortened(comparison.name(column), 56) for column in columns]
    labels = [f"{name} ({rank:.2f})" for name, rank in zip(names, ranks, strict=True)]
    width = _RANK_AXIS + _CHARACTER * (max(map(len, labels[:half])) + max(map(len, labels[half:])))
    colours = [look_of(column.method).colour for column in columns]
    draw = partial(_draw_ranks, test, list(zip(ranks, colours, labels, strict=True)), bars, top)
    caption = (
        f"Mean ranks, the best on the left. A black bar joins methods that cannot be told apart "
        f"at {comparison.alpha:g}. CD is Nemenyi's critical difference."
    )
    if worst > _MOST_RANKED:
        caption += f" Only the best {_MOST_RANKED} are drawn."
    return Plot("ranks", draw, caption, (width, _RANK_LINE * (top + half + 3) + 0.2))


def _draw_ranks(
    test: Friedman,
    entries: Sequence[tuple[float, str, str]],
    bars: Sequence[tuple[float, float]],
    top: float,
    figure: "Figure",
) -> None:
    axes, half, worst = figure.subplots(), math.ceil(len(entries) / 2), len(test.mean_ranks)
    _draw_rank_axis(axes, worst, test.critical_difference, top + half)
    for at, (rank, colour, label) in enumerate(entries):
        is_left = at < half
        depth, edge = top + (at if is_left else len(entries) - 1 - at), 1 if is_left else worst
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour, lw=1, clip_on=False)
        offset, side = ((-5, 0), "right") if is_left else ((5, 0), "left")
        axes.annotate(
            label, (edge, depth), offset, textcoords="offset points", ha=side, va="center"
        )
    for at, bar in enumerate(bars, start=1):
        axes.plot(bar, [0.6 * at] * 2, color="black", lw=3.5, solid_capstyle="round")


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
    line = shortened(title, 1000).strip().removeprefix("sklearn.")
    first, *_ = textwrap.wrap(line, _TITLE_WIDTH) or [""]
    return f"{first}\n{shortened(line[len(first) :].strip(), _TITLE_WIDTH)}".strip()
