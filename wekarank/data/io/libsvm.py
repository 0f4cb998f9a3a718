"""LIBSVM's and SVMlight's rows of ``label index:value ...``, read by scikit-learn."""

import io
import re
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io import limits
from wekarank.data.io.settings import Hints
from wekarank.data.io.text_source import Source
from wekarank.data.matrices import with_column
from wekarank.data.numerals import are_whole, numbers_as_labels
from wekarank.support.errors import note, shown

_ROW = re.compile(r"[-+]?[\d.,eE+-]++(?:[ \t]+qid:\d+)?((?:[ \t]++\d++:[-+.\deE]++)*+)")
_FEATURE = re.compile(r"att_(\d{1,7})")


def recognises(source: Source) -> bool:
    """Times such as ``1 10:30`` have the same shape, so some row must have two entries."""
    lines = (line.partition("#")[0].strip() for line in source.text.head().split("\n")[:20])
    rows = [_ROW.fullmatch(line) for line in lines if line]
    return all(rows) and any(row and row[1].count(":") > 1 for row in rows)


def read(source: Source, hints: Hints) -> Dataset:
    """The attributes are named as Weka names them. Whole numbers in the class are labels."""
    text = "".join(block for _, block in source.text.blocks())
    try:
        features, targets = _load(text)
    except (ValueError, OverflowError):
        raise _fault(source, text) from None
    if not len(targets):
        raise source.error("this file is empty, so there are no rows.")
    # Another file of the same data may end before the last feature, or lack the 0th.
    wanted = [int(found[1]) for name in hints.names if (found := _FEATURE.fullmatch(name))]
    first = 0 if 0 in wanted or (features.indices == 0).any() else 1
    width = max([features.shape[1], *(index + 1 for index in wanted)])
    if width > limits.MAX_ATTRIBUTES:
        raise source.error(
            f"there are more attributes than the limit of {limits.MAX_ATTRIBUTES:,}."
        )
    features.resize(len(targets), width)
    if re.search(r"\sqid:", text):
        note(f"{source.name}: left out the query ids.")
    target = Attribute("class")
    if are_whole(targets):
        labels, targets = numbers_as_labels(targets)
        target = Attribute.nominal("class", labels)
    attributes = (*(Attribute(f"att_{index}") for index in range(first, width)), target)
    values = with_column(features[:, first:], targets)
    return Dataset(values, attributes, width - first, relation=source.stem, source=source.name)


def _load(text: str) -> Any:
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(io.BytesIO(text.encode()), dtype=np.float64, zero_based=True)


def _fault(source: Source, text: str) -> Exception:
    """scikit-learn names no line, so the first bad one is found by halving."""
    lines = text.split("\n")
    low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            _load("\n".join(lines[low:middle]))
            low = middle
        except (ValueError, OverflowError):
            high = middle
    return source.error(
        f"{shown(lines[low])} is not a row of LIBSVM: one number for the class, and then "
        "index:value with rising indices, as in: 2 1:0.5 3:7",
        low + 1,
    )
