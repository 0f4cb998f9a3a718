"""The figures of docs/confidence.md, on the simulated network and the bundled sets.

    python scripts/benchmark_promise.py [PART...] [--data FOLDER]

Nothing here is timed. It exits with 1 if a target is missed.

    network  train on seed 1 and rank seed 2: coverage, worst node, mean length
    seeds    the benchmark by class with cv, trained on ten other seeds; it has no target
    draws    held-out calibration by class, 1,000 draws: the lowest class's mean and its margin
    drift    12 models, each on 10 fresh samples of each size, and on one with latencies doubled
    copies   20 draws in which half of a set trains: as it is, and with each row logged twice
    strike   the network's rows whose first class was wrong, ranked without it
    odd      20 draws in which two thirds of a set train: the rows that are marked unfamiliar
    gas      --time on sensors that drift; needs gas-past.csv.gz and gas-next.csv.gz in --data
"""

import warnings
from dataclasses import replace

import numpy as np
from harness import Check, Skip, argument_parser, at_least, at_most, check, main

import wekarank as wr
from wekarank.ranker.thresholds import fit_thresholds, rate, rows_needed

CONFIDENCE = 0.95
FRESH_ROWS = 12_000
BY_CLASS = {"per_class": True}
CHOICES = {
    "one threshold": {},
    "per class, held out": {"per_class": True, "calibration": "holdout"},
    "per class": BY_CLASS,
}


def trained(seed, method="benchmark", **settings):
    ranker = wr.CascadeRanker("NaiveBayes", method=method, confidence=CONFIDENCE)
    return ranker.set_params(**settings).fit(wr.generate("network", seed=seed))


def figures(ranker, fresh, **asked):
    """Coverage, that of the worst node, and mean length."""
    lists, actual = ranker.rank(fresh, **asked), fresh.to_arrays()[1]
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
                doubled = replace(fresh, values=fresh.values * factors)
                # By class, unfamiliar rows list every node, so there the promise still holds.
                is_short = figures(ranker, doubled)[0] < 100 * CONFIDENCE
                caught.append(warnings_of(ranker, doubled) == 1 + is_short)
    measured = (f"{sum(each)} of {len(each)}" for each in (false_alarms, caught))
    is_rare = np.mean(false_alarms) < 0.05
    yield check("fresh samples that raise a warning", next(measured), "< 5%", is_rare)
    yield check(
        "doubled latencies that warn, and of coverage if it is short",
        next(measured),
        "all",
        all(caught),
    )


def halves(data, share=0.5):
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(data.n_rows)
        yield np.split(order, [int(share * data.n_rows)])


def copies(_):
    for name, learner in [("glass", "RandomForest"), ("car", "IBk")]:
        data = wr.read(name)
        ranker = wr.CascadeRanker(learner, method="prior", confidence=0.9)
        for times in (1, 2):
            found = [
                figures(ranker.fit(data.take(np.tile(old, times))), data.take(new))
                for old, new in halves(data)
            ]
            coverage, _, length = np.mean(found, axis=0)
            label = f"{name}, {learner}, each row {times} times (length {length:.2f})"
            yield at_least(label, coverage, 89, unit="%", form=".1f")


def strike(_):
    fresh = wr.generate("network", rows=FRESH_ROWS, seed=2)
    for method in ("benchmark", "cascade"):
        for name, settings in CHOICES.items():
            ranker = trained(1, method, **settings)
            first = ranker.predict(fresh)
            wrong = first != fresh.to_arrays()[1]
            coverage, _, length = figures(ranker, fresh.take(wrong), exclude=first[wrong, None])
            yield Check(f"{method}, {name}", f"{coverage:.1f}%, length {length:.2f}")


def odd(_):
    for name in ("iris", "wine", "glass", "segment-challenge"):
        data = wr.read(name)
        (X, y), shares = data.to_arrays(), []
        for old, new in halves(data, 2 / 3):
            ranker = wr.CascadeRanker("ZeroR", 1).fit(X[old], y[old])
            shares.append([ranker.unfamiliar(X[new] * by).mean() for by in (1, np.nan, 0, 1000)])
        fresh, *odd_ones = 100 * np.mean(shares, axis=0)
        yield at_most(f"{name}: fresh rows", fresh, 1.2, unit="%", form=".1f")
        yield at_least(f"{name}: nulls, zeros, × 1000", min(odd_ones), 100, unit="%", form=".1f")


def gas(options):
    files = [options.data / f"gas-{part}.csv.gz" for part in ("past", "next")]
    if not all(file.exists() for file in files):
        raise Skip(f"gas-past.csv.gz and gas-next.csv.gz are not in {options.data}; use --data")
    past, later = map(wr.read, files)
    for learner in ("RandomForest", "SMO"):
        for calibration in ("cv", "holdout"):
            ranker = wr.CascadeRanker(learner, confidence=CONFIDENCE, time="batch")
            ranker.set_params(calibration=calibration).fit(past)
            coverage, _, length = figures(ranker, later)
            found = f"top 1 {100 * ranker.score(later):.1f}%, {coverage:.1f}%, length {length:.2f}"
            yield Check(f"{learner}, {calibration}", found)


def warnings_of(ranker, rows):
    with warnings.catch_warnings(record=True, action="always") as raised:
        ranker.rank(rows)
    return sum(each.category is wr.WekarankWarning for each in raised)


if __name__ == "__main__":
    main(
        argument_parser(__doc__, takes_data=True),
        network,
        seeds,
        draws,
        drift,
        copies,
        strike,
        odd,
        gas,
    )
