import pickle
import re
import zipfile

import numpy as np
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


def test_an_excluded_class_takes_a_place_from_the_list(pair):
    whole, path = pair
    lists = wr.load(path).rank(GLASS, exclude=GLASS.classes[0])
    firsts = whole.rank(GLASS, exclude=GLASS.classes[0])[:, 0]
    assert lists.tolist() == [[first, None] for first in firsts]


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda path: wr.load(path).update(GLASS), "be updated"),
        (lambda path: wr.load(path).rank(GLASS, k=3), "give lists of more than 2"),
        (lambda path: wr.load(path).rank(GLASS, exclude=GLASS.classes[:2]), "leave out 2 classes"),
    ],
)
def test_what_needs_the_rows_is_refused(pair, attempt, words):
    with pytest.raises(wr.InputError, match=f"without its rows.*cannot {words}"):
        attempt(pair[1])


def test_the_rows_cannot_be_converted_back(cli, pair):
    done = cli("convert", pair[1], "rows.arff")
    assert done.code == 2
    assert re.search("without its rows.*cannot give them back", done.err)


def test_no_row_and_no_text_of_one_is_in_the_file(tmp_path):
    frame = wr.read("iris").to_frame()
    frame.insert(0, "site", [f"secret{at % 9}" for at in range(150)])
    frame.insert(0, "note", [f"private{at}" for at in range(150)])
    data = wr.Dataset.from_frame(frame, types={"note": "string"})
    ranker = wr.CascadeRanker("NaiveBayes", method="prior", filters="Remove -R 1", group="site")
    ranker.set_params(confidence=0.8).fit(data)
    for keeps in (True, False):
        ranker.save(tmp_path / "m", data=keeps)
        with zipfile.ZipFile(tmp_path / "m") as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        traces = (b"secret", b"private", data.values[7, 2:6].tobytes())
        assert [trace in content for trace in traces] == [keeps] * 3
    assert np.array_equal(wr.load(tmp_path / "m").rank(data), ranker.rank(data))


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
