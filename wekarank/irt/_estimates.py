"""Abilities and item parameters from a right/wrong matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.irt import _rasch
from wekarank.irt._em import fit_by_em
from wekarank.irt._numerics import logistic
from wekarank.irt._responses import Responses
from wekarank.irt._suspects import missed_by_the_ablest, runs_against_the_rest
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.blas import one_blas_thread
from wekarank.support.checks import one_of
from wekarank.support.errors import warn
from wekarank.support.progress import Progress, no_progress

MODELS = ("rasch", "2pl", "3pl")

# decodIRT's thresholds.
DIFFICULT, DISCRIMINATING, GUESSABLE = 1.0, 0.75, 0.2

_BLOCK_CELLS = 2**21


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    """A fitted model, in which P(right) = c + (1 − c) · logistic(a · (ability − b)).

    Attributes
    ----------
    abilities
        Each respondent's posterior mode under a standard normal prior.
    discriminations, guessing
        Each item's a and c: 1 and 0 where the model does not fit them.
    intercepts
        Each item's −a · b, which unlike b stays meaningful when a is near 0.
    iterations, converged
        The EM steps taken, and whether they ended before the limit. Rasch takes none.
    """

    model: str
    responses: Responses
    abilities: Floats
    discriminations: Floats
    intercepts: Floats
    guessing: Floats
    iterations: int = 0
    converged: bool = True

    def __repr__(self) -> str:
        size = f"{len(self.abilities)} respondents, {len(self.intercepts)} items"
        return f"<Estimates {self.model}: {size}>"

    @cached_property
    def difficulties(self) -> Floats:
        """Each item's b. It is unreliable where a is near 0, and NaN where a is 0."""
        slopes = np.where(self.discriminations == 0, np.nan, self.discriminations)
        return 0.0 - self.intercepts / slopes

    def probabilities(self, abilities: ArrayLike, items: ArrayLike | None = None) -> Floats:
        """The chance of a right answer, abilities × items. ``items`` picks 0-based items."""
        chosen: Any = slice(None) if items is None else items
        column = np.asarray(abilities, dtype=float).reshape(-1, 1)
        knowing = logistic(self.discriminations[chosen] * column + self.intercepts[chosen])
        return np.asarray(self.guessing[chosen] + (1 - self.guessing[chosen]) * knowing)

    @cached_property
    def true_scores(self) -> Floats:
        """The number of right answers that the model expects of each respondent."""
        distinct, positions = np.unique(self.abilities, return_inverse=True)
        step = max(1, _BLOCK_CELLS // len(self.intercepts))
        blocks = (distinct[at : at + step] for at in range(0, len(distinct), step))
        return np.concatenate([self.probabilities(part).sum(axis=1) for part in blocks])[positions]

    @property
    def fitness(self) -> Floats:
        """The paper's score: plus P for each right answer, minus 1 − P for each wrong one."""
        totals, n_items = self.responses.correct.sum(axis=1), len(self.intercepts)
        if self.model == "rasch":
            return _rasch.fitness_of(totals, self.abilities, n_items)
        return np.asarray(self.true_scores + totals - n_items)

    @property
    def mean_difficulty(self) -> float:
        """On the paper's scale, where the easiest item is 0 and the hardest 4."""
        return _rasch.scaled_mean(self.difficulties)

    @property
    def ranking(self) -> Ints:
        """Respondents by falling true score. Ties go to more right answers, then to the first."""
        return np.lexsort((-self.responses.correct.sum(axis=1), -self.true_scores))

    @cached_property
    def shares_right(self) -> Floats:
        """For each item, the share of respondents who pass it, the references aside."""
        return np.asarray(self._real_answers.mean(axis=0))

    @property
    def hardest(self) -> Ints:
        """Items by rising `shares_right`, and then by the ablest respondent's rising chance.

        Difficulty would put first the items whose a is near 0, and last those where it is below.
        """
        return np.lexsort((self.probabilities(self.abilities.max())[0], self.shares_right))

    @cached_property
    def suspects(self) -> Ints:
        """Items that may have the wrong label, hardest first.

        Either ability works against them (a < 0; under Rasch, a significant negative
        correlation with the other items), or all of the better half of the respondents fail.
        """
        if self.model == "rasch":
            backwards = runs_against_the_rest(self.responses.correct)
        else:
            backwards = self.discriminations < 0
        order = self.hardest
        return np.asarray(order[(backwards | missed_by_the_ablest(self._real_answers))[order]])

    @property
    def shares(self) -> dict[str, float]:
        """The percentages of difficult and, where fitted, discriminating and guessable items."""
        marks = [
            ("difficult", self.difficulties > DIFFICULT),
            ("discriminating", self.discriminations > DISCRIMINATING),
            ("guessable", self.guessing > GUESSABLE),
        ]
        fitted = marks[: MODELS.index(self.model) + 1]
        return {name: 100 * float(marked.mean()) for name, marked in fitted}

    @property
    def _real_answers(self) -> Bools:
        real = ~self.responses.is_reference
        return self.responses.correct[real] if real.any() else self.responses.correct


def estimate(
    responses: Responses | ArrayLike, model: str = "2pl", *, progress: Progress = no_progress
) -> Estimates:
    """Fit ``rasch``, ``2pl`` or ``3pl`` to a respondents × items matrix of 0 and 1.

    >>> fit = estimate([[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]], "rasch")
    >>> fit.abilities.round(2).tolist()
    [0.96, 0.32, -0.31, -0.95]
    """
    one_of("model", model, MODELS)
    checked = responses if isinstance(responses, Responses) else Responses(responses)  # type: ignore[arg-type]
    if checked.correct.all() or not checked.correct.any():
        warn("every answer is the same, so the estimates cannot tell anything apart.")
    return _fit_rasch(checked) if model == "rasch" else _fit_logistic(checked, model, progress)


def _fit_rasch(responses: Responses) -> Estimates:
    correct = responses.correct
    passes, positions, repeats = np.unique(
        correct.sum(axis=0), return_inverse=True, return_counts=True
    )
    difficulties = _rasch.difficulties_of(passes / len(correct))
    abilities = _rasch.abilities_of(correct.sum(axis=1), difficulties, repeats)
    ones = np.ones(len(positions))
    return Estimates("rasch", responses, abilities, ones, -difficulties[positions], 0 * ones)


def _fit_logistic(responses: Responses, model: str, progress: Progress) -> Estimates:
    # BLAS sums in another order on several threads, which would change the last digits.
    with one_blas_thread():
        fit = fit_by_em(responses.correct, 3 if model == "3pl" else 2, progress)
    if not fit.converged:
        warn(f"the {model} fit was still improving after {fit.iterations} iterations.")
    slopes, intercepts, *floor_logits = fit.parameters.T
    floors = logistic(floor_logits[0]) if floor_logits else np.zeros_like(slopes)
    return Estimates(
        model, responses, fit.abilities, slopes, intercepts, floors, fit.iterations, fit.converged
    )
