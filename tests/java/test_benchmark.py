"""The benchmark's own measuring and judging. Nothing here is a test of speed."""

import sys
from dataclasses import replace

import pytest

from scripts.harness import ROOT, Failed, Usage, at_least, at_most, bundled, measure
from scripts.speed import sides, stock
from scripts.speed.parts import agreement
from scripts.speed.sides import Answer, Bench, Work
from tests.java.toolkit import J48, WEKA_JAR

SCRIPTS = sorted([*ROOT.glob("scripts/benchmark_*.py"), *ROOT.glob("scripts/check_*.py")])
WORK = Work((bundled("iris"),), (J48,), k=2, folds=2)
ANSWER = Answer([50.0, 100.0], [50.0, 75.0], 3, [[0, 1], [0, 2]])


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({"models": 1}, ["ok", "ok"]),
        ({"lists": None}, ["ok"]),
        ({"lists": [[0, 1], [0, 1]]}, ["ok", "MISS"]),
        ({"cascade": [50.0, 99.999]}, ["MISS", "ok"]),
        ({"benchmark": [50.001, 75.0]}, ["MISS", "ok"]),
        ({"cascade": [], "benchmark": []}, ["MISS", "ok"]),
    ],
)
def test_any_difference_in_the_answers_is_a_miss(changes, verdicts):
    checks = agreement("part", WORK, [ANSWER], [replace(ANSWER, **changes)])
    assert [check.verdict for check in checks] == verdicts


@pytest.mark.parametrize("name", ["saved", "bayes"])
@pytest.mark.parametrize(("slip", "verdict"), [([], "ok"), (["-k", 2], "MISS")])
def test_a_race_with_stock_weka_compares_the_answers(cli, tmp_path, name, slip, verdict):
    class InProcess(Bench):
        def wekarank(self, *words):
            slipped = [] if "--stock-weka" in words else slip
            assert cli(*words, *slipped).code == 0
            return Usage(1, 1, 1, "", "")

    bench = InProcess(tmp_path, tmp_path, quick=True, reuse_baseline=False, is_warm=True)
    _, (speed, answers) = stock.against_stock(name, bench)
    assert (speed.verdict, answers.verdict) == ("MISS", verdict)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_a_script_finds_all_that_it_imports(script):
    assert measure([sys.executable, script, "--help"]).out.startswith("usage:")


def test_verdicts():
    expected = ["MISS", "ok, short of aim", "ok, aim reached"]
    assert [at_least("", ratio, 4, 10).verdict for ratio in (3.99, 4, 10)] == expected
    assert [at_most("", ratio, 3, 1.5).verdict for ratio in (3.01, 3, 1.5)] == expected


def test_a_failed_process_is_no_measurement():
    with pytest.raises(Failed, match=r"(?s)exited with 1.*\nno heap"):
        measure([sys.executable, "-c", "raise SystemExit('no heap')"])


def test_a_saved_baseline_serves_only_the_same_work_on_request(built, tmp_path, monkeypatch):
    monkeypatch.setattr(Bench, "_class_path", f"{WEKA_JAR}:{built / 'driver.jar'}")
    monkeypatch.setattr(sides, "SAVED_BASELINES", tmp_path / "saved")
    bench = Bench(tmp_path, tmp_path, quick=True, reuse_baseline=True)
    assert bench.saved_baseline(WORK) is None
    usage = bench.baseline(WORK)
    assert bench.saved_baseline(WORK) == usage
    assert bench.saved_baseline(replace(WORK, k=3)) is None
    assert bench.saved_baseline(replace(WORK, files=(bundled("wine"),))) is None
    assert replace(bench, reuse_baseline=False).saved_baseline(WORK) is None
