import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import top_k_accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import wekarank as wr
from tests import weka_oracle
from tests.helpers import run_python
from tests.weka_oracle import FIVE_LEARNERS, messy_arff

#: Why, in Weka, weighting rows is not the same as repeating or removing them.
WEIGHTS_ARE_NOT_COPIES = {
    "NaiveBayes": "it rounds numbers to a precision taken from all rows, even those of weight 0",
    "IBk": "a neighbour fills one of the K places, whatever its weight",
    "RandomForest -I 3": "each bag is a random draw, as large as the number of rows",
}


def expected_failures(ranker):
    reason = WEIGHTS_ARE_NOT_COPIES.get(str(ranker.learner))
    kinds = ("dense", "sparse") if reason else ()
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(
    [
        wr.CascadeRanker(learner)
        for learner in (
            "J48",
            "SMO",
            *WEIGHTS_ARE_NOT_COPIES,
            DecisionTreeClassifier(random_state=0),
        )
    ],
    expected_failed_checks=expected_failures,
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_scikit_learns_contract(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def glass():
    data = wr.read("glass")
    return data.take(range(0, 214, 2)), data.take(range(1, 214, 2))


@pytest.mark.parametrize("learner", FIVE_LEARNERS)
def test_lists_equal_a_row_by_row_cascade(tmp_path, learner):
    train, test = (messy_arff(tmp_path / f"{seed}.arff", seed) for seed in (1, 2))
    plain = weka_oracle.PlainCascade(learner, weka_oracle.instances(train), "weka")
    expected = [plain.rank(row, 4, as_trained=True) for row in weka_oracle.instances(test)]
    ranker = wr.CascadeRanker(learner, 4).fit(wr.read(train))
    assert (ranker.rank(wr.read(test)) == np.array(wr.read(train).classes)[expected]).all()


@pytest.mark.filterwarnings("ignore:.*moved well outside")
def test_no_way_of_keeping_models_changes_a_list(cli, tmp_path, glass):
    train, test = glass
    wr.write(test, tmp_path / "test.arff")
    expected = []
    for number, learner in enumerate(FIVE_LEARNERS):
        dynamic = wr.CascadeRanker(learner).fit(train)
        expected.append(dynamic.rank(test).tolist())
        static = wr.CascadeRanker(learner, mode="static", n_jobs=1).fit(train)
        capped = wr.CascadeRanker(learner, max_models=2).fit(train)
        for ranker in (dynamic, static, capped, pickle.loads(pickle.dumps(dynamic))):
            # Rows far outside the training range would leave their mark on IBk.
            ranker.rank(test.to_arrays()[0] * 50)
            assert ranker.rank(test).tolist() == ranker.rank(test).tolist() == expected[-1]
        capped.save("capped", data=True)
        assert len(cli("info", "capped", "--json").json["models"]) == 2
        dynamic.save(tmp_path / f"dynamic{number}", data=True)
        static.save(tmp_path / f"static{number}")

    code = (
        "import wekarank as wr\nfor mode in ('dynamic', 'static'):"
        " print([wr.load(mode + str(n)).rank('test.arff').tolist() for n in range(5)])"
    )
    assert run_python("-c", code, cwd=tmp_path).out == f"{expected}\n" * 2


@pytest.mark.parametrize("learner", ["SMO", "IBk"])
def test_several_threads_may_share_a_ranker(glass, learner):
    train, test = glass
    expected = wr.CascadeRanker(learner).fit(train).rank(test)
    shared = wr.CascadeRanker(learner, max_models=5).fit(train)
    with ThreadPoolExecutor(6) as pool:
        assert all((lists == expected).all() for lists in pool.map(shared.rank, [test] * 12))


def test_frames_with_categories_missing_values_and_weights_equal_the_dataset(tmp_path):
    data = wr.read(messy_arff(tmp_path / "messy.arff", 3))
    frame = data.to_frame()[data.y >= 0]
    data = wr.Dataset.from_frame(frame.astype({"class": str}), weights=data.weights[data.y >= 0])
    X, y = frame.drop(columns="class"), frame["class"]
    ranker = wr.CascadeRanker("NaiveBayes").fit(X, y, sample_weight=data.weights)
    reference = wr.CascadeRanker("NaiveBayes").fit(data)
    shuffled = X[["c", "b", "a"]].assign(c=X["c"].astype(object), extra=1)
    order = [list(reference.classes_).index(label) for label in ranker.classes_]
    np.testing.assert_allclose(
        ranker.predict_proba(shuffled), reference.predict_proba(data)[:, order]
    )
    assert (ranker.rank(shuffled) == reference.rank(data)).all()
    assert ranker.score(X, y, data.weights) == reference.score(data) > 0.5


def test_labels_keep_their_type_through_a_file(tmp_path, glass):
    X, y = sparse.csr_array(glass[0].to_arrays()[0]), glass[0].y * 10
    ranker = wr.CascadeRanker().fit(X, y)
    ranker.save(tmp_path / "m")
    loaded = wr.load(tmp_path / "m")
    assert loaded.classes_.tolist() == [0, 10, 20, 40, 50, 60]
    assert (loaded.rank(X) == ranker.rank(X)).all()
    assert loaded.get_params() == ranker.get_params()


def test_a_grid_search_over_a_pipeline_in_two_processes():
    X, y = wr.read("wine").to_arrays()
    pipeline = make_pipeline(StandardScaler(), wr.CascadeRanker(k=2))
    grid = {"cascaderanker__learner": ["ZeroR", "IBk -K 5"]}
    search = GridSearchCV(pipeline, grid, scoring=wr.k_accuracy_scorer(), cv=3, n_jobs=2).fit(X, y)
    assert search.best_params_ == {"cascaderanker__learner": "IBk -K 5"}
    serial = cross_val_score(
        clone(search.best_estimator_), X, y, scoring=wr.k_accuracy_scorer(2), cv=3
    )
    assert search.best_score_ == pytest.approx(serial.mean())
    assert wr.k_recall_scorer()(search, X, y) == 1


def test_scorers_give_the_metrics_as_shares(glass):
    train, test = glass
    ranker = wr.CascadeRanker().fit(train)
    metrics = wr.evaluate("J48", train, test=test).cascade
    assert 100 * wr.k_accuracy_scorer(2)(ranker, test) == pytest.approx(metrics.accuracy[1])
    assert 100 * wr.k_precision_scorer()(ranker, test) == pytest.approx(metrics.precision[2])
    weighted = wr.k_recall_scorer(1, average="weighted")
    assert 100 * weighted(ranker, test) == pytest.approx(metrics.recall_weighted[0])

    X, y = wr.read("wine").to_arrays()
    plain = GaussianNB().fit(X[:, :2], y)
    expected = top_k_accuracy_score(y, plain.predict_proba(X[:, :2]), k=2)
    assert wr.k_accuracy_scorer(2)(plain, X[:, :2], y) == pytest.approx(expected)


def test_a_scikit_learn_learner_retrains_without_the_first_pick(glass):
    (X, y), (new, _) = (part.to_arrays() for part in glass)
    firsts = GaussianNB().fit(X, y).predict(new)
    seconds = [
        GaussianNB().fit(X[y != first], y[y != first]).predict([row])[0]
        for first, row in zip(firsts, new, strict=True)
    ]
    lists = wr.CascadeRanker(GaussianNB(), 2).fit(X, y).rank(new)
    assert lists.T.tolist() == [firsts.tolist(), seconds]


def test_a_scikit_learn_learner_needs_no_java_and_a_flat_one_no_skops(tmp_path):
    code = (
        "import sys; from wekarank.cli.main import main\n"
        "line = 'sklearn.LogisticRegression C=20'\n"
        "assert not main(['train', 'iris', '-W', line, '--confidence', '0.9', '-d', 'm'])\n"
        "assert not main(['rank', '-l', 'm', 'iris'])\n"
        "print({'jpype', 'skops', 'sklearn.ensemble'} & set(sys.modules))"
    )
    done = run_python("-c", code, cwd=tmp_path)
    assert done.out.endswith("set()\n")


def test_an_inner_learners_settings_name_the_users_labels():
    X, y = load_iris(return_X_y=True)
    inner = make_pipeline(StandardScaler(), LogisticRegression(class_weight={1: 2, 2: 100}))
    weights = np.arange(150) % 3 + 1.0
    expected = clone(inner).fit(X, y + 1, logisticregression__sample_weight=weights).predict(X)
    lists = wr.CascadeRanker(inner).fit(X, y + 1, sample_weight=weights).rank(X)
    assert (lists[:, 0] == expected).all()


def test_an_unseeded_learner_comes_back_the_same_after_being_dropped(glass):
    ranker = wr.CascadeRanker(DecisionTreeClassifier(max_features=1), max_models=1).fit(glass[0])
    assert (ranker.rank(glass[1]) == ranker.rank(glass[1])).all()


def test_numerals_in_an_array_are_labels_unless_the_fit_was_on_a_dataset():
    texts, y = np.array([["1"], ["2"], ["5+"]] * 20, object), list("xyz") * 20
    assert wr.CascadeRanker().fit(texts, y).predict(texts[:2]).tolist() == ["x", "y"]
    frame = pd.DataFrame({"size": pd.Categorical([1, 2, 3] * 20)})
    assert wr.CascadeRanker().fit(frame, y).predict(frame.to_numpy()[:2]).tolist() == ["x", "y"]
    data = wr.Dataset.from_arrays(frame, y)
    assert wr.CascadeRanker().fit(data).predict([[0], [1]]).tolist() == ["x", "y"]


@pytest.mark.parametrize("mode", ["dynamic", "static"])
def test_a_learner_that_balks_at_the_last_few_rows_leaves_them_to_the_first_model(mode):
    X, y = load_iris(return_X_y=True)
    y[[0, 1, 2, 50]] = 4, 4, 4, 3
    # Its inner cross-validation needs five rows, and the last two classes have four.
    learner = "CVParameterSelection -X 5 -P 'batch-size 1 2 2' -W ZeroR"
    ranker = wr.CascadeRanker(learner, 4, mode=mode).fit(X, y)
    with pytest.warns(wr.WekarankWarning, match="first model's probabilities"):
        assert ranker.rank(X[:1]).tolist() == [[2, 1, 0, 4]]


def test_a_failed_refit_leaves_the_fitted_model_as_it_was():
    X, y = load_iris(return_X_y=True, as_frame=True)
    ranker = wr.CascadeRanker().fit(X, y)
    with pytest.raises(wr.InputError):
        ranker.set_params(k=0).fit(X.to_numpy(), y)
    assert ranker.score(X.iloc[:, ::-1], y) == 0.98


def test_scorers_pass_over_rows_without_a_class():
    X, y = load_iris(return_X_y=True)
    ranker = wr.CascadeRanker().fit(X, y)
    assert wr.k_recall_scorer(2)(ranker, X, np.where(np.arange(150) < 3, np.nan, y)) == 1


def test_a_clone_keeps_its_metadata_requests():
    with config_context(enable_metadata_routing=True):
        twin = clone(wr.CascadeRanker().set_fit_request(sample_weight=True))
        assert twin.get_metadata_routing().fit.requests["sample_weight"] is True


def test_a_confidence_gives_each_row_its_own_length(cli):
    ranker = wr.CascadeRanker("NaiveBayes", confidence=0.95).fit("segment-challenge")
    test = wr.read("segment-test")
    lists = ranker.rank(test)
    lengths = pd.notna(lists).sum(axis=1)
    assert lists.shape[1] == 6
    assert lengths.min() < lengths.mean() < 2.5
    assert (lists == test.to_arrays()[1][:, None]).any(axis=1).mean() > 0.93
    ranker.save("m")
    # A quarter of the 1,405 different rows are held out, and so are their copies.
    saved = cli("info", "m", "--json").json
    assert (saved["calibration"]["rows"], saved["rows"]) == (352, 1123)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"learner": LinearRegression()}, "must be a classifier"),
        ({"learner": LogisticRegression}, "an instance"),
        ({"mode": "lazy"}, "dynamic, static"),
        ({"k": 2.5}, "whole number"),
        ({"confidence": 95}, "give 0.95"),
        ({"confidence": 0.99}, "at least 99 calibration rows"),
        ({"confidence": 0.9, "k": 1}, "out of reach.*larger k"),
    ],
)
def test_bad_settings_are_named(glass, settings, words):
    with pytest.raises(wr.InputError, match=words):
        wr.CascadeRanker(**settings).fit(glass[0])


def test_dicts_are_ranked_as_a_frames_rows():
    frame = wr.read("soybean").to_frame()[::40]
    ranker = wr.CascadeRanker("NaiveBayes").fit("soybean")
    expected, records = ranker.rank(frame).tolist(), frame.iloc[:, ::-1].to_dict("records")
    assert ranker.rank(records).tolist() == expected
    assert ranker.rank(records[3]).tolist() == expected[3:4]
    with pytest.raises(wr.InputError, match="has the attributes 'plant-stand'"):
        ranker.rank({"date": "may"})
