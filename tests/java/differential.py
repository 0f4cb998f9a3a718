"""Awkward simulated data, and the comparison of a fast part with stock Weka on it, bit for bit."""

import os
from dataclasses import dataclass
from unittest import mock

import numpy as np
import scipy.sparse

from wekarank import Attribute, Dataset, WekarankError
from wekarank.bridge.fast_parts import part_class
from wekarank.bridge.learner import WekaLearner, WekaModel, learner_name
from wekarank.support.threads import map_in_threads

#: Each part's lines, which between them use every option that it covers.
LINES = {
    "RandomForest": [
        f"RandomForest -I 6 -print {options}"
        for options in ("", "-S 7", "-K 1", "-K 99 -S -3", "-depth 3", "-M 4", "-B", "-P 60")
    ],
    "SMO": ["SMO", "SMO -C 10", "SMO -C 0.05 -W 5", "SMO -L 0.05 -P 1e-6"],
    "IBk": ["IBk", "IBk -K 2", "IBk -K 5", "IBk -K 6 -I", "IBk -K 9 -F", "IBk -K 3 -W 20 -I"],
    "J48": [
        f"J48 {options}"
        for options in (
            *("", "-M 1", "-U", "-U -O -M 1 -J", "-C 0.5 -S", "-A", "-M 30"),
            "-C 0.05 -doNotMakeSplitPointActualValue",
        )
    ],
    "NaiveBayes": ["NaiveBayes", "NaiveBayes -O"],
}
_MEMBERS = ["IBk -- -K 3 -I", "J48", "SMO", "RandomForest -- -I 3", "NaiveBayes"]
_FILTERS = [
    *("Normalize", "ReplaceMissingValues", "NonSparseToSparse", "ClassBalancer", "AddID"),
    *("supervised.instance.Resample", "supervised.attribute.Discretize", "RandomSubset"),
    *("unsupervised.attribute.NominalToBinary", "RemoveUseless", "RemovePercentage"),
]
_FILTERED = [
    f"FilteredClassifier -F {each} -W {member}" for each in _FILTERS for member in _MEMBERS
]
LINES["filters"] = _FILTERED
LINES["two-class"] = [
    f"MultiClassClassifier -M {scheme} -W {member}"
    for scheme in (0, 3)
    for member in [*_MEMBERS * 4, *(line.replace(" ", " -- ", 1) for line in _FILTERED[::3])]
]

#: From a generator and a signal that follows the class, a numeric column.
_NUMBERS = {
    "smooth": lambda random, signal: signal,
    "tied": lambda random, signal: np.round(signal),
    "tenths": lambda random, signal: np.round(signal, 1),
    "near ties": lambda random, signal: np.round(signal) + _steps(random, signal) * 0.5e-5,
    "neighbours": lambda random, signal: 1 + np.round(abs(signal)) * 2.0**-52,
    "signed zeros": lambda random, signal: np.trunc(signal / 2) * random.choice([1, -1]),
    "mostly zero": lambda random, signal: np.where(signal > 1.5, signal, 0),
    "0 or 1": lambda random, signal: (signal > 1) * 1.0,
    "constant": lambda random, signal: np.full(len(signal), random.choice([0, 3.5])),
    "huge": lambda random, signal: signal * 1e80,
    "tiny": lambda random, signal: signal * random.choice([1e-7, 1e-310]),
}
_WEIGHTS = {
    "ones": [1],
    "whole": [1, 2, 5],
    "fractions": [0.1, 0.7, 1, 2.3],
    "zeros": [0, 0, 1, 1, 1, 0.5],
    "far apart": [1e-7, 1e-3, 1, 1, 1, 30],
}


def _steps(random, signal):
    return random.integers(4, size=len(signal))


def simulated(seed, most_rows):
    """Ties, near-ties, -0.0, gaps, weights, constant columns, empty classes, dates, sparse rows."""
    random = np.random.default_rng(seed)
    n_rows = int(random.integers(12, most_rows))
    n_classes = int(random.choice([2, 3, 5, 9]))
    shares = random.dirichlet(np.ones(n_classes)) * (random.random(n_classes) < 0.85) + 1e-9
    y = random.choice(n_classes, n_rows, p=shares / shares.sum())
    kinds = [["nominal"], list(_NUMBERS), [*_NUMBERS, "date", *["nominal"] * 6]][random.integers(3)]
    noise, gaps = random.choice([0.3, 1, 3]), random.choice([0, 0, 0.03, 0.3])
    attributes, columns = [], []
    for index in range(random.choice([1, 2, 4, 7, 12, 20])):
        signal = random.normal(random.normal(1, 1.5, n_classes)[y], noise)
        attribute, column = _column(f"a{index}", random.choice(kinds), random, signal)
        if index and random.random() < 0.15:
            # A twin has the same gain, or the same but for the last bits.
            attribute = Attribute(**attributes[-1].to_json() | {"name": attribute.name})
            column = columns[-1] if attribute.has_labels else -columns[-1]
        share_missing = gaps and random.choice([0, gaps, gaps, gaps, 1], p=[0.2, *[0.25] * 3, 0.05])
        attributes.append(attribute)
        columns.append(np.where(random.random(n_rows) < share_missing, np.nan, column))
    at = int(random.choice([len(columns), random.integers(len(columns))]))
    attributes.insert(at, Attribute.nominal("class", map(str, range(n_classes))))
    columns.insert(at, np.where(random.random(n_rows) < random.choice([0, 0.1]), np.nan, y))
    values = np.column_stack(columns)
    weights = random.choice(_WEIGHTS[random.choice(["ones"] * 4 + list(_WEIGHTS))], n_rows)
    if random.random() < 0.2 and np.count_nonzero(values) > values.size / 8:
        values = scipy.sparse.csr_array(values)
    return Dataset(values, tuple(attributes), at, weights)


def _column(name, kind, random, signal):
    if kind == "date":
        return Attribute(name, "date"), np.round(signal, 1) * 864e5 + 1e12
    if kind == "nominal":
        count = random.choice([1, 2, 2, 3, 4, 8, 70])
        labels = np.round(signal * (1 + count // 20)) % count + 0.0
        return Attribute.nominal(name, (f"v {label}" for label in range(count))), labels
    return Attribute(name), _NUMBERS[kind](random, signal)


@dataclass(frozen=True)
class Verdict:
    """Counts of models: all, those that the part trained, and those that were not Weka's."""

    models: int
    fast: int
    differing: int


def parts_on(are_on):
    return mock.patch.dict(os.environ, WEKARANK_STOCK_WEKA="" if are_on else "1")


def compare(line, data, splits, threads=1):
    """Each split is the rows to train on, and those to predict.

    A model must answer and print as stock Weka's does. Once it is saved, it must do so whether a
    part or Weka reads it. Weka's own model, read with the parts on, must answer alike too.
    """
    with parts_on(False):
        expected = _try(line, data, splits, 1)
    with parts_on(True):
        found = _try(line, data, splits, threads)
    queries = WekaLearner(line).load(data, hide_class=True)

    def reopened(trial, rows, are_on):
        with parts_on(are_on):
            return _seen(WekaModel.from_bytes(trial.saved), queries, rows)

    def differs(theirs, ours, split):
        if theirs.seen != ours.seen or theirs.saved is None:
            return theirs.seen != ours.seen
        ways = (ours, True), (ours, False), (theirs, True)
        return any(reopened(trial, split[1], on) != theirs.seen for trial, on in ways)

    differing = list(map(differs, expected, found, splits))
    return Verdict(len(splits), sum(trial.is_fast for trial in found), sum(differing))


def compare_on_simulated(part, seed, most_rows=120):
    """Three models: of shuffled rows, of those less one class, and of rows drawn with repeats."""
    data, random = simulated(seed, most_rows), np.random.default_rng([seed, 1])
    rows = random.permutation(data.n_rows)
    train = rows[: data.n_rows * 3 // 4]
    trainings = [train, train[data.y[train] != data.y[train[0]]], random.choice(train, len(train))]
    splits = [(training, rows[::-1]) for training in trainings]
    return compare(random.choice(LINES[part]), data, splits, threads=1 + 2 * (seed % 2))


@dataclass(frozen=True)
class _Trial:
    """``seen`` is the error, if there was one."""

    seen: object
    saved: bytes | None = None
    is_fast: bool = False


def _try(line, data, splits, threads):
    learner = WekaLearner(line)
    table, queries = learner.load(data), learner.load(data, hide_class=True)

    def trial(split):
        own = learner.anew()
        try:
            model = own.train(table, split[0])
            saved = model.to_bytes()
            seen = _seen(model, queries, split[1])
        except WekarankError as error:
            return _Trial(str(error))
        return _Trial(seen, saved, own.part_used is not None and model.quick is not None)

    return map_in_threads(trial, splits, threads)


def _seen(model, queries, rows):
    text = model.describe()
    # What the first rows leave in a model, its copy has too. Later rows reach only one of them.
    answers = [model.predict(queries, rows[:3])]
    twin = model.copy()
    answers += [model.predict(queries, rows), twin.predict(queries, rows[::-3])]
    bits = [(picks.tolist(), probabilities.tobytes()) for picks, probabilities in answers]
    return bits, text, _planes(model)


def _planes(model):
    """SMO's probabilities are counts of votes, which would hide a last bit of the solver's."""
    if learner_name(model.classifier) != "SMO":
        return None
    smo = part_class("Packed").stock(model.classifier)
    return [
        [each if each is None else np.array(each).tobytes() for row in table for each in row]
        for table in (smo.sparseWeights(), smo.sparseIndices(), smo.bias())
    ]
