from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from wekarank.bridge.jvm import java_class
from wekarank.data.attribute import Attribute
from wekarank.data.bundled import locate
from wekarank.data.io.reading import read
from wekarank.evaluation.panel import cross_validated_responses
from wekarank.evaluation.validation import cross_validate
from wekarank.irt import estimate
from wekarank.irt.panel_responses import _votes, mislabel_scores
from wekarank.irt.report import irt_report
from wekarank.render.text import render_text
from wekarank.support.errors import InputError, WekarankNote


def wekas_own_count(learner, name, folds, seed):
    source = java_class("weka.core.converters.ConverterUtils$DataSource")
    rows = source.read(str(locate(name)))
    rows.setClassIndex(rows.numAttributes() - 1)
    evaluation = java_class("weka.classifiers.Evaluation")(rows)
    classifier = java_class(f"weka.classifiers.{learner}")()
    evaluation.crossValidateModel(classifier, rows, folds, java_class("java.util.Random")(seed))
    return evaluation.correct()


@pytest.mark.parametrize("jobs", [1, 2])
def test_totals_are_those_of_wekas_cross_validation(jobs):
    learners = ["trees.J48", "trees.RandomTree", "lazy.IBk"]
    responses = cross_validated_responses(
        "glass", learners, folds=20, seed=3, references=False, jobs=jobs
    )
    expected = [wekas_own_count(learner, "glass", 20, 3) for learner in learners]
    assert responses.correct.sum(axis=1).tolist() == expected


def test_answers_are_in_file_order():
    responses = cross_validated_responses("iris", ["J48", "ZeroR"])
    # ZeroR breaks its tie for the first class, which fills the first 50 rows.
    assert responses.correct[1].tolist() == [True] * 50 + [False] * 100
    assert responses.is_reference.tolist() == [False] * 2 + [True] * 7


def test_scikit_learn_classifiers_and_explorer_lines_may_join():
    line = "weka.classifiers.trees.J48 -C 0.25 -M 2"
    responses = cross_validated_responses("iris", [line, GaussianNB()], references=False)
    assert responses.respondents == ("J48 -C 0.25 -M 2", "GaussianNB()")
    alone = cross_validate(GaussianNB(), "iris").benchmark.accuracy[0]
    assert 100 * responses.correct[1].mean() == pytest.approx(alone)


def test_most_flipped_labels_are_found_with_their_true_class():
    wine = read("wine")
    flipped = np.random.default_rng(4).choice(len(wine), 9, replace=False)
    values = wine.values.copy()
    values[flipped, -1] = (values[flipped, -1] + 1) % 3
    responses = cross_validated_responses(replace(wine, values=values), folds=5)
    suspects = estimate(responses).suspects
    found = np.intersect1d(suspects, flipped)
    assert len(found) >= 7
    assert len(found) >= 0.7 * len(suspects)
    assert [responses.votes[row] for row in found] == [wine.classes[wine.y[row]] for row in found]


def test_a_rare_class_that_no_learner_finds_is_not_called_mislabelled():
    iris = read("iris")
    values = iris.values.copy()
    values[4::30, -1], values[0, -1] = 3, 2
    target = Attribute.nominal("class", [*iris.classes, "rare"])
    data = replace(iris, values=values, attributes=(*iris.attributes[:4], target))
    fit = estimate(cross_validated_responses(data, ["J48", "NaiveBayes", "IBk -K 5", "SMO"]))
    assert not fit.responses.correct[:4, 4::30].any()
    assert fit.suspects[0] == 0
    assert not (data.y[fit.suspects] == 3).any()
    assert "no row of 1 class: 'rare'" in render_text(irt_report(fit))


def test_scores_go_by_the_learners_that_know_and_not_by_the_majority():
    random = np.random.default_rng(1)
    truth = np.arange(300) % 3
    y = np.where(np.arange(300) < 15, (truth + 1) % 3, truth)
    guessers = [np.eye(3)[random.integers(3, size=300)] for _ in range(5)]
    scores = mislabel_scores(np.array([np.eye(3)[truth], *guessers]), y)
    assert scores[:15].min() > 0.5 > scores[15:].max()
    assert mislabel_scores(np.array(guessers), y).max() < 0.5


def test_rows_keep_their_numbers_when_some_have_no_class():
    iris = read("iris")
    values = iris.values.copy()
    values[[0, 2], -1] = np.nan
    with pytest.warns(WekarankNote, match="left out 2 rows"):
        responses = cross_validated_responses(replace(iris, values=values), ["J48", "OneR"])
    assert responses.items[:3] == ("2", "4", "5")
    assert list(Counter(responses.labels).values()) == [48, 50, 50]


def test_votes_pass_over_learners_that_gave_no_class():
    picks = np.array([[2, -1, -1, 1], [2, -1, -1, 0], [0, 1, -1, 2]])
    assert _votes(picks, "abc") == ("c", "b", None, "a")


@pytest.mark.parametrize(
    ("learners", "message"),
    [
        (["J48"], "single respondent"),
        ("J48", "single respondent"),
        (["J48", "trees.J48 -C 0.25"], "the same learner"),
    ],
)
def test_a_panel_needs_two_different_learners(learners, message):
    with pytest.raises(InputError, match=message):
        cross_validated_responses("iris", learners)
