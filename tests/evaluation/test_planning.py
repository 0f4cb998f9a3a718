import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import binomtest, sem
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from tests.evaluation.weka_folds import wekas_folds
from tests.learners import Told, Watched


@pytest.mark.parametrize("name", ["segment-challenge", "soybean", "car"])
@pytest.mark.parametrize("learner", ["J48", "NaiveBayes"])
def test_mean_coverage_meets_the_target(name, learner):
    for confidence in (0.9, 0.95, 0.99):
        plan = wr.plan(learner, name, confidence=confidence, halves=1, folds=2, methods="cascade")
        assert list(plan.lists) == ["per_row", "one_k", "plain_sets"]
        for trial in plan.lists.values():
            assert trial.coverage >= 100 * confidence - 2 * trial.coverage_error


@pytest.mark.parametrize(
    ("name", "learner", "coverage", "lengths"),
    [
        ("segment-challenge", "J48", 98.0, (1.82, 1.97, 6.41)),
        ("segment-challenge", "NaiveBayes", 95.3, (1.62, 2.25, 1.43)),
        ("glass", "J48", 97.7, (3.13, 3.92, 7.00)),
    ],
)
def test_mean_lengths_are_close_to_the_reference_figures(name, learner, coverage, lengths):
    # The reference splits copies of rows as any others, so a column that no model sees parts them.
    frame = wr.read(name).to_frame()
    frame.insert(0, "unseen", np.random.default_rng(0).random(len(frame)))
    lists = wr.plan(learner, frame, halves=1, folds=2, filters="Remove -R 1").lists
    assert lists["per_row"].coverage == pytest.approx(coverage, abs=0.5)
    assert [trial.mean_length for trial in lists.values()] == pytest.approx(lengths, rel=0.05)


@pytest.mark.parametrize(
    "split",
    [{}, {"folds": KFold(5, shuffle=True)}, {"group": "batch"}, {"time": "batch"}],
    ids=["folds", "splitter", "group", "time"],
)
def test_rows_that_were_logged_twice_do_not_shorten_the_plan(split):
    """The classes are noise, so one class in three is all that any honest first pick hits."""
    random = np.random.default_rng(0)
    once = pd.DataFrame(random.random((600, 3)), columns=[*"abc"])
    once["class"] = random.choice([*"xyz"], 600)
    twice = pd.concat([once, once]).sample(frac=1, random_state=0)
    if "batch" in split.values():
        twice.insert(0, "batch", np.arange(1200) // 50)
    plan = wr.plan("IBk", twice, confidence=0.9, methods="cascade", **split)
    assert plan.copies == plan.to_dict()["copies"] == 600
    assert plan.evaluation.rows_with_copies == 0
    assert plan.cascade.hit_rate[0] == pytest.approx(100 / 3, abs=8)
    assert plan.cascade.smallest_k == 3
    assert plan.choices
    assert min(choice.mean_length for choice in plan.choices) > 2.4


def test_a_few_copies_leave_a_plan_on_the_folds_of_an_evaluation(cli):
    plan = wr.plan("J48", "glass", k=3, halves=0)
    assert plan.evaluation.rows_with_copies == 2
    assert plan.cascade.hit_rate == wr.cross_validate("J48", "glass").cascade.accuracy
    assert "Copies:    95 more" in cli("plan", "segment-challenge", "--halves", "0", "-k", "1").out


def whole_lists(ranker, rows):
    """Every row followed to the end: its labels, and the doubt that is left before each."""
    frame = ranker.rank(rows, as_frame=True, probabilities=True)
    left = np.cumprod(1 - 0.99 * frame.filter(like="probability_").to_numpy(), axis=1)
    return frame.filter(like="rank_").to_numpy(), np.c_[np.ones(len(left)), left[:, :-1]]


def labels_of(data):
    return np.array(data.classes)[data.y, None]


def least_score(scores, confidence):
    return np.sort(scores)[-math.ceil((len(scores) + 1) * confidence - 1e-9)]


@pytest.fixture(scope="module")
def glass_halves():
    data = wr.read("glass")
    return [data.take(rows) for rows in wekas_folds(data, 2)[0]]


#: Without ranges to widen, IBk answers in an evaluation as it does in a ranker.
UNSCALED = r'-A "weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -D\""'


@pytest.mark.parametrize("learner", ["J48", f"IBk -K 3 {UNSCALED}"], ids=["J48", "IBk"])
def test_a_plans_lists_equal_whole_lists_cut_by_hand(learner, glass_halves):
    train, test = glass_halves
    ranker = wr.CascadeRanker(learner, 6).fit(train)
    lists, doubts = whole_lists(ranker, test)
    random, size = np.random.default_rng(1), test.n_rows
    draws = [random.permutation(size) < size // 2 for _ in range(200)]
    rated = {
        "per_row": (lists, doubts),
        "one_k": (lists, np.tile(1 / np.arange(1, 7), (size, 1))),
        "plain_sets": (ranker.classes_, ranker.predict_proba(test)),
    }
    found = wr.plan(learner, "glass", confidence=0.8, halves=1, folds=2).lists
    for name, (labels, ratings) in rated.items():
        own, outcomes = (ratings * (labels == labels_of(test))).max(axis=1), []
        for draw in draws:
            least = least_score(own[draw], 0.8)
            length = (ratings[~draw] >= least).sum(axis=1).mean() if least else 7
            outcomes.append((100 * (own[~draw] >= least).mean(), length, 100 * (least == 0)))
        trial, means = found[name], np.mean(outcomes, axis=0)
        assert (trial.coverage, trial.mean_length, trial.out_of_reach) == pytest.approx(means)
        assert trial.coverage_error == pytest.approx(sem(outcomes)[0])
        assert trial.mean_length_by_half == [trial.mean_length]


@pytest.mark.parametrize("learner", ["J48", "IBk -K 3"])
def test_following_rows_only_as_far_as_needed_changes_nothing(cli, learner, glass_halves):
    (train, held_out), data = glass_halves, wr.read("glass")
    whole = wr.CascadeRanker(learner, 6).fit(train)
    lists, doubts = whole_lists(whole, held_out)
    least = least_score((doubts * (lists == labels_of(held_out))).max(axis=1), 0.8)
    lists, doubts = whole_lists(whole, data)
    short = wr.CascadeRanker(learner, confidence=0.8).fit(train, calibration_data=held_out)
    is_listed = (doubts >= least) | short.unfamiliar(data)[:, None]
    assert (short.rank(data) == np.where(is_listed, lists, None)).all()

    def models_of(ranker):
        ranker.save("m", data=True)
        return len(cli("info", "m", "--json").json["models"])

    assert models_of(short) < models_of(whole)


@pytest.mark.parametrize(
    ("shares", "whole"),
    [([], 0), ([2, 3], 0), ([1], 1), ([3] * 6, 2), ([1] * 141 + [2], 141), ([1] * 150, 150)],
)
def test_bounds_equal_scipys_exact_interval(shares, whole):
    # In the first rows, the true class shares the first place among this many. The rest miss.
    y, rows = np.arange(150) % 3, np.tile([0.0, 1, 0], (150, 1))
    for row, count in enumerate(shares):
        rows[row] = np.arange(3) < count
    data = wr.Dataset.from_arrays(np.array(list(map(np.roll, rows, y))), y)
    plan = wr.plan(Told(), data, 1, folds=2, halves=0, methods="benchmark")
    expected = binomtest(whole, 150, alternative="greater").proportion_ci(0.95, "exact").low
    assert plan.benchmark.lower_bound[0] == pytest.approx(100 * expected, abs=1e-7)


def test_the_smallest_and_the_cheapest_k():
    plan = wr.plan("J48", "glass", confidence=0.8, crew_cost=1, miss_cost=15)
    rates = np.array(wr.cross_validate("J48", "glass", 6).cascade.accuracy)
    costs = np.arange(1, 7) + 15 * (1 - rates / 100)
    assert plan.cascade.cost == pytest.approx(costs)
    assert plan.cascade.cheapest_k == costs.argmin() + 1
    k = plan.cascade.smallest_k
    assert plan.cascade.lower_bound[k - 2] < 80 <= plan.cascade.lower_bound[k - 1]
    recalls = dict(
        zip(plan.evaluation.classes, plan.evaluation.cascade.recall_per_class[k - 1], strict=True)
    )
    short = {label for label, recall in recalls.items() if recall < 80} - {"vehic wind non-float"}
    assert short
    assert {entry.label for entry in plan.short_classes} == short


def test_too_few_rows_leave_out_only_the_held_out_lists():
    with pytest.warns(wr.WekarankWarning, match="needs 99 calibration rows, so 396 rows"):
        plan = wr.plan(GaussianNB(), "iris", confidence=0.99, folds=5)
    assert (plan.lists, plan.cascade.smallest_k) == (None, None)
    assert {choice.calibration for choice in plan.choices} == {"cv"}


@pytest.fixture(scope="module")
def days():
    random = np.random.default_rng(0)
    y = random.integers(0, 4, 400)
    frame = pd.DataFrame(random.normal(size=(400, 2)) + y[:, None], columns=["a", "b"])
    return frame.assign(day=np.arange(400) // 10, label=np.array(list("pqrs"))[y])


def test_held_out_choices_are_what_rankers_give_on_those_rows(days):
    plan = wr.plan(GaussianNB(), days, confidence=0.9, folds=3, time="day")
    X, y = days[["a", "b"]], days["label"]
    held_out = [choice for choice in plan.choices if choice.calibration == "holdout"]
    assert len(held_out) == 4
    for choice in held_out:
        ranker = wr.CascadeRanker(
            GaussianNB(), choice.k, method=choice.method, confidence=0.9, per_class=choice.per_class
        )
        ranker.fit(X[:200], y[:200], calibration_data=(X[200:300], y[200:300]))
        tested = ranker, X[300:], y[300:]
        assert choice.mean_length == pytest.approx(-wr.mean_length_scorer()(*tested))
        assert choice.coverage == pytest.approx(100 * wr.coverage_scorer()(*tested))
        worst = 100 * wr.coverage_scorer(worst_class=True)(*tested)
        assert choice.coverage_by_class[0].coverage == pytest.approx(worst)


def test_a_fold_is_cut_by_the_scores_of_its_past_alone(days):
    plan = wr.plan(GaussianNB(), days, confidence=0.9, folds=2, time="day", methods="prior")
    result = plan.evaluation
    ratings = result.probabilities.copy()
    ratings[np.arange(len(ratings)), ratings.argmax(axis=1)] = 1
    own = ratings[np.arange(len(ratings)), result.actual]
    past = np.sort(own[result.fold == 1])[::-1]
    least = past[math.ceil(0.9 * (len(past) + 1)) - 1]
    (choice,) = (c for c in plan.choices if (c.calibration, c.per_class) == ("cv", False))
    assert choice.coverage == pytest.approx(100 * (own[result.fold == 2] >= least).mean())
    assert choice.mean_length == pytest.approx((ratings[result.fold == 2] >= least).sum(1).mean())


@pytest.mark.parametrize("split", ["time", "group", "fold_column"])
def test_a_split_by_a_column_has_no_bound_and_keeps_its_values_apart(days, split):
    # Each row's "b" tells its day, so that the learner shows which days it met.
    days = days.assign(day=days["day"] // 5, b=days["day"] // 5 + np.arange(400) % 50 / 100)
    bayes = Watched.of(GaussianNB())
    plan = wr.plan(bayes, days, confidence=0.9, folds=2, methods="prior", **{split: "day"})
    lengths = plan.methods["prior"]
    assert lengths.lower_bound is None
    assert lengths.smallest_k == 1 + sum(rate < 90 for rate in lengths.hit_rate)
    assert "There is no bound" in plan._repr_html_()
    assert "holdout" in {choice.calibration for choice in plan.choices}
    for model in bayes.models:
        assert model.X.shape[1] == 2
        assert not {*model.X[:, 1] // 1} & {*np.vstack(model.asked)[:, 1] // 1}


@pytest.mark.parametrize(
    ("split", "coverage"), [("time", 0), ("group", 200 / 3), ("fold_column", 200 / 3)]
)
def test_a_day_either_calibrates_or_is_tested(split, coverage):
    # A day's rows share one score, which falls from day to day. A half has four days, and the
    # threshold is the lower of two. Any draw of single rows would cover them all.
    day, y = np.arange(400) // 50, np.arange(400) % 2
    own = 0.4 - day / 100
    frame = pd.DataFrame({"p": np.where(y, 1 - own, own), "q": np.where(y, own, 1 - own)})
    frame = frame.assign(day=day, label=y.astype(str))
    plan = wr.plan(Told(), frame, confidence=0.9, folds=2, methods="prior", **{split: "day"})
    (choice,) = (c for c in plan.choices if (c.calibration, c.per_class) == ("holdout", False))
    assert choice.coverage == pytest.approx(coverage, abs=8)


def test_two_values_cannot_be_quartered(days):
    days = days.assign(day=days["day"] % 2)
    with pytest.warns(wr.WekarankWarning, match="'day' has too few values"):
        plan = wr.plan(GaussianNB(), days, methods="prior", fold_column="day")
    assert {choice.calibration for choice in plan.choices} == {"cv"}


def test_a_plan_shows_itself(days):
    methods = ["pairwise", "cascade"]
    plan = wr.plan(GaussianNB(), days.drop(columns="day"), folds=2, halves=1, methods=methods)
    assert repr(plan) == "<Plan for a confidence of 0.95, smallest k: cascade 3, pairwise 3>"
    frame = plan.to_frame().set_index(["method", "k"])
    assert frame.loc["pairwise", "hit_rate"].tolist() == plan.methods["pairwise"].hit_rate
    choices = plan.to_frame(choices=True).set_index(["method", "per_class", "calibration"])
    assert len(choices) == 8
    per_row = plan.lists["per_row"].mean_length
    assert choices.loc[("cascade", False, "holdout"), "mean_length"] == pytest.approx(per_row)
    assert plan.plot(Figure().subplots()).lines[0].get_ydata().tolist() == plan.cascade.hit_rate
    assert plan.to_dict()["benchmark"] is None
    with pytest.raises(wr.InputError, match="'benchmark' was not planned"):
        _ = plan.benchmark


def test_filters_reach_every_trial():
    remove = "unsupervised.attribute.Remove -R 3-4"
    settings = {"confidence": 0.9, "folds": 2, "halves": 1, "methods": "prior"}
    expected = wr.plan("NaiveBayes", wr.read("iris", ignore="3-4"), **settings)
    assert wr.plan("NaiveBayes", "iris", filters=remove, **settings).choices == expected.choices


def test_a_splitter_without_a_seed_is_drawn_once():
    def shuffled():
        # Like one without a seed, this gives other folds at each call.
        return KFold(4, shuffle=True, random_state=np.random.RandomState(1))

    data = wr.read("glass")
    pairs = list(shuffled().split(data.y))
    found, expected = (wr.plan("J48", data, folds=folds) for folds in (shuffled(), pairs))
    assert found.choices
    assert found.choices == expected.choices
    assert isinstance(found.evaluation.settings.splitter, KFold)


def test_a_splitter_may_fill_one_mask_again():
    class Thirds:
        def split(self, rows, y):
            mask = np.zeros(len(y), dtype=bool)
            for third in range(3):
                mask[:] = np.arange(len(y)) % 3 == third
                yield ~mask, mask

    result = wr.plan(GaussianNB(), "iris", folds=Thirds(), halves=0).evaluation
    assert result.fold.tolist() == [1, 2, 3] * 50
