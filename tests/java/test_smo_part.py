"""SMO's part against stock Weka: its files, its kernel's counts, sparse rows and threads."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse

import wekarank as wr
from tests.java.differential import Verdict, compare, parts_on, simulated
from wekarank import Attribute, Dataset
from wekarank.bridge.fast_parts import part_class
from wekarank.bridge.instances import java_ints
from wekarank.bridge.jvm import java_class
from wekarank.bridge.learner import WekaLearner, WekaModel
from wekarank.bridge.learner_lines import CLASSIFIER, from_line
from wekarank.bridge.serialization import to_bytes

BY_THE_PART, BY_WEKA = Verdict(1, 1, 0), Verdict(1, 0, 0)

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def wide(seed, n_rows=50, width=300):
    """A few values a row, as words are, with labels, gaps, negative numbers and absent classes."""
    random = np.random.default_rng(seed)
    n_classes = int(random.choice([2, 3, 6]))
    y = random.integers(random.integers(2, n_classes + 1), size=n_rows)
    labels = random.choice([0, 1, 2, 5], width, p=[0.94, 0.02, 0.02, 0.02]) * (seed % 3 == 0)
    values = np.zeros((n_rows, width))
    for row, own in zip(values, y, strict=True):
        used = (random.zipf(1.3, random.integers(9)) + own * random.integers(2) * 7) % width
        row[used] = random.choice([1, 1, 0.3, 2.7, -1.1, np.nan][: 1 + seed % 6], len(used))
    # One column is never 0, so that its least value is not either.
    values[:, -1] = random.choice([0, 1]) * random.uniform(1, 2, n_rows)
    values = np.where(labels > 0, np.ceil(abs(values)) % np.maximum(labels, 1), values)
    attributes = [
        Attribute.nominal(f"a{at}", "pqrst"[:count]) if count else Attribute(f"a{at}")
        for at, count in enumerate(labels)
    ]
    at = int(random.choice([0, 63, 64, width]))
    attributes.insert(at, Attribute.nominal("class", map(str, range(n_classes))))
    values = scipy.sparse.csr_array(np.insert(values, at, y, axis=1))
    weights = random.choice([1, 0.1, 2.3, 0][: 1 + seed % 4], n_rows)
    return Dataset(values, tuple(attributes), at, weights)


def with_new_rows(data):
    rows = np.arange(data.n_rows)
    return [(rows[: data.n_rows * 3 // 4], rows)]


def saved(line, data, are_on):
    with parts_on(are_on):
        learner = WekaLearner(line)
        content = learner.train(learner.load(data), np.arange(data.n_rows)).to_bytes()
    assert learner.part_used == ("SMO" if are_on else None)
    return content


@pytest.mark.parametrize("seed", range(12))
def test_every_bit_is_wekas_on_wide_sparse_rows(seed):
    data = wide(seed)
    assert compare("SMO", data, with_new_rows(data)) == BY_THE_PART


@pytest.mark.parametrize("make", [wide, lambda seed: simulated(seed, 60)])
def test_the_file_is_wekas_byte_for_byte(make):
    sets = [make(seed) for seed in range(12)]
    sets = [data for data in sets if all(each.kind != "date" for each in data.attributes)]
    assert len(sets) > 6
    assert all(saved("SMO", data, True) == saved("SMO", data, False) for data in sets)


@pytest.mark.parametrize("size", [0, 1, 31, 250007])
def test_a_kernels_cache_has_wekas_hits(size):
    data = wr.read("iris")
    line = f'SMO -C 30 -K "PolyKernel -C {size}"'
    assert compare(line, data, with_new_rows(data)) == BY_THE_PART


def test_a_cache_too_small_to_follow_is_left_to_weka():
    data = wide(1, n_rows=800, width=70)
    assert compare('SMO -K "PolyKernel -C 1"', data, with_new_rows(data)) == BY_WEKA


@pytest.mark.parametrize(
    "line",
    [
        "FilteredClassifier -F unsupervised.attribute.Normalize -W SMO",
        "MultiClassClassifier -M 3 -W SMO",
    ],
)
def test_inside_a_wrapper_the_text_is_that_of_a_weka_that_nothing_has_tuned(line):
    data, learner = wr.read("iris"), WekaLearner(line)
    assert compare(line, data, with_new_rows(data)) == BY_THE_PART
    text = learner.train(learner.load(data), np.arange(150)).describe()
    untuned = from_line(line, CLASSIFIER)[0]
    untuned.buildClassifier(learner.load(data).subset())
    assert text == str(untuned.toString())


def test_dense_and_sparse_rows_may_be_mixed():
    data, learner = wide(11 * 3), WekaLearner("SMO")
    rows = learner.load(data).instances
    for at in range(0, data.n_rows, 3):
        rows.set(at, java_class("weka.core.DenseInstance")(rows.get(at)))
    table, all_rows = part_class("Table")(rows), java_ints(np.arange(data.n_rows))
    ours = part_class("Part").of(learner._classifier).train(table, all_rows, part_class("Job")(1))
    theirs = learner._blueprint.getObject()
    theirs.buildClassifier(rows)
    assert to_bytes(ours) == to_bytes(theirs)


def test_pairs_on_many_threads_give_the_model_of_one():
    data, learner = wr.read("segment-challenge"), WekaLearner("SMO")
    table, rows = learner.load(data).for_parts, java_ints(np.arange(data.n_rows))
    job = part_class("Job")(4)
    expected = saved("SMO", data, False)
    # A job hires helpers only once it has some age, which that training has given it.
    model = part_class("Part").of(learner._classifier).train(table, rows, job)
    assert job.borrowedSeconds() > 0
    assert to_bytes(model) == expected


@pytest.mark.parametrize(
    ("line", "is_quick"),
    [("SMO", True), ("SMO -M", False), ("SMO -N 1", False), ("SMO -K RBFKernel", False)],
)
def test_wekas_own_model_gets_the_quick_vote_if_it_is_linear(line, is_quick):
    content = saved(line, wr.read("iris"), False)
    with parts_on(True):
        assert (WekaModel.from_bytes(content).quick is not None) == is_quick


def test_a_column_named_like_a_labels_gets_wekas_error():
    data = wide(0, width=70)
    at = next(at for at in data.feature_indices if len(data.attributes[at].labels) == 5)
    other = next(at for at in data.feature_indices if not data.attributes[at].has_labels)
    attributes = list(data.attributes)
    for label, verdict in (("q", BY_WEKA), ("z", BY_THE_PART)):
        attributes[other] = Attribute(f"{attributes[at].name}={label}")
        data = replace(data, attributes=tuple(attributes))
        assert compare("SMO", data, with_new_rows(data)) == verdict
