import json
from pathlib import Path

import pytest

from wekarank import InputError, WekarankWarning, cross_validate, read, replicate_thesis

FIXTURE = Path(__file__).parent / "fixtures" / "times-v1.json"
CONFIGURATIONS = ("classifier", "static", "dynamic")
#: The figures of the fixture, which no measurement would give.
STORED = {"train_ms": 20.5, "test_ms": 1.5, "total_ms": 22, "models": 29}


@pytest.fixture
def quickly(monkeypatch):
    """The real timing takes 15 s a learner."""
    monkeypatch.setattr("wekarank.replications.thesis.design.TIMED_SET", "iris")
    monkeypatch.setattr("wekarank.replications.thesis.timing.MAX_ROUNDS", 2)


@pytest.fixture(scope="module")
def version_1(tmp_path_factory):
    """The fixture's content, as if measured on the thesis's set with the programs at hand."""
    set_up = replicate_thesis(tmp_path_factory.mktemp("set-up"), "4.6", learners="J48,SMO")
    conditions = {"data": read("segment-challenge").fingerprint, **set_up.versions}
    content = json.loads(FIXTURE.read_text())
    return content | {
        "conditions": conditions,
        "times": dict.fromkeys(set_up.learners.values(), content["times"]["J48"]),
    }


def timed(folder, learners="J48"):
    return replicate_thesis(folder, "4.8", learners=learners)


def reused(folder, content, learners="J48"):
    (folder / "times.json").write_text(json.dumps(content))
    with pytest.warns(WekarankWarning, match="Delete it to measure again"):
        return timed(folder, learners)


@pytest.mark.usefixtures("quickly")
def test_no_model_is_skipped_and_times_are_kept_for_the_same_versions(tmp_path):
    times, store = timed(tmp_path).times["J48"], tmp_path / "times.json"
    # Following rows only until they are hits would need fewer than all four models.
    assert [times[name].models for name in CONFIGURATIONS] == [1, 4, 4]
    assert times["static"].lists == times["dynamic"].lists != times["classifier"].lists
    content = json.loads(store.read_text())
    assert reused(tmp_path, content).times["J48"] == times
    content["conditions"]["weka"] = "3.7.12"
    store.write_text(json.dumps(content))
    assert timed(tmp_path).times["J48"] != times


@pytest.mark.usefixtures("quickly")
def test_stock_weka_is_timed_and_the_fast_parts_come_back(tmp_path, monkeypatch):
    used = set()

    def watched(*arguments, **settings):
        result = cross_validate(*arguments, **settings)
        used.add(result.fast_parts)
        return result

    monkeypatch.setenv("WEKARANK_STOCK_WEKA", "")
    monkeypatch.setattr("wekarank.replications.thesis.timing.cross_validate", watched)
    timed(tmp_path)
    assert used == {()}
    assert cross_validate("J48", "iris", folds=2).fast_parts == ("J48",)


def test_version_1_still_opens(tmp_path, version_1):
    result = reused(tmp_path, version_1)
    assert result.to_dict()["times"]["J48"]["static"] == STORED
    assert [claim.verdict for claim in result.claims] == ["Holds", "Holds"]


def test_times_out_of_order_and_unequal_lists_are_named(tmp_path, version_1):
    content = json.loads(json.dumps(version_1))
    j48, smo = content["times"].values()
    j48["dynamic"]["lists"] = "other"
    smo["dynamic"]["train_ms"] = 21
    order, lists = reused(tmp_path, content, "J48,SMO").claims
    assert (order.verdict, order.ours) == ("Does not hold", "True of J48. Not of SMO.")
    assert (lists.verdict, lists.ours) == ("Does not hold", "True of SMO. Not of J48.")


@pytest.mark.parametrize(
    ("old", "new"), [("}", ""), ('_version": 1', '_version": 2'), ("20.5", '"x"'), ("static", "s")]
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, version_1, old, new):
    (tmp_path / "times.json").write_text(json.dumps(version_1).replace(old, new))
    with pytest.raises(InputError, match="Move or delete it"):
        timed(tmp_path)
