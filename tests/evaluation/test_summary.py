from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import wekarank as wr
from tests.weka_oracle import FIVE_LEARNERS, J, instances, messy_arff, weka_evaluation

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

FIGURES = {
    "correct": "correct",
    "incorrect": "incorrect",
    "unclassified": "unclassified",
    "total": "numInstances",
    "kappa": "kappa",
    "mean_absolute_error": "meanAbsoluteError",
    "root_mean_squared_error": "rootMeanSquaredError",
    "relative_absolute_error": "relativeAbsoluteError",
    "root_relative_squared_error": "rootRelativeSquaredError",
    "total_cost": "totalCost",
    "average_cost": "avgCost",
}
BY_CLASS = {
    "tp_rate": ("truePositiveRate", "weightedTruePositiveRate"),
    "fp_rate": ("falsePositiveRate", "weightedFalsePositiveRate"),
    "precision": ("precision", "weightedPrecision"),
    "recall": ("recall", "weightedRecall"),
    "f_measure": ("fMeasure", "weightedFMeasure"),
    "mcc": ("matthewsCorrelationCoefficient", "weightedMatthewsCorrelation"),
    "roc_area": ("areaUnderROC", "weightedAreaUnderROC"),
    "prc_area": ("areaUnderPRC", "weightedAreaUnderPRC"),
}


def cost_file(folder, size):
    costs = np.random.default_rng(size).integers(1, 9, (size, size)) * (1 - np.eye(size))
    rows = "\n".join("\t".join(map(str, row)) for row in costs)
    (folder / "c.cost").write_text(f"% Rows\tColumns\n{size}\t{size}\n% Matrix elements\n{rows}\n")
    return folder / "c.cost"


def assert_equal(summary, theirs):
    def close(expected):
        return pytest.approx(expected, rel=0, abs=1e-9, nan_ok=True)

    found = summary.to_dict()
    for name, method in FIGURES.items():
        assert found[name] == close(getattr(theirs, method)()), name
    for name, (method, weighted) in BY_CLASS.items():
        expected = list(map(getattr(theirs, method), range(len(summary.classes))))
        assert found["by_class"][name] == close(expected), name
        assert summary.weighted[name] == close(getattr(theirs, weighted)()), name
    assert summary.confusion == close(np.array(theirs.confusionMatrix()))


@pytest.mark.parametrize("source", ["messy", "glass"])
@pytest.mark.parametrize("learner", [*FIVE_LEARNERS, "ZeroR"])
def test_every_figure_equals_wekas(learner, source, tmp_path):
    path = messy_arff(tmp_path / "m.arff", 2) if source == "messy" else wr.read(source).source
    costs = cost_file(tmp_path, len(wr.read(path).classes))
    result = wr.cross_validate(learner, path, 1, folds=4, costs=costs)
    assert_equal(result.summary, weka_evaluation(learner, path, 4, cost_file=costs))


@pytest.mark.parametrize("seed", range(8))
def test_unclassified_rows_ties_and_weights_of_zero_count_as_in_weka(seed, tmp_path):
    path, costs = messy_arff(tmp_path / "m.arff", seed, rows=25), cost_file(tmp_path, 5)
    random, rows = np.random.default_rng(seed), instances(path)
    votes = random.integers(0, 3, (25, 5)) * (random.random((25, 1)) < 0.8)
    probabilities = votes / np.maximum(1, votes.sum(axis=1, keepdims=True))
    weights = random.choice([0, 0.5, 1, 2], 25)
    matrix = J("weka.classifiers.CostMatrix")(J("java.io.FileReader")(str(costs)))
    theirs = J("weka.classifiers.evaluation.Evaluation")(rows, matrix)
    for row, chances, weight in zip(rows, probabilities, weights, strict=True):
        row.setWeight(weight)
        theirs.evaluateModelOnceAndRecordPrediction(chances.tolist(), row)
    summary = wr.evaluate("ZeroR", path, test=path, costs=costs).summary
    assert_equal(replace(summary, probabilities=probabilities, weights=weights), theirs)


def cost_matrix(costs, classes):
    data = wr.Dataset.from_arrays([[0], [1]], pd.Categorical(classes, classes))
    result = wr.evaluate(DummyClassifier(), data, test=data, costs=costs)
    return tuple(map(tuple, result.summary.costs.tolist()))


@pytest.mark.parametrize(
    "text",
    [
        "2 2\n0 5\n1 0\n",
        "\ufeff% Rows\tColumns\r\n2\t2\r\n% Matrix elements\r\n0.0\t5.0\t\r\n1.0\t0.0\t\r\n\r\n",
        "[0 5; 1 0]",
        "% the old layout\n0 1 5\n",
    ],
)
def test_each_layout_of_a_cost_file(text, tmp_path):
    (tmp_path / "c").write_bytes(text.encode())
    assert cost_matrix(tmp_path / "c", ["a", "b"]) == ((0, 5), (1, 0))


def test_a_frame_of_costs_is_matched_by_name():
    frame = pd.DataFrame([[0, 1], [5, 0]], index=["b", "a"], columns=["b", "a"])
    assert cost_matrix(frame, ["a", "b"]) == ((0, 5), (1, 0))
    numbered = frame.set_axis([7, 3]).set_axis([7, 3], axis=1)
    assert cost_matrix(numbered, ["3", "7"]) == ((0, 5), (1, 0))
    assert cost_matrix(frame.reset_index(drop=True), ["a", "b"]) == ((1, 0), (0, 5))
    with pytest.raises(wr.InputError, match="lacks 'B'"):
        cost_matrix(frame, ["a", "B"])


def test_a_summary_shows_itself_in_a_notebook():
    from matplotlib.figure import Figure

    summary = wr.cross_validate("J48", "iris", k=1).summary
    assert "Kappa statistic" in summary._repr_html_()
    assert summary.to_frame().recall.tolist() == [0.98, 0.94, 0.96]
    drawn = summary.plot(Figure().subplots()).images[0].get_array()
    assert drawn.tolist() == [[49, 1, 0], [0, 47, 3], [0, 2, 48]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 2\n0 5\n1 0\n", "is 2 × 2, but there are 3 classes"),
        ("3 3\n0 1 1\n1 0 1\n", "line 1: .* 2 rows follow"),
        ("3 3\n0 1 1\n1 0\n1 1 0\n", "all of one length"),
        ("0 1 2\n1 0 2\n1 1 0\n", "Put the line 3 3 above"),
        ("0 1 2\n1 0 2\n2 1 0\n", "Put the line 3 3 above"),
        ("3 3\n0 1,5 1\n1 0 1\n1 1 0\n", "line 2: '1,5' is not a number"),
        ("3 3\n0 nan 1\n1 0 1\n1 1 0\n", "finite"),
        ("", "no costs"),
    ],
)
def test_a_bad_cost_file_is_refused_before_the_learner_is_even_looked_up(text, message, tmp_path):
    (tmp_path / "c.cost").write_text(text)
    with pytest.raises(wr.InputError, match=f"c.cost.*{message}"):
        wr.cross_validate("NoSuchLearner", "iris", costs=tmp_path / "c.cost")


def test_means_over_a_handful_of_rows_are_undefined_where_wekas_are():
    random = np.random.default_rng(0)
    attributes = wr.Attribute("x"), wr.Attribute.nominal("class", "abc")
    train = wr.Dataset([[0, 0], [1, 1], [2, 2], [1, 0], [2, 1]], attributes, 1)
    model = J("weka.classifiers.bayes.NaiveBayes")()
    model.buildClassifier(wr.to_instances(train).jobject)
    undefined = 0
    for size in random.integers(1, 6, size=40):
        weights = [1, *random.integers(3, size=size - 1)]
        test = wr.Dataset(random.integers(3, size=(size, 2)), attributes, 1, weights)
        theirs = J("weka.classifiers.evaluation.Evaluation")(wr.to_instances(train).jobject)
        theirs.evaluateModel(model, wr.to_instances(test).jobject)
        ours = wr.evaluate("NaiveBayes", train, test=test).summary.weighted
        for name, (_, method) in BY_CLASS.items():
            np.testing.assert_allclose(ours[name], getattr(theirs, method)(), atol=1e-9)
        undefined += np.isnan(ours["roc_area"])
    assert 5 < undefined < 35
