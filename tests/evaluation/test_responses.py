from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from tests.learners import Told
from tests.weka_oracle import weka_evaluation


@pytest.mark.parametrize("jobs", [1, 2])
def test_totals_are_those_of_wekas_cross_validation(jobs):
    learners = ["trees.J48", "trees.RandomTree", "lazy.IBk"]
    responses = wr.cross_validated_responses(
        "glass", learners, folds=20, seed=3, references=False, jobs=jobs
    )
    path, names = wr.read("glass").source, ["J48", "RandomTree", "IBk"]
    expected = [weka_evaluation(name, path, 20, 3).correct() for name in names]
    assert responses.correct.sum(axis=1).tolist() == expected


def test_answers_are_in_file_order():
    responses = wr.cross_validated_responses("iris", ["J48", "ZeroR"])
    # ZeroR breaks its tie for the first class, which fills the first 50 rows.
    assert responses.correct[1].tolist() == [True] * 50 + [False] * 100
    assert responses.is_reference.tolist() == [False] * 2 + [True] * 7


def test_scikit_learn_classifiers_and_explorer_lines_may_join():
    line = "weka.classifiers.trees.J48 -C 0.25 -M 2"
    responses = wr.cross_validated_responses("iris", [line, GaussianNB()], references=False)
    assert responses.respondents == ("J48 -C 0.25 -M 2", "GaussianNB()")
    alone = wr.cross_validate(GaussianNB(), "iris").benchmark.accuracy[0]
    assert 100 * responses.correct[1].mean() == pytest.approx(alone)


def test_most_flipped_labels_are_found_with_their_true_class():
    wine = wr.read("wine")
    flipped = np.random.default_rng(4).choice(len(wine), 9, replace=False)
    values = wine.values.copy()
    values[flipped, -1] = (values[flipped, -1] + 1) % 3
    responses = wr.cross_validated_responses(replace(wine, values=values), folds=5)
    suspects = wr.irt.estimate(responses).suspects
    found = np.intersect1d(suspects, flipped)
    assert len(found) >= 7
    assert len(found) >= 0.7 * len(suspects)
    assert [responses.votes[row] for row in found] == [wine.classes[wine.y[row]] for row in found]


def test_a_rare_class_that_no_learner_finds_is_not_called_mislabelled(cli):
    iris = wr.read("iris")
    values = iris.values.copy()
    values[4::30, -1], values[0, -1] = 3, 2
    target = wr.Attribute.nominal("class", [*iris.classes, "rare"])
    data = replace(iris, values=values, attributes=(*iris.attributes[:4], target))
    fit = wr.irt.estimate(
        wr.cross_validated_responses(data, ["J48", "NaiveBayes", "IBk -K 5", "SMO"])
    )
    assert not fit.responses.correct[:4, 4::30].any()
    assert fit.suspects[0] == 0
    assert not (data.y[fit.suspects] == 3).any()
    wr.write(data, "rare.arff")
    printed = cli(
        "irt", "rare.arff", "-W", "J48", "-W", "NaiveBayes", "-W", "IBk -K 5", "-W", "SMO"
    )
    assert "no row of 1 class: 'rare'" in printed.out


def mislabel_scores(probabilities, y):
    """Of a panel whose learners give these probabilities of three classes."""
    data = wr.Dataset.from_arrays(np.hstack(probabilities), y)
    panel = [Told(3 * at) for at in range(len(probabilities))]
    return wr.cross_validated_responses(data, panel, folds=2).mislabel_scores


def test_scores_go_by_the_learners_that_know_and_not_by_the_majority():
    random = np.random.default_rng(1)
    truth = np.arange(300) % 3
    y = np.where(np.arange(300) < 15, (truth + 1) % 3, truth)
    guessers = [np.eye(3)[random.integers(3, size=300)] for _ in range(5)]
    scores = mislabel_scores([np.eye(3)[truth], *guessers], y)
    assert scores[:15].min() > 0.5 > scores[15:].max()
    assert mislabel_scores(guessers, y).max() < 0.5


def test_rows_keep_their_numbers_when_some_have_no_class(cli):
    iris = wr.read("iris")
    values = iris.values.copy()
    values[[0, 2], -1] = np.nan
    with pytest.warns(wr.WekarankWarning, match="left out 2 rows"):
        responses = wr.cross_validated_responses(replace(iris, values=values), ["J48", "OneR"])
    assert responses.items[:3] == ("2", "4", "5")
    assert list(Counter(responses.labels).values()) == [48, 50, 50]
    wr.write(replace(iris, values=values), "gaps.arff")
    assert "Note: left out 2 rows" in cli("irt", "gaps.arff", "-W", "J48", "-W", "OneR").err


class Silent(Told):
    """Gives no class to a row whose probabilities are all 0."""

    def predict_proba(self, X):
        return X[:, self.start : self.start + 3]


def test_votes_pass_over_learners_that_gave_no_class():
    picks = np.array([[2, -1, -1, 1], [2, -1, -1, 0], [0, 1, -1, 2]])
    rows = np.hstack(picks[:, :, None] == np.arange(3)).astype(float)
    data = wr.Dataset.from_arrays(np.tile(rows, (3, 1)), np.arange(12) % 3)
    responses = wr.cross_validated_responses(data, [Silent(0), Silent(3), Silent(6)], folds=2)
    assert responses.votes == ("2", "1", None, "0") * 3


@pytest.mark.parametrize(
    ("learners", "message"),
    [
        (["J48"], "single respondent"),
        ("J48", "single respondent"),
        (["J48", "trees.J48 -C 0.25"], "the same learner"),
    ],
)
def test_a_panel_needs_two_different_learners(learners, message):
    with pytest.raises(wr.InputError, match=message):
        wr.cross_validated_responses("iris", learners)
