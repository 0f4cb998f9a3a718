"""Each way to a companion has the same defaults: those that its page recommends."""

import numpy as np
import pytest

import wekarank as wr
from wekarank.bireduct import BireductSelector, find_bireduct
from wekarank.submodular import SubmodularSampler, SubmodularSelector, reduce_dataset

pytestmark = pytest.mark.filterwarnings("error::wekarank.WekarankWarning")


def trained_on(cli, reduction):
    """The attributes, and the number of rows."""
    done = cli("train", "car", "--reduce", reduction, "-k", 1, "-d", "car.model", "--json")
    assert done.err == ""
    return done.json["attributes"], done.json["rows"]


def test_bireducts_are_balanced_and_searched_locally(cli):
    data = wr.read("car")
    expected = find_bireduct(data, ranking="balanced", local_search=True)
    done = cli("bireduct", "car", "--json")
    assert (done.json["settings"], done.err) == (expected.settings, "")
    selector = BireductSelector().fit(*data.to_arrays())
    assert find_bireduct(data).settings == selector.bireduct_.settings == expected.settings
    assert trained_on(cli, "bireduct") == (list(expected.names), len(expected.rows))


def test_columns_go_by_jmi(cli):
    frame = wr.read("car").to_frame()
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    expected = reduce_dataset("car", columns=3, function="jmi")
    picks = expected.selection.indices.tolist()
    assert reduce_dataset("car", columns=3).selection.indices.tolist() == picks
    assert SubmodularSelector(3).fit(X, y).indices_.tolist() == picks
    assert wr.submodular.select_columns(np.eye(4), 1, y=[0, 0, 1, 0]).indices.tolist() == [2]
    assert set(trained_on(cli, "select columns=3")[0]) == set(expected.names)


def test_rows_are_herded_class_by_class(cli):
    X, y = wr.read("wine").to_arrays()
    expected = reduce_dataset("wine", rows=12, function="herding", per_class=True).rows.tolist()
    assert reduce_dataset("wine", rows=12).rows.tolist() == expected
    assert SubmodularSampler(12).fit(X, y).sample_indices_.tolist() == expected
    selected = cli("select", "wine", "--rows", 12, "--json").json["selected"]
    assert sorted(row - 1 for row in selected) == expected


@pytest.mark.parametrize("y", [None, np.linspace(0, 1, 178), np.zeros(178)])
def test_estimators_without_classes_take_the_papers_functions(y):
    X = wr.read("wine").to_arrays()[0]
    papers = {SubmodularSelector: "feature-based", SubmodularSampler: "facility-location"}
    for kind, function in papers.items():
        assert (kind(4).fit(X, y).indices_ == kind(4, function=function).fit(X).indices_).all()


def test_a_model_names_the_class_that_its_reduction_lost(cli):
    kept = find_bireduct("car", ranking="compact").reduced.to_arrays()[1]
    (lost,) = set(wr.read("car").classes) - set(kept)
    done = cli("train", "car", "--reduce", "bireduct ranking=compact", "-d", "m")
    assert f"No rows of: {lost!r}" in done.out
    assert "No rows of" not in cli("train", "car", "--reduce", "bireduct", "-d", "m").out
