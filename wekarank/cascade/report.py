"""Methods' metrics side by side, as tables and as curves."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from wekarank.cascade.methods import BENCHMARK, CASCADE, METHODS
from wekarank.metrics.catalogue import METRICS, figure_of, list_metrics
from wekarank.metrics.lists import MARKERS, Metrics, label_levels
from wekarank.render.document import Table, number
from wekarank.render.plots import PALETTE

#: More groups of three columns would not fit a terminal.
_METRICS_ACROSS = 3


class Look(NamedTuple):
    """``style`` is matplotlib's marker and line."""

    style: str
    colour: str


def look_of(method: str) -> Look:
    """The same in every plot. Lines are solid for the methods that give definite lists."""
    at = list(dict.fromkeys([CASCADE, BENCHMARK, *METHODS])).index(method) % len(PALETTE)
    return Look(MARKERS[at] + ("--" if METHODS[method].averages_ties else "-"), PALETTE[at])


def cascade_last(methods: Mapping[str, Metrics]) -> dict[str, Metrics]:
    """The order of the tables, in which a gain is then the cascade's over its rival."""
    return dict(sorted(methods.items(), key=lambda entry: entry[0] == CASCADE))


def main_table(methods: Mapping[str, Metrics]) -> Table:
    """The main metrics, under a caption that says how the less known methods rank."""
    names = list_metrics(is_main=True)
    rivals = (name for name in methods if name != CASCADE)
    notes = [f"The {_noun(name)} ranks classes by {METHODS[name].description}." for name in rivals]
    return methods_table(methods, names, " ".join(["Percentages.", *notes]))


def other_tables(methods: Mapping[str, Metrics]) -> list[Table]:
    names = list_metrics(is_main=False)
    across = _METRICS_ACROSS if len(methods) == 2 else len(names)
    return [methods_table(methods, names[at : at + across]) for at in range(0, len(names), across)]


def headings(methods: Sequence[str]) -> list[str]:
    """A column for each method. Two get a third, for the second's gain."""
    return [*(METHODS[name].title for name in methods), *["Gain"] * (len(methods) == 2)]


def cells(values: Sequence[float], decimals: int = 2, gain_decimals: int = 2) -> list[str]:
    """One figure for each method, under `headings`."""
    shown = [number(value, decimals) for value in values]
    if len(values) == 2:
        shown.append(number(values[1] - values[0], gain_decimals, signed=True))
    return shown


def draw_accuracies(methods: Mapping[str, Metrics], axes: Any) -> None:
    for name in sorted(methods, key=lambda name: name != CASCADE):
        accuracy, (style, colour) = methods[name].accuracy, look_of(name)
        levels = range(1, len(accuracy) + 1)
        axes.plot(levels, accuracy, style, color=colour, label=METHODS[name].title)
    label_levels(axes, "True class among them (%)")


def methods_table(methods: Mapping[str, Metrics], names: Sequence[str], caption: str = "") -> Table:
    """Two methods stand side by side. Any other number go one below the other."""
    methods = cascade_last(methods)
    figures = [[figure_of(name, each) for each in methods.values()] for name in names]
    levels, titles = range(len(figures[0][0])), [METRICS[name].title for name in names]
    if len(methods) != 2:
        rows = [
            [str(level + 1), METHODS[method].title, *(number(f[at][level], 4) for f in figures)]
            for level in levels
            for at, method in enumerate(methods)
        ]
        return Table(["Top", "Method", *titles], rows, caption)
    rows = [[str(level + 1)] for level in levels]
    for name, pair in zip(names, figures, strict=True):
        for row, values in zip(rows, zip(*pair, strict=True), strict=True):
            row += cells(values, 4, METRICS[name].decimals)
    groups = [("", 1), *((title, 3) for title in titles)]
    return Table(["Top", *headings(list(methods)) * len(names)], rows, caption, groups)


def _noun(method: str) -> str:
    return method if method == BENCHMARK else f"{method} method"
