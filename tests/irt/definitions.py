"""The network and the genetic algorithm written out plainly, with the package's random draws."""

from itertools import pairwise

import numpy as np

from wekarank.irt import estimate


def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def outputs(widths, weights, rows):
    """One network, taking parameters in the documented order. A lone output stands against 0."""
    stream, values = iter(weights), rows
    for depth, (inputs, width) in enumerate(pairwise(widths)):
        matrix = [[next(stream) for _ in range(width)] for _ in range(inputs)]
        biases = [next(stream) for _ in range(width)]
        values = (np.maximum(values, 0) if depth else values) @ matrix + biases
    assert next(stream, None) is None
    return np.c_[np.zeros(len(rows)), values] if widths[-1] == 1 else values


def xavier_bounds(widths):
    return np.array([(6 / (m + n)) ** 0.5 for m, n in pairwise(widths) for _ in range((m + 1) * n)])


def evolved(widths, rows, y, population, generations, seed):
    """The champion's weights and the history, with Rasch fitness and adaptive mutation."""
    random, bounds = np.random.default_rng(seed), xavier_bounds(widths)
    genes = random.random((population, len(bounds)))
    champion, record, level, history = None, -1, 0.2, []
    for _ in range(generations):
        networks = (2 * genes - 1) * bounds
        right = np.array([outputs(widths, each, rows).argmax(axis=1) == y for each in networks])
        fit = estimate(right[:, random.choice(len(y), 100, replace=False)], "rasch")
        fitness, difficulty = fit.fitness, fit.mean_difficulty
        if (accuracy := 100 * right[fitness.argmax()].mean()) > record:
            champion, record = networks[fitness.argmax()], accuracy
        if history:
            rose = difficulty > history[-1][3] + 1e-12
            level = min(0.2, level + 0.005) if rose else 0.95 * level
        history.append((fitness.max(), fitness.mean(), record, difficulty, level, level))
        genes = children(genes, fitness, level, random)
    return champion, history


def children(genes, fitness, level, random):
    """Tournaments of three, which the first drawn wins on a tie; crossover; then mutation."""
    tournaments = random.integers(len(genes), size=(2, len(genes), 3))
    first, second = ([max(trio, key=lambda i: fitness[i]) for trio in side] for side in tournaments)
    coins = random.integers(2, size=genes.shape, dtype=bool)
    crossing = random.random((len(genes), 1)) < 0.9
    young = np.where(coins & crossing, genes[second], genes[first])
    hit = random.random(genes.shape, dtype=np.float32) < level
    young[hit] += random.normal(0, level, hit.sum())
    return young.clip(0, 1)
