"""What the training rows looked like: enough to tell an unfamiliar row, and drift."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.words import Words
from wekarank.support.arrays import Bools, Floats, Ints

#: This share of the training values at each end of an attribute's range counts as unusual.
_TAIL = 0.01
#: A value is wild if it lies this many times the usual range outside it.
_WILD = 30
#: The share of ordinary rows that each of the three signs of an unfamiliar row may mark. It is
#: small because each such row may get a list of every class.
_MARKED = 0.001
_STEPS = 20
#: From about so many rows, a call for each column costs less than comparing with every edge.
_SORTING_PAYS = 200
_SAMPLE_ROWS = 5000
#: Fewer rows show no distribution, and their quantiles would come close to giving them away.
FEWEST_FOR_DISTRIBUTION = 100


@dataclass(frozen=True, eq=False)
class UsualValues:
    """The arrays have an entry for every column. They come from ``n_rows`` training rows.

    Attributes
    ----------
    low, high, rare_labels, is_complete
        A value is unusual if it is outside ``low`` to ``high``, is one of the ``rare_labels`` of
        its column, or is missing where ``is_complete``.
    is_text
        The string attributes, in which only a blank says anything.
    expected
        How many of ``n_rows`` fresh rows from the same source would have an unusual value.
    edges, at_most
        Columns × steps: points of each distribution, and how many rows were at or below them.
    limits
        The most that an ordinary row has of each of `signs`.
    """

    low: Floats
    high: Floats
    rare_labels: dict[int, Ints]
    is_complete: Bools
    is_text: Bools
    expected: Floats
    edges: Floats
    at_most: Ints
    limits: Ints
    n_rows: int

    @classmethod
    def of(cls, data: Dataset, unread: Collection[str] = (), *, holds_dates: bool = False) -> Self:
        """From the rows that a model was made of. Nothing is kept of the ``unread`` columns.

        For a model that ``holds_dates``, taking any later date for its last one, no date is too
        late: new rows always come after the training rows.
        """
        rows = np.random.default_rng(0).permutation(data.n_rows)[:_SAMPLE_ROWS]
        is_read = np.array([name not in unread for name in data.names])
        is_read[data.class_index] = False
        sample = data.take(rows)
        may_rise = np.array([holds_dates and each.kind == "date" for each in data.attributes])
        usual = cls._ranges(sample, is_read, may_rise)
        is_watched = is_read & ~usual.is_text
        is_steady = is_watched & ~may_rise
        usual = replace(usual, edges=np.where(is_steady[:, None], _edges(sample), np.nan))
        limits = usual.limits
        if len(rows) > 1:
            # A row always lies within its own ranges, so each half is judged by the other's.
            one, other = data.take(rows[::2]), data.take(rows[1::2])
            halves = (one, other), (other, one)
            signs = np.vstack(
                [cls._ranges(seen, is_read, may_rise).signs(new) for seen, new in halves]
            )
            limits = np.quantile(signs, 1 - _MARKED, axis=0, method="inverted_cdf").astype(np.intp)
            # One or two values in the tails leave a row much like others.
            limits[0] = max(limits[0], min(2, is_watched.sum() // 2))
        expected = usual.expected + usual.count_unusual(sample)
        return replace(usual, expected=expected, at_most=usual.count_at_most(sample), limits=limits)

    @classmethod
    def _ranges(cls, data: Dataset, is_read: Bools, may_rise: Bools) -> Self:
        """With only that part of ``expected`` which the rows themselves do not show."""
        is_text = is_read & np.array([attribute.kind == "string" for attribute in data.attributes])
        is_watched = is_read & ~is_text
        low, high = _bounds(data)
        is_complete = is_watched & (_missing_counts(data) <= 2 * _TAIL * data.n_rows)
        # A fresh value falls beyond a bound as often as if that bound's own row did too.
        rare_labels, unforeseen = {}, np.full(data.n_attributes, 2.0)
        has_range = is_watched.copy()
        for column, attribute in enumerate(data.attributes):
            if is_watched[column] and attribute.kind == "nominal" and not data.is_sparse:
                counts = _label_counts(data, column)
                rare_labels[column] = _rarest(counts)
                has_range[column] = False
                # Good and Turing: labels that were seen once foretell as many new ones.
                unforeseen[column] += (counts == 1).sum()
        low = np.where(has_range, low, -np.inf)
        high = np.where(has_range & ~may_rise, high, np.inf)
        none: Any = np.zeros((data.n_attributes, 0))
        limits = np.full(3, data.n_attributes)
        ranges = low, high, rare_labels, is_complete, is_text
        return cls(*ranges, unforeseen, none, none, limits, data.n_rows)

    def are_unfamiliar(self, data: Dataset, words: Words | None = None) -> Bools:
        """For each of these rows, which have the training attributes."""
        return np.asarray((self.signs(data, words) > self.limits).any(axis=1))

    def signs(self, data: Dataset, words: Words | None = None) -> Ints:
        """Rows × 3: the number of unusual values, that of wild ones, and 1 for a blank row.

        A text is as good as blank if it has none of the ``words``.
        """
        unusual, wild, filled = (
            _count(data, test, axis=1)
            for test in (self._is_unusual, self._is_wild, self._is_filled)
        )
        for column in np.flatnonzero(self.is_text).tolist():
            if words is not None:
                filled = filled + words.are_known(data, column)
                continue
            has_words = [bool(text.strip()) for text in data.attributes[column].labels]
            filled = filled + np.isin(data.column(column), np.flatnonzero(has_words))
        return np.column_stack([unusual, wild, filled == 0])

    def quantiles(self, shares: Floats) -> Floats:
        """Shares × columns: the nearest of ``edges``, which for sparse data is zero.

        They are missing where none were kept.
        """
        n_columns, n_edges = self.edges.shape
        if not n_edges:
            return np.full((len(shares), n_columns), np.nan)
        # The last edge is no value.
        steps = np.minimum(np.rint(shares * _STEPS), n_edges - 2)
        return self.edges[:, steps.astype(np.intp)].T

    def count_unusual(self, data: Dataset) -> Ints:
        return _count(data, self._is_unusual)

    def count_at_most(self, data: Dataset) -> Ints:
        """As ``at_most``, for these rows."""
        counts = np.zeros(self.edges.shape, dtype=np.intp)
        if data.is_sparse:
            for step, edge in enumerate(self.edges.T):
                counts[:, step] = _count(data, lambda values, at: values <= edge[at])  # noqa: B023
        elif data.n_rows < _SORTING_PAYS:
            counts += (data.values[:, :, None] <= self.edges).sum(axis=0)
        else:
            for column, edges in enumerate(self.edges):
                counts[column] = np.sort(data.values[:, column]).searchsorted(edges, "right")
            counts[np.isnan(self.edges)] = 0
        return counts

    def _is_unusual(self, values: Floats, columns: Ints) -> Bools:
        is_unusual: Bools = (values < self.low[columns]) | (values > self.high[columns])
        if len(self._rare_cells):
            cells = _cells(np.where(self._is_nominal[columns], values, np.nan), columns)
            is_unusual |= np.isin(cells, self._rare_cells)
        return np.asarray(is_unusual | (np.isnan(values) & self.is_complete[columns]))

    def _is_wild(self, values: Floats, columns: Ints) -> Bools:
        low, high = self._tame
        return np.asarray((values < low[columns]) | (values > high[columns]))

    def _is_filled(self, values: Floats, columns: Ints) -> Bools:
        """A label that is coded as 0 says as much as any other."""
        is_filled = np.where(self._is_nominal[columns], ~np.isnan(values), np.abs(values) > 0)
        return np.asarray(is_filled & (self._is_nominal | (self.high < np.inf))[columns])

    @cached_property
    def _tame(self) -> tuple[Floats, Floats]:
        """A column that hardly ever varies has no scale by which a value could be wild."""
        with np.errstate(over="ignore", invalid="ignore"):
            margin = np.where(self.high > self.low, _WILD * (self.high - self.low), np.inf)
            return self.low - margin, self.high + margin

    @cached_property
    def _is_nominal(self) -> Bools:
        return np.isin(np.arange(len(self.low)), list(self.rare_labels))

    @cached_property
    def _rare_cells(self) -> Floats:
        return np.concatenate([[], *(_cells(codes, at) for at, codes in self.rare_labels.items())])


def _cells(codes: Any, columns: Any) -> Floats:
    """One number for a label and its column."""
    return np.asarray(codes + columns * 2.0**32)


def _count(data: Dataset, test: Callable[[Floats, Ints], Bools], axis: int = 0) -> Ints:
    """The cells that pass a test of values and their columns: by column, or along axis 1 by row."""
    values, columns = data.values, np.arange(data.n_attributes)
    if not data.is_sparse:
        return np.asarray(test(values, columns).sum(axis=axis))
    of_zero = test(np.zeros(len(columns)), columns).astype(np.intp)
    changes = test(values.data, values.indices) - of_zero[values.indices]
    if axis == 0:
        found = np.bincount(values.indices, changes, len(columns)) + data.n_rows * of_zero
    else:
        rows = np.repeat(np.arange(data.n_rows), np.diff(values.indptr))
        found = np.bincount(rows, changes, data.n_rows) + of_zero.sum()
    return np.asarray(found, dtype=np.intp)


def _bounds(data: Dataset) -> tuple[Floats, Floats]:
    """Of sparse data the whole range, zero included: most of its values are that zero."""
    if data.is_sparse:
        low, high = np.zeros((2, data.n_attributes))
        np.fmin.at(low, data.values.indices, data.values.data)
        np.fmax.at(high, data.values.indices, data.values.data)
        return low, high
    ordered, columns = np.sort(data.values, axis=0), np.arange(data.n_attributes)
    known = data.n_rows - _missing_counts(data)
    cut = (_TAIL * known).astype(np.intp)
    low, high = ordered[cut, columns], ordered[known - 1 - cut, columns]
    return np.where(known > 0, low, np.inf), np.where(known > 0, high, -np.inf)


def _edges(data: Dataset) -> Floats:
    """Quantiles, or for sparse data zero. The last edge is above all but the missing values."""
    if data.n_rows < FEWEST_FOR_DISTRIBUTION:
        return np.zeros((data.n_attributes, 0))
    if data.is_sparse:
        return np.tile([0, np.inf], (data.n_attributes, 1))
    places = np.arange(1, _STEPS)[:, None] * (data.n_rows - _missing_counts(data)) // _STEPS
    quantiles = np.take_along_axis(np.sort(data.values, axis=0), places, axis=0).T
    # Just below the first too, in case it is a value that many rows share.
    ends = np.nextafter(quantiles[:, 0], -np.inf), np.full(data.n_attributes, np.inf)
    return np.ascontiguousarray(np.column_stack([ends[0], quantiles, ends[1]]))


def _missing_counts(data: Dataset) -> Ints:
    return _count(data, lambda values, _: np.isnan(values))


def _label_counts(data: Dataset, column: int) -> Ints:
    values = data.column(column)
    codes = values[~np.isnan(values)].astype(np.intp)
    return np.bincount(codes, minlength=len(data.attributes[column].labels))


def _rarest(counts: Ints) -> Ints:
    """The labels that together have no more rows than a number's two tails. Ties stay together."""
    ordered = np.sort(counts)
    too_many = ordered[ordered.cumsum() > 2 * _TAIL * counts.sum()]
    return np.flatnonzero(counts < too_many.min(initial=counts.sum() + 1))
