import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from tests.submodular.definitions import (
    EVERY,
    MONOTONE,
    WORKED_EXAMPLE,
    greedy,
    random_table,
    set_function,
    similarities,
    successive_gains,
)
from wekarank import InputError
from wekarank.submodular import Function, select_columns, select_rows

STORAGE = [np.array, sparse.csr_array]
EXACT = ["naive", "lazy", "two-stage"]


def tables(most_rows, values=(0, 0, 0.25, 0.5, 1, 2, 3)):
    """Few distinct values, so that ties, copies and empty rows are common."""
    shapes = st.tuples(st.integers(3, most_rows), st.integers(1, 5))
    return arrays(float, shapes, elements=st.sampled_from(values), fill=st.nothing())


@pytest.mark.parametrize("store", [np.array, sparse.csr_array, sparse.coo_matrix])
@pytest.mark.parametrize("optimizer", EXACT)
@pytest.mark.parametrize(
    ("function", "order", "gains"),
    [
        ("feature-based", [1, 2, 3, 0, 4], [4, 3, 2, 1, 2 * math.sqrt(2) - 2]),
        ("max-coverage", [0, 2, 3, 1, 4], [1, 1, 1, 0, 0]),
        ("facility-location", [0, 3, 2, 1, 4], [1280, 259, 97, 49, 0]),
    ],
)
def test_worked_example(function, order, gains, optimizer, store):
    for found in (
        select_rows(store(WORKED_EXAMPLE), 5, function=function, optimizer=optimizer),
        select_columns(store(WORKED_EXAMPLE.T), 5, function=function, optimizer=optimizer),
    ):
        assert found.indices.tolist() == order
        assert found.gains == pytest.approx(gains, abs=1e-14)


@pytest.mark.parametrize("function", EVERY, ids=str)
class TestProperties:
    @settings(max_examples=12)
    @given(tables(7), st.sampled_from(STORAGE))
    def test_each_pick_is_best_and_gains_sum_to_the_objective(self, function, X, store):
        F = set_function(function, X)
        found = select_rows(store(X), "100%", function=function)
        order = found.indices.tolist()
        assert sorted(order) == list(range(len(X)))
        assert found.gains == pytest.approx(successive_gains(F, order), abs=1e-9)
        assert found.objective == pytest.approx(F(order), abs=1e-9)
        for size in range(len(X)):
            assert F(order[: size + 1]) >= max(F([*order[:size], i]) for i in order[size:]) - 1e-9

    @settings(max_examples=12)
    @given(tables(8, (0, 0.1, 0.3, 1.7)), st.randoms())
    def test_returns_diminish_even_in_floating_point(self, function, X, random):
        item, *others = random.sample(range(len(X)), len(X))
        gains = []
        for size in range(len(X)):
            found = select_rows(
                X, "100%", function=function, optimizer="naive", initial=others[:size]
            )
            gains.append(found.gains[0])
            assert (np.diff(found.gains) <= 0).all()
        assert (np.diff(gains) <= 0).all()
        assert found.indices.tolist() == [item]

    @settings(max_examples=8)
    @given(st.integers(0, 10**6), st.sampled_from(STORAGE))
    def test_naive_lazy_and_two_stage_agree_to_the_bit(self, function, seed, store):
        X = store(np.random.default_rng(seed).choice([0, 0, 0.1, 0.3, 0.7], (90, 4)))
        naive, *others = (select_rows(X, 80, function=function, optimizer=o) for o in EXACT)
        for other in others:
            assert other.indices.tolist() == naive.indices.tolist()
            assert other.gains.tolist() == naive.gains.tolist()

    def test_an_initial_subset_resumes_the_search(self, function):
        X = random_table(1)
        whole = select_rows(X, 8, function=function)
        rest = select_rows(X, 5, function=function, initial=whole.indices[:3])
        assert rest.indices.tolist() == whole.indices[3:].tolist()
        assert rest.gains.tolist() == whole.gains[3:].tolist()


@pytest.mark.parametrize("function", MONOTONE, ids=str)
@settings(max_examples=12)
@given(tables(8), st.integers(1, 3))
def test_greedy_is_within_1_minus_1_over_e_of_brute_force(function, X, k):
    optimum = max(map(set_function(function, X), itertools.combinations(range(len(X)), k)))
    found = select_rows(X, k, function=function).objective
    assert (1 - 1 / math.e) * optimum - 1e-9 <= found <= optimum + 1e-9


@pytest.mark.parametrize("function", EVERY[:5] + EVERY[-2:], ids=str)
@pytest.mark.parametrize("optimizer", [*EXACT, "modular", "approximate-lazy", "greedi"])
def test_equal_gains_go_to_the_lowest_index(function, optimizer):
    X = np.ones((100, 2))
    found = select_rows(X, 90, function=function, optimizer=optimizer)
    if optimizer == "approximate-lazy":
        assert found.indices[0] == 0
    else:
        assert found.indices.tolist() == list(range(90))


def test_feature_weights():
    X = random_table(2)
    function = Function("feature-based", weights=[5, 0, 1, 1, 0.2, 3])
    F = set_function(function, X)
    found = select_rows(X, 6, function=function)
    assert found.indices.tolist() == greedy(F, range(30), 6)
    assert found.objective == pytest.approx(F(found.indices))


@pytest.mark.parametrize("store", STORAGE)
@pytest.mark.parametrize(
    "name", ["facility-location", "saturated-coverage", "graph-cut", "sum-redundancy"]
)
def test_a_supplied_matrix_equals_the_metric_it_came_from(name, store):
    X = np.random.default_rng(3).integers(0, 9, (25, 4)).astype(float)
    expected = select_rows(X, 6, function=name)
    matrix = store(similarities(X))
    for found in (
        select_rows(matrix, 6, function=Function(name, similarity="precomputed")),
        select_rows(X, 6, function=Function(name, similarity=matrix)),
    ):
        assert found.indices.tolist() == expected.indices.tolist()
        assert found.gains == pytest.approx(expected.gains)


@pytest.mark.parametrize("optimizer", [*EXACT, "greedi", "stochastic", "modular"])
def test_a_custom_function_equals_the_built_in_one(optimizer):
    def roots(items, chosen):
        return np.sqrt(items[chosen].sum(axis=0)).sum()

    X = random_table(4)
    custom = select_rows(X, 5, function={roots: 2}, optimizer=optimizer, initial=[7])
    built_in = select_rows(X, 5, function="feature-based", optimizer=optimizer, initial=[7])
    assert custom.indices.tolist() == built_in.indices.tolist()
    assert custom.gains == pytest.approx(2 * built_in.gains)


def test_sparse_input_is_neither_filled_in_nor_changed():
    # Dense, this would take 80 GB.
    entries = ([3.0, 1.0, 0.0, 16.0], ([5, 5, 6, 70_000], [9, 9, 1, 99_999]))
    X = sparse.coo_array(entries, shape=(100_000, 100_000))
    found = select_rows(X, 3, function="feature-based")
    assert (found.indices.tolist(), found.gains.tolist()) == ([70_000, 5, 0], [4, 2, 0])
    assert X.nnz == 4


@pytest.mark.parametrize("store", STORAGE)
def test_herding_is_greedy_on_its_definition(store):
    X = random_table(3)
    F = set_function("herding", X)
    found = select_rows(store(X), 8, function="herding", initial=[4])
    assert found.indices.tolist() == greedy(F, range(len(X)), 8, [4])
    assert found.gains == pytest.approx(successive_gains(F, found.indices, [4]), abs=1e-12)
    with pytest.raises(InputError, match="fails for herding"):
        select_rows(X, 2, function="herding", optimizer="lazy")


def test_log_determinant_refuses_what_has_no_determinant_to_take():
    with pytest.raises(InputError, match="euclidean is not"):
        Function("log-determinant", similarity="euclidean")
    indefinite = Function("log-determinant", similarity=[[1, 9], [9, 1]])
    with pytest.raises(InputError, match="negative eigenvalue"):
        select_rows(np.eye(2), 2, function=indefinite)


@pytest.mark.parametrize("concave", ["sqrt", "log", "sigmoid"])
@pytest.mark.parametrize("kind", ["ties", "skewed"])
def test_screening_dense_rows_changes_no_bit(concave, kind):
    random = np.random.default_rng(0)
    X = random.integers(4, size=(1500, 6)) if kind == "ties" else random.lognormal(0, 4, (1500, 6))
    X = np.column_stack([X, np.zeros(1500), np.ones(1500), np.arange(1500) == 7])
    function = Function("feature-based", concave=concave, weights=random.random(9))
    screened = select_rows(X, 150, function=function)
    plain = select_rows(sparse.csr_array(X), 150, function=function, optimizer="naive")
    assert screened.indices.tolist() == plain.indices.tolist()
    assert screened.gains.tolist() == plain.gains.tolist()


def test_set_cover_equals_counting_sets():
    X = np.random.default_rng(0).random((1300, 60)) < 0.04
    sets, covered, expected = [set(np.flatnonzero(row)) for row in X], set(), {}
    for _ in range(25):
        best = max(
            (i for i in range(1300) if i not in expected), key=lambda i: len(sets[i] - covered)
        )
        expected[best] = len(sets[best] - covered)
        covered |= sets[best]
    found = select_rows(X, 25, function="max-coverage")
    assert list(zip(found.indices, found.gains, strict=True)) == list(expected.items())


def test_a_long_log_determinant_keeps_to_its_definition():
    X = random_table(1, rows=90)
    found = select_rows(X, 70, function="log-determinant")
    assert found.gains == pytest.approx(
        successive_gains(set_function("log-determinant", X), found.indices)
    )
