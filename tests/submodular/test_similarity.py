"""Similarities computed on demand, and screened with matrix products, stay exact."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from tests.submodular.definitions import (
    greedy,
    random_table,
    set_function,
    similarities,
    successive_gains,
)
from wekarank.submodular import CHOICES, Function, _similarity, select_rows
from wekarank.submodular._pairwise import FacilityLocation

METRICS = CHOICES["similarity"]


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("metric", METRICS)
def test_values_match_the_definition(metric, store):
    X = np.vstack([random_table(1, rows=400) - 0.2, np.zeros(6), np.full(6, 0.1)])
    similarity, expected = _similarity.measure(store(X), metric), similarities(X, metric)
    every = np.arange(len(X))
    rows = similarity.rows(every)
    np.testing.assert_allclose(rows, expected, atol=1e-12)
    np.testing.assert_allclose(similarity.totals(), expected.sum(axis=1))
    assert (rows == rows.T).all()
    assert (rows.diagonal() == similarity.diagonal()).all()
    assert (similarity.between(7, every[::7]) == rows[7, ::7]).all()
    assert (
        np.abs(similarity.rough(every, slice(90, 300)) - rows[:, 90:300]).max() <= similarity.error
    )


@pytest.mark.parametrize("metric", METRICS)
def test_a_gain_does_not_depend_on_its_batch(metric):
    objective = FacilityLocation(
        _similarity.measure(random_table(2, rows=20_000, columns=5), metric)
    )
    objective.add(0)
    items = np.arange(1, 12)
    assert objective.gains(items).tolist() == [objective.gains(items[[i]])[0] for i in range(11)]


@pytest.mark.parametrize("optimizer", ["naive", "lazy", "modular", "stochastic"])
@pytest.mark.parametrize(
    "function",
    [
        *(Function("facility-location", similarity=metric) for metric in METRICS),
        "saturated-coverage",
        {"facility-location": 1e-9, "graph-cut": 1},
    ],
    ids=str,
)
def test_on_demand_equals_stored_despite_ties_and_a_far_origin(function, optimizer, monkeypatch):
    X = np.random.default_rng(3).choice([0.1, 0.3, 0.7], (150, 4)) + 1e6
    stored = select_rows(X, 100, function=function, optimizer=optimizer)
    monkeypatch.setattr(_similarity, "STORED_ITEMS", 0)
    on_demand = select_rows(X, 100, function=function, optimizer=optimizer)
    assert on_demand.indices.tolist() == stored.indices.tolist()
    assert on_demand.gains.tolist() == stored.gains.tolist()


def test_large_selections_hold_no_square_matrix():
    X = np.random.default_rng(4).random((4000, 6))
    select_rows(X[:9], 2)
    tracemalloc.start()
    found = select_rows(X, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2 * 8 / 10
    largest = max(cdist(part, X, "sqeuclidean").max() for part in np.split(X, 20))
    nearest = cdist(X, X[found.indices], "sqeuclidean").min(axis=1)
    assert found.objective == pytest.approx((largest - nearest).sum(), rel=1e-12)


def test_progress_gives_the_slow_first_picks_more_weight(monkeypatch):
    monkeypatch.setattr(_similarity, "STORED_ITEMS", 0)
    shares = set()
    select_rows(random_table(0, rows=800), 20, progress=lambda a, b: shares.add(a / b))
    steps = np.diff(sorted(shares))
    assert (len(steps), max(shares)) == (20, 1)
    assert steps[0] > 3 * steps[-1]


def test_neighbours_are_the_nearest_with_ties_to_the_lowest_index():
    X = np.random.default_rng(5).integers(0, 4, (200, 3)).astype(float)
    function = Function("facility-location", neighbors=9)
    found, value = select_rows(X, 60, function=function), set_function(function, X)
    assert found.indices.tolist() == greedy(value, range(200), 60)
    assert found.gains.tolist() == successive_gains(value, found.indices).tolist()


@pytest.mark.parametrize("metric", METRICS)
def test_keeping_every_neighbour_is_exact(metric):
    X = random_table(6)
    near = select_rows(
        X, 4, function=Function("facility-location", similarity=metric, neighbors=50)
    )
    exact = select_rows(X, 4, function=Function("facility-location", similarity=metric))
    assert near.gains == pytest.approx(exact.gains)
