"""Thresholds and lengths worked out by hand, with a learner that is told its probabilities."""

import numpy as np
import pytest

import wekarank as wr
from tests.learners import Told

pytestmark = pytest.mark.filterwarnings("ignore:.*moved well outside")


def calibrated(rows, actual, confidence, k=None, **settings):
    n_classes = len(rows[0])
    ranker = wr.CascadeRanker(Told(), k, confidence=confidence, **settings)
    training = np.eye(n_classes).repeat(2, axis=0), np.arange(n_classes).repeat(2)
    return ranker.fit(*training, calibration_data=(np.array(rows), actual))


def listed(ranker, row):
    return [label for label in ranker.rank([row])[0] if label is not None]


#: The cascade picks 2 with 0.6, 0 with 0.75, and 1. The doubts are 1, 0.406 and 0.104545.
ROW = [0.3, 0.06, 0.6, 0.04]


def with_certainties(first, second):
    rest = (1 - first) * (1 - second)
    return [(1 - first) * second, 0.6 * rest, first, 0.4 * rest]


@pytest.mark.parametrize(("actual", "expected"), [(2, [2]), (0, [2, 0]), (1, [2, 0, 1])])
def test_a_list_goes_as_far_as_the_calibration_rows_class(actual, expected):
    assert listed(calibrated([ROW] * 9, [actual] * 9, 0.9, 3), ROW) == expected


def test_a_class_past_the_limit_has_no_score():
    with pytest.raises(wr.InputError, match=r"out of reach.* 8 of the 9"):
        calibrated([ROW] * 9, [2] * 8 + [3], 0.9, 3)


def test_the_doubt_is_a_product_to_which_even_a_sure_pick_leaves_a_hundredth():
    ranker = calibrated([ROW] * 9, [1] * 9, 0.9, 3)
    # After a first pick of 0.5, the doubt falls to 0.104545 with a second of 0.80099.
    assert listed(ranker, with_certainties(0.5, 0.8009)) == [2, 0, 1]
    assert listed(ranker, with_certainties(0.5, 0.8011)) == [2, 0]
    sure = with_certainties(0.6, 1)
    ranker = calibrated([sure] * 9, [1] * 9, 0.9, 3)
    assert listed(ranker, with_certainties(0.599, 1)) == [2, 0, 1]
    assert listed(ranker, with_certainties(0.601, 1)) == [2, 0]


def test_a_promise_by_class_may_pass_over_a_place():
    rows = [[0.7, 0.1, 0.1, 0.1], ROW, ROW, [0.1, 0.1, 0.1, 0.7]]
    ranker = calibrated(rows * 9, [0, 1, 2, 3] * 9, 0.9, 3, per_class=True)
    assert listed(ranker, ROW) == [2, 1]


def rising_scores(count):
    """Rows whose second class, 1, has the probabilities 0.001, 0.002 and so on."""
    scores = np.arange(1, count + 1) / 1000
    return np.c_[1 - scores, scores]


def lowest_score_listed(count, confidence):
    ranker = calibrated(rising_scores(count), [1] * count, confidence, method="prior")
    # The first of these rows has a score below all the calibration rows'.
    return ranker.rank([[0.9995, 0.0005], *rising_scores(count)])[:, 1].tolist().index(1)


@pytest.mark.parametrize(("confidence", "needed"), [(0.9, 9), (0.95, 19), (0.99, 99)])
def test_the_fewest_rows_give_their_lowest_score(confidence, needed):
    assert lowest_score_listed(needed, confidence) == 1
    with pytest.raises(wr.InputError, match=f"at least {needed} calibration rows"):
        lowest_score_listed(needed - 1, confidence)


def test_rounding_does_not_move_the_threshold():
    assert lowest_score_listed(99, 0.07) == 93
