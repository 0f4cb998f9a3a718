"""Marking a panel's answers, given by learners that read them off their rows."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import wekarank as wr


class Reader(ClassifierMixin, BaseEstimator):
    """Is sure of the class that one column names."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[X[:, self.column].astype(int)]

    def predict_proba(self, X):
        return np.eye(len(self.classes_))[X[:, self.column].astype(int)]


def ask(answers, y, labels="abc"):
    columns = [wr.Attribute(f"x{index}") for index in range(len(answers))]
    target = wr.Attribute.nominal("class", labels)
    data = wr.Dataset(np.column_stack([*answers, y]), (*columns, target), len(columns))
    learners = [Reader(column) for column in range(len(answers))]
    return wr.cross_validated_responses(data, learners, folds=2)


def test_reference_answers():
    y = np.repeat([0, 2, 5], [1000, 1500, 500])
    right, wrong, majority, minority, *guesses = ask([0 * y] * 2, y, "abcdef").correct[2:]
    assert right.all()
    assert not wrong.any()
    assert (majority == (y == 2)).all()
    assert (minority == (y == 5)).all()
    assert np.mean(guesses, axis=1) == pytest.approx([1 / 3] * 3, abs=0.03)
    assert len({guess.tobytes() for guess in guesses}) == 3


def test_balanced_classes_give_two_different_references():
    y = np.arange(30) % 3
    assert ask([y, y], y).correct[4:6, :3].tolist() == [[1, 0, 0], [0, 0, 1]]
