import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import wekarank as wr

GLASS = wr.read("glass")
TRAIN, TEST = GLASS.take(range(0, 214, 2)), GLASS.take(range(1, 214, 6))
METHODS = ["cascade", "prior", "one-vs-rest"]


@pytest.mark.parametrize("method", METHODS)
def test_excluding_the_first_class_gives_the_rest_of_the_list(method):
    ranker = wr.CascadeRanker("J48", 7, method=method).fit(TRAIN.take(range(0, 107, 2)))
    whole = ranker.rank(TEST)
    assert (ranker.rank(TEST, k=3, exclude=whole[:, :1]) == whole[:, 1:4]).all()
    assert ranker.rank(TEST, exclude=whole[:, :2]).tolist() == [
        [*row[2:], None, None] for row in whole.tolist()
    ]


def test_the_cascade_ranks_as_one_that_never_saw_the_class():
    label = GLASS.classes[0]
    struck = wr.CascadeRanker("J48").fit(TRAIN).rank(TEST, exclude=label)
    assert (struck == wr.CascadeRanker("J48").fit(TRAIN.take(TRAIN.y != 0)).rank(TEST)).all()


@pytest.mark.parametrize("per_class", [False, True])
@pytest.mark.parametrize("method", METHODS[:2])
def test_a_confidence_gives_a_second_choice_and_never_a_struck_class(method, per_class):
    ranker = wr.CascadeRanker("NaiveBayes", method=method, confidence=0.7, per_class=per_class)
    plain = ranker.fit(GLASS).rank(TEST).tolist()
    heads = [[row[0]] if at % 2 else [] for at, row in enumerate(plain)]
    for before, head, after in zip(plain, heads, ranker.rank(TEST, exclude=heads), strict=True):
        listed = [label for label in after if label is not None]
        assert len(set(listed) - set(head)) == len(listed) > 0
        if not head:
            assert after.tolist() == before
        elif not per_class:
            assert set(before) - {None} <= {*head, *listed}


def test_probabilities_come_from_the_model_that_listed_the_class():
    rows = TEST.to_frame().set_axis(range(100, 100 + TEST.n_rows))
    asked = {"k": 2, "as_frame": True, "probabilities": True}
    frame = wr.CascadeRanker("J48").fit(TRAIN).rank(rows, **asked)
    assert frame.index.equals(rows.index)
    for label, group in frame.groupby("rank_1"):
        second = wr.CascadeRanker("J48").fit(TRAIN.take(TRAIN.y != GLASS.classes.index(label)))
        expected = second.predict_proba(rows.loc[group.index]).max(axis=1)
        assert group["probability_2"].to_numpy() == pytest.approx(expected)

    prior = wr.CascadeRanker("NaiveBayes", method="prior").fit(TRAIN)
    rest = prior.predict_proba(rows)[:, 1:]
    expected = np.sort(rest / rest.sum(axis=1, keepdims=True))[:, :-3:-1]
    struck = prior.rank(rows, exclude=GLASS.classes[0], **asked)
    assert struck[["probability_1", "probability_2"]].to_numpy() == pytest.approx(expected)


def struck_out(exclude, classes, n_rows):
    """For each row, the positions of the classes that its whole list lacks."""
    ranker = wr.CascadeRanker(DummyClassifier(), len(classes), method="prior")
    ranker.fit(np.zeros((2 * len(classes), 1)), classes * 2)
    lists = ranker.rank(np.zeros((n_rows, 1)), exclude=exclude).tolist()
    return [[at for at, label in enumerate(classes) if label not in row] for row in lists]


@pytest.mark.parametrize(
    ("exclude", "expected"),
    [
        ("1", ["1", "1"]),
        ({1.0, "a b"}, ["13", "13"]),
        ([], ["", ""]),
        ([[1], ["a,b", None]], ["1", "4"]),
        (np.array([[2], [1]]), ["2", "1"]),
        (pd.Series([np.nan, "2; a b"]), ["", "23"]),
    ],
)
def test_the_ways_to_name_classes(exclude, expected):
    struck = struck_out(exclude, ["0", "1", "2", "a b", "a,b"], 2)
    assert ["".join(map(str, row)) for row in struck] == expected


def test_a_cell_is_split_no_further_than_its_labels():
    cells = ["a,b", "a,b|c", "c, d", "c d", '["a b", "d"]', "?", ""]
    struck = struck_out(pd.Series(cells), ["a b", "a,b", "c", "d"], len(cells))
    assert struck == [[1], [1, 2], [2, 3], [2, 3], [0, 3], [], []]


@pytest.mark.parametrize(
    ("exclude", "words"),
    [
        ("ashh", "no such class. Did you mean 'ash'"),
        (["ash", "elm", "oak"], "rules out every class"),
        ([["ash"], ["ash", "elm", "oak"]], "in row 2, exclude rules out every class"),
        ([["ash"]], "1 set of classes, and there are 2 rows"),
        (np.array(["ash", "elm"]), "as many labels as there are rows"),
        ([["ash"], [["elm"]]], "in row 2, exclude has a list or a dict in place of a class"),
        ([["ash", {}], []], "in row 1, exclude has a list or a dict in place of a class"),
    ],
)
def test_faults_are_named(exclude, words):
    with pytest.raises(wr.InputError, match=words):
        struck_out(exclude, ["ash", "elm", "oak"], 2)
