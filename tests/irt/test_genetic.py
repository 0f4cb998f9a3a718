"""The layers and the genetic algorithm, against the same written out plainly."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import softmax

from tests.irt.definitions import evolved, outputs, standardised
from wekarank import Dataset, InputError
from wekarank.irt import Settings, _layers, evolve


def noisy(n_inputs=3, n_classes=2):
    """Rows, their classes, which lean on the first column, and both as a data set."""
    random = np.random.default_rng(0)
    X = random.normal(size=(300, n_inputs))
    y = np.argsort(np.argsort(X[:, 0] + random.normal(size=300))) * n_classes // 300
    return standardised(X), y, Dataset.from_arrays(X, y)


def evolve_noisy(seed=1, **settings):
    return evolve(noisy()[2], Settings(**settings, refine=0), seed=seed)


def first_network(data, hidden=None):
    return evolve(data, Settings(hidden=hidden, max_generations=1, refine=0)).network


def test_four_inputs_give_the_papers_69_parameters():
    network = first_network(noisy(4, 2)[2])
    assert (network.widths, network.n_parameters) == ((4, 4, 8, 1), 69)
    assert first_network(noisy(4, 3)[2], hidden=(5,)).widths == (4, 5, 3)


@pytest.mark.parametrize("widths", [(4, 4, 8, 1), (3, 2, 5), (2, 3)])
def test_every_generation_follows_the_definition_in_any_block_size(widths, monkeypatch):
    monkeypatch.setattr(_layers, "_BLOCK_CELLS", 2000)
    rows, y, data = noisy(widths[0], max(2, widths[-1]))
    weights, history = evolved(widths, rows, y, population=12, generations=25, seed=4)
    found = evolve(
        data, Settings(population=12, hidden=widths[1:-1], max_generations=25, refine=0), seed=4
    )
    assert np.array(found.history) == pytest.approx(np.array(history))
    assert found.network.weights == pytest.approx(weights)
    shares = softmax(outputs(widths, weights, rows), axis=1)
    assert found.network.predict_proba(data) == pytest.approx(shares)


@pytest.mark.parametrize(
    ("n_classes", "weights", "expected"),
    [(2, [0, 0], 0), (2, [0, 1e-9], 1), (3, [0, 0, 0, 1, 2, 2], 1)],
)
def test_tied_outputs_give_the_first_class(n_classes, weights, expected):
    data = noisy(1, n_classes)[2]
    network = replace(first_network(data, hidden=()), weights=np.array(weights, dtype=float))
    assert set(network.predict_indices(data)) == {expected}


def test_adaptive_mutation_follows_the_difficulty():
    history = evolve_noisy().history
    level, rises = 0.2, 0
    assert history[0].mutation_chance == level
    for before, now in pairwise(history):
        rose = now.difficulty > before.difficulty + 1e-12
        level = min(0.2, level + 0.005) if rose else level * 0.95
        rises += rose
        assert (now.mutation_chance, now.mutation_deviation) == pytest.approx((level, level))
    assert 0 < rises < len(history) - 1


def test_the_baselines_ignore_the_difficulty():
    decaying = evolve_noisy(mutation="decay").history
    chances = np.maximum(0.01, 0.2 * 0.95 ** np.arange(len(decaying)))
    assert [generation.mutation_chance for generation in decaying] == pytest.approx(chances)
    assert decaying[-1][-2:] == (0.01, 0.02)
    fixed = evolve_noisy(mutation="fixed", max_generations=20).history
    assert {generation[-2:] for generation in fixed} == {(0.1, 0.1)}


def test_the_champion_is_returned_after_exactly_its_patience():
    evolution = evolve_noisy(patience=15)
    accuracies = [generation.accuracy for generation in evolution.history]
    assert evolution.network.training.stop_reason == "stagnation"
    assert accuracies == sorted(accuracies)
    assert accuracies[-17] < accuracies[-16] == accuracies[-1]
    rows, y, _ = noisy()
    right = outputs(evolution.network.widths, evolution.network.weights, rows).argmax(axis=1) == y
    assert 100 * np.mean(right) == pytest.approx(accuracies[-1])


def test_stops_at_the_generation_limit():
    evolution = evolve_noisy(max_generations=7)
    assert (evolution.network.training.stop_reason, len(evolution.history)) == (
        "max_generations",
        7,
    )


def test_accuracy_fitness_evolves_the_same_network_and_another_seed_does_not():
    rasch, accuracy, other = (
        evolve_noisy(seed, fitness=fitness, max_generations=60)
        for seed, fitness in [(1, "rasch"), (1, "accuracy"), (2, "rasch")]
    )
    assert (rasch.network.weights == accuracy.network.weights).all()
    assert rasch.history[-1].best_fitness != accuracy.history[-1].best_fitness
    assert (rasch.network.weights != other.network.weights).any()


@pytest.mark.parametrize(
    "setting",
    [
        {"population": 1},
        {"population": 2.5},
        {"hidden": 4},
        {"hidden": (4, 0)},
        {"hidden": (2,) * 21},
        {"fitness": "best"},
        {"mutation": None},
        {"max_generations": 0},
        {"patience": -1},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Settings(**setting)
