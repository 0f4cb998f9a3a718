from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tests.helpers import shared_file
from wekarank import Attribute, Dataset, InputError, WekarankWarning, read
from wekarank.irt import Settings, evolve, run_trials
from wekarank.support.errors import WekarankNote

BRIEF = Settings(max_generations=15, refine=0)


@pytest.fixture(scope="module")
def iris():
    return read("iris")


def huge(data, form=np.array):
    values = data.values.copy()
    values[2, 1] = -1e300
    return replace(data, values=form(values))


@pytest.mark.parametrize("population", [20, 30, 50])
def test_banknote(population):
    data = read(shared_file("data/reference-only/banknote.arff"))
    trials = run_trials(data, Settings(population=population, refine=0))
    assert trials.best.network.n_parameters == 69
    assert trials.accuracy >= 98.5
    assert trials.fitness >= 97


def test_three_classes():
    trials = run_trials("iris")
    assert trials.best.network.widths == (4, 4, 8, 3)
    assert trials.accuracy >= 92


def test_nominal_attributes_missing_values_and_an_unused_class():
    random = np.random.default_rng(1)
    colour = random.integers(3, size=200)
    size = np.where(random.random(200) < 0.2, np.nan, random.normal(size=200))
    attributes = (
        Attribute.nominal("answer", ["unused", "no", "yes"]),
        Attribute.nominal("colour", ["red", "green", "blue"]),
        Attribute("size"),
        Attribute("constant"),
    )
    values = np.column_stack([1 + (colour == 1), colour, size, np.full(200, 7)])
    data = Dataset(values, attributes, class_index=0)
    network = evolve(data).network
    assert network.widths == (5, 5, 10, 1)
    assert network.training.stop_reason == "perfect"
    assert network.predict(data).tolist() == ["yes" if c == 1 else "no" for c in colour]
    assert (network.predict_proba(data)[:, 0] == 0).all()


def test_sparse_rows_and_other_units_give_the_same_network(iris):
    expected = evolve(iris, BRIEF).network.weights
    for values in (sparse.csr_array(iris.values), iris.values * [1000, 1, 0.01, 1, 1]):
        assert (evolve(replace(iris, values=values), BRIEF).network.weights == expected).all()


def test_rows_without_a_class_are_left_out(iris):
    padded = Dataset(np.vstack([[99, 99, 99, 99, np.nan], iris.values]), iris.attributes, 4)
    with pytest.warns(WekarankNote, match="left out 1 training row"):
        network = evolve(padded, BRIEF).network
    assert (network.weights == evolve(iris, BRIEF).network.weights).all()


def test_weights_are_not_dropped_silently(iris):
    with pytest.warns(WekarankWarning, match="weights"):
        evolve(replace(iris, weights=np.full(150, 2.0)), BRIEF)


def test_each_run_learns_from_its_training_rows_alone(iris):
    # A label for each row shows in the coder's means which rows it saw.
    names = Attribute.nominal("id", map(str, range(150)))
    data = Dataset(np.c_[np.arange(150), iris.values], (names, *iris.attributes), 5)
    settings = replace(BRIEF, hidden=(4,))
    for seed, run in enumerate(run_trials(data, settings, runs=2, seed=7).runs, 7):
        seen = run.network.coder.means[:150] > 0
        training, test = data.take(seen), data.take(~seen)
        assert (training.class_counts.tolist(), run.test_rows) == ([35, 35, 35], 45)
        assert run.network.coder.means[150:] == pytest.approx(training.values[:, 1:5].mean(axis=0))
        alone = evolve(training, settings, seed=seed).network
        assert run.accuracy == pytest.approx(100 * np.mean(alone.predict_indices(test) == test.y))


def test_the_best_run_is_chosen_without_looking_at_the_test(iris):
    shifted = iris.values.copy()
    shifted[:, 4] = (shifted[:, 4] + 1) % 3
    trials = run_trials(iris, Settings(max_generations=3), test=replace(iris, values=shifted))
    assert trials.best.network.training.accuracy == max(
        run.network.training.accuracy for run in trials.runs
    )
    assert trials.best.accuracy < max(run.accuracy for run in trials.runs)


@pytest.mark.parametrize("refine", [0, 10])
def test_progress_rises_to_the_end(iris, refine):
    seen = []
    settings = replace(BRIEF, refine=refine)
    run_trials(iris, settings, runs=2, progress=lambda done, total: seen.append(done / total))
    assert seen == sorted(seen)
    assert seen[0] < 0.1
    assert seen[-1] == 1


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda iris: evolve(iris.take(range(50))), "only one class"),
        (lambda iris: evolve(iris.select([4])), "no attribute to learn from"),
        (lambda iris: evolve(iris.with_class(1)), "must be nominal"),
        (lambda iris: evolve(iris.values), "Use EvolvedNetworkClassifier"),
        (lambda iris: evolve(iris, Settings(hidden=(10**6, 10**6))), "limit of 50,000,000 genes"),
        (lambda iris: evolve(huge(iris)), "row 3 has -1e.300 for 'sepalwidth'"),
        (lambda iris: evolve(iris, BRIEF).network.predict(huge(iris, sparse.csr_array)), "row 3"),
        (lambda iris: evolve(iris, {"population": 20}), "given as Settings"),
        (lambda iris: run_trials(iris, test="wine"), "sepallength"),
        (lambda iris: evolve(iris, seed=-1), "seed"),
        (lambda iris: run_trials(iris, runs=0), "runs"),
        (lambda iris: run_trials(iris, split_percentage=100), "below 100"),
        (lambda iris: run_trials(iris, split_percentage=60, test=iris), "does nothing"),
        (lambda iris: run_trials(iris.take([0, 50, 100])), "none of the 3 rows"),
        (lambda iris: run_trials(iris, test=iris.select(range(4))), "no test row has a class"),
    ],
)
def test_refusals(iris, attempt, message):
    with pytest.raises(InputError, match=message):
        attempt(iris)


def test_a_run_shows_its_test_accuracy_and_a_network_its_shape():
    run = run_trials("iris", Settings(max_generations=2), runs=1).best
    assert f"{run.accuracy:.2f}% of 45 rows" in run._repr_html_()
    assert "4-4-8-3, 87 parameters" in run.network._repr_html_()
