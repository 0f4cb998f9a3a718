"""How well a model matches the answers, how sure its parameters are, and which keys look wrong."""

from dataclasses import dataclass

import numpy as np

from wekarank.irt._expectation_maximisation import (
    PRIOR_PRECISIONS,
    AnswerMatrix,
    expectation,
    log_curves,
    odds_slopes,
)
from wekarank.irt._logistic import ability_grid
from wekarank.support.arrays import Bools, Floats, slices

#: Up to this many items, errors allow for every pair of items. Past it, the cost grows with the
#: square and the abilities are nearly known, so each item is taken alone.
MOST_JOINT_ITEMS = 200

_LEAST_JURY = 3
#: The one-sided 5% point of the standard normal distribution.
_SIGNIFICANT = 1.645
_BLOCK_CELLS = 2**20
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """``right`` and ``present`` are items × nodes: the expected passes and answers there."""

    parameters: Floats
    answers: AnswerMatrix
    posterior: Floats
    log_likelihood: float
    right: Floats
    present: Floats

    @classmethod
    def of(cls, parameters: Floats, answers: AnswerMatrix) -> "Diagnosis":
        posterior, log_likelihood = expectation(parameters, answers)
        return cls(parameters, answers, posterior, log_likelihood, *answers.expected(posterior))

    def item_fit(self) -> dict[str, Floats]:
        """Residuals are averaged over each posterior, since a point estimate would shrink them."""
        passes, fails = np.exp(log_curves(self.parameters, ability_grid()[0]))
        variances = np.maximum(passes * fails, 1e-300)
        squares = self.right * fails**2 + (self.present - self.right) * passes**2
        gaps = (self.right - self.present * passes) ** 2 / np.maximum(self.present, 1e-300)
        answered = self.present.sum(axis=1)
        return {
            "infit": squares.sum(axis=1) / (self.present * variances).sum(axis=1),
            "outfit": (squares / variances).sum(axis=1) / answered,
            "rmsd": np.sqrt(gaps.sum(axis=1) / answered),
        }

    def covariances(self, *, rasch: bool) -> Floats:
        """Items × parameters × parameters, from the observed information (Louis, 1982).

        The priors count as information. Rasch has none, and only its intercepts are free.
        """
        n_items, width = self.parameters.shape
        free = slice(1, 2) if rasch else slice(width)
        passes, fails = np.exp(log_curves(self.parameters, ability_grid()[0]))
        slopes = odds_slopes(self.parameters)[:, free]
        own = (slopes * (self.present * passes * fails)[:, None]) @ slopes.swapaxes(1, 2)
        if width == 3:
            own -= _curvature(slopes, self.right - self.present * passes)
        if not rasch:
            own += np.diag(PRIOR_PRECISIONS[free])
        size = n_items if n_items <= MOST_JOINT_ITEMS else 1
        lost = self._lost_to_unknown_abilities(passes, slopes, size)
        groups, places = np.divmod(np.arange(n_items), size)
        information = -lost.reshape(len(lost), size, own.shape[1], size, own.shape[1])
        information[groups, places, :, places] += own
        inverse = np.linalg.pinv(information.reshape(lost.shape), hermitian=True)
        return np.asarray(inverse.reshape(information.shape)[groups, places, :, places])

    def _lost_to_unknown_abilities(self, passes: Floats, slopes: Floats, size: int) -> Floats:
        """For each group of ``size`` items, the sum of the scores' posterior covariances."""
        n_items, width, _ = slopes.shape

        def products(scores: Floats) -> Floats:
            grouped = scores.reshape(len(scores), n_items // size, size * width).swapaxes(0, 1)
            return grouped.swapaxes(1, 2) @ grouped

        lost = np.zeros((n_items // size, size * width, size * width))
        for part in slices(len(self.posterior), _BLOCK_CELLS // n_items):
            block, posterior = self.answers.take(part), self.posterior[part]
            asked = np.broadcast_to(block.asked, block.right.shape)
            means = np.zeros((len(posterior), n_items, width))
            for node in np.flatnonzero(posterior.max(axis=0) > _NEGLIGIBLE):
                near = posterior[:, node] > _NEGLIGIBLE
                weights = posterior[near, node, None, None]
                residuals = block.right[near] - asked[near] * passes[:, node]
                scores = residuals[:, :, None] * slopes[:, :, node]
                means[near] += weights * scores
                lost += products(np.sqrt(weights) * scores)
            lost -= products(means)
        return lost


def _curvature(slopes: Floats, surprises: Floats) -> Floats:
    """With a guessing floor, the log-odds are not linear in the parameters."""
    nodes, known, guessed = ability_grid()[0], slopes[:, 1], slopes[:, 2]
    own, shared = known * (1 - known), -(1 - known) * (1 - guessed)
    second = [
        [own * nodes**2, own * nodes, shared * nodes],
        [own * nodes, own, shared],
        [shared * nodes, shared, guessed * (1 - guessed)],
    ]
    return np.asarray(np.einsum("abjq,jq->jab", np.array(second), surprises))


def failing_share_of_the_ablest(correct: Bools, answered: Bools) -> Floats:
    """For each item, the share of the better half that fails it; NaN if too few of them answered.

    A negative slope needs weak respondents who pass. When a label is wrong, often nobody does.
    The half is taken by accuracy, ties included, and has at least three members where there are.
    """
    accuracies = correct.sum(axis=1) / answered.sum(axis=1)
    size = min(len(correct), max(_LEAST_JURY, (len(correct) + 1) // 2))
    jury = accuracies >= np.sort(accuracies)[-size]
    votes = answered[jury].sum(axis=0)
    enough = votes >= min(size, _LEAST_JURY)
    return np.asarray(1 - correct[jury].sum(axis=0) / np.where(enough, votes, np.nan))


def runs_against_the_rest(correct: Bools, answered: Bools) -> Bools:
    """Items significantly anticorrelated with the rest of the test: Rasch has no slope to tell."""
    # A missing answer counts as the item's mean, and so adds nothing to a correlation.
    answers = (correct - correct.sum(axis=0) / answered.sum(axis=0)) * answered
    totals = answers.sum(axis=1)
    item_squares = np.einsum("ij,ij->j", answers, answers)
    products = totals @ answers - item_squares
    rest_squares = np.maximum(0, totals @ totals - 2 * products - item_squares)
    chance_level = np.sqrt(item_squares * rest_squares / len(correct))
    # The margin keeps rounding from deciding where the rest of the test is constant.
    against: Bools = products < -_SIGNIFICANT * chance_level - 1e-9
    return against
