import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.batches import closed_test
from wekarank.batch import significance as statistics


def test_without_the_correction_it_is_the_paired_t_test():
    differences = np.random.default_rng(1).normal(0.4, 1, 20)
    expected = stats.ttest_1samp(differences, 0).pvalue
    assert statistics.corrected_t_test(differences, 0) == pytest.approx(expected)
    assert statistics.corrected_t_test(differences, 1 / 9) > expected


@pytest.mark.parametrize("count", [3, 14, 2000])
@pytest.mark.parametrize("alpha", [1e-6, 0.05, 0.5])
def test_the_critical_range_equals_scipys(count, alpha):
    width = statistics.critical_range(count, alpha)
    assert stats.studentized_range.sf(width, count, np.inf) == pytest.approx(alpha, abs=1e-11)


@pytest.mark.parametrize(("differences", "p"), [([0, 0, 0], 1), ([2, 2, 2], 0), ([1], None)])
def test_t_test_with_no_spread(differences, p):
    assert statistics.corrected_t_test(np.array(differences, dtype=float), 0.1) == p


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_wilcoxon_with_ties_equals_trying_every_sign(differences):
    kept = np.array([value for value in differences if value])
    ranks = stats.rankdata(np.abs(kept))
    every = itertools.product((1, -1), repeat=len(kept))
    expected = np.mean([abs(ranks @ signs) >= abs(ranks @ np.sign(kept)) for signs in every])
    assert statistics.wilcoxon(np.array(differences, dtype=float)) == pytest.approx(expected)


@pytest.mark.parametrize(("count", "decimals"), [(12, 8), (50, 8), (80, 8), (300, 1)])
def test_wilcoxon_equals_scipy(count, decimals):
    differences = np.random.default_rng(count).normal(0.2, 1, count).round(decimals)
    assert statistics.wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.0625, 0.1])
def test_the_fewest_data_sets_are_just_enough(alpha):
    wins = np.arange(1.0, statistics.fewest_for_wilcoxon(alpha) + 1)
    assert statistics.wilcoxon(wins) <= alpha < statistics.wilcoxon(wins[1:])


@given(st.lists(st.sampled_from([0, 0.004, 0.01, 0.0125, 0.03, 0.3, 0.6, 1]), max_size=7))
def test_holm_equals_testing_every_subset(ps):
    assert statistics.holm([None, *ps]) == [None, *closed_test(ps)]


def test_holm_on_the_usual_worked_example():
    # Wikipedia's: at 0.05 the first and the last are rejected, though all four are below it.
    assert statistics.holm([0.01, 0.03, 0.04, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_rounding_error_is_a_tie():
    assert statistics.signs(np.array([0.1 + 0.2 - 0.3, 1, -1, 2])) == (2, 1, 1)


@pytest.mark.parametrize(("n_sets", "n_columns"), [(3, 3), (14, 4), (30, 14)])
def test_friedman_equals_scipy(n_sets, n_columns):
    scores = np.random.default_rng(n_sets).integers(0, 6, (n_sets, n_columns)).astype(float)
    found, expected = statistics.friedman(scores, 0.05), stats.friedmanchisquare(*scores.T)
    assert (found.statistic, found.p) == pytest.approx(tuple(expected))
    assert found.mean_ranks == pytest.approx(stats.rankdata(-scores, axis=1).mean(axis=0))
    q = stats.studentized_range.ppf(0.95, n_columns, np.inf) / np.sqrt(2)
    distance = q * np.sqrt(n_columns * (n_columns + 1) / (6 * n_sets))
    assert found.critical_difference == pytest.approx(distance)


def test_friedman_when_all_is_tied():
    found = statistics.friedman(np.ones((5, 3)), 0.05)
    assert (found.statistic, found.p) == (0, 1)


def test_cliques_are_the_largest_groups_within_the_distance():
    ranks = np.array([4.0, 1.0, 2.4, 1.5, 3.0, 7.0])
    assert statistics.cliques(ranks, 1.7) == [(1.0, 2.4), (1.5, 3.0), (2.4, 4.0)]
    assert statistics.cliques(ranks, 0.4) == []
