"""The promise under default settings, where rows are not fresh independent draws."""

import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import top_k_accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import wekarank as wr
from tests.helpers import shared_file
from tests.learners import Watched

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def drawn(random, rows, apart=2.0, classes=6):
    y = random.integers(0, classes, rows)
    return random.normal(size=(rows, classes)) + apart * np.eye(classes)[y], y


def figures(lists, y):
    """Coverage and mean length."""
    return (lists == np.asarray(y)[:, None]).any(axis=1).mean(), pd.notna(lists).sum(axis=1).mean()


def assert_holds(coverages, confidence):
    error = np.std(coverages, ddof=1) / np.sqrt(len(coverages))
    assert error < 0.012, "too few draws to tell"
    assert np.mean(coverages) > confidence - 2 * error


# Copies


@pytest.mark.parametrize("way", ["holdout", "cv", "given"])
def test_incidents_that_are_logged_twice_keep_the_promise(way):
    random, found = np.random.default_rng(0), []
    for _ in range(20):
        (X, y), (new, actual) = drawn(random, 300), drawn(random, 300)
        log = random.permutation(600) % 300
        ranker = wr.CascadeRanker(KNeighborsClassifier(1), method="prior", confidence=0.9, folds=3)
        if way == "given":
            given = X[log[400:]], y[log[400:]]
            ranker.fit(X[log[:400]], y[log[:400]], calibration_data=given)
        else:
            ranker.set_params(calibration=way).fit(X[log], y[log])
        found.append(figures(ranker.rank(new), actual)[0])
    assert_holds(found, 0.9)


def test_all_nominal_rows_that_recur_by_chance_are_split_as_any_others():
    """The plain split is made by hand, so its coverage and length are the ones to keep."""
    car, random, ours, plain = wr.read("car"), np.random.default_rng(0), [], []
    ranker = wr.CascadeRanker(DecisionTreeClassifier(), method="prior", confidence=0.95)
    labels, numbered = car.to_arrays()[1], car.to_frame()
    for _ in range(12):
        rows = random.integers(1728, size=1600)
        ours.append(figures(ranker.fit(car.take(rows)).rank(car), labels))
        # A column that the learner cannot use makes each row different.
        frame = numbered.iloc[rows].reset_index(drop=True)
        frame.insert(0, "dust", random.random(1600) * 1e-30)
        ranker.fit(frame.iloc[:, :-1], frame.iloc[:, -1])
        plain.append(figures(ranker.rank(numbered.assign(dust=5e-31)), labels))
    assert np.mean(ours, axis=0) == pytest.approx(np.mean(plain, axis=0), rel=0.01)
    assert_holds([coverage for coverage, _ in ours], 0.95)


def test_all_nominal_rows_that_are_logged_twice_are_told_from_chance():
    car, random, found = wr.read("car"), np.random.default_rng(0), []
    ranker = wr.CascadeRanker(DecisionTreeClassifier(), method="prior", confidence=0.95)
    for _ in range(12):
        old, new = np.split(random.permutation(1728), [400])
        lists = ranker.fit(car.take(np.tile(old, 2))).rank(car.take(new))
        found.append(figures(lists, car.to_arrays()[1][new])[0])
    assert_holds(found, 0.95)


def test_training_rows_are_no_calibration_rows():
    with pytest.raises(wr.InputError, match="every row of calibration_data is a training row"):
        wr.CascadeRanker(GaussianNB(), confidence=0.9).fit("wine", calibration_data="wine")


# Exclusions


@pytest.mark.parametrize("per_class", [False, True])
@pytest.mark.parametrize("method", ["cascade", "prior"])
def test_the_confidence_holds_once_wrong_first_classes_are_excluded(method, per_class):
    random, found = np.random.default_rng(0), {1: [], 2: []}
    ranker = wr.CascadeRanker(GaussianNB(), method=method, confidence=0.9, per_class=per_class)
    for _ in range(12):
        ranker.fit(*drawn(random, 300), calibration_data=drawn(random, 600))
        new, actual = drawn(random, 1000)
        struck = np.zeros((1000, 0), int)
        for count in found:
            struck = np.c_[struck, ranker.rank(new, exclude=struck)[:, 0]]
            is_wrong = struck[:, -1] != actual
            new, actual, struck = new[is_wrong], actual[is_wrong], struck[is_wrong]
            found[count].append(figures(ranker.rank(new, exclude=struck), actual))
    for each in found.values():
        assert_holds([coverage for coverage, _ in each], 0.9)
    assert np.mean(found[1], axis=0)[1] < 4.7, "not simply the five classes that are left"


def test_with_too_few_wrong_rows_to_tell_such_a_row_gets_the_longest_list():
    random = np.random.default_rng(0)
    ranker = wr.CascadeRanker(GaussianNB(), 4, confidence=0.95).fit(*drawn(random, 600, apart=5))
    new, actual = drawn(random, 50, apart=5)
    new, actual = new[~ranker.unfamiliar(new)], actual[~ranker.unfamiliar(new)]
    firsts = ranker.predict(new)
    assert figures(ranker.rank(new, exclude=firsts[:, None]), actual)[1] == 4
    assert figures(ranker.rank(new, exclude=(firsts[:, None] + 1) % 6), actual)[1] == 1


# Time and classes


def test_with_time_all_rows_train_and_each_fold_only_knows_its_past():
    X, y = drawn(np.random.default_rng(0), 400)
    frame, bayes = pd.DataFrame(X).add_prefix("x"), Watched.of(GaussianNB())
    frame["day"] = np.arange(400) // 100
    wr.CascadeRanker(bayes, method="prior", confidence=0.9, time="day").fit(frame, y)
    models = sorted(bayes.models, key=lambda model: len(model.X))
    assert [model.X.tolist() for model in models] == [
        X[:end].tolist() for end in range(100, 500, 100)
    ]
    for model in models[:-1]:
        assert np.vstack(model.asked).tolist() == X[len(model.X) :][:100].tolist()


@pytest.fixture(scope="module")
def gas():
    return [wr.read(shared_file(f"data/field/gas-{part}.csv.gz")) for part in ("past", "next")]


def test_on_drifting_sensors_time_costs_no_accuracy_and_the_drift_is_told(gas):
    past, later = gas
    settings = {"learner": GaussianNB(), "method": "prior", "time": "batch"}
    ranker = wr.CascadeRanker(**settings, confidence=0.95).fit(past)
    assert ranker.score(later) == wr.CascadeRanker(**settings).fit(past).score(later)
    with pytest.warns(wr.WekarankWarning, match=r"8\d attributes have moved from the distribution"):
        ranker.rank(later.select(later.feature_indices))


def test_by_class_even_rare_classes_get_their_own_promise(cli):
    shares, random, rates = np.array([6, 6, 6, 1, 1, 1]) / 21, np.random.default_rng(0), []
    ranker = wr.CascadeRanker(GaussianNB(), method="prior", confidence=0.9, per_class=True)
    for _ in range(25):
        y = random.permutation(np.repeat(np.arange(6), (420 * shares).round().astype(int)))
        ranker.fit(X := random.normal(size=(420, 6)) + 2 * np.eye(6)[y], y)
        new, actual = drawn(random, 1200)
        is_hit = (ranker.rank(new) == actual[:, None]).any(axis=1)
        rates.append(np.bincount(actual, is_hit) / np.bincount(actual))
    assert (np.mean(rates, axis=0) > 0.9 - 2 * np.std(rates, axis=0) / 5).all()
    wr.write(wr.Dataset.from_arrays(X, y), "rows.arff")
    command = "train", "rows.arff", "-d", "m", "--method", "prior", "--json"
    by_class = *command, "--confidence", 0.9, "--per-class"
    pooled = [cli(*by_class, *flags).json for flags in ([], ["--calibration-share", 0.25])]
    assert [each["calibrated_by"] for each in pooled] == ["cv", "holdout"]
    assert [bool(each["calibration"]["pooled_classes"]) for each in pooled] == [False, True]


def test_the_default_folds_are_cut_to_the_groups_that_there_are(cli):
    frame = wr.read("iris").to_frame()
    frame.insert(0, "site", np.arange(150) % 4)
    frame.to_csv("sites.csv", index=False)
    done = cli(
        "train", "sites.csv", "-d", "m", "--group", "site", "--confidence", 0.9, "--per-class"
    )
    assert "4 folds of whole groups" in " ".join(done.out.split())


# Wild and unfamiliar rows


@pytest.mark.parametrize(
    "settings",
    [{}, {"filters": "Standardize"}, {"method": "one-vs-rest"}],
    ids=["plain", "filter", "one-vs-rest"],
)
def test_a_wild_row_changes_no_other_list_of_ibks(settings):
    train, test = wr.read("segment-challenge").take(range(300)), wr.read("segment-test")
    X = test.to_arrays()[0][:200]
    wild = X[:1] * np.resize([1000, 1], X.shape[1])
    ranker = wr.CascadeRanker("IBk", **settings).fit(train)
    assert ranker.rank(np.vstack([wild, X]))[1:].tolist() == ranker.rank(X).tolist()


def odd_rows(X):
    return np.vstack([X * np.nan, X * 0, X * 1000])


@pytest.mark.parametrize("name", ["iris", "glass", "wine", "segment-challenge"])
def test_nulls_zeros_and_other_units_are_marked_and_few_ordinary_rows(name):
    (X, y), random, marked = wr.read(name).to_arrays(), np.random.default_rng(0), []
    for _ in range(30):
        old, new = np.split(random.permutation(len(y)), [2 * len(y) // 3])
        ranker = wr.CascadeRanker(DecisionTreeClassifier(max_depth=1)).fit(X[old], y[old])
        assert ranker.unfamiliar(odd_rows(X[new])).all()
        marked.append(ranker.unfamiliar(X[new]).mean())
    assert np.mean(marked) < 0.012


def test_sparse_and_nominal_rows_can_be_unfamiliar_too():
    random = np.random.default_rng(0)
    X, y = random.random((300, 40)) * (random.random((300, 40)) < 0.2), random.integers(0, 3, 300)
    for form in (np.asarray, sparse.csr_array):
        ranker = wr.CascadeRanker(DecisionTreeClassifier()).fit(form(X), y)
        marks = [
            ranker.unfamiliar(each(odd_rows(X[:9]))) for each in (np.asarray, sparse.csr_array)
        ]
        assert np.all(marks)
        assert ranker.unfamiliar(form(X)).mean() < 0.01
    car = wr.read("car")
    ranker.fit(car)
    rows = [dict.fromkeys(car.names[:-1]), car.to_frame().iloc[0].to_dict() | {"doors": None}]
    assert ranker.unfamiliar(rows).tolist() == [True, False]
    assert not ranker.unfamiliar(car).any()


def test_a_row_without_its_text_is_unfamiliar(tmp_path):
    frame = pd.DataFrame({"text": ["wet road", "dry road", "icy"] * 9, "kind": [*"pqr"] * 9})
    data = wr.Dataset.from_frame(frame, types={"text": "string"})
    wr.CascadeRanker("NaiveBayesMultinomialText").fit(data).save(tmp_path / "m")
    rows = [{"text": text} for text in ("dry lane", None, " ")]
    assert wr.load(tmp_path / "m").unfamiliar(rows).tolist() == [False, True, True]


def test_an_unfamiliar_row_is_marked_everywhere_and_gets_the_longest_list(cli, monkeypatch):
    cli("train", "wine", "-d", "m", "-W", "NaiveBayes", "--confidence", 0.9)
    frame = wr.read("wine").to_frame().iloc[:1, :-1]
    frame = pd.DataFrame(np.vstack([frame, odd_rows(frame.to_numpy())]), columns=frame.columns)
    frame.insert(0, "ticket", range(4))
    frame.to_csv("new.csv", index=False)
    marks, lengths = [False, True, True, True], [1, 3, 3, 3]

    printed = cli("rank", "-l", "m", "new.csv", "--json", "-o", "lists.csv").json
    assert (printed["unfamiliar"], list(map(len, printed["rankings"]))) == (marks, lengths)
    table = pd.read_csv("lists.csv")
    assert (table["unfamiliar"].tolist(), table["length"].tolist()) == (marks, lengths)
    assert "4 rows, 3 unfamiliar" in cli("rank", "-l", "m", "new.csv", "-o", "lists.csv").out
    assert "Row 2, unfamiliar" in cli("rank", "-l", "m", "new.csv", "--explain").out

    def streamed(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("rank", "-l", "m", "--stream").out

    assert (
        pd.read_csv(io.StringIO(streamed(frame.iloc[:, 1:].to_csv(index=False))))[
            "unfamiliar"
        ].tolist()
        == marks
    )
    lines = streamed(frame.to_json(orient="records", lines=True)).splitlines()
    assert [json.loads(line)["unfamiliar"] for line in lines] == marks


# Drift without labels


def test_a_shift_within_the_usual_ranges_warns_also_across_single_calls():
    random = np.random.default_rng(0)
    X, y = random.random((600, 5)), random.integers(0, 3, 600)
    ranker = wr.CascadeRanker(GaussianNB(), method="prior").fit(X, y)
    shifted = random.random((200, 5)) * [1, 0.5, 1, 1, 1] + [0, 0.05, 0, 0, 0]
    with pytest.warns(wr.WekarankWarning, match=r"1 attribute has moved.*'x2' is 0\.4"):
        ranker.rank(shifted)
    with pytest.warns(wr.WekarankWarning, match="1 attribute has moved") as seen:  # noqa: PT031
        for row in np.vstack([random.random((200, 5)), shifted]):
            ranker.rank([row])
    assert len(seen) == 1


# scikit-learn's view


def test_classes_are_sorted_though_ties_go_by_declared_order():
    data = wr.read("segment-challenge")
    ranker, labels = (
        wr.CascadeRanker(GaussianNB(), 2, method="prior").fit(data),
        data.to_arrays()[1],
    )
    assert ranker.classes_.tolist() == sorted(data.classes) != list(data.classes)
    theirs = top_k_accuracy_score(labels, ranker.predict_proba(data), k=2)
    assert theirs == pytest.approx(figures(ranker.rank(data), labels)[0], abs=0.002)
    assert theirs > 0.9

    frame = pd.DataFrame({"x": [1.0] * 3, "kind": pd.Categorical([*"abc"], categories=[*"cab"])})
    tied = wr.CascadeRanker("ZeroR", method="prior").fit(wr.Dataset.from_frame(frame))
    assert (tied.classes_.tolist(), tied.rank([[1]]).tolist()) == ([*"abc"], [[*"cab"]])


@pytest.mark.parametrize("as_numbers", [False, True])
def test_a_frame_brings_its_own_classes(as_numbers):
    data = wr.read("wine")
    frame = data.to_frame()
    target = frame.columns[-1]
    frame[target] = 10 * data.y + 5 if as_numbers else frame[target].astype(str)
    X, y = frame.drop(columns=target), frame[target]
    whole, apart = wr.CascadeRanker().fit(frame), wr.CascadeRanker().fit(X, y)
    assert whole.classes_.tolist() == apart.classes_.tolist()
    assert whole.rank(frame).tolist() == whole.rank(X).tolist() == apart.rank(X).tolist()
    assert whole.score(frame) == whole.score(X, y) == apart.score(X, y)
    assert whole.feature_names_in_.tolist() == list(X)
