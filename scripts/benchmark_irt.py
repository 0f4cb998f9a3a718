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

import os
import sys
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
from harness import (
    Check,
    Skip,
    arff_file,
    argument_parser,
    at_least,
    at_most,
    check,
    least_times,
    main,
)

from tests.irt.simulation import simulate
from wekarank import InputError, cross_validated_responses, evaluate, read, replicate_irt
from wekarank.irt import Responses, Settings, estimate, panel_responses, run_trials
from wekarank.irt._evolution import split_rows
from wekarank.replications.irt import find_banknote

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


def figure(name, value, *, low=None, high=None):
    """A figure with no bound is only reported."""
    if low is not None:
        return at_least(name, value, low, unit="", form=".4g")
    if high is not None:
        return at_most(name, value, high, unit="", form=".4g")
    return Check(name, f"{value:.4g}")


def speed_ratio(theirs, ours):
    slow, quick = least_times(theirs, ours, turns=(3, 10))
    return slow / quick


def root_mean_square(errors):
    return np.sqrt(np.mean(errors**2))


def banknote(options):
    try:
        data = read(find_banknote(options.data))
    except InputError as error:
        raise Skip(f"name the banknote data with --data ({error})") from error
    result = replicate_irt(data, runs=5, seed=1)
    adam, lbfgs = result.methods[-2:]
    for population, ours in zip(result.populations, result.methods, strict=False):
        name = f"population {population}"
        yield check(f"{name}: parameters", str(ours.parameters), "69", ours.parameters == 69)
        yield figure(f"{name}: test accuracy, %", ours.accuracy, low=98.5)
        yield figure(f"{name}: final best fitness", ours.trials.fitness, low=97)
        yield figure(f"{name}: times faster than Adam", adam.seconds / ours.seconds, low=3)
        yield figure(f"{name}: times slower than L-BFGS", ours.seconds / lbfgs.seconds)


def girth(_):
    try:
        from girth import ability_map, rasch_mml, twopl_mml
    except ImportError as error:
        raise Skip("install girth with: pip install girth==0.8.0") from error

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
    data = read(arff_file(folder, name))
    return data.take(np.sort(np.random.default_rng(0).permutation(len(data))[:most_rows]))


def flagged_by_each_rule(data):
    # cleanlab needs the panel's probabilities, which the responses do not keep.
    scorer = panel_responses.mislabel_scores
    with mock.patch.object(panel_responses, "mislabel_scores", wraps=scorer) as spy:
        panel = cross_validated_responses(data)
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


def labels(options):
    """The rule was frozen before any of these sets was scored."""
    yield from f1_on_flipped_labels(options.data, HELD_OUT, (11, 12), 0.85)


def chosen(options):
    yield from f1_on_flipped_labels(options.data, (*BUNDLED, "heart-c", "cleveland"), (1,), None)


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
    result = evaluate("MultilayerPerceptron", training, k=1, test=test)
    return result.cascade.accuracy[0]


if __name__ == "__main__":
    main(
        argument_parser(__doc__, takes_data=True),
        banknote,
        girth,
        recovery,
        labels,
        chosen,
        network,
    )
