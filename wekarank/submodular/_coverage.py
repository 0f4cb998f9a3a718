"""Functions whose gain is a sum over the item's non-zero entries."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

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
        return self.watch(items)()

    def watch(self, items: Ints) -> Callable[[], Floats]:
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
