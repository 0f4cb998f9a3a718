import math
from itertools import combinations

import numpy as np
import pytest

import wekarank as wr
from tests.submodular.definitions import random_table, set_function
from wekarank.submodular import reduce_dataset, select_rows


def spend(F, costs, budget, prices):
    chosen = []
    while fitting := [
        i for i in range(len(costs)) if i not in chosen and costs[[*chosen, i]].sum() <= budget
    ]:
        chosen.append(max(fitting, key=lambda i: (F([*chosen, i]) - F(chosen)) / prices[i]))
    return chosen


@pytest.mark.parametrize("function", ["feature-based", "log-determinant"])
@pytest.mark.parametrize("seed", range(4))
def test_the_better_of_two_greedy_passes_is_kept_and_meets_its_guarantee(function, seed):
    X, costs = random_table(seed, 9), np.random.default_rng(seed).uniform(0.5, 3, 9)
    F = set_function(function, X)
    expected = max((spend(F, costs, 5, prices) for prices in (costs, np.ones(9))), key=F)
    for optimizer in ("lazy", "naive"):
        found = select_rows(X, None, function=function, optimizer=optimizer, costs=costs, budget=5)
        assert found.indices.tolist() == expected
        assert found.objective == pytest.approx(F(expected))
        assert found.costs.tolist() == costs[expected].tolist()
    subsets = (list(S) for size in range(9) for S in combinations(range(9), size))
    assert F(expected) >= (1 - 1 / math.e) / 2 * max(F(S) for S in subsets if costs[S].sum() <= 5)


def picks(values, costs, budget, k=None):
    found = select_rows(
        np.diag(values) ** 2, k, function="feature-based", costs=costs, budget=budget
    )
    return found.indices.tolist()


def test_neither_a_cheap_trifle_nor_a_dear_leader_spoils_the_choice():
    assert picks([2, 10], [1, 10], 10) == [1]
    assert picks([5, 4, 4], [10, 5, 5], 10) == [1, 2]


def test_the_edges_of_a_budget():
    assert picks([1, 1], [0.1, 0.2], 0.3) == [0, 1]
    assert picks([3, 2, 1], [1, 1, 1], 9, k=2) == [0, 1]
    assert picks([3, 0, 1], [1, 1, 1], 9) == [0, 2]
    with pytest.warns(wr.WekarankWarning, match="The cheapest costs 2"):
        assert picks([1, 1], [2, 3], 1) == []


def test_an_attribute_that_holds_the_costs_is_no_feature():
    iris = wr.read("iris")
    named = reduce_dataset(iris, rows="100%", costs="sepalwidth", budget=20)
    listed = reduce_dataset(iris.select([0, 2, 3, 4]), rows="100%", costs=iris.column(1), budget=20)
    assert named.rows.tolist() == listed.rows.tolist()
    assert 18 < named.reduced.column(1).sum() <= 20


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"budget": None}, "costs and budget go together"),
        ({"budget": math.nan}, "finite number above 0"),
        ({"costs": [1, 2]}, "one number for each of 3 rows"),
        ({"costs": [1, math.nan, 1]}, "row 2 of 3 costs nan"),
        ({"costs": [1, 1, 0]}, "belongs in initial"),
        ({"optimizer": "greedi"}, "lazy or the naive"),
        ({"per_class": [0, 0, 1]}, "shared among classes"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(wr.InputError, match=words):
        select_rows(np.eye(3), 2, **{"costs": [1, 1, 1], "budget": 2} | settings)
