"""scikit-learn's classifiers named by a line."""

import re
import shlex

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_info

import wekarank as wr

X, y = load_iris(return_X_y=True)


def first_model(learner, rows=X):
    return wr.CascadeRanker(learner, method="prior").fit(rows, y)


@pytest.mark.filterwarnings("ignore:::sklearn")
@pytest.mark.parametrize(
    ("line", "estimator"),
    [
        (
            "sklearn.linear_model.LogisticRegression solver=newton-cg C=2e1 fit_intercept=False",
            LogisticRegression(solver="newton-cg", C=20, fit_intercept=False),
        ),
        (
            "sklearn.LogisticRegression class_weight={'1': 2, 2: 5}",
            LogisticRegression(class_weight={1: 2, 2: 5}),
        ),
        (
            "sklearn.MLPClassifier hidden_layer_sizes=(3, 4) max_iter=2 random_state=5",
            MLPClassifier((3, 4), max_iter=2, random_state=5),
        ),
    ],
)
def test_a_line_is_the_classifier_that_python_would_make(line, estimator):
    expected = estimator.fit(X, y).predict_proba(X)
    assert first_model(line).predict_proba(X) == pytest.approx(expected)


def test_options_may_follow_and_the_line_that_is_printed_can_be_typed_again(cli):
    settings = ["kernel=rbf", "class_weight={'Iris-setosa': 2}", "C=2", "gamma='auto'"]
    line = cli("train", "iris", "-d", "m", "--json", "-W", "sklearn.SVC", "--", *settings).json
    assert line["learner"] == "sklearn.SVC C=2 class_weight={'Iris-setosa': 2} gamma=auto"
    again = cli("train", "iris", "-d", "n", "--json", "-W", line["learner"]).json
    assert again["learner"] == line["learner"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sklearn.LogisticRegresion", "Did you mean 'LogisticRegression'?"),
        ("sklearn.tree.SVC", "Did you mean 'sklearn.SVC'?"),
        ("sklearn.RandomForestRegressor", "no classifier. Did you mean 'RandomForestClassifier'?"),
        ("sklearn.utils.Bunch", "has no classifier 'Bunch'"),
        ("sklearn.VotingClassifier", "needs another classifier"),
        ("sklearn.SVC c=2", "no setting 'c'. Did you mean 'C'?"),
        ("sklearn.SVC C=1 C=2", "C twice"),
        ("sklearn.SVC C=-1", "must be a float in the range"),
        ("sklearn.SVC kernel=liner", "Did you mean 'linear'?"),
        ("sklearn.SVC shrinking=false", "Write shrinking=False"),
        ("sklearn.SVC -C 2", "in the style of Weka's options"),
        ("sklearn.SVC C = 2", "no space around the ="),
        ("sklearn.SVC C=abs(2)", "Nothing is evaluated"),
        ("sklearn.SVC C=(1", "cannot read"),
        ("sklearn.SVC C={1,2}", "needs a batch"),
        ("sklearn.SVC kernel={rbf,poly}", "needs a batch"),
        ("sklearn.SVC class_weight={'setosa':2}", "Did you mean 'Iris-setosa'?"),
        ("LogisticRegression C=2", "Did you mean 'sklearn.LogisticRegression'?"),
    ],
)
def test_a_faulty_line_is_explained(cli, line, message):
    done = cli("train", "iris", "-d", "m", "-W", line)
    assert done.code == 2
    assert message in done.err


def test_a_filter_is_refused_with_a_way_out_for_the_command_line(cli):
    done = cli("train", "iris", "-d", "m", "-W", "sklearn.SVC", "-F", "Normalize")
    assert done.code == 2
    assert "leave out -F" in done.err


def test_a_batch_tells_names_settings_sweeps_and_dicts_apart(cli, tmp_path):
    weighted = "sklearn.SVC class_weight={'Iris-setosa': 1, 'Iris-virginica': 2}"
    (tmp_path / "b.toml").write_text(
        f"""data = "iris"
        runs = 1
        folds = 2
        learners = ["svm=sklearn.SVC C={{0.01,20}}", "{weighted}",
            "sklearn.BernoulliNB alpha={{2,(1, 2, 3, 4)}}"]"""
    )
    results = wr.run_batch_file(tmp_path / "b.toml", "out", reports=False)
    assert [(each.learner, each.swept) for each in results.plan.schemes] == [
        ("svm C=0.01", {"C": "0.01"}),
        ("svm C=20", {"C": "20"}),
        (weighted, {}),
        ("sklearn.BernoulliNB alpha=2", {"alpha": "2"}),
        ("sklearn.BernoulliNB alpha=(1, 2, 3, 4)", {"alpha": "(1, 2, 3, 4)"}),
    ]
    command = re.search(r"wekarank (train .*)", cli("report", "out").out)[1]
    assert cli(*shlex.split(command)).code == 0


def test_no_convergence_is_one_plain_line(cli):
    done = cli("train", "iris", "-d", "m", "-W", "sklearn.LogisticRegression C=2 max_iter=1")
    assert done.err.count("\n") == 1
    assert "max_iter" in done.err


@pytest.mark.parametrize("name", ["GaussianNB", "SVC", "DecisionTreeClassifier"])
def test_sparse_rows_give_what_dense_ones_do(name):
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    expected = first_model(f"sklearn.{name}").predict(X)
    assert first_model(f"sklearn.{name}", rows).predict(rows).tolist() == expected.tolist()


def test_sparse_rows_are_made_dense_only_within_a_limit(monkeypatch):
    monkeypatch.setattr("wekarank.cascade.sklearn_learner.MAX_DENSE_CELLS", 599)
    with pytest.raises(wr.InputError, match="150 rows of 4 columns are past the limit of 599"):
        first_model(GaussianNB(), sparse.csr_array(X))


def test_a_model_trains_on_one_thread_of_each_library():
    seen = set()

    class Watched(SVC):
        def fit(self, X, y):
            seen.update(each["num_threads"] for each in threadpool_info())
            return super().fit(X, y)

    first_model(Watched())
    assert seen == {1}
