"""A learner that shows what wekarank made of the rows that it was asked about."""

from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from tests.data.tables import rows_of
from wekarank import CascadeRanker, Dataset, OnFrame, evaluate


class Witness(ClassifierMixin, BaseEstimator):
    #: On the class, since each model is a clone.
    asked: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        self.asked[:] = [X]
        return self.classes_[:1].repeat(X.shape[0])


def as_ranked(train, new):
    """The features of ``new`` as they reach a ranker that was fitted on ``train``."""
    Witness.asked.clear()
    CascadeRanker(OnFrame(Witness())).fit(train).predict(new)
    return _last_asked()


def as_tested(train, test):
    """The rows of ``test``, with their classes last, as they reach an evaluation."""
    Witness.asked.clear()
    result = evaluate(OnFrame(Witness()), train, 1, test=test, methods="benchmark")
    classes = [[*result.classes, None][index] for index in result.actual]
    return [[*row, label] for row, label in zip(_last_asked(), classes, strict=True)]


def _last_asked():
    (frame,) = Witness.asked
    return rows_of(Dataset.from_frame(frame, class_attribute=None))
