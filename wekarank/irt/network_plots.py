"""Fitness, difficulty and mutation by generation."""

from typing import Any

import numpy as np

from wekarank.irt import Evolution, Trials
from wekarank.render.document import Plot
from wekarank.render.plots import PALETTE

#: Each panel's axis label, and the fields of a generation that it shows, `draw_runs` aside.
_PANELS = {
    "Fitness": {"best_fitness": "Fittest network", "mean_fitness": "Population mean"},
    "Training accuracy (%)": {},
    "Mean difficulty (0–4)": {"difficulty": "Difficulty"},
    "Mutation": {"mutation_chance": "Chance", "mutation_deviation": "Deviation"},
}
_MOST_BACKGROUND_RUNS = 20


def history_plot(trials: Trials) -> Plot:
    """The best run in full. The other runs' champions show how typical it is."""
    best = trials.best
    title = f"{best.network.header.relation[:60]}: run {trials.runs.index(best) + 1}"

    def draw(figure: Any) -> None:
        panels = figure.subplots(len(_PANELS), sharex=True)
        for axes, (label, fields) in zip(panels, _PANELS.items(), strict=True):
            for (field, name), colour in zip(fields.items(), PALETTE, strict=False):
                _line(axes, best, field, color=colour, label=name)
            axes.set_ylabel(label)
            _legend_above(axes)
        draw_runs(trials, panels[1])
        panels[1].set_xlabel("")
        panels[2].set_ylim(-0.1, 4.1)
        panels[3].set_ylim(0, 0.21)
        panels[3].set_xlabel("Generation")
        panels[3].xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        panels[0].set_title(title, loc="left", pad=16)
        figure.align_ylabels()

    caption = "The run with the highest training accuracy, generation by generation."
    return Plot("generations", draw, caption, size=(7.5, 8.0))


def draw_runs(trials: Trials, axes: Any) -> None:
    others = [run for run in trials.runs if run is not trials.best][:_MOST_BACKGROUND_RUNS]
    for place, run in enumerate(others):
        _line(axes, run, "accuracy", color="#b8c0c8", label=None if place else "Other runs")
    draw_accuracy(trials.best, axes)


def draw_accuracy(run: Evolution, axes: Any) -> None:
    _line(axes, run, "accuracy", color=PALETTE[0], label="Champion")
    if run.network.training.settings.refine:
        axes.plot(
            len(run.history), run.network.training.accuracy, "*", color=PALETTE[1], label="Refined"
        )
    axes.set(xlabel="Generation", ylabel="Training accuracy (%)")
    _legend_above(axes)


def _legend_above(axes: Any) -> None:
    if len(axes.lines) > 1:
        axes.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0, borderaxespad=0.2
        )


def _line(axes: Any, run: Evolution, field: str, **look: Any) -> None:
    values = [getattr(generation, field) for generation in run.history]
    # The two mutation settings are often equal, and dashes let both show.
    style = "--" if field == "mutation_deviation" else "-"
    marker = "o" if len(values) == 1 else None
    axes.plot(np.arange(1, len(values) + 1), values, style, linewidth=1.2, marker=marker, **look)
