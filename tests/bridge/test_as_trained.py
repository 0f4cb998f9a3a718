"""A kept model answers each row as a fresh copy would, and keeps nothing of it."""

from dataclasses import replace

import numpy as np
import pytest

from tests.bridge.patients import IBK, J48, around, each_alone, filtered, patients, trained
from wekarank.bridge.as_trained import predict_as_trained
from wekarank.bridge.instances import load_table
from wekarank.support.errors import LearnerError

SEARCH = "weka.core.neighboursearch."
KD_TREE = f"{IBK} -A {SEARCH}KDTree"


def wild_first(*columns):
    data = patients(*columns, count=6, word="ranked rows")
    values = np.array(data.values)
    values[0, data.index_of("x")] *= 1000
    return replace(data, values=values)


def answers(model, data):
    table = load_table(data, hide_class=True)
    return [part.tolist() for part in predict_as_trained(model, table, np.arange(data.n_rows))]


def settled_bytes(model):
    """After a call without rows, which has Weka work out its ranges from the training rows."""
    assert answers(model, patients().take([])) == [[], []]
    return model.to_bytes()


@pytest.mark.parametrize(
    "line",
    [
        IBK,
        KD_TREE,
        f'{IBK} -A "{SEARCH}LinearNNSearch -A weka.core.FilteredDistance"',
        "LWL",
        f'Vote -B "{IBK}" -B {J48}',
        around("Bagging -I 3", IBK),
        around("MultiClassClassifier", filtered("Standardize", line=IBK)),
        filtered("AddID", line=IBK),
    ],
)
def test_a_wild_row_changes_no_later_answer(line):
    model, data = trained(line, patients()), wild_first()
    expected, before = each_alone(model, data), settled_bytes(model)
    assert answers(model, data) == expected
    assert model.to_bytes() == before
    # Evaluation still remembers, as Weka does.
    assert model.predict(load_table(data, hide_class=True), np.arange(6))[1].tolist() != expected[1]


@pytest.mark.parametrize(
    ("line", "columns"),
    [
        (J48, ()),
        ("KStar", ()),
        ("MultilayerPerceptron -N 5", ()),
        (filtered("AddExpression -E a1*a2", "MathExpression", "TimeSeriesDelta -R 1"), ()),
        (filtered("AddCluster -W weka.clusterers.FarthestFirst"), ()),
        (filtered("Normalize", "StringToWordVector"), ("note",)),
        (filtered("StringToWordVector -tokenizer weka.core.tokenizers.NGramTokenizer"), ("note",)),
        (around("MultiClassClassifier -M 3", filtered("StringToWordVector")), ("note",)),
    ],
)
def test_ranked_rows_leave_no_trace(line, columns):
    model, data = trained(line, patients(*columns)), wild_first(*columns)
    expected, before = each_alone(model, data), model.to_bytes()
    assert answers(model, data) == expected
    assert model.to_bytes() == before


def test_a_row_that_fails_leaves_no_trace():
    model = trained(KD_TREE, patients())
    before = settled_bytes(model)
    with pytest.raises(LearnerError, match="missing values"):
        answers(model, replace(patients(count=1), values=np.array([[1000, np.nan, 0]])))
    assert model.to_bytes() == before
