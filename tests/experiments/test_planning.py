import numpy as np
import pytest

import wekarank as wr
from wekarank.bridge.folds import stratified_folds
from wekarank.models.training import train_cascade
from wekarank.ranking.planning import random_halves, run_trials, summarise_trials

pytestmark = pytest.mark.filterwarnings("ignore:.*fewer rows than")


@pytest.mark.parametrize("name", ["segment-challenge", "soybean", "car"])
@pytest.mark.parametrize("learner", ["J48", "NaiveBayes"])
def test_mean_coverage_meets_the_target(name, learner):
    data = wr.read(name)
    train, test = next(stratified_folds(data, 2, 1))
    ranking = train_cascade(learner, data.take(train), min(6, len(data.classes))).rank(
        data.take(test)
    )
    for confidence in (0.9, 0.95, 0.99):
        draws = run_trials(
            ranking,
            data.y[test],
            confidence,
            random_halves(len(test), 200, np.random.default_rng(0)),
        )
        for trial in summarise_trials([draws]).values():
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
    lists = wr.plan(learner, name, halves=1, folds=2).lists
    assert lists["per_row"].coverage == pytest.approx(coverage, abs=0.5)
    assert [trial.mean_length for trial in lists.values()] == pytest.approx(lengths, rel=0.05)


@pytest.mark.parametrize("learner", ["J48", "IBk -K 3"])
def test_following_rows_only_as_far_as_needed_changes_nothing(learner):
    data = wr.read("glass")
    train, test = (data.take(rows) for rows in next(stratified_folds(data, 2, 1)))
    whole = train_cascade(learner, train, 6).rank(test)
    draws = random_halves(test.n_rows, 200, np.random.default_rng(1))
    expected = summarise_trials([run_trials(whole, test.y, 0.8, draws)])
    assert wr.plan(learner, data, confidence=0.8, halves=1, folds=2).lists == expected

    ranker = wr.CascadeRanker(learner, confidence=0.8).fit(data)
    listed, cascade = ranker.rank(data), ranker._cascade
    models = cascade.models.cost.models
    assert (listed == np.array([*data.classes, None])[cascade.shorten(cascade.rank(data))]).all()
    assert models < cascade.models.cost.models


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


def test_too_few_rows_leave_out_only_the_lists():
    with pytest.warns(wr.WekarankWarning, match="needs 99 calibration rows, so 396 rows"):
        plan = wr.plan("J48", "iris", confidence=0.99)
    assert (plan.lists, plan.cascade.smallest_k) == (None, None)
