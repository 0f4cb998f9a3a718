"""The bireduct replication's plots: size, accuracy, and convergence by maximum speed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from wekarank.reports.bireduct import mark_best_fitness
from wekarank.reports.bireduct_results import (
    GREEDY,
    LEARNERS,
    SEARCHES,
    Replication,
    Study,
    Summary,
)
from wekarank.reports.plots import GUIDE_COLOUR, PALETTE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKERS = "os^Dv"


def draw_sizes(result: Replication, figure: "Figure") -> None:
    grid = figure.subplots(2, len(result.similarities), sharex=True, sharey="row", squeeze=False)
    for (above, below), similarity in zip(grid.T, result.similarities, strict=True):
        above.set_title(similarity)
        _draw_methods(above, result, lambda summary: summary.attributes, similarity)
        _draw_methods(below, result, lambda summary: summary.rows, similarity)
        below.set_xlabel("ε")
    grid[0, 0].set(ylabel="Attributes kept (%)", ylim=(0, 103))
    grid[1, 0].set(ylabel="Rows kept (%)")
    _legend_below(figure, grid[0, 0])


def draw_accuracy(result: Replication, figure: "Figure") -> None:
    grid = figure.subplots(2, len(LEARNERS), sharex=True, sharey=True)
    for (above, below), learner in zip(grid.T, LEARNERS, strict=True):
        _draw_learner(above, below, result, learner)
    grid[0, 0].set_ylabel("Reduced in each fold\npoints above unreduced")
    grid[1, 0].set_ylabel("Reduced first (optimistic)\npoints above unreduced")
    _legend_below(figure, grid[0, 0])


def draw_speeds(study: Study, figure: "Figure") -> None:
    axes = figure.subplots()
    default = max(1, study.n_attributes // 3)
    for (speed, fitness), marker in zip(study.convergence.fitness.items(), _MARKERS, strict=False):
        label = f"Maximum speed {speed}{' (default)' if speed == default else ''}"
        axes.plot(fitness, marker=marker, markersize=4, label=label)
    mark_best_fitness(axes, study.convergence.epsilon)
    axes.set(xlabel="Iteration", title=study.name[:60])
    axes.locator_params(axis="x", integer=True)
    axes.legend()


def _draw_learner(above: "Axes", below: "Axes", result: Replication, learner: str) -> None:
    above.set_title(learner)
    below.set_xlabel("ε")
    _draw_methods(above, result, lambda summary: summary.in_fold[learner])
    _draw_methods(below, result, lambda summary: summary.optimistic[learner])
    for axes in (above, below):
        axes.axhline(0, color=GUIDE_COLOUR, linewidth=1, label="Unreduced")
        axes.autoscale(axis="y")


def _draw_methods(
    axes: "Axes",
    result: Replication,
    figure_of: Callable[[Summary], float],
    similarity: str | None = None,
) -> None:
    """A line over epsilon for each search, and a level one for SFRIFS, which has no epsilon."""
    for name, marker in zip(SEARCHES, _MARKERS, strict=False):
        values = [figure_of(result.summary(name, each, similarity)) for each in result.epsilons]
        axes.plot(result.epsilons, values, marker=marker, markerfacecolor="none", label=name)
    level = figure_of(result.summary(GREEDY, None, similarity))
    axes.axhline(level, color=PALETTE[len(SEARCHES)], linestyle="--", label=GREEDY)
    axes.autoscale(axis="y")
    if len(result.epsilons) <= 5:
        axes.set_xticks(result.epsilons, [f"{epsilon:g}" for epsilon in result.epsilons])


def _legend_below(figure: "Figure", axes: "Axes") -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
