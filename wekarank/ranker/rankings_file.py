"""The columns of the rankings file, which ``rank`` and ``evaluate`` both write."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from wekarank.support.arrays import Floats, Ints

Columns: TypeAlias = Mapping[str, Sequence[Any]]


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
