"""The searches, their rankings and the finishing steps, against the same written out plainly."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekarank as wr
from tests.bireduct.brute_force import BruteForce, PlainSearch
from tests.bireduct.tables import SIMILARITIES, numeric_table, simulated, tables
from wekarank.bireduct import find_bireduct, find_bireducts

pytestmark = pytest.mark.filterwarnings("ignore:no attribute was kept")

DATA = simulated(40, ["real"] * 5 + ["nominal", "few"], seed=3)
WIDE = simulated(40, ["binary", "few", "binary", "nominal"] * 4, seed=1)
RANKINGS = ["fitness", "compact", "balanced"]
SHORT = {"particles": 2, "iterations": 1, "ranking": "compact"}


def assert_follows_the_definition(data, **settings):
    (found,) = find_bireducts(data, [settings])
    used = found.settings
    plain = BruteForce(data, used["similarity"])
    search = PlainSearch(plain, used["epsilon"], used["ranking"], used["seed"])
    if used["method"] == "psobr":
        bests = search.swarm(used["particles"], used["iterations"], used["max_speed"])
    else:
        bests = search.harmony(used["particles"], used["iterations"])
    if settings.get("local_search", True):
        bests += search.climb(bests[-1])
    assert np.array(found.history) == pytest.approx(np.array(list(map(search.record, bests))))
    kept = found.attributes.tolist(), found.rows.tolist()
    assert kept == plain.finish(bests[-1], math.ceil(search.target), search.of_each)
    return found


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ranking", RANKINGS)
@pytest.mark.parametrize(
    "method", [{}, {"max_speed": 2}, {"max_speed": 16}, {"method": "hsfsbr"}], ids=str
)
def test_every_iteration_follows_the_definition(method, ranking, seed):
    size = {"particles": 4, "iterations": 12, "local_search": False}
    assert_follows_the_definition(WIDE, ranking=ranking, seed=seed, **size, **method)


@pytest.mark.parametrize("method", ["psobr", "hsfsbr"])
@given(
    tables(),
    st.sampled_from(SIMILARITIES),
    st.integers(0, 50),
    st.sampled_from(RANKINGS),
    st.booleans(),
)
def test_short_searches_are_finished_by_the_definition(
    method, data, similarity, percent, ranking, local_search
):
    settings = {"similarity": similarity, "ranking": ranking, "local_search": local_search}
    settings |= {"epsilon": percent / 100, "seed": percent, "particles": 1, "iterations": 1}
    assert_follows_the_definition(data, method=method, **settings)


@pytest.mark.parametrize("ranking", RANKINGS)
@pytest.mark.parametrize("seed", [2, 3, 4, 5])
def test_a_climb_ends_where_no_drop_addition_or_swap_is_better(seed, ranking):
    settings = {"particles": 1, "iterations": 1, "local_search": True}
    found = assert_follows_the_definition(WIDE, ranking=ranking, seed=seed, **settings)
    assert len(found.history) > 2


@pytest.mark.parametrize("method", [{"max_speed": 4}, {"method": "hsfsbr"}], ids=str)
def test_a_search_finds_one_subset_in_a_billion(method):
    # Each of ten features alone sets one row apart from the larger class.
    data = numeric_table(np.r_[np.eye(30)[::3], np.zeros((11, 30))], [0] * 10 + [1] * 11)
    found = find_bireduct(data, epsilon=0, ranking="compact", iterations=80, **method)
    assert found.history[-1] == (1, 10, 21)


@pytest.mark.parametrize(
    ("n_rows", "epsilon", "least"), [(6, 0.2, 5), (10, 0.7, 3), (100, 0.45, 55), (7, 0, 7)]
)
def test_rounding_does_not_demand_an_extra_row(n_rows, epsilon, least):
    # Every row is a class, and each feature that is kept saves one more.
    data = numeric_table(np.eye(n_rows), range(n_rows), labels=map(str, range(n_rows)))
    assert len(find_bireduct(data, epsilon=epsilon, **SHORT | {"particles": 9}).rows) == least


def test_of_two_equal_features_the_first_is_kept():
    data = numeric_table([[0, 0, 0], [1, 1, 1]], [0, 1])
    assert find_bireduct(data, method="sfrifs").attributes.tolist() == [0]


def test_local_search_carries_on_from_the_swarm_and_ends_in_a_bireduct():
    plain, climbed = (find_bireduct(DATA, local_search=on, seed=2, **SHORT) for on in (False, True))
    assert climbed.history[:2] == plain.history
    assert len(climbed.history) > 2
    assert BruteForce(DATA, "sim3").is_bireduct(climbed.attributes.tolist(), climbed.rows.tolist())
    assert find_bireduct(DATA, **plain.settings).history == plain.history
    assert find_bireduct(DATA, **climbed.settings).history == climbed.history


def test_runs_keep_the_best_seed_and_count_each_attribute():
    wine = wr.read("wine")
    alone = [find_bireduct(wine, seed=seed, **SHORT) for seed in range(3, 8)]
    found = find_bireduct(wine, seed=3, runs=5, **SHORT)
    best = max(alone, key=lambda each: (-len(each.names), len(each.rows)))
    assert len({each.names for each in alone}) > 1
    assert (found.names, found.rows.tolist()) == (best.names, best.rows.tolist())
    shares = [np.mean([name in each.names for each in alone]) for name in wine.names[:-1]]
    assert found.to_frame()["frequency"].tolist() == shares
    assert list(found.frequencies.values()) == sorted(filter(None, shares), reverse=True)


@pytest.mark.parametrize(("last", "converged"), [(0, True), (4, True), (5, False), (6, False)])
def test_a_search_has_converged_if_its_last_third_found_nothing(last, converged):
    history = tuple((0.5, 3, min(step, last)) for step in range(7))
    found = replace(
        find_bireduct(DATA, particles=1, iterations=6, local_search=False), history=history
    )
    assert (found.last_improvement, found.converged) == (last, converged)


@pytest.mark.parametrize("setting", [{"local_search": True}, {"runs": 2}])
def test_sfrifs_has_no_search_to_improve(setting):
    with pytest.raises(wr.InputError, match="would do nothing"):
        find_bireduct(DATA, method="sfrifs", **setting)
