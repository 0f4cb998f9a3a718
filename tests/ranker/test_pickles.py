"""Pickles that release 0.1.0 wrote, with the answers that it gave."""

import json
import pickle
from pathlib import Path

import pytest
from sklearn.base import clone

import wekarank as wr

FIXTURES = Path(__file__).parent / "fixtures"
EXPECTED = json.loads((FIXTURES / "version-1-pickles.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def unpickled(name):
    return pickle.loads((FIXTURES / f"version-1-{name}.pickle").read_bytes())


@pytest.fixture(scope="module")
def new():
    X, y = wr.read("iris").to_arrays()
    return X[::5] + 0.3, y[::5]


@pytest.mark.parametrize("name", ["weka", "confidence", "sklearn"])
def test_an_old_ranker_ranks_clones_and_pickles_as_before(name, new):
    ranker = unpickled(name)
    assert ranker.rank(new[0]).tolist() == EXPECTED[name]
    assert pickle.loads(pickle.dumps(ranker)).rank(new[0]).tolist() == EXPECTED[name]
    assert repr(clone(ranker)) == repr(ranker)


@pytest.mark.parametrize("name", ["weka", "confidence"])
def test_an_old_ranker_saves_a_model_file(name, new, tmp_path):
    unpickled(name).save(tmp_path / "m")
    assert wr.load(tmp_path / "m").rank(new[0]).tolist() == EXPECTED[name]


def test_an_old_scorer_gives_the_same_score(new):
    assert unpickled("scorer")(unpickled("weka"), *new) == pytest.approx(EXPECTED["scorer"])
