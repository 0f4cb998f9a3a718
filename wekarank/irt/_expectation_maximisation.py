"""The two- and three-parameter logistic models, by expectation–maximisation.

An item's parameters are a row: the slope a, the intercept d and, in the three-parameter model,
the logit of the guessing floor c. A respondent of ability t is right with probability
c + (1 − c)·logistic(a·t + d).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wekarank.irt._logistic import SCALE_LIMIT, ability_grid, log_logistic, softmax
from wekarank.support.arrays import Bools, Floats, Ints, slices
from wekarank.support.run import report_progress

MAX_ITERATIONS = 500

_PRIOR_MEANS = np.array([1.0, 0.0, -2.0])
PRIOR_PRECISIONS = 1 / np.array([1.0, 3.0, 1.0]) ** 2
_RELATIVE_TOLERANCE = 1e-6
_MAX_HALVINGS = 10
_ABILITY_STEP = 0.01
#: The search for abilities holds this many respondents, and this many items, at a time.
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class AnswerMatrix:
    """Respondents × items, as 0 and 1. Each column stands for ``repeats`` equal ones.

    Where no answer is missing, ``asked`` is a single row of ones.
    """

    right: Floats
    asked: Floats
    repeats: Floats

    @classmethod
    def of(cls, correct: Bools, answered: Bools | None, repeats: Ints | None = None) -> Self:
        ones = np.ones((1, correct.shape[1]))
        asked = ones if answered is None else answered.astype(float)
        return cls(
            correct.astype(float), asked, ones[0] if repeats is None else repeats.astype(float)
        )

    def take(self, respondents: slice, items: slice = slice(None)) -> "AnswerMatrix":
        asked = self.asked if len(self.asked) < len(self.right) else self.asked[respondents]
        return AnswerMatrix(self.right[respondents, items], asked[:, items], self.repeats[items])

    def expected(self, posterior: Floats) -> tuple[Floats, Floats]:
        """Items × nodes: how many respondents are expected to pass there, and to answer."""
        each = posterior if len(self.asked) == len(posterior) else posterior.sum(axis=0)[None]
        return self.right.T @ posterior, self.asked.T @ each

    def log_likelihoods(self, parameters: Floats, abilities: Floats) -> Floats:
        """Of each respondent's answers at each ability."""
        right, wrong = (self.repeats[:, None] * part for part in log_curves(parameters, abilities))
        return np.asarray(self.right @ (right - wrong) + self.asked @ wrong)


def fit_by_em(
    correct: Bools, n_parameters: int, answered: Bools | None
) -> tuple[Floats, Floats, int, bool]:
    """The parameters of highest marginal posterior, the abilities, the steps, and convergence."""
    # Equal columns get equal parameters, and most columns of a learners' matrix are repeats.
    answers, positions = _distinct_columns(correct, answered)
    parameters = _start(answers, n_parameters)
    previous, iterations = 0.0, 0
    while True:
        posterior, log_likelihood = expectation(parameters, answers)
        objective = log_likelihood + float(answers.repeats @ _log_prior(parameters))
        converged = iterations > 0 and objective - previous < _RELATIVE_TOLERANCE * abs(previous)
        if converged or iterations == MAX_ITERATIONS:
            break
        parameters = _maximisation(parameters, *answers.expected(posterior))
        previous, iterations = objective, iterations + 1
        report_progress(iterations, MAX_ITERATIONS)
    blocks = map(answers.take, slices(len(correct), _BLOCK))
    abilities = np.concatenate([_modes(parameters, block) for block in blocks])
    return parameters[positions], abilities, iterations, converged


def _distinct_columns(correct: Bools, answered: Bools | None) -> tuple[AnswerMatrix, Ints]:
    bits = correct if answered is None else np.vstack([correct, answered])
    packed = np.ascontiguousarray(np.packbits(bits, axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, firsts, positions, repeats = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    asked = None if answered is None else answered[:, firsts]
    return AnswerMatrix.of(correct[:, firsts], asked, repeats), positions


def _start(answers: AnswerMatrix, n_parameters: int) -> Floats:
    parameters = np.tile(_PRIOR_MEANS[:n_parameters], (len(answers.repeats), 1))
    right, asked = answers.expected(np.ones((len(answers.right), 1)))
    parameters[:, 1:2] = np.log((right + 0.5) / (asked - right + 0.5))
    return parameters


def _logits(parameters: Floats, abilities: Floats) -> Floats:
    return parameters[:, :1] * abilities + parameters[:, 1:2]


def log_curves(parameters: Floats, abilities: Floats) -> tuple[Floats, Floats]:
    """The logarithms of being right and of being wrong, items × abilities."""
    logits = _logits(parameters, abilities)
    knowing = log_logistic(logits)
    if parameters.shape[1] == 2:
        return knowing, knowing - logits
    floors = log_logistic(parameters[:, 2:])
    rests = floors - parameters[:, 2:]
    return np.log(np.exp(floors) + np.exp(rests + knowing)), rests + knowing - logits


def _log_prior(parameters: Floats) -> Floats:
    used = slice(parameters.shape[1])
    return np.asarray(-0.5 * (parameters - _PRIOR_MEANS[used]) ** 2 @ PRIOR_PRECISIONS[used])


def expectation(parameters: Floats, answers: AnswerMatrix) -> tuple[Floats, float]:
    """Each respondent's posterior over the grid, and the marginal log-likelihood."""
    nodes, weights = ability_grid()
    posterior, evidence = softmax(answers.log_likelihoods(parameters, nodes) + np.log(weights))
    return posterior, float(evidence.sum())


def _maximisation(parameters: Floats, right: Floats, present: Floats) -> Floats:
    """One Fisher-scoring step an item, halved until it does no harm, or else skipped.

    At each node, ``present`` respondents are expected to answer an item, and ``right`` to pass it.
    """
    nodes, _ = ability_grid()

    def worth(candidates: Floats, items: Ints) -> Floats:
        log_right, log_wrong = log_curves(candidates, nodes)
        gains: Floats = right[items] * (log_right - log_wrong) + present[items] * log_wrong
        return np.asarray(gains.sum(axis=1) + _log_prior(candidates))

    steps = _fisher_steps(parameters, right, present)
    pending = np.arange(len(parameters))
    before = worth(parameters, pending)
    improved = parameters.copy()
    for halvings in range(_MAX_HALVINGS + 1):
        candidates = parameters[pending] + steps[pending] / 2**halvings
        harmless = worth(candidates, pending) >= before[pending]
        improved[pending[harmless]] = candidates[harmless]
        pending = pending[~harmless]
        if not len(pending):
            break
    return improved


def odds_slopes(parameters: Floats) -> Floats:
    """The derivatives of the log-odds of being right, items × parameters × nodes."""
    nodes, _ = ability_grid()
    if parameters.shape[1] == 2:
        return np.broadcast_to([nodes, np.ones_like(nodes)], (*parameters.shape, len(nodes)))
    log_right, _ = log_curves(parameters, nodes)
    known = np.exp(log_logistic(_logits(parameters, nodes)) - log_right)
    guessed = np.exp(log_logistic(parameters[:, 2:]) - log_right)
    return np.stack([known * nodes, known, guessed], axis=1)


def _fisher_steps(parameters: Floats, right: Floats, present: Floats) -> Floats:
    used = slice(parameters.shape[1])
    log_right, log_wrong = log_curves(parameters, ability_grid()[0])
    slopes = odds_slopes(parameters)
    surprises = right - present * np.exp(log_right)
    variances = present * np.exp(log_right + log_wrong)
    pull = (parameters - _PRIOR_MEANS[used]) * PRIOR_PRECISIONS[used]
    scores = slopes @ surprises[:, :, None] - pull[:, :, None]
    information = (slopes * variances[:, None]) @ slopes.swapaxes(1, 2)
    steps = np.linalg.solve(information + np.diag(PRIOR_PRECISIONS[used]), scores)
    return np.asarray(steps[:, :, 0])


def _modes(parameters: Floats, answers: AnswerMatrix) -> Floats:
    """Posterior modes by a full search, since a three-parameter posterior can have several."""
    reach = round(SCALE_LIMIT / _ABILITY_STEP)
    candidates = np.arange(-reach, reach + 1) / (1 / _ABILITY_STEP)
    posterior = np.tile(-(candidates**2) / 2, (len(answers.right), 1))
    for part in slices(len(parameters), _BLOCK):
        posterior += answers.take(slice(None), part).log_likelihoods(parameters[part], candidates)
    return np.asarray(candidates[posterior.argmax(axis=1)])
