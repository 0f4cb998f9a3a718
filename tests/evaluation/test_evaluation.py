import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import wekarank as wr
from tests import parity, weka_oracle
from tests.evaluation.weka_folds import wekas_folds, wekas_test_order
from tests.weka_oracle import FIVE_LEARNERS, messy_arff


def in_test_order(result, data, folds, seed=1):
    return result.ranking.lists[wekas_test_order(data, folds, seed)]


def file_of(name):
    return wr.read(name).source


@pytest.mark.parametrize(
    ("name", "learner"),
    [
        *(("iris", learner) for learner in ("J48", "NaiveBayes", "SMO", "RandomForest", "IBk5")),
        *(("glass", learner) for learner in ("J48", "NaiveBayes", "SMO", "IBk7")),
        ("car", "NaiveBayes"),
        ("car", "IBk5"),
        ("balance-scale", "J48"),
        ("soybean", "J48"),
        ("segment-challenge", "IBk5"),
    ],
)
@pytest.mark.parametrize(("rankings", "jobs"), [(True, 3), (False, 1)])
def test_thesis_protocol_equals_the_original_program(name, learner, rankings, jobs):
    record = parity.recorded(name)
    assert parity.thesis_faults(wr.read(name), record, learner, rankings=rankings, jobs=jobs) == []


@pytest.mark.parametrize(
    ("name", "learner"),
    [
        (name, learner)
        for name, learners in parity.recorded("weka-protocol").items()
        for learner in learners
        if name != "soybean" or learner == "J48"
    ],
)
def test_weka_protocol_equals_a_second_implementation(name, learner):
    expected = parity.recorded("weka-protocol")[name][learner]
    assert parity.weka_faults(name, expected, learner) == []


@pytest.mark.parametrize("learner", FIVE_LEARNERS)
@pytest.mark.parametrize("seed", [1, 2, 42])
def test_first_picks_equal_wekas_own_cross_validation(learner, seed):
    data = wr.read("glass")
    picks = in_test_order(wr.cross_validate(learner, data, 1, seed=seed), data, 10, seed)[:, 0]
    assert (
        picks.tolist() == weka_oracle.weka_picks(learner, file_of("glass"), 10, seed)[:, 1].tolist()
    )


def test_j48_on_glass_gives_wekas_familiar_figure():
    assert round(wr.cross_validate("J48", "glass").cascade.accuracy[0], 4) == 66.8224


@pytest.mark.parametrize("learner", [*FIVE_LEARNERS, "Bagging -I 3 -W IBk"])
@pytest.mark.parametrize(
    ("protocol", "sparse"), [("weka", False), ("thesis", False), ("weka", True)]
)
def test_messy_data_gives_the_lists_of_a_row_by_row_cascade(tmp_path, learner, protocol, sparse):
    path = messy_arff(tmp_path / "messy.arff", seed=len(learner), sparse=sparse)
    data = wr.read(path)
    settings = {"k": 5, "folds": 3, "protocol": protocol}
    full = wr.cross_validate(learner, data, rankings=True, **settings)
    expected = weka_oracle.plain_cross_validation(learner, path, 5, 3, protocol)
    assert in_test_order(full, data, 3).tolist() == expected

    static = wr.cross_validate(learner, data, rankings=True, mode="static", **settings)
    assert (static.rankings == full.rankings).all()
    assert wr.cross_validate(learner, data, **settings).cascade.to_dict() == full.cascade.to_dict()


def test_only_the_thesis_protocol_repeats_a_class():
    def repeats(protocol):
        result = wr.cross_validate("NaiveBayes", "car", protocol=protocol, rankings=True)
        return sum(len(set(row)) < 3 for row in result.rankings)

    assert (repeats("thesis"), repeats("weka")) == (804, 0)


def weka_percentage_correct(*options):
    evaluation = weka_oracle.J("weka.classifiers.evaluation.Evaluation")
    text = evaluation.evaluateModel(weka_oracle.classifier("J48"), [*map(str, options)])
    return float(str(text).rpartition("Correctly Classified Instances")[2].split()[1])


@pytest.mark.parametrize(("percentage", "preserve_order"), [(66, False), (25, False), (70, True)])
def test_percentage_split_equals_wekas(percentage, preserve_order):
    options = ["-t", file_of("glass"), "-s", 7, "-split-percentage", percentage]
    expected = weka_percentage_correct(*options, *["-preserve-order"] * preserve_order)
    split = {"split_percentage": percentage, "preserve_order": preserve_order}
    result = wr.evaluate("J48", "glass", seed=7, **split)
    assert result.cascade.accuracy[0] == pytest.approx(expected, abs=1e-4)


def test_test_file_equals_wekas():
    expected = weka_percentage_correct(
        "-t", file_of("segment-challenge"), "-T", file_of("segment-test")
    )
    result = wr.evaluate("J48", "segment-challenge", test="segment-test")
    assert result.cascade.accuracy[0] == pytest.approx(expected, abs=1e-4)


def test_more_folds_than_run_at_once_are_all_tested():
    data = wr.read("iris")
    picks = in_test_order(wr.cross_validate("IBk", data, 1, folds=150), data, 150)[:, 0]
    assert picks.tolist() == weka_oracle.weka_picks("IBk", file_of("iris"), 150, 1)[:, 1].tolist()


def test_metrics_alone_train_fewer_models_and_give_no_lists():
    quick, full = (wr.cross_validate("J48", "glass", rankings=flag) for flag in (False, True))
    assert quick.models_trained < full.models_trained / 1.5
    with pytest.raises(wr.InputError, match="rankings=True"):
        _ = quick.rankings


def test_a_scikit_learn_learner_is_cross_validated_on_wekas_folds():
    data, tree = wr.read("wine"), DecisionTreeClassifier(random_state=0)
    X, _ = data.to_arrays()
    hits = sum(
        (tree.fit(X[train], data.y[train]).predict(X[test]) == data.y[test]).sum()
        for train, test in wekas_folds(data, 10)
    )
    assert wr.cross_validate(tree, data).cascade.hits[0] == hits


def test_progress_only_rises_and_ends_complete():
    for mode in ("dynamic", "static"):
        seen = []
        wr.cross_validate("J48", "iris", mode=mode, progress=lambda a, b, to=seen: to.append(a / b))
        assert (np.diff(seen) > -1e-12).all()
        assert seen[-1] == pytest.approx(1)


@pytest.mark.parametrize("name", ["glass", "soybean", "nursery"])
def test_a_class_smaller_than_the_folds_is_ordinary(name, cli):
    done = cli("evaluate", name, "-W", "ZeroR")
    assert (done.code, done.err) == (0, "")
