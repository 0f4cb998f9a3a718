import csv
from pathlib import Path

import numpy as np
import pytest

from tests.irt.simulation import simulate
from wekarank.data.bundled import locate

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
    assert ["1", "3.04", "0.96", "±", "0.81", "100.00", "A"] in lines
    assert ["4", "s", "25.00", "1.31"] in [line[:4] for line in lines]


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
    assert ("200 respondents × 12 items" in outcome.out, outcome.err) == (True, "")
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
    assert again["suspects"]
    for key in ("respondents", "log_likelihood", "hardest", "shares"):
        assert direct[key] == again[key]


def test_no_wild_difficulty_is_printed_and_the_perfect_respondents_rank_is_explained(cli):
    correct = simulate(40, 60, "2pl", seed=1).correct
    correct[:, :15] ^= True
    correct[:, 15] = np.arange(40) % 20 == 3
    correct[0] = True
    np.savetxt("matrix.csv", correct, "%d", ",")
    result, text = (
        cli("irt", "matrix.csv", "--json").json,
        cli("irt", "matrix.csv", "--top", 60).out,
    )
    rows = {
        row[0]: row
        for row in map(str.split, text.splitlines())
        if row[1:2] and row[1].startswith("column")
    }
    flat = [item for item in result["items"] if abs(item["discrimination"]) < 0.3]
    assert flat
    assert {rows[str(item["item"])][3] for item in flat} == {"-"}
    assert result["respondents"][0]["rank"] > 1
    assert "1 has every answer right, but is not first" in text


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


def test_the_filter_that_a_refusal_suggests_can_be_given(cli):
    rows = "".join(f"2024-01-{day},{'ab'[day > 19]}\n" for day in range(10, 30))
    Path("days.csv").write_text(f"day,class\n{rows}")
    command = "irt", "days.csv", "-x", 2, "-W", "NaiveBayes", "-W", "ZeroR"
    assert '-F "DateToNumeric -R first-last"' in cli(*command).err
    assert cli(*command, "-F", "DateToNumeric -R first-last").code == 0
