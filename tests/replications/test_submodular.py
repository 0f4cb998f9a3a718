"""The replication, on simulated texts in the shape of the Disaster Tweets file."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.helpers import shared_file
from wekarank import (
    Attribute,
    Dataset,
    WekarankWarning,
    read,
    read_matching,
    replicate_submodular,
    write,
)
from wekarank.data.splitting import stratified_split
from wekarank.submodular import reduce_dataset

HOLDS, FAILS = "Holds", "Does not hold"
UNCLEAR, NOT_RUN = "Too close to call", "Not checked in this run"


def simulated(n, seed, classes=2):
    """Each class leans towards its own words."""
    random = np.random.default_rng(seed)
    y = np.arange(n) % classes
    words = (np.append(random.integers(0, 60, 6), random.integers(8) + 8 * label) for label in y)
    return [" ".join(f"w{word}" for word in row) for row in words], y


def as_dataset(texts, y):
    labels = Attribute.nominal("class", map(str, range(y.max() + 1)))
    return Dataset(np.c_[np.arange(len(y)), y], (Attribute("text", "string", texts), labels), 1)


def write_tweets(path, texts, y=None):
    with Path(path).open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "keyword", "location", "text", "target"][: 4 if y is None else 5])
        for row, text in enumerate(texts):
            extras = [3 * row, "forest%20fire" * (row % 2), "São Paulo, Brazil" * (row % 3 == 0)]
            writer.writerow([*extras, text, *([] if y is None else [y[row]])])


def plain_auc(train, train_y, test, test_y):
    model = LogisticRegression(max_iter=1000).fit(train, train_y)
    return roc_auc_score(test_y, model.decision_function(test))


def test_tweets_against_a_plain_scikit_learn_pipeline(cli):
    texts, y = simulated(120, seed=0)
    texts = [
        f'@{text[:3]} "so",\n#{text}' if row % 5 == 0 else text for row, text in enumerate(texts)
    ]
    write_tweets("train.csv", texts, y)
    result = cli(
        "replicate", "submodular", "--data", ".", "--sizes", "10", "-o", "out", "--json"
    ).json

    train_rows, test_rows = stratified_split(y, 0.3, seed=1)
    vectorizer = TfidfVectorizer(min_df=2)
    train = vectorizer.fit_transform(np.array(texts)[train_rows]).toarray()
    test = vectorizer.transform(np.array(texts)[test_rows]).toarray()
    k = -(-train.shape[1] // 10)
    pca, heaviest = PCA(k, svd_solver="full").fit(train), np.argsort(-train.sum(axis=0))[:k]

    def auc(reduce):
        return pytest.approx(plain_auc(reduce(train), y[train_rows], reduce(test), y[test_rows]))

    assert (result["train_rows"], result["test_rows"]) == (84, 36)
    assert (result["full"]["columns"], result["full"]["auc"]) == (train.shape[1], auc(np.array))
    assert result["methods"]["PCA"][0]["auc"] == auc(pca.transform)
    assert result["methods"]["tf-idf sums"][0]["auc"] == auc(lambda X: X[:, heaviest])
    aucs = {name: row[0]["auc"] for name, row in result["optimizers"].items()}
    assert aucs["naive"] == aucs["lazy"] == aucs["two-stage"]
    assert result["best_settings"][0]["auc"] >= max(aucs.values()) - 1e-12
    written = {path.name for path in Path("out").iterdir()}
    assert written >= {"report.html", "report.tex", "optimizers.png", "comparison.png"}
    assert "670.32" in Path("out/report.txt").read_text()


def test_a_test_file_with_three_classes_and_pca_capped_at_the_rank(cli):
    write(as_dataset(*simulated(24, seed=1, classes=3)), "train.arff")
    write(as_dataset(*simulated(30, seed=2, classes=3)), "test.arff")
    done = cli(
        "replicate", "submodular", "--data", "train.arff", "-T", "test.arff", "--sizes", "100"
    )
    assert "24 for training, 30 for testing" in done.out
    assert "far higher AUC than PCA" in done.out
    assert done.out.splitlines()[-1].split() == ["PCA", "23"]


def test_the_tweets_id_column_draws_no_warning(cli):
    write_tweets("train.csv", *simulated(120, seed=0))
    done = cli("replicate", "submodular", "--data", "train.csv", "--sizes", "0")
    assert "from 1 to 100" in done.err
    assert "Warning" not in done.err


def test_tweets_are_tested_on_a_second_file_of_tweets(cli):
    write_tweets("train.csv", *simulated(40, seed=0))
    write_tweets("more.csv", *simulated(30, seed=1))
    done = cli("replicate", "submodular", "--data", ".", "-T", "more.csv", "--sizes", 10, "--json")
    assert (done.json["train_rows"], done.json["test_rows"], done.err) == (40, 30, "")
    assert done.json["full"]["auc"] > 0.5


def test_test_rows_without_a_class_are_not_dropped_in_silence(monkeypatch):
    monkeypatch.setattr("wekarank.replications.submodular.experiment.MOST_PCA_ROWS", 10)
    train, test = as_dataset(*simulated(40, seed=0)), as_dataset(*simulated(20, seed=1))
    values, shares = test.values.copy(), []
    values[:3, 1] = np.nan
    with pytest.warns(WekarankWarning) as caught:
        result = replicate_submodular(
            train,
            test=replace(test, values=values),
            sizes=[10],
            progress=lambda done, total: shares.append(done / total),
        )
    assert "3 test rows without a class left out." in [str(each.message) for each in caught]
    assert result.test_rows == 17
    # The bar ends although PCA is left out.
    assert ("PCA" in result.methods, shares[-1]) == (False, 1)


@pytest.fixture(scope="module")
def result():
    return replicate_submodular(as_dataset(*simulated(40, seed=0)), sizes=[10])


@pytest.mark.filterwarnings("ignore:.*read the whole numbers")
@pytest.mark.parametrize("header", ["Text,Target", "TEXT,TARGET"])
def test_tweets_cut_down_and_recased_are_still_tweets(tmp_path, header):
    # A reader takes texts that repeat for labels.
    (tmp_path / "cut.csv").write_text(header + "\n" + "fire here,1\nnice day,0\n" * 20)
    full = replicate_submodular(tmp_path / "cut.csv", sizes=[50]).full
    assert (full.columns, full.auc) == (4, 1)


@pytest.mark.parametrize(
    ("lazy", "pca", "expected"),
    [
        (1, 0.5, [HOLDS, UNCLEAR, HOLDS, HOLDS]),
        (9, 20, [UNCLEAR, UNCLEAR, FAILS, FAILS]),
        (30, None, [FAILS, UNCLEAR, FAILS, NOT_RUN]),
    ],
)
def test_the_verdicts_on_time_follow_the_times(result, lazy, pca, expected):
    def row(seconds, auc=0.9):
        return [replace(result.full, auc=auc, reduction_seconds=seconds)]

    times = {"naive": 10, "two-stage": 11, "approximate-lazy": 9, "stochastic": 2, "sample": 20}
    settings = {("sqrt", name): row(time) for name, time in (times | {"lazy": lazy}).items()}
    methods = {"feature-based": row(lazy)} | ({"PCA": row(pca, auc=0.8)} if pca else {})
    made = replace(result, settings=settings, methods=methods)
    starts = ("Lazy is quicker than", "Two-stage", "Lazy is quicker even", "PCA", "Feature-based")
    claims = [claim for start in starts for claim in made.claims if claim.text.startswith(start)]
    assert [claim.verdict for claim in claims] == [*expected, HOLDS if pca else NOT_RUN]
    # Table 1's rows add up to 1079.52 and 1148.00 seconds, and lazy's to 875.41.
    assert claims[0].published == "naive takes 1.23, two-stage takes 1.31 times as long"


def test_splits_are_averaged():
    data = as_dataset(*simulated(60, seed=3))
    calls = []
    both = replicate_submodular(
        data, sizes=[5], splits=2, progress=lambda a, b: calls.append(a / b)
    )
    each = [replicate_submodular(data, sizes=[5], seed=seed).full.auc for seed in (1, 2)]
    assert each[0] != each[1]
    assert both.full.auc == pytest.approx(np.mean(each))
    assert calls == sorted(calls)
    assert calls[-1] == 1


def test_reuters_corn_at_one_percent():
    train = read(shared_file("data/reference-only/ReutersCorn-train.arff"))
    test = read_matching(shared_file("data/reference-only/ReutersCorn-test.arff"), train)
    for function, reference in [("feature-based", 0.893), ("two-phase", 0.979)]:
        reduction = reduce_dataset(train, columns="1%", function=function)
        columns = reduction.reduced.values[:, :-1], reduction.transform(test).values[:, :-1]
        assert reduction.candidates == 6547
        assert plain_auc(columns[0], train.y, columns[1], test.y) == pytest.approx(
            reference, abs=1e-3
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Kaggle"),
        ("--data .", "has no train.csv"),
        ("--data iris", "no string attribute"),
        ("--data test.csv", "Use train.csv"),
        ("--data texts.arff --sizes 0", "from 1 to 100"),
        ("--data texts.arff --sizes half", "whole percentages"),
        ("--data texts.arff -T texts.arff --splits 2", "do nothing with a test file"),
        ("--data two.arff", "both training and test rows"),
    ],
)
def test_bad_input(cli, options, message):
    write_tweets("test.csv", simulated(9, seed=0)[0])
    write(as_dataset(*simulated(20, seed=0)), "texts.arff")
    write(as_dataset(*simulated(2, seed=0)), "two.arff")
    done = cli("replicate", "submodular", *options.split())
    assert (done.code, done.out) == (2, "")
    assert message in done.err
