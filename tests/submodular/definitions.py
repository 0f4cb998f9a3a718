"""The functions and optimisers written straight from their definitions, slowly."""

import math
from collections import Counter

import numpy as np

from wekarank.submodular import Function

WORKED_EXAMPLE = np.array([[9, 0, 0], [16, 0, 0], [0, 9, 0], [0, 0, 4], [0, 0, 4]], dtype=float)

MONOTONE = [
    Function("feature-based"),
    Function("feature-based", concave="log"),
    Function("feature-based", concave="sigmoid"),
    Function("max-coverage"),
    Function("max-coverage", binarize=True),
    Function("facility-location"),
    Function("facility-location", similarity="cosine"),
    Function("facility-location", similarity="correlation"),
    Function("facility-location", neighbors=3),
    Function("saturated-coverage"),
    Function("facility-location", similarity="gaussian"),
    Function("log-determinant"),
    Function("log-determinant", similarity="cosine", alpha=3),
    {"feature-based": 2, "facility-location": 0.5},
]
EVERY = [
    *MONOTONE,
    Function("graph-cut"),
    Function("graph-cut", alpha=3, similarity="cosine"),
    Function("sum-redundancy"),
    {"max-coverage": 5, "sum-redundancy": 0.1},
]
CONCAVE = {"sqrt": np.sqrt, "log": np.log1p, "sigmoid": lambda c: c / (1 + c)}


def similarities(X, metric=None, neighbors=None):
    if metric in (None, "euclidean"):
        distances = ((X[:, None] - X[None]) ** 2).sum(axis=2)
        if neighbors is None:
            return distances.max() - distances
        kept = np.argsort(np.argsort(distances, axis=0, kind="stable"), axis=0) < neighbors
        return np.where(kept, distances[kept].max() - distances, 0)
    if metric == "gaussian":
        distances = ((X[:, None] - X[None]) ** 2).sum(axis=2)
        return np.exp(-distances / (distances.mean() or 1))
    if metric == "correlation":
        X = np.where(np.ptp(X, axis=1, keepdims=True) > 0, X - X.mean(axis=1, keepdims=True), 0)
    lengths = np.linalg.norm(X, axis=1)
    units = X / np.where(lengths > 0, lengths, 1)[:, None]
    result = (units @ units.T) ** 2
    np.fill_diagonal(result, 1)
    return result


def set_function(function, X):
    """F, as a function of a list of rows."""
    if isinstance(function, dict):
        parts = [(weight, set_function(part, X)) for part, weight in function.items()]
        return lambda S: sum(weight * part(S) for weight, part in parts)
    f = Function(function) if isinstance(function, str) else function
    usual = "gaussian" if f.name in ("herding", "log-determinant") else None
    s = similarities(X, f.similarity or usual, f.neighbors)
    weights = 1 if f.weights is None else np.array(f.weights)
    formula = {
        "feature-based": lambda S: (weights * CONCAVE[f.concave or "sqrt"](X[S].sum(0))).sum(),
        "max-coverage": lambda S: np.minimum((X[S] != 0 if f.binarize else X[S]).sum(0), 1).sum(),
        "facility-location": lambda S: s[S].max(axis=0).sum(),
        "saturated-coverage": lambda S: np.minimum(s[S].sum(axis=0), 0.1 * s.sum(axis=0)).sum(),
        "graph-cut": lambda S: (f.alpha or 1) * s[S].sum() - s[np.ix_(S, S)].sum(),
        "sum-redundancy": lambda S: -s[np.ix_(S, S)].sum(),
        "herding": lambda S: 2 * s[S].mean() - s[np.ix_(S, S)].mean(),
        "log-determinant": lambda S: np.log(
            np.linalg.det(np.eye(len(S)) + (f.alpha or 1) * s[np.ix_(S, S)])
        ),
    }[f.name]
    return lambda S: float(formula(list(S))) if len(S) else 0.0


def joint_information(codes, y):
    """I(class; columns) in bits, as a function of a list of columns."""

    def entropy(values):
        return -sum(n / len(y) * math.log2(n / len(y)) for n in Counter(values).values())

    def value(S):
        cells = [tuple(row) for row in np.asarray(codes)[:, list(S)]]
        return entropy(y) + entropy(cells) - entropy(zip(cells, y, strict=True))

    return value


def greedy(F, candidates, k, start=()):
    chosen = list(start)
    for _ in range(k):
        chosen.append(max(sorted(set(candidates) - set(chosen)), key=lambda i: F([*chosen, i])))
    return chosen[len(start) :]


def successive_gains(F, order, start=()):
    return np.diff([F([*start, *order[:size]]) for size in range(len(order) + 1)])


def random_table(seed, rows=30, columns=6):
    """Non-negative, with zeros, and with no ties but those that the functions themselves make."""
    random = np.random.default_rng(seed)
    return random.random((rows, columns)) * (random.random((rows, columns)) < 0.7)
