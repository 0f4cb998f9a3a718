import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from wekarank import read
from wekarank.bireduct import find_bireduct
from wekarank.bridge.jvm import java_class

HEADER = """\
@relation 'worked $example$'
@attribute p numeric
@attribute 'q, in %' date yyyy-MM-dd
@attribute s {a,b}
@attribute class {'oh yes',no,unused}
@data
"""
ROWS = """\
4,2020-01-03,a,'oh yes',{2.5}
2,2020-01-02,a,'oh yes'
2,2020-01-05,b,'oh yes'
1,2020-01-01,a,no
3,2020-01-01,a,no,{0.5}
0,?,b,no
"""


@pytest.fixture
def example(cli):
    Path("example.arff").write_text(HEADER + ROWS)
    return "example.arff"


@pytest.mark.parametrize("method", ["psobr", "HSFSBR", "sfrifs"])
def test_json_has_the_kept_names_and_rows_from_one(cli, example, method):
    result = cli("bireduct", example, "--similarity", "sim1", "--method", method, "--json").json
    assert result["attributes"] == ["p", "q, in %"]
    assert (result["rows"], result["dropped_rows"]) == ([1, 3, 4, 5, 6], [2])
    assert result["settings"]["method"] == method.lower()
    assert [path.name for path in Path().iterdir()] == [example]


def test_the_text_names_what_was_kept_and_dropped(cli, example):
    Path(example).write_text(HEADER + "9,?,a,?\n" + ROWS)
    lines = cli("bireduct", example, "--similarity", "sim1").out.splitlines()
    lines = [" ".join(line.split()) for line in lines]
    assert "Left out: 1 row with no class" in lines
    assert {"Rows: 5 of 6 kept (83.3%)", "q, in % date", "oh yes 3 2 1"} <= set(lines)
    assert lines[-3:] == ["=== Rows dropped (likely outliers), counted from 1 ===", "", "3"]


@pytest.mark.parametrize(
    ("outliers", "listed"),
    [([1, 3, 4, 5, 9], "1, 3-5, 9"), (range(1, 500, 2), "399 and 50 more. --json lists them all.")],
)
def test_long_lists_of_rows_are_joined_and_cut_short(cli, outliers, listed):
    rows = ("1,rare" if row in outliers else "0,usual" for row in range(1, 701))
    Path("in.csv").write_text("\n".join(["x,class", *rows]))
    text = cli("bireduct", "in.csv", "--epsilon", 0.4, "--ranking", "compact").out
    assert " ".join(text.split()).endswith(listed)


def test_weka_opens_the_reduced_file_with_its_types_labels_and_weights(cli, example):
    assert cli("bireduct", "-t", example, "--similarity", "sim1", "-o", "small.arff").code == 0
    text = java_class("java.io.StringReader")(Path("small.arff").read_text())
    table = java_class("weka.core.Instances")(text)
    assert [str(row) for row in table] == [
        "4,2020-01-03,'oh yes',{2.5}",
        "2,2020-01-05,'oh yes'",
        "1,2020-01-01,no",
        "3,2020-01-01,no,{0.5}",
        "0,?,no",
    ]
    assert table.attribute("q, in %").isDate()
    assert table.attribute("class").numValues() == 3


def test_csv_in_and_out_with_another_class_and_an_ignored_column(cli):
    Path("in.csv").write_text(
        "class,id,p,q,s\nyes,u,4,2,a\nyes,v,2,1,a\nyes,w,2,4,b\nno,x,1,0,a\nno,y,3,0,a\nno,z,0,,b\n"
    )
    options = "-c", "first", "--ignore", "id", "--similarity", "sim1"
    assert cli("bireduct", "in.csv", *options, "-o", "out.csv").code == 0
    assert Path("out.csv").read_text() == "class,p,q\nyes,4,2\nyes,2,4\nno,1,0\nno,3,0\nno,0,\n"


def test_every_setting_reaches_the_search(cli):
    settings = {"similarity": "sim2", "epsilon": 0.1, "ranking": "fitness", "particles": 5}
    settings |= {"method": "psobr", "iterations": 3, "max_speed": 2, "seed": 9}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    result = cli("bireduct", "wine", *flags, "--no-local-search", "--json").json
    settings["local_search"] = False
    assert result["settings"] == settings
    assert result["rows"] == (find_bireduct(read("wine"), **settings).rows + 1).tolist()
    assert len(result["history"]) == 4


def test_the_plot_is_drawn_with_the_relation_as_plain_text(cli, example):
    assert cli("bireduct", example, "--plot", "search.svg").code == 0
    assert ET.parse("search.svg").getroot().tag.endswith("svg")
    assert "PSOBR on worked $example$" in Path("search.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--epsilon", "1"], "epsilon must be at least 0 and below 1, not 1.0"),
        (["--epsilon", "-0.1"], "epsilon must be at least 0"),
        (["--epsilon", "nan"], "epsilon must be at least 0"),
        (["-c", "p"], "example.arff: the class 'p' is numeric"),
        (["--max-speed", "9"], "--max-speed must be a whole number from 1 to 3"),
        (["--method", "sfrifs", "--particles", "5"], "particles would do nothing"),
        (["--method", "sfrifs", "--plot", "a.png"], "no search to plot"),
        (["-o", "out.xlsx", "--epsilon", "1"], ".xlsx files cannot be written"),
        (["--plot", "a.gif"], "must end in .png"),
        (["-o", "example.arff"], "already reads or writes this file"),
        (["-o", "absent/out.arff"], "does not exist"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(cli, example, arguments, message):
    outcome = cli("bireduct", example, "-o", "out.arff", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert [path.read_text() for path in Path().iterdir()] == [HEADER + ROWS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEADER.replace("{a,b}", "string") + ROWS,
            "no distance: 's'. Leave them out with --ignore",
        ),
        (HEADER + ROWS.replace("no", "'oh yes'"), "only one class, 'oh yes', has rows"),
    ],
)
def test_unusable_files_are_named_with_the_cause(cli, text, message):
    Path("bad.arff").write_text(text)
    outcome = cli("bireduct", "bad.arff")
    assert outcome.code == 2
    assert outcome.err.startswith("Error: bad.arff: ")
    assert message in outcome.err


def test_runs_and_convergence_are_reported(cli):
    command = ["bireduct", "wine", "--particles", 2, "--iterations", 1, "--runs", 4]
    found = cli(*command, "--json").json
    assert [run["seed"] for run in found["runs"]] == [1, 2, 3, 4]
    text = cli(*command).out
    for name, share in found["frequencies"].items():
        assert share == sum(name in run["attributes"] for run in found["runs"]) / 4
        assert [name, f"{share:.0%}"] in [line.split()[:2] for line in text.splitlines()]
    assert ("try --local-search" in text) != found["converged"]
    assert "no drop, addition or swap helps" in cli(*command, "--local-search").out
