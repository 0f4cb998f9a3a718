"""Data for the bireduct tests, and the package's internals in terms of rows."""

import numpy as np
from hypothesis import strategies as st

from wekarank import Attribute, Dataset
from wekarank.bireduct._distances import LabelledRows
from wekarank.bireduct._subsets import Coverage

SIMILARITIES = ("sim1", "sim2", "sim3")
KINDS = ("real", "few", "binary", "nominal", "many_labels", "constant", "offset", "outlier")

WORKED_EXAMPLE = Dataset(
    np.array(
        [[4, 2, 0, 0], [2, 1, 0, 0], [2, 4, 1, 0], [1, 0, 0, 1], [3, 0, 0, 1], [0, np.nan, 1, 1]]
    ),
    (
        Attribute("p"),
        Attribute("q"),
        Attribute.nominal("s", "ab"),
        Attribute.nominal("class", ["yes", "no"]),
    ),
    3,
)


def numeric_table(rows, classes, labels="abc"):
    values = np.column_stack([np.array(rows, dtype=float), classes])
    features = [Attribute(f"x{j}") for j in range(values.shape[1] - 1)]
    return Dataset(values, (*features, Attribute.nominal("class", labels)), len(features))


def simulated(n_rows, kinds, n_classes=3, missing=0.0, seed=0):
    """Columns of the given kinds that lean on the class, with some rows repeated."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.r_[0, 1, random.integers(n_classes, size=n_rows - 2)])
    columns, attributes = [], []
    for j, kind in enumerate(kinds):
        signal = random.normal(size=n_rows) + random.normal(size=n_classes)[y]
        labels = {"nominal": 3, "many_labels": 150}.get(kind)
        column = {
            "real": signal,
            "few": signal.round(),
            "binary": (signal > 0) * 7.0,
            "nominal": signal.round() % 3,
            "many_labels": (signal * 30).round() % 150,
            "constant": np.full(n_rows, 0.1),
            "offset": 1.7e12 + (signal * 1000).round(),
            "outlier": np.r_[1e4, signal[1:]],
        }[kind]
        columns.append(np.where(random.random(n_rows) < missing, np.nan, column))
        name = f"x{j}"
        attributes.append(
            Attribute.nominal(name, map(str, range(labels))) if labels else Attribute(name)
        )
    values = np.column_stack(columns)
    values[random.integers(n_rows, size=n_rows // 10)] = values[: n_rows // 10]
    target = Attribute.nominal("class", map(str, range(n_classes)))
    return Dataset(np.column_stack([values, y]), (*attributes, target), len(kinds))


def tables(max_rows=30, kinds=KINDS):
    return st.builds(
        simulated,
        st.integers(2, max_rows),
        st.lists(st.sampled_from(kinds), min_size=1, max_size=6),
        st.integers(2, 5),
        st.sampled_from([0, 0, 0.1, 0.5]),
        st.integers(0, 10**6),
    )


class Engine:
    """The fast path, with the same questions and answers as `BruteForce`."""

    def __init__(self, data, similarity):
        self.table = LabelledRows(data, np.arange(data.n_rows), similarity)
        self.coverage = Coverage(self.table)

    def mask(self, features):
        return np.isin(np.arange(self.table.n_features), list(features))

    def conflicts(self, features):
        everything = slice(0, len(self.table.classes))
        matrix = self.coverage.conflicts(self.mask(features)).tile(everything, everything)
        positions = np.argsort(self.table.rows)
        assert matrix.sum() == matrix[np.ix_(positions, positions)].sum(), "padding conflicts"
        return matrix[np.ix_(positions, positions)]

    def cover(self, features):
        return self.rows(self.coverage.rows(self.mask(features)))

    def rows(self, kept):
        return sorted(self.table.rows[kept].tolist())
