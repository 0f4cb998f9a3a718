"""Methods, calibration and the promise for each class, as a deployed ranker keeps them."""

import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, RepeatedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import wekarank as wr
from tests.learners import Watched

pytestmark = pytest.mark.filterwarnings("ignore:.*moved well outside")

METHODS = ["benchmark", "cascade", "prior", "pairwise", "one-vs-rest"]


def blobs(seed, sizes=(120, 80, 50, 12, 10)):
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return random.normal(size=(len(y), 2)) + np.c_[y, y % 2] * 1.3, y


def plain(lists):
    return [[label for label in row if label is not None] for row in lists.tolist()]


def kth_largest(scores, confidence):
    return sorted(scores, reverse=True)[math.ceil((len(scores) + 1) * confidence - 1e-9) - 1]


def by_hand(calibration_rated, actual, new_rated, confidence, needed):
    """Rated rows are dicts from class to rating, in listing order."""
    scores = [(label, row[label]) for row, label in zip(calibration_rated, actual, strict=True)]
    own = {label: [s for each, s in scores if each == label] for label in range(5)}
    pool = [s for each in own.values() if len(each) < needed for s in each]
    overall = kth_largest([s for _, s in scores], confidence)
    shared = kth_largest(pool, confidence) if len(pool) >= needed else min([overall, *pool])
    least = {c: kth_largest(s, confidence) if len(s) >= needed else shared for c, s in own.items()}
    return [[label for label in row if row[label] >= least[label]] for row in new_rated]


def rated_by_probability(probabilities):
    rows = [sorted(enumerate(row), key=lambda pair: -pair[1]) for row in probabilities]
    return [dict(row) | {row[0][0]: 1} for row in rows]


@pytest.mark.parametrize("sizes", [(120, 80, 50, 12, 10), (120, 80, 50, 40, 5)])
def test_cross_validated_lists_by_class_equal_a_brute_force_version(cli, sizes):
    (X, y), (new, _), folds = blobs(0, sizes), blobs(1), KFold(4)
    ranker = wr.CascadeRanker(
        GaussianNB(),
        method="benchmark",
        confidence=0.95,
        per_class=True,
        calibration="cv",
        folds=folds,
    ).fit(X, y)
    unseen = cross_val_predict(GaussianNB(), X, y, cv=folds, method="predict_proba")
    final = GaussianNB().fit(X, y).predict_proba(new)
    expected = by_hand(rated_by_probability(unseen), y, rated_by_probability(final), 0.95, 19)
    assert plain(ranker.rank(new)) == expected
    pooled = [str(label) for label, size in enumerate(sizes) if size < 19]
    ranker.set_params(learner="NaiveBayes").fit(X, y).save("m")
    assert cli("info", "m", "--json").json["calibration"]["pooled_classes"] == pooled


def test_a_cascade_by_class_goes_past_its_limit_by_the_first_model():
    (X, y), (held, actual), (new, _) = blobs(0), blobs(2), blobs(1)
    first = GaussianNB().fit(X, y)
    seconds = [GaussianNB().fit(X[y != label], y[y != label]) for label in range(5)]

    def rated(rows):
        later = [model.predict_proba(rows) for model in seconds]
        for at, p in enumerate(first.predict_proba(rows)):
            one, q = p.argmax(), later[p.argmax()][at]
            two, doubt = seconds[one].classes_[q.argmax()], 1 - 0.99 * p.max()
            rest = [label for label in np.argsort(-p) if label not in (one, two)]
            yield {one: 1, two: doubt} | {c: doubt * (1 - 0.99 * q.max()) * p[c] for c in rest}

    ranker = wr.CascadeRanker(GaussianNB(), 2, confidence=0.95, per_class=True)
    lists = plain(ranker.fit(X, y, calibration_data=(held, actual)).rank(new))
    assert lists == by_hand(rated(held), actual, rated(new), 0.95, 19)
    assert max(map(len, lists)) > 2


@pytest.mark.parametrize(
    ("learner", "method"), [("J48", "cascade"), ("J48", "benchmark"), ("NaiveBayes", "benchmark")]
)
def test_each_class_is_covered_on_average_over_draws(learner, method):
    data, random = wr.read("segment-challenge"), np.random.default_rng(0)
    settings = {"method": method, "confidence": 0.9, "per_class": True}
    rest = data.take(range(150, 1500))
    ranker = wr.CascadeRanker(learner, 2, **settings)
    train, labels, rates = data.take(range(150)), np.array(rest.classes)[rest.y], []
    for _ in range(100):
        drawn = random.permutation(rest.n_rows) < 300
        lists = ranker.fit(train, calibration_data=rest.take(drawn)).rank(rest.take(~drawn))
        hits = (lists == labels[~drawn, None]).any(axis=1)
        rates.append(np.bincount(rest.y[~drawn], hits) / np.bincount(rest.y[~drawn]))
    assert (np.mean(rates, axis=0) >= 0.9 - 2 * np.std(rates, axis=0) / np.sqrt(100)).all()
    assert np.mean(rates, axis=0).min() < 0.96


@pytest.mark.parametrize("method", ["prior", "cascade"])
def test_ibks_tied_votes_keep_the_promise_under_cross_validation(method):
    """Thresholds once sat just above the final model's ties, and covered as little as 71%."""
    data, hits = wr.read("glass"), []
    ranker = wr.CascadeRanker("IBk", method=method, confidence=0.9, calibration="cv")
    for old, new in KFold(5, shuffle=True, random_state=0).split(data.y):
        fresh = data.take(new)
        lists = ranker.fit(data.take(old)).rank(fresh)
        hits += (lists == fresh.to_arrays()[1][:, None]).any(axis=1).tolist()
    assert np.mean(hits) >= 0.88


def test_a_class_with_no_rows_anywhere_is_not_listed():
    ranker = wr.CascadeRanker(DecisionTreeClassifier(), method="prior", confidence=0.95)
    lists = ranker.set_params(per_class=True).fit("glass").rank("glass")
    assert "tableware" in lists[:, 1:]
    assert "vehic wind non-float" not in lists


def test_ties_go_to_the_heavier_class_and_then_the_first():
    X, y = np.arange(7.0)[:, None], [0, 1, 1, 2, 3, 3, 4]
    for method in ("benchmark", "prior"):
        tree = Watched.of(DecisionTreeClassifier())
        ranker = wr.CascadeRanker(tree, 5, method=method)
        assert ranker.fit(X, y).rank([[6]]).tolist() == [[4, 1, 3, 0, 2]]
        assert ranker.fit(X, y, [1, 1, 1, 5, 1, 1, 1]).rank([[6]]).tolist() == [[4, 2, 1, 3, 0]]
        assert len(tree.models) == 2, "one for each fit"


@pytest.mark.parametrize("method", METHODS)
def test_any_method_is_saved_and_ranks_with_a_confidence(cli, method):
    (X, y), (new, new_y) = blobs(0), blobs(1)
    settings = {"method": method, "confidence": 0.9, "per_class": True, "mode": "static"}
    ranker = wr.CascadeRanker("J48", 2, **settings).fit(X, y)
    ranker.save("m")
    loaded = wr.load("m")
    assert loaded.get_params() == ranker.get_params()
    wr.write(wr.Dataset.from_arrays(new, new_y), "new.arff")
    for twin in (loaded, pickle.loads(pickle.dumps(ranker))):
        twin.save("twin")
        for flags in ([], ["--confidence", 0.8]):
            done = cli("rank", "-l", "twin", "new.arff", "--json", *flags)
            assert done.json["models_trained"] == 0
        assert plain(twin.rank(new)) == plain(ranker.rank(new))
        assert plain(twin.rank(new, confidence=0.8)) == plain(ranker.rank(new, confidence=0.8))


@pytest.mark.parametrize("method", METHODS)
def test_a_static_rankers_pickle_trains_nothing_again(method):
    (X, y), (new, _), bayes = blobs(0), blobs(1), Watched.of(GaussianNB())
    settings = {"method": method, "confidence": 0.9, "per_class": True, "mode": "static"}
    ranker = wr.CascadeRanker(bayes, 2, **settings).fit(X, y)
    trained = len(bayes.models)
    twin = pickle.loads(pickle.dumps(ranker))
    assert plain(twin.rank(new, confidence=0.8)) == plain(ranker.rank(new, confidence=0.8))
    assert len(bayes.models) == trained > 0


def test_deployed_pairwise_is_wekas_own():
    X, y = blobs(0)
    own = wr.CascadeRanker("MultiClassClassifier -M 3 -W J48", 1).fit(X, y).predict_proba(X)
    assert (wr.CascadeRanker("J48", method="pairwise").fit(X, y).predict_proba(X) == own).all()


@pytest.mark.parametrize("calibration", ["holdout", "cv"])
@pytest.mark.parametrize("per_class", [False, True])
@pytest.mark.parametrize("method", ["cascade", "prior"])
def test_another_k_or_confidence_ranks_as_if_trained_with_it(method, per_class, calibration):
    (X, y), (new, _) = blobs(0), blobs(1)
    settings = {"method": method, "per_class": per_class, "calibration": calibration, "folds": 2}

    def fitted(k, confidence):
        return wr.CascadeRanker(GaussianNB(), k, confidence=confidence, **settings).fit(X, y)

    ranker = fitted(3, 0.9)
    before = plain(ranker.rank(new))
    for k, confidence in [(2, 0.8), (4, 0.97)]:
        expected = plain(fitted(k, confidence).rank(new))
        assert plain(ranker.rank(new, k=k, confidence=confidence)) == expected != before
    assert plain(ranker.rank(new)) == before


def test_format_1_takes_another_confidence():
    old = wr.load(Path(__file__).parent / "fixtures" / "version-1.model")
    new = wr.CascadeRanker("NaiveBayes", confidence=0.8, reduce=old.reduce).fit("iris")
    assert plain(old.rank("iris", confidence=0.8)) == plain(new.rank("iris"))
    assert plain(old.rank("iris")) != plain(new.rank("iris"))


@pytest.fixture(scope="module")
def logged_thrice():
    X, y = blobs(0, (40, 40, 40))
    # Each reading differs a little, so only the incident's number shows what belongs together.
    readings = X.repeat(3, axis=0) + np.random.default_rng(0).normal(0, 1e-4, (360, 2))
    frame = pd.DataFrame(readings, columns=["a", "b"])
    return frame.assign(incident=np.arange(120).repeat(3)), y.repeat(3)


@pytest.mark.parametrize("calibration", ["holdout", "cv"])
def test_calibrating_by_group_closes_the_leak(logged_thrice, calibration):
    frame, y = logged_thrice
    new, actual = blobs(1, (200, 200, 200))
    new = pd.DataFrame(new, columns=["a", "b"])
    ranker = wr.CascadeRanker(KNeighborsClassifier(1), confidence=0.9, calibration=calibration)
    assert wr.coverage_scorer()(ranker.fit(frame[["a", "b"]], y), new, actual) < 0.8
    ranker.set_params(group="incident").fit(frame, y)
    assert wr.coverage_scorer()(ranker, new, actual) > 0.88


def test_holding_out_by_a_column_keeps_its_values_together(cli, logged_thrice):
    frame, y = logged_thrice
    frame = frame.assign(incident=frame["incident"] // 7)
    held = {}
    for split in ("time", "group", "fold_column"):
        bayes = Watched.of(GaussianNB())
        settings = {"confidence": 0.9, "calibration": "holdout", split: 3}
        wr.CascadeRanker(bayes, method="prior", **settings).fit(frame, y)
        (model,) = bayes.models
        is_trained = frame["a"].isin(model.X[:, 0])
        is_held = frame["a"].isin(np.vstack(model.asked)[:, 0])
        assert (is_held != is_trained).all()
        held[split] = set(frame["incident"][is_held])
        assert not held[split] & set(frame["incident"][is_trained])

        wr.CascadeRanker(**settings).fit(frame, y).save("m")
        ranker, X = wr.load("m"), frame[["a", "b"]]
        by_hand = wr.CascadeRanker(confidence=0.9)
        by_hand.fit(X[is_trained], y[is_trained], calibration_data=(X[is_held], y[is_held]))
        assert plain(ranker.rank(X)) == plain(by_hand.rank(X))
        assert ranker.get_params()[split] == 3
        assert cli("info", "m", "--json").json["attributes"] == ["a", "b"]
        assert (ranker.rank(frame[["b", "a"]]) == ranker.rank(frame.to_numpy())).all()
    assert held["time"] == set(range(12, 18)) != held["group"]


def test_own_calibration_rows_leave_all_others_to_train_and_count_new_classes(cli):
    train, test = wr.read("segment-challenge").take(range(200)), wr.read("segment-test")
    frame = test.to_frame().astype({"class": object}).iloc[:200, ::-1]
    frame.loc[:4, "class"], frame.loc[5:14, "class"] = "water", None
    ranker = wr.CascadeRanker("NaiveBayes", confidence=0.9)
    with pytest.warns(wr.WekarankWarning, match="water"):
        ranker.fit(train, calibration_data=frame).save("m", data=True)
    loaded, saved = wr.load("m"), cli("info", "m", "--json").json
    assert (saved["rows"], saved["calibration"]["rows"]) == (200, 190)
    with pytest.raises(wr.InputError, match=r"out of reach.* 185 of the 190"):
        loaded.rank(test, k=7, confidence=0.99)


def test_a_reduction_is_fitted_anew_in_each_calibration_fold():
    data, folds = wr.read("wine"), list(KFold(3, shuffle=True, random_state=0).split(range(178)))
    ranker = wr.CascadeRanker(GaussianNB(), reduce="select columns=2 function=jmi")
    expected = [ranker.fit(data.take(a)).predict_proba(data.take(b)) for a, b in folds]
    bayes = Watched.of(GaussianNB())
    ranker.set_params(learner=bayes, confidence=0.9, calibration="cv", folds=folds).fit(data)
    for probabilities in expected:
        assert any(
            answer.shape == probabilities.shape and np.allclose(answer, probabilities, 1e-7, 0)
            for model in bayes.models
            for answer in model.answers
        )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "cascde"}, "Did you mean 'cascade'"),
        ({"per_class": True}, "per_class applies only with confidence"),
        ({"calibration": "cv"}, "calibration applies only with confidence"),
        ({"confidence": 0.9, "calibration": "loo"}, "holdout, cv"),
        ({"confidence": 0.9, "folds": KFold(2)}, "only with calibration='cv'"),
        ({"confidence": 0.999, "calibration": "cv"}, "at least 999 calibration rows"),
        ({"confidence": 0.9, "calibration": "cv", "folds": RepeatedKFold()}, "more than once"),
        ({"confidence": 0.9, "group": "class"}, "is the class"),
        ({"confidence": 0.9, "group": 1, "time": 2}, "only one"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(wr.InputError, match=words):
        wr.CascadeRanker(GaussianNB(), **settings).fit("iris")


def test_what_needs_a_confidence_says_so():
    ranker = wr.CascadeRanker(GaussianNB())
    with pytest.raises(wr.InputError, match="calibration_data applies only"):
        ranker.fit("iris", calibration_data="iris")
    with pytest.raises(wr.InputError, match="trained without confidence"):
        ranker.fit("iris").rank("iris", confidence=0.9)
