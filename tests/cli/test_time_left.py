"""The time left, the log and the advice, all by a clock that the tests move."""

import contextlib
import itertools
import re
import threading
import time
from pathlib import Path

import click
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from wekarank.cascade.methods import cheaper_way
from wekarank.cli import progress_bar as bars
from wekarank.support.pace import LogTimes, Pace
from wekarank.support.run import advise, changed_run, report_progress


def noisy(n_classes, rows_each):
    y = np.repeat(np.arange(n_classes), rows_each)
    X = np.random.default_rng(0).normal(size=(n_classes, 4))[y]
    return wr.Dataset.from_arrays(X + np.random.default_rng(1).normal(0, 0.5, X.shape), y)


@pytest.mark.parametrize(
    ("a_model", "a_row", "whole_lists"), [(1, 0, False), (1, 0, True), (0, 1, False)]
)
def test_progress_is_proportional_to_the_time(monkeypatch, a_model, a_row, whole_lists):
    clock, seen = [0], []

    class Slow(GaussianNB):
        def fit(self, X, y):
            clock[0] += a_model
            return super().fit(X, y)

        def predict_proba(self, X):
            clock[0] += a_row * len(X)
            return super().predict_proba(X)

    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    settings = {"folds": 2, "jobs": 1, "rankings": whole_lists}
    settings["progress"] = lambda done, total: seen.append((clock[0], done / total))
    wr.cross_validate(Slow(), noisy(16, 30), 3, **settings)
    assert len(seen) > 50
    # The thread that trains may be ahead of the one that reports, so the models are counted.
    shares = [share for _, share in seen[1:-1]]
    if a_model:
        ratios = [share * len(shares) / done for done, share in enumerate(shares, 1)]
        assert 0.5 < min(ratios) <= max(ratios) < 2
    else:
        # The two first models answer every row, which is over half of all the answers.
        assert shares[1] == pytest.approx(480 / clock[0], rel=0.2)


def test_the_estimate_forgets_a_slow_start_and_counts_down():
    pace = Pace()
    assert pace.seconds_left(100) is None
    for step in range(1, 301):
        pace.mark(100 + step, step / 1000)
    assert pace.seconds_left(400) == pytest.approx(700)
    assert pace.seconds_left(410) == pytest.approx(690)
    assert pace.seconds_left(900) is None
    pace.mark(900, 0)
    assert pace.seconds_left(901) is None
    pace.mark(910, 0.25)
    assert pace.seconds_left(910) == pytest.approx(30)


def test_a_nights_log_is_short_and_has_the_first_estimate_soon():
    log = LogTimes()
    times = [now for now in range(12 * 3600) if log.is_due(now, now >= 130)]
    assert times[:5] == [15, 30, 60, 120, 156]
    assert len(times) < 25
    assert max(later - earlier for earlier, later in itertools.pairwise(times)) == 3600


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock, and returns when the bar's thread has seen it."""
    clock, looks = [0], threading.Semaphore(0)

    def now():
        looks.release()
        return clock[0]

    def move(seconds):
        clock[0] += seconds
        while looks.acquire(blocking=False):
            pass
        for _ in range(3):
            assert looks.acquire(timeout=60)

    monkeypatch.setattr(bars, "monotonic", now)
    monkeypatch.setattr(bars, "_TICK_SECONDS", 0.001)
    with click.Context(click.Command("any")):
        yield move


def test_the_log_tells_of_a_long_first_model_and_advises_once(wait, capsys):
    advice = cheaper_way(["benchmark", "cascade"], 3)
    with bars.progress_bar("Training", advises=True):
        advise(advice)
        wait(14)
        assert capsys.readouterr() == ("", "")
        wait(166)
        report_progress(1, 10)
        wait(0)
        wait(60)
    with bars.progress_bar("Again", advises=True), bars.progress_bar("Inside"):
        advise(advice)
        wait(1)
        wait(400)
    out, err = capsys.readouterr()
    assert not out
    assert err.splitlines() == [
        "Training: 0%, 0:03:00 elapsed, no estimate yet: the first step has not ended.",
        "Note: this is a long run. In place of the many models of cascade, --method prior trains "
        "one. A smaller -k also needs fewer.",
        "Training: 10%, 0:04:00 elapsed, about 26 min left.",
        "Again: 0%, 0:10:41 elapsed, no estimate yet: the first step has not ended.",
    ]


def test_work_that_is_all_done_promises_no_estimate(wait, capsys):
    with bars.progress_bar("Evaluating"):
        report_progress(10, 10)
        wait(20)
    assert capsys.readouterr().err == "Evaluating: 100%, 0:00:20 elapsed, finishing.\n"


def test_a_model_of_many_parts_says_how_long_it_will_take_at_least(wait, capsys):
    class Slow(GaussianNB):
        def fit(self, X, y):
            wait(0)
            wait(20)
            return super().fit(X, y)

    with bars.progress_bar("Training"):
        wr.CascadeRanker(Slow(), method="pairwise").fit(noisy(4, 5))
    # The second of six pairs has just ended, unknown to the bar.
    assert "Training: 0%, 0:00:40 elapsed, at least 3 min left." in capsys.readouterr().err


@pytest.mark.parametrize("method", ["pairwise", "one-vs-rest"])
def test_wekas_two_class_models_are_counted_too(method):
    shares = []

    class Onlooker:
        @contextlib.contextmanager
        def following(self, share):
            shares.append(share())
            yield
            shares.append(share())

    with changed_run(onlooker=Onlooker()):
        wr.CascadeRanker("J48", method=method).fit(noisy(4, 5))
    assert shares == [0, 1]


@pytest.mark.parametrize(
    ("flags", "dear"),
    [
        (["iris"], "cascade"),
        (["iris", "--method", "pairwise", "--method", "prior"], "pairwise"),
        (["iris", "--method", "prior"], None),
        (["iris", "-k", "1"], None),
        (["batch.toml"], "one-vs-rest"),
        (["text.csv"], None),
    ],
)
def test_a_long_batch_logs_and_names_a_method_only_if_it_is_cheaper(cli, monkeypatch, flags, dear):
    Path("batch.toml").write_text('data = ["iris"]\nmethods = ["one-vs-rest"]')
    rows = (f"this is question number {at},{at % 3}\n" for at in range(30))
    Path("text.csv").write_text("".join(["text,class\n", *rows]))
    monkeypatch.setattr(bars, "monotonic", itertools.count(step=1000).__next__)
    outcome = cli("batch", *flags, "-o", "out", "--dry-run")
    assert outcome.err.startswith("Evaluating: 0%, ")
    assert "elapsed" not in outcome.out
    assert re.findall(r"models of (\S+), --method prior", outcome.err) == ([dear] if dear else [])
