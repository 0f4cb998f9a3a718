from itertools import pairwise

import numpy as np
import pytest

from wekarank.irt import Settings, _layers, estimate
from wekarank.irt._breeding import Mutation, cross, mutate, tournament_winners
from wekarank.irt._layers import Layers
from wekarank.irt._search import _Examiner, search
from wekarank.support.errors import InputError
from wekarank.support.progress import no_progress


def plain_outputs(widths, weights, row):
    """One network on one row, taking parameters in the documented order."""
    stream, values = iter(weights), list(row)
    for depth, (inputs, outputs) in enumerate(pairwise(widths)):
        values = [max(0, value) for value in values] if depth else values
        matrix = [[next(stream) for _ in range(outputs)] for _ in range(inputs)]
        values = [
            next(stream) + sum(values[i] * matrix[i][o] for i in range(inputs))
            for o in range(outputs)
        ]
    assert next(stream, None) is None
    return values


def noisy_search(seed=1, **settings):
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 3))
    targets = (rows[:, 0] + random.normal(size=300) > 0).astype(int)
    layers = Layers.sized_for(3, 2, None)
    return (
        rows,
        targets,
        layers,
        search(rows, targets, layers, Settings(**settings), seed, no_progress),
    )


def test_four_inputs_give_the_papers_69_parameters():
    layers = Layers.sized_for(4, 2, None)
    assert (layers.widths, layers.n_parameters) == ((4, 4, 8, 1), 69)
    assert Layers.sized_for(4, 3, (5,)).widths == (4, 5, 3)


def test_genes_map_into_xavier_bounds():
    weights = Layers((4, 4, 8, 1)).weights_of(np.full(69, 0.75))
    expected = [0.4330] * 20 + [0.5**0.5 / 2] * 40 + [(6 / 9) ** 0.5 / 2] * 9
    assert weights == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("widths", [(4, 4, 8, 1), (3, 2, 5), (2, 3)])
def test_the_population_at_once_equals_one_network_at_a_time(widths, monkeypatch):
    monkeypatch.setattr(_layers, "_BLOCK_CELLS", 50)
    random, layers = np.random.default_rng(1), Layers(widths)
    weights, rows = random.normal(size=(3, layers.n_parameters)), random.normal(size=(7, widths[0]))
    expected = [[plain_outputs(widths, network, row) for row in rows] for network in weights]
    assert layers.outputs(weights, rows) == pytest.approx(np.array(expected))


def test_tied_outputs_give_the_first_class():
    row = np.zeros((1, 1))
    assert Layers((1, 1)).choices(np.array([[0, 0.0], [0, 1e-9]]), row).tolist() == [[0], [1]]
    assert Layers((1, 3)).choices(np.array([[0, 0, 0, 1.0, 2, 2]]), row).tolist() == [[1]]


def test_the_first_drawn_wins_a_tied_tournament():
    entrants = np.array([[0, 2, 1], [1, 2, 0], [0, 0, 3]])
    assert tournament_winners(entrants, np.array([1.0, 5, 5, 0])).tolist() == [2, 1, 0]


def test_nine_children_in_ten_take_half_their_genes_from_each_parent():
    shares = cross(np.zeros((4000, 60)), np.ones((4000, 60)), np.random.default_rng(1)).mean(axis=1)
    assert np.mean(shares == 0) == pytest.approx(0.1, abs=0.015)
    assert shares[shares > 0].mean() == pytest.approx(0.5, abs=0.01)


def test_mutation_has_its_chance_and_deviation_and_is_clipped():
    genes = np.repeat([[0.5], [1.0]], 50_000, axis=1)
    mutate(genes, Mutation("fixed", 0.2, 0.05), np.random.default_rng(1))
    assert np.mean(genes[0] != 0.5) == pytest.approx(0.2, abs=0.01)
    assert genes[0][genes[0] != 0.5].std() == pytest.approx(0.05, rel=0.05)
    assert genes[1].min() < genes[1].max() == 1


def test_a_generation_is_marked_as_estimate_would():
    correct = np.random.default_rng(1).random((30, 100)) < np.linspace(0, 1, 100)
    fitness, difficulty = _Examiner(Settings()).mark(correct)
    fit = estimate(correct, "rasch")
    assert fitness == pytest.approx(fit.fitness)
    assert difficulty == pytest.approx(fit.mean_difficulty)


def test_adaptive_mutation_follows_the_difficulty():
    history = noisy_search()[-1].history
    level, rises = 0.2, 0
    assert history[0].mutation_chance == level
    for before, now in pairwise(history):
        rose = now.difficulty > before.difficulty + 1e-12
        level = min(0.2, level + 0.005) if rose else level * 0.95
        rises += rose
        assert (now.mutation_chance, now.mutation_deviation) == pytest.approx((level, level))
    assert 0 < rises < len(history) - 1


def test_the_baselines_ignore_the_difficulty():
    decaying = noisy_search(mutation="decay")[-1].history
    chances = np.maximum(0.01, 0.2 * 0.95 ** np.arange(len(decaying)))
    assert [generation.mutation_chance for generation in decaying] == pytest.approx(chances)
    assert decaying[-1][-2:] == (0.01, 0.02)
    fixed = noisy_search(mutation="fixed", max_generations=20)[-1].history
    assert {generation[-2:] for generation in fixed} == {(0.1, 0.1)}


def test_the_champion_is_returned_after_exactly_its_patience():
    rows, targets, layers, outcome = noisy_search(patience=15)
    accuracies = [generation.accuracy for generation in outcome.history]
    assert outcome.stop_reason == "stagnation"
    assert accuracies == sorted(accuracies)
    assert accuracies[-17] < accuracies[-16] == accuracies[-1]
    right = [
        (plain_outputs(layers.widths, outcome.weights, row)[0] > 0) == target
        for row, target in zip(rows, targets, strict=True)
    ]
    assert 100 * np.mean(right) == pytest.approx(accuracies[-1])


def test_stops_at_the_generation_limit():
    outcome = noisy_search(max_generations=7)[-1]
    assert (outcome.stop_reason, len(outcome.history)) == ("max_generations", 7)


def test_accuracy_fitness_evolves_the_same_network_and_another_seed_does_not():
    rasch, accuracy, other = (
        noisy_search(seed, fitness=fitness, max_generations=60)[-1]
        for seed, fitness in [(1, "rasch"), (1, "accuracy"), (2, "rasch")]
    )
    assert (rasch.weights == accuracy.weights).all()
    assert rasch.history[-1].best_fitness != accuracy.history[-1].best_fitness
    assert (rasch.weights != other.weights).any()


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
