import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bireduct.brute_force import BruteForce
from tests.bireduct.tables import (
    SIMILARITIES,
    WORKED_EXAMPLE,
    Engine,
    numeric_table,
    simulated,
    tables,
)
from wekarank.bireduct import _graph
from wekarank.bireduct._ranking import Candidate, Goal, best_of


@pytest.mark.parametrize(
    ("features", "rows", "fitness"),
    [
        ([2], [4, 5, 6], 1 / 2),
        ([0, 2], [3, 4, 5, 6], 2 / 3),
        ([0, 1], [1, 3, 4, 5, 6], 23 / 30),
        ([0, 1, 2], [1, 2, 3, 4, 5, 6], 3 / 5),
    ],
)
def test_the_worked_example(features, rows, fitness):
    kept = Engine(WORKED_EXAMPLE, "sim1").cover(features)
    assert [row + 1 for row in kept] == rows
    assert Goal(6, 0.2).fitness(len(kept)) == pytest.approx(fitness)


@pytest.mark.parametrize("features", [[], [0], [1], [1, 2]])
def test_the_worked_examples_other_subsets_score_a_half(features):
    k = len(Engine(WORKED_EXAMPLE, "sim1").cover(features))
    assert Goal(6, 0.2).fitness(k) == pytest.approx(0.5)


@given(tables(70), st.sampled_from(SIMILARITIES), st.sets(st.integers(0, 5)))
def test_kept_rows_equal_the_plain_greedy_search(data, similarity, features):
    assert Engine(data, similarity).cover(features) == BruteForce(data, similarity).cover(features)


@given(tables(), st.sampled_from(SIMILARITIES))
def test_all_features_keep_all_rows(data, similarity):
    assert Engine(data, similarity).cover(data.feature_indices) == list(range(data.n_rows))


def test_the_block_size_changes_nothing(monkeypatch):
    monkeypatch.setattr(_graph, "_BLOCK_BYTES", 100)
    data = simulated(200, ["real", "few", "real"])
    assert Engine(data, "sim3").cover([0, 1]) == BruteForce(data, "sim3").cover([0, 1])


def test_the_largest_class_is_kept_where_peeling_keeps_fewer():
    for seed in range(200):
        data = simulated(40, ["real", "real"], n_classes=2, seed=seed)
        engine = Engine(data, "sim3")
        graph = engine.coverage.conflicts(engine.mask([0]))
        if graph.extend(graph.peel(lambda: None)).sum() < data.class_counts.max():
            largest = np.flatnonzero(data.y == data.class_counts.argmax())
            assert set(largest) <= set(engine.cover([0]))
            return
    pytest.fail("no table reached the rule")


def test_ties_remove_the_first_row_whatever_its_class():
    for classes in ([0, 1, 2], [2, 1, 0]):
        assert Engine(numeric_table([[0, 0], [0, 1], [0, 2]], classes), "sim1").cover([0]) == [2]


@pytest.mark.parametrize(
    ("n_rows", "epsilon", "least"), [(6, 0.2, 5), (10, 0.7, 3), (100, 0.45, 55), (7, 0, 7)]
)
def test_rounding_does_not_demand_an_extra_row(n_rows, epsilon, least):
    assert Goal(n_rows, epsilon).least_rows == least


def test_the_fitness_ranking_prefers_closeness_then_few_features_then_many_rows():
    rank = Goal(100, 0.3).rank
    assert rank(9, 70) > rank(1, 69) > rank(2, 71) > rank(2, 69) > rank(1, 72)


def test_the_compact_ranking_prefers_enough_rows_then_few_features_then_many_rows():
    rank = Goal(100, 0.3, compact=True).rank
    assert rank(2, 99) > rank(2, 70) > rank(3, 100) > rank(9, 70) > rank(1, 69)


def test_the_incumbent_wins_a_full_tie():
    old, new = (Candidate(np.array([bit]), 5, (0, -1, 5)) for bit in (False, True))
    assert best_of(old, new) is old


def test_rows_are_restored_in_file_order_whatever_their_class():
    engine = Engine(numeric_table([[0, 0], [0, 1], [0, 2]], [2, 1, 0]), "sim1")
    graph = engine.coverage.conflicts(engine.mask([0]))
    assert engine.rows(graph.extend(np.zeros(3, dtype=bool))) == [0]


def test_conflict_counts_do_not_overflow_past_46340_rows():
    size = 46_400
    graph = _graph.ConflictGraph(np.arange(size))
    graph.add_pairs(np.arange(size - 1), np.full(size - 1, size - 1))
    assert np.flatnonzero(~graph.peel(lambda: None)).tolist() == [size - 1]
