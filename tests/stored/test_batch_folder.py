"""A batch's folder from 0.2.0: its store, its record of files, and what it reported.

The batch has a sweep, two methods, a reduction, two runs, and a learner that fails.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tests.stored.questions import FIXTURES, assert_same

#: What the stored reduction meant, with the defaults of its time.
AS_STORED, AS_MEANT = (
    "select rows=50%",
    "select function=facility-location per-class=false rows=50%",
)
BATCH = [
    *("batch", "iris.arff", "wine.arff", "-W", "tree=J48 -M {2,8}", "-W", "LinearRegression"),
    *("--method", "cascade", "--method", "pairwise"),
    *("--reduce", "none", "--reduce", AS_MEANT),
    *("-x", 2, "--runs", 2, "-k", 2, "-o", "out"),
]


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(FIXTURES / "batch-0.2.0.zip", tmp_path)
    return tmp_path / "out"


def cells_by_column(path):
    """As they are spelt. The stored files have their columns in another order."""
    lines = path.read_text().replace(AS_STORED[:-1], AS_MEANT[:-1]).splitlines()
    if path.suffix == ".csv":
        names, *rows = csv.reader(lines)
    else:
        names = [line for line in lines if line.startswith("@attribute")]
        rows = csv.reader(lines[lines.index("@data") + 1 :], quotechar="'", escapechar="\\")
    return dict(zip(names, zip(*rows, strict=True), strict=True))


def test_its_report_has_the_same_figures_and_files(cli, folder):
    files = {path: cells_by_column(path) for path in folder.glob("results.[ca]*")}
    assert len(files) == 2
    for path in files:
        path.unlink()
    reported = cli("report", "out", "--json").json
    assert_same(
        reported, json.loads(Path("report.json").read_text().replace(AS_STORED, AS_MEANT)), "report"
    )
    assert cli("report", "out").code == 0
    for path, then in files.items():
        now = cells_by_column(path)
        # It held our accuracy, which ties between pairs' votes set apart from Weka's figure.
        if name := next((name for name in then if "Percent_correct" in name), None):
            assert then.pop(name) == now["@attribute Accuracy_at_1 numeric"]
        assert {name: now[name] for name in then} == then


def test_its_record_lets_a_report_replace_the_files_that_it_names(cli, folder):
    (folder / "report.html").write_text("cut short")
    assert cli("report", "out").code == 0
    assert "Leaderboard" in (folder / "report.html").read_text()


def test_running_it_again_computes_only_what_failed(cli, folder):
    for name in ("iris.arff", "wine.arff"):
        shutil.copy(ROOT / "arff" / name, name)
    again = cli(*BATCH)
    assert "0 computed, 16 already stored, 8 failed" in again.out
    assert "this batch alone" not in again.err
    new_default = [AS_STORED if word == AS_MEANT else word for word in BATCH]
    assert "8 computed, 8 already stored, 8 failed" in cli(*new_default).out
