import numpy as np
import pytest
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, VotingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    RandomizedSearchCV,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wekarank as wr

X = wr.read("iris").to_frame()[::-1]
y = X.pop("class")


def test_rank_goes_through_a_search_and_a_pipeline_and_keeps_the_index():
    steps = make_pipeline(StandardScaler(), wr.CascadeRanker(GaussianNB()))
    search = GridSearchCV(steps, {"cascaderanker__k": [2]}, cv=2).fit(X, y)
    scaled = StandardScaler().fit_transform(X)
    expected = wr.CascadeRanker(GaussianNB(), 2).fit(scaled, y).rank(scaled, exclude="Iris-setosa")
    frame = wr.rank(search, X, exclude="Iris-setosa", as_frame=True)
    assert frame.to_numpy().tolist() == expected.tolist()
    assert frame.index.equals(X.index)


def test_an_estimator_without_lists_is_refused():
    with pytest.raises(wr.InputError, match="ends in GaussianNB"):
        wr.rank(make_pipeline(GaussianNB()).fit(X, y), X)


WEIGHTS = np.where(y == "Iris-virginica", 8.0, 1.0)
GRID = {"strategy": ["prior"]}
AROUND = {
    "grid": lambda inner: GridSearchCV(inner, GRID, cv=2),
    "random": lambda inner: RandomizedSearchCV(inner, GRID, n_iter=1, cv=2),
    "halving": lambda inner: HalvingGridSearchCV(inner, GRID, cv=2),
    "in a pipeline": lambda inner: make_pipeline(StandardScaler(), GridSearchCV(inner, GRID, cv=2)),
    "of a pipeline": lambda inner: GridSearchCV(make_pipeline(StandardScaler(), inner), {}, cv=2),
    "voting": lambda inner: VotingClassifier([("one", inner)], voting="soft"),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("around", AROUND.values(), ids=AROUND)
def test_a_search_gets_the_weights(around, routing):
    with config_context(enable_metadata_routing=routing):
        ranker = wr.CascadeRanker(around(DummyClassifier())).fit(X, y, WEIGHTS)
        assert ranker.predict_proba(X[:1])[0] == pytest.approx([0.1, 0.1, 0.8])


def test_weights_go_where_the_users_routing_asks_for_them():
    with config_context(enable_metadata_routing=True):
        asks = {"sample_weight": True}
        last = KNeighborsClassifier().set_score_request(**asks)
        steps = make_pipeline(StandardScaler().set_fit_request(**asks), last)
        search = GridSearchCV(steps, {}, cv=2)
        found = wr.CascadeRanker(search).fit(X, y, WEIGHTS).predict_proba(X)
        assert (found == search.fit(X, y, sample_weight=WEIGHTS).predict_proba(X)).all()
        assert (found != search.fit(X, y).predict_proba(X)).any()
        wr.CascadeRanker(AdaBoostClassifier(n_estimators=2)).fit(X, y, WEIGHTS)


def test_a_search_is_refused_weights_that_its_estimator_does_not_take():
    with pytest.raises(wr.InputError, match=r"KNeighborsClassifier\.fit takes no sample_weight"):
        wr.CascadeRanker(GridSearchCV(KNeighborsClassifier(), {})).fit(X, y, WEIGHTS)


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
@pytest.mark.parametrize("estimator", [wr.CascadeRanker(GaussianNB(), k=3), GaussianNB()])
def test_a_fold_with_two_classes_lists_both(estimator):
    # The second fold's test rows have the third class too, which is a miss.
    folds = [(np.arange(0, 100, 2), np.arange(1, 100, 2)), (np.arange(100), np.arange(50, 150))]
    for scorer in (wr.k_accuracy_scorer(3), wr.k_recall_scorer(3, average="micro")):
        scores = cross_val_score(estimator, X, y, cv=folds, scoring=scorer, error_score="raise")
        assert scores.tolist() == [1, 0.5]


def test_a_k_that_was_cut_grows_with_the_classes(tmp_path):
    wr.CascadeRanker(k=3).fit(X[:100], y[:100]).save(tmp_path / "m", data=True)
    ranker = wr.load(tmp_path / "m")
    assert (ranker.k, ranker.k_, ranker.rank(X[:5], k=7).shape) == (3, 2, (5, 2))
    assert ranker.update(X[100:], y[100:]).k_ == 3


def test_the_command_line_refuses_a_k_past_the_classes(cli):
    assert "only 3 classes" in cli("train", "iris", "-d", "m", "-k", 4).err
    cli("train", "iris", "-d", "m")
    assert "only 3 classes" in cli("rank", "iris", "-l", "m", "-k", 4).err
