"""Methods, learners, sweeps, filters and splits in batches, and the files around them."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.batches import logged, prose, times
from wekarank import InputError, Weka, cross_validate, load, read, report_batch, run_batch, write
from wekarank.cascade import reduction_cache

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

BY_NAME = 'FilteredClassifier -F "RemoveByName -E'


@pytest.fixture
def run(tmp_path):
    def batch(data="iris", learners="J48", **settings):
        return run_batch(
            data, learners, tmp_path / "out", **{"folds": 2, "reports": False} | settings
        )

    return batch


def accuracy(results, learner, method="cascade"):
    frame = results.to_frame()
    return frame[(frame.learner == learner) & (frame.method == method)].accuracy.tolist()


def test_only_the_methods_that_are_not_stored_are_run(run):
    first = run("glass", methods="cascade")
    results = run("glass", methods=["pairwise", "prior", "cascade"])
    assert run("glass", methods="prior").counts["reused"] == 1
    assert (results.counts["computed"], times(results, "cascade")) == (1, times(first, "cascade"))
    expected = cross_validate("J48", "glass", folds=2, methods=["cascade", "prior", "pairwise"])
    for method, metrics in expected.methods.items():
        assert accuracy(results, "J48", method) == metrics.accuracy


def test_stored_methods_stay_in_the_report_when_an_added_one_fails(run):
    learner = {"weighted": LogisticRegression(class_weight={"Iris-setosa": 2}, max_iter=500)}
    run(learners=learner, methods="benchmark")
    results = run(learners=learner, methods=["benchmark", "one-vs-rest"])
    assert "merges classes" in results.failures[0]["cause"]
    assert set(results.to_frame().method) == {"benchmark"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("J48 -C {.1, .2} -M {2,5}", [f"J48 -C {c} -M {m}" for c in (".1", ".2") for m in (2, 5)]),
        ("{J48,OneR}", ["J48", "OneR"]),
        ("J48 {,-U}", ["J48", "J48 -U"]),
        ('SMO -K "PolyKernel -E {1,2}"', ['SMO -K "PolyKernel -E 1"', 'SMO -K "PolyKernel -E 2"']),
        (f'{BY_NAME} a{{1,3}}"', [f'{BY_NAME} a{{1,3}}"']),
        (f'{BY_NAME} a=b" -batch-size " ;{{}},"', [f'{BY_NAME} a=b" -batch-size " ;{{}},"']),
        ("ZeroR -batch-size a=b", ["ZeroR -batch-size a=b"]),
    ],
)
def test_sweeps_expand_and_other_braces_stay(run, given, expected):
    assert [each["learner"] for each in run(learners=given, dry_run=True).missing] == expected


def test_names_and_sweeps_give_the_figures_of_their_lines(run):
    results = run("glass", ["small tree=J48 -M 20", "k=IBk -K {1,5}", Weka("OneR")], reports=True)
    lines = {"small tree": "J48 -M 20", "k -K 1": "IBk", "k -K 5": "IBk -K 5", "OneR": "OneR"}
    assert list(dict.fromkeys(results.to_frame().learner)) == list(lines)
    for name, line in lines.items():
        assert accuracy(results, name) == cross_validate(line, "glass", folds=2).cascade.accuracy
    assert "<svg" in (results.folder / "plots" / "sweeps.svg").read_text()
    assert run("glass", "IBk -K 5", reports=True).counts["reused"] == 1
    assert not (results.folder / "plots" / "sweeps.svg").exists()


def test_scikit_learn_learners_stand_beside_wekas_and_are_stored_by_their_settings(run, cli):
    results = run("wine", [GaussianNB(), "J48"])
    expected = cross_validate(GaussianNB(), "wine", folds=2).cascade.accuracy
    assert accuracy(results, "GaussianNB()") == expected
    assert "CascadeRanker(GaussianNB(), k=3, method=" in prose(cli, results.folder, "--level", 1)
    assert run("wine", {"bayes": GaussianNB()}).counts["reused"] == 1
    assert run("wine", GaussianNB(var_smoothing=0.1)).counts["reused"] == 0


def test_learners_that_differ_in_a_lambda_are_never_taken_for_each_other(run):
    def learner(columns):
        return {"some": make_pipeline(FunctionTransformer(lambda X: X[:, columns]), GaussianNB())}

    assert accuracy(run(learners=learner([1])), "some") < accuracy(
        run(learners=learner([3])), "some"
    )
    with pytest.raises(InputError, match="cannot be sent to another process"):
        run(learners=learner([1]), timeout=5)


def test_a_changed_cost_file_is_a_new_learner(run, tmp_path):
    def computed(cost):
        (file := tmp_path / "c.cost").write_text(f"3 3\n0 1 1\n1 0 {cost}\n1 1 0\n")
        line = f"CostSensitiveClassifier -M -C {file} -W weka.classifiers.bayes.NaiveBayes"
        results = run(learners={"costly": line, "plain": "J48"})
        return results.counts["computed"], accuracy(results, "costly")

    first, same, changed = computed(1), computed(1), computed(500)
    assert (first[0], same[0], changed[0]) == (2, 0, 1)
    assert first[1] == same[1] != changed[1]


def test_a_reduction_is_fitted_once_for_all_learners(run, monkeypatch):
    fits, parse = [], reduction_cache.parse_reduction
    monkeypatch.setattr(
        reduction_cache, "parse_reduction", lambda text: fits.append(text) or parse(text)
    )
    monkeypatch.setattr(reduction_cache, "_MOST_KEPT", 2)
    run(learners=["J48", "OneR", "ZeroR"], reduce="select rows=30", runs=2, jobs=1)
    assert len(fits) == 4


@pytest.mark.parametrize(
    ("split", "words", "is_tested"),
    [
        ({"group": "case", "folds": 3}, "3 folds of whole groups by 'case', seed 1", True),
        ({"time": "case", "folds": 3}, "each trained on its past Cascade", False),
        ({"fold_column": "site"}, "a fold for each value of 'site' Cascade", False),
    ],
)
def test_splits_with_filters_give_cross_validates_figures(run, cli, split, words, is_tested):
    data, settings = logged(), {"filters": "unsupervised.attribute.Discretize -B 4", **split}
    results = run(data, "IBk", **settings)
    expected = cross_validate("IBk", data, **settings)
    assert accuracy(results, "IBk") == expected.cascade.accuracy
    assert results.data[0].attributes == 3
    text = prose(cli, results.folder)
    assert words in text
    assert ("no t-tests" in text, "(v/ /*)" in text) == (not is_tested, is_tested)
    contest = cli("report", results.folder, "--json").json["statistics"]["against_benchmark"][0]
    assert (contest["datasets"]["log"]["p"] is not None) == is_tested
    by_fold = " ".join(f"{expected.metrics_of('cascade', n).accuracy[1]:.2f}" for n in (1, 2, 3))
    assert (f"IBk cascade {by_fold}" in text) == ("time" in split)


def test_a_file_without_the_splits_column_fails_alone(run):
    [failure] = run({"log": logged(), "iris": "iris"}, group="case").failures
    assert (failure["dataset"], "'case'" in failure["cause"]) == ("iris", True)


def test_frames_are_data(run):
    frame = read("iris").to_frame()
    assert accuracy(run({"flowers": frame}), "J48") == accuracy(run(), "J48")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learners": "J48 " + "-M {1,2,3,4} " * 40}, "past the limit of 1,000"),
        ({"learners": "J48 -C {0.1,x}"}, "J48"),
        ({"learners": ["a=J48", "a=OneR"]}, "two learners are called 'a'"),
        ({"learners": GaussianNB(), "filters": "Normalize"}, "Pipeline"),
        ({"filters": "Normalise"}, "Normalize"),
        ({"methods": ["pairwize"]}, "mean 'pairwise'"),
        ({"time": "t", "runs": 2}, "every run would be the same"),
        ({"time": "t", "group": "g"}, "different splits"),
        ({"group": np.arange(150)}, "by its name"),
        ({"folds": [([0], [1])]}, "fold_column"),
        ({"data": pd.DataFrame({"a": [1], "c": ["x"]}), "read_options": {"ignore": "a"}}, "Drop"),
    ],
)
def test_refusals_come_before_any_work(run, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        run(**settings)
    assert not (tmp_path / "out").exists()


def test_toml_and_flags_agree_and_the_winners_command_trains_it(cli):
    write(logged(), "log.arff")
    Path("b.toml").write_text(
        'data = "log.arff"\nmethods = ["prior"]\nfilters = ["Standardize"]\ntime = "case"\n'
        'folds = 2\n[learners]\nnone = "ZeroR"\nnear = "IBk -K {1,3}"\n'
    )
    flags = "-W", "ZeroR", "-W", "IBk -K {1,3}", "--method", "prior", "-F", "Standardize", "-x", 2
    common = "--group", "case", "--ignore", "site", "-o", "out"
    printed = cli("batch", "b.toml", *common).out
    assert cli("batch", "log.arff", *flags, *common, "--dry-run", "--json").json["missing"] == []
    [command] = [line for line in printed.splitlines() if line.startswith("wekarank train")]
    assert "-F Standardize --method prior -k 3 --ignore site --ignore case" in command
    assert cli(*shlex.split(command)[1:]).code == 0
    assert (load("best.model").method, load("best.model").n_features_in_) == ("prior", 2)


@pytest.mark.parametrize("name", ["results.csv", "tables.tex", "report.html", "plots/ranks.svg"])
def test_a_users_file_is_never_replaced(run, tmp_path, name):
    (own := tmp_path / "out" / name).parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(InputError, match=f"would replace '{name}'"):
        run(reports=True)
    assert not (tmp_path / "out" / "batch.sqlite").exists()
    run()
    with pytest.raises(InputError, match=f"would replace '{name}'"):
        report_batch(tmp_path / "out")
    assert own.read_text() == "mine"


def test_reports_that_are_not_on_record_are_left_alone_until_the_user_removes_them(run):
    folder = run(reports=True).folder
    (folder / ".wekarank-files.json").unlink()
    before = (folder / "tables.tex").read_text()
    with pytest.raises(InputError, match=r"would replace .*'tables\.tex'"):
        report_batch(folder, metric="kappa")
    assert (folder / "tables.tex").read_text() == before
    for name in ("results.csv", "results.arff", "tables.tex", "report.html", "plots/levels.svg"):
        (folder / name).unlink()
    report_batch(folder, metric="kappa")
    assert "Kappa" in (folder / "tables.tex").read_text()
