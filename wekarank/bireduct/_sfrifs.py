"""SFRIFS, Mac Parthaláin and Jensen's greedy method: take a feature, drop a row, and repeat."""

import numpy as np

from wekarank.bireduct._conflicts import keep_later_classes, pairs_of, tiles
from wekarank.bireduct._coverage import Coverage
from wekarank.bireduct._finishing import needed_features
from wekarank.bireduct._graph import ConflictGraph
from wekarank.support.arrays import Bools, Floats, Ints

#: A tile with under one conflict in this many pairs is cheaper as a list.
_SPARSE = 4
_LIST_VALUES = 65_536


def sfrifs(coverage: Coverage) -> tuple[Bools, Bools]:
    """Features and rows."""
    table = coverage.table
    subset = np.zeros(table.n_features, dtype=bool)
    kept = np.ones(table.n_rows, dtype=bool)
    coverage.meter.expect(2 * min(table.n_features, 10))
    graph = coverage.conflicts(subset)
    while not graph.is_free(kept):
        unused = np.flatnonzero(~subset)
        subset[unused[_first_largest(_distance_sums(coverage, graph, kept, unused))]] = True
        del graph  # Two at once would double the peak memory.
        graph = coverage.conflicts(subset)
        worst = graph.most_conflicted(kept)
        if worst is not None:
            kept[worst] = False
        coverage.meter.step()
    kept = graph.extend(kept)
    del graph
    return needed_features(coverage, subset, kept), kept


def _first_largest(sums: Floats) -> int:
    # The relative part matters only for sums of so many pairs that float64 cannot hold 1e-9.
    tolerance = max(1e-9, 1e-13 * sums.max())
    return int(np.argmax(sums >= sums.max() - tolerance))


def _distance_sums(coverage: Coverage, graph: ConflictGraph, kept: Bools, features: Ints) -> Floats:
    """Each feature's Σd over the conflicts among the kept rows."""
    table = coverage.table
    present = np.pad(kept, (0, len(table.classes) - len(kept)))
    sums = np.zeros(len(features))
    for rows, columns in tiles(table):
        coverage.meter.pulse()
        tile = graph.tile(rows, columns) & present[rows, None] & present[columns]
        keep_later_classes(tile, table, rows, columns)
        count = int(np.count_nonzero(tile))
        if count * _SPARSE > tile.size:
            weights = tile.astype(np.float64)
            for index, feature in enumerate(features):
                sums[index] += (table.tile_distances(feature, rows, columns) * weights).sum()
        elif count:
            first, second = pairs_of(tile, rows, columns)
            step = max(1, _LIST_VALUES // count)
            for part in (slice(start, start + step) for start in range(0, len(features), step)):
                sums[part] += table.distances(features[part], first, second).sum(axis=1)
    return sums
