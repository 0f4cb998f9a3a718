"""New rows are always later than the training rows, which by itself is no drift."""

import warnings

import numpy as np
import pandas as pd
import pytest

import wekarank as wr

_WORDS = {
    "card": "my card is lost",
    "login": "the password was refused",
    "cash": "no cash came out",
}


def tickets(start, with_text, n_rows=240):
    """Simulated: a ticket every half hour, whose time says nothing of its queue."""
    random = np.random.default_rng(0)
    kinds = random.integers(3, size=n_rows)
    queues = np.array(list(_WORDS))[kinds]
    columns = {
        "opened": pd.date_range(start, periods=n_rows, freq="30min"),
        "amount": kinds + random.normal(0, 0.2, n_rows),
    }
    if with_text:
        columns["text"] = [f"{_WORDS[queue]} ref{at}" for at, queue in enumerate(queues)]
    return pd.DataFrame(columns | {"queue": queues})


@pytest.mark.parametrize(
    ("learner", "with_text"), [(None, True), (None, False), ("RandomForest -I 10", False)]
)
def test_a_year_later_the_lists_are_as_short_and_nothing_warns(tmp_path, learner, with_text):
    past, later = tickets("2025-01-01", with_text), tickets("2026-01-01", with_text)
    trained = wr.CascadeRanker(learner, confidence=0.9).fit(past)
    trained.save(tmp_path / "tickets.model")
    for ranker in (trained, wr.load(tmp_path / "tickets.model")):
        with warnings.catch_warnings():
            warnings.simplefilter("error", wr.WekarankWarning)
            lists = ranker.rank(later)
        assert ranker.unfamiliar(later).mean() < 0.02
        assert pd.notna(lists).sum(axis=1).mean() < 1.3
        assert (lists[:, 0] == later["queue"]).mean() > 0.9


@pytest.mark.parametrize("with_text", [True, False])
def test_dates_that_are_early_or_lost_still_warn(with_text):
    past = tickets("2025-01-01", with_text)
    for dates in (past["opened"] - pd.Timedelta(days=20_000), past["opened"].where(past.index < 9)):
        with pytest.warns(wr.WekarankWarning, match="has moved.*'opened'"):
            wr.CascadeRanker().fit(past).rank(past.assign(opened=dates))


def test_a_learner_that_carries_a_trend_on_warns_of_later_dates():
    ranker = wr.CascadeRanker("Logistic").fit(tickets("2025-01-01", False))
    with pytest.warns(wr.WekarankWarning, match="has moved.*'opened'"):
        ranker.rank(tickets("2026-01-01", False))
