"""What columns tell about the class: jointly, in pairs, or one at a time."""

import numpy as np

from wekarank.submodular._entry_sums import entry_positions
from wekarank.submodular._greedy import PickCount, best_first
from wekarank.submodular._inputs import Items
from wekarank.submodular._objective import Objective, in_chunks, rows_per_block
from wekarank.submodular._similarity import measure
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.run import report_progress

#: Fewer bits than this are rounding noise.
NO_INFORMATION = 1e-12

#: Two-phase drops a column whose absolute Pearson correlation with a kept one exceeds this.
MAX_CORRELATION = 0.8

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

    changing = ()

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


class _Partition:
    """Rows grouped by equal keys."""

    def __init__(self, keys: Ints) -> None:
        _, self.of_row, self.sizes = np.unique(keys, return_inverse=True, return_counts=True)


class _FromPairs(Objective):
    """Judges a column beside one chosen column at a time.

    A pair fills few cells, so its estimate holds where that of all columns jointly saturates.
    """

    def __init__(self, joint: MutualInformation, n_items: int) -> None:
        self._joint, self._items = joint, np.arange(n_items)
        self._alone = in_chunks(joint.gains, self._items, joint.chunk)

    def _given(self, item: int) -> Floats:
        """I(class; column | item), for every column."""
        joint = self._joint.copy()
        joint.add(item)
        return in_chunks(joint.gains, self._items, joint.chunk)


class PairInformation(_FromPairs):
    """JMI (Yang and Moody, 1999): Σ I(class; i, j) over the pairs in S, divided by |S| − 1.

    The divisor changes no pick. It makes F the joint information of one or two columns, and of
    any number whose information simply adds up. The state is each column's Σ_j I(class; it, j).
    """

    monotone = False

    def __init__(self, joint: MutualInformation, n_items: int) -> None:
        super().__init__(joint, n_items)
        self.state = np.zeros(n_items)
        self._size, self._pair_sum, self._value = 0, 0.0, 0.0

    def gains(self, items: Ints) -> Floats:
        if not self._size:
            return self._alone[items]
        return (self._pair_sum + self.state[items]) / self._size - self._value

    def add(self, item: int) -> None:
        self._value += self.gains(np.array([item]))[0]
        self._pair_sum += self.state[item]
        self._size += 1
        self.state += self._alone[item] + self._given(item)


class LeastInformation(_FromPairs):
    """CMIM (Fleuret, 2004): a column gains the least that it tells, alone or given one of S.

    The state is the gains. They never grow, but their sum depends on the order of the picks.
    """

    def __init__(self, joint: MutualInformation, n_items: int) -> None:
        super().__init__(joint, n_items)
        self.state = self._alone.copy()

    def gains(self, items: Ints) -> Floats:
        return self.state[items]

    def add(self, item: int) -> None:
        np.minimum(self.state, self._given(item), out=self.state)


def two_phase(
    items: Items, information: Floats, threshold: float, initial: Ints, k: int, count: PickCount
) -> Ints:
    """Up to ``k`` informative columns, best first, none of them much like an earlier one.

    After Attigeri, Pai and Pai (2019), one column at a time.
    Two groups of columns are alike if any of their members are.
    """
    squared_correlation = measure(items.matrix, "correlation")
    starts = np.arange(items.count + 1) if items.group_starts is None else items.group_starts
    owners = np.repeat(np.arange(items.count), np.diff(starts))
    available = information > threshold

    def keep(item: int) -> None:
        available[item] = False
        for member in range(starts[item], starts[item + 1]):
            report_progress(count.done, k)
            # The margin keeps a correlation of exactly 0.8 from exceeding it by rounding.
            alike = squared_correlation.row(member) > MAX_CORRELATION**2 + 1e-12
            available[owners[alike]] = False

    for item in initial:
        keep(item)
    picks: list[int] = []
    for item in best_first(information):
        if available[item] and len(picks) < k:
            keep(item)
            picks.append(item)
            count.advance()
    return np.array(picks, dtype=np.intp)
