"""The thesis's replication against its targets. Exits 1 on a miss.

    python scripts/benchmark_replication.py [PART...] [--data FOLDER] [--keep FOLDER]

    speed      the offline Tables 4.9–4.14, from nothing, on two threads
    means      nine-set means and wins against the original program's
    synthetic  IBk5's gain on balanced near data, under both protocols
    times      Table 4.8's order

--data names a folder with UCI's poker-hand.arff and covtype-01percent.arff; without them, means
is skipped. --keep names a folder in which the last three parts resume.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from wekarank import replicate_thesis
from wekarank.render.document import Report, Table
from wekarank.render.text import render_text
from wekarank.replications.thesis.scores import METHODS, METRICS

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


def row(name, measured, target, met):
    return [name, measured, target, "ok" if met else "MISS"]


def speed(_data, _folder):
    with tempfile.TemporaryDirectory() as empty:
        wall, cpu = time.perf_counter(), time.process_time()
        replicate_thesis(empty, "4.9-4.14", jobs=2)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    measured = f"{wall:.0f} s ({cpu:.0f} s of CPU)"
    yield row("Offline Tables 4.9–4.14, both protocols", measured, "< 300 s", wall < 300)


def means(data, folder):
    files = [data / "poker-hand.arff", data / "covtype-01percent.arff"]
    if not all(file.exists() for file in files):
        yield ["Nine-set means and wins", "-", "-", f"skipped: {data} lacks the two files"]
        return
    scores = replicate_thesis(folder, "4.9-4.14", data=files).public
    original = {
        (learner, method): figures
        for learner, method, *figures in map(str.split, ORIGINAL_MEANS.strip().splitlines())
    }
    for learner in scores.learners:
        for method in METHODS:
            ours = np.ravel([scores.of("thesis", learner, method, m).mean(axis=0) for m in METRICS])
            pairs = zip(ours, original[learner, method], strict=True)
            equal = sum(f"{value:.2f}" == printed for value, printed in pairs)
            yield row(f"{learner} {method}: equal means", f"{equal} of 9", "9 of 9", equal == 9)
    for metric, expected in ORIGINAL_WINS.items():
        ours = " ".join("/".join(map(str, level)) for level in scores.wins("thesis", metric).T)
        yield row(f"Wins in {metric}", ours, expected, ours == expected)


def synthetic(_data, folder):
    scores = replicate_thesis(folder, "4.16", learners="IBk5").synthetic["balanced-near"]
    for protocol, expected in (("thesis", 8.0), ("weka", 3.4)):
        gain = scores.gains(protocol, "IBk5", "recall")[:, 1].mean()
        name = f"IBk5's gain in 2-recall, {protocol} protocol"
        yield row(name, f"{gain:.2f}", f"{expected} ± 0.6", abs(gain - expected) <= 0.6)


def times(_data, folder):
    for learner, timings in replicate_thesis(folder, "4.8").times.items():
        plain, dynamic, static = (timings[n].total_ms for n in ("classifier", "dynamic", "static"))
        measured = f"1 : {dynamic / plain:.2f} : {static / plain:.2f}"
        yield row(
            f"{learner}: classifier, dynamic, static", measured, "rising", plain < dynamic < static
        )


PARTS = {part.__name__: part for part in (speed, means, synthetic, times)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    beside = Path(__file__).resolve().parents[2] / "shared/data/reference-only"
    parser.add_argument("--data", type=Path, default=beside, metavar="FOLDER")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}. Choose from {', '.join(PARTS)}.")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            line
            for name in arguments.parts or PARTS
            for line in PARTS[name](arguments.data, arguments.keep or scratch)
        ]
    table = Table(["Figure", "Measured", "Target", "Verdict"], rows)
    print(render_text(Report("Replication of the thesis", [table])), end="")
    return int(any(verdict == "MISS" for *_, verdict in rows))


if __name__ == "__main__":
    sys.exit(main())
