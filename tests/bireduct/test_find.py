import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.bireduct.brute_force import BruteForce
from tests.bireduct.tables import (
    KINDS,
    SIMILARITIES,
    WORKED_EXAMPLE,
    Engine,
    numeric_table,
    simulated,
    tables,
)
from tests.helpers import run_python, shared_file
from wekarank import Attribute, Dataset, InputError, WekarankWarning, read
from wekarank.bireduct import _conflicts, _methods, find_bireduct, find_bireducts

pytestmark = pytest.mark.filterwarnings("ignore:no attribute was kept")

METHODS = ("psobr", "hsfsbr", "sfrifs")
# Rescaling a column with a large offset rounds its gaps, which is a change in the data.
RESCALABLE = [kind for kind in KINDS if kind != "offset"]
similarities = st.sampled_from(SIMILARITIES)


def quick(data, method="psobr", progress=None, **settings):
    short = {} if method == "sfrifs" else {"particles": 4, "iterations": 3}
    return next(find_bireducts(data, [{"method": method, **short, **settings}], progress=progress))


def kept(result):
    return result.attributes.tolist(), result.rows.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_the_worked_example(method):
    result = find_bireduct(WORKED_EXAMPLE, method=method, similarity="sim1")
    assert result.names == ("p", "q")
    assert (result.rows + 1).tolist() == [1, 3, 4, 5, 6]
    assert (result.dropped_rows + 1).tolist() == [2]
    assert result.history[-1:] == (() if method == "sfrifs" else (pytest.approx((23 / 30, 2, 5)),))


@pytest.mark.parametrize(
    ("name", "first_three", "greedy", "fewest"),
    [
        ("wine", (157, 148), (5, 177), 3),
        ("sonar", (1595, 117), (6, 208), 4),
        ("heart-c", (1631, 231), (7, 301), 3),
        ("glass", (2290, 133), (8, 214), 5),
        ("ionosphere", (9914, 273), (7, 350), 3),
    ],
)
def test_reference_figures(name, first_three, greedy, fewest):
    bundled = name in ("wine", "glass")
    data = read(name if bundled else shared_file(f"data/reference-only/{name}.arff"))
    engine = Engine(data, "sim3")
    assert (engine.conflicts(range(3)).sum() // 2, len(engine.cover(range(3)))) == first_three
    assert tuple(map(len, kept(find_bireduct(data, method="sfrifs")))) == greedy
    assert any(len(find_bireduct(data, seed=seed).attributes) <= fewest for seed in range(1, 11))


@pytest.mark.parametrize("method", ["psobr", "hsfsbr"])
@given(tables(), similarities, st.integers(0, 99), st.sampled_from(["fitness", "compact"]))
def test_a_search_gives_a_bireduct_with_enough_rows(method, data, similarity, percent, ranking):
    result = quick(data, method, similarity=similarity, epsilon=percent / 100, ranking=ranking)
    assert BruteForce(data, similarity).is_bireduct(*kept(result))
    assert 100 * len(result.rows) >= (100 - percent) * data.n_rows


@given(tables(50), similarities)
def test_sfrifs_equals_its_definition_and_gives_a_bireduct(data, similarity):
    plain = BruteForce(data, similarity)
    result = kept(quick(data, "sfrifs", similarity=similarity))
    assert result == plain.sfrifs()
    assert plain.is_bireduct(*result)


def test_the_checker_refuses_what_is_no_bireduct():
    plain = BruteForce(WORKED_EXAMPLE, "sim1")
    assert plain.is_bireduct([0, 1], [0, 2, 3, 4, 5])
    assert not plain.is_bireduct([0, 1], range(6))
    assert not plain.is_bireduct([0, 1], [2, 3, 4, 5])
    assert not plain.is_bireduct([0, 2], [3, 4, 5])


@pytest.mark.parametrize("method", METHODS)
@given(tables(kinds=RESCALABLE), similarities, st.sampled_from([1e-7, 0.3, -2.54, 1e9]))
def test_rescaling_numeric_columns_changes_nothing(method, data, similarity, factor):
    factors = [1 if attribute.has_labels else factor for attribute in data.attributes]
    rescaled = replace(data, values=data.values * factors)
    expected = kept(quick(data, method, similarity=similarity))
    assert kept(quick(rescaled, method, similarity=similarity)) == expected


@pytest.mark.parametrize("method", METHODS)
def test_equal_seeds_give_equal_results_whatever_the_block_size(method, monkeypatch):
    data = simulated(150, KINDS + KINDS[:4], missing=0.05)
    first = quick(data, method, seed=7)
    monkeypatch.setattr(_conflicts, "TILE_PAIRS", 700)
    monkeypatch.setattr(_conflicts, "_TILE_WIDTH", 40)
    monkeypatch.setattr(_methods, "_LIST_VALUES", 50)
    again = find_bireduct(data, **first.settings)
    assert (kept(again), again.history) == (kept(first), first.history)


def test_another_seed_searches_elsewhere():
    data = read("wine")
    assert len({quick(data, seed=seed).history for seed in range(4)}) == 4


def test_runs_that_share_their_work_equal_separate_runs():
    data = read("wine")
    pairs = [("sim1", 0.1), ("sim3", 0.1), ("sim1", 0.3)]
    every = [{"similarity": s, "epsilon": e, "particles": 4, "iterations": 3} for s, e in pairs]
    for settings, shared in zip(every, find_bireducts(data, every), strict=True):
        assert kept(shared) == kept(find_bireduct(data, **settings))


def test_the_compact_ranking_finds_wines_smallest_subset_where_the_papers_does_not():
    data = read("wine")
    plain = BruteForce(data, "sim3")
    assert max(len(plain.cover([feature])) for feature in range(13)) < 143
    compact, paper = find_bireduct(data), find_bireduct(data, ranking="fitness", local_search=False)
    assert len(compact.attributes) == 2 < len(paper.attributes)
    assert len(plain.cover(compact.attributes)) == len(compact.rows) >= 143


def test_rows_without_a_class_are_left_out_and_set_no_scale():
    extra = [[500, -80, 1, np.nan]]
    data = replace(WORKED_EXAMPLE, values=np.r_[extra, WORKED_EXAMPLE.values], weights=np.ones(7))
    result = find_bireduct(data, similarity="sim1")
    assert kept(result) == ([0, 1], [1, 3, 4, 5, 6])
    assert result.dropped_rows.tolist() == [2]


def test_indices_are_the_inputs_when_the_class_is_not_last():
    data = replace(WORKED_EXAMPLE.select([2, 0, 3, 1]), weights=np.arange(6.0))
    result = find_bireduct(data, similarity="sim1")
    assert result.attributes.tolist() == [1, 3]
    assert (result.reduced.names, result.reduced.class_index) == (("p", "class", "q"), 1)
    assert result.reduced.weights.tolist() == [0, 2, 3, 4, 5]


def test_sparse_data_and_dates_reduce_as_plain_numbers_do():
    data = simulated(60, ["few", "binary", "offset", "real"], missing=0.1)
    dated = (*data.attributes[:2], Attribute("when", "date"), *data.attributes[3:])
    result = quick(replace(data, values=sparse.csr_array(data.values), attributes=dated))
    assert kept(result) == kept(quick(data))
    assert result.reduced.is_sparse


def test_transform_keeps_every_new_row_and_matches_by_name():
    result = find_bireduct(WORKED_EXAMPLE, similarity="sim1")
    new = Dataset(np.array([[7.0, 8], [5, 6]]), (Attribute("q"), Attribute("p")))
    transformed = result.transform(new)
    assert transformed.attributes == result.reduced.attributes
    np.testing.assert_array_equal(transformed.values, [[8, 7, np.nan], [6, 5, np.nan]])
    with pytest.raises(InputError, match="'p'"):
        result.transform(new.select([0]))


def test_losing_all_attributes_warns_and_a_lost_class_is_reported():
    data = numeric_table(np.arange(10)[:, None], [0] * 9 + [1])
    with pytest.warns(WekarankWarning) as caught:
        result = find_bireduct(data, ranking="compact")
    assert kept(result) == ([], list(range(9)))
    assert [str(warning.message).split(".")[0] for warning in caught] == [
        "no attribute was kept, so classifiers will predict the largest class",
    ]
    assert "Classes lost" in result._repr_html_()
    assert result.transform(data).values.shape == (10, 1)
    with warnings.catch_warnings(action="error"):
        find_bireduct(data, ranking="compact", epsilon=0)
        find_bireduct(data)


@pytest.mark.parametrize("method", ["psobr", "hsfsbr"])
@given(tables(), similarities, st.integers(0, 99))
def test_by_default_no_class_loses_most_of_its_rows(method, data, similarity, percent):
    result = quick(data, method, similarity=similarity, epsilon=percent / 100)
    assert BruteForce(data, similarity).is_bireduct(*kept(result))
    assert 100 * len(result.rows) >= (100 - percent) * data.n_rows
    assert (100 * result.reduced.class_counts >= min(50, 100 - percent) * data.class_counts).all()


def test_a_rare_class_keeps_the_attributes_that_find_it():
    y = (np.arange(400) < 40).astype(int)
    values = np.random.default_rng(0).normal(size=(400, 8))
    values[:, :2] += 2.5 * y[:, None]
    result = find_bireduct(numeric_table(values, y))
    assert result.attributes.tolist() == [0, 1]
    assert result.reduced.class_counts[1] >= 20


def test_keeping_an_identifier_is_refused():
    data = numeric_table(np.c_[np.arange(20), np.arange(20) % 3], np.arange(20) % 2)
    names = Attribute.nominal("id", map(str, range(20)))
    with pytest.raises(InputError, match="'id' would be kept for having another label"):
        find_bireduct(replace(data, attributes=(names, *data.attributes[1:])))


def test_sfrifs_refuses_epsilon():
    with pytest.raises(InputError, match="epsilon would do nothing"):
        find_bireduct(WORKED_EXAMPLE, method="sfrifs", epsilon=0.5)
    result = find_bireduct(WORKED_EXAMPLE, method="sfrifs")
    assert result.settings == {"method": "sfrifs", "similarity": "sim3"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *[({"epsilon": bad}, "at least 0 and below 1") for bad in (-0.1, 1, np.nan, "0.2", False)],
        ({"method": "pso"}, "Did you mean 'psobr'"),
        ({"similarity": 3}, "one of sim1, sim2, sim3"),
        ({"ranking": "small"}, "one of fitness, compact"),
        ({"particles": 0}, "particles must be a whole number"),
        ({"iterations": 2.5}, "iterations must be a whole number"),
        ({"max_speed": 4}, "from 1 to 3"),
        ({"seed": -1}, "seed must be"),
        ({"method": "hsfsbr", "max_speed": 1}, "would do nothing"),
        ({"method": "sfrifs", "ranking": "compact"}, "would do nothing"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        find_bireduct(WORKED_EXAMPLE, **settings)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (WORKED_EXAMPLE.with_class("p"), "'p' is numeric"),
        (WORKED_EXAMPLE.with_class(None), "no attribute is set as the class"),
        (WORKED_EXAMPLE.take([0, 1]), "only one class"),
        (WORKED_EXAMPLE.select([3]), "no attribute to reduce"),
        (np.zeros((2, 2)), "must be a Dataset"),
    ],
)
def test_unusable_data_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        find_bireduct(data)


def test_data_past_the_limits_is_refused():
    with pytest.raises(InputError, match="100,001 rows is over the limit"):
        find_bireduct(numeric_table(np.zeros((100_001, 1)), np.arange(100_001) % 2))
    attributes = (*(Attribute(f"x{j}") for j in range(600)), Attribute.nominal("class", "ab"))
    values = sparse.csr_array(([1.0], ([0], [600])), shape=(90_000, 601))
    with pytest.raises(InputError, match="limit of 50,000,000 values"):
        find_bireduct(Dataset(values, attributes, 600))


@pytest.mark.parametrize("method", METHODS)
def test_progress_rises_to_the_total_and_can_cancel(method):
    calls = []
    quick(read("wine"), method, progress=lambda done, total: calls.append((done, total)))
    assert [done for done, _ in calls] == sorted(done for done, _ in calls)
    assert [done == total for done, total in calls] == [False] * (len(calls) - 1) + [True]

    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quick(read("wine"), method, progress=cancel)


def test_many_settings_take_equal_shares_of_the_progress():
    shares = []
    every = [{"particles": 2, "iterations": 1, "seed": seed} for seed in range(4)]
    found = find_bireducts("wine", every, progress=lambda done, total: shares.append(done / total))
    assert [shares[-1] for _ in found] == [0.25, 0.5, 0.75, 1]


def test_reducing_loads_neither_java_nor_heavy_libraries():
    script = (
        "import sys; from wekarank.cli.main import main; main(['bireduct', 'iris']);"
        "print('Loaded:', {'jpype', 'weka', 'scipy', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert run_python("-c", script).out.endswith("Loaded: set()\n")
