"""Threads must share nothing that a learner changes."""

import jpype
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import wekarank as wr
from tests.weka_oracle import classes_below
from wekarank.batch.old_stores import may_have_raced
from wekarank.bridge import serialization
from wekarank.bridge.learner import WekaLearner


def mixed_data(seed, n_rows, *, with_text, is_sparse=False):
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3
    days = random.normal(y[:, None] * 300, 500, (n_rows, 2)).round()
    columns = {
        wr.Attribute("x"): abs(random.normal(y)) * (random.random(n_rows) < 0.7),
        wr.Attribute.nominal("kind", "abc"): random.integers(3, size=n_rows),
        wr.Attribute("from", "date"): 1e12 + days[:, 0] * 86_400_000,
        wr.Attribute("until", "date"): 1e12 + days[:, 1] * 86_401_000,
    }
    if with_text:
        texts = [f"word{at % 5} word{at % 3}" for at in range(15)]
        columns[wr.Attribute("text", "string", texts)] = random.integers(15, size=n_rows)
    columns[wr.Attribute.nominal("class", "pqr")] = y
    values = np.column_stack(list(columns.values())).astype(float)
    values = sparse.csr_array(values) if is_sparse else values
    return wr.Dataset(values, list(columns), len(columns) - 1, random.uniform(0.5, 2, n_rows))


@pytest.mark.parametrize("line", ["J48", "NaiveBayes", "SMO", "IBk -K 5", "RandomForest -I 20"])
@pytest.mark.parametrize("is_sparse", [False, True])
@settings(max_examples=2)
@given(seed=st.integers(0, 2**31))
def test_one_thread_and_eight_give_the_same_lists(line, is_sparse, seed):
    data = mixed_data(seed, 60, with_text=True, is_sparse=is_sparse)
    # None of the five takes strings, and these two take no dates.
    dates = ["DateToNumeric -R 3,4"] if line in ("SMO", "NaiveBayes") else []
    options = {"filters": [*dates, "StringToWordVector"], "folds": 3, "rankings": True}
    one, eight = (wr.cross_validate(line, data, jobs=jobs, **options) for jobs in (1, 8))
    np.testing.assert_array_equal(one.rankings, eight.rankings)


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
def test_a_forest_on_dates_has_one_answer(monkeypatch):
    # With few rows and many dates, the threads spend their time where they could collide.
    days = np.random.default_rng(1).integers(20_000, size=(30, 100))
    dates = [wr.Attribute(f"day{at}", "date") for at in range(100)]
    values = np.column_stack([days * 86_400_000.0, np.arange(30) % 3])
    data = wr.Dataset(values, [*dates, wr.Attribute.nominal("class", "pqr")], 100)
    # Eight folds train on the same rows at once, and each is asked about a copy of its own.
    copies = np.arange(9 * 30).reshape(9, 30)
    folds = [(copies[0], copy) for copy in copies[1:]]
    line = "RandomForest -K 1 -depth 1 -I 100"
    monkeypatch.setenv("WEKARANK_STOCK_WEKA", "1")
    result = wr.cross_validate(line, data.take(copies.ravel() % 30), 1, folds=folds, jobs=8)
    assert len({answers.tobytes() for answers in np.split(result.probabilities, 8)}) == 1


def shared_part(table):
    return serialization.stored_bytes(table.instances)


def test_no_classifier_changes_what_is_shared_and_those_that_format_dates_are_known():
    data, trained, formatting = mixed_data(1, 24, with_text=False), set(), set()
    for name in classes_below("weka.classifiers", "weka.classifiers.Classifier"):
        try:
            learner = WekaLearner(name)
            table = learner.load(data)
            shared, own = shared_part(table), table.subset()
            before = serialization.stored_bytes(own.attribute("from"))
            learner._blueprint.getObject().buildClassifier(own)
        except (wr.InputError, jpype.JException):
            continue
        trained.add(learner.name)
        assert shared_part(table) == shared, learner.name
        if serialization.stored_bytes(own.attribute("from")) != before:
            formatting.add(learner.name)
            assert may_have_raced(learner.command, data), learner.name
    assert len(trained) > 25
    assert {"RandomForest", "JRip"} <= formatting


def test_other_stored_results_are_beyond_doubt():
    dated = mixed_data(1, 8, with_text=False)
    assert may_have_raced(WekaLearner("Bagging -W RandomTree").command, dated)
    assert not may_have_raced(WekaLearner("RandomForest").command, wr.read("iris"))
    assert not any(may_have_raced(WekaLearner(line).command, dated) for line in ("J48", "IBk"))
