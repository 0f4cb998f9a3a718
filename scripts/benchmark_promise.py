"""The figures of docs/confidence.md, on the simulated network and the bundled sets.

    python scripts/benchmark_promise.py [PART...]

Nothing here is timed. It exits with 1 if a target is missed.

    network  train on seed 1 and rank seed 2: coverage, worst node, mean length
    seeds    the benchmark by class with cv, trained on ten other seeds; it has no target
    draws    held-out calibration by class, 1,000 draws: the lowest class's mean and its margin
    drift    12 models, each on 10 fresh samples of each size, and on one with latencies doubled
"""

import warnings
from dataclasses import replace

import numpy as np
from harness import Check, argument_parser, at_least, check, main

import wekarank as wr
from wekarank.ranker.thresholds import fit_thresholds, rate, rows_needed

CONFIDENCE = 0.95
FRESH_ROWS = 12_000
BY_CLASS = {"per_class": True, "calibration": "cv"}
CHOICES = {"one threshold": {}, "per class": {"per_class": True}, "per class, cv": BY_CLASS}


def trained(seed, method="benchmark", **settings):
    ranker = wr.CascadeRanker("NaiveBayes", method=method, confidence=CONFIDENCE)
    return ranker.set_params(**settings).fit(wr.generate("network", seed=seed))


def figures(ranker, fresh):
    """Coverage, that of the worst node, and mean length."""
    lists, actual = ranker.rank(fresh), fresh.to_arrays()[1]
    is_hit = (lists == actual[:, None]).any(axis=1)
    worst = min(is_hit[actual == node].mean() for node in set(actual))
    return 100 * is_hit.mean(), 100 * worst, np.not_equal(lists, None).sum(axis=1).mean()


def meets_target(found):
    return found[1] >= 88 and found[2] <= 1.6


def network(_):
    fresh = wr.generate("network", rows=FRESH_ROWS, seed=2)
    for method in ("benchmark", "cascade"):
        for name, settings in CHOICES.items():
            found = figures(trained(1, method, **settings), fresh)
            row = f"{method}, {name}", "{:.1f}%, worst node {:.1f}%, length {:.2f}".format(*found)
            has_target = (method, settings) == ("benchmark", BY_CLASS)
            yield check(*row, "≥ 88%, ≤ 1.6", meets_target(found)) if has_target else Check(*row)


def seeds(_):
    fresh = wr.generate("network", rows=FRESH_ROWS, seed=2)
    found = [figures(trained(seed, **BY_CLASS), fresh) for seed in range(3, 13)]
    _, worst, length = np.array(found).T
    yield Check("worst node, %", f"{worst.min():.1f} to {worst.max():.1f}")
    yield Check("its median, %", f"{np.median(worst):.1f}")
    yield Check("mean length", f"{length.min():.2f} to {length.max():.2f}")
    yield Check("seeds that have 88% and 1.6", f"{sum(map(meets_target, found))} of {len(found)}")


def draws(_):
    for name in ("segment-challenge", "car", "nursery"):
        data = wr.read(name)
        order = np.random.default_rng(0).permutation(data.n_rows)
        train, rest = (data.take(rows) for rows in np.split(order, [data.n_rows // 4]))
        for learner in ("J48", "NaiveBayes"):
            for method in ("benchmark", "cascade"):
                mean, error = class_means(learner, method, train, rest)
                margin = ((mean - CONFIDENCE) / np.maximum(error, 1e-9)).min()
                label = f"{name}, {learner}, {method} ({100 * mean.min():.2f}%): standard errors"
                yield at_least(label, margin, -2, unit="", form="+.1f")


def class_means(learner, method, train, rest):
    """Over the draws in which a class has a threshold of its own and a row to test.

    The rows are ranked once, and only the thresholds are fitted for each draw.
    """
    ranker = wr.CascadeRanker(learner, method=method, confidence=CONFIDENCE, per_class=True)
    model = ranker.fit(train, calibration_data=rest)._ranker
    weights, random = model.class_weights, np.random.default_rng(1)
    rated = rate(model.recipe.method_kind, model.rank(rest), weights, model.k, past_limit=True)
    scores, rates = rated.scores(rest.y), []

    def by_class(rows):
        return np.bincount(rest.y[rows], minlength=len(weights))

    for _ in range(1000):
        drawn = random.random(rest.n_rows) < 0.5
        thresholds = fit_thresholds(
            scores[drawn], rest.y[drawn], weights > 0, CONFIDENCE, per_class=True
        )
        is_hit = (rated.cut(thresholds) == rest.y[:, None]).any(axis=1)
        rows, hits = by_class(~drawn), by_class(~drawn & is_hit)
        is_counted = (by_class(drawn) >= rows_needed(CONFIDENCE)) & (rows > 0)
        rates.append(np.where(is_counted, hits / np.maximum(rows, 1), np.nan))
    table = np.array(rates)
    table = table[:, (~np.isnan(table)).sum(axis=0) > 1]
    counts = (~np.isnan(table)).sum(axis=0)
    return np.nanmean(table, axis=0), np.nanstd(table, axis=0, ddof=1) / np.sqrt(counts)


def drift(_):
    sizes, false_alarms, caught = (20, 200, 1000), [], []
    for seed, settings in enumerate([*CHOICES.values()] * 4, start=1):
        ranker = trained(seed, **settings)
        for number, size in enumerate(sizes * 10):
            fresh = wr.generate("network", rows=size, seed=1000 * seed + number)
            false_alarms.append(warnings_of(ranker, fresh) > 0)
            if number < len(sizes):
                factors = [2 if "latency" in name else 1 for name in fresh.names]
                caught.append(
                    warnings_of(ranker, replace(fresh, values=fresh.values * factors)) == 2
                )
    measured = (f"{sum(each)} of {len(each)}" for each in (false_alarms, caught))
    is_rare = np.mean(false_alarms) < 0.05
    yield check("fresh samples that raise a warning", next(measured), "< 5%", is_rare)
    yield check(
        "samples with doubled latencies that raise both", next(measured), "all", all(caught)
    )


def warnings_of(ranker, rows):
    with warnings.catch_warnings(record=True, action="always") as raised:
        ranker.rank(rows)
    return sum(each.category is wr.WekarankWarning for each in raised)


if __name__ == "__main__":
    main(argument_parser(__doc__), network, seeds, draws, drift)
