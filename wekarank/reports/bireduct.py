"""What ``wekarank bireduct`` prints and plots."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.bireduct import Bireduct
from wekarank.reports.document import Block, Facts, Heading, Paragraph, Plot, Report, Table
from wekarank.reports.plots import GUIDE_COLOUR, PALETTE
from wekarank.support.arrays import Ints
from wekarank.support.errors import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LISTED_RUNS = 200


def bireduct_json(result: Bireduct) -> dict[str, Any]:
    """Rows count from 1."""
    data = result.data
    return {
        "attributes": list(result.names),
        "rows": (result.rows + 1).tolist(),
        "dropped_rows": (result.dropped_rows + 1).tolist(),
        "input": {
            "file": data.source,
            "n_attributes": len(data.feature_indices),
            "n_rows": data.n_rows,
        },
        "settings": dict(result.settings),
        "history": [step._asdict() for step in result.history],
    }


def bireduct_report(result: Bireduct) -> Report:
    blocks: list[Block] = [
        _facts(result),
        Heading("Attributes kept"),
        _attribute_table(result) if result.names else Paragraph("None."),
        Heading("Rows by class"),
        _class_table(result),
        Heading("Rows dropped (likely outliers), counted from 1"),
        Paragraph(_row_list(result.dropped_rows + 1)),
    ]
    if result.history:
        blocks.append(Plot("convergence", partial(_draw_convergence, result), size=(7.5, 5.0)))
    return Report("Bireduct", blocks)


def _facts(result: Bireduct) -> Facts:
    data, settings = result.data, result.settings
    labelled = int(data.class_counts.sum())
    method = f"{settings['method'].upper()}, {settings['similarity']}"
    pairs = [("Method", method)]
    if result.history:
        pairs = [
            ("Method", f"{method}, epsilon {settings['epsilon']:g}, {settings['ranking']} ranking"),
            ("Search", _search_text(result)),
        ]
    pairs += [
        ("Attributes", _share(len(result.attributes), len(data.feature_indices))),
        ("Rows", _share(len(result.rows), labelled)),
    ]
    if labelled < data.n_rows:
        pairs.append(("Left out", f"{counted(data.n_rows - labelled, 'row')} with no class"))
    return Facts([("Relation", data.relation), ("Class", data.class_attribute.name), *pairs])


def _search_text(result: Bireduct) -> str:
    settings = result.settings
    in_swarm = "max_speed" in settings
    parts = [
        counted(settings["particles"], "particle" if in_swarm else "subset"),
        counted(settings["iterations"], "iteration"),
        *([f"maximum speed {settings['max_speed']}"] if in_swarm else []),
        f"seed {settings['seed']}",
    ]
    return ", ".join(parts)


def _share(kept: int, total: int) -> str:
    return f"{kept:,} of {total:,} kept ({kept / total:.1%})"


def _attribute_table(result: Bireduct) -> Table:
    kept = (result.data.attributes[index] for index in result.attributes)
    return Table(["Name", "Type"], [[attribute.name, attribute.kind] for attribute in kept])


def _class_table(result: Bireduct) -> Table:
    counts = zip(
        result.data.classes, result.data.class_counts, result.reduced.class_counts, strict=True
    )
    rows = [
        [label, f"{before:,}", f"{after:,}", f"{before - after:,}"]
        for label, before, after in counts
        if before
    ]
    return Table(["Class", "Rows", "Kept", "Dropped"], rows)


def _row_list(rows: Ints) -> str:
    """Rising numbers with runs joined, as in ``3, 7-9``, and cut short when there are many."""
    if not len(rows):
        return "None."
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    shown = ", ".join(
        f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_LISTED_RUNS]
    )
    rest = sum(map(len, runs[_LISTED_RUNS:]))
    return f"{shown} and {rest:,} more. --json lists them all." if rest else shown


def _draw_convergence(result: Bireduct, figure: "Figure") -> None:
    settings = result.settings
    fitness, sizes, _ = zip(*result.history, strict=True)
    marker = "o" if len(fitness) <= 50 else ""
    above, below = figure.subplots(2, sharex=True)
    above.set_title(
        f"{settings['method'].upper()} on {result.data.relation[:40]}: {settings['similarity']}, "
        f"ε = {settings['epsilon']:g}, {settings['ranking']} ranking"
    )
    above.plot(fitness, marker=marker, markersize=4, label="Best subset so far")
    mark_best_fitness(above, settings["epsilon"])
    above.legend()
    below.plot(sizes, marker=marker, markersize=4, label="Best subset so far")
    below.axhline(len(result.attributes), color=PALETTE[1], linestyle=":", label="After finishing")
    below.set(
        xlabel="Iteration", ylabel="Attributes", ylim=(0, 1.15 * max(*sizes, len(result.names), 1))
    )
    below.locator_params(integer=True, min_n_ticks=1)
    below.legend()


def mark_best_fitness(axes: "Axes", epsilon: float) -> None:
    axes.axhline(1 - epsilon, color=GUIDE_COLOUR, linestyle="--", label="Highest possible, 1 − ε")
    axes.autoscale(axis="y")
    axes.set_ylabel("Fitness")
    axes.ticklabel_format(axis="y", useOffset=False)
