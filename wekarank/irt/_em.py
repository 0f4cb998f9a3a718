"""The two- and three-parameter logistic models, by expectation–maximisation.

An item's parameters are a row: the slope a, the intercept d and, in the three-parameter model,
the logit of the guessing floor c. A respondent of ability t is right with probability
c + (1 − c)·logistic(a·t + d).
"""

from dataclasses import dataclass

import numpy as np

from wekarank.irt._numerics import SCALE_LIMIT, ability_grid, log_logistic, softmax
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.progress import Progress, no_progress

MAX_ITERATIONS = 500

_PRIOR_MEANS = np.array([1.0, 0.0, -2.0])
_PRIOR_PRECISIONS = 1 / np.array([1.0, 3.0, 1.0]) ** 2
_RELATIVE_TOLERANCE = 1e-6
_MAX_HALVINGS = 10
_ABILITY_STEP = 0.01
#: The search for abilities holds this many respondents, and this many items, at a time.
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Fit:
    parameters: Floats
    abilities: Floats
    iterations: int
    converged: bool


def fit_by_em(correct: Bools, n_parameters: int, progress: Progress = no_progress) -> Fit:
    """Maximise the marginal posterior of a respondents × items matrix."""
    # Equal columns get equal parameters, and most columns of a learners' matrix are repeats.
    answers, positions, repeats = _distinct_columns(correct)
    counted_answers = answers * repeats
    parameters = _start(answers, n_parameters)
    posterior, objective = _expectation(parameters, counted_answers, repeats)
    iterations, converged = 0, False
    while not converged and iterations < MAX_ITERATIONS:
        parameters = _maximisation(parameters, answers.T @ posterior, posterior.sum(axis=0))
        previous = objective
        posterior, objective = _expectation(parameters, counted_answers, repeats)
        converged = objective - previous < _RELATIVE_TOLERANCE * abs(previous)
        iterations += 1
        progress(iterations, MAX_ITERATIONS)
    blocks = (counted_answers[at : at + _BLOCK] for at in range(0, len(answers), _BLOCK))
    abilities = np.concatenate([_modes(parameters, block, repeats) for block in blocks])
    return Fit(parameters[positions], abilities, iterations, converged)


def _distinct_columns(correct: Bools) -> tuple[Floats, Ints, Ints]:
    packed = np.ascontiguousarray(np.packbits(correct, axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, firsts, positions, repeats = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    return correct[:, firsts].astype(float), positions, repeats


def _start(answers: Floats, n_parameters: int) -> Floats:
    parameters = np.tile(_PRIOR_MEANS[:n_parameters], (answers.shape[1], 1))
    shares = (answers.sum(axis=0) + 0.5) / (len(answers) + 1)
    parameters[:, 1] = np.log(shares / (1 - shares))
    return parameters


def _logits(parameters: Floats, abilities: Floats) -> Floats:
    return parameters[:, :1] * abilities + parameters[:, 1:2]


def _log_curves(parameters: Floats, abilities: Floats) -> tuple[Floats, Floats]:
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
    return np.asarray(-0.5 * (parameters - _PRIOR_MEANS[used]) ** 2 @ _PRIOR_PRECISIONS[used])


def _log_likelihoods(
    parameters: Floats, counted_answers: Floats, repeats: Ints, abilities: Floats
) -> Floats:
    """Of each respondent's answers at each ability."""
    right, wrong = _log_curves(parameters, abilities)
    return np.asarray(counted_answers @ (right - wrong) + repeats @ wrong)


def _expectation(
    parameters: Floats, counted_answers: Floats, repeats: Ints
) -> tuple[Floats, float]:
    """Each respondent's posterior over the grid, and the log marginal posterior."""
    nodes, weights = ability_grid()
    joint = _log_likelihoods(parameters, counted_answers, repeats, nodes) + np.log(weights)
    posterior, evidence = softmax(joint)
    return posterior, float(evidence.sum() + repeats @ _log_prior(parameters))


def _maximisation(parameters: Floats, right: Floats, present: Floats) -> Floats:
    """One Fisher-scoring step an item, halved until it does no harm, or else skipped.

    At each node, ``present`` respondents are expected, and ``right`` of them pass each item.
    """
    nodes, _ = ability_grid()

    def worth(candidates: Floats, items: Ints) -> Floats:
        log_right, log_wrong = _log_curves(candidates, nodes)
        gains: Floats = (right[items] * (log_right - log_wrong)).sum(axis=1)
        return gains + log_wrong @ present + _log_prior(candidates)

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


def _fisher_steps(parameters: Floats, right: Floats, present: Floats) -> Floats:
    nodes, _ = ability_grid()
    used = slice(parameters.shape[1])
    log_right, log_wrong = _log_curves(parameters, nodes)
    # The derivatives of the log-odds of being right, items × parameters × nodes.
    if parameters.shape[1] == 2:
        slopes = np.broadcast_to([nodes, np.ones_like(nodes)], (*parameters.shape, len(nodes)))
    else:
        known = np.exp(log_logistic(_logits(parameters, nodes)) - log_right)
        guessed = np.exp(log_logistic(parameters[:, 2:]) - log_right)
        slopes = np.stack([known * nodes, known, guessed], axis=1)
    surprises = right - present * np.exp(log_right)
    variances = present * np.exp(log_right + log_wrong)
    pull = (parameters - _PRIOR_MEANS[used]) * _PRIOR_PRECISIONS[used]
    scores = slopes @ surprises[:, :, None] - pull[:, :, None]
    information = (slopes * variances[:, None]) @ slopes.swapaxes(1, 2)
    steps = np.linalg.solve(information + np.diag(_PRIOR_PRECISIONS[used]), scores)
    return np.asarray(steps[:, :, 0])


def _modes(parameters: Floats, counted_answers: Floats, repeats: Ints) -> Floats:
    """Posterior modes by a full search, since a three-parameter posterior can have several."""
    reach = round(SCALE_LIMIT / _ABILITY_STEP)
    candidates = np.arange(-reach, reach + 1) / (1 / _ABILITY_STEP)
    posterior = np.tile(-(candidates**2) / 2, (len(counted_answers), 1))
    for start in range(0, len(parameters), _BLOCK):
        part = slice(start, start + _BLOCK)
        posterior += _log_likelihoods(
            parameters[part], counted_answers[:, part], repeats[part], candidates
        )
    return np.asarray(candidates[posterior.argmax(axis=1)])
