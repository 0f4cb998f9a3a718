"""Abilities and item parameters from a right/wrong matrix."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wekarank.irt._diagnostics import Diagnosis, failing_share_of_the_ablest, runs_against_the_rest
from wekarank.irt._expectation_maximisation import AnswerMatrix, fit_by_em
from wekarank.irt._logistic import (
    SCALE_LIMIT,
    logistic,
    rasch_abilities,
    rasch_abilities_with_gaps,
    rasch_difficulties,
    rasch_fitness,
    scaled_mean,
)
from wekarank.irt._responses import Responses
from wekarank.irt.defaults import MODEL, MODELS
from wekarank.render.document import Report
from wekarank.render.notebook import Displayed
from wekarank.support.arrays import Bools, Floats, Ints, slices
from wekarank.support.blas import one_blas_thread
from wekarank.support.checks import one_of
from wekarank.support.errors import warn
from wekarank.support.run import Progress, running

# decodIRT's thresholds.
DIFFICULT, DISCRIMINATING, GUESSABLE = 1.0, 0.75, 0.2

#: Within this distance of 0, a discrimination leaves the difficulty without meaning.
FLAT = 0.3

_BLOCK_CELLS = 2**21


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Displayed):
    """A fitted model, in which P(right) = c + (1 − c) · logistic(a · (ability − b)).

    Attributes
    ----------
    model, responses
        What was fitted, and to what.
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
        """Each item's b. It is unreliable unless the item `discriminates`, and NaN where a is 0."""
        slopes = np.where(self.discriminations == 0, np.nan, self.discriminations)
        return 0.0 - self.intercepts / slopes

    @property
    def discriminates(self) -> Bools:
        """Which items depend on ability enough, either way, to have a difficulty: ``|a|`` ≥ 0.3."""
        return np.asarray(np.abs(self.discriminations) >= FLAT)

    def probabilities(self, abilities: ArrayLike, items: ArrayLike | None = None) -> Floats:
        """The chance of a right answer.

        Parameters
        ----------
        abilities
            Points on the scale of ability.
        items
            0-based; all by default.

        Returns
        -------
        numpy.ndarray
            Abilities × items.
        """
        chosen: Any = slice(None) if items is None else items
        column = np.asarray(abilities, dtype=float).reshape(-1, 1)
        knowing = logistic(self.discriminations[chosen] * column + self.intercepts[chosen])
        return np.asarray(self.guessing[chosen] + (1 - self.guessing[chosen]) * knowing)

    @cached_property
    def true_scores(self) -> Floats:
        """The number of right answers that the model expects of each respondent, on all items."""
        return self._summed_over_items(self.probabilities, answered_only=False)

    @property
    def fitness(self) -> Floats:
        """The paper's score: plus P for each right answer, minus 1 − P for each wrong one."""
        totals, given = self.responses.correct.sum(axis=1), self.responses.answered.sum(axis=1)
        if self.model == "rasch":
            return rasch_fitness(totals, self.abilities, given)
        return np.asarray(self._summed_over_items(self.probabilities) + totals - given)

    @property
    def mean_difficulty(self) -> float:
        """On the paper's scale, where the easiest item is 0 and the hardest 4."""
        return scaled_mean(self.difficulties)

    @property
    def ranking(self) -> Ints:
        """Respondents by falling true score. Ties go to the more accurate, then to the first."""
        return np.lexsort((-self.responses.accuracies, -self.true_scores))

    @cached_property
    def shares_right(self) -> Floats:
        """For each item, the share of its answers that are right, the references aside."""
        correct, answered = self._real_answers
        return np.asarray(correct.sum(axis=0) / np.maximum(answered.sum(axis=0), 1))

    @property
    def hardest(self) -> Ints:
        """Items by rising `shares_right`, and then by the ablest respondent's rising chance.

        Difficulty would put first the items whose a is near 0, and last those where it is below.
        """
        return np.lexsort((self.probabilities(self.abilities.max())[0], self.shares_right))

    @cached_property
    def mislabel_scores(self) -> Floats:
        """For each item, from 0 to 1, how much its label or answer key is in doubt.

        For `wekarank.cross_validated_responses`, it comes from the learners' probabilities. A bare
        matrix has none, and there it is the share of the abler half who fail the item.
        """
        if self._panel_scores is not None:
            return self._panel_scores
        return failing_share_of_the_ablest(*self._real_answers)

    @cached_property
    def suspects(self) -> Ints:
        """Items that may have the wrong label.

        For a panel, those whose `mislabel_scores` pass 0.5, highest first. For a bare matrix,
        hardest first, those that the abler half all fail, or on which ability works against the
        respondents (a < 0; under Rasch, a significant negative correlation with the rest).
        """
        if self._panel_scores is not None:
            order = np.argsort(-self._panel_scores, kind="stable")
            return order[self._panel_scores[order] > 0.5]
        if self.model == "rasch":
            backwards = runs_against_the_rest(self.responses.correct, self.responses.answered)
        else:
            backwards = self.discriminations < 0
        order = self.hardest
        return np.asarray(order[(backwards | (self.mislabel_scores == 1))[order]])

    @property
    def log_likelihood(self) -> float:
        """The marginal log-likelihood of the answers at these estimates, without the priors."""
        return self._diagnosis.log_likelihood

    @property
    def n_parameters(self) -> int:
        """One, two or three for each item. Abilities are integrated out, and do not count."""
        return (MODELS.index(self.model) + 1) * len(self.intercepts)

    @property
    def aic(self) -> float:
        """Akaike's criterion. Of two models of the same answers, the lower is preferred."""
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian criterion, with the respondents as the sample."""
        return self.n_parameters * math.log(len(self.abilities)) - 2 * self.log_likelihood

    @property
    def reliability(self) -> float:
        """The abilities' variance over that plus their mean squared error, the references aside."""
        variance = self.abilities[self._is_real].var()
        return float(variance / (variance + np.mean(self._ability_errors[self._is_real] ** 2)))

    @cached_property
    def item_fit(self) -> dict[str, Floats]:
        """Each item's ``infit`` and ``outfit`` mean squares, and its ``rmsd``.

        Where the model holds, the first two are near 1. The last is the root mean square distance
        between the item's curve and its pass rates at each ability, and is then near 0.
        """
        return self._diagnosis.item_fit()

    @cached_property
    def standard_errors(self) -> dict[str, Floats]:
        """By the name of what the model fits, such as ``abilities`` or ``difficulties``.

        An item's come from the observed information, and an ability's from the test's information
        there. Priors count as information. NaN where the answers set no bound.
        """
        with one_blas_thread():
            covariances = self._diagnosis.covariances(rasch=self.model == "rasch")
        errors = _root(np.diagonal(covariances, axis1=1, axis2=2).T)
        if self.model == "rasch":
            bounded = np.where(np.abs(self.intercepts) < SCALE_LIMIT, errors[0], np.nan)
            items = {"difficulties": bounded, "intercepts": bounded}
        else:
            slopes = np.column_stack([self.difficulties, np.ones(len(self.intercepts))])
            spread = np.einsum("ja,jab,jb->j", slopes, covariances[:, :2, :2], slopes)
            items = {"difficulties": _root(spread) / np.abs(self.discriminations)}
            items |= {"intercepts": errors[1], "discriminations": errors[0]}
        if self.model == "3pl":
            items["guessing"] = errors[2] * self.guessing * (1 - self.guessing)
        return {"abilities": self._ability_errors, **items}

    def to_frame(self, of: str = "items") -> Any:
        """The estimates with their errors, as a pandas frame.

        Parameters
        ----------
        of
            ``items`` or ``respondents``: what each row stands for.

        Returns
        -------
        pandas.DataFrame
            The fields that ``wekarank irt --json`` gives. A difficulty is NaN unless the item
            `discriminates`.
        """
        from wekarank.irt.report import estimates_frame

        one_of("of", of, ("items", "respondents"))
        return estimates_frame(self, of)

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
    def _panel_scores(self) -> Floats | None:
        return getattr(self.responses, "mislabel_scores", None)

    @property
    def _is_real(self) -> Bools:
        real = ~self.responses.is_reference
        return real if real.any() else ~real

    @property
    def _real_answers(self) -> tuple[Bools, Bools]:
        return self.responses.correct[self._is_real], self.responses.answered[self._is_real]

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        columns = [self.discriminations, self.intercepts]
        if self.model == "3pl":
            columns.append(np.log(self.guessing / (1 - self.guessing)))
        answers = AnswerMatrix.of(self.responses.correct, self.responses._answered)
        with one_blas_thread():
            return Diagnosis.of(np.column_stack(columns), answers)

    @cached_property
    def _ability_errors(self) -> Floats:
        def information(abilities: Floats) -> Floats:
            knowing = logistic(self.discriminations * abilities[:, None] + self.intercepts)
            passes = np.maximum(self.guessing + (1 - self.guessing) * knowing, 1e-300)
            return np.asarray((self.discriminations * knowing) ** 2 * (1 - passes) / passes)

        # The prior adds 1.
        return np.asarray((1 + self._summed_over_items(information)) ** -0.5)

    def _summed_over_items(
        self, terms: Callable[[Floats], Floats], *, answered_only: bool = True
    ) -> Floats:
        """``terms`` gives abilities × items. It is asked in blocks, and once for equal sums."""
        mask = self.responses._answered if answered_only else None
        abilities, positions = np.unique(self.abilities, return_inverse=True)
        if mask is not None:
            abilities, positions = self.abilities, np.arange(len(mask))
        blocks = slices(len(abilities), _BLOCK_CELLS // len(self.intercepts))
        sums = [terms(abilities[b]).sum(axis=1, where=mask is None or mask[b]) for b in blocks]
        return np.concatenate(sums)[positions]

    def _report(self) -> Report:
        from wekarank.irt.report import short_report

        return short_report(self)

    def _draw(self, axes: Any) -> None:
        from wekarank.irt.report import draw_curves

        draw_curves(self, axes)


def _root(variances: Floats) -> Floats:
    return np.sqrt(np.where(variances > 0, variances, np.nan))


def estimate(
    responses: Responses | ArrayLike, model: str = MODEL, *, progress: Progress | None = None
) -> Estimates:
    """Fit ``rasch``, ``2pl`` or ``3pl`` to a respondents × items matrix of 0 and 1.

    Parameters
    ----------
    responses
        `Responses`, or what it takes. Answers may be missing.
    model
        ``rasch`` fits each item's difficulty, ``2pl`` its discrimination too, and ``3pl`` also the
        chance of a guess.
    progress
        Called with the iterations done and their limit.

    Returns
    -------
    Estimates

    Raises
    ------
    InputError
        If the matrix or the model's name cannot be used.

    Examples
    --------
    >>> fit = estimate([[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]], "rasch")
    >>> fit.abilities.round(2).tolist()
    [0.96, 0.32, -0.31, -0.95]
    """
    one_of("model", model, MODELS)
    checked = responses if isinstance(responses, Responses) else Responses(responses)  # type: ignore[arg-type]
    if (checked.correct == checked.answered).all() or not checked.correct.any():
        warn("every answer is the same, so the estimates cannot tell anything apart.")
    with running(progress=progress):
        return _fit_rasch(checked) if model == "rasch" else _fit_logistic(checked, model)


def _fit_rasch(responses: Responses) -> Estimates:
    correct = responses.correct
    totals, gaps = correct.sum(axis=1), responses._answered
    shares = correct.sum(axis=0) / (len(correct) if gaps is None else gaps.sum(axis=0))
    distinct, positions, repeats = np.unique(shares, return_inverse=True, return_counts=True)
    difficulties = rasch_difficulties(distinct)
    if gaps is None:
        abilities = rasch_abilities(totals, difficulties, repeats)
    else:
        abilities = rasch_abilities_with_gaps(totals, difficulties[positions], gaps)
    ones = np.ones(len(positions))
    return Estimates("rasch", responses, abilities, ones, -difficulties[positions], 0 * ones)


def _fit_logistic(responses: Responses, model: str) -> Estimates:
    # BLAS sums in another order on several threads, which would change the last digits.
    with one_blas_thread():
        parameters, abilities, steps, converged = fit_by_em(
            responses.correct, 3 if model == "3pl" else 2, responses._answered
        )
    if not converged:
        warn(f"the {model} fit was still improving after {steps} iterations.")
    slopes, intercepts, *floor_logits = parameters.T
    floors = logistic(floor_logits[0]) if floor_logits else np.zeros_like(slopes)
    return Estimates(model, responses, abilities, slopes, intercepts, floors, steps, converged)
