"""Likelihoods, errors and fit, against the LSAT data and formulas written out plainly."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from tests.irt.simulation import simulate
from wekarank.irt import Responses, _diagnostics, _expectation_maximisation, estimate

#: Bock and Lieberman (1970): how many of 1,000 people gave each pattern from 00000 to 11111.
LSAT = {
    6: "3 6 2 11 1 1 3 4 1 8 0 16 0 3 2 15 10 29 14 81 3 28 15 80 16 56 21 173 11 61 28 298",
    7: "12 19 1 7 3 19 3 17 10 5 3 7 7 23 8 28 7 39 11 34 14 51 15 90 6 25 7 35 18 136 32 308",
}
POINTS = np.linspace(-4.5, 4.5, 91)
WEIGHTS = stats.norm.pdf(POINTS) / stats.norm.pdf(POINTS).sum()


def lsat(section):
    patterns = [[int(bit) for bit in f"{number:05b}"] for number in range(32)]
    return np.repeat(patterns, list(map(int, LSAT[section].split())), axis=0)


def with_gaps(correct, share=0.3):
    gaps = np.random.default_rng(1).random(correct.shape) < share
    gaps[:, 0] = False
    return np.where(gaps, np.nan, correct)


def log_likelihood(answers, a, d, g=-np.inf):
    right = special.expit(g) + special.expit(-g) * special.expit(a * POINTS[:, None] + d)
    logs = (answers == 1) @ np.log(right).T + (answers == 0) @ np.log1p(-right).T
    return np.log(np.exp(logs) @ WEIGHTS).sum()


def loss(flat, answers, model):
    if model == "rasch":
        return -log_likelihood(answers, 1, flat)
    a, d, *g = flat.reshape(-1, answers.shape[1])
    penalty = ((a - 1) ** 2 + (d / 3) ** 2 + ((g[0] + 2) ** 2 if g else 0)).sum() / 2
    return penalty - log_likelihood(answers, a, d, *g)


def parameters_of(fit):
    every = [fit.discriminations, fit.intercepts, special.logit(fit.guessing)]
    return np.ravel({"rasch": every[1], "2pl": every[:2], "3pl": every}[fit.model])


def curvature(function, at, step=1e-3):
    steps = step * np.eye(len(at))
    return np.array(
        [
            [
                sum(s * t * function(at + s * u + t * v) for s in (1, -1) for t in (1, -1))
                for u in steps
            ]
            for v in steps
        ]
    ) / (4 * step**2)


@pytest.mark.parametrize(
    ("section", "ours", "maximum"), [(6, -2466.67, -2466.65), (7, -2658.86, -2658.81)]
)
def test_the_lsat_log_likelihoods(section, ours, maximum):
    fit = estimate(lsat(section))
    assert fit.log_likelihood == pytest.approx(ours, abs=0.01)
    assert maximum - 0.1 < fit.log_likelihood < maximum
    assert (fit.aic, fit.bic) == pytest.approx(
        (20 - 2 * ours, 10 * np.log(1000) - 2 * ours), abs=0.02
    )


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
def test_likelihood_and_errors_equal_those_of_a_numerical_curvature(model, gaps, monkeypatch):
    monkeypatch.setattr(_diagnostics, "_BLOCK_CELLS", 100)
    answers = with_gaps(simulate(80, 3, "3pl", seed=2).correct, gaps)
    fit = estimate(answers, model)
    floors = special.logit(fit.guessing)
    plain = log_likelihood(answers, fit.discriminations, fit.intercepts, floors)
    assert fit.log_likelihood == pytest.approx(plain, abs=1e-3)

    covariance = np.linalg.inv(curvature(lambda at: loss(at, answers, model), parameters_of(fit)))
    errors = np.sqrt(covariance.diagonal()).reshape(-1, 3)
    expected = {"intercepts": errors[int(model != "rasch")], "difficulties": errors[0]}
    if model != "rasch":
        slopes = optimize.approx_fprime(parameters_of(fit), lambda at: -at[3:6] / at[:3])
        expected["difficulties"] = np.sqrt((slopes @ covariance @ slopes.T).diagonal())
        expected["discriminations"] = errors[0]
    if model == "3pl":
        expected["guessing"] = errors[2] * fit.guessing * (1 - fit.guessing)
    for name, values in expected.items():
        assert fit.standard_errors[name] == pytest.approx(values, rel=2e-3)


@pytest.mark.parametrize("n_items", [100, 201], ids=["jointly", "each alone"])
def test_errors_and_reliability_match_the_distance_from_the_truth(n_items):
    truth = simulate(400, n_items, "2pl", seed=3)
    fit = estimate(with_gaps(truth.correct))
    for name in ("abilities", "discriminations", "difficulties"):
        misses = (getattr(fit, name) - getattr(truth, name)) / fit.standard_errors[name]
        assert np.sqrt(np.mean(misses**2)) == pytest.approx(1, abs=0.2)
    squared = np.corrcoef(fit.abilities, truth.abilities)[0, 1] ** 2
    assert fit.reliability == pytest.approx(squared, abs=0.015)


def test_item_fit_is_near_its_ideal_but_for_items_that_break_the_model():
    truth = simulate(2000, 30, "rasch", seed=1)
    truth.correct[:, 0] = np.abs(truth.abilities) < 0.7
    rasch, two = (estimate(truth.correct, model).item_fit for model in ("rasch", "2pl"))
    for name in ("infit", "outfit"):
        assert rasch[name][1:] == pytest.approx(1, abs=0.15)
        assert rasch[name][0] > 1.3
    assert two["rmsd"][1:].max() < 0.05 < 0.2 < two["rmsd"][0]


def test_missing_answers_leave_the_maximum_of_the_rest(monkeypatch):
    monkeypatch.setattr(_expectation_maximisation, "_RELATIVE_TOLERANCE", 1e-12)
    monkeypatch.setattr(_expectation_maximisation, "_BLOCK", 3)
    # The last column equals the first but for its gaps, so the two must not be merged.
    answers = with_gaps(simulate(60, 3, "2pl", seed=2).correct[:, [0, 1, 2, 0]])
    answers[answers[:, 0] == 1, 3] = 1
    fit = estimate(answers)
    best = optimize.minimize(loss, np.repeat([1.0, 0.0], 4), args=(answers, "2pl"))
    assert parameters_of(fit) == pytest.approx(best.x, abs=2e-3)


@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_a_missing_answer_is_no_wrong_answer(model):
    answers = with_gaps(simulate(40, 12, "2pl", seed=1).correct)
    fit, points = estimate(answers, model), np.arange(-600, 601) / 100
    right = fit.probabilities(points)
    posterior = (answers == 1) @ np.log(right).T + (answers == 0) @ np.log1p(-right).T
    assert fit.abilities == pytest.approx(
        points[(posterior - points**2 / 2).argmax(axis=1)], abs=0.006
    )
    assert fit.shares_right == pytest.approx(np.nanmean(answers, axis=0))
    assert fit.responses.accuracies == pytest.approx(100 * np.nanmean(answers, axis=1))
    chances = fit.probabilities(fit.abilities)
    assert fit.fitness == pytest.approx(np.nansum(chances + answers - 1, axis=1))
    assert fit.true_scores == pytest.approx(chances.sum(axis=1))


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, np.nan], [0, 1]],
        [[1, None], [0, 1]],
        pd.DataFrame([[1, None], [0, 1]], dtype="Int64"),
        np.ma.masked_equal([[1, 9], [0, 1]], 9),
    ],
)
def test_the_ways_to_leave_an_answer_out(matrix):
    responses = Responses(matrix)
    for each in (responses, Responses(responses.to_frame())):
        assert each.answered.tolist() == [[True, False], [True, True]]
        assert each.correct.tolist() == [[True, False], [False, True]]
