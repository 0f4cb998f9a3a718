"""The tiled float32 search for conflicts against whole matrices in float64."""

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
from wekarank.bireduct import _conflicts
from wekarank.bireduct import _labelled_rows as _table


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
    monkeypatch.setattr(_table, "_LOOKUP_BYTES", lookup_bytes)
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
