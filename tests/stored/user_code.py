"""A user's own code, which stored pickles name. So this module and its names cannot move."""

import numpy as np

import wekarank as wr


class TeamRanker(wr.CascadeRanker):
    """A subclass with a parameter and a fitted attribute of its own."""

    def __init__(self, learner="J48", k=None, *, team="day"):
        super().__init__(learner, k)
        self.team = team

    def fit(self, X, y=None):
        self.n_rows_ = len(X)
        return super().fit(X, y)


def root_of_sums(X, chosen):
    """A set function for the submodular estimators."""
    return float(np.sqrt(np.asarray(X)[chosen].sum(axis=0)).sum())
