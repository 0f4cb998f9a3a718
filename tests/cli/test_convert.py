from pathlib import Path

import pytest

from tests.data.tables import FIXTURES, rows_of
from wekarank import read


def test_there_and_back(cli):
    assert (
        cli("convert", "iris", "a.tsv.gz").err == "Wrote 150 rows and 5 attributes to a.tsv.gz.\n"
    )
    summary = cli("convert", "-t", "a.tsv.gz", "-o", "a.arff", "--json").json
    assert summary == {"file": "a.arff", "format": "arff", "rows": 150, "attributes": 5}
    assert read("a.arff").fingerprint == read("iris").fingerprint


def test_a_last_column_of_whole_numbers_stays_numeric_without_a_class(cli):
    assert "Note" not in cli("convert", FIXTURES / "integer_class.csv", "a.arff").err
    assert read("a.arff").classes == ("1", "2", "3")
    assert "Note" not in cli("convert", FIXTURES / "integer_class.csv", "a.arff", "-c", "none").err
    assert read("a.arff").class_attribute.kind == "numeric"


@pytest.mark.parametrize("name", ["soybean", "glass"])
def test_labels_that_csv_does_not_declare_are_no_cause_for_a_warning(cli, name):
    assert cli("convert", name, "a.csv", "--json").err == ""


def test_losses_are_told(cli):
    outcome = cli("convert", FIXTURES / "instance_weights.arff", "a.txt", "--format", "csv")
    assert "Warning: a.txt: CSV has no row weights" in outcome.err
    assert read("a.txt").fingerprint == read(FIXTURES / "plain.csv").fingerprint


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.csv", "./a.csv"], "already reads"),
        (["a.csv", "b.xlsx"], "cannot be written"),
        (["a.csv", "absent/b.arff"], "does not exist"),
        (["a.csv"], "one to write"),
        ([FIXTURES / "error_infinity.arff", "a.csv"], "line 10"),
    ],
)
def test_nothing_is_written_on_bad_input(cli, tmp_path, arguments, cause):
    (tmp_path / "a.csv").write_text("x,c\n1,a\n")
    outcome = cli("convert", *arguments)
    assert (outcome.code, cause in outcome.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["x,c\n1,a\n"]


def test_repeated_files_are_joined_and_none_is_written_over(cli):
    Path("a.csv").write_text("x,c\n1,p\n2,q\n")
    Path("b.csv").write_text("c,x\nr,3\n")
    cli("convert", "-t", "a.csv", "-t", "b.csv", "-o", "both.arff")
    assert rows_of(read("both.arff")) == [[1, "p"], [2, "q"], [3, "r"]]
    for command in (["convert", "-o"], ["train", "-d"]):
        assert "already reads" in cli(*command, "b.csv", "-t", "a.csv", "-t", "b.csv").err
    assert Path("b.csv").read_text() == "c,x\nr,3\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train -d m -t iris wine", "put -t before each"),
        ("train -d m -t iris -t iris", "given twice"),
        ("train -d m -t iris -t wine", "wine.arff: the training data has the attributes"),
        ("irt -t iris -t wine", "Name one"),
    ],
)
def test_a_second_file_is_never_dropped_in_silence(cli, arguments, cause):
    outcome = cli(*arguments.split())
    assert (outcome.code, cause in outcome.err) == (2, True)


def test_a_model_gives_its_rows_back_as_they_are(cli):
    model = FIXTURES.parents[1] / "ranker" / "fixtures" / "version-2.model"
    cli("convert", model, "rows.arff")
    assert read("rows.arff").fingerprint == read("iris").fingerprint
    assert "as they are" in cli("convert", model, "rows.csv", "--ignore", "1").err
