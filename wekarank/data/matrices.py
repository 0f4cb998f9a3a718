"""Columns and rows of a matrix that may be dense or sparse. Sparse stays sparse."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.support.arrays import Floats, Matrix


def sealed(fresh: Matrix) -> Matrix:
    """Mark an array that nobody else holds, so that a Dataset need not copy it."""
    if isinstance(fresh, np.ndarray):
        fresh.flags.writeable = False
    return fresh


def by_column(values: Matrix) -> Matrix:
    """The matrix in a form from which `column_of` is quick."""
    return values if isinstance(values, np.ndarray) else values.tocsc()


def column_of(values: Matrix, index: int) -> Floats:
    if isinstance(values, np.ndarray):
        return values[:, index]
    if values.format != "csc":
        return np.asarray(values[:, [index]].toarray()[:, 0])
    stored = slice(values.indptr[index], values.indptr[index + 1])
    column = np.zeros(values.shape[0])
    column[values.indices[stored]] = values.data[stored]
    return column


def with_column(values: Matrix, column: Floats) -> Matrix:
    if isinstance(values, np.ndarray):
        return sealed(np.column_stack([values, column]))

    from scipy import sparse

    return sparse.hstack([values, sparse.csr_array(column[:, None])], format="csr")


def assemble(values: Matrix, positions: Sequence[int], recoded: Mapping[int, Floats]) -> Matrix:
    """The columns at ``positions``, with ``recoded`` in the place of some."""
    if isinstance(values, np.ndarray):
        result = values.take(positions, axis=1)
        for index, column in recoded.items():
            result[:, index] = column
        return sealed(result)

    from scipy import sparse

    order = np.array(positions)
    order[list(recoded)] = values.shape[1] + np.arange(len(recoded))
    extra = [sparse.csc_array(column[:, None]) for column in recoded.values()]
    return sparse.hstack([values.tocsc(), *extra], format="csc")[:, order]


def stack(parts: Iterable[Matrix], width: int, n_parts: int) -> Matrix:
    """About ``n_parts`` runs of rows as one. Dense runs are copied as they come, not held twice."""
    values, n_rows = np.empty((0, width)), 0
    rest: list[Matrix] = []
    for part in parts:
        if rest or not isinstance(part, np.ndarray):
            rest.append(part)
            continue
        end = n_rows + len(part)
        if not n_rows:
            # Room that is never written takes no memory.
            values = np.empty((end * n_parts, width))
        elif end > len(values):
            values.resize((end + end // 8, width), refcheck=False)
        values[n_rows:end], n_rows = part, end
    values.resize((n_rows, width), refcheck=False)
    if not rest:
        return values

    from scipy import sparse

    matrix = sparse.vstack([sparse.csr_array(part) for part in (values, *rest)], format="csr")
    matrix.sort_indices()
    matrix.eliminate_zeros()
    matrix.data.flags.writeable = False
    return matrix


def sparse_entries(
    values: Matrix, attributes: Sequence[Attribute]
) -> Iterator[list[tuple[int, float]]]:
    """Each CSR row's columns and values. A string has no zero, so it is never left out."""
    zeros = {at: 0.0 for at, attribute in enumerate(attributes) if attribute.kind == "string"}
    for start, end in pairwise(values.indptr.tolist()):
        columns, stored = values.indices[start:end].tolist(), values.data[start:end].tolist()
        yield sorted((zeros | dict(zip(columns, stored, strict=True))).items())
