"""Tables 4.1–4.14 of the thesis, each beside ours."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from wekarank.reports.document import ABSENT, Block, Paragraph, Table, number
from wekarank.reports.thesis_plots import public_gains_plot
from wekarank.reports.thesis_results import (
    CONFIGURATIONS,
    MEANS_TABLES,
    METHODS,
    OUTCOMES,
    PROTOCOLS,
    WINS_TABLES,
    Replication,
    Scores,
)
from wekarank.support.errors import counted

_PREDICTED = [f"Predicted {label}" for label in "ABC"]
#: Each table's caption, row names, column names and decimals.
_EXAMPLES = {
    "4.1": (
        "Accuracy of Figure 4.1's lists, in percent.",
        [f"Level {j}" for j in "12345"],
        [""],
        2,
    ),
    "4.2": ("Figure 4.2's counts at level 1, by true class.", _PREDICTED, list("ABC"), 0),
    "4.3": ("Figure 4.2's counts at level 2, by true class.", _PREDICTED, list("ABC"), 0),
    "4.4": (
        "Figure 4.2's precision and recall by class, in percent.",
        [f"{metric}, level {j}" for metric in ("Precision", "Recall") for j in "12"],
        list("ABC"),
        2,
    ),
    "4.5": ("Figure 4.2's macro averages.", ["Level 1", "Level 2"], ["Precision", "Recall"], 2),
}


def comparison_cells(published: ArrayLike, *ours: ArrayLike, decimals: int = 2) -> list[str]:
    """Published, ours, the difference, and then any corrected figures."""
    first, *corrected = ours
    # The difference of the printed figures, so that a reader's subtraction agrees.
    difference = np.round(np.asarray(first), decimals) - np.asarray(published)
    return [
        *_cells(published, decimals),
        *_cells(first, decimals),
        *_cells(difference, decimals, signed=True),
        *_cells(np.array(corrected), decimals),
    ]


def comparison_table(
    names: Sequence[str], columns: Sequence[str], rows: Iterable[Sequence[str]], caption: str
) -> Table:
    """Rows of `comparison_cells` for both protocols, each after its ``names``."""
    titles = ("Published", "Thesis protocol", "Difference", "Corrected")
    groups = [("", len(names)), *((title, len(columns)) for title in titles)]
    return Table([*names, *list(columns) * len(titles)], list(rows), caption, groups)


def _cells(values: ArrayLike, decimals: int, signed: bool = False) -> list[str]:
    return [number(value, decimals, signed=signed) for value in np.ravel(values).tolist()]


def examples(result: Replication) -> Iterator[Block]:
    if result.examples:
        yield Paragraph(
            "The thesis's example lists, scored here. Both protocols score lists alike."
        )
    for table, ours in result.examples.items():
        caption, names, columns, decimals = _EXAMPLES[table]
        parts = zip(names, result.published["examples"][table], ours, strict=True)
        rows = [[name, *comparison_cells(*figures, decimals=decimals)] for name, *figures in parts]
        titles = ["Published", "Ours", "Difference"]
        if len(columns) == 1:
            yield Table(["", *titles], rows, f"Table {table}. {caption}")
        else:
            groups = [("", 1), *((title, len(columns)) for title in titles)]
            yield Table(["", *columns * 3], rows, f"Table {table}. {caption}", groups)


def set_up(result: Replication) -> Iterator[Block]:
    if "4.6" in result.tables:
        yield Table(
            ["Learner", "Class and options, under weka.classifiers"],
            [[name, text.removeprefix("weka.classifiers.")] for name, text in _lines(result)],
            "Table 4.6. The learners. As in the thesis, all options but IBk's K are defaults. "
            f"The thesis ran Weka 3.7.12, and this is Weka {result.versions['weka']}.",
        )
    if "4.7" in result.tables:
        names = dict.fromkeys([*result.published["data"], *result.sources])
        yield Table(
            ["Data set", *["Rows", "Attributes", "Classes"] * 2, "Our copy"],
            [_data_row(result, name) for name in names],
            "Table 4.7. The data sets. The class counts as an attribute.",
            [("", 1), ("Published", 3), ("Ours", 3), ("", 1)],
        )


def _lines(result: Replication) -> Iterator[tuple[str, str]]:
    """Without nested options, which would not fit on a page."""
    for name, line in result.learners.items():
        start, quote, _ = line.partition(' "')
        yield name, start + " ..." * bool(quote)


def _data_row(result: Replication, name: str) -> list[str]:
    sizes = result.published["data"].get(name)
    published = [ABSENT] * 3 if sizes is None else [f"{size:,}" for size in sizes]
    if source := result.sources.get(name):
        ours = source.data.n_rows, source.data.n_attributes, len(source.data.classes)
        return [name, *published, *(f"{size:,}" for size in ours), source.origin]
    reasons = {"data-zero": "none: private", "covtype-01percent": "none: add --download"}
    return [name, *published, *[ABSENT] * 3, reasons.get(name, "left out")]


def times(result: Replication) -> Iterator[Block]:
    if not result.times:
        return
    rows = []
    for learner, timings in result.times.items():
        for name in CONFIGURATIONS:
            published, ours = result.published["times"][learner][name], timings[name]
            figures = [*published, ours.train_ms, ours.test_ms, ours.total_ms, ours.models]
            difference = number(ours.total_ms - published[-1], 1, signed=True)
            rows.append([learner, name, *(number(value, 1) for value in figures), difference])
    yield Table(
        ["Learner", "Configuration", *["Train", "Test", "Total"] * 2, "Models", "in total"],
        rows,
        "Table 4.8. Milliseconds a fold on segment-challenge: one thread, whole lists, after a "
        "warm-up. Ours are that thread's CPU time in training and predicting. The thesis ran on "
        "another machine, so compare the order and not the times. Its dynamic test time includes "
        "training.",
        [("", 2), ("Published", 3), ("Thesis protocol", 4), ("Difference", 1)],
    )


def public(result: Replication) -> Iterator[Block]:
    scores = result.public
    if scores is None:
        return
    yield Paragraph(
        "The thesis's ten data sets include the private Data-Zero and three samples whose rows "
        "are unknown. So the differences reflect other data: compare the gap between cascade and "
        "benchmark instead."
    )
    covered = _covered(result, scores)
    for table in result.tables:
        if table in MEANS_TABLES:
            yield _means(result, scores, table, covered)
        elif table in WINS_TABLES:
            yield _wins(result, scores, table, covered)
    if metrics := [metric for table, metric in MEANS_TABLES.items() if table in result.tables]:
        yield public_gains_plot(scores, result.published["means"], metrics, covered)


def _covered(result: Replication, scores: Scores) -> str:
    names = (
        name + " (simulated)" * result.sources[name].origin.startswith("simulated")
        for name in scores.sets
    )
    return (
        f"Ours cover {counted(len(scores.sets), 'set')}: {', '.join(names)}. The published "
        "figures cover ten, and cannot be matched to the digit."
    )


def _title(metric: str) -> str:
    return metric if metric == "accuracy" else f"macro {metric}"


def _means(result: Replication, scores: Scores, table: str, covered: str) -> Table:
    metric = MEANS_TABLES[table]

    def row(learner: str, method: str) -> list[str]:
        ours = (scores.of(name, learner, method, metric).mean(axis=0) for name in PROTOCOLS)
        published = result.published["means"][metric][learner][method]
        return [learner, method, *comparison_cells(published, *ours)]

    return comparison_table(
        ["Learner", "Method"],
        "123",
        (row(learner, method) for learner in scores.learners for method in METHODS),
        f"Table {table}. Mean {_title(metric)} at levels 1 to 3, in percent. {covered}",
    )


def _wins(result: Replication, scores: Scores, table: str, covered: str) -> Table:
    metric = WINS_TABLES[table]
    published = result.published["wins"][metric]
    ours = zip(OUTCOMES, *(scores.wins(protocol, metric) for protocol in PROTOCOLS), strict=True)
    return comparison_table(
        ["Winner"],
        "123",
        ([name, *comparison_cells(published[name], *both, decimals=0)] for name, *both in ours),
        f"Table {table}. Wins in {_title(metric)} at levels 1 to 3, one for each set and learner: "
        f"{sum(counts[0] for counts in published.values())} in the thesis, and "
        f"{len(scores.sets) * len(scores.learners)} here. {covered}",
    )
