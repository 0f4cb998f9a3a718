"""Finding the pairs of rows that a set of features fails to tell apart.

Two rows conflict when their classes differ, their distances sum to less than 1 over the chosen
features, and they differ on some other feature. Each pair is looked at once, in a float32 tile.
The pairs that a tile leaves open go on a list and are settled in float64.
"""

from collections.abc import Callable, Iterator

import numpy as np

from wekarank.bireduct._graph import ConflictGraph
from wekarank.bireduct._labelled_rows import LabelledRows, Singles
from wekarank.support.arrays import Bools, Floats, Ints

#: Sums from here on count as 1, so that rounding cannot decide a conflict.
THRESHOLD = 1 - 1e-9

#: Pairs in a tile: 512 KB of float32, to stay in cache. No result depends on it.
TILE_PAIRS = 131_072
_TILE_WIDTH = 4_096
#: A listed pair costs about this many times as much as a pair in a tile.
_LIST_COST = 32
_LIST_LENGTH = 16_384
#: Short lists take several features a step, up to this many values, to save calls.
_STEP_VALUES = 4_096


def find_conflicts(table: LabelledRows, subset: Bools, pulse: Callable[[], None]) -> ConflictGraph:
    """All conflicts under the features in ``subset``. ``pulse`` is called every few tiles."""
    finder = _Finder(table, subset)
    if not subset.all():
        for count, (rows, columns) in enumerate(tiles(table)):
            if count % 32 == 0:
                pulse()
            finder.scan(rows, columns)
        finder.settle()
    return finder.graph


def tiles(table: LabelledRows) -> Iterator[tuple[slice, slice]]:
    """Byte-aligned rectangles that hold every pair whose column is of a later class."""
    classes = table.classes
    class_ends = np.searchsorted(classes, classes, side="right")
    last_class = int(np.searchsorted(classes, classes[-1]))
    top = 0
    while top < last_class:
        start = int(class_ends[top]) // 8 * 8
        span = len(classes) - start
        width = _whole_bytes(span / -(-span // _TILE_WIDTH))
        bottom = min(top + _whole_bytes(TILE_PAIRS / width), _whole_bytes(last_class))
        for left in range(start, len(classes), width):
            yield slice(top, bottom), slice(left, min(left + width, len(classes)))
        top = bottom


def keep_later_classes(tile: Bools, table: LabelledRows, rows: slice, columns: slice) -> None:
    """Clear the pairs that a tile holds only because it straddles a class's edge."""
    classes = table.classes
    if classes[rows.stop - 1] >= classes[columns.start]:
        overlap = np.searchsorted(classes[columns], classes[rows.stop - 1], side="right")
        tile[:, :overlap] &= classes[rows, None] < classes[columns][:overlap]
    tile[:, table.n_rows - columns.start :] = False


def pairs_of(tile: Bools, rows: slice, columns: slice) -> tuple[Ints, Ints]:
    return _positions(np.flatnonzero(tile), rows, columns)


def _positions(cells: Ints, rows: slice, columns: slice) -> tuple[Ints, Ints]:
    width = columns.stop - columns.start
    down = cells // width
    return down + rows.start, cells - down * width + columns.start


def _whole_bytes(bits: float) -> int:
    return int(-(-bits // 8)) * 8


class _Finder:
    """One subset's conflicts, gathered in ``graph``."""

    def __init__(self, table: LabelledRows, subset: Bools) -> None:
        self.table = table
        self.graph = ConflictGraph(table.rows)
        self.inside = np.flatnonzero(subset)
        self.outside = table.by_discernment[~subset[table.by_discernment]]
        self.low, self.high = table.doubtful_sums(self.inside)
        # Open pairs and their sums so far, by the number of features that those sums cover.
        self.open: dict[int, list[tuple[Ints, Ints, Singles]]] = {}
        self.n_open = 0
        self.first_count = 2

    def scan(self, rows: slice, columns: slice) -> None:
        """Record a crowded tile's certain conflicts, and list every other close pair."""
        sums, summed = self._sum_while_crowded(rows, columns)
        close = sums < self.high
        keep_later_classes(close, self.table, rows, columns)
        if np.count_nonzero(close) * _LIST_COST > close.size and summed == len(self.inside):
            certain = close & (sums < self.low)
            exempt, unsure = self._agreeing_outside(certain, rows, columns)
            certain ^= exempt
            self.graph.add_tile(certain, rows, columns)
            close ^= certain if unsure else certain | exempt
        cells = np.flatnonzero(close)
        if len(cells):
            entry = (*_positions(cells, rows, columns), sums.ravel()[cells])
            self.open.setdefault(summed, []).append(entry)
            self.n_open += len(cells)
        if self.n_open >= _LIST_LENGTH:
            self.settle()

    def _sum_while_crowded(self, rows: slice, columns: slice) -> tuple[Singles, int]:
        """Add features until few sums are below 1. Gives the sums and the number added."""
        features = self.inside.tolist()
        if not features:
            return np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.float32), 0
        sums = self.table.tile_estimates(features[0], rows, columns)
        for summed in range(1, len(features)):
            if summed >= self.first_count and (
                np.count_nonzero(sums < self.high) * _LIST_COST <= sums.size
            ):
                # The next tile will need about as many, so it need not count from the start.
                self.first_count = max(1, summed - 1)
                return sums, summed
            sums += self.table.tile_estimates(features[summed], rows, columns)
        self.first_count = max(1, len(features) - 1)
        return sums, len(features)

    def _agreeing_outside(self, close: Bools, rows: slice, columns: slice) -> tuple[Bools, bool]:
        """The pairs that no outside feature tells apart, and whether some features are untried."""
        agreeing = close.copy()
        for feature in self.outside:
            if np.count_nonzero(agreeing) * _LIST_COST * 8 <= agreeing.size:
                return agreeing, True
            agreeing &= self.table.tile_agreement(feature, rows, columns)
        return agreeing, False

    def settle(self) -> None:
        """Finish the listed pairs' sums. Those that end near 1 are summed again, exactly."""
        for summed, entries in self.open.items():
            first, second, sums = (np.concatenate(part) for part in zip(*entries, strict=True))
            first, second, totals = self._below(self.high, first, second, sums, summed)
            doubtful = totals >= self.low
            self._add_if_discernible(first[~doubtful], second[~doubtful])
            first, second = first[doubtful], second[doubtful]
            first, second, _ = self._below(THRESHOLD, first, second, np.zeros(len(first)), 0)
            self._add_if_discernible(first, second)
        self.open.clear()
        self.n_open = 0

    def _below(
        self, limit: float, first: Ints, second: Ints, sums: Floats, summed: int
    ) -> tuple[Ints, Ints, Floats]:
        """Add the remaining features to the sums, and drop each pair that reaches ``limit``."""
        while summed < len(self.inside) and len(first):
            step = self.inside[summed : summed + self._step(len(first))]
            sums = sums + self.table.distances(step, first, second).sum(axis=0)
            summed += len(step)
            still = np.flatnonzero(sums < limit)
            if len(still) < len(sums):
                first, second, sums = first[still], second[still], sums[still]
        return first, second, sums

    def _add_if_discernible(self, first: Ints, second: Ints) -> None:
        tried = 0
        while tried < len(self.outside) and len(first):
            # The first feature nearly always decides, so steps start small.
            step = self.outside[tried : tried + min(2 * tried + 2, self._step(len(first)))]
            differ = self.table.differ(step, first, second)
            self.graph.add_pairs(first[differ], second[differ])
            first, second = first[~differ], second[~differ]
            tried += len(step)

    def _step(self, n_pairs: int) -> int:
        return max(1, _STEP_VALUES // max(n_pairs, self.table.n_rows // 16))
