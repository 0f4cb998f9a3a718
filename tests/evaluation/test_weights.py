"""Rows count by their weights, and weights too small to learn from are scaled."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import wekarank as wr
from tests.weka_oracle import messy_arff, weka_evaluation

SCALED = "scaled the rows' weights from a mean of"


def weighted(name, weights):
    data = wr.read(name)
    return replace(data, weights=np.resize(weights, data.n_rows))


def test_top_1_is_wekas_weighted_figure(tmp_path):
    path = messy_arff(tmp_path / "messy.arff", 2)
    result, theirs = wr.cross_validate("NaiveBayes", path), weka_evaluation("NaiveBayes", path, 10)
    for metrics in result.methods.values():
        assert metrics.accuracy[0] == pytest.approx(theirs.pctCorrect())
        assert metrics.total == pytest.approx(theirs.numInstances())
        np.testing.assert_allclose(metrics.confusion[0], np.array(theirs.confusionMatrix()))
    assert result.cascade.n_rows == result.rows_scored


def test_rank_and_the_scorers_weigh_new_rows(tmp_path, cli):
    new = weighted("iris", [97] * 50 + [1] * 50 + [2] * 50)
    ranker = wr.CascadeRanker("ZeroR", 2).fit(wr.read("iris"))
    ranker.save(tmp_path / "m.model")
    wr.write(new, tmp_path / "new.arff")
    ranked = cli("rank", "-l", tmp_path / "m.model", "-T", tmp_path / "new.arff", "--json").json
    assert ranked["cascade"]["accuracy"] == pytest.approx([97, 98])
    assert (ranker.score(new), wr.k_accuracy_scorer(2)(ranker, new)) == pytest.approx((0.97, 0.98))
    given = wr.k_accuracy_scorer(1)(ranker, wr.read("iris"), sample_weight=new.weights)
    assert given == pytest.approx(0.97)
    assert (ranked["coverage"] / 100, wr.coverage_scorer()(ranker, new)) == pytest.approx(
        [2 / 3] * 2
    )


def test_a_plans_coverage_and_bounds_count_each_row_once():
    found = wr.plan("ZeroR", weighted("iris", [97] * 50 + [1] * 50 + [2] * 50), halves=0)
    plain = wr.plan("ZeroR", "iris", halves=0)
    assert found.cascade.hit_rate == pytest.approx([100 / 3, 200 / 3, 100])
    assert found.cascade.lower_bound == plain.cascade.lower_bound


def test_a_class_without_rows_makes_no_difference(tmp_path):
    wr.read("glass").to_frame().to_csv(tmp_path / "glass.csv", index=False)
    for data in ("glass", tmp_path / "glass.csv"):
        assert wr.cross_validate("J48", data, k=6).cascade.recall[-1] == pytest.approx(100)
    theirs = wr.cross_validate("J48", "glass", k=6, protocol="thesis")
    assert theirs.cascade.recall[-1] == pytest.approx(600 / 7)


@pytest.mark.parametrize("learner", ["J48", LogisticRegression(max_iter=500)], ids=["Weka", "own"])
@pytest.mark.parametrize("usual", [[1.0], [0.5, 1.5], [0.0, 1.0]])
def test_tiny_weights_give_the_figures_of_a_mean_of_one(learner, usual):
    with pytest.warns(wr.WekarankWarning, match=SCALED):
        tiny = wr.cross_validate(learner, weighted("iris", np.divide(usual, 128)), k=2, folds=3)
    expected = wr.cross_validate(learner, weighted("iris", usual), k=2, folds=3)
    assert tiny.cascade.accuracy == expected.cascade.accuracy
    np.testing.assert_equal(tiny.summary.to_dict(), expected.summary.to_dict())
    assert tiny.cascade.accuracy[0] > 90


@pytest.mark.parametrize("weights", [[0.5], [0, 0, 0, 0, 1]])
def test_ordinary_weights_stay_as_they_are(weights):
    data = weighted("iris", weights)
    with warnings.catch_warnings(action="error"):
        assert wr.cross_validate("J48", data).weights.tolist() == data.weights.tolist()


def test_the_thesis_protocol_keeps_tiny_weights():
    result = wr.cross_validate("J48", weighted("iris", [1 / 150]), protocol="thesis")
    assert result.cascade.accuracy[0] == pytest.approx(100 / 3)


def test_weights_that_are_all_zero_stop():
    for work in (wr.CascadeRanker().fit, lambda data: wr.cross_validate("J48", data)):
        with pytest.raises(wr.InputError, match="every row's weight is zero"):
            work(weighted("iris", [0]))


@pytest.mark.filterwarnings(f"ignore:.*{SCALED}")
@pytest.mark.parametrize("settings", [{}, {"confidence": 0.8, "calibration": "cv"}])
def test_a_kept_model_goes_on_scaling_and_an_update_scales_old_and_new_alike(tmp_path, settings):
    glass, tiny = wr.read("glass"), weighted("glass", [1 / 214])
    first, rest = np.arange(0, 214, 2), np.arange(1, 214, 2)
    expected, ranker = (
        wr.CascadeRanker(**settings).fit(each.take(first)) for each in (glass, tiny)
    )
    ranker.save(tmp_path / "m.model", data=True)
    for kept in (pickle.loads(pickle.dumps(ranker)), wr.load(tmp_path / "m.model")):
        assert kept.rank(glass, k=5).tolist() == expected.rank(glass, k=5).tolist()
    kept.update(tiny.take(rest))
    expected.update(glass.take(rest))
    assert kept.rank(glass).tolist() == expected.rank(glass).tolist()


@pytest.mark.filterwarnings(f"ignore:.*{SCALED}")
def test_a_plan_scales_them_too():
    tiny, plain = (wr.plan("J48", weighted("iris", [each]), halves=2) for each in (1 / 150, 1))
    assert tiny.to_dict()["choices"] == plain.to_dict()["choices"]


def test_test_rows_that_all_weigh_nothing_get_no_figure(tmp_path, cli):
    nothing, ranker = weighted("iris", [0]), wr.CascadeRanker().fit(wr.read("iris"))
    for score in (
        ranker.score,
        lambda rows: wr.k_accuracy_scorer(1)(ranker, rows),
        lambda rows: wr.evaluate("J48", "iris", test=rows),
    ):
        with pytest.raises(wr.InputError, match="every scored row's weight is zero"):
            score(nothing)
    ranker.save(tmp_path / "m.model")
    wr.write(nothing, tmp_path / "new.arff")
    command = "rank", "-l", tmp_path / "m.model", "-T", tmp_path / "new.arff"
    found = cli(*command, "--json").json
    assert (len(found["rankings"]), found["cascade"]) == (150, None)
    assert "Summary" not in cli(*command, "-o", tmp_path / "lists.csv").out


def test_a_search_with_several_scorers_hands_them_the_weights():
    X, y = wr.read("iris").to_arrays()
    scoring, weights = {"top": wr.k_accuracy_scorer(1)}, np.repeat([8, 1, 1], 50)
    search = GridSearchCV(wr.CascadeRanker("ZeroR"), {"k": [2]}, scoring=scoring, refit="top")
    assert search.fit(X, y, sample_weight=weights).best_score_ == pytest.approx(0.8)


def test_a_reduction_does_not_spend_its_picks_on_rows_that_weigh_nothing():
    masked = weighted("glass", [0, 0, 1])
    results = [
        wr.evaluate("J48", train, test="glass", reduce="select rows=20")
        for train in (masked, masked.take(masked.weights > 0))
    ]
    assert results[0].probabilities.tolist() == results[1].probabilities.tolist()
