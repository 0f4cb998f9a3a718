"""Simulated responses with known parameters, to check the estimators against."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit


@dataclass(frozen=True, eq=False)
class Simulation:
    correct: np.ndarray
    abilities: np.ndarray
    difficulties: np.ndarray
    discriminations: np.ndarray
    guessing: np.ndarray


def simulate(n_respondents: int, n_items: int, model: str, seed: int) -> Simulation:
    """Standard normal abilities and difficulties; where used, a on 0.5..2 and c on 0..0.25."""
    random = np.random.default_rng(seed)
    abilities, difficulties = random.normal(size=n_respondents), random.normal(size=n_items)
    slopes = np.ones(n_items) if model == "rasch" else random.uniform(0.5, 2, n_items)
    floors = random.uniform(0, 0.25, n_items) if model == "3pl" else np.zeros(n_items)
    chances = floors + (1 - floors) * expit(slopes * (abilities[:, None] - difficulties))
    correct = random.random(chances.shape) < chances
    return Simulation(correct, abilities, difficulties, slopes, floors)
