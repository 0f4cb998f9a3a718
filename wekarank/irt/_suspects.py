"""Signs that an item's answer key, which for a classifier is the row's label, is wrong."""

import numpy as np

from wekarank.support.arrays import Bools, Floats

_LEAST_JURY = 3
#: The one-sided 5% point of the standard normal distribution.
_SIGNIFICANT = 1.645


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
