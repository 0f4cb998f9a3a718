"""The nearest-neighbour approximation to facility location."""

import numpy as np

from wekarank.submodular._objective import Tick
from wekarank.submodular._similarity import Similarity, blocks
from wekarank.support.arrays import Matrix


def neighbor_graph(similarity: Similarity, count: int, tick: Tick, *, rebase: bool) -> Matrix:
    """Candidates × points in CSR form, where each point keeps its ``count`` best candidates.

    A point is a candidate for itself, and equal similarities go to the lowest index. ``rebase``
    measures from the least kept similarity, which is the largest kept distance.
    """
    from scipy import sparse

    n = similarity.n
    count = min(count, n)
    candidates = np.empty((n, count), dtype=np.int32)
    values = np.empty((n, count))
    for block in blocks(n, tick, at_least=16):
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
