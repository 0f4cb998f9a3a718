"""Fitness, difficulty and mutation by generation."""

from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.irt import Trials
from wekarank.reports.document import Plot
from wekarank.reports.plots import PALETTE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wekarank.irt._trials import Run

#: Each panel's axis label, and the fields of a generation that it shows.
_PANELS = {
    "Fitness": {"best_fitness": "Fittest network", "mean_fitness": "Population mean"},
    "Training accuracy (%)": {"accuracy": "Champion"},
    "Mean difficulty (0–4)": {"difficulty": "Difficulty"},
    "Mutation": {"mutation_chance": "Chance", "mutation_deviation": "Deviation"},
}
_MOST_BACKGROUND_RUNS = 20


def history_plot(trials: Trials) -> Plot:
    """The best run in full. The other runs' champions show how typical it is."""
    best = trials.best
    others = [run for run in trials.runs if run is not best][:_MOST_BACKGROUND_RUNS]
    title = f"{best.network.header.relation[:60]}: run {trials.runs.index(best) + 1}"

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(len(_PANELS), sharex=True)
        for axes, (label, fields) in zip(panels, _PANELS.items(), strict=True):
            for (field, name), colour in zip(fields.items(), PALETTE, strict=False):
                _line(axes, best, field, color=colour, label=name)
            axes.set_ylabel(label)
        for place, run in enumerate(others):
            entry = None if place else "Other runs"
            _line(panels[1], run, "accuracy", color="#b8c0c8", label=entry, zorder=1)
        for axes in panels:
            if len(axes.lines) > 1:
                axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, borderpad=0)
        panels[2].set_ylim(-0.1, 4.1)
        panels[3].set_ylim(0, 0.21)
        panels[3].set_xlabel("Generation")
        panels[3].xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        panels[0].set_title(title, loc="left", pad=16)
        figure.align_ylabels()

    caption = "The run with the highest training accuracy, generation by generation."
    return Plot("generations", draw, caption, size=(7.5, 8.0))


def _line(axes: Any, run: "Run", field: str, **look: Any) -> None:
    values = [getattr(generation, field) for generation in run.history]
    # The two mutation settings are often equal, and dashes let both show.
    style = "--" if field == "mutation_deviation" else "-"
    marker = "o" if len(values) == 1 else None
    axes.plot(np.arange(1, len(values) + 1), values, style, linewidth=1.2, marker=marker, **look)
