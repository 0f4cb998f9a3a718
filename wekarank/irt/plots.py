"""Item curves and the distribution of difficulty."""

from typing import Any

import numpy as np

from wekarank.irt import Estimates, Responses
from wekarank.irt.panel_responses import PanelResponses
from wekarank.render.document import Plot
from wekarank.render.plots import GUIDE_COLOUR, PALETTE

_ORDINARY, _SUSPECT = PALETTE[:2]
_MOST_CURVES = 40
_REACH = 6


def item_noun(responses: Responses) -> str:
    return "row" if isinstance(responses, PanelResponses) else "item"


def items_plot(fit: Estimates) -> Plot:
    noun = item_noun(fit.responses)

    def draw(figure: Any) -> None:
        curves, histogram = figure.subplots(1, 2)
        _draw_curves(curves, fit, noun)
        _draw_difficulties(histogram, fit, noun)
        figure.legend(loc="outside lower center", ncols=3)

    caption = f"The curves of a spread of {noun}s from easiest to hardest, and the difficulties."
    return Plot("items", draw, caption, size=(9.0, 4.2))


def draw_curves(fit: Estimates, axes: Any) -> None:
    _draw_curves(axes, fit, item_noun(fit.responses))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3)


def draw_responses(responses: Responses, axes: Any) -> None:
    """The most accurate respondents at the top, and the easiest items at the left."""
    cells = np.where(responses.answered, responses.correct, np.nan)
    order = np.argsort(-responses.accuracies, kind="stable")
    cells = cells[order][:, np.argsort(-np.nanmean(cells, axis=0), kind="stable")]
    axes.imshow(cells, cmap="Blues", vmin=-0.3, vmax=1.3, aspect="auto", interpolation="nearest")
    if len(order) <= _MOST_CURVES:
        axes.set_yticks(range(len(order)), [responses.respondents[index][:30] for index in order])
    noun = item_noun(responses).title()
    axes.set(title="Right answers (dark) and wrong ones", xlabel=f"{noun}s, easiest first")
    axes.grid(False)


def _draw_curves(axes: Any, fit: Estimates, noun: str) -> None:
    reach = max(4.0, float(np.abs(fit.abilities).max()) + 0.3)
    abilities = np.linspace(-reach, reach, 161)
    ordinary = fit.hardest[~np.isin(fit.hardest, fit.suspects)]
    groups = [
        (ordinary, _ORDINARY, f"{noun.title()}s"),
        (fit.suspects, _SUSPECT, "Likely mislabelled"),
    ]
    for items, colour, label in groups:
        if len(items):
            shown = _spread_of(fit, items)
            alpha = 0.9 if len(shown) <= 10 else 0.45
            chances = fit.probabilities(abilities, shown)
            lines = axes.plot(abilities, chances, color=colour, linewidth=1, alpha=alpha)
            lines[0].set_label(f"{label} ({len(items):,})")
    marks = np.full(len(fit.abilities), -0.04)
    axes.plot(fit.abilities, marks, "|", color=GUIDE_COLOUR, label="Respondents' abilities")
    axes.set(title="Item curves", xlabel="Ability", ylabel="Chance of a right answer")
    axes.set_ylim(-0.08, 1.03)


def _spread_of(fit: Estimates, items: Any) -> Any:
    """Evenly spaced items, among those whose curves differ."""
    parameters = np.column_stack([fit.intercepts[items], fit.discriminations[items]])
    distinct = items[np.sort(np.unique(parameters, axis=0, return_index=True)[1])]
    places = np.linspace(0, len(distinct) - 1, min(len(distinct), _MOST_CURVES))
    return distinct[places.round().astype(int)]


def _draw_difficulties(axes: Any, fit: Estimates, noun: str) -> None:
    difficulties = np.nan_to_num(fit.difficulties).clip(-_REACH, _REACH)
    suspect = np.isin(np.arange(len(difficulties)), fit.suspects)
    edges = np.arange(-_REACH - 0.25, _REACH + 0.5, 0.5)
    parts = [difficulties[fit.discriminates & part] for part in (~suspect, suspect)]
    axes.hist(parts, edges, stacked=True, color=[_ORDINARY, _SUSPECT], rwidth=0.9)
    axes.set(
        title=f"Difficulty, where {noun}s discriminate",
        xlabel="Difficulty",
        ylabel=f"{noun.title()}s",
    )
    axes.set_xticks(range(-6, 7, 2), ["≤ −6", "−4", "−2", "0", "2", "4", "≥ 6"])
    axes.yaxis.get_major_locator().set_params(integer=True)
