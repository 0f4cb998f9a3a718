"""The genetic algorithm of Cardoso, Francês and Alves, on plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekarank.irt._breeding import MUTATIONS, Mutation, breed
from wekarank.irt._layers import Layers
from wekarank.irt._rasch import abilities_of, difficulties_of, fitness_of, scaled_mean
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument
from wekarank.support.progress import Progress

FITNESSES = ("rasch", "accuracy")
STOP_REASONS = ("perfect", "stagnation", "max_generations")
SAMPLE_ROWS = 100
MAX_POPULATION = 10_000
MAX_HIDDEN_LAYERS = 20


@dataclass(frozen=True, kw_only=True)
class Settings:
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
        Then improve the champion by up to this many steps of gradient descent, such as 200. The
        paper takes none, and its network is weak with many classes.

    Raises
    ------
    InputError
        If a value is out of range.
    """

    population: int = 30
    hidden: Sequence[int] | None = None
    fitness: str = "rasch"
    mutation: str = "adaptive"
    max_generations: int = 1000
    patience: int = 100
    refine: int = 0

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


class Outcome(NamedTuple):
    weights: Floats
    stop_reason: str
    history: tuple[Generation, ...]


def search(
    rows: Floats, targets: Ints, layers: Layers, settings: Settings, seed: int, progress: Progress
) -> Outcome:
    """Evolve weights that map coded ``rows`` to ``targets``, the indices of their outputs."""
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
            progress(1, 1)
            return Outcome(champion, reason, tuple(history))
        progress(len(history), settings.max_generations)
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
        self._by_passes = difficulties_of(np.arange(settings.population + 1) / settings.population)
        self._uses_rasch = settings.fitness == "rasch"

    def mark(self, correct: Bools) -> tuple[Floats, float]:
        """Each network's fitness, and the rows' scaled mean difficulty."""
        totals, passes = correct.sum(axis=1), correct.sum(axis=0)
        difficulty = scaled_mean(self._by_passes[passes])
        if not self._uses_rasch:
            return 100 * totals / len(passes), difficulty
        repeats = np.bincount(passes, minlength=len(self._by_passes))
        abilities = abilities_of(totals, self._by_passes, repeats)
        return fitness_of(totals, abilities, len(passes)), difficulty
