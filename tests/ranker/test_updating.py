import shlex
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import wekarank as wr

FIXTURES = Path(__file__).parent / "fixtures"
GLASS = wr.read("glass").take(np.random.default_rng(0).permutation(214))
FRAME = GLASS.to_frame().astype({"Type": str})
IS_OLD = (FRAME["Type"] != "containers") & (FRAME.index < 150)
OLD, NEW = FRAME[IS_OLD], FRAME[~IS_OLD]


def rows_of(cli, model):
    assert cli("convert", model, "rows.arff").code == 0
    return wr.read("rows.arff")


@pytest.mark.parametrize(
    "flags",
    [
        "-W J48 --warm",
        "-W NaiveBayes -F Normalize --method prior -k 5 --confidence 0.8 --per-class -s 4",
        "-W IBk --confidence 0.8 --calibration cv -x 2 -k 4 --reduce 'select columns=4'",
        "-W J48 --confidence 0.7 --time RI --calibration-share 0.4",
    ],
)
def test_an_updated_model_ranks_as_one_trained_on_the_joined_files(cli, flags):
    flags = shlex.split(flags)
    OLD.to_csv("old.csv", index=False)
    NEW.iloc[:, ::-1].to_csv("new.csv", index=False)
    pd.concat([OLD, NEW]).to_csv("both.csv", index=False)
    assert cli("train", "old.csv", "-d", "m", "--keep-data", *flags).code == 0
    updated = cli("train", "-l", "m", "-t", "new.csv", "-d", "m", "--json").json
    joined = cli("train", "both.csv", "-d", "j", "--json", "--keep-data", *flags).json
    assert "containers" in updated["classes"]
    unlike = {"trained_at": None, "relation": None}
    assert updated | unlike == joined | unlike
    ours, theirs = (cli("rank", "-l", name, "glass", "--probabilities").out for name in "mj")
    assert ours == theirs != ""
    assert rows_of(cli, "m").fingerprint == wr.read("both.csv").fingerprint


@pytest.mark.parametrize("learner", ["J48", DecisionTreeClassifier(max_depth=3)], ids=str)
def test_update_sorts_a_new_class_in_as_fit_does(learner):
    both = pd.concat([OLD, NEW])
    X, y = both.iloc[:, :-1].to_numpy(), np.unique(both["Type"], return_inverse=True)[1]
    weights, count = 1 + np.arange(214) % 3, len(OLD)
    ranker = wr.CascadeRanker(learner, confidence=0.7).fit(X[:count], y[:count], weights[:count])
    assert ranker.update(X[count:], y[count:], weights[count:]) is ranker
    whole = wr.CascadeRanker(learner, confidence=0.7).fit(X, y, weights)
    assert ranker.classes_.tolist() == whole.classes_.tolist() == list(range(6))
    assert ranker.rank(X).tolist() == whole.rank(X).tolist()


def test_the_command_line_updates_a_model_of_pythons_and_keeps_its_labels(cli):
    wr.CascadeRanker("J48").fit(pd.DataFrame({"x": [1, 2, 8, 9]}), [10, 10, 30, 30]).save(
        "m", data=True
    )
    Path("new.csv").write_text("x,class\n5,20\n5.5,20\n")
    assert cli("train", "-l", "m", "new.csv", "-d", "m").code == 0
    ranker = wr.load("m").update([{"x": 20, "class": 5}, {"x": 21, "class": 5}])
    assert ranker.classes_.tolist() == [5, 10, 20, 30]
    assert ranker.predict([{"x": 5}, {"x": 20}]).tolist() == [20, 5]


def test_format_1_gets_its_rows_order_and_its_held_out_share_back(cli):
    settings = {"confidence": 0.7, "calibration_share": 0.3, "random_state": 5}
    # Release 0.1.0 fitted it with these settings, on the first 151 rows.
    path = FIXTURES / "version-1-held-out.model"
    assert rows_of(cli, path).fingerprint == GLASS.take(range(151)).fingerprint
    old = wr.load(path)
    expected = wr.CascadeRanker("J48", **settings).fit(GLASS).rank(GLASS)
    assert old.update(GLASS.take(range(151, 214))).rank(GLASS).tolist() == expected.tolist()


def test_format_1_with_a_reduction_is_refused_as_it_lost_rows():
    with pytest.raises(wr.InputError, match=r"version-1\.model: this model kept only what its"):
        wr.load(FIXTURES / "version-1.model").update("iris")


def test_rows_given_for_calibration_serve_again():
    own, first, more = (GLASS.take(range(start, 214, 3)) for start in range(3))
    ranker = wr.CascadeRanker("J48", confidence=0.7).fit(first, calibration_data=own).update(more)
    both = GLASS.take([*range(1, 214, 3), *range(2, 214, 3)])
    whole = wr.CascadeRanker("J48", confidence=0.7).fit(both, calibration_data=own)
    assert ranker.rank(GLASS).tolist() == whole.rank(GLASS).tolist()


def test_a_failed_update_leaves_the_ranker_as_it_was():
    ranker = wr.CascadeRanker("J48", 2, confidence=0.9).fit("iris")
    before, noise = ranker.rank("iris").tolist(), wr.read("iris").to_frame()
    with pytest.raises(wr.InputError, match="out of reach"):
        ranker.update(noise.assign(**{"class": [f"c{at % 30}" for at in range(150)]}))
    with pytest.raises(wr.InputError, match="none of the new rows has a value of 'class'"):
        ranker.update(noise.assign(**{"class": None}))
    assert (ranker.rank("iris").tolist(), len(ranker.classes_)) == (before, 3)


def test_an_update_that_is_interrupted_as_it_writes_leaves_the_old_file(cli, monkeypatch):
    open_member = zipfile.ZipFile.open

    def interrupt(archive, name, mode="r", *rest, **options):
        if mode == "w" and archive.namelist():
            raise KeyboardInterrupt
        return open_member(archive, name, mode, *rest, **options)

    OLD.to_csv("old.csv", index=False)
    cli("train", "old.csv", "-d", "m", "--keep-data")
    NEW.to_csv("old.csv", index=False)
    before = Path("m").read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "open", interrupt)
    done = cli("train", "-l", "m", "-t", "old.csv", "-d", "m")
    assert done.code == 130
    Path("old.csv").unlink()
    assert {file.name: file.read_bytes() for file in Path().iterdir()} == {"m": before}


def parts(name="glass"):
    data = wr.read(name)
    return np.array_split(np.random.default_rng(0).permutation(data.n_rows), 3), data


@pytest.mark.parametrize("name", ["glass", "car"])
def test_rows_that_the_model_has_are_refused(cli, name):
    (first, second, third), data = parts(name)
    files = {"a": first, "b": second, "overlap": np.r_[second[-30:], third]}
    for file, rows in files.items():
        wr.write(data.take(rows), f"{file}.arff")
    cli("train", "a.arff", "-d", "m", "--keep-data")
    assert cli("train", "-l", "m", "b.arff", "-d", "m").code == 0
    before = Path("m").read_bytes()
    for again in (["a"], ["b"], ["overlap"]):
        done = cli("train", "-l", "m", "-d", "m", *(f"-t{file}.arff" for file in again))
        assert (done.code, Path("m").read_bytes()) == (2, before)
        assert f"{again[0]}.arff: the model has " in done.err
    ranker = wr.load("m").update(data.take(third[:3])).update(data.take(third[3:]))
    for again in (third[:3], second[::-1]):
        with pytest.raises(wr.InputError, match="has these rows already"):
            ranker.update(data.take(again))


def test_saving_an_update_keeps_the_rows_of_its_own_file_alone(cli):
    (first, second, _), data = parts()
    ranker = wr.CascadeRanker().fit(data.take(first))
    ranker.save("own", data=True)
    ranker.update(data.take(second))
    for name in ("own", "shared"):
        ranker.save(name)
        assert cli("info", name, "--json").json["has_rows"] == (name == "own")


def test_rows_that_recur_by_chance_are_added(cli):
    car, random = wr.read("car"), np.random.default_rng(0)
    ranker = wr.CascadeRanker().fit(car)
    for count in (1, 1, 5, 300):
        ranker.update(car.take(random.integers(1728, size=count)))
    ranker.save("m", data=True)
    assert rows_of(cli, "m").n_rows == 1728 + 307


class Slow(DecisionTreeClassifier):
    """Stops in the middle of ranking, until the test lets it go on."""

    has_begun, may_end = threading.Event(), threading.Event()

    def predict_proba(self, X):
        if not self.has_begun.is_set():
            self.has_begun.set()
            assert self.may_end.wait(60)
        return super().predict_proba(X)


@pytest.mark.parametrize("ask", ["rank", "predict"])
def test_ranking_during_an_update_keeps_its_own_labels(ask):
    Slow.has_begun.clear()
    Slow.may_end.clear()
    ranker = wr.CascadeRanker(Slow(), 1).fit([[1.0], [2.0]], ["m", "z"])
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(getattr(ranker, ask), [[2.0]])
        assert Slow.has_begun.wait(60)
        ranker.update([[9.0]], ["a"])
        Slow.may_end.set()
        assert answer.result().ravel().tolist() == ["z"]


def test_updates_in_threads_wait_for_each_other(cli):
    (first, *others), data = parts()
    ranker = wr.CascadeRanker().fit(data.take(first))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ranker.update, map(data.take, np.array_split(np.concatenate(others), 8))))
    ranker.save("m", data=True)
    assert rows_of(cli, "m").n_rows == 214


def test_of_two_updates_of_a_file_the_later_is_refused(cli):
    (first, *others), data = parts()
    wr.CascadeRanker().fit(data.take(first)).save("m", data=True)
    rankers = [wr.load("m").update(data.take(rows)) for rows in others]
    # More inner models are no reason to refuse.
    assert "Saved" in cli("rank", "-l", "m", "glass", "--save").err
    with ThreadPoolExecutor(2) as pool:
        errors = [job.exception() for job in [pool.submit(each.save, "m") for each in rankers]]
    assert errors.count(None) == 1
    assert "saved by another" in str(errors[0] or errors[1])
    wr.load("m").update(data.take(others[1 - errors.index(None)])).save("m")
    assert rows_of(cli, "m").n_rows == 214
