"""The forms that a learner can take, and the checks that all of them get."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import uniform
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from wekarank import OnFrame, Weka


@pytest.fixture(scope="module")
def glass():
    frame = wr.read("glass").to_frame()
    return frame.iloc[:, :-1], frame.iloc[:, -1].astype(str)


def command_of(learner):
    """The line with every option, as Weka writes it."""
    rows = wr.read("iris").take(range(0, 150, 5))
    return wr.cross_validate(learner, rows, 1, folds=2).to_dict()["settings"]["learner"]


@pytest.mark.parametrize(
    ("learner", "line"),
    [
        (Weka("J48 -U -M 3", U=False, M=None, C=np.float64(0.1)), "J48 -M 3 -C 0.1"),
        (
            Weka("RandomForest -depth -1", depth=np.int64(3), batch_size=7),
            "RandomForest -depth 3 -batch-size 7",
        ),
        (Weka("SMO", W=2, K=Weka("RBFKernel", G=0.5)), "SMO -W 2 -K 'RBFKernel -G 0.5'"),
        (Weka("AdaBoostM1 -W J48 -- -M 4", I=3), "AdaBoostM1 -I 3 -W J48 -- -M 4"),
        (Weka("AdaBoostM1 -W J48 -- -M 4", W=Weka("IBk", K=2)), "AdaBoostM1 -W IBk -- -K 2"),
        (Weka("AdaBoostM1 -W J48 -- -M 4", W="IBk -K 2"), "AdaBoostM1 -W IBk -- -K 2"),
        (Weka("Vote", B=["J48", Weka("IBk", K=2)]), "Vote -B J48 -B 'IBk -K 2'"),
    ],
)
def test_parameters_mean_wekas_options(learner, line):
    for twin in (learner, clone(learner), pickle.loads(pickle.dumps(learner))):
        assert command_of(twin) == command_of(line)


def test_a_grid_search_varies_an_option_as_lines_would(glass):
    learner = Weka("J48 -M 3")
    grid = {"learner__C": [0.001, 0.5]}
    search = GridSearchCV(wr.CascadeRanker(learner, k=1), grid, cv=3).fit(*glass)
    expected = [
        cross_val_score(wr.CascadeRanker(f"J48 -M 3 -C {c}", k=1), *glass, cv=3).mean()
        for c in grid["learner__C"]
    ]
    assert search.cv_results_["mean_test_score"].tolist() == expected
    assert expected[0] != expected[1]
    assert repr(learner) == "Weka('J48 -M 3')"


def test_a_random_search_reaches_a_nested_option(glass):
    ranker = wr.CascadeRanker(Weka("Bagging", I=2, W=Weka("J48")), k=1)
    drawn = {"learner__W__C": uniform(0.1, 0.3)}
    search = RandomizedSearchCV(ranker, drawn, n_iter=2, cv=2, random_state=1).fit(*glass)
    chosen = search.best_params_["learner__W__C"]
    assert str(search.best_estimator_.learner) == f"Bagging -I 2 -W J48 -- -C {chosen}"


def test_wrong_parameters_are_refused():
    with pytest.raises(wr.InputError, match="does not accept '-Z 1'"):
        command_of(Weka("J48", Z=1))
    with pytest.raises(wr.InputError, match=r"give K=Weka\(\.\.\.\)"):
        Weka("SMO").set_params(K__G=1)


def test_on_frame_keeps_categories_and_missing_values():
    random = np.random.default_rng(1)
    X = pd.DataFrame({"soil": pd.Categorical(random.choice(list("abcdefgh"), 200))})
    X["girth"] = np.where(random.random(200) < 0.3, np.nan, random.normal(size=200))
    y = np.where(X["girth"].isna(), "felled", np.where(X["soil"].isin(list("adg")), "oak", "ash"))
    boosting = HistGradientBoostingClassifier(max_iter=3, random_state=1)
    ranker = clone(wr.CascadeRanker(OnFrame(boosting), k=2)).fit(X, y)
    expected = clone(boosting).fit(X, y).predict_proba(X)
    for twin in (ranker, pickle.loads(pickle.dumps(ranker))):
        np.testing.assert_array_equal(twin.predict_proba(X), expected)
    assert not np.allclose(wr.CascadeRanker(boosting, k=2).fit(X, y).predict_proba(X), expected)
    assert "learner__estimator__max_iter" in ranker.get_params()


class Wrong(GaussianNB):
    def predict_proba(self, X):
        return np.full((len(X), 1 if self.priors else len(self.classes_)), np.nan)


def test_a_scikit_learn_learners_bad_probabilities_do_not_pass():
    with pytest.warns(wr.WekarankWarning, match="Wrong gave NaN"):
        wr.cross_validate(Wrong(), "iris", k=1, folds=2)
    with pytest.raises(wr.LearnerError, match="a probability for each row and class"):
        wr.cross_validate(Wrong(priors=[0.2, 0.3, 0.5]), "iris", k=1, folds=2)
