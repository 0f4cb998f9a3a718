"""A panel of learners as respondents: their answers, their votes, and the labels they doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekarank.data.dataset import NO_CLASS, Dataset
from wekarank.irt._responses import Responses
from wekarank.support.arrays import Bools, Floats, Ints
from wekarank.support.blas import one_blas_thread

#: The share of slips that is assumed beforehand. Fitted, it sinks to 0 wherever classes overlap.
_SLIPS = 0.1
#: Slips explain at most this much of a class. Otherwise they would explain away a rare class that
#: no learner finds, and all of its rows would look mislabelled.
_MOST_OF_A_CLASS = 1 / 3
#: Added to each probability, so that no learner has a veto.
_FLOOR = 0.02
#: Normal priors hold the weights near 0 and near each other, and the factors' logarithms near 0.
_MEAN_WEIGHT_PRECISION, _WEIGHT_PRECISION = 16.0, 48.0


@dataclass(frozen=True, eq=False, repr=False)
class PanelResponses(Responses):
    """Responses whose items are a data set's rows, named by their 1-based numbers.

    Attributes
    ----------
    labels
        Each row's class in the data.
    votes
        The class that most learners gave it, the first on a tie; None if none gave any.
    mislabel_scores
        From 0 to 1, how likely the label is to be wrong, going by the learners' probabilities.
    """

    labels: Sequence[str] = ()
    votes: Sequence[str | None] = ()
    relation: str = "data"
    folds: int = 10
    seed: int = 1
    mislabel_scores: Floats | None = None


def panel_responses(
    data: Dataset,
    learners: Sequence[str],
    picks: Ints,
    probabilities: Floats,
    *,
    folds: int,
    seed: int,
    references: bool,
) -> PanelResponses:
    """Mark the named learners' out-of-fold answers on the rows of ``data`` that have a class.

    ``picks`` is learners × rows, with `NO_CLASS` where a learner gave none. ``probabilities`` is
    learners × rows × classes.
    """
    rows = np.flatnonzero(data.y != NO_CLASS)
    y, picks = data.y[rows], picks[:, rows]
    correct, respondents = picks == y, list(learners)
    if references:
        correct = np.vstack([correct, _reference_answers(y, seed)])
        respondents += Responses.REFERENCES
    return PanelResponses(
        correct,
        respondents,
        items=[str(row + 1) for row in rows],
        labels=tuple(data.classes[index] for index in y),
        votes=_votes(picks, data.classes),
        relation=data.relation,
        folds=folds,
        seed=seed,
        mislabel_scores=mislabel_scores(probabilities[:, rows], y),
    )


def _reference_answers(y: Ints, seed: int) -> Bools:
    """The answers of `Responses.REFERENCES` to rows of these classes.

    Among classes of equal size, the first is the majority and the last the minority.
    """
    classes, counts = np.unique(y, return_counts=True)
    guesses = np.random.default_rng(seed).choice(classes, size=(3, len(y)))
    always = np.ones(len(y), dtype=bool)
    majority, minority = classes[np.argsort(-counts, kind="stable")[[0, -1]]]
    return np.vstack([always, ~always, y == majority, y == minority, guesses == y])


def _votes(picks: Ints, classes: Sequence[str]) -> tuple[str | None, ...]:
    tallies = (np.bincount(column[column != NO_CLASS]) for column in picks.T)
    return tuple(classes[int(tally.argmax())] if len(tally) else None for tally in tallies)


def mislabel_scores(probabilities: Floats, y: Ints) -> Floats:
    """From 0 to 1, how likely each label is to be wrong, given learners × rows × classes.

    A row's true class follows a weighted product of the learners' probabilities, times a factor
    for each class. Its label is that class, or else a slip to any other. The weights and factors
    are fitted to the labels, and Bayes's rule then gives each row's score.
    """
    from scipy.optimize import minimize
    from scipy.special import softmax

    classes, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
    evidence = np.log(probabilities[:, :, classes].clip(0, 1) + _FLOOR, dtype=float)
    n_learners, rows = len(evidence), np.arange(len(y))
    label_chances = _label_chances(counts / len(y))[:, labels].T

    def beliefs(parameters: Floats) -> tuple[Floats, Floats]:
        """The chances of each true class, and of that class together with the row's label."""
        logits = np.tensordot(parameters[:n_learners], evidence, 1) + parameters[n_learners:]
        before = softmax(logits, axis=1)
        return before, before * label_chances

    def loss(parameters: Floats) -> tuple[float, Floats]:
        before, joint = beliefs(parameters)
        totals = joint.sum(axis=1, keepdims=True)
        surprise = joint / totals - before
        weights, mean = parameters[:n_learners], parameters[:n_learners].mean()
        pull = _WEIGHT_PRECISION * (weights - mean) + _MEAN_WEIGHT_PRECISION * mean / n_learners
        pull = np.append(pull, parameters[n_learners:])
        slope = np.append(np.tensordot(evidence, surprise, 2), surprise.sum(axis=0))
        return float(parameters @ pull / 2 - np.log(totals).sum()), pull - slope

    start = np.append(np.full(n_learners, 0.8 / n_learners), np.zeros(len(classes)))
    bounds = [(0, None)] * n_learners + [(None, None)] * len(classes)
    with one_blas_thread():
        joint = beliefs(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)[1]
    scores = 1 - joint[rows, labels] / joint.sum(axis=1)
    excess = np.bincount(labels, scores) / (_MOST_OF_A_CLASS * counts)
    return np.asarray(scores / np.maximum(excess, 1)[labels])


def _label_chances(shares: Floats) -> Floats:
    """True classes × labels."""
    slips = np.minimum(_SLIPS / (len(shares) - 1), _MOST_OF_A_CLASS * shares)
    return np.asarray(slips + np.eye(len(shares)) * (1 - slips.sum()))
