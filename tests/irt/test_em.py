import numpy as np
import pytest
from scipy import optimize, special, stats
from threadpoolctl import threadpool_limits

from tests.irt.simulation import simulate
from wekarank import WekarankWarning
from wekarank.irt import _expectation_maximisation, estimate


def error(found, truth):
    return np.sqrt(np.mean((found - truth) ** 2))


def negative_log_posterior(flat, correct):
    """The objective, written plainly and on another grid."""
    a, d, *g = flat.reshape(-1, correct.shape[1])
    c = special.expit(g[0]) if g else 0
    points = np.linspace(-4.5, 4.5, 61)
    weights = stats.norm.pdf(points) / stats.norm.pdf(points).sum()
    right = c + (1 - c) * special.expit(a * points[:, None] + d)
    likelihoods = np.exp(correct @ np.log(right).T + ~correct @ np.log1p(-right).T)
    penalty = ((a - 1) ** 2 + (d / 3) ** 2 + ((g[0] + 2) ** 2 if g else 0)).sum() / 2
    return penalty - np.log(likelihoods @ weights).sum()


@pytest.mark.parametrize("n_parameters", [2, 3])
def test_reaches_the_maximum_that_a_general_optimiser_finds(n_parameters, monkeypatch):
    monkeypatch.setattr(_expectation_maximisation, "_RELATIVE_TOLERANCE", 1e-12)
    # The repeated column must count twice.
    correct = simulate(60, 4, "3pl", seed=2).correct[:, [0, 1, 2, 3, 0]]
    start = np.repeat([1.0, 0.0, -2.0][:n_parameters], 5)
    best = optimize.minimize(negative_log_posterior, start, args=(correct,))
    fit = estimate(correct, f"{n_parameters}pl")
    found = [fit.discriminations, fit.intercepts, special.logit(fit.guessing)][:n_parameters]
    assert np.ravel(found) == pytest.approx(best.x, abs=2e-3)


@pytest.mark.parametrize("model", ["2pl", "3pl"])
def test_abilities_are_posterior_modes_to_a_hundredth(model, monkeypatch):
    monkeypatch.setattr(_expectation_maximisation, "_BLOCK", 7)
    correct = simulate(30, 20, model, seed=1).correct
    fit = estimate(correct, model)
    points = np.arange(-600, 601) / 100
    knowing = special.expit(fit.discriminations * (points[:, None] - fit.difficulties))
    right = fit.guessing + (1 - fit.guessing) * knowing
    posterior = correct @ np.log(right).T + ~correct @ np.log1p(-right).T - points**2 / 2
    assert fit.abilities.tolist() == points[posterior.argmax(axis=1)].tolist()
    chances = right[posterior.argmax(axis=1)]
    assert fit.true_scores == pytest.approx(chances.sum(axis=1))
    assert fit.fitness == pytest.approx(np.where(correct, chances, chances - 1).sum(axis=1))


@pytest.mark.parametrize(("model", "limit"), [("2pl", 0.15), ("3pl", 0.27)])
def test_recovers_simulated_parameters(model, limit):
    figures = []
    for seed in range(10):
        truth = simulate(1000, 50, model, seed)
        fit = estimate(truth.correct, model)
        assert fit.converged
        figures.append(
            [
                error(fit.discriminations, truth.discriminations),
                error(fit.difficulties, truth.difficulties),
                error(fit.guessing, truth.guessing),
                np.corrcoef(fit.abilities, truth.abilities)[0, 1],
            ]
        )
    slopes, difficulties, floors, correlation = np.mean(figures, axis=0)
    assert max(slopes, difficulties) <= limit
    assert floors <= 0.08
    assert correlation >= 0.94


@pytest.mark.parametrize("model", ["2pl", "3pl"])
def test_thousands_of_items_do_not_underflow(model):
    truth = simulate(12, 3000, "2pl", seed=1)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        fit = estimate(truth.correct, model)
    assert np.corrcoef(fit.abilities, truth.abilities)[0, 1] > 0.97


def test_blas_threads_do_not_change_the_last_digit():
    correct = simulate(2000, 500, "2pl", seed=1).correct
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            found.append(estimate(correct).difficulties.tolist())
    assert found[0] == found[1]


def test_the_iteration_limit_is_reported(monkeypatch):
    monkeypatch.setattr(_expectation_maximisation, "MAX_ITERATIONS", 2)
    with pytest.warns(WekarankWarning, match="still improving"):
        fit = estimate(simulate(100, 10, "2pl", seed=1).correct)
    assert (fit.iterations, fit.converged) == (2, False)


def test_progress_counts_the_iterations():
    calls = []
    fit = estimate(simulate(100, 10, "2pl", seed=1).correct, progress=lambda *at: calls.append(at))
    assert calls == [(done + 1, 500) for done in range(fit.iterations)] != []
