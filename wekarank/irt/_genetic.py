"""The genetic algorithm of Cardoso, Francês and Alves, on plain arrays.

It breeds by tournaments, uniform crossover and adaptive Gaussian mutation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekarank.irt._layers import Layers
from wekarank.irt._logistic import rasch_abilities, rasch_difficulties, rasch_fitness, scaled_mean
from wekarank.irt.defaults import FITNESSES, MUTATIONS
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument
from wekarank.support.pickling import Pickled
from wekarank.support.run import report_progress

STOP_REASONS = ("perfect", "stagnation", "max_generations")
SAMPLE_ROWS = 100
MAX_POPULATION = 10_000
MAX_HIDDEN_LAYERS = 20

_TOURNAMENT_SIZE = 3
_CROSSOVER_CHANCE = 0.9
_CEILING, _RISE, _DECAY = 0.2, 0.005, 0.95
_LEAST_CHANCE, _LEAST_DEVIATION = 0.01, 0.02
_FIXED = 0.1
#: A smaller change in difficulty is rounding.
_LEAST_RISE = 1e-12


@dataclass(frozen=True, kw_only=True)
class Settings(Pickled):
    """How to evolve a network.

    Parameters
    ----------
    population
        Networks in each generation. The paper tries 20, 30 and 50.
    hidden
        The hidden layers' widths. For m coded inputs the default is ``(m, 2 * m)``.
    fitness
        ``rasch``, or ``accuracy`` as a baseline. Both choose the same networks.
    mutation
        ``adaptive`` follows the mean difficulty. The baselines are ``decay``, which only
        weakens, and ``fixed``, with a chance and a deviation of 0.1.
    max_generations
        Stop after this many generations.
    patience
        Stop after this many generations without a more accurate network.
    refine
        Then improve the champion by up to this many steps of gradient descent. 0 gives the
        paper's network, which is weak with many classes.

    Raises
    ------
    InputError
        If a value is out of range.
    """

    _public_name = "wekarank.irt.Settings"

    population: int = 30
    hidden: Sequence[int] | None = None
    fitness: str = "rasch"
    mutation: str = "adaptive"
    max_generations: int = 1000
    patience: int = 100
    refine: int = 200

    def __post_init__(self) -> None:
        checked = {
            "population": whole_number(argument("population"), self.population, 2, MAX_POPULATION),
            "hidden": None if self.hidden is None else _widths(self.hidden),
            "fitness": one_of("fitness", self.fitness, FITNESSES),
            "mutation": one_of("mutation", self.mutation, MUTATIONS),
            "max_generations": whole_number(argument("max_generations"), self.max_generations, 1),
            "patience": whole_number(argument("patience"), self.patience, 1),
            "refine": whole_number(argument("refine"), self.refine, 0, 1_000_000),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def _widths(hidden: object) -> tuple[int, ...]:
    if not isinstance(hidden, list | tuple | np.ndarray) or len(hidden) > MAX_HIDDEN_LAYERS:
        raise InputError(
            f"hidden must list up to {MAX_HIDDEN_LAYERS} layer widths, as in (4, 8), "
            f"not {hidden!r}."
        )
    return tuple(whole_number("a hidden layer's width", width, 1) for width in hidden)


class Generation(NamedTuple):
    """One generation's record. ``accuracy`` is the champion's percentage of training rows."""

    best_fitness: float
    mean_fitness: float
    accuracy: float
    difficulty: float
    mutation_chance: float
    mutation_deviation: float


def evolve_weights(
    rows: Floats, targets: Ints, layers: Layers, settings: Settings, seed: int
) -> tuple[Floats, str, tuple[Generation, ...]]:
    """Evolve weights that map coded ``rows`` to ``targets``, the indices of their outputs.

    Returns the champion's weights, one of `STOP_REASONS`, and a record of each generation.
    """
    random = np.random.default_rng(seed)
    genes = random.random((settings.population, layers.n_parameters))
    examiner = _Examiner(settings)
    mutation = Mutation.start(settings.mutation)
    history: list[Generation] = []
    champion, champion_right, crowned = genes[:0], -1, 0
    while True:
        weights = layers.weights_of(genes)
        drawn = random.choice(len(rows), min(SAMPLE_ROWS, len(rows)), replace=False)
        fitness, difficulty = examiner.mark(layers.choices(weights, rows[drawn]) == targets[drawn])

        fittest = weights[[fitness.argmax()]]
        right = int(np.count_nonzero(layers.choices(fittest, rows) == targets))
        if right > champion_right:
            champion, champion_right, crowned = fittest[0], right, len(history) + 1

        if history:
            mutation = mutation.after(difficulty - history[-1].difficulty)
        accuracy = 100 * champion_right / len(rows)
        scores = float(fitness.max()), float(fitness.mean())
        history.append(
            Generation(*scores, accuracy, difficulty, mutation.chance, mutation.deviation)
        )
        if reason := _stop_reason(champion_right == len(rows), len(history), crowned, settings):
            report_progress(1, 1)
            return champion, reason, tuple(history)
        report_progress(len(history), settings.max_generations)
        genes = breed(genes, fitness, mutation, random)


def _stop_reason(perfect: bool, generations: int, crowned: int, settings: Settings) -> str | None:
    if perfect:
        return "perfect"
    if generations - crowned >= settings.patience:
        return "stagnation"
    return "max_generations" if generations >= settings.max_generations else None


class _Examiner:
    """Marks generations. An item's difficulty depends only on how many networks pass it."""

    def __init__(self, settings: Settings) -> None:
        self._by_passes = rasch_difficulties(
            np.arange(settings.population + 1) / settings.population
        )
        self._uses_rasch = settings.fitness == "rasch"

    def mark(self, correct: Bools) -> tuple[Floats, float]:
        """Each network's fitness, and the rows' scaled mean difficulty."""
        totals, passes = correct.sum(axis=1), correct.sum(axis=0)
        difficulty = scaled_mean(self._by_passes[passes])
        if not self._uses_rasch:
            return 100 * totals / len(passes), difficulty
        repeats = np.bincount(passes, minlength=len(self._by_passes))
        abilities = rasch_abilities(totals, self._by_passes, repeats)
        return rasch_fitness(totals, abilities, len(passes)), difficulty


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
