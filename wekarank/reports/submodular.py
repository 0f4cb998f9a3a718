"""What ``wekarank select`` prints and plots."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.reports.document import Block, Facts, Paragraph, Plot, Report, Table, number, one_line
from wekarank.submodular import Reduction
from wekarank.support.errors import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: A long list is cut to this many picks, and more than this many are plotted without names.
_SHOWN = 20


def selection_json(reduction: Reduction) -> dict[str, Any]:
    selection = reduction.selection
    names = {"names": reduction.names} if reduction.axis == "column" else {}
    return {
        "selected": selection.indices + 1,
        "gains": selection.gains,
        **names,
        "objective": selection.objective,
        "candidates": reduction.candidates,
        "function": reduction.function,
        "optimizer": reduction.optimizer,
    }


def selection_report(
    data: Dataset, reduction: Reduction, *, per_class: bool = False, list_all: bool = False
) -> Report:
    """``data`` is the table that was reduced."""
    picked, axis = len(reduction.selection), reduction.axis
    share = f"{100 * picked / reduction.candidates:.1f}%"
    manner = ", class by class" if per_class else ""
    facts = [
        ("Relation", data.relation),
        ("Class", "none" if data.class_index is None else data.class_attribute.name),
        ("Function", reduction.function),
        *([("Optimizer", reduction.optimizer)] if reduction.optimizer else []),
        ("Selected", f"{picked:,} of {counted(reduction.candidates, axis)} ({share}){manner}"),
    ]
    blocks: list[Block] = [Facts(facts)]
    if axis == "row" and _has_classes(data):
        blocks.append(_class_table(data, reduction.data))
    shown = picked if list_all else min(picked, _SHOWN)
    if picked:
        blocks.append(_pick_table(data, reduction, shown))
    if shown < picked:
        blocks.append(Paragraph(f"... and {picked - shown:,} more; --json lists them all."))
    method = ", ".join(part for part in (reduction.function, reduction.optimizer) if part)
    blocks.append(Plot("gains", partial(_draw_gains, reduction, method + manner), size=(8.5, 4.0)))
    return Report(f"Submodular {axis} selection", blocks)


def _has_classes(data: Dataset) -> bool:
    return data.class_index is not None and data.class_attribute.kind == "nominal"


def _class_table(data: Dataset, reduced: Dataset) -> Table:
    counts = zip(data.classes, data.class_counts, reduced.class_counts, strict=True)
    rows = [[label, f"{before:,}", f"{after:,}"] for label, before, after in counts if before]
    return Table(["Class", "Rows", "Kept"], rows)


def _pick_table(data: Dataset, reduction: Reduction, shown: int) -> Table:
    indices, gains = reduction.selection.indices[:shown], reduction.selection.gains[:shown]
    columns = {
        "Pick": [str(position + 1) for position in range(shown)],
        reduction.axis.title(): [str(index + 1) for index in indices],
    }
    if reduction.axis == "column":
        columns["Name"] = list(reduction.names[:shown])
    elif _has_classes(data):
        columns["Class"] = [data.classes[y] if y >= 0 else "?" for y in data.y[indices]]
    # Enough places for the typical gain, which can be thousands of times below the first.
    sizes = np.abs(gains[gains != 0])
    decimals = min(8, max(2, 3 - math.floor(math.log10(np.median(sizes))))) if len(sizes) else 2
    if _adds_up(reduction):
        columns["Gain"] = [number(gain, decimals) for gain in gains]
        columns["Objective"] = [number(total, decimals) for total in np.cumsum(gains)]
    else:
        columns["Bits"] = [number(gain, decimals) for gain in gains]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _adds_up(reduction: Reduction) -> bool:
    """Two-phase, the one function without an optimiser, scores each column alone."""
    return reduction.optimizer is not None


def _draw_gains(reduction: Reduction, method: str, figure: "Figure") -> None:
    from matplotlib.ticker import MaxNLocator

    gains = reduction.selection.gains
    steps = np.arange(1, len(gains) + 1)
    series = {"Information about the class (bits)": gains}
    if _adds_up(reduction):
        series = {"Gain of each pick": gains, "Objective so far": np.cumsum(gains)}
    for position, (title, values) in enumerate(series.items()):
        axes = figure.add_subplot(1, len(series), position + 1)
        axes.plot(steps, values, marker="o" if len(gains) <= 2 * _SHOWN else "", markersize=4)
        axes.set(title=title, xlabel=f"{reduction.axis.title()}s picked")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        if position == 0 and len(gains) and 0 < gains.min() < gains.max() / 100:
            axes.set_yscale("log")
        else:
            axes.ticklabel_format(axis="y", useOffset=False)
        if 0 < len(reduction.names) <= _SHOWN:
            labels = [_shortened(one_line(name)) for name in reduction.names]
            axes.set_xticks(steps, labels, rotation=55, ha="right", rotation_mode="anchor", size=8)
    figure.suptitle(_shortened(method, 90))


def _shortened(text: str, width: int = 24) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
