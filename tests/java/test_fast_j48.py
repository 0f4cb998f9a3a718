"""The J48 part, on dense and sparse rows, against the bytes that stock Weka saves."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse

import wekarank as wr
from tests.java.differential import LINES, compare, parts_on, simulated
from wekarank import Attribute, Dataset
from wekarank.bridge.learner import WekaLearner
from wekarank.support.run import running

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def whole(seed, most_rows, *, is_sparse):
    """Awkward rows that weigh 1 and lack no value but the class."""
    data, random = simulated(seed, most_rows), np.random.default_rng([seed, 2])
    values = data.values.toarray() if data.is_sparse else data.values.copy()
    features = list(data.feature_indices)
    values[:, features] = np.nan_to_num(values[:, features])
    if not is_sparse:
        return Dataset(values, data.attributes, data.class_index)
    shares = random.choice([0.1, 0.5, 1], len(features))
    values[:, features] *= random.random((data.n_rows, len(features))) < shares
    # Empty columns keep the table under a tenth full, however full the others are.
    empty = [Attribute(f"empty {index}") for index in range(10 * values.shape[1])]
    values = scipy.sparse.csr_array(np.pad(values, [(0, 0), (0, len(empty))]))
    return Dataset(values, (*data.attributes, *empty), data.class_index)


def saves_as_weka_does(line, data, rows, edit=lambda instances: None):
    saved = []
    for are_on in (False, True):
        with parts_on(are_on):
            learner = WekaLearner(line)
            table = learner.load(data)
            edit(table.instances)
            saved.append(learner.train(table, rows).to_bytes())
    assert learner.part_used == "J48"
    return saved[0] == saved[1]


def is_saved_alike(seed, most_rows, *, is_sparse):
    data, random = whole(seed, most_rows, is_sparse=is_sparse), np.random.default_rng([seed, 3])
    # A date's format is saved with the time at which it was made.
    plain = [Attribute(each.name) if each.kind == "date" else each for each in data.attributes]
    rows = random.permutation(data.n_rows)[: data.n_rows * 7 // 8]
    line = LINES["J48"][seed % len(LINES["J48"])]
    return saves_as_weka_does(line, replace(data, attributes=tuple(plain)), rows)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_tree_is_saved_as_the_very_bytes_of_wekas(is_sparse):
    # With the last, it matters which of two equally large branches is raised.
    seeds = [*range(24), 201]
    assert [seed for seed in seeds if not is_saved_alike(seed, 300, is_sparse=is_sparse)] == []


@pytest.mark.parametrize("name", ["soybean", "glass"])
def test_so_is_one_with_missing_values_or_weights(name):
    data = wr.read(name)
    data = replace(data, weights=np.resize([0.7, 1, 2], data.n_rows))
    assert saves_as_weka_does("J48", data, np.arange(0, data.n_rows, 2))


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_large_tree_with_raised_branches_is_the_same_on_many_threads(is_sparse):
    random = np.random.default_rng(1)
    values = np.pad(random.integers(-2, 4, size=(5000, 5)), [(0, 0), (0, 45 * is_sparse)])
    y = (values.sum(axis=1) + random.integers(3, size=5000)) // 2 % 3
    attributes = [Attribute(f"a{index}") for index in range(values.shape[1])]
    values = np.column_stack([values, y]).astype(float)
    data = Dataset(
        scipy.sparse.csr_array(values) if is_sparse else values,
        (*attributes, Attribute.nominal("class", "pqr")),
        len(attributes),
    )
    with running(jobs=4):
        assert saves_as_weka_does("J48", data, np.arange(5000))


@pytest.mark.parametrize("first", [0, 1, 2])
def test_a_cut_at_zero_has_the_sign_of_the_first_zero_whether_stored_or_not(first):
    values = np.zeros((12, 30))
    values[:, 0] = [1, 1, 0, 0, 0, 0, *[2] * 6]
    values[6:, -1] = 1
    attributes = (*(Attribute(f"a{index}") for index in range(29)), Attribute.nominal("y", "pq"))

    def store_zeros(instances):
        instances.get(0).setValueSparse(0, -0.0)
        instances.get(1).setValueSparse(0, 0.0)

    data = Dataset(scipy.sparse.csr_array(values), attributes, 29)
    assert saves_as_weka_does("J48", data, np.roll(np.arange(12), -first), store_zeros)


@pytest.mark.parametrize("line", ["J48 -B", "J48 -B -A -U", "J48 -L -A"])
def test_a_tree_that_weka_trained_gives_its_answers_in_one_walk(line):
    data, random = wr.read("soybean"), np.random.default_rng(1)
    rows, values = random.permutation(data.n_rows), data.values.copy()
    # Rows that go down several branches are those whose pick Laplace's correction could change.
    values[rows[200:], :-1] *= random.choice([1, np.nan], values[200:, :-1].shape)
    verdict = compare(line, replace(data, values=values), [(rows[:120], rows[120:300])])
    assert (verdict.fast, verdict.differing) == (0, 0)
