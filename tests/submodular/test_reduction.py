import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tests.submodular.definitions import greedy, joint_information, set_function, successive_gains
from wekarank import Attribute, Dataset, InputError, WekarankWarning, read
from wekarank.submodular import Function, _dataset_items, reduce_dataset, select_rows

nan = np.nan
MIXED = Dataset(
    np.array(
        [
            [-10, 0, 0, 5],
            [0, 1, 1, 7],
            [nan, 0, 2, 9],
            [30, 1, nan, 5],
            [20, 0, 0, 6],
            [10, 1, 0, 9],
        ]
    ),
    (
        Attribute("heat"),
        Attribute.nominal("class", ["no", "yes"]),
        Attribute.nominal("colour", ["red", "green", "blue", "unused"]),
        Attribute("size"),
    ),
    class_index=1,
)
MIXED_CODED = np.array(
    [
        [0, 1, 0, 0, 0],
        [0.25, 0, 1, 0, 0.5],
        [0.5, 0, 0, 1, 1],
        [1, 0.6, 0.2, 0.2, 0],
        [0.75, 1, 0, 0, 0.25],
        [0.5, 1, 0, 0, 1],
    ]
)


def texts(*documents, sizes=(1, 2, 4, 3)):
    labels = tuple(dict.fromkeys(document for document in documents if document is not None))
    codes = [nan if document is None else labels.index(document) for document in documents]
    n = len(documents)
    attributes = (
        Attribute("size"),
        Attribute("body", "string", labels),
        Attribute.nominal("class", "ab"),
    )
    return Dataset(np.c_[sizes[:n], codes, np.arange(n) % 2], attributes, class_index=2)


NEWS = texts("Corn, corn and wheat", "wheat a price", "CORN price once", None)


@pytest.mark.parametrize("function", ["feature-based", "facility-location"])
def test_rows_are_coded_imputed_and_scaled_without_the_class(function):
    reduction = reduce_dataset(MIXED, rows=3, function=function, per_class=False)
    expected = select_rows(MIXED_CODED, 3, function=function)
    assert reduction.selection.indices.tolist() == expected.indices.tolist()
    assert reduction.selection.gains == pytest.approx(expected.gains)
    assert reduction.rows.tolist() == sorted(expected.indices)
    assert reduction.attributes.tolist() == [0, 1, 2, 3]
    np.testing.assert_array_equal(reduction.reduced.values, MIXED.values[reduction.rows])
    assert reduction.transform(MIXED).fingerprint == MIXED.fingerprint


@pytest.mark.parametrize("optimizer", ["naive", "lazy"])
@pytest.mark.parametrize("function", ["feature-based", "facility-location", "graph-cut"])
def test_an_attribute_counts_as_all_of_its_columns(function, optimizer):
    rarity = [1, 0.4, 0.8, 0.8, 1] if function == "feature-based" else 1
    on_columns = set_function(function, (MIXED_CODED * rarity).T)
    members = {0: [0], 2: [1, 2, 3], 3: [4]}

    def F(attributes):
        return on_columns([column for index in attributes for column in members[index]])

    reduction = reduce_dataset(MIXED, columns=2, function=function, optimizer=optimizer)
    order = greedy(F, members, 2)
    assert reduction.selection.indices.tolist() == order
    assert reduction.selection.gains == pytest.approx(successive_gains(F, order))
    assert reduction.names == tuple(MIXED.names[index] for index in order)
    assert reduction.attributes.tolist() == sorted([*order, 1])
    assert reduction.rows.tolist() == list(range(6))
    assert reduction.reduced.fingerprint == MIXED.select(reduction.attributes).fingerprint


def test_information_takes_a_nominal_attribute_as_one_variable():
    data = read("car")
    F = joint_information(data.values, data.y.tolist())
    reduction = reduce_dataset(data, columns=3, function="mutual-information")
    assert reduction.selection.indices.tolist() == greedy(F, range(6), 3)
    assert reduction.selection.objective == pytest.approx(F(reduction.selection.indices))


def test_information_imputes_and_skips_rows_without_a_class():
    values = MIXED.values.copy()
    values[5, 1] = nan
    reduction = reduce_dataset(
        replace(MIXED, values=values), columns=3, function="mutual-information", optimizer="modular"
    )
    imputed = np.c_[[-10, 0, 10, 30, 20], np.zeros(5), [0, 1, 2, 0, 0], [5, 7, 9, 5, 6]]
    F = joint_information(imputed, [0, 1, 0, 1, 0])
    assert reduction.selection.gains == pytest.approx(
        successive_gains(F, reduction.selection.indices.tolist())
    )


def test_two_phase_drops_a_relabelled_nominal_copy():
    car = read("car")
    twin = replace(car.attributes[5], name="twin")
    data = Dataset(np.c_[car.values, 2 - car.column(5)], (*car.attributes, twin), class_index=6)
    assert reduce_dataset(data, columns=2, function="two-phase").selection.indices.tolist() == [
        5,
        3,
    ]


def test_words_become_tf_idf_columns_in_place():
    reduction = reduce_dataset(NEWS, columns="100%")
    assert reduction.reduced.names == ("size", "body:corn", "body:price", "body:wheat", "class")
    half, fifth = math.sqrt(1 / 2), math.sqrt(1 / 5)
    expected = [
        [1, 2 * fifth, 0, fifth, 0],
        [2, 0, half, half, 1],
        [4, half, half, 0, 0],
        [3, 0, 0, 0, 1],
    ]
    np.testing.assert_allclose(reduction.reduced.dense(), expected)
    assert (reduction.reduced.is_sparse, reduction.reduced.class_index, reduction.candidates) == (
        True,
        4,
        4,
    )


def test_rare_words_weigh_more():
    data = texts("aa bb", "aa bb", "aa", "aa")
    row = reduce_dataset(data, columns="100%").reduced.dense()[0]
    assert row[2] / row[1] == pytest.approx(1 + math.log(5 / 3))


def test_kept_attributes_are_those_of_the_input_and_new_rows_get_the_same_words():
    reduction = reduce_dataset(NEWS, columns=1, initial=["body:price"])
    assert reduction.reduced.names == ("size", "body:price", "class")
    assert reduction.attributes.tolist() == [0, 1, 2]
    fresh = reduction.transform(texts("price of rye", "rye"))
    assert fresh.dense().tolist() == [[1, 1, 0], [2, 0, 1]]
    assert reduction.transform(NEWS.take([])).n_rows == 0
    with pytest.raises(InputError, match="has the attribute 'body', but this data does not"):
        reduction.transform(MIXED)


def test_selected_rows_keep_their_texts():
    reduction = reduce_dataset(NEWS, rows=2, initial=[3])
    assert reduction.reduced.attributes == NEWS.attributes
    assert len(reduction.rows) == 3
    assert reduction.rows[-1] == 3


def test_a_word_does_not_take_another_attributes_name():
    data = replace(NEWS, attributes=(Attribute("body:corn"), *NEWS.attributes[1:]))
    assert reduce_dataset(data, columns="100%").reduced.names[:2] == ("body:corn", "body:corn_")


def test_a_string_of_identifiers_is_left_out_with_a_warning():
    with pytest.warns(WekarankWarning, match="no word of the string attribute 'body'"):
        assert reduce_dataset(texts("a1", "a2"), columns=1).attributes.tolist() == [0, 2]


def test_sparse_yes_no_attributes_count_by_presence():
    flags = [Attribute.nominal(name, "01") for name in "abc"]
    values = sparse.csr_array([[1.0, 0, 0], [0, 1, 1], [0, 0, 0], [0, 1, 0]])
    reduction = reduce_dataset(Dataset(values, flags), rows=2, function="max-coverage")
    assert (reduction.rows.tolist(), reduction.selection.gains.tolist()) == ([0, 1], [2, 1])
    assert reduction.reduced.is_sparse


def test_a_nominal_with_very_many_labels_gives_the_same_result_held_sparse(monkeypatch):
    random = np.random.default_rng(0)
    attributes = (Attribute.nominal("id", map(str, range(90))), Attribute("x"))
    data = Dataset(np.c_[random.integers(0, 90, 120), random.normal(size=120)], attributes)
    dense = reduce_dataset(data, rows=5).selection
    monkeypatch.setattr(_dataset_items, "_DENSE_CELLS", 0)
    assert reduce_dataset(data, rows=5).selection.gains == pytest.approx(dense.gains)


def test_per_class_keeps_every_class_of_soybean():
    reduction = reduce_dataset(read("soybean"), rows="3%", per_class=True)
    assert len(reduction.rows) == 21
    assert reduction.reduced.class_counts.min() == 1


def test_rows_without_a_class_form_a_group_and_weights_are_kept():
    values = MIXED.values.copy()
    values[0, 1] = nan
    data = replace(MIXED, values=values, weights=np.arange(1.0, 7))
    reduction = reduce_dataset(data, rows=3)
    assert "they play no part in the selection" in reduction._repr_html_()
    assert data.y[reduction.selection.indices].tolist() == [0, 1, -1]
    assert reduction.reduced.weights.tolist() == (reduction.rows + 1).tolist()


def test_a_vanishing_range_does_not_spoil_the_gains():
    data = Dataset(np.array([[0, 0], [1e-310, 4]]), (Attribute("a"), Attribute("b")))
    assert reduce_dataset(data, rows=2).selection.gains.tolist() == [1, 1]


def test_binarizing_counts_the_values_that_are_not_zero_in_the_file():
    data = Dataset(np.array([[0.0, 0], [-1, 3]]), (Attribute("a"), Attribute("b")))
    found = reduce_dataset(data, rows=1, function=Function("max-coverage", binarize=True))
    assert (found.rows.tolist(), found.selection.objective) == ([1], 2)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (MIXED, {}, "either rows or columns"),
        (MIXED, {"rows": 1, "columns": 1}, "either rows or columns"),
        (MIXED, {"columns": 4}, "4 columns from 3"),
        (MIXED, {"columns": 1, "per_class": True}, "only rows"),
        (MIXED, {"columns": 1, "initial": ["class"]}, "always kept"),
        (MIXED, {"columns": 1, "initial": [9]}, "from 0 to 3"),
        (MIXED, {"columns": 1, "per_class": False}, "only rows"),
        (MIXED, {"columns": 1, "scale": False}, "scale=False does nothing with jmi"),
        (MIXED, {"rows": 1}, "at least 2, or ignore the class with per_class=False"),
        (
            MIXED,
            {"columns": 1, "scale": False, "function": "feature-based"},
            "'heat' is -10 in row 1, and feature-based needs",
        ),
        (MIXED.with_class("size"), {"rows": 2, "per_class": True}, "must be nominal"),
        (MIXED.with_class(None), {"columns": 2, "function": "two-phase"}, "no attribute is set"),
        (MIXED.take([0, 2]), {"columns": 2, "function": "two-phase"}, "only one class"),
        (MIXED.take([]), {"rows": "10%"}, "no rows"),
        (MIXED.select([1]), {"rows": 1}, "other than the class"),
        (texts("aa", "aa", sizes=(1, 1e200)), {"rows": 1}, "'size' is 1e.200 in row 2"),
        (MIXED_CODED, {"rows": 1}, "takes a Dataset"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        reduce_dataset(data, **options)
