"""LIBSVM's and SVMlight's rows of ``label index:value ...``, read by scikit-learn."""

import io
import re
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute, numbers_as_labels
from wekarank.data.dataset import Dataset
from wekarank.data.io import limits
from wekarank.data.io.table import Hints
from wekarank.data.io.text_source import Source
from wekarank.data.matrices import with_column
from wekarank.data.numerals import are_whole, label_text
from wekarank.support.arrays import Floats
from wekarank.support.errors import shown

#: Any value will do, and any class before a decimal, so that reading names what is wrong with it.
_ROW = re.compile(
    r"(?:[\d.,eE+-]++|[^\s:]++(?=.*:\d*\.))(?:[ \t]+qid:\d+)?"
    r"((?:[ \t]++\d++:(?!\d+[ap]m)[^\s:,;|]*+)*+)"
)
_FEATURE = re.compile(r"att_(\d{1,7})")


def recognises(source: Source) -> bool:
    """Times such as ``1 10:30`` have the same shape, so some row must have two entries."""
    lines = (line.partition("#")[0].strip() for line in source.text.head().split("\n")[:20])
    rows = [_ROW.fullmatch(line) for line in lines if line]
    entries = [row[1].count(":") for row in rows if row]
    return max(entries, default=0) > 1 and rows[0] is not None and 2 * len(entries) > len(rows)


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
        raise source.error(limits.TOO_MANY_ATTRIBUTES)
    features.resize(len(targets), width)
    target, targets = _class_column(targets, text)
    attributes = (*(Attribute(f"att_{index}") for index in range(first, width)), target)
    values = with_column(features[:, first:], targets)
    return Dataset(values, attributes, width - first, relation=source.stem, source=source.name)


def _load(text: str) -> Any:
    from sklearn.datasets import load_svmlight_file

    features, targets = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    if np.isinf(features.data).any() or np.isinf(targets).any():
        raise ValueError("not finite")
    return features, targets


def _class_column(targets: Floats, text: str) -> tuple[Attribute, Floats]:
    if not are_whole(targets):
        return Attribute("class"), targets
    if not (np.abs(targets) >= 2**53).any():
        return numbers_as_labels("class", targets)
    # From 2**53 on, neighbours share a double, so the text has to tell them apart.
    words = re.findall(r"(?m)^[^\S\n]*+([^\s#]+)", text)
    numbers = [int(word) if word.lstrip("+-").isdecimal() else float(word) for word in words]
    distinct = sorted({number for number in numbers if number == number})
    codes = {number: float(code) for code, number in enumerate(distinct)}
    target = Attribute.nominal("class", map(label_text, distinct))
    return target, np.array([codes.get(each, np.nan) for each in numbers])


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
        "index:value with rising indices and finite values, as in '2 1:0.5 3:7'. "
        "Correct it. If this is another kind of table, put a row of names above it.",
        low + 1,
    )
