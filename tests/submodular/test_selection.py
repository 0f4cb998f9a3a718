"""Sizes, classes and bad input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.submodular.definitions import WORKED_EXAMPLE as X
from tests.submodular.definitions import random_table, similarities
from wekarank import InputError
from wekarank.submodular import Function, select_columns, select_rows


@pytest.mark.parametrize(
    ("k", "count"),
    [("7%", 7), ("7.01 %", 8), (".001%", 1), ("100%", 100), ("12", 12), (np.int8(3), 3)],
)
def test_percentages_round_up_exactly(k, count):
    assert len(select_rows(np.eye(100), k, function="max-coverage")) == count


def test_frames_and_lists():
    assert select_rows(pd.DataFrame(X), 3).indices.tolist() == [0, 3, 2]
    assert select_rows(X.tolist(), 2, initial={0}).indices.tolist() == [3, 2]


def test_one_item():
    assert select_rows([[1.0]], 1).gains.tolist() == [0]


def test_each_class_is_searched_alone_and_rare_ones_survive():
    table, labels = random_table(1, rows=41), np.array(["b", "a", "b", "b"] * 10 + ["rare"])
    found = select_rows(table, 9, per_class=labels)
    expected = [
        np.flatnonzero(labels == label)[
            select_rows(table[labels == label], k, function="herding").indices
        ]
        for label, k in [("a", 2), ("b", 6), ("rare", 1)]
    ]
    assert found.indices.tolist() == np.concatenate(expected).tolist()


def test_per_class_cuts_a_supplied_matrix_and_the_initial_subset():
    function = Function("facility-location", similarity="precomputed")
    found = select_rows(similarities(X), 2, function=function, per_class=list("aabbb"), initial=[3])
    assert (found.indices.tolist(), found.gains.tolist()) == ([0, 2], [625, 97])


@given(st.lists(st.integers(1, 60), min_size=1, max_size=9), st.data())
def test_quotas_add_up_and_leave_no_class_empty(sizes, data):
    sizes = np.array(sizes)
    k = data.draw(st.integers(len(sizes), sizes.sum()))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    found = select_rows(np.ones((len(labels), 1)), k, function="max-coverage", per_class=labels)
    quotas, fair = np.bincount(labels[found.indices], minlength=len(sizes)), sizes * k / sizes.sum()
    assert quotas.sum() == k
    assert ((quotas >= 1) & (quotas <= sizes) & (quotas <= np.ceil(fair))).all()
    assert fair.min() < 1 or (quotas >= np.floor(fair)).all()


def supplied(matrix):
    return {"function": Function("graph-cut", similarity=matrix)}


@pytest.mark.parametrize(
    ("table", "k", "options", "message"),
    [
        (X, 0, {}, "cannot select 0 rows from 5. Ask for 1 to 5"),
        (X, 6, {}, "cannot select 6 rows from 5"),
        (X, 5, {"initial": [1]}, "from 4 outside the initial subset"),
        *((X, k, {}, "whole number or a percentage") for k in (0.5, True, None, "ten", "nan%")),
        *((X, k, {}, "above 0% and at most 100%") for k in ("0%", "100.1%")),
        (-X, 1, {"function": "feature-based"}, r"non-negative values, but X\[0, 0\] is -9"),
        (sparse.csr_array(-X), 1, {"function": {"max-coverage": 1}}, "max-coverage needs non-neg"),
        ([[1, np.nan]], 1, {}, r"X\[0, 1\] is nan"),
        (sparse.csr_array([[0, 0], [0, np.inf]]), 1, {}, r"X\[1, 1\] is inf"),
        ([[1e200]], 1, {}, "within"),
        ([1, 2], 1, {}, "two dimensions"),
        (np.empty((0, 3)), 1, {}, "neither empty"),
        ([["a"]], 1, {}, "real numbers"),
        ([[1j]], 1, {}, "real numbers"),
        (X, 1, {"function": "facility_location"}, "Did you mean 'facility-location'"),
        (X, 1, {"function": 3}, "must be a name"),
        (X, 1, {"function": "mutual-information"}, "cannot select rows"),
        (X, 1, {"function": {"graph-cut": -1}}, "weight must be a number from 0"),
        (X, 1, {"function": {"graph-cut": 0}}, "at least one function"),
        (X, 1, {"function": {"two-phase": 1, "graph-cut": 1}}, "cannot be mixed"),
        (X, 1, {"function": lambda items, chosen: np.nan}, "one finite number"),
        (X, 1, {"function": Function("feature-based", weights=[1])}, "each of the 3 features"),
        (X, 1, {"function": Function("feature-based", weights=[1, -1, 1])}, "from 0"),
        (X, 1, supplied(np.eye(4)), "must be 5 × 5"),
        (X, 1, supplied(-np.eye(5)), "must not be negative"),
        (X, 1, supplied(np.tri(5)), "symmetric"),
        (X, 1, {"optimizer": "lazzy"}, "Did you mean 'lazy'"),
        (X, 1, {"seed": -1}, "seed"),
        (X, 1, {"initial": [5]}, "run from 0 to 4"),
        (X, 1, {"initial": [1, 1]}, "twice"),
        (X, 1, {"initial": [True, False]}, "0-based row indices"),
        (X, "1%", {"initial": range(5)}, "leaves none"),
        (X, 2, {"per_class": list("abcaa")}, "2 rows cannot keep all 3 classes"),
        (X, 2, {"per_class": True}, "one label for each of 5 rows"),
        (X, 2, {"per_class": [0, 1, np.nan, 0, 0]}, "missing labels"),
        (np.zeros((500_001, 1)), 1, {}, "at most 500,000"),
    ],
)
def test_bad_input_for_rows(table, k, options, message):
    with pytest.raises(InputError, match=message):
        select_rows(table, k, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"X\[0, 1\] is -2"),
        ({"y": [0, 1], "function": "feature-based"}, "ignores the class. Leave y out"),
        ({"function": "two-phase"}, "Pass y"),
        ({"function": "two-phase", "y": [0, 1], "optimizer": "naive"}, "Leave the optimizer out"),
        ({"function": "mutual-information", "y": [1, 1]}, "only one class"),
        ({"function": "mutual-information", "y": [0.5, 1]}, "not continuous"),
    ],
)
def test_bad_input_for_columns(options, message):
    with pytest.raises(InputError, match=message):
        select_columns([[1, -2], [3, 4]], 1, **options)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("graph-cut", {"concave": "log"}, "no effect on graph-cut. It is for feature-based"),
        ("graph-cut", {"alpha": np.inf}, "alpha must be"),
        ("graph-cut", {"similarity": "cosin"}, "Did you mean 'cosine'"),
        ("feature-based", {"concave": "square"}, "one of sqrt, log, sigmoid"),
        ("facility-location", {"neighbors": 1}, "from 2 to 1000"),
    ],
)
def test_bad_settings(name, settings, message):
    with pytest.raises(InputError, match=message):
        Function(name, **settings)
