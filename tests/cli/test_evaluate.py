import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import wekarank as wr
from tests import parity
from tests.helpers import run_process, run_python

HEADER = "@relation r\n@attribute a numeric\n@attribute b {kind}\n@attribute class {{x,y}}\n@data\n"


def rows_of(path):
    with Path(path).open(newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_report_shows_the_gain_at_each_level(cli):
    done = cli("evaluate", "-t", "iris", "-k", "2", "-W", "J48")
    assert (done.code, done.err) == (0, "")
    lines = [line.split() for line in done.out.splitlines()]
    assert ["===", "Summary", "==="] in lines
    assert ["2", "99.0000", "99.3333", "+0.33"] in [line[:4] for line in lines]
    assert cli("evaluate", "iris", "--details").out.count("=== Confusion matrix") == 6


def test_json_and_rankings_equal_the_original_program(cli):
    record = parity.recorded("wine")
    expected = record["learners"]["IBk5"]
    arguments = ["--protocol", "thesis", "--json", "--rankings", "out.csv", "--plot", "out.svg"]
    printed = cli("evaluate", "wine", *arguments, "-W", "IBk", "--", "-K", "5").json
    for method in ("benchmark", "cascade"):
        for name, values in expected[method].items():
            assert printed[method][name] == pytest.approx(values, abs=1e-6)
    rows = rows_of("out.csv")
    assert list(rows[0]) == ["row", "fold", "actual", "rank_1", "rank_2", "rank_3"]
    assert [(int(row["row"]), int(row["fold"])) for row in rows] == list(
        enumerate(record["fold"], 1)
    )
    listed = [[record["classes"].index(label) for label in list(row.values())[3:]] for row in rows]
    assert listed == expected["lists"]
    assert "Cascade" in Path("out.svg").read_text()


def test_a_split_names_its_rows_in_file_order(cli):
    cli("evaluate", "iris", "-split-percentage", "80", "-preserve-order", "--rankings", "out.csv")
    rows = rows_of("out.csv")
    assert [int(row["row"]) for row in rows] == list(range(121, 151))
    assert "fold" not in rows[0]


def test_a_test_file_without_classes_gives_lists_alone(cli):
    wr.write(wr.read("iris").select(range(4)), "new.arff")
    assert "nothing to score" in cli("evaluate", "iris", "-T", "new.arff").err
    assert "nothing was scored" in cli("evaluate", "iris", "-T", "new.arff", "--rankings", "o").out
    assert rows_of("o")[0]["rank_1"] == "Iris-setosa"
    printed = cli("evaluate", "iris", "-T", "new.arff", "--rankings", "o", "--json").json
    assert (printed["cascade"], printed["rows_scored"]) == (None, 0)


def test_nested_options_pass_through(cli):
    nested = ["-W", "AdaBoostM1", "--", "-I", "2", "-W", "SMO", "--", "-K", "RBFKernel -G 0.5"]
    learner = cli("evaluate", "iris", "-x", "2", "--json", *nested).json["settings"]["learner"]
    assert "-I 2" in learner
    assert "RBFKernel -C 250007 -G 0.5" in learner


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("", 2, "Name a data file"),
        ("irs", 2, "Did you mean 'iris'"),
        ("iris -W J49", 2, "Did you mean 'J48'"),
        ("iris -W J48 -- -Z", 2, "does not accept '-Z'"),
        ("iris -W IBk -K 5", 2, "go last, after --"),
        ("iris -W J48 -W SMO", 2, "wekarank batch"),
        ("iris -W LinearRegression", 2, "cannot handle multi-valued nominal class"),
        ("iris -W LinearRegression -F Normalize", 2, "LinearRegression or its filter cannot"),
        ("iris -c 1", 2, "'sepallength' is numeric"),
        ("one.arff", 2, "only one class, 'x'"),
        ("iris -k 0", 2, "at least 1"),
        ("iris -k 4", 2, "only 3 classes"),
        ("iris -x 1", 2, "at least 2"),
        ("iris -x 151", 2, "there are 150"),
        ("iris -x 5 -T iris", 2, "different tests"),
        ("iris -split-percentage 100", 2, "between 0 and 100"),
        ("iris -split-percentage 0.1", 2, "none to train on"),
        ("iris -preserve-order", 2, "only with -split-percentage"),
        ("string.arff -x 2 -W J48 -F AllFilter --ignore a", 2, "no word occurs in two training"),
        ("date.arff -x 2 -W SMO", 2, "SMO cannot use date attributes: 'b'"),
        ("soybean -k 7 --mode static", 2, "--mode dynamic"),
        ("one.arff --rankings one.arff", 2, "Choose another output name"),
        ("iris --heap lots", 2, "such as 512m"),
        ("iris --heap 1m", 1, "too small"),
        ("iris --weka-jar one.arff", 2, "not a jar"),
        ("iris -W J48 -- -R", 1, "3.9.6"),
    ],
)
def test_faults_end_in_one_short_message(cli, arguments, code, words):
    Path("one.arff").write_text(HEADER.format(kind="numeric") + "1,1,x\n" * 12)
    Path("string.arff").write_text(HEADER.format(kind="string") + "1,u,x\n2,v,y\n" * 2)
    Path("date.arff").write_text(HEADER.format(kind="date yyyy") + "1,2001,x\n2,2002,y\n" * 2)
    done = cli("evaluate", *arguments.split())
    assert (done.code, done.out) == (code, "")
    assert words in done.err.splitlines()[-1]
    assert "Traceback" not in done.err


def test_debug_shows_the_traceback(cli):
    assert "Traceback" in cli("evaluate", "iris", "-k", "9", "--debug").err


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal():
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "wekarank", "evaluate", "iris"]
    environment = {**os.environ, "TERM": "xterm"}
    done = subprocess.run(
        command, stderr=theirs, stdout=subprocess.PIPE, env=environment, timeout=120
    )
    assert b"Evaluating" in os.read(ours, 4096)
    assert b"Evaluating" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "jpype", "sklearn"}),
        (["info", "iris"], {"jpype", "sklearn", "pandas"}),
        (["evaluate", "iris"], {"sklearn", "pandas", "matplotlib", "rich"}),
    ],
)
def test_heavy_imports_wait_until_needed(arguments, unwanted):
    done = run_python("-X", "importtime", "-m", "wekarank", *arguments)
    assert done.code == 0, done.err
    imported = set(re.findall(r"^import time:.*\| +(\w+)", done.err, re.MULTILINE))
    assert "click" in imported
    assert not imported & unwanted


@pytest.fixture
def tickets(cli):
    """iris in a mixed order, with a ticket and a time for each row."""
    frame = wr.read("iris").to_frame().sample(frac=1, random_state=1)
    frame.insert(0, "hour", range(150, 0, -1))
    frame.insert(0, "ticket", [f"{number:04}" for number in range(150)])
    frame.to_csv("tickets.csv", index=False)
    return "tickets.csv", "--ignore", "ticket"


def test_a_split_in_time_is_named_shown_by_fold_and_lists_only_tested_rows(cli, tickets):
    done = cli("evaluate", *tickets, "--time", "hour", "-x", 2, "--id", "ticket", "--rankings", "o")
    assert "2 folds in the order of 'hour'" in done.out
    assert "100 rows; the first 50 only train" in done.out
    lines = [" ".join(line.split()[:6]) for line in done.out.splitlines()]
    assert {"1: 51 to 100 50 50", "2: 101 to 150 100 50"} <= set(lines)
    assert [(row["row"], row["ticket"], row["fold"]) for row in rows_of("o")] == [
        (str(at + 1), f"{at:04}", "2" if at < 50 else "1") for at in range(100)
    ]


def test_each_method_has_its_metrics_lists_and_probabilities(cli):
    names = ["cascade", "prior", "pairwise"]
    flags = [f"--method={name}" for name in names]
    printed = cli("evaluate", "wine", *flags, "--json", "--rankings", "o", "--probabilities").json
    result = wr.cross_validate("J48", "wine", methods=names, rankings=True)
    assert list(printed["methods"]) == names
    assert (printed["benchmark"], printed["cascade"]) == (None, printed["methods"]["cascade"])
    for name in names:
        rows = [row for row in rows_of("o") if row["method"] == name]
        assert [row["rank_2"] for row in rows] == result.rankings_of(name)[:, 1].tolist()
        highest = result.answers[name].probabilities.max(axis=1)
        assert [float(row["probability_1"]) for row in rows] == pytest.approx(highest)


def test_the_default_methods_both_have_lists_once_they_are_named(cli):
    cli("evaluate", "iris", "-x", 2, "--method=cascade", "--method=benchmark", "--rankings", "o")
    assert [row["method"] for row in rows_of("o")] == ["benchmark"] * 150 + ["cascade"] * 150


def test_a_plan_advises_the_folds_that_it_tried(cli):
    frame = wr.read("iris").to_frame()
    frame.insert(0, "site", [0, 1] * 75)
    frame.to_csv("sites.csv", index=False)
    planned = cli("plan", "sites.csv", "--group", "site", "-x", 2, "--confidence", 0.8).out
    advice = planned.partition("Shortest overall:")[2].splitlines()[0].split()
    assert "cv" in advice
    assert cli(*advice, "sites.csv", "-d", "m").code == 0


def test_the_summary_is_wekas_well_known_block_for_iris(cli):
    Path("c.cost").write_text("3 3\n0 1 5\n1 0 2\n9 1 0\n")
    lines = cli("evaluate", "iris", "--summary", "-m", "c.cost").out.splitlines()
    assert {
        "Correctly Classified Instances 144 96 %",
        "Kappa statistic 0.94",
        "Total Cost 9",
        "Matrix order: 'Iris-setosa', 'Iris-versicolor', 'Iris-virginica'",
        "Root relative squared error 33.6353 %",
        "Weighted Avg. 0.960 0.020 0.960 0.960 0.960 0.940 0.968 0.924",
    } <= {" ".join(line.split()) for line in lines}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--probabilities", "Add --rankings FILE"),
        ("--group hour -T iris", "--group and -T are different tests"),
        ("--group hour --time hour", "--group and --time are different splits"),
        ("--fold-column hour -x 3", "leave out -x"),
        ("--group 2", "the column's name"),
        ("--group hour -x 200", "Lower -x to 150"),
        ("--group ticket", "Leave it out of --ignore"),
        ("--group=", "no attribute ''"),
        ("-m nowhere.cost", "nowhere.cost"),
    ],
)
def test_flags_that_do_not_fit_together(cli, tickets, flags, message):
    done = cli("evaluate", *tickets, *flags.split())
    assert (done.code, message in done.err) == (2, True), done.err


@pytest.mark.parametrize(
    "command",
    [
        "evaluate iris -x 2 --rankings -",
        "select iris --rows 150 -o -",
        "irt iris -x 2 -W J48 -W OneR -o -",
    ],
)
def test_rows_on_standard_output_have_it_to_themselves(cli, command):
    # The rows go to the process's own descriptor, which the cli fixture does not see.
    done = run_process(*command.split())
    assert "===" in done.err
    assert "===" not in done.out
    assert len(done.out.splitlines()) > 150
    assert "cannot both go" in cli(*command.split(), "--json").err


def test_a_reductions_error_says_where_the_setting_goes(cli):
    assert cli("evaluate", "iris", "-x", 2, "--reduce", "select columns=2").err == ""
    assert (
        'in --reduce "bireduct epsilon=3.0":'
        in cli("evaluate", "iris", "--reduce", "bireduct epsilon=3").err
    )
