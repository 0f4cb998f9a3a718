import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from wekarank import cross_validate, read
from wekarank.irt import EvolvedNetworkClassifier, Settings, evolve, load_network


@parametrize_with_checks([EvolvedNetworkClassifier(max_generations=30)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_column_names_are_checked():
    model = EvolvedNetworkClassifier(max_generations=2)
    check_dataframe_column_names_consistency(type(model).__name__, model)


def test_it_is_the_network_that_evolve_gives(tmp_path):
    iris = read("iris")
    X, y = iris.to_frame().iloc[:, :4], iris.to_frame().iloc[:, 4]
    model = EvolvedNetworkClassifier(population=20, max_generations=20, random_state=5).fit(X, y)
    network = evolve(iris, Settings(population=20, max_generations=20), seed=5).network
    assert (model.predict_proba(X) == network.predict_proba(iris)).all()
    model.network_.save(tmp_path / "network")
    assert (load_network(tmp_path / "network").predict(iris) == model.predict(X)).all()


def test_frames_may_have_text_and_gaps():
    X = pd.DataFrame({"sky": ["sun", "rain", "fog", None] * 10, "wind": [1.0, np.nan] * 20})
    y = np.array([10, 2, 10, 10] * 10)
    model = EvolvedNetworkClassifier().fit(X, y)
    assert model.classes_.tolist() == [2, 10]
    assert model.predict(X.iloc[[2, 1]]).tolist() == [10, 2]
    with pytest.raises(ValueError, match="y has missing values"):
        model.fit(X, ["a", None, "b", "a"] * 10)


def test_a_seed_of_none_gives_another_network():
    model = EvolvedNetworkClassifier(max_generations=1, random_state=None)
    first, second = (model.fit(np.eye(2), [0, 1]).network_.weights for _ in range(2))
    assert (first != second).any()


def test_as_a_cascades_base_learner():
    model = EvolvedNetworkClassifier(max_generations=60)
    one, two = (cross_validate(model, "iris", folds=3, jobs=jobs) for jobs in (1, 2))
    assert one.cascade.accuracy[0] > 90
    assert one.cascade.accuracy[-1] == pytest.approx(100)
    assert list(one.cascade.accuracy) == list(two.cascade.accuracy)
