"""A selection as JSON, as a table, as a report and as a plot."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.render.document import Block, Facts, Paragraph, Plot, Report, Table, number
from wekarank.render.plots import shortened
from wekarank.submodular._dataset_reduction import Reduction
from wekarank.submodular._selection import Selection
from wekarank.submodular.defaults import has_classes
from wekarank.support.arrays import Floats
from wekarank.support.errors import counted, either
from wekarank.support.run import spelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: A long list is cut to this many picks, and more than this many are plotted without names.
_SHOWN = 20


def pick_fields(selection: Selection) -> dict[str, Any]:
    """Each pick's figures, for the frame, the JSON and the report. Indices are 0-based."""
    costs = {} if selection.costs is None else {"cost": selection.costs}
    return {"item": selection.indices, "gain": selection.gains, **costs}


def reduction_fields(reduction: Reduction) -> dict[str, Any]:
    """`pick_fields`, with each item as a ``row``, or as a ``column`` and its ``name``."""
    fields = pick_fields(reduction.selection)
    names = {"name": reduction.names} if reduction.axis == "column" else {}
    return {reduction.axis: fields.pop("item"), **names, **fields}


def selection_json(reduction: Reduction) -> dict[str, Any]:
    picks = reduction_fields(reduction)
    return {
        "selected": picks[reduction.axis] + 1,
        "gains": picks["gain"],
        **({"names": picks["name"]} if "name" in picks else {}),
        "objective": reduction.selection.objective,
        "candidates": reduction.candidates,
        "function": reduction.function,
        "optimizer": reduction.optimizer,
        **({"costs": picks["cost"], "budget": reduction.budget} if "cost" in picks else {}),
    }


def selection_report(reduction: Reduction, *, list_all: bool = False) -> Report:
    data, picked, axis = reduction.reduced, len(reduction.selection), reduction.axis
    share = f"{100 * picked / reduction.candidates:.1f}%"
    manner = ", class by class" if reduction.per_class else ""
    facts = [
        ("Relation", data.relation),
        ("Class", "none" if data.class_index is None else data.class_attribute.name),
        ("Function", reduction.function),
        *([("Optimizer", reduction.optimizer)] if reduction.optimizer else []),
        ("Selected", f"{picked:,} of {counted(reduction.candidates, axis)} ({share}){manner}"),
    ]
    if (costs := reduction.selection.costs) is not None:
        facts.append(("Cost", f"{costs.sum():,.10g} of a budget of {reduction.budget:,.10g}"))
    if (data.weights != 1).any():
        facts.append(("Weights", "kept, but they play no part in the selection"))
    blocks: list[Block] = [Facts(facts)]
    if axis == "row" and has_classes(data) and reduction.original is not None:
        blocks.append(_class_table(reduction.original, data))
    shown = picked if list_all else min(picked, _SHOWN)
    blocks += _pick_blocks(reduction.selection, _labels(reduction, shown), _adds_up(reduction))
    blocks.append(Plot("gains", partial(_draw_both, reduction), size=(8.5, 4.0)))
    return Report(f"Submodular {axis} selection", blocks)


def picks_report(selection: Selection) -> Report:
    labels = {"Index": [str(index) for index in selection.indices[:_SHOWN]]}
    return Report(counted(len(selection), "pick"), _pick_blocks(selection, labels, adds_up=True))


def _class_table(data: Dataset, reduced: Dataset) -> Table:
    counts = zip(data.classes, data.class_counts, reduced.class_counts, strict=True)
    rows = [[label, f"{before:,}", f"{after:,}"] for label, before, after in counts if before]
    return Table(["Class", "Rows", "Kept"], rows)


def _labels(reduction: Reduction, shown: int) -> dict[str, list[str]]:
    """The columns that say which items the first picks are."""
    data, picks = reduction.reduced, reduction_fields(reduction)
    indices = picks[reduction.axis][:shown]
    labels = {reduction.axis.title(): [str(index + 1) for index in indices]}
    if "name" in picks:
        labels["Name"] = list(picks["name"][:shown])
    elif has_classes(data):
        classes = data.y[np.searchsorted(reduction.rows, indices)]
        labels["Class"] = [data.classes[y] if y >= 0 else "?" for y in classes]
    return labels


def _pick_blocks(selection: Selection, labels: dict[str, list[str]], adds_up: bool) -> list[Block]:
    shown = len(next(iter(labels.values())))
    picks = pick_fields(selection)
    gains = picks["gain"][:shown]
    columns = {"Pick": [str(position + 1) for position in range(shown)], **labels}
    if "cost" in picks:
        columns["Cost"] = [f"{cost:,.10g}" for cost in picks["cost"][:shown]]
    # Enough places for the typical gain, which can be thousands of times below the first.
    sizes = np.abs(gains[gains != 0])
    decimals = min(8, max(2, 3 - math.floor(math.log10(np.median(sizes))))) if len(sizes) else 2
    columns["Gain" if adds_up else "Bits"] = [number(gain, decimals) for gain in gains]
    if adds_up:
        columns["Objective"] = [number(total, decimals) for total in np.cumsum(gains)]
    blocks: list[Block] = [Table(list(columns), list(zip(*columns.values(), strict=True)))]
    if shown < len(selection):
        rest = f"... and {len(selection) - shown:,} more; {spelled(either('to_frame()', '--json'))}"
        blocks.append(Paragraph(f"{rest} lists them all."))
    return blocks if shown else []


def _adds_up(reduction: Reduction) -> bool:
    """Two-phase, the one function without an optimiser, scores each column alone."""
    return reduction.optimizer is not None


def draw_picks(selection: Selection, axes: "Axes") -> None:
    _draw_series(selection.gains, "Gain of each pick", axes)
    if len(selection) and 0 < selection.gains.min() < selection.gains.max() / 100:
        axes.set_yscale("log")


def draw_gains(reduction: Reduction, axes: "Axes") -> None:
    draw_picks(reduction.selection, axes)
    _name_picks(reduction, axes)
    if not _adds_up(reduction):
        axes.set_title("Information about the class (bits)")


def _draw_both(reduction: Reduction, figure: "Figure") -> None:
    draw_gains(reduction, figure.add_subplot(1, 2 if _adds_up(reduction) else 1, 1))
    if _adds_up(reduction):
        axes = figure.add_subplot(1, 2, 2)
        _draw_series(np.cumsum(reduction.selection.gains), "Objective so far", axes)
        _name_picks(reduction, axes)
    parts = (reduction.function, reduction.optimizer, reduction.per_class and "class by class")
    figure.suptitle(shortened(", ".join(part for part in parts if part), 90))


def _draw_series(values: Floats, title: str, axes: "Axes") -> None:
    marker = "o" if len(values) <= 2 * _SHOWN else ""
    axes.plot(np.arange(1, len(values) + 1), values, marker=marker, markersize=4)
    axes.set(title=title, xlabel="Picks")
    axes.locator_params(axis="x", nbins=6, integer=True, min_n_ticks=1)
    axes.ticklabel_format(axis="y", useOffset=False)


def _name_picks(reduction: Reduction, axes: "Axes") -> None:
    axes.set_xlabel(f"{reduction.axis.title()}s picked")
    if 0 < len(reduction.names) <= _SHOWN:
        labels = [shortened(name, 24) for name in reduction.names]
        steps = range(1, len(labels) + 1)
        axes.set_xticks(steps, labels, rotation=55, ha="right", rotation_mode="anchor", size=8)
