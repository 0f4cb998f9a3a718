from dataclasses import replace

import numpy as np
import pytest

import wekarank as wr
from wekarank.bridge.folds import stratified_folds
from wekarank.cascade.reductions import Reducer, parse_reduction

REDUCTIONS = [
    "bireduct epsilon=0.1 iterations=3",
    "select rows=40%",
    "select columns=4 function=jmi",
]


@pytest.mark.parametrize(
    "text",
    [
        "select --rows 10% --per-class",
        "select rows=10.0%, per_class=True",
        "select --per-class --rows=10%",
    ],
)
def test_spellings_have_one_canonical_text(text):
    assert parse_reduction(text).text == "select per-class=true rows=10%"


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
        parse_reduction(text)


@pytest.mark.parametrize("text", REDUCTIONS)
def test_held_out_rows_never_reach_the_reduction(monkeypatch, text):
    data, seen, fit = wr.read("wine"), [], Reducer.fit

    def watched(self, training, seed):
        seen.append(training.values)
        return fit(self, training, seed)

    monkeypatch.setattr(Reducer, "fit", watched)
    result = wr.cross_validate("J48", data, folds=3, reduce=text, rankings=True, jobs=1)
    splits = list(stratified_folds(data, 3, 1))
    assert [rows.tolist() for rows in seen] == [data.values[train].tolist() for train, _ in splits]

    # Nor by any other road: wrecking some of a fold's test rows changes nothing for its others.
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
    result = wr.evaluate("SMO", train, test=test, reduce=REDUCTIONS[0], rankings=True)
    assert (result.rankings == by_hand.rankings).all()
    assert result.training_size == (len(found.rows), len(found.attributes))

    wr.CascadeRanker("SMO", reduce=REDUCTIONS[0]).fit(train).save(tmp_path / "m")
    for rows in (test, found.transform(test), test.to_arrays()[0]):
        assert (wr.load(tmp_path / "m").rank(rows) == by_hand.rankings).all()


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (
            "bireduct --max_speed 3 ranking=COMPACT epsilon=.10",
            "bireduct epsilon=0.1 max-speed=3 ranking=compact",
        ),
        ("select optimizer=Lazy, columns=04", "select columns=4 optimizer=lazy"),
        ("bireduct --runs 3 --local-search", "bireduct local-search=true runs=3"),
        (
            "select --columns 3 --budget 5 --cost Hue=2 --cost 'Ash, \"raw\"=3'",
            'select budget=5.0 columns=3 cost="Ash, \\"raw\\"=3" cost=Hue=2',
        ),
    ],
)
def test_canonical_texts_stay_as_stored_batches_have_them(text, canonical):
    assert parse_reduction(text).text == parse_reduction(canonical).text == canonical


def test_the_newer_settings_reach_the_companions():
    wine = wr.read("wine")
    dear = wr.submodular.reduce_dataset(
        wine, columns="100%", function="jmi", budget=3, costs={"flavanoids": 9, "hue": 2}
    )
    text = "select columns=100% function=jmi budget=3 cost=flavanoids=9 cost=hue=2"
    assert parse_reduction(text).fit(wine, 1)[1] == dear.attributes.tolist()
    assert "flavanoids" not in dear.names
    function = wr.submodular.Function("log-determinant", similarity="cosine", alpha=5)
    text = "select rows=9 function=log-determinant similarity=cosine alpha=5"
    spread = wr.submodular.reduce_dataset(wine, rows=9, function=function)
    assert parse_reduction(text).fit(wine, 1)[0].tolist() == spread.rows.tolist()
    found = wr.bireduct.find_bireduct(wine, particles=2, iterations=1, local_search=True, runs=2)
    text = "bireduct particles=2 iterations=1 local-search runs=2"
    assert parse_reduction(text).fit(wine, 1)[0].tolist() == found.rows.tolist()
