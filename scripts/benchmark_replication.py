"""The thesis's replication against its targets. Exits 1 on a miss.

    python scripts/benchmark_replication.py [PART...] [--data FOLDER] [--keep FOLDER]

    speed      the offline Tables 4.9–4.14, from nothing, on two threads
    means      nine-set means and wins against the original program's
    synthetic  IBk5's gain on balanced near data, under both protocols
    times      Table 4.8's order

--data names a folder with UCI's poker-hand.arff and covtype-01percent.arff; without them, means
is skipped. --keep names a folder in which the last three parts resume.
"""

import time
from pathlib import Path

import numpy as np
from harness import arff_file, argument_parser, check, main, timed

from wekarank import replicate_thesis

METHODS, METRICS = ("benchmark", "cascade"), ("accuracy", "precision", "recall")

# What the thesis's own program gives on the nine public sets: accuracy, macro precision and macro
# recall, each at levels 1 to 3.
ORIGINAL_MEANS = """
J48          benchmark  79.74 88.06 92.43  69.82 79.61 83.49  69.71 78.77 83.51
J48          cascade    79.91 92.10 97.16  69.82 80.54 88.97  69.71 80.84 88.75
NaiveBayes   benchmark  75.39 88.97 97.17  64.49 77.11 86.46  64.78 77.41 87.32
NaiveBayes   cascade    75.39 88.87 97.13  64.49 76.96 86.36  64.78 77.37 87.24
SMO          benchmark  79.35 91.52 97.00  67.32 77.39 87.43  66.48 76.73 87.60
SMO          cascade    79.36 91.54 97.12  67.32 77.74 88.62  66.48 76.91 88.26
RandomForest benchmark  84.29 93.94 98.13  75.83 87.22 91.77  72.19 83.98 90.48
RandomForest cascade    84.31 93.33 98.06  75.83 83.40 91.87  72.19 80.72 90.65
IBk5         benchmark  81.31 91.47 95.42  71.78 82.07 87.58  67.42 79.57 86.54
IBk5         cascade    81.13 92.09 97.11  71.78 83.19 88.23  67.42 79.57 87.31
IBk7         benchmark  80.98 91.68 96.05  72.79 83.24 88.18  66.85 79.68 87.12
IBk7         cascade    80.78 92.17 97.15  72.79 83.87 88.38  66.85 78.92 86.98
IBk9         benchmark  81.05 91.82 96.44  73.53 84.40 88.36  66.17 80.11 87.14
IBk9         cascade    80.92 91.50 96.99  73.53 82.77 87.84  66.17 76.10 86.34
"""
#: For each level: the benchmark's wins, the cascade's, and ties.
ORIGINAL_WINS = {
    "accuracy": "16/19/28 14/32/17 10/25/28",
    "precision": "0/0/63 14/31/18 10/35/18",
    "recall": "0/0/63 16/28/19 11/34/18",
}


def kept(options, tables, **settings):
    return replicate_thesis(options.keep or options.scratch / "kept", tables, **settings)


def speed(options):
    start = time.perf_counter()
    _, cpu = timed(lambda: replicate_thesis(options.scratch / "speed", "4.9-4.14", jobs=2))
    wall = time.perf_counter() - start
    measured = f"{wall:.0f} s ({cpu:.0f} s of CPU)"
    yield check("Offline Tables 4.9–4.14, both protocols", measured, "< 300 s", wall < 300)


def means(options):
    files = [arff_file(options.data, name) for name in ("poker-hand", "covtype-01percent")]
    scores = kept(options, "4.9-4.14", data=files).public
    original = {
        (learner, method): figures
        for learner, method, *figures in map(str.split, ORIGINAL_MEANS.strip().splitlines())
    }
    for learner in scores.learners:
        for method in METHODS:
            ours = np.ravel([scores.of("thesis", learner, method, m).mean(axis=0) for m in METRICS])
            pairs = zip(ours, original[learner, method], strict=True)
            equal = sum(f"{value:.2f}" == printed for value, printed in pairs)
            yield check(f"{learner} {method}: equal means", f"{equal} of 9", "9 of 9", equal == 9)
    for metric, expected in ORIGINAL_WINS.items():
        ours = " ".join("/".join(map(str, level)) for level in scores.wins("thesis", metric).T)
        yield check(f"Wins in {metric}", ours, expected, ours == expected)


def synthetic(options):
    scores = kept(options, "4.16", learners="IBk5").synthetic["balanced-near"]
    for protocol, expected in (("thesis", 8.0), ("weka", 3.4)):
        gain = scores.gains(protocol, "IBk5", "recall")[:, 1].mean()
        name = f"IBk5's gain in 2-recall, {protocol} protocol"
        yield check(name, f"{gain:.2f}", f"{expected} ± 0.6", abs(gain - expected) <= 0.6)


def times(options):
    for learner, timings in kept(options, "4.8").times.items():
        plain, dynamic, static = (timings[n].total_ms for n in ("classifier", "dynamic", "static"))
        measured = f"1 : {dynamic / plain:.2f} : {static / plain:.2f}"
        yield check(
            f"{learner}: classifier, dynamic, static", measured, "rising", plain < dynamic < static
        )


if __name__ == "__main__":
    parser = argument_parser(__doc__, takes_data=True)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    main(parser, speed, means, synthetic, times)
