import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import model_selection as sk
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from tests.learners import Watched
from wekarank.data.splitting import group_folds, time_folds

quietly = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def with_columns(name="wine", **columns):
    frame = wr.read(name).to_frame()
    for column, values in columns.items():
        frame.insert(0, column, values)
    return frame


def as_sets(pairs):
    return [(set(train), set(test)) for train, test in pairs]


def pairs_of(frame, folds=10, seed=1, **column):
    """Each fold's training and test rows, as its model met them."""
    learner = Watched.of(DummyClassifier())
    numbered = frame[[*column.values(), "class"]].copy()
    numbered.insert(0, "row", range(len(frame)))
    result = wr.cross_validate(learner, numbered, 1, folds=folds, seed=seed, **column)
    fold_of = dict(zip(result.rows, result.fold, strict=True))
    pairs = [(model.X[:, 0], np.vstack(model.asked)[:, 0]) for model in learner.models]
    return sorted(pairs, key=lambda pair: fold_of[pair[1][0]])


@pytest.mark.parametrize("folds", [2, 5, 10])
def test_time_folds_equal_scikit_learns(folds):
    order = np.random.default_rng(1).permutation(178)
    times = pd.to_datetime("2020-01-01") + pd.to_timedelta(order.argsort(), "h")
    expected = [(order[a], order[b]) for a, b in sk.TimeSeriesSplit(folds).split(order)]
    assert as_sets(pairs_of(with_columns(at=times), folds, time="at")) == as_sets(expected)


def test_a_fold_column_equals_scikit_learns():
    values = np.random.default_rng(1).integers(0, 4, 178)
    found = pairs_of(with_columns(site=values), fold_column="site")
    assert as_sets(found) == as_sets(sk.PredefinedSplit(values).split())


def test_group_folds_are_scikit_learns_for_groups_in_the_seeds_order():
    data, groups = wr.read("wine"), np.arange(178) // 4
    renumbered = np.random.default_rng(7).permutation(45)[groups]
    expected = sk.StratifiedGroupKFold(5).split(groups, data.y, renumbered)
    assert as_sets(pairs_of(with_columns(g=groups), 5, 7, group="g")) == as_sets(expected)
    labels = [f"incident {99 - group}" for group in groups]
    assert as_sets(pairs_of(with_columns(g=labels), 5, 7, group="g")) == as_sets(
        pairs_of(with_columns(g=groups), 5, 7, group="g")
    )


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-1, 3)), min_size=4), st.integers(2, 4))
def test_no_group_or_time_is_on_both_sides(rows, folds):
    keys, y = np.array(rows).T
    if len(set(keys)) >= folds:
        pairs = group_folds(y, keys, folds, 1)
        assert sorted(np.concatenate([test for _, test in pairs])) == list(range(len(keys)))
        assert all(len(test) and not {*keys[train]} & {*keys[test]} for train, test in pairs)
    if len(set(keys)) > folds:
        pairs = time_folds(keys, folds)
        assert len(pairs) == folds
        for train, test in pairs:
            assert {*train} == {*np.flatnonzero(keys < keys[test].min())}
            assert {*test} == {*np.flatnonzero(np.isin(keys, keys[test]))}


def test_groups_close_the_leak_of_copies():
    once = with_columns("glass", incident=np.arange(214))
    thrice = pd.concat([once] * 3)
    leaky = wr.cross_validate("IBk", thrice.drop(columns="incident"), 1)
    grouped = wr.cross_validate("IBk", thrice, 1, group="incident")
    honest = wr.cross_validate("IBk", "glass", 1)
    assert leaky.cascade.accuracy[0] > 97
    assert grouped.cascade.accuracy[0] == pytest.approx(honest.cascade.accuracy[0], abs=3)
    assert grouped.training_size[1] == 9
    # glass itself has one pair of equal rows.
    assert (leaky.rows_with_copies > 600, grouped.rows_with_copies <= 6) == (True, True)


@quietly
def test_rows_that_are_never_tested_are_left_out():
    frame = with_columns(at=np.random.default_rng(1).permutation(178))
    result = wr.cross_validate("J48", frame, folds=3, time="at", rankings=True)
    assert result.rows.tolist() == np.flatnonzero(frame["at"] >= 46).tolist()
    assert result.cascade.n_rows == len(result.rankings) == 132
    past, last = (frame[rows].sort_values("at") for rows in (frame["at"] < 134, frame["at"] >= 134))
    alone = wr.evaluate("J48", past.drop(columns="at"), test=last.drop(columns="at"))
    assert result.metrics_of("cascade", 3).accuracy == alone.cascade.accuracy


@pytest.mark.parametrize(
    "splitter", [sk.KFold(4, shuffle=True, random_state=0), sk.ShuffleSplit(3, random_state=0)]
)
def test_the_users_own_folds_score_as_in_scikit_learn(splitter):
    X, y = wr.read("wine").to_arrays()
    expected = 100 * sk.cross_val_score(GaussianNB(), X, y, cv=splitter)
    for folds in (splitter, splitter.split(X)):
        table = wr.cross_validate(GaussianNB(), "wine", 1, folds=folds).to_frame(folds=True)
        assert table.query("method == 'cascade'").accuracy.tolist() == pytest.approx(expected)


def test_a_splitter_is_given_the_groups():
    groups = np.arange(178) % 3
    found = pairs_of(with_columns(g=groups), sk.LeaveOneGroupOut(), group="g")
    assert as_sets(found) == as_sets(sk.PredefinedSplit(groups).split())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group": "gaps"}, "'gaps' has no value in 1 row, first in row 178"),
        (
            {"group": "three"},
            "10 folds need 10 different groups, and 'three' has 3. Lower folds to 3",
        ),
        ({"time": "three", "folds": 3}, "need 4 different times.* Lower folds to 2"),
        ({"time": "words"}, "holds labels.*types="),
        ({"fold_column": "one"}, "it has 1; from 2"),
        ({"group": "class"}, "is the class"),
        ({"group": "tree"}, "mean 'three'"),
        ({"group": np.arange(178)}, "by its name"),
        ({"group": "three", "time": "three"}, "different splits"),
        ({"folds": [([0, 1, 100], [1])]}, "row 1 on both sides"),
        ({"folds": [([0, 100], [178])]}, "out of bounds"),
        ({"folds": [([0, 100], [])]}, "pairs of training and test rows"),
        ({"folds": []}, "from 1 to"),
        ({"folds": sk.GroupKFold()}, "needs group="),
        ({"folds": sk.KFold(500)}, r"splitter in folds failed: .*178\.$"),
        ({"k": np.zeros(178)}, "Join X and y"),
        ({"folds": sk.KFold(), "time": "three"}, "leave out time"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(settings, message):
    columns = {"three": np.arange(178) % 3, "gaps": [*range(177), None], "one": 1}
    frame = with_columns(words=["May", "June"] * 89, **columns)
    with pytest.raises(wr.InputError, match=message):
        wr.cross_validate(GaussianNB(), frame, **settings)


def test_an_unknown_keyword_is_still_a_type_error():
    with pytest.raises(TypeError, match="'groups'"):
        wr.cross_validate("J48", "iris", groups="id")
    with pytest.raises(TypeError, match="'reduce'"):
        wr.plan("J48", "iris", reduce="bireduct")


def test_each_fold_names_the_value_that_it_tests():
    frame = with_columns(site=["b", "a"] * 89)
    folds = wr.cross_validate(GaussianNB(), frame, fold_column="site").to_dict()["by_fold"]
    assert [fold["tested_values"] for fold in folds] == ["b", "a"]


@pytest.mark.parametrize("reduce", [None, "bireduct", "select columns=2 function=jmi"])
def test_a_fold_that_trains_on_one_class_is_run_and_warned_of(reduce):
    frame = with_columns("iris", day=range(150))
    with pytest.warns(wr.WekarankWarning, match="in 1 fold, the training rows have fewer than two"):
        result = wr.cross_validate(GaussianNB(), frame, time="day", folds=2, reduce=reduce)
    assert set(result.ranking.lists[result.fold == 1, 0]) == {0}


@pytest.mark.parametrize("run", [wr.cross_validate, wr.plan])
def test_folds_with_no_class_to_score_are_refused(run):
    frame = pd.DataFrame({"day": range(12), "x": range(12), "y": [*"abab", *[None] * 8]})
    with pytest.raises(wr.InputError, match="nothing to score"):
        run(GaussianNB(), frame, time="day", folds=2)


def test_copies_in_a_test_file_are_told_by_their_text():
    def notes(*texts):
        frame = pd.DataFrame({"note": texts, "y": [*"abab"]})
        return wr.Dataset.from_frame(frame, types={"note": "string"})

    result = wr.evaluate("ZeroR", notes(*"pqrs"), test=notes(*"xypz"))
    assert result.has_copy.tolist() == [False, False, True, False]
