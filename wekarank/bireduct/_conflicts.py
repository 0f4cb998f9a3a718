"""The pairs of rows that a set of features fails to tell apart, and rows that have no such pair.

Two rows conflict when their classes differ, their distances sum to less than 1 over the chosen
features, and they differ on some other feature. Each pair is looked at once, in a float32 tile.
The pairs that a tile leaves open go on a list and are settled in float64.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wekarank.bireduct._distances import LabelledRows, Singles
from wekarank.support.arrays import Bools, Floats, Ints, slices
from wekarank.support.run import report_progress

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

_BLOCK_BYTES = 2**18
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_BYTE_OF_BIT = (1 << np.arange(8)).astype(np.uint8)
_SHIFTS = np.arange(8, dtype=np.uint64)[:, None]
_PAIRS, _FOURS, _EIGHTS, _ONES = (np.uint64(byte * (2**64 // 255)) for byte in (85, 51, 15, 1))


class ConflictGraph:
    """Conflicts as a symmetric matrix of bits.

    Every index and mask is by position. ``rows`` gives each position's row, to break ties.
    """

    def __init__(self, rows: Ints) -> None:
        self._rows = rows
        size = len(rows)
        self._bytes = np.zeros((-(-size // 8) * 8, -(-size // 64) * 8), dtype=np.uint8)
        self._words = self._bytes[:size].view(np.uint64)

    def add_tile(self, tile: Bools, rows: slice, columns: slice) -> None:
        """Record a byte-aligned rectangle and its mirror image."""
        across = np.packbits(tile, axis=1, bitorder="little")
        self._bytes[rows, _in_bytes(columns)] |= across
        # Packing eight columns a word is many times faster than packbits down the columns.
        eights = tile.view(np.uint64).reshape(len(tile) // 8, 8, -1)
        down = np.bitwise_or.reduce(eights << _SHIFTS, axis=1).view(np.uint8)
        mirror = self._bytes[columns, _in_bytes(rows)].T
        np.bitwise_or(mirror, down, out=mirror, order="C")

    def add_pairs(self, first: Ints, second: Ints) -> None:
        """Record pairs that are not yet recorded, and their mirror images."""
        rows, columns = np.concatenate([first, second]), np.concatenate([second, first])
        cells = rows * self._bytes.shape[1] + (columns >> 3)
        # For new bits a sum equals a union, and numpy has a fast path only for the sum.
        np.add.at(self._bytes.ravel(), cells, _BYTE_OF_BIT[columns & 7])

    def tile(self, rows: slice, columns: slice) -> Bools:
        packed = self._bytes[rows, _in_bytes(columns)]
        return np.unpackbits(packed, axis=1, bitorder="little").view(bool)

    def degrees(self, among: Bools | None = None) -> Ints:
        """Each position's number of conflicts, with all others or with those in ``among``."""
        degrees = np.empty(len(self._rows), dtype=np.intp)
        mask = None if among is None else self._packed(among)
        for block in self._blocks(len(degrees)):
            words = self._words[block] if mask is None else self._words[block] & mask
            degrees[block] = _count_bits(words)
        return degrees

    def is_free(self, kept: Bools) -> bool:
        return not self._clashing(np.flatnonzero(kept), self._packed(kept)).any()

    def most_conflicted(self, kept: Bools) -> int | None:
        """The kept position with most conflicts among the kept, or None if there are none."""
        degrees = self.degrees(kept) * kept
        if not degrees.any():
            return None
        tied = np.flatnonzero(degrees == degrees.max())
        return int(tied[self._rows[tied].argmin()])

    def peel(self) -> Bools:
        """What is left after removing the row with most conflicts until none remain."""
        size = len(self._rows)
        # One number orders by conflicts and then by row, so that argmax breaks ties.
        kind = np.int32 if size * (size + 1) < 2**31 else np.int64
        keys: NDArray[np.signedinteger] = np.zeros(self._bytes.shape[1] * 8, dtype=kind)
        keys[:size] = self.degrees() * size + (size - 1 - self._rows)
        keys_by_byte = keys.reshape(-1, 8)
        losses = _BITS_OF_BYTE.astype(kind) * size
        for removed in range(1, size):
            worst = keys.argmax()
            if keys[worst] < size:
                break
            keys[worst] = -1
            keys_by_byte -= losses.take(self._bytes[worst], axis=0)
            if removed % 2048 == 0:
                report_progress(removed, size)
        return keys[:size] >= 0

    def extend(self, kept: Bools) -> Bools:
        """``kept`` with each other row, in order, that conflicts with no row kept by then."""
        kept = kept.copy()
        others = np.flatnonzero(~kept)
        others = others[~self._clashing(others, self._packed(kept))]
        barred = np.zeros(self._bytes.shape[1], dtype=np.uint8)
        for position in others[np.argsort(self._rows[others])].tolist():
            if not barred[position >> 3] >> (position & 7) & 1:
                kept[position] = True
                barred |= self._bytes[position]
        return kept

    def _clashing(self, positions: Ints, mask: NDArray[np.uint64]) -> Bools:
        clashing = np.empty(len(positions), dtype=bool)
        for block in self._blocks(len(positions)):
            clashing[block] = np.bitwise_or.reduce(self._words[positions[block]] & mask, axis=1)
        return clashing

    def _packed(self, mask: Bools) -> NDArray[np.uint64]:
        packed = np.zeros(self._bytes.shape[1], dtype=np.uint8)
        packed[: -(-len(mask) // 8)] = np.packbits(mask, bitorder="little")
        return packed.view(np.uint64)

    def _blocks(self, count: int) -> Iterator[slice]:
        return slices(count, _BLOCK_BYTES // self._bytes.shape[1])


def _in_bytes(bits: slice) -> slice:
    return slice(bits.start // 8, bits.stop // 8)


def _count_bits(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Each row's set bits, summed in ever wider fields. numpy 1 has no function for it."""
    counts = words - (words >> 1 & _PAIRS)
    counts = (counts & _FOURS) + (counts >> 2 & _FOURS)
    counts += counts >> 4
    counts &= _EIGHTS
    counts *= _ONES
    counts >>= 56
    return np.asarray(counts.sum(axis=1))


def find_conflicts(table: LabelledRows, subset: Bools) -> ConflictGraph:
    """All conflicts under the features in ``subset``."""
    scan = _ConflictScan(table, subset)
    if not subset.all():
        for count, (rows, columns) in enumerate(tiles(table)):
            if count % 32 == 0:
                report_progress(rows.start, table.n_rows)
            scan.scan(rows, columns)
        scan.settle()
    return scan.graph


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


class _ConflictScan:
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
