import shlex
import zipfile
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
    assert cli("train", "old.csv", "-d", "m", *flags).code == 0
    updated = cli("train", "-l", "m", "-t", "new.csv", "-d", "m", "--json").json
    joined = cli("train", "both.csv", "-d", "j", "--json", *flags).json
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
    wr.CascadeRanker("J48").fit(pd.DataFrame({"x": [1, 2, 8, 9]}), [10, 10, 30, 30]).save("m")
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
    with pytest.raises(wr.InputError, match="kept only what its reduction left"):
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

    cli("train", "iris", "-d", "m")
    before = Path("m").read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "open", interrupt)
    done = cli("train", "-l", "m", "-t", "iris", "-d", "m")
    assert done.code == 130
    assert "count twice" in done.err
    assert {file.name: file.read_bytes() for file in Path().iterdir()} == {"m": before}
