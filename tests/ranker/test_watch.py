import io
import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import wekarank as wr


def warnings_of(ranker, rows):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        ranker.rank(rows)
    return [str(entry.message) for entry in seen]


@pytest.fixture(scope="module")
def doubled():
    fresh = wr.generate("network", rows=200, seed=2)
    factors = [2 if "latency" in name else 1 for name in fresh.names]
    return replace(fresh, values=fresh.values * factors)


def on_the_network(learner):
    ranker = wr.CascadeRanker(learner, method="benchmark", confidence=0.95)
    return ranker.fit(wr.generate("network", seed=1))


def test_doubled_latencies_warn_with_and_without_labels(doubled):
    ranker = on_the_network(GaussianNB())
    moved, short = warnings_of(ranker, doubled)
    assert "attributes have moved well outside" in moved
    assert "latency_ms" in moved
    assert "under the promised 95%" in short
    assert warnings_of(ranker, doubled.select(doubled.feature_indices)) == [moved]


def test_rows_that_come_one_by_one_warn_as_they_do_together(cli, monkeypatch, doubled):
    ranker = on_the_network("NaiveBayes")
    ranker.save("m")
    lines = doubled.to_frame().to_csv(index=False).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    printed = " ".join(cli("rank", "-l", "m", "--stream").err.split())
    moved, short = warnings_of(ranker, doubled)
    assert moved in printed
    assert short in printed


def drawn(random, rows):
    y = random.integers(0, 4, rows)
    return wr.Dataset.from_arrays(random.normal(size=(rows, 4)) + 2 * np.eye(4)[y], y)


@pytest.mark.parametrize("per_class", [False, True])
def test_fresh_rows_seldom_warn_however_many_they_are(per_class):
    random = np.random.default_rng(0)
    ranker = wr.CascadeRanker(GaussianNB(), method="prior", confidence=0.9, per_class=per_class)
    alarms = [
        bool(warnings_of(ranker.fit(drawn(random, 300)), drawn(random, rows)))
        for rows in [10, 100, 3000] * 20
    ]
    assert np.mean(alarms) < 0.05


def test_one_class_that_falls_short_is_named():
    random = np.random.default_rng(0)
    ranker = wr.CascadeRanker(GaussianNB(), confidence=0.9, per_class=True).fit(drawn(random, 2000))
    fresh = drawn(random, 2000)
    fresh = fresh.take((fresh.y != 3) | (random.random(2000) < 0.05))
    values = fresh.values.copy()
    values[fresh.y == 3, 3] -= 3
    (message,) = warnings_of(ranker, replace(fresh, values=values))
    assert "% for '3', further under" in message


def test_rare_labels_missing_values_and_sparse_rows_are_watched():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": ["odd", *["a", "b"] * 100], "size": random.random(201)})
    y = random.integers(0, 2, 201)
    ranker = wr.CascadeRanker(DecisionTreeClassifier()).fit(frame, y)
    assert warnings_of(ranker, frame) == []
    assert "saw: 'kind'." in warnings_of(ranker, frame.assign(kind="odd"))[0]
    assert "saw: 'size'." in warnings_of(ranker, frame.assign(size=np.nan))[0]

    X = sparse.csr_array(random.random((201, 3)) * (random.random((201, 3)) < 0.6))
    ranker.fit(X, y)
    assert warnings_of(ranker, X) == warnings_of(ranker, X.toarray()) == []
    assert "3 attributes have moved" in warnings_of(ranker, X * 100)[0]
