import functools
import gc
import os
import sys
import threading
import warnings
import weakref
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.batches import figures, small_files
from wekarank import (
    Attribute,
    Dataset,
    InputError,
    WekarankWarning,
    cross_validate,
    load_batch,
    read,
    report_batch,
    run_batch,
    write,
)
from wekarank.batch.data_sets import NamedData
from wekarank.bridge import jvm

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


@pytest.fixture
def run(tmp_path):
    def batch(data="iris", learners="J48", folder="out", **settings):
        settings = {"folds": 3, "reports": False} | settings
        return run_batch(data, learners, tmp_path / folder, **settings)

    return batch


@pytest.mark.parametrize(
    "settings",
    [{}, {"protocol": "thesis", "mode": "static", "k": 2}, {"reduce": "select rows=40%"}],
)
def test_figures_equal_cross_validates(run, settings):
    results = run(["glass", "iris"], ["J48", "IBk -K 5"], runs=2, seed=7, **settings)
    by_fold = results.to_frame(folds=True).groupby(["dataset", "learner", "run", "method", "fold"])
    groups = results.to_frame().groupby(["dataset", "learner", "run", "method"])
    assert len(groups) == 16
    metrics = results.to_frame().filter(regex="^(?!training_|.*_seconds)").select_dtypes(float)
    assert len(metrics.columns) == 22
    evaluated = functools.cache(cross_validate)
    for (dataset, learner, number, method), rows in groups:
        expected = evaluated(learner, dataset, folds=3, seed=6 + number, **settings)
        others = expected.without_copies[method].accuracy
        assert rows.accuracy_without_copies.tolist() == others
        for name in metrics.columns.drop("accuracy_without_copies"):
            of_lists = expected.methods[method]
            scored = of_lists if hasattr(of_lists, name) else expected.summary
            np.testing.assert_array_equal(rows[name], getattr(scored, name))
        assert rows.training_rows.iloc[0] == pytest.approx(expected.to_dict()["training_rows"])
        second = by_fold.get_group((dataset, learner, number, method, 2))
        assert second.kappa.iloc[0] == expected.summary_of(method, 2).kappa
        assert second.recall.tolist() == expected.metrics_of(method, 2).recall


def test_k_is_cut_to_each_files_classes(run):
    levels = run(["iris", "glass"], k=5).to_frame().groupby("dataset")["level"].max()
    assert levels.to_dict() == {"iris": 3, "glass": 5}


def test_threads_do_not_change_results(run):
    arguments = ["glass", "iris"], ["IBk", "RandomForest -I 5"]
    assert figures(run(*arguments, "one", jobs=1)) == figures(run(*arguments, "many", jobs=16))


@pytest.mark.parametrize(
    ("change", "computed"),
    [
        ({}, 0),
        ({"learners": "weka.classifiers.trees.J48 -M 2 -C 0.25"}, 0),
        ({"data": {"renamed": "iris"}}, 0),
        ({"k": 9}, 0),
        ({"runs": 3}, 2),
        ({"learners": ["J48", "J48 -M 3"]}, 1),
        ({"reduce": ["none", "select rows=50%"]}, 1),
        ({"k": 2}, 1),
        ({"folds": 4}, 1),
        ({"seed": 2}, 1),
        ({"protocol": "thesis"}, 1),
        ({"mode": "static"}, 1),
        ({"read_options": {"ignore": "1"}}, 1),
    ],
)
def test_running_again_does_only_what_changed(run, change, computed):
    run()
    results = run(**change)
    assert (results.counts["computed"], results.failures) == (computed, [])


def test_another_weka_is_another_key_and_is_refused_by_a_worker(run, monkeypatch):
    run()
    # Only one Weka is at hand, so this process claims another. The child has the real one.
    claimed = jvm.versions() | {"weka": "3.9.0"}
    monkeypatch.setattr(jvm, "versions", lambda: claimed)
    [failure] = run(timeout=300).failures
    assert "Install the same everywhere" in failure["cause"]


def test_a_rebuilt_jar_changes_the_key_of_the_learners_in_it(run, tmp_path, monkeypatch):
    def computed(build):
        with zipfile.ZipFile(tmp_path / "mine.jar", "w") as jar:
            jar.writestr(zipfile.ZipInfo("weka/classifiers/rules/OneR.class"), build)
        learners = ["ZeroR", "Bagging -I 1 -W weka.classifiers.rules.OneR"]
        return run(learners=learners).counts["computed"]

    # Once the JVM runs, the jar can only change keys.
    jvm.start()
    monkeypatch.setenv("WEKARANK_JARS", str(tmp_path / "mine.jar"))
    assert [computed("first"), computed("first"), computed("second")] == [2, 0, 1]


def test_a_changed_file_is_computed_again_and_its_old_results_never_show(run, tmp_path):
    folder = small_files(tmp_path / "data", 3)
    run(folder)
    write(read("wine"), folder / "set0.arff")
    (folder / "set1.arff").write_text("@relation cut\n")
    assert run(folder).counts == {"computed": 1, "reused": 1, "failed": 1, "missing": 0}
    for path in folder.iterdir():
        path.unlink()
    frame = load_batch(tmp_path / "out").to_frame().query("method == 'cascade'")
    assert set(frame.dataset) == {"set0", "set2"}
    expected = cross_validate("J48", "wine", folds=3).cascade.accuracy
    assert frame.query("dataset == 'set0'").accuracy.tolist() == expected


def test_a_note_says_what_the_reports_no_longer_cover(run):
    run()
    with pytest.warns(WekarankWarning, match="without the last one's 'J48'"):
        run(learners="OneR")
    assert run(learners=["J48", "OneR"]).counts["computed"] == 0


def test_files_with_one_name_and_relation_stay_apart(run, tmp_path):
    for folder, name in [("a", "iris"), ("b", "wine")]:
        (tmp_path / folder).mkdir()
        write(replace(read(name), relation="same"), tmp_path / folder / "x.arff")
    frame = run([tmp_path / "a", tmp_path / "b"], reports=True).to_frame()
    assert frame.groupby("dataset").training_attributes.max().to_dict() == {"a/x": 4, "b/x": 13}
    assert read(tmp_path / "out" / "results.arff").attributes[0].labels == ("a/x", "b/x")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_text(run, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.csv")
    write(read("iris"), path)
    assert set(run(path).to_frame().dataset) == {"caf\\xe9"}


def test_failures_have_their_causes_and_the_rest_goes_on(run, tmp_path):
    (tmp_path / "bad.arff").write_text("@relation r\n@attribute a {x,y}\n@data\nz\n")
    data = {"bad": tmp_path / "bad.arff", "tiny": read("iris").take([0, 60]), "iris": "iris"}
    data["numeric"] = read("iris").with_class(1)
    results = run(data, ["J48", "NaiveBayesMultinomial", "LinearRegression"], reports=True)
    causes = {(each["dataset"], each["learner"]): each["cause"] for each in results.failures}
    assert "bad.arff, line 4" in causes["bad", "J48"]
    assert "3 folds need as many rows" in causes["tiny", "J48"]
    assert "must be nominal" in causes["numeric", "J48"]
    assert "LinearRegression" in causes["iris", "LinearRegression"]
    assert results.counts == {"computed": 2, "reused": 0, "failed": 10, "missing": 0}
    assert "bad.arff, line 4" in (tmp_path / "out" / "report.html").read_text()


def test_a_batch_in_which_everything_fails_still_reports(run, tmp_path):
    results = run(folds=151, reports=True)
    assert results.to_frame().empty
    assert "151 folds need" in (tmp_path / "out" / "tables.tex").read_text()


def test_a_fold_with_no_known_class_is_left_out_of_the_tests(run, tmp_path):
    values = np.column_stack([np.arange(8.0), [0, 0, 1, 1, *[np.nan] * 4]])
    data = Dataset(values, (Attribute("x"), Attribute.nominal("c", "ab")), 1)
    frame = run(data, "IBk", folds=8).to_frame(folds=True)
    assert frame.accuracy.isna().mean() == 0.5
    by_fold = frame.query("level == 1").pivot_table("accuracy", "fold", "method")
    gains = by_fold.cascade - by_fold.benchmark
    t = gains.mean() / np.sqrt(gains.var() * (1 / 4 + 1 / 7)) if gains.any() else 0
    found = report_batch(tmp_path / "out", write=False).to_dict()["statistics"]
    [pairing] = found["against_benchmark"][0]["datasets"].values()
    assert (len(by_fold), pairing["p"]) == (4, pytest.approx(2 * stats.t.sf(abs(t), 3)))


def test_a_dry_run_counts_the_work_and_changes_nothing(run, tmp_path):
    assert run(dry_run=True).counts["missing"] == 1
    assert not (tmp_path / "out").exists()
    run()
    before = (tmp_path / "out" / "batch.sqlite").read_bytes()
    results = run(runs=2, dry_run=True)
    assert (results.counts["reused"], [each["run"] for each in results.missing]) == (1, [2])
    assert (tmp_path / "out" / "batch.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    ("classes", "settings", "cause"),
    [
        (317, {"methods": "pairwise"}, "past the limit of 50,000"),
        (317, {"mode": "static", "k": 5}, "static"),
        (3, {"folds": 7}, "7 folds"),
        (3, {"group": "last but one"}, "group"),
    ],
)
def test_a_dry_run_foresees_what_the_run_refuses(run, classes, settings, cause):
    y = np.arange(2 * classes) % classes
    data = Dataset.from_frame(pd.DataFrame({"x": y / 2, "last but one": 0.5, "y": y.astype(str)}))
    dry, real = (run(data, runs=2, dry_run=each, **settings).failures for each in (True, False))
    assert (dry, len(real)) == (real, 2)
    assert cause in real[0]["cause"]


def test_each_file_is_read_once_and_let_go(run, tmp_path, monkeypatch):
    tables, most_held, original = [], [], NamedData.read

    def watched(source, options):
        gc.collect()
        most_held.append(sum(table() is not None for table in tables))
        tables.append(weakref.ref(data := original(source, options)))
        return data

    monkeypatch.setattr(NamedData, "read", watched)
    run(small_files(tmp_path / "data", 6), ["ZeroR", "OneR"], jobs=1)
    assert len(tables) == 6
    assert max(most_held) <= 2


def test_progress_ends_at_its_total_and_leaves_out_stored_work(run):
    first, second = [], []
    run(progress=lambda *call: first.append(call))
    run(runs=2, progress=lambda *call: second.append(call))
    assert first[0][0] == 0 < first[-2][0]
    assert [done for done, _ in first] == sorted(done for done, _ in first)
    assert first[-1][0] == first[-1][1] == second[-1][0] == second[-1][1]


def test_an_interrupted_batch_keeps_what_it_finished(run, tmp_path):
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(runs=4, jobs=1, progress=interrupt)
    assert load_batch(tmp_path / "out").counts["missing"] == 2
    assert run(runs=4).counts == {"computed": 2, "reused": 2, "failed": 0, "missing": 0}


def test_a_second_batch_in_the_folder_waits_and_repeats_nothing(run, monkeypatch):
    running, waiting, first = threading.Event(), threading.Event(), []

    def hold(done, total):
        running.set()
        assert waiting.wait(60)

    warnings.filterwarnings("always", ".*another batch is running in this folder")
    monkeypatch.setattr(warnings, "showwarning", lambda *_: waiting.set())
    thread = threading.Thread(target=lambda: first.append(run(runs=2, progress=hold)))
    thread.start()
    assert running.wait(60)
    second = run(runs=3)
    thread.join()
    assert (first[0].counts["computed"], second.counts["computed"]) == (2, 1)


@pytest.mark.parametrize("reports", [True, False])
@pytest.mark.parametrize("name", ["results.arff", "thesis.csv"])
def test_results_never_replace_an_input(run, tmp_path, name, reports):
    write(read("iris"), tmp_path / name)
    with pytest.raises(InputError, match="cannot be data"):
        run(tmp_path, folder=".", reports=reports)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_stored_work_shows_in_reports_while_new_work_runs(run, tmp_path):
    run()
    seen = []
    run(runs=2, jobs=1, progress=lambda *_: seen.append(load_batch(tmp_path / "out").counts))
    assert {"computed": 0, "reused": 1, "failed": 0, "missing": 1} in seen


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learners": "J49"}, "J48"),
        ({"learners": []}, "needs a learner"),
        ({"learners": ["J48", "trees.J48 -M 2"]}, "same learner"),
        ({"learners": [object()]}, "must be a Weka line"),
        ({"reduce": ["select rows=5", "select --rows 5"]}, "given twice"),
        ({"runs": 0}, "runs must be"),
        ({"runs": 10_000, "learners": ["J48"] * 101}, "past the limit"),
        ({"k": 0}, "k must be"),
        ({"folds": 1}, "folds"),
        ({"timeout": 0}, "above 0"),
        ({"timeout": float("nan")}, "above 0"),
        ({"jobs": 2, "scheduler": "nowhere://"}, "does nothing"),
        ({"read_options": {"ignor": "1"}}, "mean 'ignore'"),
        ({"read_options": {"decimal": "dot dot"}}, "decimal"),
        ({"read_options": {"encoding": "utf9"}}, "no encoding 'utf9'"),
        ({"read_options": {"types": {"zip": "nomnal"}}}, "mean 'nominal'"),
        ({"read_options": {"types": "nominal"}}, "must be a dict"),
        ({"read_options": {"class_attribute": "none"}}, "needs a class"),
    ],
)
def test_bad_settings_are_refused_before_any_work(run, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        run(**settings)
    assert not (tmp_path / "out").exists()


def test_finished_gives_each_methods_rows_in_the_frames_order(run):
    results = run(["wine", "iris"], methods=["prior", "cascade"], runs=2)
    finished = list(results.finished())
    assert pd.concat([rows for *_, rows in finished]).equals(results.to_frame())
    assert len(finished) == 8
    for unit, method, rows in finished:
        label = results.label(unit) | {"method": method}
        assert rows[list(label)].to_dict("records") == [label] * 3


def test_a_name_that_is_not_text_reaches_the_json(run):
    results = run(learners={"caf\udce9": "ZeroR"})
    assert results.to_dict()["results"][0]["learner"] == "caf\udce9"


def test_a_named_column_need_only_be_in_some_files(tmp_path, cli):
    wine = read("wine").to_frame()
    for name, column in (("logged", "id"), ("spelt", "ID")):
        wine.rename_axis(column).to_csv(tmp_path / f"{name}.csv")

    def failed(*arguments):
        cli("batch", tmp_path / "logged.csv", *arguments, "-x", 2, "-o", tmp_path / "out", "--json")
        return {each["dataset"] for each in load_batch(tmp_path / "out").failures}

    assert failed("iris") == {"logged"}
    assert failed("iris", "--ignore", "id") == failed("iris", "--type", "id=numeric") == set()
    assert failed("iris", "--ignore", "id,nowhere") == {"logged", "iris"}
    assert failed(tmp_path / "spelt.csv", "--ignore", "id") == {"spelt"}
    assert failed(tmp_path / "spelt.csv", "--ignore", "id,ID") == set()
