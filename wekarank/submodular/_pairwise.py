"""Functions of the similarities between items."""

import numpy as np

from wekarank.submodular._objective import Objective, rows_per_block
from wekarank.submodular._similarity import Similarity, blocks, stored_if_small
from wekarank.support.arrays import Floats, Ints, Matrix, slices
from wekarank.support.errors import InputError

#: Saturated coverage stops rewarding a point at this share of its total similarity.
SATURATION = 0.1

#: Log-determinant's factor takes 2 GB at this size.
MOST_FACTOR_VALUES = 250_000_000

#: A matrix product is fastest with about this many items at a time.
_ESTIMATED_TOGETHER = 256
_BLOCK_ROWS = 32


class _RowScan(Objective):
    """A gain reads the item's whole row of similarities against one value for each point."""

    def __init__(self, similarity: Similarity, state: Floats) -> None:
        self._similarity = similarity
        self.state = state
        self.slack = 2 * similarity.n * similarity.error
        self.chunk = _ESTIMATED_TOGETHER if self.slack else max(8, rows_per_block(similarity.n))

    def _rough_sums(self, items: Ints, combine: np.ufunc) -> Floats:
        sums = np.zeros(len(items))
        for points in slices(self._similarity.n, rows_per_block(2 * len(items))):
            tile = self._similarity.rough(items, points)
            sums += combine(tile, self.state[points], out=tile).sum(axis=1)
        return sums


class FacilityLocation(_RowScan):
    """Σ_v max_i s_iv. The state is each point's best similarity."""

    def __init__(self, similarity: Similarity) -> None:
        super().__init__(similarity, np.zeros(similarity.n))

    def gains(self, items: Ints) -> Floats:
        rows = self._similarity.rows(items)
        rows -= self.state
        return np.asarray(np.maximum(rows, 0, out=rows).sum(axis=1))

    def estimates(self, items: Ints) -> Floats:
        if not self.slack:
            return self.gains(items)
        return self._rough_sums(items, np.maximum) - float(self.state.sum())

    def add(self, item: int) -> None:
        np.maximum(self.state, self._similarity.row(item), out=self.state)


class SaturatedCoverage(_RowScan):
    """Σ_v min(Σ_i s_iv, 0.1·Σ_u s_uv). The state is what each point still lacks."""

    def __init__(self, similarity: Similarity) -> None:
        super().__init__(stored_if_small(similarity), SATURATION * similarity.totals())

    def gains(self, items: Ints) -> Floats:
        rows = self._similarity.rows(items)
        return np.asarray(np.minimum(rows, self.state, out=rows).sum(axis=1))

    def estimates(self, items: Ints) -> Floats:
        return self._rough_sums(items, np.minimum) if self.slack else self.gains(items)

    def add(self, item: int) -> None:
        np.maximum(self.state - self._similarity.row(item), 0, out=self.state)


class GraphCut(Objective):
    """α·Σ_i Σ_v s_iv − Σ_ij s_ij, which at α = 0 is sum redundancy. The state is the gains."""

    monotone = False
    pool = 1024

    def __init__(self, similarity: Similarity, alpha: float) -> None:
        self._similarity = similarity
        reward = alpha * similarity.totals() if alpha else np.zeros(similarity.n)
        self.state = reward - similarity.diagonal()

    def gains(self, items: Ints) -> Floats:
        return self.state[items]

    def add(self, item: int) -> None:
        self.state -= 2 * self._similarity.row(item)


class Herding(Objective):
    """2·mean(s_iv) − mean(s_ij), over i and j in S and every point v (Chen and others, 2010).

    It is a constant minus the squared maximum mean discrepancy, so it is greatest where S is
    spread as all the points are. Not submodular. The state is each item's Σ_j s_ij.
    """

    monotone = False

    def __init__(self, similarity: Similarity) -> None:
        self._similarity = similarity
        self._means = similarity.totals() / similarity.n
        self._diagonal = similarity.diagonal()
        self.state = np.zeros(similarity.n)
        self._size, self._mean_sum, self._pair_sum = 0, 0.0, 0.0

    def gains(self, items: Ints) -> Floats:
        size = self._size
        before = (2 * self._mean_sum - self._pair_sum / size) / size if size else 0
        pairs = self._pair_sum + 2 * self.state[items] + self._diagonal[items]
        after = (2 * (self._mean_sum + self._means[items]) - pairs / (size + 1)) / (size + 1)
        return after - before

    def add(self, item: int) -> None:
        self._size += 1
        self._mean_sum += self._means[item]
        self._pair_sum += 2 * self.state[item] + self._diagonal[item]
        self.state += self._similarity.row(item)


class LogDeterminant(Objective):
    """ln det(I + α·s_SS), by a Cholesky factor that grows a row with each pick.

    The state is what remains of each item's α·s_ii once S has explained what it can.
    """

    pool = 1024

    def __init__(self, similarity: Similarity, alpha: float) -> None:
        self._similarity, self._alpha = similarity, alpha
        self.state = alpha * similarity.diagonal()
        self._rounding = 1e-9 * self.state.max()
        # In blocks that never change, so that copies can share them.
        self._factor: tuple[Floats, ...] = (np.empty((0, similarity.n)),)

    def gains(self, items: Ints) -> Floats:
        return np.log1p(np.maximum(self.state[items], 0))

    def add(self, item: int) -> None:
        size = sum(map(len, self._factor))
        if (size + 1) * len(self.state) > MOST_FACTOR_VALUES:
            raise InputError(
                f"log-determinant stores a number for each pick and item, and at most "
                f"{MOST_FACTOR_VALUES:,}. Ask for {size:,} or fewer, or use herding."
            )
        row = self._alpha * self._similarity.row(item)
        for block in self._factor:
            # A matrix product's last bits would depend on the number of threads.
            row -= np.einsum("i,ij->j", block[:, item], block)
        row /= np.sqrt(1 + max(self.state[item], 0))
        *full, last = self._factor
        grown = (np.vstack([last, row]),) if len(last) < _BLOCK_ROWS else (last, row[None])
        self._factor = (*full, *grown)
        self.state -= row * row
        self.state[item] = np.inf  # It is never asked about again.
        if self.state.min() < -self._rounding:
            raise InputError(
                "log-determinant needs a similarity matrix with no negative eigenvalue, and this "
                "one has some. Use the gaussian, cosine or correlation similarity."
            )


def neighbor_graph(similarity: Similarity, count: int, *, rebase: bool) -> Matrix:
    """Candidates × points in CSR form, where each point keeps its ``count`` best candidates.

    A point is a candidate for itself, and equal similarities go to the lowest index. ``rebase``
    measures from the least kept similarity, which is the largest kept distance.
    """
    from scipy import sparse

    n = similarity.n
    count = min(count, n)
    candidates = np.empty((n, count), dtype=np.int32)
    values = np.empty((n, count))
    for block in blocks(n, at_least=16):
        for point, row in zip(block, similarity.rough(block), strict=True):
            floor = np.partition(row, -count)[-count] - 2 * similarity.error
            near = np.flatnonzero(row >= floor)
            exact = similarity.between(point, near) if similarity.error else row[near]
            best = np.argsort(-exact, kind="stable")[:count]
            candidates[point], values[point] = near[best], exact[best]
    if rebase:
        values -= values.min()
    starts = np.arange(0, n * count + 1, count)
    graph = sparse.csc_array((values.ravel(), candidates.ravel(), starts), shape=(n, n)).tocsr()
    graph.eliminate_zeros()
    return graph
