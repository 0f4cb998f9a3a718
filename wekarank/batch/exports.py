"""A batch's results for other programs: tidy CSV, the Experimenter's ARFF, the thesis's CSV."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from wekarank.batch.figures import POOLED, SPENT, Frame, grouped_rows, marks
from wekarank.batch.plan import Scheme
from wekarank.batch.results import BatchResults
from wekarank.cascade.methods import CASCADE
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io.csv.output import cell_text, csv_lines
from wekarank.evaluation.settings import short_name
from wekarank.metrics.catalogue import METRICS
from wekarank.support.arrays import Floats, Ints

#: The t-test corrects for the overlap of whole folds, so it gets unreduced sizes.
#: As in Weka, the first is a number of rows and the second a weight.
_SIZES = {
    "split_rows": "Number_of_training_instances",
    "test_weight": "Number_of_testing_instances",
}

_THESIS_LEVELS = 5
#: The original's columns, whatever metrics there are besides.
_THESIS_AVERAGES = {
    "accuracy": "Accuracy (Avg)",
    "precision_micro": "Precision (Micro)",
    "precision_weighted": "Precision (Pon)",
    "precision": "Precision (Avg)",
    "recall_micro": "Recall (Micro)",
    "recall_weighted": "Recall (Pon)",
    "recall": "Recall (Avg)",
}
_THESIS_FACTS = (
    "Train_Elapsed_Time_Avg (ms)",
    "Test_Elapsed_Time_Avg (ms)",
    "Dataset",
    "Classifier",
    "Metaranker",
    "Mode",
    "Number_of_Class_Values",
    "Rank_Size",
    "Class_Histogram",
    "Classifier_Options",
    "Validation",
    "Validation_Options",
)
_PLAIN_OPTIONS = re.compile(r"-[\w .-]*\w")
_THESIS_MODES = {"static": "Train Before", "dynamic": "Dynamic"}


def tidy_csv(results: BatchResults) -> Iterator[str]:
    """The frame without its times, so that equal batches give equal files."""
    rows = results.rows()
    header = next(rows)
    kept = [at for at, name in enumerate(header) if not name.endswith("_seconds")]
    yield from csv_lines([[header[at] for at in kept]])
    yield from csv_lines([row[at] for at in kept] for row in rows)


def experimenter_arff(results: BatchResults) -> Iterator[str]:
    """One row for each fold, as the Experimenter writes, so that its Analyse tab can open it."""
    from wekarank.data.io.arff.output import arff_lines

    figures, rows = results.figures, _folds_by_scheme(results)
    metrics = _metric_columns(figures["level"].max(initial=1))
    keys = [_coded(f"Key_{name}", texts) for name, texts in _keys(results, rows).items()]
    values = np.column_stack(
        [
            *(codes for _, codes in keys),
            *(figures[name][rows] for name in _SIZES),
            *(_at_level(figures, rows, name, level) for name, level in metrics.values()),
            *(figures[name][rows].round(6) for name in SPENT),
            *(figures[name][rows] for name in marks(figures)),
        ]
    )
    attributes = (
        *(attribute for attribute, _ in keys),
        *map(Attribute, [*_SIZES.values(), *metrics, *SPENT.values()]),
        *(Attribute(name.capitalize()) for name in marks(figures)),
    )
    return arff_lines(
        Dataset(values.astype(np.float64), attributes, relation="InstanceResultListener")
    )


def _folds_by_scheme(results: BatchResults) -> Ints:
    """Each fold's first row. Weka lists schemes as it meets them, and tests against the first."""
    figures, units = results.figures, results.plan.units
    rows = np.flatnonzero((figures["fold"] != POOLED) & (figures["level"] == 1))
    places = zip(figures["unit"][rows], figures["method"][rows], strict=True)
    turns = [units[unit].methods.index(method) for unit, method in places]
    return rows[np.lexsort((turns, figures["scheme"][rows]))]


def _at_level(figures: Frame, firsts: Ints, metric: str, level: int) -> Floats:
    """NaN where a fold's lists are shorter."""
    rows = np.minimum(firsts + level - 1, len(figures["level"]) - 1)
    return np.where(figures["level"][rows] == level, figures[metric][rows], np.nan)


def _keys(results: BatchResults, rows: Ints) -> dict[str, list[str]]:
    """To the Experimenter, a run's number is its seed."""

    def column(name: str) -> Any:
        return results.figures[name][rows].tolist()

    schemes, methods = [results.plan.schemes[at] for at in column("scheme")], column("method")
    return {
        "Dataset": [results.plan.datasets[at] for at in column("dataset")],
        "Run": [str(results.plan.seed_of(run)) for run in column("run")],
        "Fold": list(map(str, column("fold"))),
        "Scheme": [f"{one.name} {name}" for one, name in zip(schemes, methods, strict=True)],
        "Scheme_options": [scheme.command for scheme in schemes],
        "Scheme_version_ID": [results.versions["weka"]] * len(rows),
    }


def _coded(name: str, texts: list[str]) -> tuple[Attribute, list[int]]:
    labels: dict[str, int] = {}
    codes = [labels.setdefault(text, len(labels)) for text in texts]
    return Attribute.nominal(name, labels), codes


def _metric_columns(depth: int) -> dict[str, tuple[str, int]]:
    """Each column's metric and level."""
    columns: dict[str, tuple[str, int]] = {}
    for name, metric in METRICS.items():
        title = metric.experimenter or name.capitalize()
        if metric.by_level:
            columns |= {f"{title}_at_{level}": (name, level) for level in range(1, depth + 1)}
        else:
            columns[title] = name, 1
    return columns


def thesis_csv(results: BatchResults) -> Iterator[str]:
    """The original program's output: a row for each entry and file, with the first five levels."""
    return (", ".join(map(_thesis_cell, row)) + "\n" for row in _thesis_rows(results))


def _thesis_cell(cell: object) -> str:
    """Plain options such as ``-K 5`` stay as the original wrote them. They can run nothing."""
    return cell if isinstance(cell, str) and _PLAIN_OPTIONS.fullmatch(cell) else cell_text(cell)


def _thesis_rows(results: BatchResults) -> Iterator[list[Any]]:
    levels = range(1, _THESIS_LEVELS + 1)
    yield [*(f"{j}-{name}" for name in _THESIS_AVERAGES.values() for j in levels), *_THESIS_FACTS]
    plan, figures = results.plan, results.figures
    found = {key: rows[:, POOLED].ravel() for key, rows in grouped_rows(figures).items()}
    for scheme, method, datasets in plan.entries:
        for dataset in datasets:
            if (rows := found.get((dataset, scheme, method))) is not None:
                counts = results.data[dataset].class_counts
                facts = _thesis_facts(plan.schemes[scheme], method, len(rows), counts)
                yield [*_thesis_figures(figures, rows), plan.datasets[dataset], *facts]


def _thesis_figures(figures: Frame, levels: Ints) -> Iterator[float | None]:
    for average in _THESIS_AVERAGES:
        yield from (figures[average][levels].tolist() + [None] * _THESIS_LEVELS)[:_THESIS_LEVELS]
    for name in ("train_seconds", "predict_seconds"):
        yield round(1000 * float(figures[name][levels[0]]), 3)


def _thesis_facts(scheme: Scheme, method: str, k: int, class_counts: list[int]) -> list[Any]:
    is_cascade = method == CASCADE
    return [
        short_name(scheme.command),
        str(is_cascade).lower(),
        _THESIS_MODES[scheme.mode] if is_cascade else "-",
        len(class_counts),
        k,
        " ".join(map(str, sorted(class_counts, reverse=True))),
        scheme.text.partition(" ")[2],
        "Cross Validation",
        scheme.folds,
    ]
