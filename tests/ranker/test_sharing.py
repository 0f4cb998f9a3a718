import pickle
import re
import stat
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekarank as wr

GLASS = wr.read("glass")


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "m"
    ranker = wr.CascadeRanker("J48", 2, mode="static", confidence=0.7).fit(GLASS)
    ranker.save(path, data=False)
    return ranker, path


def test_it_ranks_explains_and_warns_as_the_whole_model(pair):
    whole, path = pair
    moved = GLASS.to_frame().assign(Na=lambda frame: 2 * frame["Na"])
    for shared in (wr.load(path), pickle.loads(pickle.dumps(wr.load(path)))):
        for options in ({}, {"confidence": 0.6, "k": 1}):
            assert shared.rank(GLASS, **options).tolist() == whole.rank(GLASS, **options).tolist()
        assert shared.explain(GLASS.take([0, 99])) == whole.explain(GLASS.take([0, 99]))
        with pytest.warns(wr.WekarankWarning, match="moved well outside.*'Na'"):
            shared.rank(moved)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda path: wr.load(path).update(GLASS), "be updated"),
        (lambda path: wr.load(path).rank(GLASS, k=3), "give lists of more than 2"),
    ],
)
def test_what_needs_the_rows_is_refused(pair, attempt, words):
    with pytest.raises(wr.InputError, match=f"without its rows.*cannot {words}"):
        attempt(pair[1])


def test_the_rows_cannot_be_converted_back(cli, pair):
    done = cli("convert", pair[1], "rows.arff")
    assert done.code == 2
    assert re.search("without its rows.*cannot give them back", done.err)


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def rows_found(content, values):
    """As numpy and as Java would write them."""
    return sum(any(row.astype(f"{end}f8").tobytes() in content for end in "<>") for row in values)


@pytest.fixture
def patients(cli):
    """Wine's rows, after an id, a site, a number and a remark that must not get out."""
    frame = wr.read("wine").to_frame()
    frame.insert(0, "remark", [f"private words {at}" for at in range(178)])
    frame.insert(0, "number", 7_654_321.125 + np.arange(178) % 2)
    frame.insert(0, "site", [f"secret site {at % 9}" for at in range(178)])
    frame.insert(0, "patient", [f"secret name {at}" for at in range(178)])
    types = {"patient": "nominal", "remark": "string"}
    wr.write(wr.Dataset.from_frame(frame, types=types), "patients.arff")
    return frame.iloc[:, 4:-1].to_numpy()


@pytest.mark.parametrize(
    "flags",
    [
        ["-F", "Remove -R 1-4"],
        ["-F", "Remove -R 1-4", "-W", "RandomForest -I 3", "--confidence", 0.9],
        ["-F", "RemoveByName -E patient|site|number|remark", "--method", "pairwise", "-W", "SMO"],
        ["-F", "RemoveType -T string", "-F", "Reorder -R 4-last", "--method", "one-vs-rest"],
        ["--ignore", "patient,number,remark", "--group", "site", "--confidence", 0.9],
        ["--ignore", "patient,remark", "--time", "number", "--reduce", "select columns=3"],
    ],
    ids=lambda flags: " ".join(map(str, flags)),
)
def test_a_default_file_has_no_row_and_nothing_of_an_unused_column(cli, patients, flags):
    found = {}
    for name, keep in {"open": [], "kept": ["--keep-data"]}.items():
        done = cli("train", "patients.arff", "-d", name, *keep, *flags)
        assert ("holds the training rows" in done.out, done.code) == (bool(keep), 0), done.err
        content = unpacked(name)
        number = any(np.array(7_654_321.125, f"{end}f8").tobytes() in content for end in "<>")
        found[name] = rows_found(content, patients), b"secret" in content, b"private" in content
        assert keep or not number
    assert (found["open"], found["kept"][:2]) == ((0, False, False), (178, True))
    ours, whole = (cli("rank", "-l", name, "patients.arff", "--probabilities") for name in found)
    assert (ours.out, ours.err) == (whole.out, whole.err)


@pytest.mark.parametrize(
    "settings",
    [{}, {"filters": "Normalize"}, {"method": "pairwise"}, {"method": "one-vs-rest"}],
)
def test_no_label_stays_of_a_column_that_no_tree_tests(tmp_path, settings):
    frame = wr.read("iris").to_frame()
    frame.insert(0, "patient", [f"secret name {at}" for at in range(150)])
    ranker = wr.CascadeRanker(**settings).fit(frame.iloc[:, :-1], frame["class"])
    ranker.save(tmp_path / "m")
    assert b"secret" not in unpacked(tmp_path / "m")
    assert (wr.load(tmp_path / "m").rank(frame) == ranker.rank(frame)).all()


@pytest.mark.parametrize("learner", ["J48", "J48 -B"])
def test_the_labels_stay_of_a_column_that_a_tree_tests(tmp_path, learner):
    rows = [{"site": f"site {at % 12}"} for at in range(120)]
    classes = np.arange(120) % 3
    wr.CascadeRanker(learner).fit(pd.DataFrame(rows), classes).save(tmp_path / "m")
    assert (wr.load(tmp_path / "m").predict(rows[::-1]) == classes[::-1]).all()


def test_a_promise_for_every_class_needs_answers_that_deep(tmp_path):
    wr.CascadeRanker(k=2, confidence=0.9, per_class=True).fit("iris").save(tmp_path / "m")
    with pytest.raises(wr.InputError, match="cannot give lists of more than 2"):
        wr.load(tmp_path / "m").rank("iris", k=3)


def test_the_calibration_rows_probabilities_do_not_give_their_values_away(tmp_path):
    """With more classes than attributes, Logistic's log odds are equations for the row."""
    rows = GLASS.select([1, 2, 3, 9])
    ranker = wr.CascadeRanker("Logistic", 4, confidence=0.8).fit(rows)
    ranker.save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive, archive.open("answers/actual.npy") as member:
        stored = np.load(archive.open("answers/probabilities.npy"))
        is_hit = stored.argmax(axis=1) == np.load(member)
    assert {len(set(row)) for row in stored[is_hit]} == {2}
    struck = {"exclude": ranker.predict(rows)[:, None], "confidence": 0.6}
    assert (wr.load(tmp_path / "m").rank(rows, **struck) == ranker.rank(rows, **struck)).all()


@pytest.mark.parametrize("flags", ["--keep-data", "-W IBk", "--mode dynamic", "--warm"])
def test_a_file_with_rows_is_for_its_owner_alone(cli, flags):
    cli("train", "iris", "-d", "m")
    Path("m").chmod(0o644)
    assert "holds the training rows" in cli("train", "iris", "-d", "m", *flags.split()).out
    assert stat.S_IMODE(Path("m").stat().st_mode) == 0o600
    assert cli("convert", "m", "rows.arff").code == 0


def test_a_loaded_ranker_keeps_its_rows_until_told_otherwise(cli):
    wr.CascadeRanker(mode="dynamic").fit(GLASS).save("m")
    wr.load("m").save("again")
    wr.load("m").save("bare", data=False)
    assert [cli("info", name, "--json").json["has_rows"] for name in ("again", "bare")] == [1, 0]
    assert (wr.load("bare").rank(GLASS) == wr.load("m").rank(GLASS)).all()
    assert "add --keep-data" in cli("train", "-l", "bare", "glass", "-d", "bare").err


def test_too_many_models_stop_before_any_work_and_each_way_on_works(cli):
    wr.write(wr.read("soybean").take(range(0, 683, 4)), "soy.arff")
    command = "train", "soy.arff", "-d", "m", "-k", 4
    # This reduction would run for hours.
    done = cli(*command, "--reduce", "bireduct iterations=1000000")
    assert (done.code, Path("m").exists()) == (2, False)
    for words in ("1,160 models, past 1,000", "--keep-data", "-k 3", "--mode static", "prior"):
        assert words in done.err
    for way in (["--keep-data"], ["--method", "prior"], ["-W", "IBk"]):
        assert cli(*command, *way).code == 0
    with pytest.raises(wr.InputError, match=r"past 1,000.*data=True"):
        wr.CascadeRanker(k=4).fit("soy.arff").save("m")


@pytest.mark.parametrize("count", [1, 2, 4])
def test_exclusions_get_k_places_from_the_models_that_the_file_has(tmp_path, count):
    ranker = wr.CascadeRanker("NaiveBayes", 2).fit("segment-challenge")
    ranker.save(tmp_path / "m")
    rows, classes = wr.read("segment-test").take(range(60)), ranker.classes_
    struck = [np.random.default_rng(at).permutation(classes)[:count].tolist() for at in range(60)]
    frame = wr.read("segment-challenge").to_frame()
    lacking = {
        label: wr.CascadeRanker("NaiveBayes").fit(frame[frame["class"] != label])
        for label in classes
    }
    tables = {label: model.predict_proba(rows) for label, model in lacking.items()}
    firsts, whole = ranker.predict(rows), ranker.predict_proba(rows)
    shared, sizes = wr.load(tmp_path / "m"), frame["class"].value_counts()
    for at, listed in enumerate(shared.rank(rows, exclude=struck).tolist()):
        for place, label in enumerate(listed):
            gone = [*struck[at], *listed[:place]]
            without = gone[0] if len(gone) == 1 else firsts[at] if firsts[at] in gone else None
            probabilities = whole[at] if without is None else tables[without][at]
            left = [at for at, each in enumerate(classes) if each not in gone]
            assert (
                label == classes[max(left, key=lambda at: (probabilities[at], sizes[classes[at]]))]
            )
    whys = shared.explain(rows.take(range(3)), exclude=struck[:3])
    assert [len(why.reasons) for why in whys] == [2] * 3


@pytest.mark.parametrize(
    ("learner", "mode", "words"),
    [
        ("IBk", "static", "keeps training rows"),
        ("J48 -L", "static", "keeps training rows"),
        ("J48", "dynamic", "needs mode='static'"),
    ],
)
def test_a_model_that_cannot_do_without_rows_is_not_written(tmp_path, learner, mode, words):
    with pytest.raises(wr.InputError, match=words):
        wr.CascadeRanker(learner, 1, mode=mode).fit("iris").save(tmp_path / "m", data=False)
    assert not list(tmp_path.iterdir())
