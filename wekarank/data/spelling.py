"""A Dataset's values as text, for both writers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import date_pattern

Speller: TypeAlias = Callable[[float], str]

_BLOCK_CELLS = 2**17


def spellers(
    attributes: Sequence[Attribute], quote: Callable[[str], str], missing: str
) -> list[Speller]:
    """For each attribute, the function that gives a value's text."""

    def number(value: float) -> str:
        return repr(value).removesuffix(".0") if value == value else missing

    def speller(attribute: Attribute) -> Speller:
        if attribute.has_labels:
            labels = [quote(label) for label in attribute.labels]
            return lambda value: labels[int(value)] if value == value else missing
        if attribute.kind == "date":
            pattern = date_pattern(attribute.date_format)
            return lambda value: quote(pattern.format(value)) if value == value else missing
        return number

    return [speller(attribute) for attribute in attributes]


def dense_rows(data: Dataset, spell: Sequence[Speller]) -> Iterator[list[str]]:
    """Every row in full. Sparse data is made dense a few rows at a time."""
    step = max(1, _BLOCK_CELLS // max(1, data.n_attributes))
    for start in range(0, data.n_rows, step):
        block = data.values[start : start + step]
        for row in (block.toarray() if data.is_sparse else block).tolist():
            yield [text(value) for text, value in zip(spell, row, strict=True)]


def sparse_entries(data: Dataset) -> Iterator[list[tuple[int, float]]]:
    """Each sparse row's columns and values. A string has no zero, so it is always among them."""
    strings = {at: 0.0 for at, entry in enumerate(data.attributes) if entry.kind == "string"}
    matrix = data.values
    for start, end in pairwise(matrix.indptr.tolist()):
        columns, values = matrix.indices[start:end].tolist(), matrix.data[start:end].tolist()
        yield sorted((strings | dict(zip(columns, values, strict=True))).items())
