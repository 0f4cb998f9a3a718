"""The thesis's scatter plots of simulated data, and our gains beside the published ones."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.reports.document import Plot
from wekarank.reports.plots import GUIDE_COLOUR, PALETTE
from wekarank.reports.thesis_results import METRICS, PROTOCOLS, Replication, Scores, spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CLASS_COLOURS = {"red": PALETTE[1], "green": PALETTE[2], "blue": PALETTE[0]}
_SERIES = {"Published": "#8c8c8c", "Thesis protocol": PALETTE[4], "Corrected": PALETTE[0]}

#: Each figure's caption, and its panels' titles and data.
_FIGURES = {
    "fig3.2": (
        "3,000 green, 250 blue and 250 red points.",
        {"Green far away": "fig3.2-distant", "Green in between": "fig3.2-near"},
    ),
    "fig4.3": (
        "The three balances, with the classes near each other.",
        {name.capitalize(): f"{name}-near" for name in ("balanced", "normal", "unbalanced")},
    ),
    "fig4.4": (
        "The unbalanced set, with the green class moving away.",
        {name.capitalize(): f"unbalanced-{name}" for name in ("near", "adjacent", "distant")},
    ),
}


def cloud_figures(result: Replication) -> list[Plot]:
    return [_cloud_figure(name, result.clouds) for name in _FIGURES if name in result.tables]


def _cloud_figure(name: str, clouds: Mapping[str, Dataset]) -> Plot:
    caption, panels = _FIGURES[name]

    def draw(figure: "Figure") -> None:
        row = figure.subplots(1, len(panels), sharex=True, sharey=True)
        for axes, (title, kind) in zip(row, panels.items(), strict=True):
            _scatter(axes, clouds[kind])
            axes.set(title=title, xlabel="x", aspect="equal")
        row[0].set_ylabel("y")
        figure.legend(
            *row[0].get_legend_handles_labels(), loc="outside right center", markerscale=3
        )

    label = name.removeprefix("fig")
    size = (3 * len(panels) + 1, 3.4)
    return Plot(
        f"figure-{label.replace('.', '-')}", draw, f"Figure {label}, simulated. {caption}", size
    )


def _scatter(axes: "Axes", data: Dataset) -> None:
    for index, label in enumerate(data.classes):
        x, y = data.values[data.y == index, :2].T
        # Green is the largest class, and would hide the others.
        depth = 1 if label == "green" else 2
        axes.scatter(x, y, s=4, c=_CLASS_COLOURS[label], alpha=0.6, lw=0, label=label, zorder=depth)


def public_gains_plot(
    scores: Scores, published: Mapping[str, Any], metrics: Sequence[str], covered: str
) -> Plot:
    def gains(metric: str, learner: str, level: int) -> list[float]:
        means = published[metric][learner]
        ours = [scores.gains(protocol, learner, metric)[:, level].mean() for protocol in PROTOCOLS]
        return [means["cascade"][level] - means["benchmark"][level], *ours]

    def draw(figure: "Figure") -> None:
        grid = figure.subplots(2, len(metrics), sharex=True, sharey=True, squeeze=False)
        for level, row in enumerate(grid, start=1):
            for axes, metric in zip(row, metrics, strict=True):
                _bars(axes, {name: gains(metric, name, level) for name in scores.learners})
                axes.set_title(f"{level + 1}-{metric}")
        _finish(figure)

    caption = f"The cascade's mean gain over the benchmark. {covered}"
    return Plot("public-gains", draw, caption, (9, 2 + 0.6 * len(scores.learners)))


def synthetic_gains_plot(scores: Mapping[str, Scores], published: Mapping[str, Any]) -> Plot:
    learners = next(iter(scores.values())).learners
    cases = [(learner, kind) for learner in learners for kind in published[learner]]

    def draw(figure: "Figure") -> None:
        for column, axes in enumerate(figure.subplots(1, 3, sharex=True, sharey=True)):
            means, spreads = {}, []
            for learner, kind in cases:
                ours = [scores[kind].gains(p, learner, METRICS[column])[:, 1] for p in PROTOCOLS]
                claimed = published[learner][kind]["gain"][column]
                name = f"{learner}, {kind.removesuffix('-near')}"
                means[name] = [claimed, *(samples.mean() for samples in ours)]
                spreads.append([np.nan, *(spread(samples) or np.nan for samples in ours)])
            _bars(axes, means, spreads)
            axes.set_title(f"2-{METRICS[column]}")
        _finish(figure)

    caption = "The cascade's gain on the simulated near sets. Lines show one standard deviation."
    return Plot("synthetic-gains", draw, caption, (9, 1.6 + 0.36 * len(cases)))


def _bars(axes: "Axes", values: Mapping[str, Sequence[float]], spreads: Any = None) -> None:
    """One group of `_SERIES` for each name, from the top down."""
    places = -np.arange(len(values))
    for index, (label, colour) in enumerate(_SERIES.items()):
        widths = [group[index] for group in values.values()]
        at = places + 0.27 * (1 - index)
        axes.barh(at, widths, 0.27, color=colour, label=label)
        if spreads is not None and not np.isnan(errors := np.array(spreads)[:, index]).all():
            axes.errorbar(widths, at, xerr=errors, fmt="none", ecolor="black", elinewidth=0.8)
    axes.set_yticks(places, list(values))
    axes.axvline(0, color=GUIDE_COLOUR, linewidth=0.8)
    axes.grid(False, axis="y")


def _finish(figure: "Figure") -> None:
    figure.supxlabel("Cascade less benchmark, in points", fontsize=10)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
