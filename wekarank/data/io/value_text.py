"""A Dataset's values as text, for the writers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import IO, TypeAlias

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.columns import class_option
from wekarank.data.dataset import Dataset, weight_losses
from wekarank.data.dates import EXACT_DATE_FORMAT, date_pattern
from wekarank.support.arrays import slices
from wekarank.support.errors import InputError, shown

Speller: TypeAlias = Callable[[float], str]

_BLOCK_CELLS = 2**17
_CHUNK_CHARACTERS = 2**18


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
    for part in slices(data.n_rows, _BLOCK_CELLS // max(1, data.n_attributes)):
        block = data.values[part]
        for row in (block.toarray() if data.is_sparse else block).tolist():
            yield [text(value) for text, value in zip(spell, row, strict=True)]


def with_fitting_patterns(data: Dataset, choices: Sequence[str] = ()) -> Dataset:
    """Each date gets the first choice that holds its values: by default, its own if that does."""

    def fitted(index: int, attribute: Attribute) -> Attribute:
        if attribute.kind != "date":
            return attribute
        column = data.column(index)
        dates = np.unique(column[~np.isnan(column)]).tolist()
        patterns = choices or (attribute.date_format or "", EXACT_DATE_FORMAT)
        # Without its zone, a date would later pass for the clock time of the training data's.
        for pattern in [EXACT_DATE_FORMAT] if attribute.zone not in (None, "UTC") else patterns:
            try:
                if all(map(date_pattern(pattern).keeps, dates)):
                    return replace(attribute, date_format=pattern)
            except ValueError:
                continue  # A pattern that Weka or the user set may be one that we cannot write.
        raise InputError(
            f"{shown(attribute.name)} has dates outside the years 1 to 9999, which cannot be "
            "written. A date is in milliseconds since 1970.",
            data.source,
        )

    attributes = tuple(fitted(index, attribute) for index, attribute in enumerate(data.attributes))
    return data if attributes == data.attributes else replace(data, attributes=attributes)


def write_lines(lines: Iterator[str], stream: IO[bytes]) -> None:
    held, size = [], 0
    for line in lines:
        held.append(line)
        size += len(line)
        if size > _CHUNK_CHARACTERS:
            stream.write("".join(held).encode(errors="backslashreplace"))
            held, size = [], 0
    stream.write("".join(held).encode(errors="backslashreplace"))


def class_losses(data: Dataset) -> list[str]:
    """For a format in which the class is the last attribute."""
    if data.class_index in (None, data.n_attributes - 1):
        return []
    name = data.class_attribute.name
    return [
        f"the file does not say that {shown(name)} is the class. Read it with {class_option(name)}."
    ]


def class_and_weight_losses(data: Dataset, format_name: str) -> list[str]:
    """For a format that holds a plain grid of values."""
    losses = class_losses(data)
    losses += weight_losses(data, format_name)
    if data.is_sparse:
        losses.append(f"{format_name} has no sparse rows, so every zero is written out.")
    return losses
