from pathlib import Path

import numpy as np
import pytest

from wekarank import read
from wekarank.submodular import Function, reduce_dataset

EXAMPLE = """@relation example
@attribute a numeric
@attribute b numeric
@attribute c numeric
@attribute class {x,y}
@data
9,0,0,x
16,0,0,x
0,9,0,y
0,0,4,y
0,0,4,y
"""
NEWS = "@relation news\n@attribute text string\n@attribute class {no,yes}\n@data\n"


@pytest.fixture
def select(cli):
    Path("example.arff").write_text(EXAMPLE)
    return lambda line: cli("select", *line.split())


def test_a_seed_is_taken_whether_or_not_the_optimizer_draws(select):
    assert select("example.arff --rows 3 --no-scale -s 7 --json").json["selected"] == [1, 4, 3]


def test_names_are_taken_in_any_letter_case(select):
    names = "--function graph-cut --optimizer greedi --similarity cosine"
    recased = "--function Graph-Cut --optimizer GreeDi --similarity Cosine"
    results = [select(f"example.arff --rows 2 --json {line}").json for line in (names, recased)]
    assert results[0] == results[1]


def test_worked_example_is_one_based_and_in_the_order_picked(select):
    result = select("example.arff --rows 5 --no-scale --no-per-class --json").json
    assert result["selected"] == [1, 4, 3, 2, 5]
    assert result["gains"] == [1280, 259, 97, 49, 0]
    assert (result["objective"], result["optimizer"]) == (1685, "lazy")


def test_text_output(select):
    flags = "--rows 2 --no-scale --no-per-class --function feature-based"
    lines = select(f"example.arff {flags}").out.splitlines()
    assert "Selected:  2 of 5 rows (40.0%)" in lines
    assert [line.split() for line in lines[-2:]] == [
        ["1", "2", "x", "4.000", "4.000"],
        ["2", "3", "y", "3.000", "7.000"],
    ]


def test_rows_are_written_unchanged_and_in_file_order(select):
    result = select("soybean --rows 10% --per-class -o out.arff --json").json
    source, written = read("soybean"), read("out.arff")
    assert written.fingerprint == source.take(np.sort(result["selected"]) - 1).fingerprint
    assert (written.n_rows, written.class_counts.min()) == (69, 1)


def test_a_long_list_is_cut_only_where_a_file_holds_the_result(select):
    assert "... and 10 more" in select("iris --rows 30 -o out.arff").out
    assert select("iris --rows 30").out.splitlines()[-1].split()[0] == "30"


def test_columns_are_numbered_as_in_the_file_wherever_the_class_is(select):
    result = select("car -c first --columns 2 --initial 4 -o out.arff --json").json
    names = read("car").names
    assert [names[position - 1] for position in result["selected"]] == result["names"]
    assert read("out.arff").names == tuple(
        names[at - 1] for at in sorted([1, 4, *result["selected"]])
    )
    assert len(read("out.arff").names) == 4


def test_settings_reach_the_parts_of_a_mixture(select):
    result = select(
        "glass --rows 9 --function graph-cut=0.1 --function feature-based --concave log --alpha 2 "
        "--similarity cosine --optimizer stochastic -s 5 --initial 1,3-4 --json"
    ).json
    mixture = {
        Function("graph-cut", alpha=2, similarity="cosine"): 0.1,
        Function("feature-based", concave="log"): 1,
    }
    expected = reduce_dataset(
        read("glass"), rows=9, function=mixture, optimizer="stochastic", seed=5, initial=[0, 2, 3]
    )
    assert result["gains"] == expected.selection.gains.tolist()


def test_a_test_file_gets_the_training_files_words(select):
    Path("train.arff").write_text(NEWS + "'corn up',yes\n'corn down',yes\n'oil up',no\ndown,no\n")
    Path("test.arff").write_text(NEWS + "'oil down',no\n'new corn',yes\n")
    done = select(
        "train.arff --columns 1 --function mutual-information -T test.arff --test-output out.arff"
    )
    assert "text:corn" in done.out
    assert read("out.arff").names == ("text:corn", "class")
    assert read("out.arff").dense().tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize(
    "options",
    [
        "--rows 30 --per-class",
        "--columns 2 --function two-phase",
        "--rows 5 --function sum-redundancy --optimizer bidirectional",
    ],
)
def test_plot(select, options):
    assert select(f"iris {options} --plot gains.svg").code == 0
    assert "picked" in Path("gains.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "either --rows or --columns"),
        ("--rows 1 --columns 1", "either --rows or --columns"),
        ("--rows 6", "Ask for 1 to 5"),
        ("--rows 0.5", "percentage such as '10%'"),
        ("--columns 1 --function mutual-information --optimizer lazy", "not submodular"),
        ("--rows 1 --function graphcut", "Did you mean 'graph-cut'"),
        ("--rows 1 --function graph-cut=much", "a weight is a number"),
        ("--rows 1 --function graph-cut --function graph-cut=2", "twice"),
        ("--rows 1 --concave log", "--concave does nothing with herding"),
        ("--columns 1 -o a.arff -T example.arff --test-output b.xlsx", "cannot be written"),
        ("--rows 6 -o out.xlsx", "cannot be written"),
        ("--rows 1 --initial 0", "rows from 1 to 5"),
        ("--rows 1 --initial 2-9", "rows from 1 to 5"),
        ("--rows 1 -T iris --test-output t.arff", "keeps all of its rows"),
        ("--columns 1 -T iris", "go together"),
        ("--rows 1 -o example.arff", "already reads or writes"),
        ("--rows 1 -o a.png --plot a.png", "already reads or writes"),
        ("--rows 1 -o out.arff --plot gains.gif", "must end in .png"),
    ],
)
def test_bad_usage_writes_nothing(select, options, message):
    done = select(f"example.arff {options}")
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert [path.name for path in Path().iterdir()] == ["example.arff"]
    assert Path("example.arff").read_text() == EXAMPLE


@pytest.mark.parametrize(
    ("flags", "function"),
    [
        ("--columns 2", "jmi"),
        ("--columns 2 -c none", "feature-based"),
        ("--columns 2 -c 1", "feature-based"),
        ("--columns 2 --concave log", "feature-based (concave=log)"),
        ("--rows 6", "herding"),
        ("--rows 6 --similarity cosine", "herding (similarity=cosine)"),
        ("--rows 6 --neighbors 5", "facility-location (neighbors=5)"),
        ("--rows 6 -c none --similarity cosine", "facility-location (similarity=cosine)"),
        ("--rows 6 --no-per-class", "facility-location"),
        ("--rows 6 --budget 9 --cost petalwidth", "facility-location"),
    ],
)
def test_the_default_function_uses_the_class_where_it_can(select, flags, function):
    done = select(f"iris {flags} --json")
    assert (done.json["function"], done.err) == (function, "")


def test_an_identifier_is_not_picked_for_its_information(select):
    rows = "".join(f"r{row},{row % 3},{'xy'[row % 2]}\n" for row in range(12))
    Path("ids.csv").write_text(f"code,size,class\n{rows}")
    done = select("ids.csv --columns 1 --type code=nominal")
    assert (done.code, "Leave it out with --ignore code." in done.err) == (2, True)
    assert select("ids.csv --columns 1 --ignore code --json").json["names"] == ["size"]


def test_a_budget_for_columns_and_for_rows(cli):
    spend = [
        "--function",
        "jmi",
        "--budget",
        2.5,
        "--cost",
        "petalwidth=3",
        "--cost",
        "petallength=1.5",
    ]
    found = cli("select", "iris", "--columns", "100%", *spend, "--json").json
    assert (found["names"][0], found["costs"], found["budget"]) == ("petallength", [1.5, 1], 2.5)
    rows = ["select", "iris", "--rows", "100%", "--budget", 9]
    assert "of a budget of 9" in cli(*rows, "--cost", "sepalwidth").out
    assert "--cost and --budget go together" in cli(*rows).err
    assert "--cost needs a numeric attribute" in cli(*rows, "--cost", "class").err
