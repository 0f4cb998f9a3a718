"""Mutual information between the class and the chosen columns taken jointly."""

import copy
from typing import Self

import numpy as np

from wekarank.submodular._coverage import entry_positions
from wekarank.submodular._objective import Objective, rows_per_block
from wekarank.support.arrays import Floats, Ints, Matrix

#: Fewer bits than this are rounding noise.
NO_INFORMATION = 1e-12

_BINS = 5


def discretize(columns: Matrix) -> Matrix:
    """Whole-number codes in CSR form: presence if ``columns`` is sparse, else quantile bins.

    Each row of ``columns`` is one column of the data.
    """
    from scipy import sparse

    if isinstance(columns, np.ndarray):
        return sparse.csr_array(np.array([quantile_bins(column) for column in columns]))
    return (columns != 0).astype(np.int32)


def quantile_bins(values: Floats) -> Ints:
    """Five bins, closed on the right. Five or fewer distinct values get a bin each."""
    distinct = np.unique(values)
    if len(distinct) <= _BINS:
        return np.searchsorted(distinct, values)
    edges = np.quantile(values, np.arange(1, _BINS) / _BINS)
    # Where most values are the greatest, an edge there would put everything in one bin.
    return np.searchsorted(np.minimum(edges, distinct[-2]), values)


class MutualInformation(Objective):
    """I(class; S) in bits. Not submodular: a column can gain more after another is chosen.

    The chosen columns split the rows into cells, and n·H(class | S) is Σ c·log2(c) over the
    cells' sizes minus that sum over their class counts. ``codes`` is columns × rows in CSR form,
    so only the rows that a column moves out of their cell are visited.
    """

    def __init__(self, codes: Matrix, y: Ints) -> None:
        self._starts = codes.indptr.astype(np.intp)
        self._rows = codes.indices.astype(np.intp)
        self._codes = codes.data.astype(np.intp)
        self._n_codes = int(self._codes.max(initial=0)) + 1
        self._y = y
        self.chunk = min(2**14, rows_per_block(codes.nnz / codes.shape[0]))
        # In fixed point a sum does not depend on its order, so equal tables tie exactly.
        counts = np.arange(len(y) + 1)
        terms = counts * np.log2(np.maximum(counts, 1))
        scale = 2.0 ** (60 - int(terms[-1] + 1).bit_length())
        self._terms = np.rint(terms * scale).astype(np.int64)
        self._bit = scale * len(y)
        self._set_cells(np.zeros(len(y), dtype=np.intp))

    def _set_cells(self, keys: Ints) -> None:
        self._cells = _Partition(keys)
        self._by_class = _Partition(self._cells.of_row * (self._y.max() + 1) + self._y)
        # A cell of one class has nothing left to tell.
        self._open = (
            self._cells.sizes[self._cells.of_row] > self._by_class.sizes[self._by_class.of_row]
        )

    def gains(self, items: Ints) -> Floats:
        positions, lengths = entry_positions(self._starts, items)
        counts = self._open[self._rows[positions]]
        if not counts.any():
            return np.zeros(len(items))
        owners = np.repeat(np.arange(len(items)), lengths)[counts]
        rows, codes = self._rows[positions[counts]], self._codes[positions[counts]]
        by_class, by_cell = (
            self._change(partition, owners, rows, codes, len(items))
            for partition in (self._by_class, self._cells)
        )
        bits = (by_class - by_cell) / self._bit
        return np.where(bits < NO_INFORMATION, 0.0, bits)

    def _change(
        self, partition: "_Partition", owners: Ints, rows: Ints, codes: Ints, n_items: int
    ) -> Ints:
        """For each item, how Σ c·log2(c) changes when its codes split the partition's parts."""
        n_parts = len(partition.sizes)
        pairs = owners * n_parts + partition.of_row[rows]
        pieces, piece_sizes = np.unique(pairs * self._n_codes + codes, return_counts=True)
        pairs = pieces // self._n_codes
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        owners, parts = np.divmod(pairs[firsts], n_parts)
        before = partition.sizes[parts]
        left = before - np.add.reduceat(piece_sizes, firsts)
        after = np.add.reduceat(self._terms[piece_sizes], firsts) + self._terms[left]
        changes = np.zeros(n_items, dtype=np.intp)
        np.add.at(changes, owners, after - self._terms[before])
        return changes

    def add(self, item: int) -> None:
        span = slice(self._starts[item], self._starts[item + 1])
        if self._open[self._rows[span]].any():
            keys = self._cells.of_row * self._n_codes
            keys[self._rows[span]] += self._codes[span]
            self._set_cells(keys)

    def copy(self) -> Self:
        return copy.copy(self)


class _Partition:
    """Rows grouped by equal keys."""

    def __init__(self, keys: Ints) -> None:
        _, self.of_row, self.sizes = np.unique(keys, return_inverse=True, return_counts=True)
