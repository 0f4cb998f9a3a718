"""The fast parts against stock Weka. scripts/check_fast_parts.py runs many more simulated cases."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from sklearn.naive_bayes import GaussianNB

import wekarank as wr
from tests.bridge.public import evaluated
from tests.java.differential import LINES, Verdict, compare, compare_on_simulated, parts_on
from wekarank import Attribute, Dataset
from wekarank.bridge import fast_parts
from wekarank.bridge.learner import WekaLearner

USUAL = ["RandomForest -I 5", "SMO", "IBk -K 4 -I", "J48"]
BY_THE_PART, BY_WEKA = Verdict(1, 1, 0), Verdict(1, 0, 0)


@pytest.fixture(autouse=True)
def parts_are_on(monkeypatch):
    monkeypatch.setenv("WEKARANK_STOCK_WEKA", "")


def one_split(data):
    rows = np.random.default_rng(1).permutation(data.n_rows)
    return [(rows[40:340], rows[:40])]


def numbers(columns, y, **options):
    attributes = [Attribute(f"a{index}") for index in range(len(columns))]
    attributes.append(Attribute.nominal("class", "pq"))
    return Dataset(np.column_stack([*columns, y]), tuple(attributes), len(columns), **options)


@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
@pytest.mark.parametrize("part", LINES)
def test_every_bit_is_wekas_on_awkward_simulated_data(part):
    verdicts = [compare_on_simulated(part, seed, most_rows=60) for seed in range(40)]
    assert [seed for seed, verdict in enumerate(verdicts) if verdict.differing] == []
    # The rest are refused by Weka, or have no weight or no row left.
    assert sum(verdict.fast for verdict in verdicts) >= 90


@pytest.mark.parametrize("line", USUAL)
@pytest.mark.parametrize("name", ["glass", "car", "soybean"])
def test_every_bit_is_wekas_on_numbers_labels_and_missing_values(name, line):
    data = wr.read(name)
    assert compare(line, data, one_split(data)) == BY_THE_PART


@pytest.mark.parametrize("line", ["RandomForest -I 3", "J48 -U"])
def test_a_few_rows_of_a_large_table_are_sorted_without_its_marks(line):
    random = np.random.default_rng(1)
    data = numbers(random.normal(size=(2, 6000)).round(2), random.integers(2, size=6000))
    assert compare(line, data, one_split(data)) == BY_THE_PART


def test_the_forest_lets_wekas_last_bit_choose_between_splits_of_equal_gain():
    """One of these stumps has two splits whose order in fixed point is not that in doubles."""
    data = numbers(np.random.default_rng(10).integers(2, size=(6, 10)), np.arange(10) % 2)
    rows = np.arange(10)
    assert compare("RandomForest -I 500 -K 6 -depth 1", data, [(rows, rows)]) == BY_THE_PART


@pytest.mark.parametrize("seed", [2, 6, 18, 22])
def test_j48_asks_weka_where_a_branch_is_within_rounding_of_its_least_weight(seed):
    light = np.random.default_rng(seed).dirichlet(np.ones(4)) * (2 - 1e-6)
    data = numbers([[0] * 6 + [1] * 4], [0] * 6 + [1, 0, 1, 1], weights=[*[1.1] * 6, *light])
    assert compare("J48 -U -O", data, [(np.arange(10), np.arange(10))]) == BY_THE_PART


@pytest.mark.parametrize(
    "line",
    [
        "NaiveBayes -K",
        "NaiveBayes -D",
        "RandomForest -O",
        "RandomForest -N 3",
        "RandomForest -U",
        "SMO -M",
        "SMO -N 1",
        "SMO -no-checks",
        'SMO -K "PolyKernel -E 2"',
        'SMO -K "PolyKernel -L"',
        'SMO -K "NormalizedPolyKernel -E 1.5"',
        "IBk -K 3 -X",
        "IBk -A KDTree",
        'IBk -A "LinearNNSearch -S"',
        'IBk -A "LinearNNSearch -A ManhattanDistance"',
        "J48 -B",
        "J48 -L",
    ],
)
def test_other_options_and_learners_stay_stock(line):
    assert evaluated(line).fast_parts == ()


@pytest.mark.parametrize(
    "line", ["RandomForest -P 150", "J48 -R", "J48 -U -C 0.1", "J48 -Q 2", "J48 -C 1e-9"]
)
def test_options_with_which_weka_fails_get_its_error(line):
    with pytest.raises(wr.LearnerError):
        evaluated(line)


def test_a_filter_that_adds_a_class_is_refused_as_with_stock_weka():
    line = 'FilteredClassifier -doNotCheckForModifiedClassAttribute -F "AddValues -L z" -W J48'
    with pytest.raises(wr.LearnerError, match="gave 4 probabilities for 3 classes"):
        evaluated(line)


def test_a_scikit_learn_classifier_stays_as_it_is():
    assert evaluated(GaussianNB()).fast_parts == ()


@pytest.mark.parametrize("line", USUAL)
def test_rows_that_no_part_covers_get_wekas_answer_or_its_error(line):
    y = np.arange(60) % 2
    plain, wide = numbers([np.arange(60)], y), numbers(np.eye(60), y)
    texts = Attribute("text", "string", tuple(map(str, range(60))))
    for data in (
        numbers([np.arange(60) * 1e300], y),
        *([replace(wide, values=scipy.sparse.csr_array(wide.values))] if "IBk" in line else []),
        replace(plain, attributes=(texts, plain.class_attribute)),
        numbers([np.arange(60)], np.full(60, np.nan)),
    ):
        assert compare(line, data, one_split(data)) == BY_WEKA


def test_a_part_is_named_only_once_it_has_trained_a_model():
    data, learner = wr.read("iris"), WekaLearner("J48")
    table = learner.load(data)
    learner.train(table, np.arange(0))
    assert learner.part_used is None
    learner.train(table, np.arange(150))
    assert (learner.part_used, learner.anew().part_used) == ("J48", None)


@pytest.mark.parametrize("line", USUAL)
def test_an_evaluation_names_its_part_and_still_scales_tiny_weights(line):
    data = replace(wr.read("iris"), weights=np.full(150, 1 / 150))
    with pytest.warns(wr.WekarankWarning, match="scaled the rows' weights"):
        result = wr.cross_validate(line, data, k=1, folds=2)
    assert result.fast_parts == (line.split()[0],)


def test_stock_weka_turns_the_parts_off_and_on_while_java_runs():
    wr.configure_java(stock_weka=True)
    stock = evaluated("SMO")
    wr.configure_java(stock_weka=False)
    fast = evaluated("SMO")
    assert (stock.fast_parts, fast.fast_parts) == ((), ("SMO",))
    assert stock.to_dict()["settings"] == fast.to_dict()["settings"]


def test_another_release_of_weka_stays_stock(monkeypatch):
    monkeypatch.setattr(fast_parts, "PROVEN_WEKA", "3.9.6")
    assert evaluated("J48").fast_parts == ()


def test_ibk_keeps_its_widened_ranges_and_a_copy_has_its_own():
    data = numbers([[0, 1, 100, 0.4], [0, 1, 0, 0.7]], [0, 1, 0, 0])
    learner, answers = WekaLearner("IBk -I -K 2"), []
    for are_on in (False, True):
        with parts_on(are_on):
            table = learner.load(data)
            model = learner.train(table, np.arange(2))
            before = model.copy()
            model.predict(table, np.array([2]))
            models = (before, model, model.copy())
            answers.append([each.predict(table, np.array([3]))[1].tolist() for each in models])
    assert answers[0] == answers[1]
    assert answers[1][0] != answers[1][1] == answers[1][2]
