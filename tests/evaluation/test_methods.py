import pickle

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import wekarank as wr
from tests.evaluation.weka_folds import wekas_folds, wekas_test_order
from tests.weka_oracle import messy_arff, weka_evaluation

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

SCHEMES = {"pairwise": 3, "one-vs-rest": 0}


@pytest.mark.parametrize("method", SCHEMES)
@pytest.mark.parametrize(("name", "options"), [("J48", "-M 3"), ("IBk", "-K 3"), ("SMO", "-C 2")])
def test_decompositions_equal_wekas_own_classifier(method, name, options, tmp_path):
    path = messy_arff(tmp_path / "messy.arff", 3)
    line = f"MultiClassClassifier -M {SCHEMES[method]} -W .{name} -- {options}"
    theirs = [list(each.distribution()) for each in weka_evaluation(line, path, 4).predictions()]
    result = wr.cross_validate(f"{name} {options}", path, folds=4, methods=method)
    order = wekas_test_order(wr.read(path), 4)
    assert result.probabilities[order].tolist() == theirs
    actual = [result.classes[at] if at >= 0 else None for at in result.actual[order]]
    scored = wr.score_probabilities(
        actual, theirs, classes=result.classes, sample_weight=result.weights[order]
    )
    assert result.methods[method].accuracy == pytest.approx(scored.accuracy)


@pytest.mark.parametrize("method", SCHEMES)
def test_our_decomposition_follows_wekas_scheme(method):
    data = wr.read("wine")
    train, test = data.take(np.arange(0, 178, 2)), data.take(np.arange(1, 178, 2))
    # Inside a pipeline, the same stump counts as a scikit-learn learner.
    ours, theirs = (
        wr.evaluate(stump, train, test=test, methods=method).probabilities
        for stump in (make_pipeline(wr.CascadeRanker("DecisionStump", 1)), "DecisionStump")
    )
    assert ours == pytest.approx(theirs)


def test_decompositions_of_a_scikit_learn_learner_equal_its_own():
    data = wr.read("wine")
    train, test = data.take(np.arange(0, 178, 2)), data.take(np.arange(1, 178, 2))
    result = wr.evaluate(GaussianNB(), train, test=test, methods=list(SCHEMES))
    X, new = train.to_arrays()[0], test.to_arrays()[0]
    rest = OneVsRestClassifier(GaussianNB()).fit(X, train.y).predict_proba(new)
    votes = OneVsOneClassifier(GaussianNB()).fit(X, train.y).decision_function(new).round()
    assert result.answers["one-vs-rest"].probabilities == pytest.approx(rest)
    assert result.answers["pairwise"].probabilities == pytest.approx(votes / 3)


def test_a_tied_pair_votes_as_in_weka():
    ours, theirs = (
        wr.evaluate(learner, "iris", test="iris", methods="pairwise").probabilities
        for learner in (DummyClassifier(), "ZeroR")
    )
    assert ours.tolist() == theirs.tolist() == [[0, 1 / 3, 2 / 3]] * 150


def texts_file(path, order, tag, sparse=False):
    """A class's word gives it away. No text is in two files with different tags."""
    cells = [
        (f"'{('ash', 'elm', 'oak')[at]} {tag}{row}'", "pqr"[at]) for row, at in enumerate(order)
    ]
    rows = [("{{0 {},1 {}}}" if sparse else "{},{}").format(*row) for row in cells]
    path.write_text("\n".join(["@attribute text string", "@attribute c {p,q,r}", "@data", *rows]))
    return path


@pytest.mark.parametrize("method", SCHEMES)
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(
    ("learner", "filters"), [("J48", "StringToWordVector"), ("NaiveBayesMultinomialText", None)]
)
def test_decompositions_read_the_new_rows_texts(method, sparse, learner, filters, tmp_path):
    train = texts_file(tmp_path / "train.arff", [0, 1, 2] * 6, "a", sparse)
    # There are more new texts than old ones.
    order = [2, 2, 1, 0, 1] * 6
    test = texts_file(tmp_path / "test.arff", order, "b", sparse)
    settings = {"methods": method, "filters": filters}
    for result in (
        wr.evaluate(learner, train, 1, test=test, **settings),
        wr.cross_validate(learner, test, 1, folds=3, **settings),
    ):
        assert result.methods[method].accuracy[0] == 100

    ranker = wr.CascadeRanker(learner, 1, method=method, filters=filters).fit(train)
    expected = [["pqr"[at]] for at in order]
    assert ranker.rank(test).tolist() == expected
    ranker.save(tmp_path / "model")
    assert b"oak b0" not in pickle.dumps(ranker)
    assert wr.load(tmp_path / "model").rank(test).tolist() == expected


def test_one_vs_rest_refuses_weights_for_classes_that_it_merges():
    learner = LogisticRegression(class_weight={"Iris-setosa": 5})
    with pytest.raises(wr.InputError, match="class_weight"):
        wr.cross_validate(learner, "iris", methods="one-vs-rest")


@pytest.mark.parametrize("learner", ["J48", "IBk -K 2"])
def test_prior_equals_sorting_each_row(learner, tmp_path):
    data = wr.read(messy_arff(tmp_path / "messy.arff", 5))
    result = wr.cross_validate(learner, data, 5, folds=3, methods="prior")
    changed = 0
    for train, test in wekas_folds(data, 3):
        weight = [data.weights[train][data.y[train] == at].sum() for at in range(5)]
        for row in test:
            chances = result.probabilities[row]
            expected = sorted(range(5), key=lambda at: (-chances[at], -weight[at], at))
            assert result.rankings[row].tolist() == [data.classes[at] for at in expected]
            changed += expected != sorted(range(5), key=lambda at: -chances[at])
    assert changed


def test_only_what_is_asked_for_is_run_and_the_first_model_is_shared():
    def run(*methods):
        return wr.cross_validate("J48", "glass", folds=3, methods=methods or None)

    default, with_prior, shallow = (
        run(),
        run("prior", "cascade", "benchmark"),
        run("prior", "benchmark"),
    )
    assert with_prior.models_trained == default.models_trained > shallow.models_trained == 3
    assert list(with_prior.methods) == ["benchmark", "cascade", "prior"]
    assert shallow.benchmark.accuracy == default.benchmark.accuracy
    assert shallow.to_dict()["cascade"] is None
    with pytest.raises(wr.InputError, match="not evaluated"):
        _ = shallow.cascade


@pytest.mark.parametrize(("methods", "message"), [("piror", "mean 'prior'"), ([], "is empty")])
def test_unknown_methods_are_refused(methods, message):
    with pytest.raises(wr.InputError, match=message):
        wr.cross_validate("J48", "iris", methods=methods)


def test_mean_reciprocal_rank_is_cut_at_each_level():
    lists = [["a", "b", "c"]] * 4
    assert wr.score_rankings(list("abcd"), lists).mrr == pytest.approx([1 / 4, 1.5 / 4, 11 / 24])
    assert wr.score_probabilities([0], [[0.4, 0.4, 0.2]]).mrr == [0.5, 0.75, 0.75]


def test_a_class_that_training_lacks_is_a_miss_for_every_method():
    frame = wr.read("iris").to_frame().astype({"class": object})
    methods = ["benchmark", "cascade", "prior", *SCHEMES]
    result = wr.evaluate("J48", frame[:100], test=frame, methods=methods, rankings=True)
    assert list(result.methods) == methods
    for metrics in result.methods.values():
        assert metrics.accuracy == pytest.approx([200 / 3] * 2)
        assert metrics.recall == pytest.approx([200 / 3] * 2)
    assert result.classes[result.actual[-1]] == "Iris-virginica"
    assert (result.summary.correct, result.summary.total) == (100, 150)


def declaring(n_classes, n_with_rows):
    labels = wr.Attribute.nominal("class", [f"c{at}" for at in range(n_classes)])
    y = np.tile(np.arange(n_with_rows), 2)
    return wr.Dataset(np.column_stack([y, y]).astype(float), [wr.Attribute("x"), labels], 1)


@pytest.mark.parametrize("command", [["evaluate"], ["plan"], ["train", "-d", "m"]])
def test_too_many_pairs_are_refused_before_the_learner_is_looked_up(cli, command):
    wr.write(declaring(500, 500), "many.arff")
    outcome = cli(*command, "many.arff", "--method", "pairwise", "-W", "NoSuchLearner")
    assert outcome.code == 2
    assert "124,750 models" in outcome.err
    assert "--method prior" in outcome.err


def test_the_limit_counts_the_pairs_that_weka_trains(cli):
    wr.CascadeRanker("ZeroR", method="pairwise").fit(declaring(6, 3)).save("m")
    assert cli("info", "m", "--show").out.count("ZeroR predicts") == 15 - 3
    with pytest.raises(wr.InputError, match=f"{124_750 - 300 * 299 // 2:,} models.*'prior'"):
        wr.CascadeRanker("ZeroR", method="pairwise").fit(declaring(500, 200))
    # Only the learner is at fault in the largest that is allowed.
    with pytest.raises(wr.InputError, match="NoSuchLearner"):
        wr.CascadeRanker("NoSuchLearner", method="pairwise").fit(declaring(316, 316))
