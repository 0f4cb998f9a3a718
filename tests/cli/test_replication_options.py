from pathlib import Path

import click
import pytest

from wekarank import InputError, read, replicate_thesis, write


@pytest.mark.parametrize(
    ("paper", "name"),
    [
        ("irt", "report.html"),
        ("irt", "generations.png"),
        ("bireduct", "convergence-1.png"),
        ("bireduct", "bireduct-results.csv"),
        ("submodular", "comparison.png"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_before_the_work(cli, paper, name):
    Path("out", name).mkdir(parents=True)
    outcome = cli("replicate", paper, "--data", "iris", "-o", "out")
    assert (outcome.code, outcome.out) == (2, "")
    assert outcome.err == f"Error: out/{name}: this is a folder. Name a file to write.\n"
    assert [path.name for path in Path("out").iterdir()] == [name]


def test_a_closed_pipe_loses_no_files(cli, monkeypatch):
    def closed(*_, err=False, **__):
        if not err:
            raise BrokenPipeError

    write(read("iris").take(range(0, 100, 4)), "few.arff")
    monkeypatch.setattr(click, "echo", closed)
    assert cli("replicate", "irt", "--data", "few.arff", "--runs", 1, "-o", "out").code == 141
    assert "AutoKeras" in Path("out/report.txt").read_text()


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("irt --data iris", "accuracy.png"),
        ("bireduct", "bireduct-results.csv"),
        ("submodular --data iris", "report.tex"),
        ("thesis 4.1", "report.txt"),
        ("thesis fig4.3", "figure-4-3.png"),
        ("thesis 4.9", "public-gains.png"),
    ],
)
def test_a_users_own_file_is_never_replaced(cli, arguments, name):
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    outcome = cli("replicate", *arguments.split(), "-o", "out")
    assert (outcome.code, outcome.out) == (2, "")
    assert name in outcome.err
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {name: "mine"}


def test_our_own_report_is_replaced_though_a_users_file_lies_beside_it(tmp_path):
    replicate_thesis(tmp_path, "4.1")
    replicate_thesis(tmp_path, "4.2")
    (tmp_path / "figure-3-2.png").write_text("mine")
    with pytest.raises(InputError, match="figure-3-2"):
        replicate_thesis(tmp_path, "fig3.2")
    replicate_thesis(tmp_path, "4.3")
    assert "Table 4.3" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("name", ["report.html", "report.tex"])
def test_output_saved_as_report_txt_does_not_make_a_users_files_ours(cli, name):
    Path("out").mkdir()
    Path("out/report.txt").write_text(cli("replicate", "thesis", "4.1", "-o", "first").out)
    Path("out", name).write_text("mine")
    outcome = cli("replicate", "thesis", "4.1", "-o", "out")
    assert (outcome.code, Path("out", name).read_text()) == (2, "mine")


def test_a_result_shows_itself_in_a_notebook(tmp_path):
    result = replicate_thesis(tmp_path, "4.1-4.2")
    assert repr(result) == "<Replication of Marques (2015), chapter 4. Holds: 1>"
    assert result.to_frame()[["source", "verdict"]].values.tolist() == [
        ["Tables 4.1, 4.2", "Holds"]
    ]
    assert result.to_dict()["claims"][0]["tables"] == "4.1, 4.2"
    assert "The worked examples" in result._repr_html_()
