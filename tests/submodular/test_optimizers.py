import itertools
import math
from collections import Counter

import numpy as np
import pytest

from tests.submodular.definitions import greedy, random_table, set_function, successive_gains
from wekarank import WekarankWarning
from wekarank.submodular import CHOICES, Function, select_rows

X = random_table(5, rows=60)
F = set_function("feature-based", X)


def choose(k, optimizer, **options):
    return select_rows(X, k, function="feature-based", optimizer=optimizer, **options)


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
@pytest.mark.parametrize("optimizer", CHOICES["optimizer"])
class TestEveryOptimizer:
    @pytest.mark.parametrize("k", [1, 12, 58])
    @pytest.mark.parametrize("function", ["feature-based", "facility-location", "graph-cut"])
    def test_picks_are_distinct_and_gains_are_true(self, optimizer, function, k):
        found = select_rows(X, k, function=function, optimizer=optimizer, initial=[3, 4])
        order = found.indices.tolist()
        assert len({*order, 3, 4}) == len(order) + 2
        assert len(order) == k or (optimizer, function, k) == ("bidirectional", "graph-cut", 58)
        expected = successive_gains(set_function(function, X), order, start=[3, 4])
        assert found.gains == pytest.approx(expected, abs=1e-9)

    def test_only_the_seed_changes_the_result(self, optimizer):
        first, again = (choose(6, optimizer, seed=7).indices.tolist() for _ in range(2))
        assert first == again
        if optimizer != "greedi":
            orders = {tuple(choose(6, optimizer, seed=seed).indices) for seed in range(10)}
            assert (len(orders) > 1) == (optimizer in ("stochastic", "sample", "bidirectional"))

    def test_progress_rises_to_the_total(self, optimizer):
        calls = []
        choose(5, optimizer, progress=lambda done, total: calls.append(done / total))
        assert calls == sorted(calls)
        assert len(set(calls)) >= 5
        assert calls[-1] == 1


def test_raising_from_progress_cancels_before_the_first_pick():
    def cancel(done, total):
        raise KeyboardInterrupt(done)

    with pytest.raises(KeyboardInterrupt, match="0"):
        select_rows(np.random.default_rng(0).random((50_000, 4)), 100, progress=cancel)


def test_lazy_evaluates_far_less_than_naive():
    calls = Counter()
    table = np.random.default_rng(0).random((60, 200)) ** 40
    for optimizer in ("naive", "two-stage", "lazy"):

        def counting(items, chosen, optimizer=optimizer):
            calls[optimizer] += 1
            return np.sqrt(items[chosen].sum(axis=0)).sum()

        select_rows(table, 30, function=counting, optimizer=optimizer)
    assert calls["lazy"] < calls["two-stage"] < calls["naive"]
    assert calls["lazy"] < calls["naive"] / 3


def test_approximate_lazy_follows_its_rule():
    table = np.random.default_rng(1).random((60, 30)) ** 12
    value = set_function("feature-based", table)
    stored, current, chosen = {i: value([i]) for i in range(60)}, set(range(60)), []
    while len(chosen) < 25:
        top = max(stored, key=stored.get)
        fresh = value([*chosen, top]) - value(chosen)
        if top in current or fresh >= 0.9 * stored[top]:
            chosen.append(top)
            del stored[top]
            current = set()
        else:
            stored[top] = fresh
            current.add(top)
    found = select_rows(table, 25, function="feature-based", optimizer="approximate-lazy")
    assert found.indices.tolist() == chosen != greedy(value, range(60), 25)


def test_stochastic_takes_the_best_of_a_sample_of_the_stated_size():
    asked = {}

    def recording(items, chosen):
        asked.setdefault(tuple(chosen[:-1]), set()).add(chosen[-1])
        return F(chosen)

    order = select_rows(X, 10, function=recording, optimizer="stochastic").indices.tolist()
    for size in range(10):
        drawn = asked[tuple(order[:size])]
        assert len(drawn) == math.ceil(60 / 10 * math.log(100))
        assert greedy(F, drawn, 1, order[:size]) == [order[size]]


def test_sample_is_greedy_on_nine_tenths():
    drawn = np.random.default_rng(4).choice(60, 54, replace=False)
    assert choose(30, "sample", seed=4).indices.tolist() == greedy(F, drawn, 30)


def test_greedi_is_greedy_on_the_winners_of_eight_parts():
    table = np.random.default_rng(2).random((100, 2))
    value = set_function("facility-location", table)
    orders = set()
    for seed in range(6):
        parts = np.array_split(np.random.default_rng(seed).permutation(100), 8)
        finalists = [item for part in parts for item in greedy(value, part, 3)]
        found = select_rows(table, 3, optimizer="greedi", seed=seed)
        assert found.indices.tolist() == greedy(value, finalists, 3)
        orders.add(tuple(found.indices))
    assert len(orders) > 1


def test_modular_goes_by_single_values():
    assert choose(9, "modular").indices.tolist() == sorted(range(60), key=lambda i: -F([i]))[:9]


def double_greedy(value, n, seed):
    random = np.random.default_rng(seed)
    A, B = [], list(range(n))
    for item in random.permutation(n).tolist():
        without = [other for other in B if other != item]
        a, b = max(0, value([*A, item]) - value(A)), max(0, value(without) - value(B))
        if random.random() < (a / (a + b) if a + b else 1):
            A.append(item)
        else:
            B = without
    return A


@pytest.mark.parametrize(
    "function",
    ["graph-cut", Function("graph-cut", alpha=1.4), {"feature-based": 20, "sum-redundancy": 0.3}],
    ids=str,
)
@pytest.mark.parametrize("seed", range(3))
def test_bidirectional_follows_its_rule_and_stops_at_the_cap(function, seed):
    table = X[:21]
    expected = double_greedy(set_function(function, table), 21, seed)
    assert 2 < len(expected) < 21
    for cap in (None, 2):
        found = select_rows(table, cap, function=function, optimizer="bidirectional", seed=seed)
        assert found.indices.tolist() == expected[:cap]


def test_bidirectional_averages_half_the_optimum_cut():
    for table_seed in range(3):
        table = random_table(table_seed, rows=10)
        subsets = (s for size in range(11) for s in itertools.combinations(range(10), size))
        optimum = max(map(set_function("graph-cut", table), subsets))
        found = [
            select_rows(table, None, function="graph-cut", optimizer="bidirectional", seed=seed)
            for seed in range(20)
        ]
        assert optimum / 2 <= np.mean([each.objective for each in found]) <= optimum


def test_bidirectional_says_when_it_is_useless_and_may_fall_short():
    with pytest.warns(WekarankWarning, match="random order"):
        assert len(choose(None, "bidirectional")) == 60
    assert len(select_rows(X, 5, function="sum-redundancy", optimizer="bidirectional")) == 0
