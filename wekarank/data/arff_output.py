"""ARFF text, by liac-arff's encoder with what it lacks: dates, weights and Weka's quoting."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import arff

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.spelling import Speller, dense_rows, sparse_entries, spellers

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


def arff_lines(data: Dataset) -> Iterator[str]:
    declared = [(name, "STRING") for name in data.names]
    header = {"relation": data.relation or "data", "attributes": declared}
    yield _Encoder(data.attributes).encode(header).removesuffix("@DATA\n") + "@data\n"
    spell = spellers(data.attributes, quoted, missing="?")
    rows = _sparse_rows(data, spell) if data.is_sparse else map(",".join, dense_rows(data, spell))
    for row, weight in zip(rows, data.weights.tolist(), strict=True):
        yield f"{row}\n" if weight == 1 else f"{row},{{{weight!r}}}\n"


def _sparse_rows(data: Dataset, spell: Sequence[Speller]) -> Iterator[str]:
    for entries in sparse_entries(data):
        yield "{" + ",".join([f"{at} {spell[at](value)}" for at, value in entries]) + "}"
