"""One evaluation as a report in the manner of Weka's."""

import string
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wekarank.data.dataset import Dataset
from wekarank.experiments.result import Evaluation, Settings
from wekarank.ranking.metrics import Metrics
from wekarank.reports.document import Block, Facts, Heading, Paragraph, Plot, Report, Table, number
from wekarank.reports.plots import BENCHMARK_COLOUR, CASCADE_COLOUR
from wekarank.support.errors import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: A wider confusion matrix is printed only on request.
_WIDEST_MATRIX = 26

_MAIN = {"accuracy": "Accuracy", "precision": "Macro precision", "recall": "Macro recall"}
_OTHER = {
    "precision_micro": "Micro precision, recall",
    "precision_weighted": "Weighted precision",
    "recall_weighted": "Weighted recall",
}


def evaluation_report(result: Evaluation, data: Dataset, *, details: bool = False) -> Report:
    blocks: list[Block] = [_run_facts(result, data), _accuracy_plot(result)]
    if not result.cascade.n_rows:
        blocks.append(Paragraph("No test row has a known class, so nothing was scored."))
        return Report("Run information", blocks)

    blocks += [Heading("Summary"), summary_table(result.cascade, result.benchmark)]
    if details:
        blocks.append(_comparison(result.cascade, result.benchmark, _OTHER))
    # With every class listed, the last level says nothing.
    deepest = min(result.settings.k, len(result.classes) - 1)
    for level in range(1, result.settings.k + 1) if details else [deepest]:
        blocks += [Heading(f"Detailed accuracy by class, top {level}"), _by_class(result, level)]
        if details or len(result.classes) <= _WIDEST_MATRIX:
            blocks += _confusion("cascade", result.cascade, level)
        if details:
            blocks += _confusion("benchmark", result.benchmark, level)
    return Report("Run information", blocks)


def summary_table(cascade: Metrics, benchmark: Metrics) -> Table:
    caption = "Percentages. The benchmark ranks classes by the plain learner's probabilities."
    return _comparison(cascade, benchmark, _MAIN, caption)


def _accuracy_plot(result: Evaluation) -> Plot:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        levels = range(1, result.settings.k + 1)
        axes.plot(levels, result.cascade.accuracy, "o-", color=CASCADE_COLOUR, label="Cascade")
        axes.plot(
            levels, result.benchmark.accuracy, "s--", color=BENCHMARK_COLOUR, label="Benchmark"
        )
        axes.set(xlabel="Classes listed (k)", ylabel="True class among them (%)")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.set_title(f"{short_name(result.settings.learner)}, {describe_test(result.settings)}")
        axes.legend(loc="lower right")

    return Plot("accuracy", draw, "Accuracy by level.", (6.5, 3.8))


def short_name(learner: str) -> str:
    """``J48`` for ``weka.classifiers.trees.J48 -C 0.25 -M 2``."""
    return learner.split()[0].partition("(")[0].rpartition(".")[2]


def describe_test(settings: Settings) -> str:
    if settings.folds is not None:
        return f"{settings.folds}-fold stratified cross-validation, seed {settings.seed}"
    if settings.split_percentage is not None:
        order = "in file order" if settings.preserve_order else f"seed {settings.seed}"
        return f"split {settings.split_percentage:g}% train, remainder test, {order}"
    return "supplied test set"


def _run_facts(result: Evaluation, data: Dataset) -> Facts:
    settings = result.settings
    tested = counted(len(result.rows), "row")
    if unscored := len(result.rows) - result.cascade.n_rows:
        tested += f"; {unscored:,} with no class, not scored"
    pairs = [
        ("Scheme", settings.learner),
        ("Cascade", f"k = {settings.k}, {settings.mode}, {settings.protocol} protocol"),
        ("Relation", data.relation),
        ("Instances", f"{data.n_rows:,}"),
        ("Attributes", f"{data.n_attributes:,}"),
        ("Class", f"{data.class_attribute.name} ({counted(len(data.classes), 'label')})"),
        ("Test mode", describe_test(settings)),
        ("Tested", tested),
        ("Time taken", f"{result.seconds:.2f} s, {counted(result.models_trained, 'model')}"),
    ]
    if settings.reduce is not None:
        rows, attributes = result.training_size
        kept = f"trains on {rows:,.0f} rows and {attributes:,.1f} attributes, on average"
        pairs.insert(2, ("Reduction", f"{settings.reduce} ({kept})"))
    return Facts(pairs)


def _comparison(
    cascade: Metrics, benchmark: Metrics, names: dict[str, str], caption: str = ""
) -> Table:
    columns = [zip(getattr(benchmark, name), getattr(cascade, name), strict=True) for name in names]
    rows = [
        [str(level), *(cell for pair in pairs for cell in _side_by_side(pair, 4))]
        for level, pairs in enumerate(zip(*columns, strict=True), start=1)
    ]
    groups = [("", 1), *((title, 3) for title in names.values())]
    return Table(["Top", *["Benchmark", "Cascade", "Gain"] * len(names)], rows, caption, groups)


def _side_by_side(pair: Sequence[float], decimals: int = 2) -> list[str]:
    benchmark, cascade = pair
    gain = number(cascade - benchmark, signed=True)
    return [number(benchmark, decimals), number(cascade, decimals), gain]


def _by_class(result: Evaluation, level: int) -> Table:
    both = result.benchmark, result.cascade
    precisions = zip(*(metrics.precision_per_class[level - 1] for metrics in both), strict=True)
    recalls = zip(*(metrics.recall_per_class[level - 1] for metrics in both), strict=True)
    entries = zip(result.classes, result.cascade.class_counts, precisions, recalls, strict=True)
    rows = [
        [label, f"{count:,}", *_side_by_side(precision), *_side_by_side(recall)]
        for label, count, precision, recall in entries
    ]
    columns = ["Class", "Rows", *["Benchmark", "Cascade", "Gain"] * 2]
    return Table(columns, rows, groups=[("", 2), ("Precision", 3), ("Recall", 3)])


def _confusion(method: str, metrics: Metrics, level: int) -> Sequence[Block]:
    matrix = metrics.confusion[level - 1]
    decimals = 0 if (matrix == matrix.round()).all() else 1
    codes = [_letters(index) for index in range(len(matrix))]
    rows = [
        [*(number(count, decimals) for count in counts), f"| {code} = {label}"]
        for counts, code, label in zip(matrix, codes, metrics.classes, strict=True)
    ]
    note = "<-- classified as" if level == 1 else f"<-- a hit, or else the class at place {level}"
    return Heading(f"Confusion matrix, {method}, top {level}"), Table([*codes, note], rows)


def _letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    rest, last = divmod(index, 26)
    return (_letters(rest - 1) if rest else "") + string.ascii_lowercase[last]
