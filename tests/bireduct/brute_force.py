"""The definitions in plain float64 on whole matrices, sharing no code with the package."""

import functools
import math
from collections import Counter
from fractions import Fraction

import numpy as np


class BruteForce:
    """For data whose class is last and known in every row. Features and rows are 0-based."""

    def __init__(self, data, similarity):
        self.y = np.array(data.y)
        self.n, self.m = data.n_rows, data.n_attributes - 1
        self.d = [
            distances(data.column(j), data.column(j), data.attributes[j].kind, similarity)
            for j in range(self.m)
        ]

    def conflicts(self, features):
        total = np.zeros((self.n, self.n))
        differ_outside = np.zeros((self.n, self.n), dtype=bool)
        for j in range(self.m):
            if j in features:
                total += self.d[j]
            else:
                differ_outside |= self.d[j] > 0
        return (self.y[:, None] != self.y) & (total < 1 - 1e-9) & differ_outside

    def is_free(self, features, rows):
        return not self.conflicts(features)[np.ix_(rows, rows)].any()

    def is_bireduct(self, features, rows):
        features, rows = list(features), list(rows)
        others = sorted(set(range(self.n)) - set(rows))
        return (
            self.is_free(features, rows)
            and not any(self.is_free(set(features) - {j}, rows) for j in features)
            and self.conflicts(features)[np.ix_(others, rows)].any(axis=1).all()
        )

    def cover(self, features):
        conflicts = self.conflicts(features)
        rows = list(range(self.n))
        while (counts := conflicts[np.ix_(rows, rows)].sum(axis=1)).any():
            del rows[counts.argmax()]
        rows = self.extend(conflicts, rows)
        largest = np.flatnonzero(self.y == np.bincount(self.y).argmax()).tolist()
        return self.extend(conflicts, largest) if len(largest) > len(rows) else rows

    def extend(self, conflicts, rows):
        rows = list(rows)
        for row in range(self.n):
            if row not in rows and not conflicts[row, rows].any():
                rows.append(row)
        return sorted(rows)

    def prune(self, features, rows):
        for j in sorted(features, reverse=True):
            if self.is_free(features - {j}, rows):
                features = features - {j}
        return sorted(features), rows

    def shortfall(self, rows, least_rows, of_each):
        kept = Counter(self.y[rows])
        lacks = [math.ceil(of_each * size) - kept[label] for label, size in Counter(self.y).items()]
        return sum(max(0, lack) for lack in [least_rows - len(rows), *lacks])

    def finish(self, features, least_rows, of_each=0):
        def worth(subset):
            rows = self.cover(subset)
            return -self.shortfall(rows, least_rows, of_each), len(rows)

        features = set(features)
        while worth(features)[0]:
            features = max((features | {j} for j in range(self.m) if j not in features), key=worth)
        while fits := [features - {j} for j in sorted(features) if not worth(features - {j})[0]]:
            features = max(fits, key=worth)
        return self.prune(features, self.cover(features))

    def sfrifs(self):
        features, kept = set(), np.ones(self.n, dtype=bool)

        def remaining():
            return self.conflicts(features) & kept & kept[:, None]

        while remaining().any():
            pairs = np.triu(remaining())
            sums = {j: self.d[j][pairs].sum() for j in range(self.m) if j not in features}
            features.add(min(j for j in sums if sums[j] >= max(sums.values()) - 1e-9))
            if remaining().any():
                kept[remaining().sum(axis=1).argmax()] = False
        rows = self.extend(self.conflicts(features), np.flatnonzero(kept).tolist())
        return self.prune(features, rows)


class PlainSearch:
    """The searches one bit at a time, with the package's random draws. A subset is a frozenset."""

    def __init__(self, plain, epsilon, ranking, seed):
        self.m, self.n, self.ranking = plain.m, plain.n, ranking
        self.target = (1 - Fraction(str(epsilon))) * plain.n
        self.of_each = min(Fraction(1, 2), self.target / plain.n) if ranking == "balanced" else 0
        self.plain, self.cover = plain, functools.cache(plain.cover)
        self.random = np.random.default_rng(seed)

    def rank(self, subset):
        rows = self.cover(subset)
        closeness = -abs(len(rows) - self.target)
        enough = -self.plain.shortfall(rows, math.ceil(self.target), self.of_each)
        return closeness if self.ranking == "fitness" else enough, -len(subset), len(rows)

    def record(self, subset):
        k = len(self.cover(subset))
        return float((self.target - abs(k - self.target)) / self.n), len(subset), k

    def best(self, *subsets):
        """The first wins a tie."""
        return max(subsets, key=self.rank)

    def first_subsets(self, count):
        sizes = self.random.integers(1, self.m + 1, size=count)
        return [self._subset(self.random.permutation(self.m) < size) for size in sizes]

    def swarm(self, particles, iterations, max_speed):
        places = self.first_subsets(particles)
        speeds = self.random.integers(1, max_speed + 1, size=particles).tolist()
        own, bests = list(places), [self.best(*places)]
        for iteration in range(1, iterations + 1):
            inertia = 1.4 - iteration / iterations
            for i, here in enumerate(places):
                pulls = [2 * self.random.random() * len(here ^ to) for to in (own[i], bests[-1])]
                speed = math.floor(inertia * speeds[i] + sum(pulls) + 0.5)
                speeds[i] = min(max_speed, max(1, speed))
                order, differing = self.random.permutation(self.m).tolist(), here ^ bests[-1]
                order = [j for j in order if j in differing] + [
                    j for j in order if j not in differing
                ]
                places[i] = here ^ set(order[: speeds[i]])
                own[i] = self.best(own[i], places[i])
            bests.append(self.best(bests[-1], *places))
        return bests

    def harmony(self, size, iterations):
        memory = self.first_subsets(size)
        bests = [self.best(*memory)]
        for _ in range(iterations):
            best = bests[-1]
            for _ in range(size):
                donors = self.random.integers(size, size=self.m)
                new = self._subset([j in memory[donor] for j, donor in enumerate(donors)])
                new ^= self._subset(self.random.random(self.m) < 1 / self.m)
                worst = min(memory, key=self.rank)
                if self.rank(new) > self.rank(worst) and new not in memory:
                    memory[memory.index(worst)] = new
                    best = self.best(best, new)
            bests.append(best)
        return bests

    def climb(self, subset):
        """Each move, until no drop, addition or swap is better. They are tried in that order."""
        outside = [j for j in range(self.m) if j not in subset]
        drops = [subset - {j} for j in sorted(subset)]
        for group in (drops, *([base | {j} for j in outside] for base in (subset, *drops))):
            if (better := self.best(subset, *group)) != subset:
                return [better, *self.climb(better)]
        return []

    @staticmethod
    def _subset(bits):
        return frozenset(np.flatnonzero(bits).tolist())


def distances(new, training, kind, similarity):
    gaps = np.abs(new[:, None] - training)
    known = training[~np.isnan(training)]
    if kind == "nominal":
        return (gaps > 0).astype(float)
    if len(set(known)) < 2:
        return np.zeros(gaps.shape)
    if similarity == "sim1":
        result = np.minimum(1, gaps / (known.max() - known.min()))
    elif similarity == "sim2":
        result = -np.expm1(-(gaps**2) / (2 * known.var(ddof=1)))
    else:
        result = np.minimum(1, gaps / known.std(ddof=1))
    return np.nan_to_num(result)


def vqnn(train, test):
    def quantifier(share, a, b):
        u = min(1, max(0, (share - a) / (b - a)))
        return 2 * u * u if u < 0.5 else 1 - 2 * (1 - u) ** 2

    parts = [
        (1 - distances(test.column(j), train.column(j), train.attributes[j].kind, "sim1")) ** 2
        for j in train.feature_indices
    ]
    predictions = []
    for similar in np.mean(parts, axis=0).tolist():
        nearest = sorted(range(train.n_rows), key=lambda row: -round(similar[row], 12))[:10]
        total = math.fsum(similar[row] for row in nearest)
        shares = Counter()
        for row in nearest:
            shares[train.y[row]] += similar[row] / total if total else 1 / len(nearest)
        scores = [
            round(quantifier(shares[label], 0.2, 1) + quantifier(shares[label], 0.1, 0.6), 12)
            for label in range(len(train.classes))
        ]
        predictions.append(scores.index(max(scores)))
    return predictions
