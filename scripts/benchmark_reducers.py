"""What each reduction costs in accuracy, beside random choices and Weka's CFS.

    python scripts/benchmark_reducers.py [PART...] [--data FOLDER] [--sets FILE...]

Every reduction is fitted on a fold's training rows alone. Accuracy is the mean of Weka's J48,
NaiveBayes and IBk (5 neighbours) over five stratified folds, and "random" is the mean of five
draws in each fold. FOLDER holds the six sets that are not bundled. Exits 1 on a miss.

    columns    as many columns as CFS keeps in that fold, on up to 1,500 rows     about 30 s
    rows       a tenth of up to 1,500 rows                                        about 20 s
    bireducts  against as many random columns and rows, on up to 600 rows         about 50 s
    seeds      how a bireduct's fitness varies with the seed, and noise           about 40 s

The recommended settings were chosen on other sets than these: australian, automobile,
dermatology, german, lymphography, movement_libras, page-blocks, satimage, spectfheart, splice,
vehicle, vowel and wdbc, from the UCI and KEEL repositories. --sets runs any files.
"""

import argparse
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np

import wekarank as wr
from wekarank.bireduct import find_bireduct, find_bireducts
from wekarank.bridge.folds import stratified_folds
from wekarank.bridge.instances import load_table
from wekarank.bridge.jvm import java_class
from wekarank.submodular import reduce_dataset

DEFAULT_DATA = Path(__file__).parents[2] / "shared" / "data" / "reference-only"
BUNDLED = ("wine", "glass", "segment-challenge", "soybean")
OTHERS = ("sonar", "ionosphere", "heart-c", "audiology", "waveform", "letter")
LEARNERS = (("trees.J48",), ("bayes.NaiveBayes",), ("lazy.IBk", 5))
FOLDS = DRAWS = 5
RECOMMENDED = {"ranking": "compact", "local_search": True}


def accuracy(train, test, rows=None, columns=None):
    if rows is not None:
        train = train.take(np.sort(rows))
    if columns is not None:
        kept = sorted({*map(int, columns), train.class_index})
        train, test = train.select(kept), test.select(kept)
    known, new = load_table(train).subset(), load_table(test).subset()
    scores = []
    for name, *arguments in LEARNERS:
        model = java_class(f"weka.classifiers.{name}")(*arguments)
        model.buildClassifier(known)
        evaluation = java_class("weka.classifiers.Evaluation")(known)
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
    instances = load_table(train).subset()
    merit = java_class("weka.attributeSelection.CfsSubsetEval")()
    merit.buildEvaluator(instances)
    return list(java_class("weka.attributeSelection.BestFirst")().search(merit, instances))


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


def noise_among(names):
    return [name for name in names if int(name[1:]) >= 22]


def columns(sets):
    table = compare(sets, 1500, column_fold)
    wins = int(np.sum(table["jmi"] > table["random"]))
    yield f"jmi beats random columns on {wins} of {len(sets)} sets", wins == len(sets)
    gap = np.mean(table["jmi"] - table["CFS"])
    yield f"jmi is {gap:+.2f} points from CFS (at least -0.5)", gap >= -0.5
    if "waveform" in sets:
        noise = noise_among(reduce_dataset(sets["waveform"], columns=10, function="jmi").names)
        yield f"jmi's first ten on all of waveform hold the noise {noise}", not noise


def row_fold(train, test, random):
    methods = {
        "herding": {"function": "herding", "per_class": True},
        "per-class": {"per_class": True},
        "default": {},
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


def rows(sets):
    # A tenth of a fold's training rows must have room for every class.
    roomy = {name: data for name, data in sets.items() if data.n_rows * 0.08 > len(data.classes)}
    table = compare(roomy, 1500, row_fold)
    for rival in ("random", "stratified"):
        leads = table["herding"] - table[rival]
        wins = f"{np.sum(leads > 0)} of {len(leads)} sets"
        yield f"herding leads {rival} rows by {leads.mean():.1f}, and on {wins}", leads.mean() > 0


def bireduct_fold(train, test, random):
    settings = {"paper": {}, "compact": {"ranking": "compact"}, "recommended": RECOMMENDED}
    found = dict(zip(settings, find_bireducts(train, settings.values()), strict=True))
    n_rows, n_columns = len(found["recommended"].rows), len(found["recommended"].attributes)
    jmi = reduce_dataset(train, columns=n_columns, function="jmi").attributes if n_columns else []
    return {
        "columns": n_columns,
        "all": accuracy(train, test),
        **{name: accuracy(train, test, b.rows, b.attributes) for name, b in found.items()},
        "random": at_random(train, test, random, n_rows, n_columns),
        "random cols": at_random(train, test, random, n_columns=n_columns),
        "jmi": accuracy(train, test, columns=jmi),
    }


def bireducts(sets):
    table = compare(sets, 600, bireduct_fold)
    for rival in ("random", "random cols"):
        leads = table["recommended"] - table[rival]
        wins = f"{np.sum(leads > 0)} of {len(leads)} sets"
        text = f"recommended leads {rival} by {leads.mean():.1f} (at least 5), and on {wins}"
        yield text, leads.mean() >= 5


def seeds(sets):
    print(f"\n{'fitness, 10 seeds':18}{'paper':>16}{'local search':>16}")
    for name, data in sets.items():
        settings = [{"seed": s, "local_search": on} for on in (False, True) for s in range(1, 11)]
        fitness = [
            found.history[-1].fitness for found in find_bireducts(sample(data, 300), settings)
        ]
        spans = (f"{min(part):.3f}-{max(part):.3f}" for part in (fitness[:10], fitness[10:]))
        print(f"{name:18}" + "".join(f"{span:>16}" for span in spans), flush=True)
    if "waveform" in sets:
        data = sample(sets["waveform"], 1000)
        without_noise = data.select([*range(21), data.class_index])
        found, clean = (find_bireduct(d, runs=3, **RECOMMENDED) for d in (data, without_noise))
        print(f"waveform: {found}; without its noise columns: {clean}")
        noise = noise_among(found.names)
        yield f"the recommended bireduct of waveform keeps the noise {noise}", not noise


PARTS = {part.__name__: part for part in (columns, rows, bireducts, seeds)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, metavar="FOLDER")
    parser.add_argument("--sets", nargs="+", metavar="FILE")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    files = arguments.sets or [*BUNDLED, *(arguments.data / f"{name}.arff" for name in OTHERS)]
    warnings.simplefilter("ignore", wr.WekarankWarning)
    try:
        sets = {Path(file).stem: wr.read(file) for file in files}
    except wr.InputError as error:
        parser.error(f"{error} Name the sets' folder with --data.")
    missed = False
    for part in arguments.parts or PARTS:
        for text, met in PARTS[part](sets):
            print(f"{'ok  ' if met else 'MISS'} {text}", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
