import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import run_python
from wekarank import InputError
from wekarank.workflows.batch import run_batch
from wekarank.workflows.batch_report import load_batch

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

#: wekarank batch iris broken.arff -W J48 -x 3 --runs 2
VERSION_1 = Path(__file__).parent / "fixtures" / "version-1.sqlite"


@pytest.fixture
def store(tmp_path):
    return Path(shutil.copy(VERSION_1, tmp_path / "batch.sqlite"))


def change(store, statement):
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript(statement)


def test_version_1_opens_and_its_keys_still_hold(store):
    stored = load_batch(store.parent)
    assert stored.counts == {"computed": 2, "reused": 0, "failed": 2, "missing": 0}
    assert "broken.arff" in stored.failures[0]["cause"]
    again = run_batch("iris", "J48", store.parent, folds=3, runs=2, reports=False)
    assert again.counts["reused"] == 2
    fresh = run_batch("iris", "J48", store.parent / "fresh", folds=3, runs=2, reports=False)
    assert stored.to_frame().accuracy.tolist() == fresh.to_frame().accuracy.tolist()


def test_a_report_needs_neither_java_nor_slow_imports(store):
    program = (
        "import sys; from wekarank.cli.main import main; code = main(['report', sys.argv[1]]); "
        "print(code, {'jpype', 'pandas', 'scipy.stats', 'sklearn'} & set(sys.modules))"
    )
    assert run_python("-c", program, store.parent).out.endswith("0 set()\n")
    assert (store.parent / "report.html").exists()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "has format 2"),
        ("PRAGMA application_id = 0", "another program's"),
        ("DROP TABLE results", "damaged"),
        ("UPDATE results SET outcome = '{}'", "damaged"),
    ],
)
def test_a_strange_store_is_refused(store, statement, message):
    change(store, statement)
    with pytest.raises(InputError, match=message):
        load_batch(store.parent)
    with pytest.raises(InputError, match=message):
        run_batch("iris", "J48", store.parent, folds=3)


@pytest.mark.parametrize("content", [b"my notes, " * 50, VERSION_1.read_bytes()[:6000]])
def test_a_damaged_store_is_left_as_it_is(store, content):
    store.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        run_batch("iris", "J48", store.parent)
    assert store.read_bytes() == content


def test_reading_an_empty_folder_creates_nothing(tmp_path):
    with pytest.raises(InputError, match="no batch here"):
        load_batch(tmp_path)
    assert not list(tmp_path.iterdir())
