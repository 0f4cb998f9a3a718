"""The rows that the stored objects were fitted on, and what each is asked once it is open.

`write_fixtures.py` asks a release these questions, and the tests ask them again.
"""

import gzip
import pickle
import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

import wekarank as wr

FIXTURES = Path(__file__).parent / "fixtures"
NUMBERS = ["Na", "Mg", "Al", "Ba"]


class Rows(NamedTuple):
    """Four parts of glass with no row in common, each as ``(X, y)``."""

    train: Any
    calibration: Any
    more: Any
    new: Any


@cache
def rows_as(form):
    glass = wr.read("glass").to_frame()
    X, y = glass[NUMBERS], glass["Type"].astype(str).to_numpy(object)
    position = np.arange(len(X))
    if form in ("nominal", "table"):
        lime = np.select([glass["Ca"] < 8.4, glass["Ca"] < 9], ["low", "usual"], "high")
        X = X.assign(lime=lime, Al=X["Al"].mask(position % 19 == 0))
    elif form == "sites":
        X = X.assign(site=position // 2 % 8)
    elif form == "integers":
        X, y = X.to_numpy(), 5 * np.unique(y, return_inverse=True)[1]
    elif form == "sparse":
        X = sparse.csr_matrix(X.to_numpy())
    parts = position[::2], position[1::4], position[3::8], position[7::8]
    if form == "table":
        table = wr.Dataset.from_frame(X.assign(Type=glass["Type"]))
        return Rows(*((table.take(part), None) for part in parts))
    return Rows(*((X.iloc[part] if hasattr(X, "iloc") else X[part], y[part]) for part in parts))


def opened(path):
    if path.suffix == ".model":
        return wr.load(path)
    if path.suffix == ".joblib":
        return joblib.load(path)
    return pickle.loads(gzip.decompress(path.read_bytes()))


def plain(value):
    """The value as JSON holds it."""
    if isinstance(value, dict):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if sparse.issparse(value):
        return plain(value.toarray())
    if hasattr(value, "to_numpy"):
        return plain(value.to_numpy())
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, float):
        return None if np.isnan(value) else float(f"{value:.10g}")
    if value is None or isinstance(value, str | int):
        return value
    return getattr(value, "__name__", None) or " ".join(repr(value).split())


def assert_same(now, then, where):
    """Numbers may differ in their last digits, and a mapping may have gained keys."""
    if isinstance(then, dict):
        assert now.keys() >= then.keys(), where
        for key in then:
            assert_same(now[key], then[key], f"{where}: {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for at, pair in enumerate(zip(now, then, strict=True)):
            assert_same(*pair, f"{where}[{at}]")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-6, abs=1e-9), where
    else:
        assert (now, type(now)) == (then, type(then)), where


def pickled_again(estimator):
    return pickle.loads(pickle.dumps(estimator))


def saved_again(ranker):
    with tempfile.TemporaryDirectory() as folder:
        ranker.save(Path(folder, "again.model"))
        return wr.load(Path(folder, "again.model"))


def attributes(*names):
    return {name: lambda it, rows, name=name: getattr(it, name) for name in names}


def ranked(ranker, rows, **options):
    """The lists, with each label as its place in ``classes_``, which keeps the answers small."""
    places = {label: str(at) for at, label in enumerate(ranker.classes_.tolist())} | {None: "-"}
    return ["".join(map(places.get, row)) for row in ranker.rank(rows.new[0], **options).tolist()]


def network_of(classifier, rows):
    network = classifier.network_
    return {
        "widths": network.widths,
        "classes": network.classes,
        "weights": network.weights[:20],
        "training": asdict(network.training),
    }


def network_saved_again(classifier, rows):
    with tempfile.TemporaryDirectory() as folder:
        classifier.network_.save(Path(folder, "again.network"))
        return wr.irt.load_network(Path(folder, "again.network")).predict(rows.new[0])


def bireduct_of(selector, rows):
    found = selector.bireduct_
    names = "attributes", "rows", "history", "runs", "frequencies"
    parts = {"settings": dict(found.settings), "original": found.original.names}
    return parts | {name: getattr(found, name) for name in names}


def scores(**settings):
    def score(scorer, rows):
        return scorer(wr.CascadeRanker(GaussianNB(), 4, **settings).fit(*rows.train), *rows.new)

    return {"score": score, "pickled again": lambda it, rows: score(pickled_again(it), rows)}


def are_alike(one, other):
    return type(one) is type(other) and plain(one.get_params()) == plain(other.get_params())


ESTIMATOR = {
    "parameters": lambda it, rows: it.get_params(deep=False),
    "a clone is alike": lambda it, rows: are_alike(clone(it), it),
    "alike, pickled again": lambda it, rows: are_alike(pickled_again(it), it),
    **attributes("n_features_in_", "feature_names_in_"),
}
CLASSIFIER = ESTIMATOR | {
    **attributes("classes_"),
    "predict": lambda it, rows: it.predict(rows.new[0])[::3],
    "predict_proba": lambda it, rows: it.predict_proba(rows.new[0])[::9],
    "score": lambda it, rows: it.score(*rows.new),
}
SELECTOR = ESTIMATOR | {
    **attributes("support_", "indices_", "gains_", "sample_indices_"),
    "names": lambda it, rows: it.get_feature_names_out(),
    "transform": lambda it, rows: it.transform(rows.new[0])[:3],
    "transform, pickled again": lambda it, rows: pickled_again(it).transform(rows.new[0])[:3],
    "a clone, fitted": lambda it, rows: clone(it).fit(*rows.train).support_,
}

# A kind's questions are asked in this order, of one object, so those that change it come last.
QUESTIONS = {
    "ranker": {
        **CLASSIFIER,
        **attributes("k_", "n_rows_"),
        "rank": ranked,
        "rank 2": lambda it, rows: ranked(it, rows, k=2),
        "rank 4": lambda it, rows: ranked(it, rows, k=4),
        "rank at 60%": lambda it, rows: ranked(it, rows, confidence=0.6),
        "rank without a class": lambda it, rows: ranked(it, rows, exclude=it.classes_.tolist()[0]),
        "explain": lambda it, rows: str(it.explain(rows.new[0])[0]),
        "rank, pickled again": lambda it, rows: ranked(pickled_again(it), rows),
        "rank, saved again": lambda it, rows: ranked(saved_again(it), rows),
        "classes, saved again": lambda it, rows: saved_again(it).classes_,
        "a clone, fitted": lambda it, rows: ranked(clone(it).fit(*rows.train), rows),
        "update": lambda it, rows: ranked(it.update(*rows.more), rows),
    },
    "search": {
        **attributes("best_params_", "best_score_", "classes_"),
        "rank": lambda it, rows: wr.rank(it, rows.new[0])[::3],
        "predict": lambda it, rows: it.predict(rows.new[0])[::3],
        "score": lambda it, rows: it.score(*rows.new),
        "score, pickled again": lambda it, rows: pickled_again(it).score(*rows.new),
        "a clone, fitted": lambda it, rows: clone(it).fit(*rows.train).best_score_,
    },
    "scorer": scores(),
    "scorer of a promise": scores(confidence=0.7),
    "network": {
        **CLASSIFIER,
        "network_": network_of,
        "history_": lambda it, rows: [generation._asdict() for generation in it.history_[-2:]],
        "predict, pickled again": lambda it, rows: pickled_again(it).predict(rows.new[0])[::3],
        "predict, saved again": lambda it, rows: network_saved_again(it, rows)[::3],
        "a clone, fitted": lambda it, rows: clone(it).fit(*rows.train).predict(rows.new[0])[::3],
    },
    "selector": SELECTOR,
    "bireduct": SELECTOR | {"bireduct_": bireduct_of},
    "sampler": {
        **ESTIMATOR,
        **attributes("sample_indices_", "indices_", "gains_"),
        "rows, pickled again": lambda it, rows: pickled_again(it).sample_indices_,
        "a clone, fitted": lambda it, rows: clone(it).fit_resample(*rows.train)[0][:3],
    },
}
