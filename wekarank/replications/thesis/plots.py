"""The thesis's scatter plots of simulated data, and our gains beside the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.render.document import Block, Paragraph, Plot
from wekarank.render.plots import GUIDE_COLOUR, PALETTE
from wekarank.replications.replication import deviation
from wekarank.replications.thesis.design import FIGURES, MEANS_TABLES, published_gain
from wekarank.replications.thesis.scores import METRICS, PROTOCOLS, ScoreGrid

GAIN = "Cascade less benchmark, in points"

_CLASS_COLOURS = {"red": PALETTE[1], "green": PALETTE[2], "blue": PALETTE[0]}
_SERIES = {"Published": "#8c8c8c", "Thesis protocol": PALETTE[4], "Corrected": PALETTE[0]}

#: Each plot's name, by the table or figure that it belongs to.
NAMES = {
    **dict.fromkeys(MEANS_TABLES, "public-gains"),
    "4.16": "synthetic-gains",
    **{name: name.replace("fig", "figure-").replace(".", "-") for name in FIGURES},
}


def cloud_figures(tables: Sequence[str], clouds: Mapping[str, Dataset]) -> Iterator[Block]:
    if plots := [_cloud_figure(name, clouds) for name in FIGURES if name in tables]:
        files = ", ".join(f"{plot.name}.png" for plot in plots)
        yield Paragraph(f"Simulated anew from the thesis's distributions: {files}.")
        yield from plots


def _cloud_figure(name: str, clouds: Mapping[str, Dataset]) -> Plot:
    caption, panels = FIGURES[name]

    def draw(figure: Any) -> None:
        row = figure.subplots(1, len(panels), sharex=True, sharey=True)
        for axes, (title, kind) in zip(row, panels.items(), strict=True):
            _scatter(axes, clouds[kind])
            axes.set(title=title, xlabel="x", aspect="equal")
        row[0].set_ylabel("y")
        figure.legend(
            *row[0].get_legend_handles_labels(), loc="outside right center", markerscale=3
        )

    title = f"Figure {name.removeprefix('fig')}, simulated."
    return Plot(NAMES[name], draw, f"{title} {caption}", (3 * len(panels) + 1, 3.4))


def _scatter(axes: Any, data: Dataset) -> None:
    for index, label in enumerate(data.classes):
        x, y = data.values[data.y == index, :2].T
        # Green is the largest class, and would hide the others.
        depth = 1 if label == "green" else 2
        axes.scatter(x, y, s=4, c=_CLASS_COLOURS[label], alpha=0.6, lw=0, label=label, zorder=depth)


class Gains(NamedTuple):
    """One panel. Each name has a figure, or else samples, for each of `_SERIES`."""

    title: str
    bars: Mapping[str, Sequence[Any]]


def public_gains(scores: ScoreGrid, published: Any, metric: str, level: int) -> Gains:
    bars = {
        learner: [published_gain(published["means"], metric, learner, level)]
        + [scores.gains(protocol, learner, metric)[:, level - 1].mean() for protocol in PROTOCOLS]
        for learner in scores.learners
    }
    return Gains(f"{level}-{metric}", bars)


def synthetic_gains(scores: Mapping[str, ScoreGrid], published: Any, metric: str) -> Gains:
    bars = {}
    for learner in next(iter(scores.values())).learners:
        for kind, figures in published["synthetic"][learner].items():
            ours = (scores[kind].gains(protocol, learner, metric)[:, 1] for protocol in PROTOCOLS)
            name = f"{learner}, {kind.removesuffix('-near')}"
            bars[name] = [figures["gain"][METRICS.index(metric)], *ours]
    return Gains(f"2-{metric}", bars)


def gains_plot(table: str, rows: Sequence[Sequence[Gains]], caption: str, height: float) -> Plot:
    def draw(figure: Any) -> None:
        grid = figure.subplots(len(rows), len(rows[0]), sharex=True, sharey=True, squeeze=False)
        for (row, column), axes in np.ndenumerate(grid):
            draw_gains(rows[row][column], axes)
        figure.supxlabel(GAIN, fontsize=10)
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)

    return Plot(NAMES[table], draw, caption, (9, height))


def draw_gains(gains: Gains, axes: Any) -> None:
    """From the top down. Samples show as their mean and standard deviation."""
    places = -np.arange(len(gains.bars))
    for index, (label, colour) in enumerate(_SERIES.items()):
        series = [group[index] for group in gains.bars.values()]
        at, means = places + 0.27 * (1 - index), list(map(np.mean, series))
        axes.barh(at, means, 0.27, color=colour, label=label)
        if any(spreads := [deviation(samples) for samples in series]):
            errors = [spread or np.nan for spread in spreads]
            axes.errorbar(means, at, xerr=errors, fmt="none", ecolor="black", elinewidth=0.8)
    axes.set_yticks(places, list(gains.bars))
    axes.axvline(0, color=GUIDE_COLOUR, linewidth=0.8)
    axes.grid(False, axis="y")
    axes.set_title(gains.title)
