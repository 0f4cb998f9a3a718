"""Functions whose gain is a sum over the item's non-zero entries."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from wekarank.submodular._inputs import as_csr
from wekarank.submodular._objective import Objective, rows_per_block
from wekarank.support.arrays import Floats, Ints, Matrix

# Each is φ(c + x) − φ(c), rearranged. The plain difference cancels digits, and its rounding
# noise can make a gain grow with c, which would let lazy greedy stray from naive greedy.
INCREMENTS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "sqrt": lambda x, c: x / (np.sqrt(c + x) + np.sqrt(c)),
    "log": lambda x, c: np.log1p(x / (1 + c)),
    "sigmoid": lambda x, c: x / ((1 + c) * (1 + c + x)),
}


def entry_positions(starts: Ints, items: Ints) -> tuple[Ints, Ints]:
    """Where these rows' entries lie in a CSR matrix, and how many each row has."""
    first = starts[items]
    lengths = starts[items + 1] - first
    positions = np.repeat(first - (np.cumsum(lengths) - lengths), lengths)
    positions += np.arange(len(positions))
    return positions, lengths


class _EntrySum(Objective):
    """``matrix`` is items × features in CSR form, with sorted, positive entries."""

    pool = 64
    cheap_to_watch = True

    def __init__(self, matrix: Matrix, start: float) -> None:
        n_items, n_features = matrix.shape
        # reduceat cannot sum nothing, so an empty row gets a zero in a spare feature.
        empty = matrix.indptr[1:] == matrix.indptr[:-1]
        gaps = matrix.indptr[:-1][empty]
        self._values = np.insert(matrix.data, gaps, 0.0)
        self._features = np.insert(matrix.indices, gaps, n_features).astype(np.intp)
        self._starts = matrix.indptr + np.concatenate([[0], np.cumsum(empty)])
        self.state = np.append(np.full(n_features, start), 1.0)
        self.chunk = rows_per_block(len(self._values) / n_items)

    @abstractmethod
    def _terms(self, values: Floats, features: Ints) -> Floats:
        """Each entry's share of its item's gain."""

    @abstractmethod
    def _absorbed(self, values: Floats, state: Floats) -> Floats:
        """The features' state once the entries' item is chosen."""

    def gains(self, items: Ints) -> Floats:
        return self._summing(items)()

    def watch(self, items: Ints) -> Callable[[], Floats]:
        return self._summing(items)

    def _summing(self, items: Ints) -> Callable[[], Floats]:
        if len(items) == 1:
            values, features = self._entries(int(items[0]))
            offsets = np.zeros(1, dtype=np.intp)
        else:
            positions, lengths = entry_positions(self._starts, items)
            values, features = self._values[positions], self._features[positions]
            offsets = np.cumsum(lengths) - lengths
        return lambda: np.add.reduceat(self._terms(values, features), offsets)

    def add(self, item: int) -> None:
        values, features = self._entries(item)
        self.state[features] = self._absorbed(values, self.state[features])

    def _entries(self, item: int) -> tuple[Floats, Ints]:
        span = slice(self._starts[item], self._starts[item + 1])
        return self._values[span], self._features[span]


class FeatureBased(_EntrySum):
    """Σ_d w_d·φ(c_d). The state is c, the chosen items' sum."""

    def __init__(self, matrix: Matrix, concave: str, weights: Floats | None) -> None:
        super().__init__(matrix, start=0.0)
        self._increment = INCREMENTS[concave]
        self._weights = None if weights is None else np.append(weights, 0.0)

    def _terms(self, values: Floats, features: Ints) -> Floats:
        terms = self._increment(values, self.state[features])
        return terms if self._weights is None else terms * self._weights[features]

    def _absorbed(self, values: Floats, state: Floats) -> Floats:
        return state + values


class DenseFeatureBased(FeatureBased):
    """Screens a pool with one matrix product, and computes only the leaders' gains.

    Where items share their features, every pick lowers every gain, so old gains bound little. But
    (φ(c + x) − φ(c)) / x is convex in x, and so lies below its chord between a feature's least
    and greatest value. That bounds each term by a fixed mix of the terms at those two values.
    """

    screens = True
    changing = ("state", "_taken")

    def __init__(self, matrix: Floats, concave: str, weights: Floats | None) -> None:
        super().__init__(as_csr(matrix), concave, weights)
        n_items, width = matrix.shape
        high = matrix.max(axis=0)
        high[high == 0] = 1
        low = np.where(matrix > 0, matrix, high).min(axis=0)
        span = np.where(high > low, high - low, np.inf)
        self._ends = np.array([low, high])
        self._mixes = np.empty((n_items, 2 * width))
        self._mixes[:, :width] = np.where(high > low, (high - matrix) / span, 1) * (matrix / low)
        self._mixes[:, width:] = (matrix - low) / span * (matrix / high)
        # The margin covers the product's rounding, whatever the order of its sum.
        self._scales = (1 + 1e-9) * (np.ones(width) if weights is None else weights)
        self._taken = np.zeros(n_items, dtype=bool)
        self.pool = min(512, max(64, rows_per_block(2 * width)))

    @staticmethod
    def suits(matrix: Matrix) -> bool:
        """Whether the matrix is at least half full, of values whose ratios stay in range."""
        if not isinstance(matrix, np.ndarray):
            return False
        filled = np.count_nonzero(matrix)
        return bool(2 * filled >= matrix.size and np.count_nonzero(matrix > 1e-50) == filled)

    def watch(self, items: Ints) -> Callable[[], Floats]:
        mixes = self._mixes[items]

        def screened() -> Floats:
            bounds = mixes @ (self._increment(self._ends, self.state[:-1]) * self._scales).ravel()
            bounds[self._taken[items]] = -1
            top = bounds.argmax()
            gain = self.gains(items[top : top + 1])[0]
            bounds[top] = -1
            rivals = (bounds >= gain).nonzero()[0]
            for start in range(0, len(rivals), self.chunk):
                part = rivals[start : start + self.chunk]
                bounds[part] = self.gains(items[part])
            bounds[top] = gain
            return np.asarray(bounds)

        return screened

    def add(self, item: int) -> None:
        super().add(item)
        self._taken[item] = True


class SetCover(Objective):
    """Max coverage where one item fills each of its features. The state is the gains.

    They are whole numbers, so lowering them as features are covered is exact, and visits each
    entry once in the whole search.
    """

    pool = 1024
    changing = ("state", "_uncovered")
    cheap_to_watch = True

    def __init__(self, matrix: Matrix) -> None:
        self._starts, self._features = matrix.indptr, matrix.indices
        by_feature = matrix.tocsc()
        self._holder_starts, self._holders = by_feature.indptr.tolist(), by_feature.indices
        self._uncovered = np.ones(matrix.shape[1], dtype=bool)
        self.state = np.diff(matrix.indptr).astype(np.float64)

    def gains(self, items: Ints) -> Floats:
        return self.state[items]

    def add(self, item: int) -> None:
        if not self.state[item]:
            return
        features = self._features[self._starts[item] : self._starts[item + 1]]
        features = features[self._uncovered[features]]
        self._uncovered[features] = False
        starts = self._holder_starts
        holders = [self._holders[starts[each] : starts[each + 1]] for each in features.tolist()]
        np.subtract.at(self.state, np.concatenate(holders), 1.0)


class MaxCoverage(_EntrySum):
    """Σ_d min(c_d, 1). The state is what each feature still lacks."""

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix, start=1.0)

    def _terms(self, values: Floats, features: Ints) -> Floats:
        return np.minimum(values, self.state[features])

    def _absorbed(self, values: Floats, state: Floats) -> Floats:
        return np.maximum(state - values, 0)


class SparseFacilityLocation(_EntrySum):
    """Σ_v max_i s_iv for a sparse s. The state is each point's best similarity."""

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix, start=0.0)

    def _terms(self, values: Floats, features: Ints) -> Floats:
        return np.maximum(values - self.state[features], 0)

    def _absorbed(self, values: Floats, state: Floats) -> Floats:
        return np.maximum(state, values)
