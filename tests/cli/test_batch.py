import csv
import json
import sys
from pathlib import Path

import pytest

from tests.batches import small_files
from wekarank import cross_validate, read, write
from wekarank.cli.main import main

FILES = {"batch.sqlite", "results.csv", "results.arff", "tables.tex", "report.html", "plots"}


def test_batch_prints_evaluates_figures_and_report_repeats_them(cli):
    printed = cli("batch", "-t", "iris", "-o", "out", "--json", "-W", "IBk", "--", "-K", 5).json
    expected = cli("evaluate", "iris", "-W", "IBk -K 5", "--json").json
    for method in ("benchmark", "cascade"):
        rows = [row for row in printed["results"] if row["method"] == method]
        assert [row["precision"] for row in rows] == expected[method]["precision"]
    assert {path.name for path in Path("out").glob("[!.]*")} == FILES
    assert cli("report", "out", "--json").json == printed
    assert cli("report", "out", "--format", "csv").out == Path("out/results.csv").read_text()

    Path("out/tables.tex").unlink()
    assert cli("report", "out", "--format", "markdown").out.startswith("# Batch results")
    assert not Path("out/tables.tex").exists()
    assert "Macro recall by data set" in cli("report", "out", "--metric", "recall").out
    assert "Macro recall" in Path("out/tables.tex").read_text()


def test_a_batch_leaves_its_plots_to_a_painter_and_needs_no_pandas_or_scipy_stats(cli, monkeypatch):
    words = "batch iris wine glass -W OneR -W ZeroR -x 2 -k 2 -j 2 -o out"
    with monkeypatch.context() as patch:
        for name in ("matplotlib.figure", "pandas", "scipy.stats"):
            patch.setitem(sys.modules, name, None)
        assert main(words.split(), is_whole_process=True) == 0

    painted = {
        path: path.read_bytes() for path in [Path("out/report.html"), *Path("out/plots").iterdir()]
    }
    assert {path.stem for path in painted} == {"report", "levels", "ranks"}
    assert cli("report", "out").code == 0
    assert painted == {path: path.read_bytes() for path in painted}


def test_a_failure_is_told_and_sets_the_exit_code(cli):
    (small_files(Path("data"), 1) / "bad.arff").write_text("@relation r\n")
    done = cli("batch", "data", "-x", 2, "--runs", 2, "-o", "out")
    assert done.code == 1
    assert done.err.count("Failed: bad, J48: data/bad.arff") == 1
    assert "2 computed, 0 already stored, 2 failed" in done.out


def test_dry_run_lists_the_work(cli):
    done = cli(
        "batch", "iris", "wine", "-W", "J48", "-W", "OneR", "--runs", 3, "-o", "o", "--dry-run"
    )
    rows = [line.split() for line in done.out.splitlines()]
    assert ["wine", "OneR", "3", "0", "0"] in rows
    assert rows[-1] == ["All", "12", "0", "0"]
    assert (done.code, Path("o").exists()) == (0, False)


def test_a_toml_file_means_the_same_as_flags_and_flags_override_it(cli):
    small_files(Path("study/data"), 1)
    Path("study/batch.toml").write_text(
        '\ufeffdata = ["data", "iris"]\r\nlearners = ["J48", "IBk -K 3"]\r\n'
        'k = 2\nfolds = 3\nruns = 2\n[read_options]\nignore = "1"\n',
        encoding="utf-8",
    )
    assert cli("batch", "study/batch.toml", "-o", "out", "--json").json["counts"]["computed"] == 8
    flags = "-W", "J48", "-W", "IBk -K 3", "-k", 2, "-x", 3, "--runs", 2, "--ignore", 1
    dry = "-o", "out", "--dry-run", "--json"
    assert cli("batch", "study/data", "iris", *flags, *dry).json["missing"] == []
    counts = cli("batch", "study/batch.toml", "--runs", 3, "-W", "J48", *dry).json["counts"]
    assert (counts["reused"], counts["missing"]) == (4, 2)


def test_the_original_programs_json_gives_its_csv(cli):
    Path("sets").mkdir()
    write(read("glass"), "glass.arff")
    Path("glass.arff").rename("sets/glass")
    common = {"directory": "sets", "validation": "C", "numberoffolds": 3}
    entries = [
        {"classifier": "J48", "metaranker": False, "ranksize": 3},
        {"classifier": "IBk", "classifieroptions": "-K 5", "metaranker": False},
        {"classifier": "J48", "metaranker": True, "ranksize": 3, "dynamic": True},
        {"classifier": "J48", "metaranker": "true", "ranksize": "3"},
    ]
    Path("old.json").write_text(json.dumps({"experiments": [common | each for each in entries]}))
    printed = cli("batch", "old.json", "-o", "out", "--json").json
    assert printed["counts"]["computed"] == 3
    assert {(row["learner"], row["method"]) for row in printed["results"]} == {
        ("J48 (dynamic)", "benchmark"),
        ("J48 (dynamic)", "cascade"),
        ("J48 (static)", "cascade"),
        ("IBk -K 5", "benchmark"),
    }

    lines = Path("out/thesis.csv").read_text().splitlines()
    header, *rows = (line.split(", ") for line in lines)
    assert header[4:6] == ["5-Accuracy (Avg)", "1-Precision (Micro)"]
    assert header[34:36] == ["5-Recall (Avg)", "Train_Elapsed_Time_Avg (ms)"]
    counts, test = "76 70 29 17 13 9 0", ["Cross Validation", "3"]
    assert [row[37:] for row in rows] == [
        ["glass", "J48", "false", "-", "7", "3", counts, "", *test],
        ["glass", "IBk", "false", "-", "7", "7", counts, "-K 5", *test],
        ["glass", "J48", "true", "Dynamic", "7", "3", counts, "", *test],
        ["glass", "J48", "true", "Train Before", "7", "3", counts, "", *test],
    ]
    j48 = cross_validate("J48", "glass", 3, folds=3, protocol="thesis")
    ibk = cross_validate("IBk -K 5", "glass", 7, folds=3, protocol="thesis")
    expected = j48.benchmark, ibk.benchmark, j48.cascade, j48.cascade
    for row, metrics in zip(csv.DictReader(lines, skipinitialspace=True), expected, strict=True):
        assert float(row["2-Accuracy (Avg)"]) == metrics.accuracy[1]
        assert float(row["3-Precision (Pon)"]) == metrics.precision_weighted[2]
        assert float(row["3-Recall (Avg)"]) == metrics.recall[2]
    assert (rows[0][4], float(rows[1][4])) == ("", ibk.benchmark.accuracy[4])


def test_the_data_folder_can_be_the_output_folder(cli):
    small_files(Path("data"), 1)
    Path("b.json").write_text(experiments(numberoffolds=2, ranksize=2))
    for reused in (0, 1):
        counts = cli("batch", "b.json", "-o", "data", "--json").json["counts"]
        assert (counts["reused"], sum(counts.values())) == (reused, 1)
    Path("data/batch.sqlite").unlink()
    assert cli("batch", "b.json", "-o", "data", "--json").json["counts"]["computed"] == 1


def test_a_remark_in_the_json_is_passed_over_with_a_warning(cli):
    small_files(Path("data"), 1)
    Path("b.json").write_text(experiments(comment="first try", ranksize=2.0))
    done = cli("batch", "b.json", "-o", "out", "--dry-run")
    assert (done.code, "k = 2, static, thesis" in done.out) == (0, True)
    assert "passed over 'comment'" in done.err


def test_a_relative_directory_that_exists_twice_gets_a_note(cli):
    small_files(Path("study/data"), 2)
    Path("study/b.json").write_text(experiments())
    arguments = "batch", "study/b.json", "-o", "out", "--dry-run", "--json"
    beside = cli(*arguments)
    assert (beside.json["counts"]["missing"], beside.err) == (2, "")
    small_files(Path("data"), 1)
    here = cli(*arguments)
    assert here.json["counts"]["missing"] == 1
    assert "took 'data' from the current folder" in here.err


def test_a_pair_with_no_t_test_is_not_counted_as_a_tie(cli):
    small_files(Path("data"), 1)
    entries = [
        {"directory": "data", "classifier": name, "metaranker": False, "numberoffolds": folds}
        for name, folds in (("J48", 2), ("OneR", 3))
    ]
    Path("b.json").write_text(json.dumps({"experiments": entries}))
    assert "Some pairs have no t-test" in cli("batch", "b.json", "-o", "out").out
    [contest] = cli("report", "out", "--json").json["statistics"]["against_baseline"]
    assert contest["significant"] == {"wins": 0, "ties": 0, "losses": 0}


def experiments(**changes):
    entry = {"directory": "data", "classifier": "J48", "metaranker": True} | changes
    return json.dumps({"experiments": [entry]})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.toml", 'data = "iris"\nrun = 2', "b.toml: there is no key 'run'. Did you mean 'runs'?"),
        ("b.toml", 'data = "iris"\nruns = "2"', "b.toml: runs must be a whole number"),
        ("b.toml", 'data = "iris"\nlearners = 3', "b.toml: the learner must be a Weka line"),
        ("b.toml", 'data = "iris"\nreduce = 3', "b.toml: --reduce needs a method"),
        ("b.toml", 'data = "iris"\nread_options = 3', "b.toml: read_options must be a table"),
        ("b.toml", "data = [1]", "b.toml: data must be the names"),
        ("b.toml", 'data = "gone"', "gone: there is no such file"),
        ("b.toml", 'data = "C:\\Users"', "Write paths with /"),
        ("b.toml", "k = 3", "b.toml: there is no data"),
        ("b.toml", "data = " + "[" * 5000, "not valid TOML"),
        ("b.json", "{\n,}", "b.json, line 2: this is not valid JSON"),
        ("b.json", "[" * 100_000, "nested too deeply"),
        ("b.json", "[]", "there are no experiments"),
        ("b.json", experiments(directory="gone"), "experiment 1: there is no folder 'gone'"),
        ("b.json", experiments(classifier=None), "experiment 1: it lacks 'classifier'"),
        ("b.json", experiments(classifier="J84"), "b.json: experiment 1: "),
        ("b.json", experiments(rankSize=3), "Did you mean 'ranksize'?"),
        ("b.json", experiments(validation="S"), 'validation must be "C"'),
        ("b.json", experiments(dynamic=2), "dynamic must be true or false"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_in_a_batch_file(cli, name, text, message):
    small_files(Path("data"), 1)
    Path(name).write_text(text)
    done = cli("batch", name, "-o", "out")
    assert (done.code, Path("out").exists()) == (2, False)
    assert message in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("batch -o out", "Name files"),
        ("batch iris b.toml -o out", "name no other data"),
        ("batch b.json -k 2 -o out", "decides k"),
        ("batch gone.toml -o out", "gone.toml: cannot read"),
        ("batch iris -o b.json", "output folder"),
        ("report out", "no batch here"),
        ("report out --json --format csv", "only one"),
        ("report out --format csv --alpha 0.1", "does nothing"),
    ],
)
def test_bad_usage(cli, arguments, message):
    Path("b.json").write_text(experiments())
    done = cli(*arguments.split())
    assert done.code == 2
    assert message in done.err
