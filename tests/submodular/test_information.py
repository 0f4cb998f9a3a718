import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import mutual_info_score

from tests.submodular.definitions import joint_information, successive_gains
from wekarank import InputError
from wekarank.submodular import Function, select_columns

A, B, NOISE = np.array([[(row >> bit) & 1 for row in range(8)] for bit in range(3)])


def informative(X, k, y, **options):
    return select_columns(X, k, y=y, function="mutual-information", **options)


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from(["naive", "stochastic", "modular"]))
def test_gains_are_the_joint_information(seed, as_sparse, optimizer):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 3, (40, 6)), random.integers(0, 3, 40)
    F = joint_information(X != 0 if as_sparse else X, y)
    found = informative(sparse.csr_array(X) if as_sparse else X, 6, y, optimizer=optimizer)
    order = found.indices.tolist()
    assert found.gains == pytest.approx(successive_gains(F, order), abs=1e-12)
    if optimizer == "naive":
        assert F(order[:2]) >= max(F([order[0], other]) for other in order[1:]) - 1e-12


def test_xor_shows_that_gains_can_grow():
    found = informative(np.c_[A, NOISE, B], 2, A ^ B)
    assert (found.indices.tolist(), found.gains.tolist()) == ([0, 2], [0, 1])


def test_greedy_goes_on_while_no_column_tells_anything_alone():
    found = informative(np.c_[NOISE, A, np.zeros(8), B], 3, A ^ B)
    assert (found.indices.tolist(), found.gains.tolist()) == ([0, 1, 3], [0, 0, 1])


def test_once_nothing_is_gained_the_rest_go_by_their_own_information():
    found = informative(np.c_[NOISE, A & B & NOISE, A, A & B], 4, A)
    assert (found.indices.tolist(), found.gains.tolist()) == ([2, 3, 1, 0], [1, 0, 0, 0])


def test_relabelled_copies_tie_exactly_and_the_first_wins():
    random = np.random.default_rng(0)
    column, y = random.integers(0, 5, 997), random.integers(0, 4, 997)
    X = np.column_stack([random.permutation(5)[column] for _ in range(20)])
    assert informative(X, 20, y).indices.tolist() == list(range(20))


def test_in_a_mixture():
    X, y = np.c_[A, B, 9 * NOISE], A
    found = select_columns(X, 1, y=y, function={"mutual-information": 100, "feature-based": 1})
    assert (found.indices.tolist(), found.gains.tolist()) == ([0], [104])


@pytest.mark.parametrize("y", [np.arange(10) // 2, np.arange(10)])
def test_numbers_fall_into_five_bins_of_equal_size(y):
    assert informative(np.arange(10.0)[:, None] ** 3, 1, y).objective == pytest.approx(np.log2(5))


@pytest.mark.parametrize("rare", [[0.0], [0.0, 1, 2, 3, 4, 5]])
def test_a_column_that_is_nearly_always_at_its_top_keeps_two_bins(rare):
    column = np.array(rare + [9.0] * 90)[:, None]
    y = column[:, 0] == 9
    assert informative(column, 1, y).objective == pytest.approx(mutual_info_score(y, y) / np.log(2))


@pytest.mark.parametrize("optimizer", ["lazy", "two-stage", "approximate-lazy", "sample", "greedi"])
@pytest.mark.parametrize(
    "function", ["mutual-information", {"mutual-information": 1, "graph-cut": 1}]
)
def test_lazy_optimizers_are_refused(optimizer, function):
    with pytest.raises(InputError, match=r"not submodular.*Use naive"):
        select_columns(np.c_[A, B], 1, y=A, function=function, optimizer=optimizer)


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_two_phase_against_a_plain_version(store):
    random = np.random.default_rng(1)
    base = random.integers(0, 2, (200, 8))
    X = np.hstack([base, base ^ (random.random((200, 8)) < 0.09), 1 - base[:, :2]])
    y = base[:, :5].sum(axis=1) > 2
    bits = np.array([mutual_info_score(column, y) / np.log(2) for column in X.T]).round(12)
    kept = []
    for column in np.argsort(-bits, kind="stable"):
        if bits[column] > 0.01 and (np.abs(np.corrcoef(X.T)[column, kept]) <= 0.8).all():
            kept.append(column)
    function = Function("two-phase", threshold=0.01)
    found = select_columns(store(X), "100%", y=y, function=function)
    assert found.indices.tolist() == kept
    assert found.gains == pytest.approx(bits[kept])
    assert select_columns(store(X), 2, y=y, function=function).indices.tolist() == kept[:2]


def test_two_phase_drops_uninformative_columns_and_copies_of_initial_ones():
    X = np.c_[A, NOISE, 1 - A, B]
    found = select_columns(X, 3, y=2 * A + B, function="two-phase", initial=[0])
    assert found.indices.tolist() == [3]
