"""What each reduction costs in accuracy, beside random choices and Weka's CFS.

    python scripts/benchmark_reducers.py [PART...] [--data FOLDER] [--sets FILE...]

Every reduction is fitted on a fold's training rows alone. Accuracy is the mean of Weka's J48,
NaiveBayes and IBk (5 neighbours) over five stratified folds, and "random" is the mean of five
draws in each fold. FOLDER holds the six sets that are not bundled. Exits 1 on a miss.

    columns    as many columns as CFS keeps in that fold, on up to 1,500 rows     about 30 s
    rows       a tenth of up to 1,500 rows                                        about 20 s
    bireducts  against as many random columns and rows, on up to 600 rows         about 50 s
    seeds      how a bireduct's fitness varies with the seed, and noise           about 40 s

The default settings were chosen on other sets than these: australian, automobile,
dermatology, german, lymphography, movement_libras, page-blocks, satimage, spectfheart, splice,
vehicle, vowel and wdbc, from the UCI and KEEL repositories. --sets runs any files.
"""

import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import arff_file, argument_parser, at_least, check, main
from jpype import JClass

import wekarank as wr
from wekarank.bireduct import find_bireduct, find_bireducts
from wekarank.bridge.folds import stratified_folds
from wekarank.submodular import reduce_dataset

BUNDLED = ("wine", "glass", "segment-challenge", "soybean")
OTHERS = ("sonar", "ionosphere", "heart-c", "audiology", "waveform", "letter")
LEARNERS = (("trees.J48",), ("bayes.NaiveBayes",), ("lazy.IBk", 5))
FOLDS = DRAWS = 5
PAPER = {"ranking": "fitness", "local_search": False}


def chosen_sets(options):
    files = options.sets or [arff_file(options.data, name) for name in (*BUNDLED, *OTHERS)]
    return {Path(file).stem: wr.read(file) for file in files}


def accuracy(train, test, rows=None, columns=None):
    if rows is not None:
        train = train.take(np.sort(rows))
    if columns is not None:
        kept = sorted({*map(int, columns), train.class_index})
        train, test = train.select(kept), test.select(kept)
    known, new = wr.to_instances(train).jobject, wr.to_instances(test).jobject
    scores = []
    for name, *arguments in LEARNERS:
        model = JClass(f"weka.classifiers.{name}")(*arguments)
        model.buildClassifier(known)
        evaluation = JClass("weka.classifiers.Evaluation")(known)
        evaluation.evaluateModel(model, new)
        scores.append(evaluation.pctCorrect())
    return np.mean(scores)


def at_random(train, test, random, n_rows=None, n_columns=None):
    def draw(among, count):
        return None if count is None else random.choice(among, count, replace=False)

    return np.mean(
        [
            accuracy(
                train, test, draw(train.n_rows, n_rows), draw(train.feature_indices, n_columns)
            )
            for _ in range(DRAWS)
        ]
    )


def sample(data, most_rows):
    if data.n_rows <= most_rows:
        return data
    return data.take(np.sort(np.random.default_rng(1).choice(data.n_rows, most_rows, False)))


def compare(sets, most_rows, score_fold):
    """Prints a line for each set. Gives each measure's mean over the folds, by set."""
    table = defaultdict(list)
    for name, whole in sets.items():
        data, random = sample(whole, most_rows), np.random.default_rng(1)
        splits = stratified_folds(data, FOLDS, 1)
        folds = [score_fold(data.take(train), data.take(test), random) for train, test in splits]
        if not table:
            print(f"\n{'':18}" + "".join(f"{measure[:13]:>14}" for measure in folds[0]))
        for measure in folds[0]:
            table[measure].append(np.mean([fold[measure] for fold in folds]))
        print(f"{name:18}" + "".join(f"{each[-1]:14.1f}" for each in table.values()), flush=True)
    print(f"{'mean':18}" + "".join(f"{np.mean(each):14.1f}" for each in table.values()))
    return {measure: np.array(values) for measure, values in table.items()}


def cfs(train):
    instances = wr.to_instances(train).jobject
    merit = JClass("weka.attributeSelection.CfsSubsetEval")()
    merit.buildEvaluator(instances)
    return list(JClass("weka.attributeSelection.BestFirst")().search(merit, instances))


def column_fold(train, test, random):
    theirs = cfs(train)
    scores = {
        "columns": len(theirs),
        "all": accuracy(train, test),
        "CFS": accuracy(train, test, columns=theirs),
        "random": at_random(train, test, random, n_columns=len(theirs)),
    }
    for function in ("jmi", "cmim", "mutual-information", "two-phase", "feature-based"):
        kept = reduce_dataset(train, columns=len(theirs), function=function).attributes
        scores[function] = accuracy(train, test, columns=kept)
    return scores


def has_no_noise(what, names):
    """Waveform's columns from the 22nd on are noise."""
    noise = [name for name in names if int(name[1:]) >= 22]
    return check(f"noise in {what}", ", ".join(noise) or "none", "none", not noise)


def columns(options):
    sets = chosen_sets(options)
    table = compare(sets, 1500, column_fold)
    wins = int(np.sum(table["jmi"] > table["random"]))
    yield check(
        "sets on which jmi beats random columns", f"{wins} of {len(sets)}", "all", wins == len(sets)
    )
    gap = np.mean(table["jmi"] - table["CFS"])
    yield at_least("jmi's points above CFS", gap, -0.5, unit="", form="+.2f")
    if "waveform" in sets:
        kept = reduce_dataset(sets["waveform"], columns=10, function="jmi").names
        yield has_no_noise("jmi's first ten on all of waveform", kept)


def row_fold(train, test, random):
    methods = {
        "herding": {},
        "per-class": {"function": "facility-location"},
        "paper": {"per_class": False},
    }
    kept = {name: reduce_dataset(train, rows="10%", **way).rows for name, way in methods.items()}
    quotas = train.take(kept["herding"]).class_counts
    members = [np.flatnonzero(train.y == label) for label in range(len(quotas))]
    draws = (
        np.concatenate(
            [random.permutation(rows)[:n] for rows, n in zip(members, quotas, strict=True)]
        )
        for _ in range(DRAWS)
    )
    return {
        "all": accuracy(train, test),
        "random": at_random(train, test, random, n_rows=quotas.sum()),
        "stratified": np.mean([accuracy(train, test, rows) for rows in draws]),
        **{name: accuracy(train, test, rows) for name, rows in kept.items()},
    }


def rows(options):
    sets = chosen_sets(options)
    # A tenth of a fold's training rows must have room for every class.
    roomy = {name: data for name, data in sets.items() if data.n_rows * 0.08 > len(data.classes)}
    table = compare(roomy, 1500, row_fold)
    for rival in ("random", "stratified"):
        leads = table["herding"] - table[rival]
        wins = f"{np.sum(leads > 0)} of {len(leads)} sets"
        name = f"herding's lead over {rival} rows (ahead on {wins})"
        yield check(name, f"{leads.mean():.1f}", "> 0", leads.mean() > 0)


def bireduct_fold(train, test, random):
    settings = {"paper": PAPER, "compact": {"ranking": "compact"}, "default": {}}
    found = dict(zip(settings, find_bireducts(train, settings.values()), strict=True))
    n_rows, n_columns = len(found["default"].rows), len(found["default"].attributes)
    jmi = reduce_dataset(train, columns=n_columns, function="jmi").attributes if n_columns else []
    return {
        "columns": n_columns,
        "all": accuracy(train, test),
        **{name: accuracy(train, test, b.rows, b.attributes) for name, b in found.items()},
        "random": at_random(train, test, random, n_rows, n_columns),
        "random cols": at_random(train, test, random, n_columns=n_columns),
        "jmi": accuracy(train, test, columns=jmi),
    }


def bireducts(options):
    sets = chosen_sets(options)
    table = compare(sets, 600, bireduct_fold)
    for rival in ("random", "random cols"):
        leads = table["default"] - table[rival]
        wins = f"{np.sum(leads > 0)} of {len(leads)} sets"
        name = f"default's lead over {rival} (ahead on {wins})"
        yield at_least(name, leads.mean(), 5, unit="", form=".1f")


def seeds(options):
    sets = chosen_sets(options)
    print(f"\n{'fitness, 10 seeds':18}{'paper':>16}{'local search':>16}")
    for name, data in sets.items():
        settings = [
            PAPER | {"seed": s, "local_search": on} for on in (False, True) for s in range(1, 11)
        ]
        fitness = [
            found.history[-1].fitness for found in find_bireducts(sample(data, 300), settings)
        ]
        spans = (f"{min(part):.3f}-{max(part):.3f}" for part in (fitness[:10], fitness[10:]))
        print(f"{name:18}" + "".join(f"{span:>16}" for span in spans), flush=True)
    if "waveform" in sets:
        data = sample(sets["waveform"], 1000)
        without_noise = data.select([*range(21), data.class_index])
        found, clean = (find_bireduct(d, runs=3) for d in (data, without_noise))
        print(f"waveform: {found}; without its noise columns: {clean}")
        yield has_no_noise("the default bireduct of waveform", found.names)


if __name__ == "__main__":
    parser = argument_parser(__doc__, takes_data=True)
    parser.add_argument("--sets", nargs="+", metavar="FILE")
    warnings.simplefilter("ignore", wr.WekarankWarning)
    main(parser, columns, rows, bireducts, seeds)
