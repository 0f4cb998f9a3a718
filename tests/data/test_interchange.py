import datetime
from decimal import Decimal

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

from tests.data.tables import FIXTURES, assert_same, datasets, messages, rows_of
from wekarank import Dataset, InputError, read


@pytest.mark.parametrize(
    ("column", "kind", "labels", "values"),
    [
        (pd.array([1, None], "Int64"), "numeric", (), [1, None]),
        (pd.array([0.5, None], "Float32"), "numeric", (), [0.5, None]),
        (pd.Series([Decimal("1.5"), None]), "numeric", (), [1.5, None]),
        (pd.Series([2, pd.NA], dtype=object), "numeric", (), [2, None]),
        (pd.to_timedelta(["90s", None]), "numeric", (), [90, None]),
        ([True, True], "nominal", ("False", "True"), ["True", "True"]),
        (pd.array([False, None], "boolean"), "nominal", ("False", "True"), ["False", None]),
        (["z", "a"], "nominal", ("z", "a"), ["z", "a"]),
        (pd.array(["NA", None], "string"), "nominal", ("NA",), ["NA", None]),
        (pd.Series([1, "1"]), "nominal", ("1",), ["1", "1"]),
        ([b"oak", None], "nominal", ("oak",), ["oak", None]),
        (pd.Categorical([3.0, None], [5.0, 3.0]), "nominal", ("5", "3"), ["3", None]),
        (pd.to_datetime(["1970-01-01 01:00:01+01:00", None]), "date", (), [1000, None]),
        ([datetime.date(1970, 1, 2), None], "date", (), [86_400_000, None]),
    ],
)
def test_a_frames_columns(column, kind, labels, values):
    data = Dataset.from_frame(pd.DataFrame({"x": column}), class_attribute=None)
    assert (data.attributes[0].kind, data.attributes[0].labels) == (kind, labels)
    assert rows_of(data) == [[value] for value in values]


def test_a_frames_class_of_whole_numbers_is_nominal():
    frame = pd.DataFrame({"c": [10, 2, None], 0: [1, 2, 3]}, index=[7, 7, 7])
    data = Dataset.from_frame(frame, class_attribute="c", weights=[1, 2, 3])
    assert rows_of(data) == [["10", 1], ["2", 2], [None, 3]]
    assert (data.names, data.classes, data.weights.tolist()) == (("c", "0"), ("2", "10"), [1, 2, 3])


@given(data=datasets())
def test_frames_keep_every_attribute(data):
    frame = data.to_frame()
    assert tuple(frame.columns) == data.names
    types = {at: "string" for at, a in enumerate(data.attributes, 1) if a.kind == "string"}
    again = Dataset.from_frame(frame, class_attribute=None, types=types, weights=data.weights)
    assert rows_of(again) == rows_of(data)
    assert [a.kind for a in again.attributes] == [a.kind for a in data.attributes]


def test_frames_have_pandas_types_and_can_be_changed():
    data = read(FIXTURES / "date_attribute.arff")
    frame = data.to_frame()
    assert frame["seen"][0] == pd.Timestamp("2021-01-03 08:30", tz="UTC")
    assert list(frame["tree"].cat.categories) == ["ash", "elm", "oak"]
    frame.loc[0, "girth"] = 99
    assert data.values[0, 0] == 1.5
    thin = read(FIXTURES / "sparse.arff")
    assert Dataset.from_frame(thin.to_frame()).fingerprint == thin.fingerprint


@pytest.mark.parametrize(
    ("y", "classes", "codes"),
    [
        (["b", None, "a"], ("a", "b"), [1, -1, 0]),
        (np.array([10.0, np.nan, 2.0]), ("2", "10"), [1, -1, 0]),
        (np.array([[True], [False], [True]]), ("False", "True"), [1, 0, 1]),
        (pd.Series([3, None, 1], dtype="Int64"), ("1", "3"), [1, -1, 0]),
        (pd.Series([3, 3, 1]), ("1", "3"), [1, 1, 0]),
        (pd.Categorical(["a", "z", "a"], ["z", "q", "a"]), ("z", "q", "a"), [2, 0, 2]),
        ([2**60, 2**60 + 1, 2**60], (str(2**60), str(2**60 + 1)), [0, 1, 0]),
    ],
)
@pytest.mark.parametrize("make", [np.array, sparse.coo_matrix, pd.DataFrame, list])
def test_arrays(make, y, classes, codes):
    data = Dataset.from_arrays(make([[1, 0], [0, 2], [0, 0]]), y)
    assert (data.classes, data.y.tolist()) == (classes, codes)
    features, labels = data.to_arrays()
    assert sparse.issparse(features) == (make is sparse.coo_matrix)
    assert sparse.csr_array(features).toarray().tolist() == [[1, 0], [0, 2], [0, 0]]
    assert labels.tolist() == [None if code < 0 else classes[code] for code in codes]


def test_arrays_of_mixed_or_masked_cells():
    data = Dataset.from_arrays([[1.5, "a"], [None, "b"]], [0.5, 1], names=["x", "class"])
    assert (data.names, rows_of(data)) == (
        ("x", "class", "class_"),
        [[1.5, "a", 0.5], [None, "b", 1]],
    )
    assert rows_of(Dataset.from_arrays(np.ma.masked_equal([[1, 9]], 9))) == [[1, None]]


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Dataset.from_arrays([1, 2]), "two dimensions"),
        (lambda: Dataset.from_arrays([[1], [1, 2]]), "equal length"),
        (lambda: Dataset.from_arrays([[1]], [1, 2]), "X has 1 rows, but y has 2"),
        (lambda: Dataset.from_arrays([[1]], [[1, 2]]), "one class for each row"),
        (lambda: Dataset.from_arrays([[np.inf]]), "finite"),
        (lambda: Dataset.from_arrays([[1j]]), "not real numbers"),
        (lambda: Dataset.from_arrays([[1]], weights=["x"]), "weights must be numbers"),
        (lambda: Dataset.from_arrays([[1]], names=["a", "b"]), "2 names"),
        (lambda: Dataset.from_frame([[1]]), "DataFrame"),
        (lambda: Dataset.from_frame(pd.DataFrame([[1, 2]], columns=[1, "1"])), "named '1'"),
        (lambda: Dataset.from_frame(pd.DataFrame({"x": [[1], [2]]})), "'x' holds"),
        (lambda: Dataset.from_liac({"data": []}), "'attributes'"),
        (lambda: Dataset.from_liac({"attributes": [("c", ["a"])], "data": [["b"]]}), "'b'"),
        (lambda: Dataset.from_liac({"attributes": [("c", ["a"])], "data": [[]]}), "row 1"),
        (lambda: Dataset.from_liac({"attributes": [("s", "STRING")], "data": [{}]}), "leaves out"),
    ],
)
def test_bad_input(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


@pytest.mark.parametrize("encode_nominal", [False, True])
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("missing_values_and_class.arff", arff.DENSE),
        ("string_attribute.arff", arff.DENSE_GEN),
        ("sparse.arff", arff.LOD),
        ("sparse.arff", arff.COO),
    ],
)
def test_liac_dicts(name, layout, encode_nominal):
    data = read(FIXTURES / name)
    content = arff.loads((FIXTURES / name).read_text(), encode_nominal, layout)
    assert Dataset.from_liac(content).fingerprint == data.fingerprint
    dumped = arff.dumps(data.to_liac())
    assert_same(Dataset.from_liac(arff.loads(dumped, return_type=layout)), data)


def test_liac_dicts_warn_of_what_they_lack():
    with messages() as said:
        read(FIXTURES / "instance_weights.arff").to_liac()
        read(FIXTURES / "date_attribute.arff").to_liac()
    assert ("weights" in said[0], "dates" in said[1]) == (True, True)
