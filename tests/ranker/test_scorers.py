import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import wekarank as wr


def test_scorers_see_the_lists_as_the_confidence_cuts_them():
    X, y = wr.read("wine").to_arrays()
    X = X[:, :2]
    ranker = wr.CascadeRanker(GaussianNB(), confidence=0.85).fit(X, y)
    lists = ranker.rank(X)
    hits = (lists == y[:, None]).any(axis=1)
    assert 0.8 < hits.mean() < 1
    assert wr.score_rankings(y, lists).accuracy[-1] == pytest.approx(100 * hits.mean())
    for scorer in (wr.k_accuracy_scorer(), wr.k_accuracy_scorer(3), wr.coverage_scorer()):
        assert scorer(ranker, X, y) == pytest.approx(hits.mean())
    worst = min(hits[y == label].mean() for label in set(y))
    assert wr.coverage_scorer(worst_class=True)(ranker, X, y) == pytest.approx(worst)
    assert wr.mean_length_scorer()(ranker, X, y) == -pd.notna(lists).sum(axis=1).mean()

    grid, scoring = {"confidence": [0.95, 0.6]}, wr.mean_length_scorer()
    assert GridSearchCV(ranker, grid, scoring=scoring).fit(X, y).best_params_["confidence"] == 0.6
    with pytest.raises(wr.InputError, match="GaussianNB gives no lists"):
        scoring(GaussianNB().fit(X, y), X, y)


@pytest.mark.parametrize("padding", [[], [None], [np.nan], [pd.NA]])
def test_an_empty_place_is_no_hit(padding):
    metrics = wr.score_rankings(list("abb"), [["a", *padding], ["a", *padding], ["a", "b"]])
    assert metrics.accuracy == pytest.approx([100 / 3, 200 / 3])
    assert metrics.precision_per_class[1].tolist() == [50, 100]
    with pytest.raises(wr.InputError, match="row 1 of rankings has no first label"):
        wr.score_rankings(["a", "b"], [["a"], padding])


@pytest.mark.parametrize(
    ("fitted", "scored"),
    [
        (["1", "2"], [1, 2]),
        ([1, 2], ["1", "2"]),
        (["1", "2"], [1.0, 2.0]),
        (["False", "True"], [False, True]),
    ],
)
def test_a_label_is_the_same_as_a_number_and_as_text(fitted, scored):
    X = [[0], [1]] * 3
    ranker = wr.CascadeRanker(GaussianNB(), 1).fit(X, fitted * 3)
    assert ranker.score(X, scored * 3) == 1
    for estimator in (ranker, GaussianNB().fit(X, fitted * 3)):
        assert wr.k_recall_scorer(1)(estimator, X, scored * 3) == 1
    assert wr.score_rankings(scored * 3, ranker.rank(X)).recall == [100]


def test_texts_that_spell_one_number_stay_apart():
    assert wr.score_rankings(["01"], [["1"]]).accuracy == [0]


def test_a_class_that_training_lacked_is_a_miss():
    X, y = [[0], [1]] * 3, list("ab") * 3
    new, actual = [[0], [1], [1]], list("abc")
    ranker, table = wr.CascadeRanker(GaussianNB()).fit(X, y), wr.Dataset.from_arrays(new, actual)
    for score in (
        lambda: ranker.score(new, actual),
        lambda: ranker.score(table),
        lambda: wr.k_accuracy_scorer()(ranker, table),
        lambda: wr.coverage_scorer()(ranker, new, actual),
        lambda: wr.k_accuracy_scorer()(GaussianNB().fit(X, y), new, actual),
    ):
        with pytest.warns(wr.WekarankWarning, match="'c'"):
            assert score() == pytest.approx(2 / 3)


def test_a_frame_of_probabilities_is_matched_by_name():
    frame = pd.DataFrame({"oak": [0.9, 0.2], "ash": [0.1, 0.8]})
    for classes in (["ash", "oak"], None):
        assert wr.score_probabilities(["oak", "ash"], frame, classes=classes).accuracy[0] == 100
    unnamed = pd.DataFrame(frame.to_numpy())
    assert wr.score_probabilities([1, 0], unnamed, classes=[1, 0]).accuracy[0] == 100
    assert wr.score_probabilities([0, 1], frame).accuracy[0] == 100


def test_a_rankers_frame_is_scored_by_its_lists_alone():
    X, y = wr.read("iris").to_arrays()
    ranker = wr.CascadeRanker(GaussianNB(), k=2).fit(X, y)
    scored = wr.score_rankings(y, ranker.rank(X, as_frame=True, probabilities=True))
    assert scored.to_dict() == wr.score_rankings(y, ranker.rank(X)).to_dict()


def test_a_classifier_without_probabilities_is_told_a_way_that_works():
    X, y = wr.read("iris").to_arrays()
    with pytest.raises(wr.InputError, match="Score CascadeRanker"):
        wr.k_accuracy_scorer(2)(SVC().fit(X, y), X, y)
    assert wr.k_accuracy_scorer(2)(wr.CascadeRanker(SVC()).fit(X, y), X, y) == 1
