"""Models that are kept, saved or wrapped come from the parts, and act as stock Weka's do."""

import pickle
import threading
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

import wekarank as wr
from tests.java.differential import Verdict, compare, parts_on
from wekarank import Attribute, Dataset
from wekarank.bridge.jvm import java_class
from wekarank.bridge.learner import WekaLearner
from wekarank.ranker.model_report import inner_text
from wekarank.support.run import cpu_seconds, running
from wekarank.support.threads import map_in_threads

GLASS = wr.read("glass")
SHUFFLED = np.random.default_rng(1).permutation(GLASS.n_rows)
TRAIN, NEW = GLASS.take(SHUFFLED[:70]), GLASS.take(SHUFFLED[70:90])
LEARNERS = ["J48", "NaiveBayes", "SMO", "RandomForest -I 4", "IBk -K 3 -I"]
#: Its trees take long enough for helpers to be hired.
LONG = "RandomForest -I 60"


def shown(ranker):
    lists, probabilities = ranker.rank(NEW), ranker.predict_proba(NEW)
    reasons = list(map(str, ranker.explain(NEW.take([0, 1]))))
    return lists.tolist(), probabilities.tobytes(), reasons, inner_text(ranker._ranker, [])


def part_of(ranker):
    return ranker._ranker.models.learner.part_used


@pytest.mark.parametrize(
    "settings",
    [{}, {"filters": "Normalize"}, {"method": "pairwise"}, {"method": "one-vs-rest"}],
    ids=["cascade", "filter", "pairwise", "one-vs-rest"],
)
@pytest.mark.parametrize("line", LEARNERS)
def test_a_ranker_ranks_prints_and_explains_as_stock_wekas_also_from_its_file(
    line, settings, tmp_path
):
    # Without its rows a model gives other reasons, so a file is compared with stock Weka's file.
    keeps_rows = True if "IBk" in line else None
    with parts_on(False):
        stock = wr.CascadeRanker(line, 2, **settings).fit(TRAIN)
        stock.save(tmp_path / "stock", data=keeps_rows)
        expected, from_file = shown(stock), shown(wr.load(tmp_path / "stock"))
    with parts_on(True):
        ranker = wr.CascadeRanker(line, 2, **settings).fit(TRAIN)
        assert shown(ranker) == expected
        assert (part_of(stock), part_of(ranker)) == (None, line.split()[0])
        assert shown(pickle.loads(pickle.dumps(ranker))) == expected
        ranker.save(tmp_path / "m", data=keeps_rows)
        assert shown(wr.load(tmp_path / "m")) == from_file
    with parts_on(False):
        assert shown(wr.load(tmp_path / "m")) == from_file
    with zipfile.ZipFile(tmp_path / "m") as archive:
        models = [archive.read(name) for name in archive.namelist() if name.endswith(".ser")]
    assert models
    assert not any(b"wekarank.fast" in model for model in models)


@pytest.mark.parametrize("filters", [None, "Normalize"])
def test_a_tree_is_drawn_as_stock_wekas(filters):
    drawings = []
    for are_on in (False, True):
        with parts_on(are_on):
            ranker = wr.CascadeRanker("J48", 2, filters=filters).fit(TRAIN)
            drawings.append(ranker.graph(without=TRAIN.classes[0]).dot)
    assert (drawings[1], part_of(ranker)) == (drawings[0], "J48")


@pytest.mark.parametrize("line", ["SMO", "RandomForest -I 2"])
def test_a_packed_model_goes_by_its_learners_name_in_an_error(line):
    with parts_on(True), pytest.raises(wr.InputError, match=f"^{line.split()[0]} "):
        wr.CascadeRanker(line, 1).fit(TRAIN).graph()


@pytest.mark.parametrize("scheme", [None, 0, 3])
@pytest.mark.parametrize("member", ["J48", "SMO", "NaiveBayes"])
def test_strings_reach_the_part_through_wekas_own_filter(member, scheme):
    random = np.random.default_rng(1)
    y = np.arange(60) % 3
    words = random.integers(6, size=(60, 4)) + 2 * y[:, None]
    texts = tuple(f"row{row} w{' w'.join(map(str, words[row]))}" for row in range(60))
    attributes = (Attribute("text", "string", texts), Attribute.nominal("class", "pqr"))
    data = Dataset(np.column_stack([np.arange(60), y]), attributes, 1)
    line = f"FilteredClassifier -F StringToWordVector -W {member}"
    if scheme is not None:
        line = f"MultiClassClassifier -M {scheme} -W {line.replace(' ', ' -- ', 1)}"
    assert compare(line, data, [(np.arange(45), np.arange(40, 60))]) == Verdict(1, 1, 0)


@pytest.mark.parametrize("is_pickled", [False, True])
def test_a_tree_hundreds_of_levels_deep_is_saved_and_opens(is_pickled, tmp_path):
    """Each split takes one value off the end."""
    x = np.repeat(np.arange(900.0), 2)[:, None]
    with parts_on(True):
        ranker = wr.CascadeRanker("J48 -U -O -J -M 1", 1).fit(x, x[:, 0].astype(int) % 2)
        ranker.save(tmp_path / "m")
        twin = pickle.loads(pickle.dumps(ranker)) if is_pickled else wr.load(tmp_path / "m")
        assert twin.predict(x[::2]).tolist() == [0, 1] * 450


def test_a_word_that_is_spelt_like_the_class_does_not_keep_the_part_out():
    texts = [f"my {word} is number {at}" for at, word in enumerate(["class", "card"] * 9)]
    frame = pd.DataFrame({"text": texts, "class": ["p", "q"] * 9})
    with parts_on(True):
        result = wr.cross_validate("SMO", frame, 1, folds=2, filters="StringToWordVector")
    assert (result.fast_parts, result.cascade.accuracy[0]) == (("SMO",), 100)


@pytest.fixture(scope="module")
def hands():
    return wr.generate("poker-hand", rows=4000)


def train(line, data, jobs):
    """The model's bytes, and the CPU time that the run counts less that of its own thread."""
    learner = WekaLearner(line)
    table = learner.load(data)
    with parts_on(True), running(jobs):
        before = cpu_seconds() - time.thread_time()
        model = learner.train(table, np.arange(data.n_rows))
        return model.to_bytes(), cpu_seconds() - time.thread_time() - before


@pytest.mark.parametrize("line", [LONG, "MultiClassClassifier -M 3 -W RandomForest -- -I 4"])
def test_a_lone_model_borrows_the_runs_threads_and_stays_the_same(line, hands):
    (alone, unaided), (helped, borrowed) = (train(line, hands, jobs) for jobs in (1, 4))
    assert alone == helped
    assert unaided < 0.001 < borrowed


def test_helpers_stop_with_their_job(hands):
    def helpers_at_work():
        threads = java_class("java.lang.Thread").getAllStackTraces()
        return sum(
            thread.getName() == "wekarank helper" and any("Job" in str(each) for each in frames)
            for thread, frames in dict(threads).items()
        )

    stopped = threading.Event()

    def work(is_training):
        if is_training:
            try:
                train("RandomForest -I 1000000 -depth 3", hands, 3)
            finally:
                stopped.set()
        deadline = time.monotonic() + 30
        while not helpers_at_work() and time.monotonic() < deadline:
            time.sleep(0.01)
        raise KeyError(helpers_at_work())

    with pytest.raises(KeyError, match=r"[12]"):
        map_in_threads(work, [True, False], 2)
    assert stopped.wait(30)
    assert helpers_at_work() == 0
