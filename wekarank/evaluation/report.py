"""One evaluation as a report in the manner of Weka's."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from wekarank.cascade.methods import CASCADE, METHODS
from wekarank.cascade.report import (
    cascade_last,
    cells,
    draw_accuracies,
    headings,
    main_table,
    methods_table,
    other_tables,
)
from wekarank.data.dataset import Dataset
from wekarank.data.words import text_columns
from wekarank.evaluation.result import Evaluation
from wekarank.evaluation.settings import short_name
from wekarank.metrics.curves import curves_plot
from wekarank.metrics.lists import Metrics
from wekarank.metrics.summary import confusion_table, cost_rows, summary_blocks
from wekarank.ranker.rankings_file import (
    Columns,
    labels,
    probability_columns,
    rank_columns,
    with_ids,
)
from wekarank.render.document import ABSENT, Block, Facts, Heading, Paragraph, Plot, Report, Table
from wekarank.support.errors import counted, some_of

#: A wider confusion matrix is printed only on request.
_WIDEST_MATRIX = 26


def evaluation_report(
    result: Evaluation, data: Dataset, *, details: bool = False, summary: bool = False
) -> Report:
    plot = Plot(
        "accuracy",
        lambda figure: draw_accuracy(result, figure.subplots()),
        "Accuracy by level.",
        (6.5, 3.8),
    )
    blocks = [_run_facts(result, data), plot, *_main_figures(result, details=details)]
    if not result.rows_scored:
        return Report("Run information", blocks)
    for level in range(1, result.settings.k + 1) if details else [_deepest(result)]:
        blocks += [Heading(f"Detailed accuracy by class, top {level}"), _by_class(result, level)]
        shown = [result.main_method] if len(result.classes) <= _WIDEST_MATRIX else []
        for method in dict.fromkeys([result.main_method, *result.methods]) if details else shown:
            blocks += _confusion(method, result.methods[method], level)
    if summary:
        blocks += summary_blocks(result.summary, _first_model(result))
    return Report("Run information", blocks)


def notebook_report(result: Evaluation) -> Report:
    settings = result.settings
    facts = Facts([("Scheme", settings.learner), ("Test mode", settings.describe_split())])
    return Report("", [facts, *_main_figures(result, details=False)])


def draw_accuracy(result: Evaluation, axes: Any) -> None:
    draw_accuracies(result.methods, axes)
    axes.set_title(_title(result), wrap=True)


def first_models_curves(result: Evaluation) -> Plot:
    return curves_plot(result.summary.curves, f"{_title(result)}: {_first_model(result)}")


def _title(result: Evaluation) -> str:
    settings = result.settings
    inner = re.findall(r" -W (weka\.classifiers\.[\w.]+)", settings.learner)
    name = " of ".join(map(short_name, [settings.learner, *inner[-1:]]))
    name += f" + {settings.reduce}" if settings.reduce else ""
    return f"{name}, {settings.describe_split()}"


def _main_figures(result: Evaluation, *, details: bool) -> list[Block]:
    if not result.rows_scored:
        return [Paragraph("No test row has a known class, so nothing was scored.")]
    blocks: list[Block] = [Heading("Summary"), main_table(result.methods)]
    if details:
        blocks += other_tables(result.methods)
    if result.rows_with_copies:
        blocks += _without_copies(result)
    if result.settings.costs is not None:
        costs = [*cost_rows(result.summary), ("Matrix order", some_of(result.classes, 20))]
        blocks += [Heading(f"Costs of {_first_model(result)}"), Facts(costs)]
    if len(result.fold_records) > 1 and (details or not result.settings.split_kind.is_random):
        blocks += [Heading("Accuracy by fold"), _by_fold(result)]
    return blocks


def _without_copies(result: Evaluation) -> list[Block]:
    copies, scored = result.rows_with_copies, result.rows_scored
    heading = Heading("Without copies")
    if copies == scored:
        return [heading, Paragraph("Every scored row has an exact copy in training.")]
    caption = (
        f"Of {scored:,} scored rows, {copies:,} {'has' if copies == 1 else 'have'} an exact copy "
        "in training. This is the accuracy on the others."
    )
    return [heading, methods_table(result.without_copies, ["accuracy"], caption)]


def _first_model(result: Evaluation) -> str:
    method = result.main_method
    return (
        "the first model" if METHODS[method].wrap is METHODS[CASCADE].wrap else f"{method}'s model"
    )


def _deepest(result: Evaluation) -> int:
    """With every class listed, the last level says nothing."""
    return min(result.settings.k, result.probabilities.shape[1] - 1)


def _run_facts(result: Evaluation, data: Dataset) -> Facts:
    settings, features = result.settings, result.settings.features(data)
    tested = counted(len(result.rows), "row")
    if unscored := len(result.rows) - result.rows_scored:
        tested += f"; {unscored:,} with no class, not scored"
    if (result.weights != 1).any() and settings.protocol != "thesis":
        tested += ", each counted by its weight"
    if settings.split_kind.is_ordered:
        tested += f"; the first {result.fold_records[0].split_rows:,} only train"
    work = f"{result.seconds:.2f} s, {counted(result.models_trained, 'model')}"
    work += "".join(f", with the fast part for {name}" for name in result.fast_parts)
    is_deep = any(METHODS[name].is_deep for name in settings.methods)
    mode = f"{settings.mode}, " if is_deep else ""
    lists = f"k = {settings.k}, {mode}{settings.protocol} protocol"
    pairs = [
        ("Scheme", settings.learner),
        ("Cascade" if is_deep else "Lists", lists),
        ("Relation", data.relation),
        ("Instances", f"{data.n_rows:,}"),
        ("Attributes", f"{features.n_attributes:,}"),
        ("Class", f"{data.class_attribute.name} ({counted(len(data.classes), 'label')})"),
        ("Test mode", settings.describe_split()),
        ("Tested", tested),
        ("Time taken", work),
    ]
    if texts := text_columns(features):
        pairs.insert(5, ("Text", some_of([features.names[at] for at in texts])))
    if settings.reduce is not None:
        rows, attributes = result.training_size
        kept = f"trains on {rows:,.0f} rows and {attributes:,.1f} attributes, on average"
        pairs.insert(2, ("Reduction", f"{settings.reduce} ({kept})"))
    return Facts(pairs)


def _by_class(result: Evaluation, level: int) -> Table:
    methods = cascade_last(result.methods)
    each = list(methods.values())
    precisions = zip(*(metrics.precision_per_class[level - 1] for metrics in each), strict=True)
    recalls = zip(*(metrics.recall_per_class[level - 1] for metrics in each), strict=True)
    entries = zip(result.classes, each[0].class_counts, precisions, recalls, strict=True)
    rows = [
        [label, f"{count:,}", *cells(precision), *cells(recall)]
        for label, count, precision, recall in entries
    ]
    names = headings(list(methods))
    groups = [("", 2), ("Precision", len(names)), ("Recall", len(names))]
    return Table(["Class", "Rows", *names, *names], rows, groups=groups)


def _by_fold(result: Evaluation) -> Table:
    methods = list(cascade_last(result.methods))
    levels, names = sorted({1, _deepest(result)}), headings(methods)
    rows = []
    for fold, record in enumerate(result.fold_records, start=1):
        each = [result.metrics_of(method, fold) for method in methods]
        figures = [cell for at in levels for cell in cells([one.accuracy[at - 1] for one in each])]
        sizes = f"{record.training_rows:,}", f"{each[0].n_rows:,}"
        name = str(fold) if record.tested_values is None else f"{fold}: {record.tested_values}"
        rows.append([name, *sizes, *(figures if each[0].total else [ABSENT] * len(figures))])
    groups = [("", 1), ("Rows", 2), *((f"Top {level}", len(names)) for level in levels)]
    return Table(["Fold", "Trained", "Scored", *names * len(levels)], rows, groups=groups)


def _confusion(method: str, metrics: Metrics, level: int) -> list[Block]:
    note = "<-- classified as" if level == 1 else f"<-- a hit, or else the class at place {level}"
    table = confusion_table(metrics.confusion[level - 1], metrics.classes, note, decimals=1)
    return [Heading(f"Confusion matrix, {method}, top {level}"), table]


def evaluation_rows(
    result: Evaluation, methods: Sequence[str], ids: Columns, *, probabilities: bool
) -> Iterator[Sequence[Any]]:
    """Several methods follow one another. ``ids`` have a cell for every row of the tested file."""
    carried = {name: [cells[row] for row in result.rows] for name, cells in ids.items()}
    for method in methods:
        answers = result.answers[method]
        ours: dict[str, Sequence[Any]] = {}
        if len(methods) > 1:
            ours["method"] = [method] * len(result.rows)
        if len(result.fold_records) > 1:
            ours["fold"] = result.fold.tolist()
        ours["actual"] = labels(result.actual, result.classes)
        ours |= rank_columns(answers.lists, result.classes)
        if probabilities:
            ours |= probability_columns(
                METHODS[method].listed_probabilities(answers, answers.lists)
            )
        columns = with_ids((result.rows + 1).tolist(), carried, ours)
        if method == methods[0]:
            yield list(columns)
        yield from zip(*columns.values(), strict=True)
