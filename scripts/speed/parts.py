"""The benchmark's parts. Each returns its measured runs and its checks."""

import json
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import partial

from scripts.harness import (
    Check,
    Failed,
    arff_file,
    at_least,
    at_most,
    bundled,
    by_turns,
    check,
    median_run,
    verdict,
)
from scripts.speed.sides import CORES, WEKA_JAR, Answer, Work, driver_answers, our_answer
from scripts.speed.stock import STOCK_RACES, against_stock
from scripts.speed.tables import Run

J48 = "weka.classifiers.trees.J48"
FOREST = "weka.classifiers.trees.RandomForest"
THESIS_SETS = ("iris", "wine", "glass", "balance-scale", "segment-challenge", "car", "nursery")
THESIS_LEARNERS = (
    J48,
    "weka.classifiers.bayes.NaiveBayes",
    "weka.classifiers.functions.SMO",
    FOREST,
    *(f"weka.classifiers.lazy.IBk -K {neighbours}" for neighbours in (5, 7, 9)),
)
#: The parts that have a row in the first table of docs/performance.md.
RACES = {
    "batch": "Seven bundled sets × seven learners, k = 3, metrics only, as one batch",
    "lists": "The same with full lists",
    "network": "The simulated 42-node network, J48, k = 3, metrics only, two folds",
    "soybean": "soybean, J48, k = 5, metrics only",
    "forest": "letter, RandomForest, k = 1, against Weka's own command on two threads",
    "iris": "iris, J48, against Weka's own command",
}


def batch(bench):
    def ours(work):
        # In a folder that is already filled, a batch would have nothing to do.
        folder = tempfile.mkdtemp(dir=bench.folder)
        usage = bench.wekarank("batch", *work.arguments, "-o", folder, "--json")
        models = json.loads(bench.python("-m", "scripts.speed.batch_models", folder).out)
        return usage, list(_batch_answers(json.loads(usage.out)["results"], models, work))

    return _race("batch", bench, _thesis_work(bench), ours, must=12, aim=15, megabytes=498)


def lists(bench):
    def ours(work):
        usage = bench.python("-m", "scripts.speed.full_lists", *work.arguments)
        return usage, [our_answer(json.loads(line)) for line in usage.out.splitlines()]

    return _race("lists", bench, _thesis_work(bench), ours, must=6, aim=9, megabytes=480)


def network(bench):
    work = Work((bench.generated("network", 300 if bench.quick else None),), (J48,), folds=2)
    return _race("network", bench, work, _evaluator(bench), must=15, aim=25, megabytes=424)


def soybean(bench):
    work = Work((bundled("soybean"),), (J48,), k=5, folds=2 if bench.quick else 10)
    return _race("soybean", bench, work, _evaluator(bench), must=4, aim=6)


def forest(bench):
    file, folds = arff_file(bench.data, "letter"), 2 if bench.quick else 10
    trees = ["-I", "4"] if bench.quick else []
    # With -o and -v, Weka trains no further model on all the rows.
    theirs = ["-cp", WEKA_JAR, FOREST, *trees, "-num-slots", CORES, "-o", "-v"]
    mine = ["evaluate", "-W", " ".join([FOREST, *trees]), "-k", 1, "--json"]
    weka, ours = bench.take_turns(
        lambda: bench.java(*theirs, "-t", file, "-x", folds),
        lambda: bench.wekarank(*mine, "-t", file, "-x", folds),
    )
    answer = our_answer(json.loads(ours.out))
    return [Run("Weka's RandomForest", weka, folds), Run("wekarank", ours, answer.models)], [
        at_least("forest: times as fast", weka.wall / ours.wall, must=2.5, aim=4),
        _has_wekas_accuracy("forest", weka, answer),
    ]


def letter(bench):
    file = arff_file(bench.data, "letter")
    # The quick form trains models as large, but for 20 test rows.
    test = ["--split-percentage", 99.9] if bench.quick else ["-x", 10]
    name, must, aim = "letter: finishes in a heap of", 256, 128
    # What finishes in the smaller heap needs no second run.
    for megabytes in (aim, must):
        try:
            heap = ["--heap", f"{megabytes}m"]
            usage = bench.wekarank("evaluate", file, *test, *heap, "--json", "-k", 3, "-W", J48)
        except Failed as failure:
            print(failure)
            continue
        run = Run("wekarank", usage, our_answer(json.loads(usage.out)).models)
        result = verdict(True, megabytes == aim)
        return [run], [Check(name, f"{megabytes} MB", f"{must} MB", f"{aim} MB", result)]
    return [], [Check(name, "neither", f"{must} MB", f"{aim} MB", verdict(False))]


def iris(bench):
    bench.warm_up()
    turns = 1 if bench.quick else 7
    weka, ours = replace(bench, turns=turns, baseline_turns=turns).take_turns(
        lambda: bench.java("-cp", WEKA_JAR, J48, "-t", bundled("iris")),
        lambda: bench.wekarank("evaluate", "-t", "iris"),
    )
    answer = our_answer(json.loads(bench.wekarank("evaluate", "-t", "iris", "--json").out))
    # Weka reports on the training rows first, and trains one model for that.
    return [Run("Weka's J48", weka, 1 + 10), Run("wekarank", ours, answer.models)], [
        at_most("iris: wekarank's time over Weka's", ours.wall / weka.wall, must=2, aim=1.5),
        _has_wekas_accuracy("iris", weka, answer),
    ]


def light(bench):
    runs, checks = [], []
    for words in (["--help"], ["info", "iris"]):
        name = " ".join(words)
        log = bench.python("-X", "importtime", "-m", "wekarank", *words).err
        imported = set(re.findall(r"^import time:.*\| +(\w+)", log, re.MULTILINE))
        # No JVM starts without JPype.
        heavy = ", ".join(sorted(imported & {"jpype", "sklearn"}))
        is_light = "wekarank" in imported and not heavy
        checks.append(check(f"light: {name} loads Java or sklearn", heavy or "no", "no", is_light))
        repeats = range(1 if bench.quick else 5)
        runs.append(Run(name, median_run([bench.wekarank(*words) for _ in repeats])))
    return runs, checks


def scaling(bench):
    rows = 1_000 if bench.quick else 10_000
    runs = []
    for count in (rows, 10 * rows):
        usage = bench.python("-m", "scripts.speed.own_share", bench.generated("poker-hand", count))
        runs.append(Run(f"all passes over {count:,} simulated poker hands", usage))
    small, large = (json.loads(run.usage.out) for run in runs)
    checks = []
    for name, keys, unit, scale in (
        ("time outside NaiveBayes", ["outside"], "s", 1),
        ("all time with ZeroR", ["idle"], "s", 1),
        ("Python's peak + Java's live memory", ["python", "java"], "MB", 2**20),
    ):
        before, after = ([share[key] / scale for key in keys] for share in (small, large))
        shown = (" + ".join(f"{term:.2f}" for term in terms) for terms in (before, after))
        print(f"{name}: {' to '.join(shown)} {unit}")
        checks.append(at_most(f"scaling: {name}", sum(after) / sum(before), must=10))
    return runs, checks


def poker(bench):
    rows, trees = (2_000, 4) if bench.quick else (100_000, 100)
    arff, csv = (bench.generated("poker-hand", rows, suffix) for suffix in ("arff", "csv"))
    folds = bench.folder / "folds.csv"
    _one_model_a_fold(bench, arff, "ZeroR", "--rankings", folds)
    theirs, ours = bench.take_turns(
        lambda: bench.python("-m", "scripts.speed.sklearn_forest", csv, folds, trees, CORES),
        lambda: _one_model_a_fold(bench, arff, f"{FOREST} -I {trees}"),
    )
    title = f"RandomForest on {rows:,} simulated poker hands, k = 1, two folds"
    return [Run("scikit-learn", theirs, work=title), Run("wekarank", ours)], [
        at_least("poker: times as fast", theirs.wall / ours.wall, must=1.2, aim=2),
        Check("poker: scikit-learn's accuracy", f"{float(theirs.out):.2f}%"),
        Check("poker: our accuracy", f"{our_answer(json.loads(ours.out)).cascade[0]:.2f}%"),
    ]


def large(bench):
    few = 1_000 if bench.quick else 100_000
    files = [bench.generated("poker-hand", rows) for rows in (10 * few, few)]
    # How n log n grows from 100,000 to 1,000,000.
    sorting = 12
    runs, checks = [], []
    bench.warm_up()
    for learner in ("J48", "RandomForest -I 10"):
        ways = (partial(_one_model_a_fold, bench, file, learner) for file in files)
        big, small = map(median_run, by_turns(*ways, turns=bench.turns))
        runs += [Run(f"{learner} on {few:,}", small), Run(f"{learner} on {10 * few:,}", big)]
        checks += [
            at_most(f"large: {learner}, time", big.wall / small.wall, sorting),
            at_most(f"large: {learner}, peak memory", big.peak / small.peak, sorting),
        ]
    return runs, checks


PARTS = {
    part.__name__: part
    for part in (batch, lists, network, soybean, forest, iris, letter, light, scaling, poker, large)
} | {name: partial(against_stock, name) for name in STOCK_RACES}


def _one_model_a_fold(bench, file, learner, *flags):
    return bench.wekarank("evaluate", file, "-W", learner, "-k", 1, "-x", 2, "--json", *flags)


def _fits_in(name, peak, megabytes):
    return at_most(name, peak / 2**20, megabytes, unit=" MB", form=",.0f")


def _all_agree(name, agreeing, total):
    return check(name, f"{agreeing} of {total}", "all", 0 < agreeing == total)


def _has_wekas_accuracy(name, weka, answer):
    correct = float(re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", weka.out)[-1])
    return _all_agree(f"{name}: equal accuracies", int(round(answer.cascade[0], 4) == correct), 1)


def _thesis_work(bench):
    return Work(tuple(map(bundled, THESIS_SETS[: 3 if bench.quick else None])), THESIS_LEARNERS)


def _evaluator(bench):
    def ours(work):
        usage = bench.wekarank("evaluate", "--json", *work.arguments)
        return usage, [our_answer(json.loads(usage.out))]

    return ours


def _batch_answers(rows, models, work):
    """A batch shortens its learners' names, but keeps their order."""
    names = dict(zip(work.learners, dict.fromkeys(row["learner"] for row in rows), strict=True))
    accuracies = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["level"]):
        accuracies[row["dataset"], row["learner"], row["method"]].append(row["accuracy"])
    for file, learner in work.pairs:
        data, name = file.stem, names[learner]
        cascade, benchmark = accuracies[data, name, "cascade"], accuracies[data, name, "benchmark"]
        yield Answer(cascade, benchmark, models[data][name])


def _race(name, bench, work, run_ours, must, aim, megabytes=None):
    shared = bench.measured.get(work)
    saved = None if shared else bench.saved_baseline(work)
    answers_of = {}

    def our_turn():
        usage, answers_of[usage] = run_ours(work)
        return usage

    baseline, ours = bench.take_turns(lambda: shared or saved or bench.baseline(work), our_turn)
    answers = answers_of[ours]
    if not saved:
        bench.measured[work] = baseline
    expected = driver_answers(baseline)
    runs = [
        Run("Java baseline" + (" (saved)" if saved else ""), baseline, _models(expected)),
        Run("wekarank", ours, _models(answers)),
    ]
    speed = at_least(f"{name}: times as fast", baseline.wall / ours.wall, must, aim)
    memory = [_fits_in(f"{name}: peak memory", ours.peak, megabytes)] if megabytes else []
    return runs, [speed, *memory, *agreement(name, work, expected, answers)]


def _models(answers):
    return sum(answer.models for answer in answers)


def agreement(name, work, expected, answers):
    """Checks of the accuracies, and of the lists where wekarank gave them."""
    tests = {"accuracies": Answer.has_accuracies_of}
    if any(answer.lists is not None for answer in answers):
        tests["lists"] = lambda java, ours: java.lists == ours.lists
    for subject, are_equal in tests.items():
        agreeing = 0
        for (file, learner), java, ours in zip(work.pairs, expected, answers, strict=True):
            if are_equal(java, ours):
                agreeing += 1
            else:
                print(f"The {subject} differ for {learner} on {file.name}.")
                print(f"  Java:     cascade {java.cascade}, benchmark {java.benchmark}")
                print(f"  wekarank: cascade {ours.cascade}, benchmark {ours.benchmark}")
        yield _all_agree(f"{name}: equal {subject}", agreeing, len(work.pairs))
