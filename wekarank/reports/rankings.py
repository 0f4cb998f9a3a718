"""The rows of a rankings CSV file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from wekarank.experiments.result import Evaluation
from wekarank.support.arrays import Ints


def evaluation_rows(result: Evaluation) -> Iterator[Sequence[Any]]:
    leading = {"row": (result.rows + 1).tolist()}
    if result.settings.folds is not None:
        leading["fold"] = result.fold.tolist()
    leading["actual"] = labels_of(result.actual, result.classes)
    return ranking_rows(leading, result.ranking.lists, result.classes)


def ranking_rows(
    leading: Mapping[str, Sequence[Any]], lists: Ints, classes: Sequence[str]
) -> Iterator[Sequence[Any]]:
    """A header, then for each row its ``leading`` columns and its list as labels."""
    yield [*leading, *(f"rank_{position + 1}" for position in range(lists.shape[1]))]
    ranks = (labels_of(column, classes) for column in lists.T)
    yield from zip(*leading.values(), *ranks, strict=True)


def labels_of(indices: Ints, classes: Sequence[str]) -> list[str | None]:
    labels = [*classes, None]
    return [labels[index] for index in indices.tolist()]
