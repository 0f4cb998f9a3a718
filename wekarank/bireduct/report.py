"""A bireduct as JSON, as a table, as a report and as a plot."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wekarank.bireduct import Bireduct
from wekarank.render.document import Block, Facts, Heading, Paragraph, Plot, Report, Table
from wekarank.render.plots import GUIDE_COLOUR, PALETTE, shortened
from wekarank.support.arrays import Ints
from wekarank.support.errors import counted, either, some_of
from wekarank.support.run import spelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LISTED_RUNS = 200


def attribute_records(result: Bireduct) -> list[dict[str, Any]]:
    """What became of each attribute but the class, for the frame and the report's tables."""
    names, kept = result.original.names, set(result.attributes.tolist())
    shares = result.frequencies or dict.fromkeys(result.names, 1.0)
    return [
        {
            "column": at,
            "name": names[at],
            "kept": at in kept,
            "frequency": shares.get(names[at], 0.0),
        }
        for at in result.original.feature_indices
    ]


def bireduct_json(result: Bireduct) -> dict[str, Any]:
    """Rows count from 1."""
    data = result.original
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
        "converged": result.converged,
        "last_improvement": result.last_improvement,
        "runs": [
            run._asdict() | {"attributes": [data.names[index] for index in run.attributes]}
            for run in result.runs
        ],
        "frequencies": result.frequencies,
    }


def bireduct_summary(result: Bireduct) -> Report:
    kept = [row for row in attribute_records(result) if row["kept"]]
    types = [[row["name"], result.original.attributes[row["column"]].kind] for row in kept]
    blocks: list[Block] = [
        _facts(result),
        Heading("Attributes kept"),
        Table(["Name", "Type"], types) if kept else Paragraph("None."),
    ]
    if len(result.runs) > 1 and result.frequencies:
        blocks += [Heading("Attributes chosen over the runs"), _frequency_table(result)]
    return Report("Bireduct", [*blocks, Heading("Rows by class"), _class_table(result)])


def bireduct_report(result: Bireduct) -> Report:
    blocks: list[Block] = [
        *bireduct_summary(result).blocks,
        Heading("Rows dropped (likely outliers), counted from 1"),
        Paragraph(_row_list(result.dropped_rows + 1)),
    ]
    if result.history:
        blocks.append(Plot("convergence", partial(_draw_convergence, result), size=(7.5, 5.0)))
    return Report("Bireduct", blocks)


def _facts(result: Bireduct) -> Facts:
    data, settings = result.original, result.settings
    labelled = int(data.class_counts.sum())
    method = f"{settings['method'].upper()}, {settings['similarity']}"
    pairs = [("Method", method)]
    if result.history:
        pairs = [
            ("Method", f"{method}, epsilon {settings['epsilon']:g}, {settings['ranking']} ranking"),
            ("Search", _search_text(result)),
            ("Converged", _convergence_text(result)),
            *([("Runs", _runs_text(result))] if len(result.runs) > 1 else []),
        ]
    pairs += [
        ("Attributes", _share(len(result.attributes), len(data.feature_indices))),
        ("Rows", _share(len(result.rows), labelled)),
    ]
    if len(lost := np.setdiff1d(np.flatnonzero(data.class_counts), data.y[result.rows])):
        pairs.append(("Classes lost", some_of([data.classes[index] for index in lost])))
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
        *(["local search"] if settings["local_search"] else []),
        f"seed {settings['seed']}",
    ]
    return ", ".join(parts)


def _convergence_text(result: Bireduct) -> str:
    iterations = result.settings["iterations"]
    if result.settings["local_search"]:
        moves = counted(len(result.history) - iterations - 1, "local move")
        return f"yes, no drop, addition or swap helps after {moves}"
    if result.converged:
        return f"yes, nothing better after iteration {result.last_improvement} of {iterations}"
    advice = spelled(either("local_search=True", "it without --no-local-search"))
    return f"no, still improving at iteration {result.last_improvement}; try {advice}"


def _runs_text(result: Bireduct) -> str:
    runs = result.runs
    agreeing = [run.seed for run in runs if run.attributes == tuple(result.attributes)]
    return (
        f"seeds {runs[0].seed} to {runs[-1].seed}; {len(agreeing)} of {len(runs)} kept these "
        f"attributes, first seed {agreeing[0]}"
    )


def _frequency_table(result: Bireduct) -> Table:
    chosen = [row for row in attribute_records(result) if row["frequency"]]
    rows = [
        [row["name"], f"{row['frequency']:.0%}", "yes" if row["kept"] else "no"]
        for row in sorted(chosen, key=lambda row: -row["frequency"])
    ]
    return Table(["Name", "Runs", "Kept"], rows)


def _share(kept: int, total: int) -> str:
    return f"{kept:,} of {total:,} kept ({kept / total:.1%})"


def _class_table(result: Bireduct) -> Table:
    data = result.original
    counts = zip(data.classes, data.class_counts, result.reduced.class_counts, strict=True)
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


def draw_bireduct(result: Bireduct, axes: "Axes") -> None:
    """The search's steps; for SFRIFS, which has no search, the rows by class."""
    if not result.history:
        _draw_classes(result, axes)
        return
    epsilon = result.settings["epsilon"]
    if result.settings["ranking"] == "fitness":
        _draw_steps(result, [step.fitness for step in result.history], axes)
        mark_best_fitness(axes, epsilon)
    else:
        # The other rankings do not seek fitness, which falls as a subset keeps more rows.
        labelled = result.original.class_counts.sum()
        _draw_steps(result, [step.n_rows / labelled for step in result.history], axes)
        axes.axhline(1 - epsilon, color=GUIDE_COLOUR, linestyle="--", label="Needed, 1 − ε")
        axes.autoscale(axis="y")
        axes.set_ylabel("Share of rows kept")
    _legend_above(axes)


def _draw_convergence(result: Bireduct, figure: "Figure") -> None:
    settings = result.settings
    figure.suptitle(
        f"{settings['method'].upper()} on {shortened(result.original.relation, 40)}: "
        f"{settings['similarity']}, ε = {settings['epsilon']:g}, {settings['ranking']} ranking"
    )
    above, below = figure.subplots(2, sharex=True)
    draw_bireduct(result, above)
    above.set_xlabel("")
    sizes = [step.n_attributes for step in result.history]
    _draw_steps(result, sizes, below)
    below.axhline(len(result.attributes), color=PALETTE[1], linestyle=":", label="After finishing")
    below.set(ylabel="Attributes", ylim=(0, 1.15 * max(*sizes, len(result.names), 1)))
    below.locator_params(integer=True, min_n_ticks=1)
    _legend_above(below)


def _draw_steps(result: Bireduct, values: Sequence[float], axes: "Axes") -> None:
    axes.plot(values, marker="o" if len(values) <= 50 else "", markersize=4, label="Best so far")
    iterations = result.settings["iterations"]
    moved = len(values) > iterations + 1
    if moved:
        axes.axvspan(
            iterations, len(values) - 1, color=PALETTE[2], alpha=0.15, label="Local search"
        )
    axes.set_xlabel("Iteration, then local move" if moved else "Iteration")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _draw_classes(result: Bireduct, axes: "Axes") -> None:
    places = np.arange(len(result.original.classes))
    kept = result.reduced.class_counts
    axes.barh(places, kept, label="Kept")
    axes.barh(places, result.original.class_counts - kept, left=kept, label="Dropped")
    axes.set_yticks(places, [shortened(label, 24) for label in result.original.classes])
    axes.set_xlabel("Rows")
    axes.invert_yaxis()
    _legend_above(axes)


def _legend_above(axes: "Axes") -> None:
    """Outside the axes, it can cover no curve."""
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0.2)


def mark_best_fitness(axes: "Axes", epsilon: float) -> None:
    axes.axhline(1 - epsilon, color=GUIDE_COLOUR, linestyle="--", label="Highest possible, 1 − ε")
    axes.autoscale(axis="y")
    axes.set_ylabel("Fitness")
    axes.ticklabel_format(axis="y", useOffset=False)
