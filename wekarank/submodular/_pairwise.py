"""Functions of the similarities between items."""

import numpy as np

from wekarank.submodular._objective import Objective, Tick, rows_per_block
from wekarank.submodular._similarity import Similarity
from wekarank.support.arrays import Floats, Ints

#: Saturated coverage stops rewarding a point at this share of its total similarity.
SATURATION = 0.1

#: A matrix product is fastest with about this many items at a time.
_ESTIMATED_TOGETHER = 256


class _RowScan(Objective):
    """A gain reads the item's whole row of similarities against one value for each point."""

    def __init__(self, similarity: Similarity, state: Floats) -> None:
        self._similarity = similarity
        self.state = state
        self.slack = 2 * similarity.n * similarity.error
        self.chunk = _ESTIMATED_TOGETHER if self.slack else max(8, rows_per_block(similarity.n))

    def _rough_sums(self, items: Ints, combine: np.ufunc) -> Floats:
        sums = np.zeros(len(items))
        step = rows_per_block(2 * len(items))
        for start in range(0, self._similarity.n, step):
            points = slice(start, start + step)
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

    def __init__(self, similarity: Similarity, totals: Floats) -> None:
        super().__init__(similarity, SATURATION * totals)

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

    def __init__(self, similarity: Similarity, alpha: float, tick: Tick) -> None:
        self._similarity = similarity
        reward = alpha * similarity.totals(tick) if alpha else np.zeros(similarity.n)
        self.state = reward - similarity.diagonal()

    def gains(self, items: Ints) -> Floats:
        return self.state[items]

    def add(self, item: int) -> None:
        self.state -= 2 * self._similarity.row(item)
