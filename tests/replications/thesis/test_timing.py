from pathlib import Path

import pytest

from wekarank.data.io.reading import read
from wekarank.replications.thesis import timing
from wekarank.replications.thesis.scores import Timing
from wekarank.support.errors import InputError, WekarankNote
from wekarank.support.progress import no_progress

FIXTURE = Path(__file__).parent / "fixtures" / "times-v1.json"


def test_no_model_is_skipped_and_times_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(timing, "MAX_ROUNDS", 2)

    def measure(weka):
        store = tmp_path / "times.json"
        return timing.measure_times(
            {"J48": "J48"}, read("iris"), {"weka": weka}, store, no_progress
        )

    times = measure("1")["J48"]
    # Following rows only until they are hits would need fewer than all four models.
    assert [times[name].models for name in ("classifier", "static", "dynamic")] == [1, 4, 4]
    assert times["static"].lists == times["dynamic"].lists != times["classifier"].lists
    with pytest.warns(WekarankNote, match="Delete it to measure again"):
        assert measure("1")["J48"] == times
    assert measure("2")["J48"] != times


def test_stock_weka_is_timed_and_the_fast_parts_come_back(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKARANK_STOCK_WEKA", "")
    monkeypatch.setattr(timing, "MAX_ROUNDS", 1)
    used, fastest = [], timing._fastest
    monkeypatch.setattr(
        timing, "_fastest", lambda runs: used.append(runs[0].fast_parts) or fastest(runs)
    )
    timing.measure_times({"J48": "J48"}, read("iris"), {}, tmp_path / "times.json", no_progress)
    assert used == [()] * 3
    assert timing.cross_validate("J48", "iris", folds=2).fast_parts == ("J48",)


def test_version_1_still_opens():
    times = timing.load_times(FIXTURE, {"data": "abc", "weka": "3.9.7"})
    assert times["J48"]["static"] == Timing(20.5, 1.5, 29, "whole")


@pytest.mark.parametrize(
    ("old", "new"), [("}", ""), ('_version": 1', '_version": 2'), ("20.5", '"x"'), ("static", "s")]
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new):
    (tmp_path / "times.json").write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(InputError, match="Move or delete it"):
        timing.load_times(tmp_path / "times.json", {"data": "abc", "weka": "3.9.7"})
