import json
import operator
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import wekarank as wr

TESTS = {"<=": operator.le, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


def holds(condition, column):
    """For each value of a frame's column."""
    if condition.operator == "missing":
        return column.isna()
    return column.notna() & TESTS[condition.operator](column, condition.value)


def with_gaps(data, share):
    values = np.array(data.values)
    values[:, :-1][np.random.default_rng(0).random(values[:, :-1].shape) < share] = np.nan
    return wr.Dataset(values, data.attributes, data.class_index)


@pytest.mark.filterwarnings("ignore:.*moved well outside")
@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize(("name", "learner"), [("glass", "J48"), ("car", "J48"), ("car", "J48 -B")])
def test_a_rule_is_true_of_its_row_and_ends_in_the_listed_class(name, learner, gaps):
    data = wr.read(name)
    rows = with_gaps(data.take(np.random.default_rng(1).choice(data.n_rows, 12)), gaps)
    ranker, training, frame = wr.CascadeRanker(learner).fit(data), data.to_frame(), rows.to_frame()
    actual = training.iloc[:, -1]
    met_a_gap = False
    for at, (listed, why) in enumerate(zip(ranker.rank(rows), ranker.explain(rows), strict=True)):
        assert [reason.label for reason in why.reasons] == listed.tolist()
        for place, reason in enumerate(why.reasons):
            assert list(reason.without) == listed[:place].tolist()
            conditions = reason.rule.conditions
            assert all(holds(each, frame[each.attribute])[at] for each in conditions)
            if any(each.operator == "missing" for each in conditions):
                met_a_gap = True
                assert reason.rule.share < 1
                assert reason.rule.rows_of_class > 0
                continue
            # The rule, applied by hand, finds the very rows that it speaks of.
            kept = ~actual.isin(reason.without)
            for each in conditions:
                kept &= holds(each, training[each.attribute])
            counts = actual[kept].value_counts()
            assert (reason.rule.rows, reason.rule.rows_of_class) == (kept.sum(), counts.max())
            assert counts[reason.label] == counts.max()
    assert met_a_gap == bool(gaps)


def test_past_a_missing_value_the_rule_is_one_of_wekas_leaves_for_that_class(cli):
    data = wr.read("soybean")
    ranker, rows = (
        wr.CascadeRanker("J48", 1).fit(data),
        with_gaps(data.take(range(0, 683, 20)), 0.3),
    )
    ranker.save("m")
    tree = cli("info", "m", "--show", "--json").json["model_text"]
    leaves = re.findall(r": (\S+) \(([\d.]+)", tree)
    for why in ranker.explain(rows):
        (reason,) = why.reasons
        sizes = [float(size) for label, size in leaves if label == reason.label]
        assert min(abs(size - reason.rule.rows) for size in sizes) < 0.006


def test_an_empty_branch_is_answered_by_the_node_above():
    X = pd.DataFrame({"x": pd.Categorical(list("aaabbbb"), list("abc"))})
    ranker = wr.CascadeRanker("J48", 1).fit(X, list("pppqqqq"))
    assert str(ranker.explain({"x": "c"})[0]) == "  1. q: 57%, like 4 of 7 training rows"


def one_informative(n_rows=150):
    random = np.random.default_rng(0)
    y = np.arange(n_rows) % 3
    X = pd.DataFrame(random.normal(size=(n_rows, 4)), columns=["a", "b", "signal", "c"])
    X["signal"] += 12 * y
    return X, y


@pytest.mark.parametrize(
    "settings",
    [
        {"learner": "NaiveBayes"},
        {"learner": "IBk -K 5"},
        {"learner": "SMO"},
        {"learner": "RandomForest -I 10"},
        {"learner": "J48", "filters": "Standardize"},
        {"learner": "J48", "method": "pairwise"},
        {"learner": "NaiveBayes", "reduce": "select rows=50%"},
        {"learner": LogisticRegression()},
    ],
    ids=str,
)
def test_the_one_informative_attribute_is_named(settings):
    X, y = one_informative()
    for why, label in zip(
        wr.CascadeRanker(k=1, **settings).fit(X, y).explain(X[:6]), y, strict=False
    ):
        (reason,) = why.reasons
        assert (reason.label, reason.rule) == (label, None)
        assert reason.attributes[0].attribute == "signal"
        assert reason.attributes[0].probability_without < reason.probability - 0.1


def test_removal_averages_over_the_attributes_quantiles_among_the_classes_left():
    X, y = one_informative()
    row = X[1:2]
    (why,) = wr.CascadeRanker("Logistic -R 30").fit(X, y).explain(row, exclude=0, k=1)
    trials = pd.concat([row] * 5).assign(signal=np.sort(X["signal"][y > 0])[10::20])
    by_hand = wr.CascadeRanker("Logistic -R 30").fit(X[y > 0], y[y > 0]).predict_proba(trials)
    found = why.reasons[0].attributes[0]
    assert (found.attribute, found.observed) == ("signal", row["signal"].item())
    assert found.probability_without == pytest.approx(by_hand[:, 0].mean(), abs=1e-3)


def test_a_word_is_removed_from_sparse_rows():
    y = np.arange(60) % 3
    X = sparse.csr_array(np.hstack([np.ones((60, 2)), 3 * np.eye(3)[y]]))
    why = wr.CascadeRanker("NaiveBayesMultinomial", 1).fit(X, y).explain(X[:3])
    assert [each.reasons[0].attributes[0].attribute for each in why] == ["x3", "x4", "x5"]


def test_a_promise_by_class_explains_the_classes_past_the_limit_by_the_first_model():
    ranker = wr.CascadeRanker("J48", 1, confidence=0.8, per_class=True).fit("glass")
    rows = wr.read("glass").take(range(20))
    whys = ranker.explain(rows)
    assert [[reason.label for reason in why.reasons] for why in whys] == [
        [label for label in row if label] for row in ranker.rank(rows).tolist()
    ]
    assert max(len(why.reasons) for why in whys) > 1
    for why, probabilities in zip(whys, ranker.predict_proba(rows), strict=True):
        for reason in why.reasons:
            own = probabilities[ranker.classes_.tolist().index(reason.label)]
            assert reason.rule.rows_of_class / reason.rule.rows == pytest.approx(own)
            assert reason.probability == pytest.approx(own)


def test_a_path_that_rules_a_class_out_is_not_given_as_its_reason():
    ranker = wr.CascadeRanker("J48", 2, method="prior").fit("iris")
    (why,) = ranker.explain(wr.read("iris").take([0]))
    assert str(why).splitlines() == [
        "  1. Iris-setosa: 100%, like 50 of 50 training rows",
        "     if petalwidth <= 0.6 (0.2)",
        "  2. Iris-versicolor: 0%, listed only to fill the list or to keep its promise",
    ]


def test_text_and_json_say_the_same_and_keep_labels_as_text():
    X = pd.DataFrame({"x\x1b[2J": [1, 2, 3, 4, 5, 6.0]})
    (why,) = wr.CascadeRanker("J48").fit(X, ["a\nb"] * 3 + ["c"] * 3).explain(X[:1])
    assert str(why).splitlines() == [
        r"  1. 'a\nb': 100%, like 3 of 3 training rows",
        r"     if 'x\x1b[2J' <= 3 (1)",
        r"  2. c, if not 'a\nb': there is no other to choose",
    ]
    first, last = json.loads(json.dumps(why.to_dict()))["reasons"]
    assert first["rule"]["conditions"] == [
        {"attribute": "x\x1b[2J", "operator": "<=", "value": 3, "observed": 1, "lift": 2}
    ]
    assert (last["class"], last["without"], last["rule"]) == ("c", ["a\nb"], None)


def test_an_explanation_is_a_frame_with_a_row_for_each_place():
    iris = wr.read("iris")
    row = iris.take([149])
    assert wr.CascadeRanker("J48").fit(iris).explain(row)[0].to_frame().to_dict("list") == {
        "place": [1, 2, 3],
        "class": ["Iris-virginica", "Iris-versicolor", "Iris-setosa"],
        "probability": [pytest.approx(45 / 46), 1, 1],
        "reason": [
            "petalwidth > 1.7 (1.8)",
            "petalwidth > 0.6 (1.8)",
            "there is no other to choose",
        ],
    }
    (explanation,) = wr.CascadeRanker("NaiveBayes", 1).fit(iris).explain(row)
    lines = [line.strip() for line in str(explanation).splitlines()[1:]]
    assert explanation.to_frame()["reason"].tolist() == ["; ".join(lines)]


def first_reasons(ranker, rows):
    return [each.reasons[0].attributes for each in ranker.explain(rows)]


def test_a_file_without_rows_tries_typical_values_too(tmp_path):
    """Making a value missing named other nodes' ordinary readings, as speaking against them."""
    training, rows = wr.generate("network", rows=1000), wr.generate("network", rows=10, seed=2)
    ranker = wr.CascadeRanker("NaiveBayes", method="prior").fit(training)
    ranker.save(tmp_path / "m")
    found = first_reasons(wr.load(tmp_path / "m"), rows)
    assert found == first_reasons(ranker, rows)
    strongest, tried = found[0][0], rows.take([0] * 5).to_frame()
    tried[strongest.attribute] = np.sort(training.to_frame()[strongest.attribute])[100::200]
    picked = ranker.classes_ == ranker.predict(rows)[0]
    assert strongest.probability_without == pytest.approx(
        ranker.predict_proba(tried)[:, picked].mean()
    )


def test_in_a_sparse_file_without_rows_a_value_is_tried_as_zero(tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 300)
    X = random.poisson(0.1 + 2 * np.eye(3, 8)[y]).astype(float)
    wr.CascadeRanker("NaiveBayes", 1).fit(sparse.csr_matrix(X), y).save(tmp_path / "m")
    ranker = wr.load(tmp_path / "m")
    rows = np.zeros((2, 8))
    rows[0, 1] = 3
    ((only,),) = first_reasons(ranker, sparse.csr_matrix(rows[:1]))
    assert only.observed == 3
    assert only.probability_without == pytest.approx(
        ranker.predict_proba(sparse.csr_matrix(rows))[1, 1]
    )
