from pathlib import Path

import click
import pytest

from wekarank.cli.replication_options import show_replication
from wekarank.reports.document import Paragraph, Report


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


def test_a_closed_pipe_loses_no_files(tmp_path, monkeypatch):
    def closed(*_, **__):
        raise BrokenPipeError

    monkeypatch.setattr(click, "echo", closed)
    report = Report("Title", [Paragraph("Findings.")])
    with pytest.raises(BrokenPipeError):
        show_replication(report, dict, as_json=False, folder=str(tmp_path))
    assert "Findings." in (tmp_path / "report.txt").read_text()
