import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, optimize, special, stats

from tests.irt.simulation import simulate
from wekarank.irt import estimate
from wekarank.irt._logistic import rising_roots

WORKED_EXAMPLE = [[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]

matrices = arrays(bool, st.tuples(st.integers(2, 12), st.integers(1, 30))).filter(
    lambda matrix: matrix.any() and not matrix.all()
)


def test_worked_example():
    fit = estimate(WORKED_EXAMPLE, "rasch")
    assert fit.difficulties == pytest.approx([-6, -1.3149, 0, 1.3149], abs=1e-4)
    assert fit.abilities == pytest.approx([0.9593, 0.3173, -0.3140, -0.9544], abs=1e-4)
    assert fit.fitness == pytest.approx([3.0407, 1.6827, 0.3140, -1.0456], abs=1e-4)
    assert fit.mean_difficulty == pytest.approx(2.4607, abs=1e-4)
    assert fit.ranking.tolist() == [0, 1, 2, 3]
    assert fit.hardest.tolist() == [3, 2, 1, 0]
    assert fit.suspects.tolist() == []


def test_agrees_with_scipy_solving_each_item_and_respondent():
    correct = simulate(25, 12, "rasch", seed=3).correct
    fit = estimate(correct, "rasch")
    ability = stats.truncnorm(-4.5, 4.5)
    points = np.linspace(-4.5, 4.5, 2001)
    density = ability.pdf(points)
    for difficulty, share in zip(fit.difficulties, correct.mean(axis=0), strict=True):
        if 0 < share < 1:
            passing = integrate.simpson(density * special.expit(points - difficulty), x=points)
            assert passing == pytest.approx(share, abs=1e-9)
    for found, answers in zip(fit.abilities, correct, strict=True):
        signs = 2 * answers - 1
        mode = optimize.minimize_scalar(
            lambda t, signs=signs: (
                t**2 / 2 - special.log_expit(signs * (t - fit.difficulties)).sum()
            )
        )
        assert found == pytest.approx(mode.x, abs=1e-6)


@given(matrices)
def test_fitness_is_the_papers_sum(correct):
    fit = estimate(correct, "rasch")
    chances = special.expit(fit.abilities[:, None] - fit.difficulties)
    assert fit.true_scores == pytest.approx(chances.sum(axis=1), abs=1e-8)
    by_definition = np.where(correct, chances, chances - 1).sum(axis=1)
    assert fit.fitness == pytest.approx(by_definition, abs=1e-8)


@given(matrices)
def test_fitness_orders_exactly_as_accuracy_does(correct):
    fitness, totals = estimate(correct, "rasch").fitness, correct.sum(axis=1)
    assert (np.sign(fitness[:, None] - fitness) == np.sign(totals[:, None] - totals)).all()


def test_perfect_and_zero_scores_on_a_long_test_solve_their_equation():
    correct = np.zeros((2, 50_000), dtype=bool)
    correct[0] = True
    fit = estimate(correct, "rasch")
    assert fit.true_scores + fit.abilities == pytest.approx([50_000, 0], abs=1e-6)
    assert fit.mean_difficulty == 0


def test_difficulties_are_clamped():
    correct = np.zeros((2000, 4), dtype=bool)
    correct[:, 0], correct[1:, 1], correct[0, 2] = True, True, True
    assert estimate(correct, "rasch").difficulties.tolist() == [-6, -6, 6, 6]


def test_recovers_simulated_parameters():
    truth = simulate(1000, 50, "rasch", seed=1)
    fit = estimate(truth.correct, "rasch")
    assert np.sqrt(np.mean((fit.difficulties - truth.difficulties) ** 2)) < 0.12
    assert np.corrcoef(fit.abilities, truth.abilities)[0, 1] > 0.94


def test_roots_are_found_where_newton_alone_diverges():
    roots = np.array([-40.0, 3.0, 77.0])
    found = rising_roots(
        lambda x: (np.arctan(x - roots), 1 / (1 + (x - roots) ** 2)),
        np.full(3, -100.0),
        np.full(3, 100.0),
    )
    assert found == pytest.approx(roots, abs=1e-9)
