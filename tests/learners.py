"""scikit-learn learners that let a test see, or set, what a cascade's models do."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone


class Told(ClassifierMixin, BaseEstimator):
    """Each row holds its own probabilities: from ``start``, a column for the classes 0, 1, ..."""

    def __init__(self, start=0):
        self.start = start

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        left = X[:, self.start + self.classes_.astype(int)]
        left = np.where(left.any(axis=1, keepdims=True), left, 1)
        return left / left.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@dataclass
class Seen:
    """One model's training rows, and the rows and probabilities of each of its answers."""

    X: np.ndarray
    y: np.ndarray
    asked: list = field(default_factory=list)
    answers: list = field(default_factory=list)


class Watched(ClassifierMixin, BaseEstimator):
    """Any classifier, with a record of its models that clones and pickles add to as well."""

    _records: ClassVar = {}

    def __init__(self, estimator, key):
        self.estimator, self.key = estimator, key

    @classmethod
    def of(cls, estimator):
        key = len(cls._records)
        cls._records[key] = []
        return cls(estimator, key)

    @property
    def models(self):
        return self._records[self.key]

    def fit(self, X, y, sample_weight=None):
        self.fitted_ = clone(self.estimator).fit(X, y, sample_weight=sample_weight)
        self.classes_, self.seen_ = self.fitted_.classes_, Seen(X, y)
        self.models.append(self.seen_)
        return self

    def predict_proba(self, X):
        answer = self.fitted_.predict_proba(X)
        self.seen_.asked.append(X)
        self.seen_.answers.append(answer)
        return answer

    def predict(self, X):
        return self.fitted_.predict(X)
