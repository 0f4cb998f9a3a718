"""The figures of docs/confidence.md, on the simulated network and the bundled sets.

    python scripts/benchmark_promise.py [network] [seeds] [draws] [drift]

Nothing here is timed. It exits with 1 if a target is missed.
"""

import sys
from dataclasses import replace

import numpy as np

import wekarank as wr
from wekarank.cascade.loop import Ranking
from wekarank.cascade.methods import METHODS
from wekarank.ranker.calibration import Answers, Calibration
from wekarank.ranker.coverage import coverage_by_class
from wekarank.ranker.drift import DriftWatch
from wekarank.ranker.thresholds import rate

CONFIDENCE = 0.95
FRESH_ROWS = 12_000
BY_CLASS = {"per_class": True, "calibration": "cv"}
CHOICES = {"one threshold": {}, "per class": {"per_class": True}, "per class, cv": BY_CLASS}


def trained(seed: int, method: str = "benchmark", **settings: object) -> wr.CascadeRanker:
    ranker = wr.CascadeRanker("NaiveBayes", method=method, confidence=CONFIDENCE)
    return ranker.set_params(**settings).fit(wr.generate("network", seed=seed))


def figures(ranker: wr.CascadeRanker, fresh: wr.Dataset) -> tuple[float, float, float]:
    """Coverage, that of the worst node, and mean length."""
    lists = ranker._listed(fresh)[1]
    is_hit = (lists == fresh.y[:, None]).any(axis=1)
    worst = coverage_by_class(is_hit, fresh.y, fresh.classes)[0].coverage
    return 100 * is_hit.mean(), worst, (lists >= 0).sum(axis=1).mean()


def meets_target(found: tuple[float, float, float]) -> bool:
    return found[1] >= 88 and found[2] <= 1.6


def network() -> bool:
    """Train on seed 1 and rank seed 2: coverage, worst node, mean length."""
    fresh, found = wr.generate("network", rows=FRESH_ROWS, seed=2), {}
    for method in ("benchmark", "cascade"):
        for name, settings in CHOICES.items():
            found[method, name] = figures(trained(1, method, **settings), fresh)
            print("  {}, {}: {:.1f} {:.1f} {:.2f}".format(method, name, *found[method, name]))
    return meets_target(found["benchmark", "per class, cv"])


def seeds() -> bool:
    """The benchmark by class with cv, trained on ten other seeds. It has no target."""
    fresh = wr.generate("network", rows=FRESH_ROWS, seed=2)
    found = [figures(trained(seed, **BY_CLASS), fresh) for seed in range(3, 13)]
    _, worst, length = np.array(found).T
    print(f"  worst node {worst.min():.1f} to {worst.max():.1f}, median {np.median(worst):.1f}")
    print(f"  mean length {length.min():.2f} to {length.max():.2f}")
    print(f"  {sum(map(meets_target, found))} of {len(found)} have 88% and 1.6")
    return True


def draws() -> bool:
    """Held-out calibration by class, 1,000 draws: the lowest class's mean and its margin."""
    margins = []
    for name in ("segment-challenge", "car", "nursery"):
        data = wr.read(name)
        order = np.random.default_rng(0).permutation(data.n_rows)
        train, rest = (data.take(rows) for rows in np.split(order, [data.n_rows // 4]))
        for learner in ("J48", "NaiveBayes"):
            for method in ("benchmark", "cascade"):
                mean, error = _class_means(learner, method, train, rest)
                margins.append(((mean - CONFIDENCE) / np.maximum(error, 1e-9)).min())
                print(
                    f"  {name}, {learner}, {method}: {100 * mean.min():.2f}%, "
                    f"{margins[-1]:+.1f} standard errors"
                )
    return bool(min(margins) >= -2)


def _class_means(
    learner: str, method: str, train: wr.Dataset, rest: wr.Dataset
) -> tuple[np.ndarray, np.ndarray]:
    """Over the draws in which a class has a threshold of its own and a row to test."""
    ranker = wr.CascadeRanker(learner, method=method, confidence=CONFIDENCE, per_class=True)
    model = ranker.fit(train, calibration_data=rest)._cascade
    ranking, weights, random = model.rank(rest), model.class_weights, np.random.default_rng(1)
    rated = rate(METHODS[method], ranking, weights, model.recipe.k, past_limit=True)
    rates = []
    for _ in range(1000):
        drawn = random.random(rest.n_rows) < 0.5
        answers = Answers(Ranking(*(part[drawn] for part in vars(ranking).values())), rest.y[drawn])
        calibration = Calibration.of(answers, rest, model.recipe, weights)
        is_hit = (rated.cut(calibration.thresholds) == rest.y[:, None]).any(axis=1)
        rows = np.bincount(rest.y[~drawn], minlength=len(weights))
        hits = np.bincount(rest.y[~drawn & is_hit], minlength=len(weights))
        is_counted = calibration.is_promised & (rows > 0)
        rates.append(np.where(is_counted, hits / np.maximum(rows, 1), np.nan))
    table = np.array(rates)
    table = table[:, (~np.isnan(table)).sum(axis=0) > 1]
    counts = (~np.isnan(table)).sum(axis=0)
    return np.nanmean(table, axis=0), np.nanstd(table, axis=0, ddof=1) / np.sqrt(counts)


def drift() -> bool:
    """12 models, each on 10 fresh samples of each size, and on one with latencies doubled."""
    sizes, false_alarms, caught = (20, 200, 1000), [], []
    for seed, settings in enumerate([*CHOICES.values()] * 4, start=1):
        ranker = trained(seed, **settings)
        for number, size in enumerate(sizes * 10):
            fresh = wr.generate("network", rows=size, seed=1000 * seed + number)
            false_alarms.append(_warnings(ranker, fresh) > 0)
            if number < len(sizes):
                factors = [2 if "latency" in name else 1 for name in fresh.names]
                caught.append(_warnings(ranker, replace(fresh, values=fresh.values * factors)) == 2)
    print(f"  {sum(false_alarms)} of {len(false_alarms)} fresh samples raise a warning")
    print(f"  {sum(caught)} of {len(caught)} with doubled latencies raise both")
    return bool(np.mean(false_alarms) < 0.05 and all(caught))


def _warnings(ranker: wr.CascadeRanker, rows: wr.Dataset) -> int:
    watch = DriftWatch(ranker._cascade)
    watch.see(*ranker._listed(rows))
    return len(watch.messages())


PARTS = {part.__name__: part for part in (network, seeds, draws, drift)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()!r}. Choose among {', '.join(PARTS)}.")
    missed = []
    for name in sys.argv[1:] or PARTS:
        print(f"{name}: {PARTS[name].__doc__}")
        if not PARTS[name]():
            missed.append(name)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
