from pathlib import Path

import pytest

from tests.batches import times
from tests.helpers import run_python
from wekarank import load_batch, read, write

QUICK = ("replicate", "thesis", "-o", "out", "--learners", "J48")


def row_starting(text, *words):
    return next(row for row in map(str.split, text.splitlines()) if row[: len(words)] == [*words])


def test_a_table_shows_published_ours_the_difference_and_the_corrected(cli):
    outcome = cli(*QUICK, "4.9", "4.10", "--sets", "iris")
    assert outcome.code == 0
    assert row_starting(outcome.out, "J48", "cascade")[2:] == [
        *("79.10", "91.37", "96.37"),
        *("96.00", "99.33", "100.00"),
        *("+16.90", "+7.96", "+3.63"),
        *("96.00", "99.33", "100.00"),
    ]
    assert row_starting(outcome.out, "cascade", "19")[1:] == ["19", "32", "26", *"010010"]
    assert " ".join(outcome.out.split()).count("Ours cover 1 set: iris.") == 2
    assert "Table 4.11" not in outcome.out
    assert Path("out/report.txt").read_text() == outcome.out
    claim = "gains about 4.5 points of 2-accuracy. Not checked. It needs wine,"
    assert claim in " ".join(outcome.out.split())
    assert "\\caption{Mean accuracy at" in Path("out/report.tex").read_text()
    assert "<img" in Path("out/report.html").read_text()


def test_a_table_for_a_paper_comes_from_the_stored_results_and_leaves_the_report(cli):
    cli(*QUICK, "4.9", "4.10", "--sets", "iris")
    report, spent = (
        Path("out/report.txt").read_text(),
        times(load_batch("out/public-weka"), "cascade"),
    )
    text = cli(*QUICK, "--sets", "iris", "--table", "4.9", "--format", "latex").out
    assert (text.count("\\begin{table}"), text.count("\\label{tab:thesis-4.9}")) == (1, 1)
    assert "J48 & benchmark & 78.97 & 86.85 & 90.90 & \\textbf{96.00} & 99.00 &" in text
    assert text.partition("\\begin{tabular}")[2] in Path("out/report.tex").read_text()
    assert Path("out/report.txt").read_text() == report
    assert times(load_batch("out/public-weka"), "cascade") == spent


def test_each_protocol_has_its_own_columns(cli):
    # With three classes every list of three is a hit, unless the tie fault takes it back.
    row = row_starting(cli(*QUICK, "4.12", "--sets", "balance-scale").out, "J48", "benchmark")
    assert (round(float(row[7]), 1), row[13]) == (87.8, "100.00")


def test_json(cli):
    result = cli(*QUICK, "4.5", "4.10", "--sets", "iris", "--json").json
    assert result["tables"] == ["4.5", "4.10"]
    assert result["examples"]["4.5"][0] == pytest.approx([47.78, 50], abs=0.005)
    assert result["public"]["weka"]["means"]["J48"]["benchmark"]["accuracy"] == [96, 99, 100]
    assert result["public"]["thesis"]["wins"]["accuracy"]["cascade"] == [0, 1, 0]
    assert result["published"]["about"].startswith("PUBLISHED")
    assert result["claims"][0] == {
        "source": "Table 4.5",
        "text": "The worked examples follow from the definitions of the metrics.",
        "verdict": "Holds",
        "ours": "4 of 4 figures agree to the printed digit.",
        "published": "",
        "tables": "4.5",
        "evidence": "4 of 4 figures agree to the printed digit.",
    }


def test_set_up_times_and_figures(cli, monkeypatch):
    monkeypatch.setattr("wekarank.replications.thesis.design.TIMED_SET", "iris")
    monkeypatch.setattr("wekarank.replications.thesis.timing.MAX_ROUNDS", 1)
    text = cli(*QUICK, "4.6-4.8", "4.15", "fig3.2").out
    assert row_starting(text, "J48", "trees.J48")[2:] == ["-C", "0.25", "-M", "2"]
    assert row_starting(text, "poker-hand")[4:] == ["3,712", "11", "10", "simulated", "stand-in"]
    static = row_starting(text, "J48", "static")
    assert (static[2:5], static[8:]) == (["515.8", "6.7", "522.5"], ["4.0"])
    assert row_starting(text, "normal")[1:7] == ["2500", "1000", "1000"] * 2
    assert [path.name for path in Path("out").glob("*.png")] == ["figure-3-2.png"]


def test_a_sets_name_stays_text(cli):
    write(read("iris"), "a<b>_%&.arff")
    assert cli(*QUICK, "4.10", "--data", "a<b>_%&.arff", "--sets", "a<b>_%&").code == 0
    assert "a&lt;b&gt;_%&amp;" in Path("out/report.html").read_text()
    assert r"a$<$b$>$\_\%\&" in Path("out/report.tex").read_text()


def test_reading_options_apply_to_the_users_files_alone(cli):
    rows = "".join(f"{'abc'[n % 3]},{n},{n / 7}\n" for n in range(30))
    Path("mine.csv").write_text("kind,id,size\n" + rows)
    options = "--data", "mine.csv", "-c", "kind", "--ignore", "id", "--json"
    data = cli("replicate", "thesis", "4.7", "-o", "out", *options).json["data"]
    assert data["mine"] == {"rows": 30, "attributes": 2, "classes": 3, "origin": "from mine.csv"}
    assert data["iris"]["attributes"] == 5


def test_a_failing_set_gives_no_mean(cli):
    rows = "".join(f"text{n},{'abc'[n % 3]}\n" for n in range(30))
    header = "@relation r\n@attribute s string\n@attribute c {a,b,c}\n@data\n"
    Path("notes.arff").write_text(header + rows)
    outcome = cli(*QUICK, "4.9", "--data", "notes.arff", "--sets", "iris,notes")
    assert (outcome.code, outcome.out) == (1, "")
    assert "J48 on notes" in outcome.err
    assert "an id can give the class away" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["4.17"], "no table '4.17'"),
        (["--table", "4.17"], "'4.16-all'"),
        (["4.9", "--format", "latex"], "Add --table"),
        (["--table", "4.9", "--json"], "different outputs"),
        (["4.14-4.9"], "Write 4.9-4.14"),
        (["4.9", "--learners", "IBk"], "Did you mean"),
        (["4.9", "--sets", "irs"], "Did you mean 'iris'"),
        (["4.9", "--sets", "covtype-01percent"], "Add --download"),
        (["4.9", "--samples", 2], "--samples would do nothing"),
        (["4.9", "-c", "first"], "only to files given with --data"),
        (["4.16", "--samples", 0], "from 1 to 100"),
        (["4.16", "--sets", "iris"], "--sets would do nothing"),
        (["4.16", "--learners", "SMO"], "covers only J48, IBk5, RandomForest"),
        (["4.16", "--learners", "SMO"], "Add one of them to --learners"),
        (["4.1", "--learners", "SMO"], "--learners would do nothing"),
        (["4.1", "-j", 0], "-j"),
        (["4.9", "--data", "absent.arff"], "no such file"),
        (["4.9", "--data", "soybean", "--sets", "iris"], "--data would do nothing"),
    ],
)
def test_mistakes_are_explained_and_leave_no_folder(cli, arguments, message):
    outcome = cli("replicate", "thesis", "-o", "out", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert not Path("out").exists()


def test_the_worked_examples_need_no_java(tmp_path):
    outcome = run_python(
        *("-X", "importtime", "-m", "wekarank", "replicate", "thesis", "4.1-4.5", "-o", "out"),
        cwd=tmp_path,
    )
    imported = {line.split()[-1] for line in outcome.err.splitlines()}
    assert outcome.code == 0
    assert "numpy" in imported
    assert "jpype" not in imported
    assert "39 of 39 figures agree" in " ".join(outcome.out.split())
