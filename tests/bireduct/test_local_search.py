"""Local search, several runs, and what a result says of its search."""

from dataclasses import replace

import numpy as np
import pytest

import wekarank as wr
from tests.bireduct.brute_force import BruteForce
from tests.bireduct.tables import Engine, simulated
from wekarank.bireduct import find_bireduct
from wekarank.bireduct._ranking import Goal
from wekarank.bireduct._result import Step
from wekarank.bireduct._searches import climb

DATA = simulated(40, ["real"] * 5 + ["nominal", "few"], seed=3)
SHORT = {"particles": 2, "iterations": 1, "ranking": "compact"}


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("start", [[], [0], [1, 2, 5], range(7)])
def test_a_climb_ends_where_no_drop_addition_or_swap_is_better(start, compact):
    engine, brute, goal = Engine(DATA, "sim3"), BruteForce(DATA, "sim3"), Goal(40, 0.2, compact)
    first = goal.judge(engine.mask(start), engine.coverage)
    *_, last = first, *climb(lambda subset: goal.judge(subset, engine.coverage), first)
    end = set(np.flatnonzero(last.subset).tolist())
    flips = [end ^ {i} for i in range(7)]
    swaps = [end ^ {i, j} for i in end for j in set(range(7)) - end]
    best = max(goal.rank(len(S), len(brute.cover(sorted(S)))) for S in [end, *flips, *swaps])
    assert last.rank == best > first.rank


def test_local_search_carries_on_from_the_swarm_and_ends_in_a_bireduct():
    plain, climbed = (find_bireduct(DATA, local_search=on, seed=2, **SHORT) for on in (False, True))
    assert climbed.history[:2] == plain.history
    assert len(climbed.history) > 2
    assert BruteForce(DATA, "sim3").is_bireduct(climbed.attributes.tolist(), climbed.rows.tolist())
    assert "local_search" not in plain.settings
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
    history = tuple(Step(0.5, 3, min(step, last)) for step in range(7))
    found = replace(find_bireduct(DATA, particles=1, iterations=6), history=history)
    assert (found.last_improvement, found.converged) == (last, converged)


@pytest.mark.parametrize("setting", [{"local_search": True}, {"runs": 2}])
def test_sfrifs_has_no_search_to_improve(setting):
    with pytest.raises(wr.InputError, match="would do nothing"):
        find_bireduct(DATA, method="sfrifs", **setting)
