"""The methods: a particle swarm, harmony search, a local search after either, and greedy SFRIFS.

The first two yield their best candidate at the start and after every iteration. With equal
settings they start from the same subsets and judge equally many.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from wekarank.bireduct._conflicts import ConflictGraph, keep_later_classes, pairs_of, tiles
from wekarank.bireduct._distances import LabelledRows
from wekarank.bireduct._subsets import Coverage, JudgedSubset, best_of, flipped, needed_features
from wekarank.support.arrays import Bools, Floats, Ints, slices
from wekarank.support.run import report_progress

Judge: TypeAlias = Callable[[Bools], JudgedSubset]

_LEARNING_FACTOR = 2.0
_LAST_INERTIA = 0.4
#: A tile with under one conflict in this many pairs is cheaper as a list.
_SPARSE = 4
_LIST_VALUES = 65_536


def random_subsets(count: int, n_features: int, random: Generator) -> list[Bools]:
    """Sizes are uniform from 1 up. A coin toss for each feature would rarely give a small one."""
    sizes = random.integers(1, n_features, size=count, endpoint=True)
    return [random.permutation(n_features) < size for size in sizes]


def swarm_search(
    judge: Judge, subsets: list[Bools], iterations: int, max_speed: int, random: Generator
) -> Iterator[JudgedSubset]:
    """PSOBR (Liu and Pan, section 2.3). A particle's speed is the number of bits that it flips."""
    subsets = list(subsets)
    speeds = random.integers(1, max_speed, size=len(subsets), endpoint=True).tolist()
    own_bests = [judge(subset) for subset in subsets]
    best = best_of(*own_bests)
    yield best
    for iteration in range(1, iterations + 1):
        inertia = _LAST_INERTIA + (iterations - iteration) / iterations
        for particle, subset in enumerate(subsets):
            guides = own_bests[particle].subset, best.subset
            speeds[particle] = next_speed(
                inertia * speeds[particle], subset, guides, max_speed, random
            )
            subsets[particle] = fly(subset, best.subset, speeds[particle], random)
        moved = [judge(subset) for subset in subsets]
        own_bests = [best_of(*pair) for pair in zip(own_bests, moved, strict=True)]
        best = best_of(best, *moved)
        yield best


def next_speed(
    momentum: float, subset: Bools, guides: tuple[Bools, Bools], max_speed: int, random: Generator
) -> int:
    """Equation 15 with Hamming distances, rounded half up and kept from 1 to ``max_speed``."""
    pulls = (_LEARNING_FACTOR * random.random() * np.count_nonzero(to != subset) for to in guides)
    return min(max_speed, max(1, int(sum(pulls, start=momentum) + 0.5)))


def fly(subset: Bools, target: Bools, speed: int, random: Generator) -> Bools:
    """Flip ``speed`` random bits: first those that differ from ``target``, and then others."""
    shuffled = random.permutation(len(subset))
    flips = shuffled[np.argsort((subset == target)[shuffled], kind="stable")[:speed]]
    return flipped(subset, flips)


def harmony_search(
    judge: Judge, subsets: list[Bools], iterations: int, random: Generator
) -> Iterator[JudgedSubset]:
    """A reconstruction of HSFSBR. An iteration improvises as many subsets as the memory holds."""
    memory = [judge(subset) for subset in subsets]
    bits = np.array(subsets)
    size, n_features = bits.shape
    best = best_of(*memory)
    yield best
    for _ in range(iterations):
        for _ in range(size):
            copied = bits[random.integers(size, size=n_features), np.arange(n_features)]
            new = judge(copied ^ (random.random(n_features) < 1 / n_features))
            worst = min(range(size), key=lambda member: memory[member].rank)
            if new.rank > memory[worst].rank and not (bits == new.subset).all(axis=1).any():
                memory[worst], bits[worst] = new, new.subset
                best = best_of(best, new)
        yield best


def climb(judge: Judge, best: JudgedSubset) -> Iterator[JudgedSubset]:
    """The local search: each better candidate, until no drop, addition or swap gives one."""
    while True:
        rivals = (best_of(best, *map(judge, group)) for group in _neighbours(best.subset))
        better = next((rival for rival in rivals if rival.rank > best.rank), None)
        if better is None:
            return
        best = better
        yield best


def _neighbours(subset: Bools) -> Iterator[list[Bools]]:
    """In groups, the cheapest first: the drops, the additions, and each feature's swaps."""
    outside = np.flatnonzero(~subset).tolist()
    drops = [flipped(subset, feature) for feature in np.flatnonzero(subset).tolist()]
    yield drops
    for base in (subset, *drops):
        yield [flipped(base, feature) for feature in outside]


def sfrifs(coverage: Coverage) -> tuple[Bools, Bools]:
    """Features and rows, by Mac Parthaláin and Jensen: take a feature, drop a row, and repeat."""
    table = coverage.table
    subset = np.zeros(table.n_features, dtype=bool)
    kept = np.ones(table.n_rows, dtype=bool)
    coverage.steps.expect(2 * min(table.n_features, 10))
    graph = coverage.conflicts(subset)
    while not graph.is_free(kept):
        unused = np.flatnonzero(~subset)
        with coverage.steps.within_step():
            subset[unused[_first_largest(_distance_sums(table, graph, kept, unused))]] = True
        del graph  # Two at once would double the peak memory.
        graph = coverage.conflicts(subset)
        worst = graph.most_conflicted(kept)
        if worst is not None:
            kept[worst] = False
        coverage.steps.advance()
    kept = graph.extend(kept)
    del graph
    return needed_features(coverage, subset, kept), kept


def _first_largest(sums: Floats) -> int:
    # The relative part matters only for sums of so many pairs that float64 cannot hold 1e-9.
    tolerance = max(1e-9, 1e-13 * sums.max())
    return int(np.argmax(sums >= sums.max() - tolerance))


def _distance_sums(
    table: LabelledRows, graph: ConflictGraph, kept: Bools, features: Ints
) -> Floats:
    """Each feature's Σd over the conflicts among the kept rows."""
    present = np.pad(kept, (0, len(table.classes) - len(kept)))
    sums = np.zeros(len(features))
    for rows, columns in tiles(table):
        report_progress(rows.start, table.n_rows)
        tile = graph.tile(rows, columns) & present[rows, None] & present[columns]
        keep_later_classes(tile, table, rows, columns)
        count = int(np.count_nonzero(tile))
        if count * _SPARSE > tile.size:
            weights = tile.astype(np.float64)
            for index, feature in enumerate(features):
                sums[index] += (table.tile_distances(feature, rows, columns) * weights).sum()
        elif count:
            first, second = pairs_of(tile, rows, columns)
            for part in slices(len(features), _LIST_VALUES // count):
                sums[part] += table.distances(features[part], first, second).sum(axis=1)
    return sums
