import csv
import shutil
from pathlib import Path

import pytest

from tests.helpers import run_python
from wekarank import read
from wekarank.data.bundled import locate
from wekarank.irt import Settings, run_trials

QUICK = ("--runs", 2, "--max-generations", 20)


def test_json_has_the_functions_figures(cli):
    options = [
        "--population",
        20,
        "--hidden",
        "3,5",
        "--mutation",
        "fixed",
        "-split-percentage",
        60,
    ]
    result = cli("evolve", "iris", *QUICK, *options, "-s", 4, "--json").json
    settings = Settings(population=20, hidden=(3, 5), mutation="fixed", max_generations=20)
    trials = run_trials(read("iris"), settings, split_percentage=60, runs=2, seed=4)
    assert (result["accuracy"], result["fitness"]) == (trials.accuracy, trials.fitness)
    assert result["parameters"] == 15 + 20 + 18
    runs = [(run["seed"], run["test_rows"], run["stop_reason"]) for run in result["runs"]]
    assert runs == [(4, 60, "max_generations"), (5, 60, "max_generations")]


def test_defaults_are_those_of_settings(cli):
    settings = cli("evolve", "wine", "--runs", 1, "--json").json["settings"]
    assert settings.pop("split_percentage") == 70
    assert Settings(**settings) == Settings()


def test_a_share_given_for_a_percentage_is_refused(cli):
    outcome = cli("evolve", "iris", *QUICK, "-split-percentage", 0.7)
    assert (outcome.code, "is a percentage, so for 70% give 70." in outcome.err) == (2, True)


def test_report_and_plot(cli):
    accuracy = cli("evolve", "iris", *QUICK, "--json").json["accuracy"]
    outcome = cli("evolve", "-t", "iris", *QUICK, "--plot", "plot.svg")
    for text in (f"{accuracy:.2f}% (mean of 2", "4-4-8-3, 87 parameters", "generation limit"):
        assert text in outcome.out
    for text in ("Fitness", "Mean difficulty", "Mutation"):
        assert text in Path("plot.svg").read_text()


def test_the_saved_network_scores_what_its_run_reported(cli):
    data = ("segment-challenge", "-T", "segment-test")
    trained = cli("evolve", *data, *QUICK, "--hidden", "none", "-d", "net", "--json").json
    run = trained["runs"][trained["best_run"] - 1]
    assert (run["training_rows"], run["test_rows"]) == (1500, 810)
    loaded = cli("evolve", "-l", "net", "-T", "segment-test", "--json").json
    assert (loaded["accuracy"], loaded["parameters"]) == (run["accuracy"], 20 * 7)

    printed = cli("evolve", "-l", "net", "segment-test")
    rows = list(csv.DictReader(printed.out.splitlines()))
    assert [row["predicted"] for row in rows] == loaded["predictions"]
    assert 100 * sum(row["actual"] == row["predicted"] for row in rows) / 810 == pytest.approx(
        run["accuracy"]
    )
    assert f"{run['accuracy']:.2f}% of 810" in printed.err


def test_predicting_unlabelled_rows_with_columns_in_another_order(cli):
    cli("evolve", "iris", "--runs", 1, "-d", "net")
    Path("new.csv").write_text(
        "petalwidth,id,petallength,sepalwidth,sepallength\n0.2,a,1.4,3.5,5.1\n2.5,b,6,?,6.3\n"
    )
    outcome = cli("evolve", "-l", "net", "-T", "new.csv", "-o", "out.csv", "-s", 3)
    assert (outcome.code, outcome.out, outcome.err) == (0, "", "")
    expected = "row,actual,predicted\n1,,Iris-setosa\n2,,Iris-virginica\n"
    assert Path("out.csv").read_text() == expected


def test_a_saved_network_describes_itself(cli):
    cli("evolve", "iris", "--runs", 1, "--max-generations", 2, "-s", 9, "-d", "net")
    text = cli("info", "net").out
    for part in ("'petalwidth'", "'Iris-setosa'", "87 parameters", "seed 9", "of 105 rows"):
        assert part in text
    assert cli("info", "net", "--json").json["generations"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name a data file"),
        ("mine.arff -d mine.arff", "already reads or writes"),
        ("iris -T mine.arff -d mine.arff", "already reads or writes"),
        ("iris -d a.png --plot a.png", "already reads or writes"),
        ("iris -d nowhere/net", "does not exist"),
        ("iris --plot plot.gif", ".png, .svg or .pdf"),
        ("iris -T iris --split-percentage 50", "different tests"),
        ("iris -split-percentage 100", "below 100"),
        ("-l net iris -o out.arff", "End its name in .csv"),
        ("iris -o out.csv", "needs -l"),
        ("iris --hidden 4x8", "such as 4,8"),
        ("iris --runs 0", "runs must be"),
        ("iris --population 1", "population must be"),
        ("iris --hidden 0", "width must be"),
        ("iris -T wine", "sepallength"),
        ("-l net", "name one file"),
        ("-l net iris -T iris", "name one file"),
        ("-l net iris --runs 2", "--runs does nothing"),
        ("-l net iris -c first", "-c does nothing"),
        ("-l net mine.arff -o mine.arff", "already reads or writes"),
        ("-l mine.arff iris", "not a wekarank network"),
    ],
)
def test_refusals_leave_everything_as_it_was(cli, arguments, message):
    shutil.copyfile(locate("iris"), "mine.arff")
    outcome = cli("evolve", *arguments.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == {
        Path("mine.arff"): locate("iris").read_bytes()
    }


def test_evolve_and_irt_import_neither_scikit_learn_nor_java(tmp_path):
    (tmp_path / "matrix.csv").write_text("p,q\n1,0\n1,1\n")
    script = """
import sys
from wekarank.cli.main import main
assert main("evolve iris --runs 1 --max-generations 2 -d net".split()) == 0
assert main("evolve -l net iris".split()) == 0
assert main("irt matrix.csv".split()) == 0
assert not {"sklearn", "jpype", "matplotlib"} & set(sys.modules)
"""
    outcome = run_python("-c", script, cwd=tmp_path)
    assert outcome.code == 0, outcome.err
