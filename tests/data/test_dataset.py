import pickle
import re

import numpy as np
import pytest
from scipy import sparse

from wekarank import Attribute, Dataset, InputError

X, C = Attribute("x"), Attribute.nominal("c", "ab")


@pytest.fixture(params=[np.array, sparse.csr_array])
def make(request):
    return request.param


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([0, 2], "row 2 has 2 for 'c', but it has 2 labels"),
        ([0, -1], "row 2 has -1 for 'c'"),
        ([0, 0.5], "row 2 has 0.5 for 'c'"),
        ([-np.inf, 0], "row 2 has -inf for 'x', but values must be finite"),
    ],
)
def test_values_that_mean_nothing_are_refused(make, row, cause):
    with pytest.raises(InputError, match=cause):
        Dataset(make([[5, np.nan], row]), [X, C])


def test_an_attribute_without_labels_can_only_be_missing(make):
    empty = Attribute.nominal("e", [])
    assert Dataset(make([[np.nan]]), [empty]).n_rows == 1
    with pytest.raises(InputError, match="0 labels"):
        Dataset(make([[0.0]]), [empty])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Dataset([[1, 2]], [X, X]), "two attributes are named 'x'"),
        (lambda: Dataset([[1, 0]], [X, C]).select([0, 0]), "two attributes are named 'x'"),
        (lambda: Dataset([[1]], ["x"]), "Attribute objects"),
        (lambda: Dataset([["a"]], [X]), "arrays of numbers"),
        (lambda: Dataset([1], [X]), "shape"),
        (lambda: Dataset([[1]], [X], 1), "class_index"),
        (lambda: Dataset([[1]], [X], weights=[-1]), "not negative"),
        (lambda: Dataset([[1]], [X], weights=[1, 1]), "2 weights"),
        (lambda: Dataset([[1]], [X], 0).classes, "must be nominal"),
        (lambda: Dataset([[0]], [C], 0).require_two_classes(), "only one class, 'a'"),
        (lambda: Attribute.nominal("c", "aa"), "'a' twice"),
        (lambda: Attribute.nominal("c", [1]), "must all be text"),
        (lambda: Attribute("c", "real"), "one of numeric"),
        (lambda: Attribute("c", labels=["a"]), "cannot have labels"),
    ],
)
def test_tables_that_mean_nothing_are_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_parts_of_a_table(make):
    data = Dataset(make([[1, 0], [2, np.nan], [3, 1]]), [X, C], 1, [1, 2, 3])
    assert (data.y.tolist(), data.class_counts.tolist()) == ([0, -1, 1], [1, 1])
    part = data.take([2, 0]).select([1, 0])
    assert (part.dense().tolist(), part.weights.tolist()) == ([[1, 3], [0, 1]], [3, 1])
    assert (part.names, part.y.tolist(), part.is_sparse) == (("c", "x"), [1, 0], data.is_sparse)
    assert data.select([0]).class_index is None
    assert data.take([False, True, False]).column(0).tolist() == [2]


def test_a_table_does_not_change_with_the_array_it_came_from():
    values = np.ones((1, 1))
    data = Dataset(values, [X])
    values[0, 0] = 2
    assert data.values[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        data.take([0]).values[0, 0] = 2


def test_the_fingerprint_follows_the_content_alone(make):
    data = Dataset(make([[1.0, 0]]), [X, C], 1)
    assert Dataset(data.values, [X, C], 1, relation="other").fingerprint == data.fingerprint
    others = [data.with_class(None), Dataset(data.values, [X, C], 1, [2]), data.take([0, 0])]
    assert len({data.fingerprint, *(other.fingerprint for other in others)}) == 4
    assert data.index_of("c") == pickle.loads(pickle.dumps(data)).index_of("last") == 1


def test_a_notebook_shows_a_short_escaped_table():
    attributes = [Attribute(f"x{number}") for number in range(500)]
    attributes += [Attribute.nominal("<i>", ["<script>" + "a" * 999])]
    data = Dataset(np.zeros((1000, 501)), attributes, 500, relation="<b>" * 999)
    page = data._repr_html_()
    assert not {"<b>", "<i>", "<script>"} & set(re.findall("<.*?>", page))
    assert "<th>&lt;i&gt;</th>" in page
    assert "995 more rows and 488 more columns" in page
    assert len(page) < 3000
    assert len(repr(data)) < 120
