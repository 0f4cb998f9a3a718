from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import wekarank as wr
from tests.evaluation.weka_folds import wekas_folds
from tests.learners import Watched

BIREDUCT = "bireduct epsilon=0.1 iterations=3"
BY_HAND = {
    BIREDUCT: lambda data: wr.bireduct.find_bireduct(data, epsilon=0.1, iterations=3),
    "select rows=40%": lambda data: wr.submodular.reduce_dataset(data, rows="40%"),
    "select columns=4 function=jmi": lambda data: wr.submodular.reduce_dataset(
        data, columns=4, function="jmi"
    ),
}


def canonical_text(text):
    frame = wr.read("iris").to_frame()[::2]
    frame = frame.rename(columns={"sepallength": "Hue", "sepalwidth": 'Ash, "raw"'})
    result = wr.evaluate(DummyClassifier(), frame[::2], 1, test=frame[1::2], reduce=text)
    return result.to_dict()["settings"]["reduce"]


def features_kept(data, found):
    columns = sorted({*found.attributes.tolist()} - {data.class_index})
    return data.values[found.rows][:, columns].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "select --rows 10% --per-class",
        "select rows=10.0%, per_class=True",
        "select --per-class --rows=10%",
    ],
)
def test_spellings_have_one_canonical_text(text):
    assert canonical_text(text) == "select per-class=true rows=10%"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "needs a method"),
        ("pca", "bireduct, select"),
        ("select", "either rows or columns"),
        ("bireduct epsilom=1", "Did you mean 'epsilon'"),
        ("bireduct epsilon=lots", "cannot read"),
    ],
)
def test_bad_texts_are_named(text, words):
    with pytest.raises(wr.InputError, match=words):
        canonical_text(text)


@pytest.mark.parametrize("text", BY_HAND)
def test_held_out_rows_never_reach_the_reduction(text):
    data, learner = wr.read("wine"), Watched.of(DummyClassifier())
    wr.cross_validate(learner, data, 1, folds=3, reduce=text)
    splits = wekas_folds(data, 3)
    parts = [data.take(train) for train, _ in splits]
    expected = [features_kept(part, BY_HAND[text](part)) for part in parts]
    assert sorted(model.X.tolist() for model in learner.models) == sorted(expected)

    # Nor by any other road: wrecking some of a fold's test rows changes nothing for its others.
    result = wr.cross_validate("J48", data, folds=3, reduce=text, rankings=True, jobs=1)
    wrecked, others = np.array_split(splits[0][1], 2)
    values = np.array(data.values)
    values[wrecked, :-1] = np.random.default_rng(0).normal(0, 1e4, (len(wrecked), 13))
    again = wr.cross_validate(
        "J48", replace(data, values=values), folds=3, reduce=text, rankings=True
    )
    assert (again.probabilities[others] == result.probabilities[others]).all()
    assert (again.rankings[others] == result.rankings[others]).all()


def test_a_reduction_equals_reducing_by_hand_and_is_saved(tmp_path):
    data = wr.read("wine")
    train, test = data.take(range(0, 178, 2)), data.take(range(1, 178, 2))
    found = wr.bireduct.find_bireduct(train, epsilon=0.1, iterations=3)
    by_hand = wr.evaluate("SMO", found.reduced, test=test, rankings=True)
    result = wr.evaluate("SMO", train, test=test, reduce=BIREDUCT, rankings=True)
    assert (result.rankings == by_hand.rankings).all()
    assert result.training_size == (len(found.rows), len(found.attributes))

    wr.CascadeRanker("SMO", reduce=BIREDUCT).fit(train).save(tmp_path / "m")
    for rows in (test, found.transform(test), test.to_arrays()[0]):
        assert (wr.load(tmp_path / "m").rank(rows) == by_hand.rankings).all()


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (
            "bireduct --max_speed 3 ranking=COMPACT epsilon=.10",
            "bireduct epsilon=0.1 max-speed=3 ranking=compact",
        ),
        ("select optimizer=Naive, columns=04", "select columns=4 optimizer=naive"),
        (
            "select rows=9 --no-per-class",
            "select per-class=false rows=9",
        ),
        (
            "bireduct --runs 3 --no-local-search",
            "bireduct local-search=false runs=3",
        ),
        (
            "select --columns 3 --budget 5 --cost Hue=2 --cost 'Ash, \"raw\"=3'",
            'select budget=5.0 columns=3 cost="Ash, \\"raw\\"=3" cost=Hue=2',
        ),
    ],
)
def test_canonical_texts_stay_as_stored_batches_have_them(text, canonical):
    assert canonical_text(text) == canonical_text(canonical) == canonical


def test_the_newer_settings_reach_the_companions():
    def trained_on(text):
        learner = Watched.of(DummyClassifier())
        wr.CascadeRanker(learner, 1, reduce=text).fit(wine)
        return learner.models[0].X.tolist()

    wine = wr.read("wine")
    dear = wr.submodular.reduce_dataset(
        wine, columns="100%", function="jmi", budget=3, costs={"flavanoids": 9, "hue": 2}
    )
    text = "select columns=100% function=jmi budget=3 cost=flavanoids=9 cost=hue=2"
    assert trained_on(text) == features_kept(wine, dear)
    assert "flavanoids" not in dear.names
    function = wr.submodular.Function("log-determinant", similarity="cosine", alpha=5)
    text = "select rows=9 function=log-determinant similarity=cosine alpha=5"
    spread = wr.submodular.reduce_dataset(wine, rows=9, function=function)
    assert trained_on(text) == features_kept(wine, spread)
    found = wr.bireduct.find_bireduct(wine, particles=2, iterations=1, local_search=True, runs=2)
    text = "bireduct particles=2 iterations=1 local-search runs=2"
    assert trained_on(text) == features_kept(wine, found)
