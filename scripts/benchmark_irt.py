"""Item response theory and the evolved network against their targets. Exits 1 on a miss.

    pip install girth==0.8.0 cleanlab    # for this script only; wekarank imports neither
    python scripts/benchmark_irt.py [PART...] [--data FOLDER]

--data names a folder with the UCI sets that are not bundled. A part that lacks them, or girth, is
skipped. Speeds are ratios of CPU time on one thread.

    banknote  accuracy, fitness, and speed against MLPClassifier          about 10 s
    girth     agreement with girth, and speed, on simulated responses     about 15 s
    recovery  simulated parameters and simulated inverted items           about 3 s
    labels    F1 on 5% flipped labels, on held-out sets; needs Java       about 1 min
    chosen    the same on the sets that the rule was chosen on            about 30 s
    network   against Weka's MultilayerPerceptron; needs Java             about 5 min
"""

import argparse
import os
import sys
import time
import timeit
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np

from tests.irt.simulation import simulate
from wekarank.cascade.learner import choose_learner
from wekarank.data.bundled import bundled_names
from wekarank.data.io.reading import read
from wekarank.evaluation import panel as responses
from wekarank.irt import Responses, Settings, estimate, run_trials
from wekarank.irt._trials import split_rows
from wekarank.irt.panel_responses import mislabel_scores
from wekarank.replications.irt.experiment import backpropagated, evolved, find_banknote
from wekarank.support.errors import InputError

SEEDS = range(1, 11)
BUNDLED = ("iris", "wine", "glass", "segment-challenge", "car", "soybean")
HELD_OUT = (
    "balance-scale",
    "nursery",
    "audiology",
    "banknote",
    "ionosphere",
    "sonar",
    "waveform",
    "letter",
)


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


def reference_set(folder, name, most_rows=None):
    if not (file := Path(folder, f"{name}.arff")).exists() and name not in bundled_names():
        raise Unavailable(f"{file} is absent; name its folder with --data")
    data = read(name if name in bundled_names() else file)
    return data.take(np.sort(np.random.default_rng(0).permutation(len(data))[:most_rows]))


def flagged_by_each_rule(data):
    with mock.patch.object(responses, "mislabel_scores", wraps=mislabel_scores) as spy:
        panel = responses.cross_validated_responses(data)
    bare = estimate(Responses(panel.correct, panel.respondents))
    flagged = {
        "score": estimate(panel).suspects,
        "bare matrix": bare.suspects,
        "under 1 in 5 right": np.flatnonzero(bare.shares_right < 0.2),
    }
    with suppress(ImportError), warnings.catch_warnings():
        from cleanlab.filter import find_label_issues

        warnings.simplefilter("ignore")
        present, labels = np.unique(data.y, return_inverse=True)
        means = spy.call_args.args[0].clip(0, 1).mean(axis=0)[:, present]
        found = find_label_issues(labels, means / means.sum(axis=1, keepdims=True), n_jobs=1)
        flagged["cleanlab"] = np.flatnonzero(found)
    return flagged


def f1_on_flipped_labels(folder, names, seeds, target):
    scores = defaultdict(list)
    for name in names:
        clean, own = reference_set(folder, name, 1500), defaultdict(list)
        for seed in seeds:
            data, flipped = with_flipped_labels(clean, seed)
            for rule, rows in flagged_by_each_rule(data).items():
                own[rule].append(2 * np.isin(rows, flipped).sum() / (len(rows) + len(flipped)))
        for rule, values in own.items():
            scores[rule].append(np.mean(values))
            yield figure(f"{name}: F1, {rule}", np.mean(values))
    for rule, values in scores.items():
        yield figure(f"mean F1, {rule}", np.mean(values), low=target if rule == "score" else None)


def labels(folder):
    """The rule was frozen before any of these sets was scored."""
    yield from f1_on_flipped_labels(folder, HELD_OUT, (11, 12), 0.85)


def chosen(folder):
    yield from f1_on_flipped_labels(folder, (*BUNDLED, "heart-c", "cleveland"), (1,), None)


def network(_):
    for name in BUNDLED:
        data = read(name)
        splits = [split_rows(data, 70, seed) for seed in range(1, 4)]
        theirs = np.mean([perceptron_accuracy(*split) for split in splits])
        paper, refined = (run_trials(data, Settings(refine=n), runs=3).accuracy for n in (0, 200))
        yield figure(f"{name}: MultilayerPerceptron, %", theirs)
        yield figure(f"{name}: the paper's network, %", paper)
        yield figure(f"{name}: with refine=200, %", refined, low=round(theirs - 5, 2))


def perceptron_accuracy(training, test):
    learner = choose_learner("MultilayerPerceptron")
    model = learner.train(learner.load(training), np.arange(len(training)))
    picks = model.predict(learner.load(test, hide_class=True), np.arange(len(test)))[0]
    return 100 * np.mean(picks == test.y)


def main():
    parts = {part.__name__: part for part in (banknote, girth, recovery, labels, chosen, network)}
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
