"""Item response theory and the evolved network against their targets. Exits 1 on a miss.

    pip install girth==0.8.0      # for this script only; wekarank never imports it
    python scripts/benchmark_irt.py [PART...] [--data FILE_OR_FOLDER]

--data names the banknote data. A part that lacks it, or girth, is skipped. Speeds are ratios of
CPU time on one thread.

    banknote  accuracy, fitness, and speed against MLPClassifier          about 10 s
    girth     agreement with girth, and speed, on simulated responses     about 15 s
    recovery  simulated parameters and simulated inverted items           about 3 s
    labels    bundled sets with 5% of labels flipped; needs Java          about 1 min
    bundled   the network's accuracy on bundled sets, with no target      about 90 s
"""

import argparse
import os
import sys
import time
import timeit
from dataclasses import replace
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np

from wekarank.data.reading import read
from wekarank.experiments.responses import cross_validated_responses
from wekarank.irt import Settings, estimate, run_trials
from wekarank.irt._simulation import simulate
from wekarank.support.errors import InputError
from wekarank.workflows.irt_replication import backpropagated, evolved, find_banknote

SEEDS = range(1, 11)


class Unavailable(Exception):
    """A part cannot run here."""


def figure(name, value, *, low=None, high=None):
    """A table row. A figure with no bound is only reported."""
    bounds = [f"{sign} {bound:g}" for sign, bound in (("≥", low), ("≤", high)) if bound is not None]
    met = (low is None or value >= low) and (high is None or value <= high)
    return name, f"{value:.4g}", ", ".join(bounds), ("ok" if met else "MISS") if bounds else ""


def speed_ratio(theirs, ours):
    slow, quick = (
        min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeats))
        for work, repeats in ((theirs, 3), (ours, 10))
    )
    return slow / quick


def root_mean_square(errors):
    return np.sqrt(np.mean(errors**2))


def banknote(place):
    try:
        data = read(find_banknote(place))
    except InputError as error:
        raise Unavailable(f"name the banknote data with --data ({error})") from error
    adam, lbfgs = (backpropagated(solver, data, runs=5, seed=1) for solver in ("adam", "lbfgs"))
    for population in (20, 30, 50):
        name = f"population {population}"
        ours = evolved(name, data, Settings(population=population), runs=5, seed=1)
        yield figure(f"{name}: parameters", ours.parameters, low=69, high=69)
        yield figure(f"{name}: test accuracy, %", ours.accuracy, low=98.5)
        yield figure(f"{name}: final best fitness", ours.trials.fitness, low=97)
        yield figure(f"{name}: times faster than Adam", adam.seconds / ours.seconds, low=3)
        yield figure(f"{name}: times slower than L-BFGS", ours.seconds / lbfgs.seconds)


def girth(_):
    try:
        from girth import ability_map, rasch_mml, twopl_mml
    except ImportError as error:
        raise Unavailable("install girth with: pip install girth==0.8.0") from error

    correct = simulate(100, 2000, "rasch", seed=1).correct
    by_item = correct.T.astype(int)

    def their_rasch():
        difficulties = rasch_mml(by_item)["Difficulty"]
        return difficulties, ability_map(by_item, difficulties, 1)

    # girth's likelihood of 2,000 answers underflows; its estimates do not depend on that.
    with np.errstate(divide="ignore"):
        difficulties, abilities = their_rasch()
        ratio = speed_ratio(their_rasch, lambda: estimate(correct, "rasch"))
    fit = estimate(correct, "rasch")
    gaps = {"difficulty": fit.difficulties - difficulties, "ability": fit.abilities - abilities}
    for name, gap in gaps.items():
        yield figure(f"Rasch 100 × 2,000: largest gap in {name}", np.abs(gap).max(), high=0.002)
    yield figure("Rasch 100 × 2,000: times faster than girth", ratio, low=25)

    correct = simulate(1000, 50, "2pl", seed=1).correct
    by_item = correct.T.astype(int)
    theirs, fit = twopl_mml(by_item), estimate(correct)
    estimates = {
        "Discrimination": fit.discriminations,
        "Difficulty": fit.difficulties,
        "Ability": fit.abilities,
    }
    for name, ours in estimates.items():
        correlation = np.corrcoef(ours, theirs[name])[0, 1]
        yield figure(f"2PL 1,000 × 50: correlation in {name.lower()}", correlation, low=0.99)
    ratio = speed_ratio(lambda: twopl_mml(by_item), lambda: estimate(correct))
    yield figure("2PL 1,000 × 50: times faster than girth", ratio, low=10)


def recovery(_):
    for model, limit in (("2pl", 0.15), ("3pl", 0.27)):
        truths = [simulate(1000, 50, model, seed) for seed in SEEDS]
        pairs = [(estimate(truth.correct, model), truth) for truth in truths]
        limits = {"discriminations": limit, "difficulties": limit}
        for name, most in (limits | {"guessing": 0.08} if model == "3pl" else limits).items():
            errors = [root_mean_square(getattr(a, name) - getattr(b, name)) for a, b in pairs]
            yield figure(f"{model.upper()} 1,000 × 50: error in {name}", np.mean(errors), high=most)
        correlation = np.mean([np.corrcoef(a.abilities, b.abilities)[0, 1] for a, b in pairs])
        yield figure(f"{model.upper()} 1,000 × 50: correlation in ability", correlation, low=0.94)

    inverted = np.arange(400) < 20
    flags = [estimate(simulate(130, 400, "2pl", s).correct ^ inverted).suspects for s in SEEDS]
    found = [inverted[flagged].sum() for flagged in flags]
    alarms = [(~inverted[flagged]).sum() for flagged in flags]
    yield figure("20 of 400 items inverted: fewest found in 10 seeds", min(found), low=18)
    yield figure("20 of 400 items inverted: most false alarms in 10 seeds", max(alarms), high=3)


def with_flipped_labels(data, seed):
    random = np.random.default_rng(seed)
    rows = random.choice(len(data), round(0.05 * len(data)), replace=False)
    present = np.flatnonzero(data.class_counts)
    values = data.values.copy()
    for row in rows:
        values[row, data.class_index] = random.choice(present[present != data.y[row]])
    return replace(data, values=values), rows


def labels(_):
    for name in ("iris", "wine", "glass", "segment-challenge", "car", "soybean"):
        data, flipped = with_flipped_labels(read(name), seed=1)
        fit = estimate(cross_validated_responses(data))
        found = np.isin(flipped, fit.suspects)
        by_slope = fit.discriminations[flipped] < 0
        yield figure(f"{name}, {len(flipped)} flipped: recall, %", 100 * found.mean(), low=51)
        yield figure(f"{name}: precision, %", 100 * found.sum() / max(1, len(fit.suspects)))
        yield figure(f"{name}: recall of a < 0 alone, %", 100 * by_slope.mean())


def bundled(_):
    for name in ("iris", "wine", "glass", "segment-challenge", "car", "soybean"):
        trials = run_trials(read(name))
        size = f"{trials.best.network.n_parameters:,} parameters"
        yield figure(f"{name}, {size}: test accuracy, %", trials.accuracy)


def main():
    parts = {part.__name__: part for part in (banknote, girth, recovery, labels, bundled)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts))
    parser.add_argument("--data", default=Path(__file__).parents[2] / "shared/data/reference-only")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    line = "{:60}{:>10}{:>13}  {}".format
    print(line("", "measured", "target", "verdict"))
    verdicts = set()
    for name in arguments.parts:
        try:
            for row in parts[name](arguments.data):
                print(line(*row).rstrip(), flush=True)
                verdicts.add(row[-1])
        except Unavailable as reason:
            print(f"{name} is skipped: {reason}")
    return int("MISS" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
