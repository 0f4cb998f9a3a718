from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.sparse.csgraph import connected_components

from wekarank import InputError, evaluate, generate

CLOUDS = product(["balanced", "normal", "unbalanced"], ["near", "adjacent", "distant"])
KINDS = ["network", "poker-hand", *map("-".join, CLOUDS)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_decides_the_rows_and_never_the_header(kind):
    first, again, other = (generate(kind, seed=seed, rows=60) for seed in (5, 5, 6))
    assert first.fingerprint == again.fingerprint != other.fingerprint
    assert first.attributes == other.attributes
    assert first.relation == f"simulated-{kind}-seed-5"


@pytest.mark.parametrize("kind", ["network", "poker-hand", "normal-near"])
@pytest.mark.parametrize("rows", [1, 2, 7, 9001])
def test_any_number_of_rows(kind, rows):
    data = generate(kind, rows=rows)
    assert data.n_rows == rows
    assert np.isfinite(data.values).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "netwrk"}, "Did you mean 'network'"),
        ({"kind": "network", "rows": 0}, "from 1 to"),
        ({"kind": "network", "rows": 1_000_001}, "from 1 to"),
        ({"kind": "network", "rows": 2.5}, "whole number"),
        ({"kind": "network", "seed": -1}, "seed"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        generate(**settings)


@pytest.mark.parametrize(("position", "green"), [("near", 5), ("adjacent", 12), ("distant", 20)])
@pytest.mark.parametrize(
    ("balance", "sizes"),
    [("balanced", [1500] * 3), ("normal", [1000, 1000, 2500]), ("unbalanced", [250, 250, 4000])],
)
def test_clouds_follow_section_4_6(balance, sizes, position, green):
    kind = f"{balance}-{position}"
    assert generate(kind).classes == ("blue", "red", "green")
    assert generate(kind).class_counts.tolist() == sizes
    large = generate(kind, rows=180_000)
    for index, centre in enumerate((7, 3, green)):
        points = large.values[large.y == index, :2]
        assert points.mean(axis=0) == pytest.approx([centre, centre], abs=0.06)
        assert np.cov(points.T).ravel() == pytest.approx([2.5, 1.5, 1.5, 2.5], abs=0.12)


def poker_class(cards):
    suits, ranks = {suit for suit, _ in cards}, sorted(rank for _, rank in cards)
    shape = tuple(sorted(Counter(ranks).values(), reverse=True))
    if len(shape) < 5:
        return {(2, 1, 1, 1): 1, (2, 2, 1): 2, (3, 1, 1): 3, (3, 2): 6, (4, 1): 7}[shape]
    is_royal = ranks == [1, 10, 11, 12, 13]
    is_straight = is_royal or ranks[4] - ranks[0] == 4
    if len(suits) == 1:
        return 9 if is_royal else 8 if is_straight else 5
    return 4 if is_straight else 0


def test_poker_has_the_thesis_counts():
    assert generate("poker-hand").class_counts.tolist() == [
        *(1000, 1000, 1000, 513, 93),
        *(54, 36, 6, 5, 5),
    ]


def test_every_deal_is_legal_and_rightly_classed():
    data = generate("poker-hand", rows=30_000)
    for row in data.values.astype(int).tolist():
        cards = list(zip(row[0:10:2], row[1:10:2], strict=True))
        assert len(set(cards)) == 5
        assert all(1 <= suit <= 4 and 1 <= rank <= 13 for suit, rank in cards)
        assert poker_class(cards) == row[10]


def test_pairs_fall_on_any_cards_and_any_two_places():
    data = generate("poker-hand", rows=40_000)
    pairs = data.values[data.y == 1].astype(int)
    ranks = pairs[:, 1:10:2]
    places = np.triu(ranks[:, :, None] == ranks[:, None, :], 1).sum(axis=0)
    assert stats.chisquare(places[np.triu_indices(5, 1)]).pvalue > 0.001
    first_cards = (pairs[:, 0] - 1) * 13 + pairs[:, 1] - 1
    assert stats.chisquare(np.bincount(first_cards, minlength=52)).pvalue > 0.001


def adjacency(faults):
    """Each link's traffic is an attribute, named as in ``n01_n07_mbps``."""
    matrix = np.zeros((42, 42))
    for name in faults.names:
        if name.endswith("_mbps"):
            first, second = map(faults.classes.index, name.split("_")[:2])
            matrix[first, second] = matrix[second, first] = 1
    return matrix


def test_the_network_has_data_zeros_shape():
    data = generate("network")
    assert (data.n_rows, data.n_attributes, len(data.classes)) == (2846, 202, 42)
    assert 10 <= data.class_counts.min() < data.class_counts.max() / 5
    assert connected_components(adjacency(data))[0] == 1


def test_a_model_of_one_seed_finds_faults_of_another_and_confuses_neighbours():
    tonight = generate("network", seed=2, rows=500)
    result = evaluate("J48", generate("network"), 1, test=tonight, rankings=True)
    assert 70 < result.cascade.accuracy[0] < 85
    picks = np.array([tonight.classes.index(label) for label in result.rankings[:, 0]])
    wrong = picks != tonight.y
    # By chance, 9% of the wrong picks would be neighbours.
    assert adjacency(tonight)[picks[wrong], tonight.y[wrong]].mean() > 0.6
