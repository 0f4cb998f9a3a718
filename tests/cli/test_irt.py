import csv
from pathlib import Path

import numpy as np
import pytest

from wekarank.data.bundled import locate
from wekarank.irt._simulation import simulate

WORKED_EXAMPLE = "learner,p,q,r,s\nD,1,0,0,0\nA,1,1,1,1\nB,1,1,1,0\nC,1,1,0,0\n"
PANEL = ("-W", "J48", "-W", "NaiveBayes", "-W", "IBk", "--", "-K", "5")


def column(records, key):
    return [record[key] for record in records]


def test_worked_example(cli):
    Path("matrix.csv").write_text(WORKED_EXAMPLE)
    result = cli("irt", "-t", "matrix.csv", "--model", "Rasch", "--top", 2, "--json").json
    respondents = result["respondents"]
    expected = [-1.0456, 3.0407, 1.6827, 0.3140]
    assert column(respondents, "fitness") == pytest.approx(expected, abs=1e-4)
    assert column(respondents, "rank") == [4, 1, 2, 3]
    assert column(result["items"], "difficulty") == pytest.approx(
        [-6, -1.3149, 0, 1.3149], abs=1e-4
    )
    assert result["mean_difficulty"] == pytest.approx(2.4607, abs=1e-4)
    assert (result["hardest"], result["suspects"]) == ([4, 3], [])

    lines = [line.split() for line in cli("irt", "matrix.csv", "--model", "rasch").out.splitlines()]
    assert ["1", "3.04", "0.96", "100.00", "A"] in lines
    assert ["4", "s", "25.00", "1.31"] in lines


def test_a_matrix_takes_a_seed_and_threads_like_every_command(cli):
    Path("matrix.csv").write_text(WORKED_EXAMPLE)
    plain = cli("irt", "matrix.csv", "--json").json
    assert cli("irt", "matrix.csv", "-s", 3, "-j", 2, "--json").json == plain


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
def test_an_inverted_item_in_text_table_and_plot(cli, model):
    correct = simulate(200, 12, "rasch", seed=1).correct
    correct[:, 4] ^= True
    np.savetxt("matrix.csv", correct, "%d", ",", header=",".join("abcd=fghijkl"), comments="")
    outcome = cli("irt", "matrix.csv", "--model", model, "-o", "items.csv", "--plot", "plot.svg")
    assert "Likely mislabelled: 1 item" in outcome.out
    assert "the first 50 of 200" in " ".join(outcome.out.split())
    assert "took the 200 rows for respondents" in outcome.err
    items = list(csv.DictReader(Path("items.csv").read_text().splitlines()))
    assert [(item["item"], item["name"]) for item in items if item["suspect"] == "1"] == [
        ("5", "'=")
    ]
    assert ("guessing" in items[0]) == (model == "3pl")
    assert "Likely mislabelled (1)" in Path("plot.svg").read_text()


def test_a_mislabelled_row_is_named_by_its_number_in_the_file(cli):
    head, rows = locate("iris").read_text().split("@DATA\n")
    rows = rows.replace("Iris-setosa", "?", 2).replace("Iris-setosa", "Iris-virginica", 1)
    Path("data.arff").write_text(f"{head}@DATA\n{rows}")
    result = cli("irt", "data.arff", "--json", *PANEL).json
    assert 3 in result["suspects"]
    first = result["items"][0]
    assert (first["row"], first["label"], first["vote"]) == (3, "Iris-virginica", "Iris-setosa")
    assert column(result["respondents"], "name")[:3] == ["J48", "NaiveBayes", "IBk -K 5"]
    lines = [line.split()[:3] for line in cli("irt", "data.arff", *PANEL).out.splitlines()]
    assert ["3", "Iris-virginica", "Iris-setosa"] in lines


def test_a_data_set_gets_the_default_panel_and_its_matrix_gives_the_same_estimates(cli):
    direct = cli("irt", "-t", "iris", "-x", 3, "--save-matrix", "matrix.csv", "--json").json
    again = cli("irt", "matrix.csv", "--json").json
    assert len(direct["respondents"]) == 16 + 7
    assert direct["suspects"]
    for key in ("respondents", "suspects", "hardest", "shares"):
        assert direct[key] == again[key]


def test_a_data_set_of_0_and_1_needs_panel(cli):
    Path("data.csv").write_text("p,q,class\n" + "1,0,1\n0,1,0\n0,0,0\n" * 4)
    assert len(cli("irt", "data.csv", "--json").json["items"]) == 3
    result = cli("irt", "data.csv", "--panel", "-x", 2, "--no-references", "--json").json
    assert (len(result["respondents"]), len(result["items"])) == (16, 12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("two.csv", "row 2 has '2' for 'q'"),
        ("-t two.csv", "only 0 (wrong) and 1 (right)"),
        ("single.csv", "only one respondent"),
        ("iris -W J48", "single respondent"),
        ("matrix.csv -x 5", "-x does nothing with a response matrix"),
        ("matrix.csv --save-matrix new.csv", "--save-matrix does nothing"),
        ("iris --panel --transpose", "--transpose is for a matrix"),
        ("matrix.csv -o matrix.csv", "already reads or writes"),
        ("iris -o new.csv --save-matrix new.csv", "already reads or writes"),
        ("iris --save-matrix new.arff", "End its name in .csv"),
        ("matrix.csv -o new.csv.gz", "End its name in .csv"),
        ("matrix.csv --plot plot", ".png, .svg or .pdf"),
    ],
)
def test_refusals(cli, arguments, message):
    files = {"matrix.csv": WORKED_EXAMPLE, "two.csv": "p,q\n1,0\n0,2\n", "single.csv": "p,q\n1,0\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    outcome = cli("irt", *arguments.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == files
