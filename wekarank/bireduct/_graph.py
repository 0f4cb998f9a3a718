"""Conflicts as a symmetric matrix of bits, and the greedy search for rows that have none."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from wekarank.support.arrays import Bools, Ints

_BLOCK_BYTES = 2**18
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_BYTE_OF_BIT = (1 << np.arange(8)).astype(np.uint8)
_SHIFTS = np.arange(8, dtype=np.uint64)[:, None]
_PAIRS, _FOURS, _EIGHTS, _ONES = (np.uint64(byte * (2**64 // 255)) for byte in (85, 51, 15, 1))


class ConflictGraph:
    """Every index and mask is by position. ``rows`` gives each position's row, to break ties."""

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

    def peel(self, pulse: Callable[[], None]) -> Bools:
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
                pulse()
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
        height = max(1, _BLOCK_BYTES // self._bytes.shape[1])
        return (slice(start, start + height) for start in range(0, count, height))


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
