"""Similarities between items, a few rows at a time.

A matrix product is the fast way to them, but its last bits change with the shape of the block
and the number of threads, and ties are common: two points that serve only each other have equal
gains. So the values that decide are computed pair by pair, and products only screen.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from wekarank.submodular._objective import rows_per_block
from wekarank.support.arrays import Floats, Ints, Matrix
from wekarank.support.blas import one_blas_thread
from wekarank.support.run import report_progress

#: Up to this many items, all similarities are kept (72 MB).
STORED_ITEMS = 3000

_EPSILON = float(np.finfo(np.float64).eps)
_EVERY = slice(None)


class Similarity(ABC):
    """A symmetric, non-negative n × n matrix that need not exist in memory."""

    n: int
    #: How far `rough` may lie from `rows`; 0 where there is no faster way.
    error = 0.0
    #: What every measure gives an item and itself.
    _largest = 1.0

    @abstractmethod
    def rows(self, items: Ints) -> Floats:
        """These rows in a new array, each the same whatever else is asked for."""

    def diagonal(self) -> Floats:
        """Each item's similarity to itself."""
        return np.full(self.n, self._largest)

    def row(self, item: int) -> Floats:
        return np.asarray(self.rows(np.array([item]))[0])

    def rough(self, items: Ints, points: slice = _EVERY) -> Floats:
        """A stretch of `rows`, to within ``error``."""
        return self.rows(items)[:, points]

    def between(self, item: int, points: Ints) -> Floats:
        """Some entries of `row`."""
        return self.row(item)[points]

    def totals(self) -> Floats:
        """The row sums."""
        return np.concatenate([self.rows(block).sum(axis=1) for block in blocks(self.n)])


def blocks(n: int, at_least: int = 8) -> Iterator[Ints]:
    """The rows of an n × n matrix, in runs small enough to hold."""
    step = max(at_least, rows_per_block(n))
    for start in range(0, n, step):
        report_progress(start, n)
        yield np.arange(start, min(n, start + step))


def measure(items: Matrix, metric: str) -> Similarity:
    """Similarities between the rows of ``items``, computed on demand."""
    if metric == "gaussian":
        return _Gaussian(items)
    is_dense = isinstance(items, np.ndarray)
    if metric == "euclidean":
        return _DenseEuclidean(items) if is_dense else _SparseEuclidean(items)
    kind = _DenseAngle if is_dense else _SparseAngle
    return kind(items, centred=metric == "correlation")


def one_thread_if_large(items: Matrix) -> AbstractContextManager[object]:
    """Screening makes very many small products. On a busy machine, threads slow them tenfold."""
    is_large = isinstance(items, np.ndarray) and len(items) > STORED_ITEMS
    return one_blas_thread() if is_large else nullcontext()


def stored_if_small(similarity: Similarity) -> Similarity:
    if similarity.n > STORED_ITEMS or isinstance(similarity, Stored):
        return similarity
    matrix = np.empty((similarity.n, similarity.n))
    for block in blocks(similarity.n):
        matrix[block] = similarity.rows(block)
    return Stored(matrix)


class Stored(Similarity):
    """A dense or CSR matrix that is at hand."""

    def __init__(self, matrix: Matrix) -> None:
        self.n = matrix.shape[0]
        self.matrix = matrix

    def rows(self, items: Ints) -> Floats:
        rows = self.matrix[items]
        return np.ascontiguousarray(rows if isinstance(rows, np.ndarray) else rows.toarray())

    def diagonal(self) -> Floats:
        return np.array(self.matrix.diagonal())


class _DenseEuclidean(Similarity):
    """The largest squared distance minus the squared distance."""

    def __init__(self, points: Floats) -> None:
        self.n, width = points.shape
        self._points = np.ascontiguousarray(points)
        # The median, unlike the mean, leaves whole numbers exact.
        self._centred = self._points - np.median(self._points, axis=0)
        self._squares = np.einsum("ij,ij->i", self._centred, self._centred)
        self._largest = self._largest_distance()
        self._factors = np.vstack([2 * self._centred.T, np.ones(self.n), -self._squares])
        self.error = 8 * (width + 16) * _EPSILON * max(self._largest, self._squares.max())

    def _largest_distance(self) -> float:
        """Only pairs whose distances from the centre add up to the record can beat it."""
        order = np.argsort(-self._squares)
        points, radii = self._points[order], np.sqrt(self._squares[order]) * (1 + 1e-9)
        largest = 0.0
        for block in blocks(self.n):
            reach = np.count_nonzero(radii + radii[block[0]] > np.sqrt(largest))
            if reach <= block[0]:
                break
            largest = max(largest, _distances(points[block], points[block[0] : reach]).max())
        return largest

    def rows(self, items: Ints) -> Floats:
        distances = _distances(self._points[items], self._points)
        return np.asarray(np.subtract(self._largest, distances, out=distances))

    def between(self, item: int, points: Ints) -> Floats:
        return self._largest - _distances(self._points[[item]], self._points[points]).ravel()

    def rough(self, items: Ints, points: slice = _EVERY) -> Floats:
        left = np.ones((len(items), len(self._factors)))
        left[:, :-2] = self._centred[items]
        left[:, -2] = self._largest - self._squares[items]
        return left @ self._factors[:, points]

    def totals(self) -> Floats:
        pull = np.einsum("ij,j->i", self._centred, self._centred.sum(axis=0))
        distances = self.n * self._squares + self._squares.sum() - 2 * pull
        return np.asarray(self.n * self._largest - distances)


def _distances(first: Floats, second: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(first, second, "sqeuclidean"))


class _DenseAngle(Similarity):
    """Squared cosine or correlation. An item with no direction resembles only itself."""

    def __init__(self, points: Floats, *, centred: bool) -> None:
        self.n, width = points.shape
        points = np.ascontiguousarray(points)
        if centred:
            # Starting from the first value makes a constant row exactly zero.
            points = points - points[:, :1]
            points -= points.mean(axis=1, keepdims=True)
        self._units = points * _inverse_roots(np.einsum("ij,ij->i", points, points))[:, None]
        self.error = 8 * (width + 16) * _EPSILON

    def rows(self, items: Ints) -> Floats:
        cosines = np.empty((len(items), self.n))
        for row, item in zip(cosines, items, strict=True):
            np.einsum("ij,j->i", self._units, self._units[item], out=row)
        return _squared(cosines, items)

    def between(self, item: int, points: Ints) -> Floats:
        cosines = np.einsum("ij,j->i", self._units[points], self._units[item])
        return np.where(points == item, 1.0, np.square(cosines))

    def rough(self, items: Ints, points: slice = _EVERY) -> Floats:
        return _squared(self._units[items] @ self._units[points].T, items - (points.start or 0))


def _inverse_roots(squares: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(squares, 0))
    return np.asarray(np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0))


def _squared(cosines: Floats, own_columns: Ints) -> Floats:
    np.square(cosines, out=cosines)
    inside = np.flatnonzero((own_columns >= 0) & (own_columns < cosines.shape[1]))
    cosines[inside, own_columns[inside]] = 1
    return cosines


class _Sparse:
    """scipy's sparse product works row by row on one thread, so it needs no second way."""

    def __init__(self, points: Matrix) -> None:
        self.n = points.shape[0]
        self._points = points
        self._transposed = points.T.tocsr()
        self._squares: Floats = points.power(2) @ np.ones(points.shape[1])

    def _products(self, items: Ints) -> Floats:
        return np.asarray((self._points[items] @ self._transposed).toarray())

    def distances(self, items: Ints) -> Floats:
        distances = self._products(items)
        distances *= -2
        distances += self._squares[items, None] + self._squares
        distances[np.arange(len(items)), items] = 0
        np.maximum(distances, 0, out=distances)
        return distances


class _SparseEuclidean(_Sparse, Similarity):
    def __init__(self, points: Matrix) -> None:
        super().__init__(points)
        self._largest = max(float(self.distances(block).max()) for block in blocks(self.n))

    def rows(self, items: Ints) -> Floats:
        distances = self.distances(items)
        return np.asarray(np.subtract(self._largest, distances, out=distances))


class _SparseAngle(_Sparse, Similarity):
    def __init__(self, points: Matrix, *, centred: bool) -> None:
        super().__init__(points)
        width = points.shape[1]
        # Centring would fill the matrix, so the means are taken out of the products instead.
        self._shifts = points.sum(axis=1) / np.sqrt(width) if centred else np.zeros(self.n)
        spreads = self._squares - self._shifts**2
        spreads[spreads <= 4 * width * _EPSILON * self._squares] = 0
        self._scales = _inverse_roots(spreads)

    def rows(self, items: Ints) -> Floats:
        cosines = self._products(items)
        cosines -= self._shifts[items, None] * self._shifts
        cosines *= self._scales[items, None] * self._scales
        return _squared(cosines, items)


class _Gaussian(Similarity):
    """exp(−d² / the mean d² over all pairs). Unlike the Euclidean one, it is a kernel."""

    def __init__(self, points: Matrix) -> None:
        self.n = points.shape[0]
        self._distances: Callable[[Ints], Floats]
        if isinstance(points, np.ndarray):
            points = np.ascontiguousarray(points)
            self._distances = lambda items: _distances(points[items], points)
            variance = points.var(axis=0).sum()
        else:
            self._distances = _Sparse(points).distances
            variance = points.power(2).sum() / self.n - np.square(points.mean(axis=0)).sum()
        self._width = 2 * variance if variance > 0 else 1.0

    def rows(self, items: Ints) -> Floats:
        return np.asarray(np.exp(self._distances(items) / -self._width))
