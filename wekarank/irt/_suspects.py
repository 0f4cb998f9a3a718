"""Signs that an item's answer key, which for a classifier is the row's label, is wrong."""

import numpy as np

from wekarank.support.arrays import Bools

_LEAST_JURY = 3
#: The one-sided 5% point of the standard normal distribution.
_SIGNIFICANT = 1.645


def missed_by_the_ablest(correct: Bools) -> Bools:
    """Items that nobody in the better half of the respondents passes.

    A negative slope needs weak respondents who pass. When a label is wrong, often nobody does.
    The half is taken by total, ties included, and has at least three members where there are three.
    """
    totals = correct.sum(axis=1)
    jury = min(len(totals), max(_LEAST_JURY, (len(totals) + 1) // 2))
    missed: Bools = ~correct[totals >= np.sort(totals)[-jury]].any(axis=0)
    return missed


def runs_against_the_rest(correct: Bools) -> Bools:
    """Items significantly anticorrelated with the rest of the test: Rasch has no slope to tell."""
    answers = correct - correct.mean(axis=0)
    totals = answers.sum(axis=1)
    item_squares = np.einsum("ij,ij->j", answers, answers)
    products = totals @ answers - item_squares
    rest_squares = np.maximum(0, totals @ totals - 2 * products - item_squares)
    chance_level = np.sqrt(item_squares * rest_squares / len(correct))
    # The margin keeps rounding from deciding where the rest of the test is constant.
    against: Bools = products < -_SIGNIFICANT * chance_level - 1e-9
    return against
