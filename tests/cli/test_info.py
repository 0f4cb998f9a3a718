import numpy as np
import pytest

from tests.data.tables import FIXTURES
from tests.helpers import run_process
from wekarank import read


def test_text(cli):
    outcome = cli("info", FIXTURES / "missing_values_and_class.arff")
    lines = [" ".join(line.split()) for line in outcome.out.splitlines()]
    assert (outcome.code, outcome.err) == (0, "")
    assert "Attributes: 4 (2 numeric, 2 nominal)" in lines
    assert "4 tree nominal 1 3 {ash, elm, oak}" in lines
    assert lines[-1] == "(missing) 1 8.3"


def test_json(cli):
    summary = cli("info", "-t", "soybean", "--json").json
    assert (summary["rows"], summary["class"], len(summary["attributes"])) == (683, "class", 36)
    assert summary["class_counts"]["brown-spot"] == 92
    assert sum(entry["missing"] for entry in summary["attributes"]) == 2337


def test_sparse_figures_count_the_zeros(cli):
    girth = cli("info", FIXTURES / "sparse.arff", "--json").json["attributes"][0]
    column = read(FIXTURES / "sparse.arff").column(0)
    assert (girth["min"], girth["missing"]) == (0, 1)
    assert girth["mean"] == pytest.approx(np.nanmean(column))
    assert girth["distinct"] == len(set(column[~np.isnan(column)]))


def test_long_tables_are_cut_short_unless_all_is_asked_for(cli, tmp_path):
    names = ",".join(f"x{number}" for number in range(150))
    (tmp_path / "wide.csv").write_text(f"{names}\n{'0.5,' * 149}a\n")
    short = cli("info", "wide.csv").out
    assert ("x120" in short, "x149" in short, "50 more" in short) == (False, True, True)
    assert "x120" in cli("info", "wide.csv", "--all").out


def test_guesses_go_to_stderr_and_each_flag_silences_its_own(cli, tmp_path):
    text = "Survey\n;x;c\n0;1,5;1\n1;NA;2\n2;2,5;1\n".replace("Survey", "Enquête")
    (tmp_path / "a.csv").write_text(text, encoding="cp1252")
    flags = {
        "--encoding": ["cp1252"],
        "--separator": [";"],
        "--header-line": [2],
        "--keep-index": [],
        "--decimal": ["comma"],
        "--type": ["c=nominal"],
        "--missing": ["NA"],
    }
    guessed = cli("info", "a.csv", "--json")
    assert [flag for flag in flags if flag not in guessed.err] == ["--separator", "--type"]
    stated = cli(
        "info", "a.csv", "--json", *(word for flag in flags for word in (flag, *flags[flag]))
    )
    assert stated.err == ""
    assert stated.json["attributes"][1:] == guessed.json["attributes"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([FIXTURES / "error_short_row.arff"], "line 10"),
        (["iris", "--type", "nominal"], "COLUMN=TYPE"),
        (["iris", "-c", "clas"], "Did you mean 'class'"),
    ],
)
def test_bad_input(cli, arguments, cause):
    outcome = cli("info", *arguments)
    assert (outcome.code, outcome.out, cause in outcome.err) == (2, "", True)


@pytest.mark.parametrize("name", ["/dev/stdin", "-"])
def test_standard_input(name):
    outcome = run_process("info", name, "--json", input="x,c\n1,a\n2,b\n")
    assert outcome.json["class_counts"] == {"a": 1, "b": 1}
