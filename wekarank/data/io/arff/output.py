"""ARFF text. liac-arff escapes the strings, but its encoder has no dates or weights."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

import arff

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io.value_text import (
    Speller,
    class_losses,
    dense_rows,
    spellers,
    with_fitting_patterns,
    write_lines,
)
from wekarank.data.matrices import sparse_entries

# liac-arff leaves these bare, and Weka then reads a missing value, a sparse row or a keyword.
_ALSO_QUOTED = re.compile(r"[{}\x1a\x1b]|^[?]?$|^[@\ufeff]")


def quoted(text: str) -> str:
    encoded: str = arff.encode_string(text)
    return f"'{text}'" if encoded == text and _ALSO_QUOTED.search(text) else encoded


def write(data: Dataset, stream: IO[bytes]) -> Sequence[str]:
    write_lines(arff_lines(with_fitting_patterns(data)), stream)
    return class_losses(data)


def arff_lines(data: Dataset) -> Iterator[str]:
    yield f"@relation {quoted(data.relation or 'data')}\n\n"
    for attribute in data.attributes:
        weighted = "" if attribute.weight == 1 else f" {{{float(attribute.weight)!r}}}"
        yield f"@attribute {quoted(attribute.name)} {_declared(attribute)}{weighted}\n"
    yield "\n@data\n"
    spell = spellers(data.attributes, quoted, missing="?")
    rows = _sparse_rows(data, spell) if data.is_sparse else map(",".join, dense_rows(data, spell))
    for row, weight in zip(rows, data.weights.tolist(), strict=True):
        yield f"{row}\n" if weight == 1 else f"{row},{{{weight!r}}}\n"


def _declared(attribute: Attribute) -> str:
    if attribute.kind == "nominal":
        return "{" + ",".join(map(quoted, attribute.labels)) + "}"
    if attribute.kind == "date":
        return f"date {quoted(attribute.date_format or '')}"
    return attribute.kind


def _sparse_rows(data: Dataset, spell: Sequence[Speller]) -> Iterator[str]:
    for entries in sparse_entries(data.values, data.attributes):
        yield "{" + ",".join([f"{at} {spell[at](value)}" for at, value in entries]) + "}"
