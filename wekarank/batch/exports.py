"""A batch's results for other programs: tidy CSV, the Experimenter's ARFF, the thesis's CSV."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from wekarank.batch.figures import FIRST_METRIC, SPENT, Outcome
from wekarank.batch.plan import Scheme, Unit
from wekarank.batch.results import BatchResults
from wekarank.cascade.methods import CASCADE
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io.csv.output import cell_text, csv_lines
from wekarank.metrics.catalogue import METRICS
from wekarank.support.arrays import Floats

_KEYS = ("Dataset", "Run", "Fold", "Scheme", "Scheme_options", "Scheme_version_ID")
#: Weka's names where it has one.
_SPENT = {
    "training_rows": "Training_instances_used",
    "training_attributes": "Training_attributes_used",
    "train_seconds": "UserCPU_Time_training",
    "predict_seconds": "UserCPU_Time_testing",
    "reduce_seconds": "UserCPU_Time_reducing",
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

    depth = max((outcome.k for _, _, outcome in results.finished()), default=1)
    labels: list[dict[str, int]] = [{} for _ in _KEYS]

    def coded(key: tuple[str, ...]) -> list[int]:
        return [known.setdefault(text, len(known)) for known, text in zip(labels, key, strict=True)]

    # By scheme, since Weka lists schemes as it meets them, and tests against the first.
    finished = sorted(results.finished(), key=lambda e: (e[0].scheme, e[0].methods.index(e[1])))
    first, last = _columns(depth)
    blocks = [
        np.column_stack(
            [
                list(map(coded, _keys(results, unit, method, outcome.folds))),
                # The t-test corrects for the overlap of whole folds, so it gets unreduced sizes.
                outcome.cost("train_rows"),
                outcome.cost("test_rows"),
                *_folds(outcome, method, first.values()),
                *(outcome.cost(SPENT[name], method).round(6) for name in _SPENT),
                *_folds(outcome, method, last.values()),
            ]
        )
        for unit, method, outcome in finished
    ]
    sizes = "Number_of_training_instances", "Number_of_testing_instances"
    attributes = (
        *(Attribute.nominal(f"Key_{key}", known) for key, known in zip(_KEYS, labels, strict=True)),
        *map(Attribute, [*sizes, *first, *_SPENT.values(), *last]),
    )
    values = np.vstack([np.empty((0, len(attributes))), *blocks])
    return arff_lines(Dataset(values, attributes, relation="InstanceResultListener"))


def _keys(results: BatchResults, unit: Unit, method: str, folds: int) -> Iterator[tuple[str, ...]]:
    dataset, scheme = results.plan.datasets[unit.dataset], results.plan.schemes[unit.scheme]
    of_scheme = f"{scheme.name} {method}", scheme.command, results.versions["weka"]
    return ((dataset, str(unit.run), str(fold + 1), *of_scheme) for fold in range(folds))


def _columns(depth: int) -> tuple[dict[str, tuple[str, int]], dict[str, tuple[str, int]]]:
    """The metric and level of each column before the times, and of each after them."""
    first = {"Percent_correct": (FIRST_METRIC, 1)}
    last: dict[str, tuple[str, int]] = {}
    for name, metric in METRICS.items():
        title = metric.experimenter or name.capitalize()
        if metric.by_level:
            columns = {f"{title}_at_{level}": (name, level) for level in range(1, depth + 1)}
        else:
            columns = {title: (name, 1)}
        (first if metric.is_main else last).update(columns)
    return first, last


def _folds(outcome: Outcome, method: str, columns: Iterable[tuple[str, int]]) -> Iterator[Floats]:
    beyond, k = np.full(outcome.folds, np.nan), outcome.k
    for metric, level in columns:
        yield outcome.fold_figures(method, metric)[:, level - 1] if level <= k else beyond


def thesis_csv(results: BatchResults) -> Iterator[str]:
    """The original program's output: a row for each entry and file, with the first five levels."""
    return (", ".join(map(_thesis_cell, row)) + "\n" for row in _thesis_rows(results))


def _thesis_cell(cell: object) -> str:
    """Plain options such as ``-K 5`` stay as the original wrote them. They can run nothing."""
    return cell if isinstance(cell, str) and _PLAIN_OPTIONS.fullmatch(cell) else cell_text(cell)


def _thesis_rows(results: BatchResults) -> Iterator[list[Any]]:
    levels = range(1, _THESIS_LEVELS + 1)
    yield [*(f"{j}-{name}" for name in _THESIS_AVERAGES.values() for j in levels), *_THESIS_FACTS]
    outcomes = {(unit.scheme, name, unit.dataset): one for unit, name, one in results.finished()}
    for scheme, method, datasets in results.plan.entries:
        for dataset in datasets:
            if (outcome := outcomes.get((scheme, method, dataset))) is not None:
                counts = results.data[dataset].class_counts
                facts = _thesis_facts(results.plan.schemes[scheme], method, outcome.k, counts)
                yield [*_thesis_figures(outcome, method), results.plan.datasets[dataset], *facts]


def _thesis_figures(outcome: Outcome, method: str) -> Iterator[float | None]:
    for average in _THESIS_AVERAGES:
        figures = outcome.figures(method, average).tolist()
        yield from (figures + [None] * _THESIS_LEVELS)[:_THESIS_LEVELS]
    for name in ("train_seconds", "predict_seconds"):
        yield round(1000 * float(outcome.spent(method)[name].mean()), 3)


def _thesis_facts(scheme: Scheme, method: str, k: int, class_counts: list[int]) -> list[Any]:
    is_cascade = method == CASCADE
    return [
        scheme.class_name,
        str(is_cascade).lower(),
        _THESIS_MODES[scheme.mode] if is_cascade else "-",
        len(class_counts),
        k,
        " ".join(map(str, sorted(class_counts, reverse=True))),
        scheme.text.partition(" ")[2],
        "Cross Validation",
        scheme.folds,
    ]
