import csv
import gzip
import io
import json
import os
import random
import re
import shutil
import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from tests.batches import figures, printed, prose, sets_of_each_age, times
from tests.helpers import run_python
from tests.stored.test_batch_folder import AS_MEANT, AS_STORED
from wekarank import (
    InputError,
    WekarankError,
    WekarankWarning,
    cross_validate,
    load_batch,
    read,
    report_batch,
    run_batch,
)

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

FIXTURES = Path(__file__).parent / "fixtures"
#: wekarank batch iris broken.arff -W J48 -x 3 --runs 2
VERSION_1 = FIXTURES / "version-1.sqlite"
#: OneR on wine, and then `RICH`. What version 0.1.0 reported of it is beside it.
VERSION_1_RICH = FIXTURES / "version-1-rich.sqlite"
RICH = {
    "data": ["iris", FIXTURES / "dated.arff", "wine"],
    "learners": ["J48", "RandomTree"],
    "reduce": ["none", AS_MEANT],
    "folds": 2,
    "reports": False,
}
#: wekarank batch iris wine -W J48 -W OneR -x 2. What version 0.2.0 reported is beside it.
VERSION_2 = FIXTURES / "version-2.sqlite"
SMALL = {"data": ["iris", "wine"], "learners": ["J48", "OneR"], "folds": 2, "reports": False}
#: Version 0.2.0's `run_batch` of `sets_of_each_age` with J48, k = 2 and five folds.
VERSION_2_AGES = FIXTURES / "version-2-ages.sqlite"
#: Neither release knew it.
NEWER = ["accuracy_without_copies"]


@pytest.fixture
def copy_of(tmp_path):
    return lambda fixture: Path(shutil.copyfile(fixture, tmp_path / "batch.sqlite"))


def change(store, statement):
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript(statement)


def figures_by_data_set(text):
    """As a set, since longer names take more tables, which each repeat the baseline's."""
    rows = re.findall(r"^(iris|wine|dated) (.*)", text, re.MULTILINE)
    return {(name, x) for name, row in rows for x in re.findall(r"\d+\.\d\d\b", row)}


def is_within(old, new):
    if isinstance(old, dict):
        return all(is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return all(is_within(*pair) for pair in zip(old, new, strict=True))
    return old == (pytest.approx(new, rel=1e-12) if isinstance(new, float) else new)


def test_version_1_opens_and_its_keys_still_hold(copy_of, tmp_path):
    copy_of(VERSION_1)
    (tmp_path / ".batch.lock").touch()
    stored = load_batch(tmp_path)
    assert stored.counts == {"computed": 2, "reused": 0, "failed": 2, "missing": 0}
    assert "broken.arff" in stored.failures[0]["cause"]
    again = run_batch("iris", "J48", tmp_path, folds=3, runs=2, reports=False)
    assert again.counts["reused"] == 2
    fresh = run_batch("iris", "J48", tmp_path / "fresh", folds=3, runs=2, reports=False)
    frame = stored.to_frame(folds=True)
    absent = {*frame.columns[frame.isna().all()], "outdated"}
    # Version 1 does not say whether rows had weights. The data settles that.
    assert (len(stored.outdated), again.outdated) == (2, [])
    assert not absent & {"accuracy", "precision", "recall", "training_rows", "training_attributes"}
    assert figures(stored, absent) == figures(again, absent) == figures(fresh, absent)


@pytest.mark.parametrize("fixture", [VERSION_1_RICH, VERSION_2], ids=lambda path: path.stem)
def test_a_store_reports_all_that_it_did_and_is_left_as_it_is(copy_of, tmp_path, cli, fixture):
    store = copy_of(fixture)
    reported = gzip.decompress(fixture.with_suffix(".reports.json.gz").read_bytes()).decode()
    old = json.loads(reported.replace(AS_STORED[:-1], AS_MEANT[:-1]))
    comparison = report_batch(tmp_path, write=False)
    new = {form: printed(cli, tmp_path, "--format", form) for form in ("text", "csv", "arff")}
    figures_then = json.loads(old["json"])
    # Lists of three hold every class of these sets, and are no longer tested.
    for contests in filter(
        lambda each: isinstance(each, list), figures_then["statistics"].values()
    ):
        contests[:] = [each for each in contests if each.get("level") != 3]
    assert is_within(figures_then, comparison.to_dict())
    then, now = (figures_by_data_set(each["text"]) for each in (old, new))
    assert then == now
    assert len(then) > 8
    assert is_within(*(list(csv.DictReader(each["csv"].splitlines())) for each in (old, new)))
    before, after = (read(io.StringIO(each["arff"]), class_attribute=None) for each in (old, new))
    then, now = before.to_frame(), after.to_frame()
    # They held our accuracy under Weka's name. Version 1 lacks the counts for Weka's own figure.
    assert then.pop("Percent_correct").tolist() == now.Accuracy_at_1.tolist()
    assert now.Percent_correct.isna().all() == (fixture == VERSION_1_RICH)
    pd.testing.assert_frame_equal(now[then.columns], then, check_exact=True)
    assert store.read_bytes() == fixture.read_bytes()


def test_migration_loses_nothing_and_repeats_only_what_the_date_race_could_touch(copy_of, tmp_path):
    store = copy_of(VERSION_1_RICH)
    before = load_batch(tmp_path).to_frame(folds=True).drop(columns="outdated")
    results = run_batch(output=tmp_path, **RICH)
    computed = [results.label(each.unit) for each in results.records if not each.reused]
    assert [(each["dataset"], each["learner"]) for each in computed] == [
        ("dated", "RandomTree")
    ] * 2
    kept = "dataset != 'dated' or learner == 'J48'"
    assert results.to_frame(folds=True).query(kept).equals(before.query(kept))
    assert run_batch(output=tmp_path, **RICH).counts["reused"] == 12
    assert run_batch("wine", "OneR", tmp_path, folds=2, reports=False).counts["reused"] == 1
    with closing(sqlite3.connect(store)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_method_added_to_version_1_is_all_that_runs(copy_of, tmp_path):
    copy_of(VERSION_1)
    before, methods = load_batch(tmp_path), ["benchmark", "cascade", "pairwise"]
    results = run_batch("iris", "J48", tmp_path, folds=3, runs=2, methods=methods, reports=False)
    assert results.counts["computed"] == 2
    assert all(times(results, method) == times(before, method) for method in methods[:2])
    assert list(dict.fromkeys(results.to_frame().method)) == methods


def test_a_newer_metric_is_absent_until_it_is_asked_for(copy_of, tmp_path, cli):
    copy_of(VERSION_1)
    assert load_batch(tmp_path).to_frame().kappa.isna().all()
    printed = " ".join(cli("report", tmp_path, "--metric", "kappa").out.split())
    assert "Kappa statistic is absent from 2 results" in printed
    assert "again with --all-metrics" in printed
    flags = "batch", "iris", "-x", 3, "-o", tmp_path, "--json"
    assert cli(*flags, "--dry-run").json["results"][0]["kappa"] is None
    filled = cli(*flags, "--all-metrics").json
    assert filled["results"][0]["kappa"] == cross_validate("J48", "iris", folds=3).summary.kappa
    assert cli(*flags, "--all-metrics", "--dry-run").json["counts"]["reused"] == 1


def test_version_2_opens_and_its_keys_still_hold(copy_of, tmp_path):
    copy_of(VERSION_2)
    stored = load_batch(tmp_path)
    assert run_batch(output=tmp_path, **SMALL).counts["reused"] == 4
    fresh = run_batch(output=tmp_path / "fresh", **SMALL)
    assert (figures(stored, NEWER), stored.outdated) == (figures(fresh, NEWER), [])


def test_old_results_get_todays_definitions_or_a_mark_and_only_those_run_again(
    copy_of, tmp_path, cli
):
    copy_of(VERSION_2_AGES)
    batch = {"data": sets_of_each_age(), "learners": "J48", "k": 2, "folds": 5, "reports": False}
    stored, fresh = load_batch(tmp_path), run_batch(output=tmp_path / "fresh", **batch)

    def same(of_sets, columns, *, folds):
        then, now = (each.to_frame(folds=folds) for each in (stored, fresh))
        rows = now.dataset.isin(of_sets)
        pd.testing.assert_frame_equal(then.loc[rows, columns], now.loc[rows, columns], rtol=1e-12)

    same(["glass"], ["accuracy", "precision", "recall"], folds=True)
    same(["rare"], ["accuracy", "precision", "recall"], folds=False)
    same(["glass", "rare", "weighted"], ["percent_correct"], folds=True)
    assert [each["dataset"] for each in stored.outdated] == ["rare", "weighted"]
    assert set(stored.to_frame().query("outdated").dataset) == {"rare", "weighted"}
    assert "older wekarank stored 2 results on 'rare', 'weighted'" in prose(cli, tmp_path)
    assert "@attribute Outdated" in printed(cli, tmp_path, "--format", "arff")

    again = run_batch(output=tmp_path, **batch)
    assert [record.status for record in again.records] == ["reused", "computed", "computed"]
    assert is_within(figures(again, NEWER), figures(fresh, NEWER))
    assert "older wekarank" not in prose(cli, tmp_path)


def test_an_old_result_whose_seed_was_discarded_is_marked_and_runs_again(copy_of, tmp_path):
    """Version 0.2.0 ran this batch."""
    copy_of(FIXTURES / "version-2-seeds.sqlite")
    assert [each["learner"] for each in load_batch(tmp_path).outdated] == ["RandomTree -S 2"]
    learners = ["RandomTree", "RandomTree -S 2"]
    again = run_batch("wine", learners, tmp_path, filters="Normalize", k=1, folds=2, reports=False)
    assert ([each.status for each in again.records], again.outdated) == (["reused", "computed"], [])


def test_a_report_needs_neither_java_nor_scikit_learn(copy_of, tmp_path):
    copy_of(VERSION_1)
    program = (
        "import sys; from wekarank.cli.main import main; code = main(['report', sys.argv[1]]); "
        "print(code, {'jpype', 'sklearn'} & set(sys.modules))"
    )
    assert run_python("-c", program, tmp_path).out.endswith("0 set()\n")
    assert (tmp_path / "report.html").exists()


def test_pandas_waits_until_figures_are_asked_for(tmp_path):
    program = (
        "import sys, wekarank as wr; results = wr.run_batch('iris', 'ZeroR', '.', reports=False); "
        "print(results.counts['computed'], 'pandas' in sys.modules)"
    )
    assert run_python("-c", program, cwd=tmp_path).out == "1 False\n"


@pytest.mark.parametrize("fixture", [VERSION_1, VERSION_2])
def test_a_read_only_folder_gets_its_tables_printed(copy_of, tmp_path, cli, monkeypatch, fixture):
    copy_of(fixture)
    # Permissions do not bind root, so SQLite and the system are told here.
    connect = sqlite3.connect
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda name, **rest: connect(name and f"{name.as_uri()}?mode=ro", uri=True, **rest),
    )
    done = cli("report", tmp_path)
    assert (done.code, "Leaderboard" in done.out, "read-only" in done.err) == (0, True, True)
    assert [path.name for path in tmp_path.iterdir()] == ["batch.sqlite"]


@pytest.mark.parametrize(
    ("fixture", "statement", "message"),
    [
        (VERSION_2, "PRAGMA user_version = 3", "has format 3"),
        (VERSION_2, "PRAGMA application_id = 0", "another program's"),
        (VERSION_2, "DROP TABLE entries", "damaged"),
        (VERSION_1, "DROP TABLE results", "damaged"),
    ],
)
def test_a_strange_store_is_refused(copy_of, tmp_path, fixture, statement, message):
    change(copy_of(fixture), statement)
    with pytest.raises(InputError, match=message):
        load_batch(tmp_path)
    with pytest.raises(InputError, match=message):
        run_batch("iris", "J48", tmp_path, folds=3)


@pytest.mark.parametrize("content", [b"my notes, " * 50, VERSION_1.read_bytes()[:6000]])
def test_a_damaged_store_is_left_as_it_is(tmp_path, content):
    (store := tmp_path / "batch.sqlite").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        run_batch("iris", "J48", tmp_path)
    assert store.read_bytes() == content


def test_a_damaged_result_is_named_and_alone_computed_again(copy_of, tmp_path):
    store = copy_of(VERSION_2)
    whole = load_batch(tmp_path)
    first = "(SELECT min(name) FROM entries WHERE name GLOB 'result/*')"
    change(store, f"UPDATE entries SET content = replace(content, '9', '8') WHERE name = {first}")
    with pytest.warns(WekarankWarning, match="damaged results of '(J48|OneR) on (iris|wine)'"):
        [failure] = load_batch(tmp_path).failures
    with pytest.warns(
        WekarankWarning, match=f"{failure['learner']} on {failure['dataset']} is dam"
    ):
        mended = run_batch(output=tmp_path, **SMALL)
    assert (figures(mended, NEWER), mended.counts["computed"]) == (figures(whole, NEWER), 1)
    is_kept = [times(mended, method) == times(whole, method) for method in ("benchmark", "cascade")]
    assert sorted(is_kept) == [False, True]


def test_an_unreadable_result_of_version_1_is_damage_too(copy_of, tmp_path):
    change(copy_of(VERSION_1), "UPDATE results SET outcome = '{}' WHERE rowid = 1")
    assert sum("damaged" in each["cause"] for each in load_batch(tmp_path).failures) == 1
    counts = run_batch("iris", "J48", tmp_path, folds=3, runs=2, reports=False).counts
    assert (counts["computed"], counts["reused"]) == (1, 1)


@pytest.mark.parametrize("name", ["batch/plan", "batch/data/0", "batch/unit/1"])
def test_damage_to_the_description_costs_no_work(copy_of, tmp_path, name):
    change(copy_of(VERSION_2), f"UPDATE entries SET content = content || ' ' WHERE name = '{name}'")
    with warnings.catch_warnings(action="error"), pytest.raises(Exception, match="damaged"):
        load_batch(tmp_path)
    assert run_batch(output=tmp_path, **SMALL).counts["reused"] == 4


def test_a_lost_page_costs_only_the_results_on_it(copy_of, tmp_path):
    store = copy_of(VERSION_2)
    whole, content = figures(load_batch(tmp_path), NEWER), bytearray(store.read_bytes())
    content[-4096:] = bytes(4096)
    store.write_bytes(content)
    with pytest.warns(WekarankWarning, match="this store is damaged"):
        results = run_batch(output=tmp_path, **SMALL)
    assert (figures(results, NEWER), results.counts["reused"] >= 2) == (whole, True)
    with warnings.catch_warnings(action="error"):
        load_batch(tmp_path)


def test_no_flipped_bit_changes_a_figure_in_silence(tmp_path):
    """Every other flip hits SQLite's own structure, which is rare among bytes taken at random.

    WEKARANK_FLIPS=500 makes more flips, and runs the batch again after each.
    """
    content, draw = VERSION_2.read_bytes(), random.Random(1)
    (store := tmp_path / "batch.sqlite").write_bytes(content)
    whole = load_batch(tmp_path)
    expected, rows, told = whole.to_dict(), figures(whole, NEWER), 0
    for flip in range(int(os.environ.get("WEKARANK_FLIPS", 100))):
        at = draw.randrange(len(content))
        at = at if flip % 2 else at - at % 4096 + draw.randrange(120 if at < 4096 else 24)
        flipped = bytes([content[at] ^ 1 << draw.randrange(8)])
        store.write_bytes(content[:at] + flipped + content[at + 1 :])
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                found = load_batch(tmp_path)
            assert all(row in expected["results"] for row in found.to_dict()["results"]), at
            assert caught or found.to_dict() == expected, at
            told += bool(caught)
            if "WEKARANK_FLIPS" in os.environ or (caught and flip % 5 == 0):
                assert figures(run_batch(output=tmp_path, **SMALL), NEWER) == rows, at
        except WekarankError:
            told += 1
    assert told > flip / 4


def test_reading_an_empty_folder_creates_nothing(tmp_path):
    with pytest.raises(InputError, match="no batch here"):
        load_batch(tmp_path)
    assert not list(tmp_path.iterdir())
