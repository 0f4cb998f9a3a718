"""The NaiveBayes part against stock Weka. Equal files show the last bit of every sum."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse

import wekarank as wr
from tests.java.differential import Verdict, compare, parts_on
from wekarank import Attribute, Dataset
from wekarank.bridge.learner import WekaLearner

BY_THE_PART, BY_WEKA = Verdict(1, 1, 0), Verdict(1, 0, 0)


def numbers(values, **options):
    """The class comes first, and its last label has no rows."""
    values = np.asarray(values, dtype=float)
    y = np.arange(len(values)) % 2
    features = (Attribute(f"a{index}") for index in range(values.shape[1]))
    attributes = (Attribute.nominal("class", "pqr"), *features)
    return Dataset(np.column_stack([y, values]), attributes, 0, **options)


def verdict(data, line="NaiveBayes"):
    rows = np.random.default_rng(1).permutation(data.n_rows)
    return compare(line, data, [(rows[len(rows) // 5 :], rows[:200])])


def files(data, trainings):
    """Stock Weka's files, and the part's."""
    saved = []
    for are_on in (False, True):
        with parts_on(are_on):
            learner = WekaLearner("NaiveBayes")
            table = learner.load(data)
            saved.append([learner.train(table, rows).to_bytes() for rows in trainings])
            assert learner.part_used == ("NaiveBayes" if are_on else None)
    return saved


def assert_same_file(data):
    theirs, ours = files(data, [np.arange(data.n_rows)[::-1]])
    assert ours == theirs


@pytest.mark.parametrize("name", ["glass", "segment-challenge", "balance-scale", "soybean"])
def test_every_bit_is_wekas_on_real_numbers_whole_numbers_and_labels(name):
    data = wr.read(name)
    assert verdict(data) == BY_THE_PART
    assert_same_file(data)


@pytest.mark.parametrize("shares", [[1, 0], [0.99, 0.01], [0.01, 0.99], [0.3, 0.5, 0.2], [1] * 40])
def test_ties_end_in_wekas_order_at_every_length(shares):
    """With weights that are all different, a row out of place changes the sums."""
    random = np.random.default_rng(len(shares))
    values = random.choice(len(shares), (3000, 3), p=np.divide(shares, sum(shares))) * 0.1
    values[random.random(3000) < 0.1, 1] = np.nan
    data = numbers(values, weights=random.random(3000))
    theirs, ours = files(data, [np.arange(length) for length in (*range(1, 70), 129, 500, 3000)])
    assert ours == theirs


@pytest.mark.parametrize("gaps", [0, 1, 30])
def test_sorting_starts_at_the_last_column_without_ties(gaps):
    values = np.random.default_rng(1).normal(size=(300, 4))
    values[:, [0, 2, 3]] = values[:, [0, 2, 3]].round(1)
    values[:gaps, 1] = np.nan
    assert_same_file(numbers(values))


@pytest.mark.parametrize("start", [0, 0.25, 2**20, 2**26, 2**40])
@pytest.mark.parametrize("weights", [[1], [0, 0.5, 3], [1, 2**52]])
def test_whole_numbers_are_summed_in_wekas_order_once_their_sums_are_rounded(start, weights):
    random = np.random.default_rng(1)
    values = start + random.integers(6, size=(300, 3))
    assert_same_file(numbers(values, weights=random.choice(weights, 300)))


def test_a_class_without_spread_keeps_the_last_that_rounding_gave_it():
    values = np.tile(np.linspace(1, 2, 40) * 1e9 / 3, (200, 1))
    values[::2] += np.random.default_rng(1).integers(2, size=(100, 40)) * 0.1
    assert_same_file(numbers(values))


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
@pytest.mark.parametrize("stored", [[1], [1, 2, 3], [-0.3, 0.7, 1.9, np.nan]])
def test_every_bit_is_wekas_on_rows_too_sparse_for_columns(stored):
    random = np.random.default_rng(1)
    values = np.where(random.random((150, 80)) < 0.04, random.choice(stored, (150, 80)), 0)
    values[:, 0], values[:, 1] = 0, random.random(150) < 0.2
    data = numbers(values)
    attributes = list(data.attributes)
    attributes[2] = Attribute.nominal("flag", "ny")
    data = replace(data, values=scipy.sparse.csr_array(data.values), attributes=tuple(attributes))
    assert verdict(data) == BY_THE_PART
    assert_same_file(data)


def test_products_are_scaled_up_just_when_wekas_are():
    values = np.random.default_rng(1).normal(size=(100, 150)).round(1) * 1e4
    assert verdict(numbers(values)) == BY_THE_PART


def test_weka_trains_with_weighted_attributes_and_the_quick_model_uses_their_weights():
    data = numbers(np.random.default_rng(1).normal(size=(60, 3)))
    pairs = zip(data.attributes, (0.5, 2, 0, 3), strict=True)
    data = replace(data, attributes=tuple(replace(each, weight=weight) for each, weight in pairs))
    assert verdict(data) == BY_WEKA
    with parts_on(True):
        learner = WekaLearner("NaiveBayes")
        assert learner.train(learner.load(data), np.arange(60)).never_changes


def test_a_row_that_weka_fails_on_gets_wekas_error():
    data, errors = numbers([[0], [5e-324]] * 4), []
    for are_on in (False, True):
        with parts_on(are_on):
            learner = WekaLearner("NaiveBayes")
            table = learner.load(data)
            model = learner.train(table, np.arange(8))
            assert model.never_changes == are_on
            with pytest.raises(wr.LearnerError, match="NaN returned from estimator") as caught:
                model.predict(table, np.arange(8))
            errors.append(str(caught.value))
    assert errors[0] == errors[1]


@pytest.mark.parametrize(
    "line",
    [
        "FilteredClassifier -F unsupervised.attribute.Standardize -W NaiveBayes",
        "FilteredClassifier -F unsupervised.instance.NonSparseToSparse -W NaiveBayes",
        "MultiClassClassifier -M 0 -W NaiveBayes",
        "MultiClassClassifier -M 3 -W NaiveBayes",
    ],
)
def test_every_bit_is_wekas_inside_other_learners(line):
    assert verdict(wr.read("glass"), line) == BY_THE_PART
