"""ARFF text, by liac-arff's encoder with what it lacks: dates, weights and Weka's quoting."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import arff

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.dates import EXACT_DATE_FORMAT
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


class _Encoder(arff.ArffEncoder):  # type: ignore[misc]
    """Declares wekarank's attributes. The rows are spelled apart, since they carry weights."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._by_name = {attribute.name: attribute for attribute in attributes}

    def _encode_relation(self, name: str) -> str:
        return f"@relation {quoted(name)}"

    def _encode_attribute(self, name: str, type_: Any) -> str:
        attribute = self._by_name[name]
        declared: str = attribute.kind
        if attribute.kind == "nominal":
            declared = "{" + ",".join(map(quoted, attribute.labels)) + "}"
        elif attribute.kind == "date":
            declared = f"date {quoted(attribute.date_format or '')}"
        return f"@attribute {quoted(name)} {declared}"


def write(data: Dataset, stream: IO[bytes]) -> Sequence[str]:
    write_lines(
        arff_lines(with_fitting_patterns(data, lambda own: (own, EXACT_DATE_FORMAT))), stream
    )
    return class_losses(data)


def arff_lines(data: Dataset) -> Iterator[str]:
    declared = [(name, "STRING") for name in data.names]
    header = {"relation": data.relation or "data", "attributes": declared}
    yield _Encoder(data.attributes).encode(header).removesuffix("@DATA\n") + "@data\n"
    spell = spellers(data.attributes, quoted, missing="?")
    rows = _sparse_rows(data, spell) if data.is_sparse else map(",".join, dense_rows(data, spell))
    for row, weight in zip(rows, data.weights.tolist(), strict=True):
        yield f"{row}\n" if weight == 1 else f"{row},{{{weight!r}}}\n"


def _sparse_rows(data: Dataset, spell: Sequence[Speller]) -> Iterator[str]:
    # A string has no zero, so it cannot be left out.
    strings = (at for at, attribute in enumerate(data.attributes) if attribute.kind == "string")
    for entries in sparse_entries(data.values, always=strings):
        yield "{" + ",".join([f"{at} {spell[at](value)}" for at, value in entries]) + "}"
