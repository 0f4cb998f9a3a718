"""The functions that judge a column beside one chosen column at a time."""

from itertools import combinations

import numpy as np
import pytest

from tests.helpers import shared_file
from tests.submodular.definitions import greedy, joint_information, successive_gains
from wekarank.submodular import reduce_dataset, select_columns


@pytest.fixture(params=range(3))
def table(request):
    random = np.random.default_rng(request.param)
    X = random.integers(3, size=(90, 8))
    y = (X[:, 2] + X[:, 5] * (X[:, 6] > 0) + (random.random(90) < 0.1)) % 3
    return X, y, joint_information(X, y)


def test_jmi_picks_the_largest_sum_over_pairs(table):
    X, y, information = table
    order = greedy(information, range(8), 1)
    while len(order) < 6:
        others = sorted(set(range(8)) - set(order))
        order.append(max(others, key=lambda i: sum(information([i, j]) for j in order)))

    def F(S):
        pairs = combinations(S, 2)
        return information(S) if len(S) < 2 else sum(map(information, pairs)) / (len(S) - 1)

    found = select_columns(X, 6, y=y, function="jmi")
    assert found.indices.tolist() == order
    assert found.gains == pytest.approx(successive_gains(F, order))
    resumed = select_columns(X, 3, y=y, function="jmi", initial=order[:3])
    assert resumed.indices.tolist() == order[3:]


@pytest.mark.parametrize("optimizer", ["naive", "lazy"])
def test_cmim_picks_the_largest_least_information(table, optimizer):
    X, y, information = table
    found = select_columns(X, 6, y=y, function="cmim", optimizer=optimizer)
    for step, (pick, gain) in enumerate(zip(found.indices, found.gains, strict=True)):
        given = [[], *([j] for j in found.indices[:step])]
        least = [min(information([i, *S]) - information(S) for S in given) for i in range(8)]
        assert (pick, gain) == (np.argmax(least), pytest.approx(max(least)))


def test_jmi_takes_none_of_waveforms_noise():
    names = reduce_dataset(
        shared_file("data/reference-only/waveform.arff"), columns=10, function="jmi"
    ).names
    assert max(int(name[1:]) for name in names) <= 21
