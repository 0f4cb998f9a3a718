"""Have a release write its pickles and model files, and answer the questions about them.

    PYTHONPATH=RELEASE:. python -P -m tests.stored.write_fixtures
    python -m tests.stored.write_fixtures version-3 FILE...

RELEASE is a checkout of it. Files and answers that exist are kept. The release also answers what
older ones could not be asked, such as an update of 0.1.0's rankers.

The second form keeps a few of those files in a folder of their own, for a format with no release.
"""

import gzip
import json
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from itertools import chain
from pathlib import Path

import joblib
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wekarank as wr
from tests.stored.questions import FIXTURES, QUESTIONS, opened, plain, rows_as
from tests.stored.user_code import TeamRanker, root_of_sums
from wekarank import CascadeRanker as Ranker
from wekarank.irt import EvolvedNetworkClassifier
from wekarank.submodular import Function, SubmodularSelector

FOLDER = FIXTURES / wr.__version__
TREE = "J48 -M 6"


def fitted(estimator, form="numbers", **options):
    return estimator.fit(*rows_as(form).train, **options)


def used(ranker):
    """A dynamic cascade keeps the models that it trained for earlier rows."""
    ranker.rank(rows_as("numbers").more[0])
    return ranker


def trained(*flags):
    """The bytes of the model file that the command writes."""
    with tempfile.TemporaryDirectory() as folder:
        wr.write(rows_as("table").train[0], Path(folder, "glass.arff"))
        command = [sys.executable, "-m", "wekarank", "train", "glass.arff", "-d", "m", "-k", "3"]
        subprocess.run([*command, *flags], cwd=folder, check=True, capture_output=True)
        return Path(folder, "m").read_bytes()


def saved(ranker, **options):
    with tempfile.TemporaryDirectory() as folder:
        ranker.save(Path(folder, "m"), **options)
        return Path(folder, "m").read_bytes()


def load(path):
    """A ranker remembers its file's path, which should name no machine's folders."""
    return wr.load(os.path.relpath(path))


def search(learner, grid):
    pipeline = make_pipeline(StandardScaler(), Ranker(learner, 2))
    return fitted(GridSearchCV(pipeline, grid, scoring=wr.k_accuracy_scorer(2), cv=2))


def since_the_first_release():
    """Each file's name, kind, form of rows, and content."""
    logistic = make_pipeline(StandardScaler(), LogisticRegression())
    for name, form, ranker in [
        ("static", "numbers", Ranker(TREE, 2, mode="static")),
        ("holdout", "numbers", Ranker("NaiveBayes", 5, confidence=0.8, calibration_share=0.4)),
        ("table", "table", Ranker(TREE, 3, max_models=4, drop_share=0.5, heap_threshold=0.8)),
        ("bireduct", "table", Ranker(TREE, 3, reduce="bireduct epsilon=0.2", random_state=7)),
        ("selected", "numbers", Ranker(TREE, 3, reduce="select rows=60%")),
        ("integers", "integers", Ranker(TREE, 3, n_jobs=1)),
        ("sparse", "sparse", Ranker(TREE, 3)),
        ("sklearn-nominal", "nominal", Ranker(GaussianNB(), 2, mode="static")),
        ("sklearn-integers", "integers", Ranker(logistic, 2)),
        ("subclass", "numbers", TeamRanker(TREE, 2, team="night")),
    ]:
        yield f"ranker-{name}.pickle.gz", "ranker", form, fitted(ranker, form)
    yield "ranker-unfitted.pickle.gz", "ranker", "numbers", Ranker("IBk -K 3", 2, mode="static")
    yield "ranker-dynamic.pickle.gz", "ranker", "numbers", used(fitted(Ranker(TREE)))
    weights = 1 + rows_as("numbers").train[0].index.to_numpy() % 3
    weighted = fitted(Ranker(TREE, 3), sample_weight=weights)
    yield "ranker-weights.pickle.gz", "ranker", "numbers", weighted
    yield "ranker.joblib", "ranker", "numbers", used(fitted(Ranker(TREE, 2)))

    yield "plain.model", "ranker", "table", trained("-W", TREE)
    yield "reduced.model", "ranker", "table", trained("--reduce", "select columns=3")
    yield "integers.model", "ranker", "integers", saved(fitted(Ranker(TREE, 3), "integers"))
    loaded = load(FIXTURES / "0.1.0" / "plain.model")
    yield "ranker-of-format-1.pickle.gz", "ranker", "table", loaded

    grid = {"cascaderanker__learner": ["OneR", TREE]}
    yield "search.pickle.gz", "search", "numbers", search("J48", grid)
    for name, scorer in [
        ("accuracy", wr.k_accuracy_scorer(2)),
        ("precision", wr.k_precision_scorer(2, average="weighted")),
        ("recall", wr.k_recall_scorer(average="macro")),
    ]:
        yield f"scorer-{name}.pickle.gz", "scorer", "numbers", scorer

    network = {"population": 8, "hidden": [3], "max_generations": 6, "random_state": 4}
    yield from both("network", "network", "nominal", EvolvedNetworkClassifier(**network))
    cut = Function("graph-cut", similarity="cosine", alpha=2)
    yield from both("selector", "selector", "numbers", SubmodularSelector(2, function=cut))
    own = SubmodularSelector(2, function=root_of_sums, initial=[3])
    yield "selector-own-function.pickle.gz", "selector", "numbers", fitted(own)


def since_the_second_release():
    promise, cv = {"confidence": 0.8}, {"confidence": 0.8, "calibration": "cv"}
    for name, form, ranker in [
        ("filters", "numbers", Ranker(TREE, 3, filters=["Normalize", "Remove -R 1"])),
        ("warm", "numbers", Ranker(TREE, 2, warm=True)),
        ("cv-group", "sites", Ranker(TREE, 5, **cv, folds=4, group="site")),
        ("cv-fold-column", "sites", Ranker(GaussianNB(), 6, **cv, fold_column="site")),
        (
            "cv-splitter",
            "numbers",
            Ranker(TREE, 5, **cv, folds=KFold(3, shuffle=True, random_state=0)),
        ),
        ("holdout-time", "sites", Ranker(TREE, 5, **promise, time="site")),
        ("per-class", "numbers", Ranker(TREE, 2, **promise, per_class=True)),
        ("benchmark", "numbers", Ranker("NaiveBayes", method="benchmark", **promise)),
        ("prior", "numbers", Ranker(TREE, 3, method="prior")),
        ("pairwise", "numbers", Ranker(TREE, 3, method="pairwise")),
        ("one-vs-rest", "numbers", Ranker(TREE, 3, method="one-vs-rest")),
        ("sklearn-pairwise", "numbers", Ranker(GaussianNB(), 3, method="pairwise")),
        ("sklearn-one-vs-rest", "numbers", Ranker(GaussianNB(), 3, method="one-vs-rest")),
        ("weka-options", "numbers", Ranker(wr.Weka("Bagging", I=2, W=wr.Weka("J48", M=8)), 2)),
        ("on-frame", "numbers", Ranker(wr.OnFrame(GaussianNB()), 2, mode="static")),
    ]:
        yield f"ranker-{name}.pickle.gz", "ranker", form, fitted(ranker, form)
        if name in ("cv-group", "per-class", "pairwise"):
            yield f"{name}.model", "ranker", form, saved(ranker)
    rows = rows_as("numbers")
    own_rows = fitted(Ranker(TREE, 5, **promise), calibration_data=rows.calibration)
    yield "ranker-own-calibration.pickle.gz", "ranker", "numbers", own_rows
    yield "own-calibration.model", "ranker", "numbers", saved(own_rows)
    updated = fitted(Ranker(TREE, 3)).update(*rows.calibration)
    yield "ranker-updated.pickle.gz", "ranker", "numbers", updated
    yield "filters.model", "ranker", "table", trained("-W", TREE, "-F", "Remove -R 2")
    forests = ["-W", "RandomForest -I 3 -depth 4", "-F", "Normalize", "--method", "one-vs-rest"]
    yield "forests.model", "ranker", "table", trained(*forests)
    yield "smo.model", "ranker", "table", trained("-W", "SMO", "--method", "prior")
    static = fitted(Ranker(TREE, 2, mode="static"), "table")
    yield "no-data.model", "ranker", "table", saved(static, data=False)
    yield "ranker-of-no-data.pickle.gz", "ranker", "table", load(FOLDER / "no-data.model")

    grid = {"cascaderanker__learner__M": [4, 12]}
    yield "search-weka-options.pickle.gz", "search", "numbers", search(wr.Weka("J48"), grid)
    for name, scorer in [
        ("coverage", wr.coverage_scorer()),
        ("worst-coverage", wr.coverage_scorer(worst_class=True)),
        ("mean-length", wr.mean_length_scorer()),
    ]:
        yield f"scorer-{name}.pickle.gz", "scorer of a promise", "numbers", scorer

    refined = EvolvedNetworkClassifier(population=8, max_generations=4, refine=5)
    yield "network-refined.pickle.gz", "network", "integers", fitted(refined, "integers")
    costly = SubmodularSelector(4, function="jmi", costs=[1, 3, 1, 1, 2], budget=4)
    yield "selector-budget.pickle.gz", "selector", "nominal", fitted(costly, "nominal")
    yield from both("sampler", "sampler", "nominal", wr.submodular.SubmodularSampler(12))
    bireduct = wr.bireduct.BireductSelector(epsilon=0.3, particles=4, iterations=3, runs=2)
    yield from both("bireduct", "bireduct", "nominal", bireduct)
    greedy = wr.bireduct.BireductSelector(method="sfrifs")
    yield "bireduct-sfrifs.pickle.gz", "bireduct", "numbers", fitted(greedy)


def both(name, kind, form, estimator):
    yield f"{name}-unfitted.pickle.gz", kind, form, estimator
    yield f"{name}.pickle.gz", kind, form, fitted(estimator, form)


def write(path, content):
    if path.suffix == ".model":
        path.write_bytes(content)
    elif path.suffix == ".joblib":
        joblib.dump(content, path, compress=3)
    else:
        path.write_bytes(gzip.compress(pickle.dumps(content), mtime=0))


def answer(path, record):
    """Add this release's answers to the questions that have none, where it can give them."""
    it, rows = opened(path), rows_as(record["rows"])
    for name, question in QUESTIONS[record["kind"]].items():
        if name not in record["answers"]:
            try:
                record["answers"][name] = plain(question(it, rows))
            except (AttributeError, TypeError, ValueError) as error:
                print(f"{path.parent.name}/{path.name}: no answer to {name!r}: {error}")


def records_of(folder):
    return json.loads(file.read_text()) if (file := folder / "answers.json").exists() else {}


def add_files(folder, cases):
    folder.mkdir(exist_ok=True)
    records = records_of(folder)
    for name, kind, form, content in cases:
        if name not in records:
            write(folder / name, content)
            records[name] = {"kind": kind, "rows": form, "answers": {}}
    add_answers(folder, records)


def add_answers(folder, records):
    for name, record in records.items():
        answer(folder / name, record)
    lines = (f"{json.dumps(name)}: {json.dumps(records[name])}" for name in sorted(records))
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main(folder=None, *names):
    warnings.simplefilter("ignore")
    cases = [since_the_first_release(), since_the_second_release()]
    if folder is not None:
        add_files(FIXTURES / folder, (case for case in chain(*cases) if case[0] in names))
        return
    older = [each for each in sorted(FIXTURES.glob("[0-9]*")) if each < FOLDER]
    add_files(FOLDER, chain(*cases[: len(older) + 1]))
    for each in older:
        add_answers(each, records_of(each))


if __name__ == "__main__":
    main(*sys.argv[1:])
