import json

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tests.data.tables import FIXTURES
from tests.data.witness import Witness
from wekarank import Attribute, CascadeRanker, Dataset, InputError, read
from wekarank.data import coding
from wekarank.data.coding import Coder
from wekarank.irt import evolve

ATTRIBUTES = [Attribute("x"), Attribute.nominal("c", "yn"), Attribute.nominal("k", "abc")]


def test_labels_become_columns_and_missing_values_become_means():
    data = Dataset([[1, 0, 0], [np.nan, 1, 2], [4, 0, np.nan]], ATTRIBUTES, 1)
    CascadeRanker(Witness()).fit(data).predict(data)
    assert Witness.asked[0].tolist() == [[1, 1, 0, 0], [2.5, 0, 0, 1], [4, 0.5, 0, 0.5]]
    coder = Coder.fit(data)
    assert (coder.owners.tolist(), coder.labels.tolist()) == ([0, 2, 2, 2], [-1, 0, 1, 2])


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("standard", StandardScaler), ("unit", MinMaxScaler)]
)
def test_scaling_agrees_with_scikit_learn(scaling, scaler):
    data = read("wine")
    train, test = data.take(range(0, 178, 2)), data.take(range(1, 178, 2))
    expected = scaler().fit(train.to_arrays()[0]).transform(test.to_arrays()[0])
    coder = Coder.from_json(json.loads(json.dumps(Coder.fit(train, scaling).to_json())))
    np.testing.assert_allclose(coder.transform(test), expected, atol=1e-12)


@pytest.mark.parametrize("scaling", ["standard", "unit"])
def test_constant_and_empty_columns_become_zero(scaling):
    data = Dataset([[0.1, np.nan]] * 3 + [[np.nan, np.nan]], [Attribute("a"), Attribute("b")])
    assert not Coder.fit(data, scaling).transform(data).any()


@pytest.mark.parametrize("scaling", ["none", "standard", "unit"])
def test_sparse_data_is_coded_as_dense_data_is(monkeypatch, scaling):
    thin = read(FIXTURES / "sparse.arff")
    dense = Dataset(thin.dense(), thin.attributes, thin.class_index)
    expected = Coder.fit(dense, scaling).transform(dense)
    monkeypatch.setattr(coding, "_BLOCK_CELLS", 12)
    coded = Coder.fit(thin, scaling).transform(thin)
    assert sparse.issparse(coded)
    np.testing.assert_allclose(coded.toarray(), expected, atol=1e-12)


def test_strings_are_refused_where_no_words_are_made():
    with pytest.raises(InputError, match=r"'remark'.*ignore argument"):
        evolve(FIXTURES / "string_attribute.arff")


@pytest.mark.parametrize(("scaling", "expected"), [("standard", [-1, 1]), ("unit", [0, 1])])
@pytest.mark.parametrize("size", [1e-300, 1e-170, 1e170, 5e307])
def test_scaling_does_not_depend_on_the_unit(scaling, expected, size):
    data = Dataset([[size], [3 * size]], [Attribute("a")])
    np.testing.assert_allclose(Coder.fit(data, scaling).transform(data)[:, 0], expected)


@pytest.mark.parametrize("scaling", ["standard", "unit"])
def test_extreme_ranges_do_not_overflow(scaling):
    data = Dataset([[0, 0, -1.7e308], [1e-310, 1e-300, 1.7e308]], list(map(Attribute, "abc")))
    coder = Coder.fit(data, scaling)
    assert not coder.transform(data)[:, 0].any()
    assert np.isfinite(coder.transform(Dataset([[1e308] * 3], data.attributes))).all()
