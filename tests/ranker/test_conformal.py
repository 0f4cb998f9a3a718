import numpy as np
import pytest
from scipy.stats import binomtest

from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import METHODS
from wekarank.evaluation.list_lengths import lower_bounds
from wekarank.ranker import conformal
from wekarank.ranker.ratings import rate
from wekarank.support.errors import InputError


def test_scores_and_lengths_by_hand():
    certainties = np.array([[0.5, 1.0, 0.7]] * 3)
    ranking = Ranking(np.array([[2, 0, 1]] * 3), np.zeros((3, 4)), certainties)
    rated = rate(METHODS["cascade"], ranking, np.ones(4), 3)
    assert rated.scores(np.array([2, 1, 3])) == pytest.approx([1, 0.00505, 0])
    lists = [rated.cut(np.full(4, least))[0].tolist() for least in (1, 0.505, 0.5, 0.001)]
    assert lists == [[2, -1, -1], [2, 0, -1], [2, 0, -1], [2, 0, 1]]
    assert rated.cut(np.array([1, 0.001, 1, 1]))[0].tolist() == [2, 1, -1]


@pytest.mark.parametrize(("confidence", "needed"), [(0.9, 9), (0.95, 19), (0.99, 99)])
def test_the_fewest_rows_give_their_lowest_score(confidence, needed):
    scores = np.arange(1.0, needed + 1)
    assert conformal.threshold(scores, confidence) == 1
    with pytest.raises(InputError, match=f"at least {needed} calibration rows"):
        conformal.threshold(scores[1:], confidence)


def test_rounding_does_not_move_the_threshold():
    assert conformal.threshold(np.arange(1.0, 100), 0.07) == 93


@pytest.mark.parametrize(("hits", "whole"), [(0, 0), (0.9, 0), (1, 1), (141.5, 141), (150, 150)])
def test_bounds_equal_scipys_exact_interval(hits, whole):
    expected = binomtest(whole, 150, alternative="greater").proportion_ci(0.95, "exact").low
    assert lower_bounds(np.array([hits]), 150)[0] == pytest.approx(expected, abs=1e-9)
