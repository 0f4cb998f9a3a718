"""One subset's conflicts and kept rows, against whole matrices in float64.

No public call takes a chosen subset, so these tests reach inside.
"""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bireduct.brute_force import BruteForce
from tests.bireduct.tables import (
    KINDS,
    SIMILARITIES,
    WORKED_EXAMPLE,
    Engine,
    numeric_table,
    simulated,
    tables,
)
from wekarank.bireduct import _conflicts, _distances
from wekarank.bireduct._subsets import Goal, finish, needed_features


def subsets(count):
    sizes = range(count + 1)
    return [subset for size in sizes for subset in itertools.combinations(range(count), size)]


def pairs(matrix):
    return [f"{a + 1}-{b + 1}" for a, b in np.argwhere(np.triu(matrix))]


@pytest.mark.parametrize(
    ("similarity", "expected"), [("sim1", 0.25), ("sim2", 0.221199), ("sim3", 0.707107)]
)
def test_a_gap_of_one_in_the_worked_example(similarity, expected):
    table = Engine(WORKED_EXAMPLE, similarity).table
    distance = table.distances(np.array([0]), np.array([0]), np.array([4]))
    assert distance.item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ([2], ["1-4", "1-5", "2-4", "2-5", "3-6"]),
        ([0, 2], ["1-4", "1-5", "2-4", "2-5"]),
        ([0, 1], ["2-6"]),
        ([0, 1, 2], []),
    ],
)
def test_conflicts_of_the_worked_example(features, expected):
    assert pairs(Engine(WORKED_EXAMPLE, "sim1").conflicts(features)) == expected


@given(tables(), st.sampled_from(SIMILARITIES))
def test_every_subset_of_small_tables(data, similarity):
    engine, plain = Engine(data, similarity), BruteForce(data, similarity)
    for features in subsets(plain.m):
        assert np.array_equal(engine.conflicts(features), plain.conflicts(features)), features


@given(tables(), st.sampled_from(SIMILARITIES), st.sets(st.integers(0, 5)), st.integers(0, 5))
def test_adding_a_feature_adds_no_conflict(data, similarity, features, added):
    engine = Engine(data, similarity)
    assert not (engine.conflicts(features | {added}) & ~engine.conflicts(features)).any()


@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    ("tile_pairs", "width", "list_length", "lookup_bytes"),
    [(131_072, 4_096, 16_384, 2**25), (2_000, 100, 50, 2**25), (9_000, 4_096, 16_384, 0)],
    ids=["default", "small tiles", "no lookups"],
)
def test_tiles_lists_and_lookups_change_nothing(
    monkeypatch, similarity, missing, tile_pairs, width, list_length, lookup_bytes
):
    monkeypatch.setattr(_conflicts, "TILE_PAIRS", tile_pairs)
    monkeypatch.setattr(_conflicts, "_TILE_WIDTH", width)
    monkeypatch.setattr(_conflicts, "_LIST_LENGTH", list_length)
    monkeypatch.setattr(_distances, "_LOOKUP_BYTES", lookup_bytes)
    data = simulated(333, KINDS * 2, n_classes=4, missing=missing)
    engine, plain = Engine(data, similarity), BruteForce(data, similarity)
    random = np.random.default_rng(0)
    for size in range(plain.m):
        features = random.permutation(plain.m)[:size]
        assert np.array_equal(engine.conflicts(features), plain.conflicts(features)), features


@pytest.mark.parametrize("top", [3, 15, 997])
def test_integers_whose_sums_are_often_exactly_one(top):
    random = np.random.default_rng(top)
    values = random.integers(0, [top + 1, top + 1, top, 2], size=(300, 4))
    data = numeric_table(values, random.integers(3, size=300))
    engine, plain = Engine(data, "sim1"), BruteForce(data, "sim1")
    for features in subsets(4):
        assert np.array_equal(engine.conflicts(features), plain.conflicts(features)), features


@pytest.mark.parametrize(("shortfall", "conflict"), [(1e-8, True), (1e-10, False), (-1e-8, False)])
def test_sums_that_float32_takes_for_one_are_rechecked(shortfall, conflict):
    rows = [[0, 0, 0], [0.3, 0.7 - shortfall, 1], [1, 1, 0]]
    engine = Engine(numeric_table(rows, [0, 1, 0]), "sim1")
    assert engine.conflicts([0, 1])[0, 1] == conflict


def test_integer_sums_a_hair_below_one_conflict():
    # 1/40000 + 39998/39999 misses 1 by 6e-10 and 2/40000 + 39997/39999 by 1.25e-9.
    rows = [[0, 0, 0], [1, 39_998, 1], [2, 39_997, 1], [40_000, 39_999, 0]]
    engine = Engine(numeric_table(rows, [0, 1, 1, 0]), "sim1")
    assert engine.conflicts([0, 1])[0].tolist() == [False, False, True, False]


def test_rows_that_differ_only_where_one_is_missing_never_conflict():
    data = numeric_table([[1, 5], [1, 5], [1, np.nan], [1, 6], [9, 9]], [0, 1, 1, 1, 0])
    assert pairs(Engine(data, "sim3").conflicts([0])) == ["1-4"]


def test_a_difference_too_small_for_float32_still_counts():
    data = numeric_table([[1, 1], [1, 1 + 1e-15], [9, 9]], [0, 1, 0])
    assert Engine(data, "sim2").conflicts([0])[0, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("factor", [1e-300, 3e307])
def test_extreme_units_neither_overflow_nor_vanish(similarity, factor):
    data = simulated(100, ["real", "few", "constant", "real"], missing=0.1)
    scaled = replace(data, values=data.values * [factor, factor, factor, factor, 1])
    expected = BruteForce(data, similarity).conflicts([0, 1, 2])
    assert np.array_equal(Engine(scaled, similarity).conflicts([0, 1, 2]), expected)


@pytest.mark.filterwarnings("error")
def test_a_feature_with_no_known_value_tells_nothing_apart():
    data = numeric_table([[np.nan, 0], [np.nan, 1]], [0, 1])
    engine = Engine(data, "sim1")
    assert (pairs(engine.conflicts([0])), pairs(engine.conflicts([1]))) == (["1-2"], [])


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
    assert Goal(np.array([6]), 0.2, "fitness").fitness(len(kept)) == pytest.approx(fitness)


@pytest.mark.parametrize("features", [[], [0], [1], [1, 2]])
def test_the_worked_examples_other_subsets_score_a_half(features):
    k = len(Engine(WORKED_EXAMPLE, "sim1").cover(features))
    assert Goal(np.array([6]), 0.2, "fitness").fitness(k) == pytest.approx(0.5)


@given(tables(70), st.sampled_from(SIMILARITIES), st.sets(st.integers(0, 5)))
def test_kept_rows_equal_the_plain_greedy_search(data, similarity, features):
    assert Engine(data, similarity).cover(features) == BruteForce(data, similarity).cover(features)


@given(tables(), st.sampled_from(SIMILARITIES))
def test_all_features_keep_all_rows(data, similarity):
    assert Engine(data, similarity).cover(data.feature_indices) == list(range(data.n_rows))


def test_the_block_size_changes_nothing(monkeypatch):
    monkeypatch.setattr(_conflicts, "_BLOCK_BYTES", 100)
    data = simulated(200, ["real", "few", "real"])
    assert Engine(data, "sim3").cover([0, 1]) == BruteForce(data, "sim3").cover([0, 1])


def test_the_largest_class_is_kept_where_peeling_keeps_fewer():
    for seed in range(200):
        data = simulated(40, ["real", "real"], n_classes=2, seed=seed)
        engine = Engine(data, "sim3")
        graph = engine.coverage.conflicts(engine.mask([0]))
        if graph.extend(graph.peel()).sum() < data.class_counts.max():
            largest = np.flatnonzero(data.y == data.class_counts.argmax())
            assert set(largest) <= set(engine.cover([0]))
            return
    pytest.fail("no table reached the rule")


def test_ties_remove_the_first_row_whatever_its_class():
    for classes in ([0, 1, 2], [2, 1, 0]):
        assert Engine(numeric_table([[0, 0], [0, 1], [0, 2]], classes), "sim1").cover([0]) == [2]


def test_rows_are_restored_in_file_order_whatever_their_class():
    engine = Engine(numeric_table([[0, 0], [0, 1], [0, 2]], [2, 1, 0]), "sim1")
    graph = engine.coverage.conflicts(engine.mask([0]))
    assert engine.rows(graph.extend(np.zeros(3, dtype=bool))) == [0]


def test_conflict_counts_do_not_overflow_past_46340_rows():
    size = 46_400
    graph = _conflicts.ConflictGraph(np.arange(size))
    graph.add_pairs(np.arange(size - 1), np.full(size - 1, size - 1))
    assert np.flatnonzero(~graph.peel()).tolist() == [size - 1]


def test_of_two_equal_features_that_the_rows_need_the_first_is_kept():
    engine = Engine(numeric_table([[0, 0, 0], [1, 1, 1]], [0, 1]), "sim1")
    both = needed_features(engine.coverage, engine.mask([0, 1]), np.ones(2, dtype=bool))
    assert both.tolist() == [True, False, False]


@given(tables(), st.sampled_from(SIMILARITIES), st.sets(st.integers(0, 5)), st.floats(0.5, 1))
def test_finishing_any_subset_equals_its_definition(data, similarity, features, share):
    features = features & set(data.feature_indices)
    least_rows = int(share * data.n_rows)
    engine = Engine(data, similarity)
    goal = Goal(engine.coverage.class_sizes, 1 - least_rows / data.n_rows, "compact")
    subset, rows = finish(engine.coverage, engine.mask(features), goal)
    expected = BruteForce(data, similarity).finish(features, least_rows)
    assert (np.flatnonzero(subset).tolist(), engine.rows(rows)) == expected


@pytest.mark.parametrize(("epsilon", "k"), [(0.3, 70), (0.45, 55), (0.7, 30)])
def test_the_fitness_ranking_prefers_closeness_then_few_features_then_many_rows(epsilon, k):
    def rank(n_features, k):
        return Goal(np.array([100]), epsilon, "fitness").rank(np.ones(n_features), np.array([k]))

    assert rank(9, k) > rank(1, k - 1) > rank(2, k + 1) > rank(2, k - 1) > rank(1, k + 2)
