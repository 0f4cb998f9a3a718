"""The rankings file: its columns, and an evaluation's rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from wekarank.experiments.result import Evaluation
from wekarank.models.methods import METHODS
from wekarank.support.arrays import Floats, Ints

Columns: TypeAlias = Mapping[str, Sequence[Any]]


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


def with_ids(rows: Sequence[int], ids: Columns, ours: Columns) -> Columns:
    """The row numbers, the ids, then ours. An id with the name of one of ours gets ``id_``."""
    leading: dict[str, Sequence[Any]] = {"row": rows}
    for name, cells in ids.items():
        while name in ours or name in leading:
            name = f"id_{name}"
        leading[name] = cells
    return {**leading, **ours}


def rank_columns(lists: Ints, classes: Sequence[str]) -> Columns:
    return {f"rank_{at}": labels(column, classes) for at, column in enumerate(lists.T, start=1)}


def probability_columns(listed: Floats) -> Columns:
    """NaN, for a place that is not listed, becomes an empty cell."""
    return {
        f"probability_{at}": [value if value == value else None for value in column]
        for at, column in enumerate(listed.T.tolist(), start=1)
    }


def labels(indices: Ints, classes: Sequence[str]) -> list[str | None]:
    names = [*classes, None]
    return [names[index] for index in indices.tolist()]
