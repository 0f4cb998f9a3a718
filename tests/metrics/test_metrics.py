import itertools
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_score, recall_score

import wekarank as wr
from tests.helpers import run_python


def score(actual, lists, **options):
    return wr.score_rankings(list(actual), [list(row) for row in lists], **options)


def test_thesis_table_4_1():
    metrics = score("AAAAAA", ["ABCDE", "BACDE", "CDABE", "EADBC", "BACDE", "BCDEA"])
    assert np.round(metrics.accuracy, 2).tolist() == [16.67, 66.67, 83.33, 83.33, 100]


def test_thesis_tables_4_2_to_4_5():
    lists = ["AB", "BA", "BC", "CB", "BA", "BC", "BA", "CB", "CB", "AB"]
    metrics = score("AAAABBBBCC", lists)
    # The thesis puts the true class in the columns.
    assert metrics.confusion[0].T.tolist() == [[1, 0, 1], [2, 3, 0], [1, 1, 1]]
    assert metrics.confusion[1].T.tolist() == [[2, 0, 0], [1, 4, 1], [1, 0, 1]]
    assert metrics.precision_per_class.round(2).tolist() == [[50, 60, 33.33], [100, 66.67, 50]]
    assert metrics.recall_per_class.tolist() == [[25, 75, 50], [50, 100, 50]]
    assert np.round(metrics.precision, 2).tolist() == [47.78, 72.22]
    assert np.round(metrics.recall, 2).tolist() == [50, 66.67]


def from_counts(predicted_by_actual):
    cells = [(a, [p]) for (p, a), n in np.ndenumerate(predicted_by_actual) for _ in range(n)]
    return score(*zip(*cells, strict=True))


def test_thesis_tables_2_3_to_2_5():
    two = from_counts([[5, 5], [10, 80]])
    assert two.accuracy == [85]
    assert (two.precision_per_class[0, 0], two.recall_per_class[0, 0].round(2)) == (50, 33.33)
    three = from_counts([[30, 10, 5], [5, 25, 5], [5, 0, 15]])
    assert three.precision_per_class.round(2).tolist() == [[66.67, 71.43, 75]]
    assert three.recall_per_class.round(2).tolist() == [[75, 71.43, 60]]
    assert np.round(three.precision + three.recall, 2).tolist() == [71.03, 68.81]


def test_the_thesis_protocol_turns_a_tied_hit_back_into_a_miss():
    fair, original = (
        wr.score_probabilities([0], [[0.4, 0.4, 0.2]], protocol=name) for name in ("weka", "thesis")
    )
    assert fair.accuracy == original.accuracy == [50, 100, 100]
    assert fair.recall_micro == [50, 100, 100]
    assert original.recall_micro == [100, 0, 100]


def test_neither_an_empty_class_nor_a_row_without_class_counts():
    metrics = score(["a", None, np.nan], ["a", "b", "b"], classes="ab")
    assert (metrics.n_rows, metrics.accuracy, metrics.recall) == (1, [100], [100])


tied_rows = st.integers(2, 5).flatmap(
    lambda count: st.lists(
        st.tuples(st.integers(0, count - 1), st.tuples(*[st.sampled_from([0, 0.2, 0.5])] * count)),
        min_size=1,
        max_size=8,
    )
)


@given(tied_rows)
def test_averaged_ties_equal_the_mean_over_all_orders(rows):
    actual, probabilities = zip(*rows, strict=True)
    count = len(probabilities[0])
    expected = np.zeros((count, count, count))
    for true, row in rows:
        orders = [
            order
            for order in itertools.permutations(range(count))
            if all(row[a] >= row[b] for a, b in itertools.pairwise(order))
        ]
        for order, level in itertools.product(orders, range(count)):
            expected[level, true, true if true in order[: level + 1] else order[level]] += 1 / len(
                orders
            )
    metrics = wr.score_probabilities(actual, probabilities, k=count)
    np.testing.assert_allclose(metrics.confusion, expected, atol=1e-12)
    np.testing.assert_allclose(metrics.accuracy, metrics.recall_micro, atol=1e-9)
    for rising in (metrics.accuracy, metrics.recall, metrics.recall_weighted):
        assert (np.diff(rising) > -1e-9).all()


ROW = st.tuples(st.integers(0, 3), st.permutations(range(4)), st.sampled_from([0.25, 1, 7]))


@given(st.lists(ROW, min_size=1, max_size=20))
def test_lists_agree_with_scikit_learn_and_never_lose_recall(rows):
    actual, lists, weights = zip(*rows, strict=True)
    metrics = wr.score_rankings(actual, lists, classes=range(4), sample_weight=weights)
    assert (np.diff([metrics.accuracy, metrics.recall]) >= 0).all()
    predicted = [true if true in order[:2] else order[1] for true, order, _ in rows]
    how = {"labels": sorted(set(actual)), "zero_division": 0, "sample_weight": weights}
    for name, function in (("precision", precision_score), ("recall", recall_score)):
        for average, suffix in (("macro", ""), ("micro", "_micro"), ("weighted", "_weighted")):
            labels = {"labels": range(4)} if average == "micro" else {}
            value = function(actual, predicted, average=average, **how | labels)
            assert getattr(metrics, name + suffix)[1] == pytest.approx(100 * value)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: wr.score_rankings([1, 2], [[1, 2]]), "shapes"),
        (lambda: wr.score_rankings([1], [[None, 1]]), "no first label"),
        (lambda: wr.score_rankings([None], [[1]]), "nothing to score"),
        (lambda: wr.score_probabilities(["a"], [[0.5, 0.5]]), "classes="),
        (lambda: wr.score_probabilities([0], [[np.nan, 1]]), "NaN"),
        (lambda: wr.score_probabilities([0], [[0, 1]], k=3), "only 2 classes"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(wr.InputError, match=words):
        call()


def test_metrics_need_no_java():
    code = (
        "import sys, wekarank as wr; wr.score_rankings([1], [[1]]); print('jpype' in sys.modules)"
    )
    assert run_python("-c", code).out == "False\n"


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=12), st.integers(0, 99))
def test_a_weight_counts_as_that_many_rows_with_ties_too(rows, seed):
    actual, weights = np.array([(0, 1), *rows]).T
    scores = np.random.default_rng(seed).integers(3, size=(len(actual), 4))
    weighted = wr.score_probabilities(actual, scores, sample_weight=weights).to_dict()
    repeated = wr.score_probabilities(actual.repeat(weights), scores.repeat(weights, axis=0))
    for name, figures in repeated.to_dict().items():
        np.testing.assert_allclose(weighted[name], figures, atol=1e-9, err_msg=name)


def test_the_thesis_counts_each_row_once_and_every_declared_class():
    given = [0, 0], [[0.9, 0.1], [0.2, 0.8]]
    theirs = wr.score_probabilities(*given, k=1, sample_weight=[3, 1], protocol="thesis")
    ours = wr.score_probabilities(*given, k=1, sample_weight=[3, 1])
    assert (theirs.accuracy, theirs.recall, ours.accuracy, ours.recall) == ([50], [25], [75], [75])


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan], [1, np.inf], "ab"])
def test_weights_that_cannot_serve_are_refused(weights):
    with pytest.raises(wr.InputError, match="sample_weight must have a number of 0 or more"):
        wr.score_rankings(["a", "b"], [["a"], ["a"]], sample_weight=weights)


def test_no_figure_depends_on_the_kernels_that_blas_picks():
    program = """
import numpy as np
from wekarank.metrics.summary import Summary
random = np.random.default_rng(1)
shares, priors = random.dirichlet(np.ones(40), (2, 30_000))
shares[::2] = 0
actual, weights = random.integers(40, size=30_000), random.random(30_000)
costs = random.random((40, 40))
print(Summary(tuple(range(40)), actual, shares, weights, priors, costs).to_dict())
"""
    oldest = {"OPENBLAS_CORETYPE": "Prescott", "OPENBLAS_NUM_THREADS": "1"}
    here, there = (run_python("-c", program, env=os.environ | each).out for each in ({}, oldest))
    assert "'weighted_prc_area': 0." in here
    assert here == there
