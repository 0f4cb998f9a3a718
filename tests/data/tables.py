"""Small tables, and ways to compare them, for the tests of reading and writing."""

import re
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from tests.helpers import ROOT
from wekarank import Attribute, Dataset

FIXTURES = Path(__file__).with_name("fixtures")
HEADER = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"
BUNDLED = {path.stem: path for path in sorted((ROOT / "arff").glob("*.arff"))}
#: The manual says that files of 4 MB and more are read in another way.
LARGE = 4_100_000


def large_arff(text):
    """The same rows on the same lines, made large by a comment on the first line."""
    content = text if isinstance(text, bytes) else text.encode()
    end = re.search(rb"[\r\n]", content).start()
    return content[:end] + b" %" + b" " * LARGE + content[end:]


def large_csv(lines, separator=","):
    """The same rows, made large by a second column, ``bulk``, which is for ``ignore``."""
    bulk = ["bulk", *["b" * (LARGE // (len(lines) - 1))] * (len(lines) - 1)]
    rows = (
        line.replace(separator, separator + cell + separator, 1)
        for line, cell in zip(lines, bulk, strict=True)
    )
    return "\n".join(rows) + "\n"


def rows_of(data):
    """Labels as text, other values as floats, and None for missing."""

    def cell(attribute, value):
        if np.isnan(value):
            return None
        return attribute.labels[int(value)] if attribute.has_labels else value

    return [list(map(cell, data.attributes, row)) for row in data.dense().tolist()]


def assert_same(found, expected):
    """The same table, whatever the order of a string attribute's own table."""

    def declared(data):
        return [(a.name, a.kind, a.labels if a.kind == "nominal" else ()) for a in data.attributes]

    assert declared(found) == declared(expected)
    assert rows_of(found) == rows_of(expected)
    assert found.weights.tolist() == expected.weights.tolist()
    assert found.is_sparse == expected.is_sparse


@contextmanager
def messages():
    """The texts of the warnings and notes given in the block, once it has ended."""
    texts = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield texts
    texts += [str(warning.message) for warning in caught]


texts = st.one_of(
    st.sampled_from(["?", "", "%", "@data", "{1}", "a b", "\\n", "=1+1", "-", "\ufeff", "\x1a"]),
    st.text("ab1 ,'\"\\{}%?@\t\n\r\0\x1e\x7f\x85\xa0é\u2028語🌳", max_size=4),
)
doubles = st.floats(allow_nan=False, allow_infinity=False)
# From the year 1 to 9999.
instants = st.integers(-62_135_500_000_000, 253_402_200_000_000).map(float)


@st.composite
def datasets(draw):
    """Any table: every kind of attribute, awkward text, missing values, weights, sparse or not."""
    n_rows = draw(st.integers(1, 5))
    attributes, columns = [], []
    for name in draw(st.lists(texts, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(["numeric", "nominal", "string", "date"]))
        if kind in ("nominal", "string"):
            labels = draw(st.lists(texts, min_size=1, max_size=4, unique=True))
            attributes.append(Attribute(name, kind, labels))
            values = st.integers(0, len(labels) - 1)
        else:
            pattern = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" if kind == "date" else None
            attributes.append(Attribute(name, kind, date_format=pattern))
            values = instants if kind == "date" else doubles
        cells = st.one_of(values, st.sampled_from([0, np.nan]))
        columns.append(draw(st.lists(cells, min_size=n_rows, max_size=n_rows)))
    matrix = np.array(columns, dtype=float).T
    weight = st.one_of(st.just(1.0), st.floats(0, 1e300))
    weights = draw(st.lists(weight, min_size=n_rows, max_size=n_rows))
    matrix = sparse.csr_array(matrix) if draw(st.booleans()) else matrix
    return Dataset(matrix, attributes, len(attributes) - 1, np.array(weights), draw(texts) or "r")
