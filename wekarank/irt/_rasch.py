"""The Rasch model. It sees a matrix only through its totals, so each total is solved once."""

import numpy as np

from wekarank.irt._numerics import SCALE_LIMIT, ability_grid, logistic, rising_roots
from wekarank.support.arrays import Bools, Floats, Ints

#: The paper puts the mean difficulty on a scale from 0 to this.
DIFFICULTY_SPAN = 4.0


def difficulties_of(shares: Floats) -> Floats:
    """The difficulties at which a standard normal population is right this often."""
    nodes, weights = ability_grid()
    least, most = (logistic(nodes - limit) @ weights for limit in (SCALE_LIMIT, -SCALE_LIMIT))
    inside = (least < shares) & (shares < most)

    def excess(difficulties: Floats) -> tuple[Floats, Floats]:
        right = logistic(nodes - difficulties[:, None])
        return shares[inside] - right @ weights, (right * (1 - right)) @ weights

    difficulties = np.where(shares <= least, SCALE_LIMIT, -SCALE_LIMIT)
    limits = np.full(np.count_nonzero(inside), SCALE_LIMIT)
    difficulties[inside] = rising_roots(excess, -limits, limits)
    return difficulties


def abilities_of(totals: Ints, difficulties: Floats, repeats: Ints) -> Floats:
    """The posterior mode for each total, on a test with ``repeats`` items of each difficulty."""
    distinct, positions = np.unique(totals, return_inverse=True)
    scores, counts = distinct.astype(float), repeats.astype(float)

    def excess(abilities: Floats) -> tuple[Floats, Floats]:
        right = logistic(abilities[:, None] - difficulties)
        return right @ counts + abilities - scores, (right * (1 - right)) @ counts + 1

    return rising_roots(excess, scores - counts.sum(), scores)[positions]


def abilities_with_gaps(totals: Ints, difficulties: Floats, answered: Bools) -> Floats:
    """The posterior modes where each respondent answered other items."""
    scores = totals.astype(float)

    def excess(abilities: Floats) -> tuple[Floats, Floats]:
        right = logistic(abilities[:, None] - difficulties) * answered
        return right.sum(axis=1) + abilities - scores, (right * (1 - right)).sum(axis=1) + 1

    return rising_roots(excess, scores - answered.sum(axis=1), scores)


def fitness_of(totals: Ints, abilities: Floats, n_items: int | Ints) -> Floats:
    """The paper's score: plus P for each right answer, minus 1 − P for each wrong one.

    That sum equals this closed form, in which equal totals tie exactly.
    """
    return 2.0 * totals - n_items - abilities


def scaled_mean(difficulties: Floats) -> float:
    """The mean difficulty, where the easiest item is 0 and the hardest 4; 0 if all are equal."""
    low, high = difficulties.min(), difficulties.max()
    return (
        float(DIFFICULTY_SPAN * (difficulties.mean() - low) / (high - low)) if high > low else 0.0
    )
