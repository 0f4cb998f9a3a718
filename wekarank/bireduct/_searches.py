"""The searches over feature subsets: a particle swarm, harmony search, and a local search.

The first two yield their best candidate at the start and after every iteration. With equal
settings they start from the same subsets and judge equally many.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from wekarank.bireduct._ranking import Candidate, best_of
from wekarank.support.arrays import Bools, Ints

Judge: TypeAlias = Callable[[Bools], Candidate]

_LEARNING_FACTOR = 2.0
_LAST_INERTIA = 0.4


def random_subsets(count: int, n_features: int, random: Generator) -> list[Bools]:
    """Sizes are uniform from 1 up. A coin toss for each feature would rarely give a small one."""
    sizes = random.integers(1, n_features, size=count, endpoint=True)
    return [random.permutation(n_features) < size for size in sizes]


def swarm_search(
    judge: Judge, subsets: list[Bools], iterations: int, max_speed: int, random: Generator
) -> Iterator[Candidate]:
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


def flipped(subset: Bools, features: int | Ints) -> Bools:
    changed = subset.copy()
    changed[features] = ~changed[features]
    return changed


def harmony_search(
    judge: Judge, subsets: list[Bools], iterations: int, random: Generator
) -> Iterator[Candidate]:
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


def climb(judge: Judge, best: Candidate) -> Iterator[Candidate]:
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
