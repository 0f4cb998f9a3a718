"""The genetic operators: tournaments, uniform crossover and adaptive Gaussian mutation."""

from dataclasses import dataclass

import numpy as np

from wekarank.support.arrays import Floats, Ints

MUTATIONS = ("adaptive", "decay", "fixed")

_TOURNAMENT_SIZE = 3
_CROSSOVER_CHANCE = 0.9
_CEILING, _RISE, _DECAY = 0.2, 0.005, 0.95
_LEAST_CHANCE, _LEAST_DEVIATION = 0.01, 0.02
_FIXED = 0.1
#: A smaller change in difficulty is rounding.
_LEAST_RISE = 1e-12


@dataclass(frozen=True)
class Mutation:
    """The chance that a gene mutates and the deviation of its noise, under one of `MUTATIONS`."""

    schedule: str
    chance: float
    deviation: float

    @classmethod
    def start(cls, schedule: str) -> "Mutation":
        level = _FIXED if schedule == "fixed" else _CEILING
        return cls(schedule, level, level)

    def after(self, difficulty_change: float) -> "Mutation":
        """The next generation's mutation: stronger if the rows grew harder, and else weaker."""
        if self.schedule == "fixed":
            return self
        if self.schedule == "adaptive" and difficulty_change > _LEAST_RISE:
            chance = min(_CEILING, self.chance + _RISE)
            deviation = min(_CEILING, self.deviation + _RISE)
        else:
            chance = max(_LEAST_CHANCE, self.chance * _DECAY)
            deviation = max(_LEAST_DEVIATION, self.deviation * _DECAY)
        return Mutation(self.schedule, chance, deviation)


def breed(
    genes: Floats, fitness: Floats, mutation: Mutation, random: np.random.Generator
) -> Floats:
    """As many children as there are parents."""
    entrants = random.integers(len(genes), size=(2, len(genes), _TOURNAMENT_SIZE))
    first, second = tournament_winners(entrants, fitness)
    children = cross(genes[first], genes[second], random)
    mutate(children, mutation, random)
    return children


def tournament_winners(entrants: Ints, fitness: Floats) -> Ints:
    """The fittest along the last axis. The first drawn wins a tie."""
    places = fitness[entrants].argmax(axis=-1, keepdims=True)
    return np.take_along_axis(entrants, places, axis=-1)[..., 0]


def cross(first: Floats, second: Floats, random: np.random.Generator) -> Floats:
    """Mostly each gene from either parent alike; otherwise a copy of the first."""
    from_second = random.integers(2, size=first.shape, dtype=np.bool_)
    from_second &= random.random((len(first), 1)) < _CROSSOVER_CHANCE
    return np.where(from_second, second, first)


def mutate(genes: Floats, mutation: Mutation, random: np.random.Generator) -> None:
    """Add noise in place, drawing it only for the genes that are hit."""
    hit = np.flatnonzero(random.random(genes.size, dtype=np.float32) < mutation.chance)
    noisy = genes.take(hit) + random.normal(0, mutation.deviation, len(hit))
    genes.put(hit, noisy.clip(0, 1))
