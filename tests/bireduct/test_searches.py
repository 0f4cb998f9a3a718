import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekarank.bireduct import _searches
from wekarank.bireduct._ranking import Candidate
from wekarank.bireduct._searches import (
    fly,
    harmony_search,
    next_speed,
    random_subsets,
    swarm_search,
)

TARGET = np.arange(30) % 3 == 0


class Closeness:
    """A judge that counts the bits shared with TARGET, and remembers what it saw."""

    def __init__(self):
        self.seen = []

    def __call__(self, subset):
        self.seen.append(subset.copy())
        shared = int((subset == TARGET).sum())
        return Candidate(subset, shared, (shared, 0, 0))


class Draws:
    def __init__(self, *values):
        self.random = iter(values).__next__


def search(name, judge, iterations=20):
    random = np.random.default_rng(0)
    subsets = random_subsets(20, 30, random)
    if name == "swarm":
        return list(swarm_search(judge, subsets, iterations, 4, random))
    return list(harmony_search(judge, subsets, iterations, random))


def test_first_subsets_have_every_size_from_one_equally_often():
    subsets = np.array(random_subsets(4000, 4, np.random.default_rng(0)))
    assert np.bincount(subsets.sum(axis=1)) == pytest.approx([0, 1000, 1000, 1000, 1000], rel=0.1)
    assert subsets.mean(axis=0) == pytest.approx([2.5 / 4] * 4, rel=0.05)


@pytest.mark.parametrize(
    ("momentum", "draws", "expected"),
    [
        (0.5, (0.5, 0), 3),
        (0.4, (0.5, 0), 2),
        (0.4, (0.25, 0.5), 4),
        (0.4, (0, 0), 1),
        (9, (0, 0), 5),
    ],
)
def test_speed_is_rounded_half_up_and_clipped(momentum, draws, expected):
    here, own_best, swarm_best = (np.arange(6) < size for size in (0, 2, 3))
    assert next_speed(momentum, here, (own_best, swarm_best), 5, Draws(*draws)) == expected


@given(st.integers(0, 1000), st.integers(1, 30))
def test_a_move_flips_differing_bits_before_any_others(seed, speed):
    random = np.random.default_rng(seed)
    subset = random.random(30) < 0.5
    moved = fly(subset, TARGET, speed, random)
    assert (moved != subset).sum() == speed
    assert (moved != TARGET).sum() == abs((subset != TARGET).sum() - speed)


def test_inertia_falls_in_a_line_to_four_tenths(monkeypatch):
    momenta = []
    monkeypatch.setattr(_searches, "next_speed", lambda momentum, *_: momenta.append(momentum) or 1)
    list(swarm_search(Closeness(), [~TARGET], 4, 1, np.random.default_rng(0)))
    assert momenta == pytest.approx([1.15, 0.9, 0.65, 0.4])


@pytest.mark.parametrize("name", ["swarm", "harmony"])
def test_a_search_judges_420_subsets_and_reports_the_best_so_far(name):
    judge = Closeness()
    bests = search(name, judge)
    scores = [(subset == TARGET).sum() for subset in judge.seen]
    assert len(scores) == 420
    assert [best.k for best in bests] == [max(scores[: 20 * t]) for t in range(1, 22)]


@pytest.mark.parametrize("name", ["swarm", "harmony"])
def test_a_search_finds_one_subset_in_a_billion(name):
    assert np.array_equal(search(name, Closeness(), iterations=80)[-1].subset, TARGET)


def test_particles_move_at_least_one_bit_and_at_most_the_maximum_speed():
    judge = Closeness()
    search("swarm", judge)
    paths = np.array(judge.seen).reshape(21, 20, 30)
    assert set((paths[1:] != paths[:-1]).sum(axis=2).ravel()) == {1, 2, 3, 4}


def test_a_particle_is_guided_by_its_own_best_and_the_swarms(monkeypatch):
    guides = []
    monkeypatch.setattr(_searches, "next_speed", lambda *given: guides.append(given[2]) or 9)
    judge = Closeness()
    search("swarm", judge)
    scores = (np.array(judge.seen) == TARGET).sum(axis=1).reshape(21, 20)
    own, swarm = (np.array(guides) == TARGET).sum(axis=2).T.reshape(2, 20, 20)
    assert np.array_equal(own, np.maximum.accumulate(scores)[:-1])
    assert (swarm == own.max(axis=1, keepdims=True)).all()


def test_harmony_memory_holds_no_subset_twice():
    good, fair = np.ones(4, dtype=bool), np.zeros(4, dtype=bool)
    seen = []

    def judge(subset):
        seen.append(subset)
        return Candidate(subset, 0, (2 * subset.all() + (not subset.any()), 0, 0))

    list(harmony_search(judge, [good, fair], 400, np.random.default_rng(0)))
    # Had a copy of the good subset replaced the fair one, three bits in four would be set.
    assert np.mean(seen) == pytest.approx(0.5, abs=0.03)
