"""One contract for the companions: as estimators, as results, and as pickles."""

import gzip
import pickle
import pickletools
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import wekarank as wr
from wekarank.bireduct import BireductSelector, find_bireduct
from wekarank.irt import EvolvedNetworkClassifier
from wekarank.submodular import Function, SubmodularSampler, SubmodularSelector, reduce_dataset

BIREDUCT = BireductSelector(particles=2, iterations=1)
SELECTOR = SubmodularSelector(2, function="jmi")
SAMPLER = SubmodularSampler("50%")
RESULTS = {
    "bireduct": lambda data: find_bireduct(data, particles=3, iterations=2, runs=2),
    "sfrifs": lambda data: find_bireduct(data, method="sfrifs"),
    "columns": lambda data: reduce_dataset(data, columns=2, function="jmi"),
    "rows": lambda data: reduce_dataset(data, rows=30),
}


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    y = np.repeat(["a", "b", "c"], 20)
    columns = {
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(9, size=60), "D"),
        "<b>colour": np.where(random.random(60) < 0.05, None, np.where(y == "a", "red", "blue")),
        "noise": random.normal(size=60),
        "size": np.where(np.arange(60) == 7, np.nan, 9 * (y == "b") + random.random(60)),
        "kind": y,
    }
    return pd.DataFrame(columns, index=range(100, 160))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        SubmodularSelector(),
        SubmodularSelector("50%", function=Function("facility-location", similarity="cosine")),
        SubmodularSelector(1, function="jmi"),
        SubmodularSelector(1, function="two-phase"),
        SubmodularSampler("100%"),
        BIREDUCT,
    ],
    ids=repr,
)
def test_scikit_learns_contract(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("selector", [SELECTOR, BIREDUCT], ids=repr)
def test_selectors_take_text_dates_and_missing_values(selector, frame):
    X, y = frame.drop(columns="kind"), frame["kind"].mask(frame.index == 101)
    fitted = clone(selector).fit(X, y)
    assert fitted.transform(X).equals(X[["<b>colour", "size"]])
    assert fitted.get_feature_names_out().tolist() == ["<b>colour", "size"]


@pytest.mark.parametrize("sampler", [SAMPLER, BIREDUCT], ids=repr)
def test_resampling_keeps_rows_and_classes_together(sampler, frame):
    X, y = frame.drop(columns="kind"), frame["kind"].mask(frame.index == 100, "c")
    fitted = clone(sampler)
    kept_X, kept_y = fitted.fit_resample(X, y)
    assert len(kept_X) < 60
    assert kept_X.equals(X.iloc[fitted.sample_indices_][kept_X.columns])
    assert kept_y.equals(y[kept_X.index])
    numbers = sparse.coo_matrix(X[["noise", "size"]].fillna(0))
    kept_X, kept_y = fitted.fit_resample(numbers, y.tolist())
    assert sparse.issparse(kept_X)
    assert kept_X.shape[0] == len(fitted.sample_indices_)
    assert kept_y == y.iloc[fitted.sample_indices_].tolist()


def test_no_random_state_draws_another_seed_at_each_fit():
    X, _ = wr.read("wine").to_arrays()
    sampler = SubmodularSampler(9, optimizer="stochastic", random_state=None)
    assert len({tuple(sampler.fit(X).indices_) for _ in range(4)}) > 1


def test_estimators_choose_what_the_functions_choose():
    wine = wr.read("wine")
    X, y = wine.to_arrays()
    rows = reduce_dataset(wine, rows="10%", function="herding", per_class=True).rows
    assert SubmodularSampler().fit(X, y).sample_indices_.tolist() == rows.tolist()
    found = find_bireduct(wine, ranking="balanced", local_search=True, particles=2, iterations=1)
    kept_X, _ = clone(BIREDUCT).fit_resample(X, y)
    assert kept_X.tolist() == found.reduced.to_arrays()[0].tolist()


def test_the_selector_without_classes_works_after_standard_scaling():
    selector = SubmodularSelector(4).fit(
        StandardScaler().fit_transform(wr.read("wine").to_arrays()[0])
    )
    scaled = reduce_dataset("wine", columns=4, function="feature-based")
    assert selector.indices_.tolist() == scaled.selection.indices.tolist()


@pytest.mark.parametrize("reduce", RESULTS.values(), ids=RESULTS)
def test_results_share_their_names_and_show_themselves(reduce, frame):
    result = reduce(frame)
    assert result.original.n_rows == 60
    assert result.reduced.n_rows == len(result.rows) == 60 - len(result.dropped_rows)
    features = list(result.reduced.names[:-1])
    shuffled = frame[frame.columns[::-1]]
    assert result.transform(shuffled).equals(frame[[*features, "kind"]])
    assert result.transform(frame[features]).equals(frame[features])
    assert result.transform(result.original).names == result.reduced.names
    for shown in (result, getattr(result, "selection", result)):
        assert len(repr(shown)) < 160
        assert "<table" in shown._repr_html_()
        assert "<b>colour" not in shown._repr_html_()
        assert len(shown.to_frame()) in (2, 4, 30)
        assert shown.plot(Figure().subplots()).has_data()


def shown_state(it):
    return {name: repr(value) for name, value in vars(it).items()}


def our_names_in(pickled):
    """Protocol 2 spells out each class and function that a pickle needs."""
    names = (name for code, name, _ in pickletools.genops(pickled) if code.name == "GLOBAL")
    return {name for name in names if name.startswith("wekarank")}


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        BireductSelector(particles=2, iterations=1, runs=2),
        SubmodularSelector(2, function=Function("graph-cut", alpha=2)),
        SubmodularSampler(
            9, function={Function("facility-location", neighbors=5): 1, "herding": 2}
        ),
        EvolvedNetworkClassifier(hidden=(3,), max_generations=3),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_pickle_names_nothing_of_ours_but_restore(estimator, is_fitted, frame):
    X, y = frame.drop(columns="kind"), frame["kind"]
    estimator = clone(estimator).fit(X, y) if is_fitted else estimator
    pickled = pickle.dumps(estimator, protocol=2)
    assert our_names_in(pickled) == {"wekarank.support.pickling restore"}
    restored = pickle.loads(pickled)
    assert type(restored) is type(estimator)
    assert shown_state(restored) == shown_state(estimator)


def test_a_pickled_classifier_gives_the_same_probabilities(frame):
    X, y = frame.drop(columns="kind"), frame["kind"]
    fitted = EvolvedNetworkClassifier(max_generations=3).fit(X, y)
    restored = pickle.loads(pickle.dumps(fitted))
    assert (restored.predict_proba(X) == fitted.predict_proba(X)).all()
    assert restored.network_.training == fitted.network_.training


@pytest.mark.parametrize("reduce", RESULTS.values(), ids=RESULTS)
def test_a_pickled_result_is_whole(reduce):
    found = reduce("wine")
    pickled = pickle.dumps(found, protocol=2)
    assert our_names_in(pickled) == {"wekarank.support.pickling restore"}
    restored = pickle.loads(pickled)
    assert restored.original.fingerprint == found.original.fingerprint
    assert restored.original.source == found.original.source is not None
    assert restored.reduced.fingerprint == found.reduced.fingerprint
    assert shown_state(restored) == shown_state(found)
    assert restored._repr_html_() == found._repr_html_()


def test_the_first_releases_pickles_still_work():
    pytest.importorskip("numpy._core", reason="numpy 1.26.0 cannot read the pickles of numpy 2")
    fixture = Path(__file__).parent / "submodular" / "fixtures" / "release-1.pickle"
    with warnings.catch_warnings(action="ignore"):  # scikit-learn may be of another version
        old = pickle.loads(fixture.read_bytes())
    iris = wr.read("iris")
    X, y = iris.to_arrays()
    for name, picks in (("plain", [3, 1]), ("settings", [1, 2])):
        assert old[name].indices_.tolist() == clone(old[name]).fit(X, y).indices_.tolist() == picks
    assert old["plain"].transform(X).tolist() == X[:, [1, 3]].tolist()
    for name in ("columns", "bireduct"):
        assert old[name].transform(iris).names == ("sepalwidth", "petalwidth", "class")
    for name in ("columns", "rows", "bireduct"):
        assert "iris" in old[name]._repr_html_()


def test_the_second_releases_results_still_work():
    """Each is stored with the HTML and the frame that it gave then."""
    pytest.importorskip("numpy._core", reason="numpy 1.26.0 cannot read the pickles of numpy 2")
    fixture = Path(__file__).parent / "stored" / "fixtures" / "results-0.2.0.pickle.gz"
    with warnings.catch_warnings(action="ignore"):
        old = pickle.loads(gzip.decompress(fixture.read_bytes()))

    def content(html):
        """Without the style sheet and the kind of minus sign, which are the renderer's."""
        return html.split("</style>")[1].replace("−", "-")

    for result, html, csv in old.values():
        for each in (result, pickle.loads(pickle.dumps(result))):
            assert content(each._repr_html_()) == content(html)
            assert each.to_frame().to_csv(float_format="%.6g") == csv
    texts = pd.DataFrame({"text": ["oil", "corn rice"]})
    assert old["words"][0].transform(texts)["text:corn"].tolist() == pytest.approx([0, 0.5**0.5])


def test_a_frames_texts_become_the_kept_words():
    texts = pd.DataFrame({"text": ["corn a", "corn rice", "oil", "oil rice"], "kind": list("aabb")})
    data = wr.Dataset.from_frame(texts, types={"text": "string"})
    cut = reduce_dataset(data, columns=1, function="jmi").transform(texts[["text"]][::-2])
    assert cut["text:corn"].to_dict() == {3: 0, 1: pytest.approx(0.5**0.5)}
    assert list(cut) == ["text:corn"]
