"""Bireducts against their targets for speed, memory and quality. Exits 1 on a miss.

    python scripts/benchmark_bireduct.py [PART...] [--data FOLDER]

FOLDER holds UCI's sonar, heart-c, ionosphere, waveform and letter as ARFF files. A set that is not
there is skipped. Times are CPU seconds on one thread, at epsilon 0.2. Memory is the whole
process's peak. A coverage is one subset's conflicts and kept rows.

    small     whole runs on five small sets                               about 10 s
    optimum   the greedy rows against an integer program's best           about 15 s
    waveform  5,000 rows, also against whole float64 matrices             about 30 s
    letter    20,000 rows: single coverages                               about 20 s
    large     20,000 rows: a whole run                                    about 4 min
"""

import argparse
import itertools
import multiprocessing
import os
import resource
import sys
import time
import warnings
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np

from wekarank.bireduct import find_bireduct
from wekarank.bireduct._coverage import Coverage
from wekarank.bireduct._labelled_rows import LabelledRows
from wekarank.data.bundled import bundled_names
from wekarank.data.io.reading import read

SIMILARITIES = ("sim1", "sim2", "sim3")
FEWEST_FEATURES = {"wine": 3, "sonar": 4, "heart-c": 3, "glass": 5, "ionosphere": 3}


class Scorecard:
    def __init__(self, folder):
        self.folder = folder
        self.missed = False

    def sets(self, *names):
        """The name and data of each set that is at hand."""
        for name in names:
            path = self.folder / f"{name}.arff"
            if name in bundled_names() or path.exists():
                yield name, read(name if name in bundled_names() else path)
            else:
                print(f"{name}: skipped, as {path} does not exist. Name its folder with --data.")

    def check(self, name, value, sign, target, unit=""):
        met = value <= target if sign == "≤" else value >= target
        self.missed |= not met
        cells = f"{value:.3g}{unit}", f"{sign} {target:g}{unit}", "ok" if met else "MISS"
        print(f"{name:64}{cells[0]:>10}{cells[1]:>10}  {cells[2]}", flush=True)


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def coverage_of(data, similarity):
    return Coverage(LabelledRows(data, np.arange(data.n_rows), similarity))


def subsets_of_sizes(data, sizes):
    random = np.random.default_rng(1)
    return [random.permutation(len(data.feature_indices)) < size for size in sizes]


def small(card):
    for name, data in card.sets(*FEWEST_FEATURES):
        runs = [timed(find_bireduct, data, seed=seed) for seed in range(1, 11)]
        others = [timed(find_bireduct, data, similarity=each) for each in SIMILARITIES[:2]]
        slowest = max(seconds for _, seconds in runs + others)
        card.check(f"{name}: slowest run", slowest, "≤", 1, " s")
        fewest = min(len(result.attributes) for result, _ in runs)
        card.check(f"{name}: fewest features of ten seeds", fewest, "≤", FEWEST_FEATURES[name])


def most_rows_possible(conflicts):
    """An integer program's bound on the conflict-free rows, exact unless it runs out of time."""
    from scipy import optimize, sparse

    pairs = np.argwhere(np.triu(conflicts))
    cells = np.repeat(np.arange(len(pairs)), 2), pairs.ravel()
    both = sparse.csr_array((np.ones(pairs.size), cells), shape=(len(pairs), len(conflicts)))
    solution = optimize.milp(
        -np.ones(len(conflicts)),
        constraints=optimize.LinearConstraint(both, ub=1),
        integrality=1,
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": 10},
    )
    return int(1e-6 - solution.mip_dual_bound)


def optimum(card):
    gaps = []
    for _, data in card.sets(*FEWEST_FEATURES):
        n = data.n_rows
        for similarity in SIMILARITIES:
            coverage = coverage_of(data, similarity)
            sizes = np.random.default_rng(1).integers(1, len(data.feature_indices), 400)
            subsets = {subset.tobytes(): subset for subset in subsets_of_sizes(data, sizes)}
            in_range = (s for s in subsets.values() if 0.6 <= coverage.size(s) / n <= 0.97)
            for subset in itertools.islice(in_range, 20):
                whole = slice(0, len(coverage.table.classes))
                best = most_rows_possible(coverage.conflicts(subset).tile(whole, whole)[:n, :n])
                gaps.append(100 * (best - coverage.size(subset)) / n)
    name = f"rows short of the optimum: mean of {len(gaps)} (worst {max(gaps):.1f}%)"
    card.check(name, np.mean(gaps), "≤", 0.5, "%")


def whole_matrix_rows(data, subset):
    """The kept rows under sim3 the obvious way, for numeric data with no missing values."""
    columns, y = data.dense().T[data.feature_indices], data.y
    total = np.zeros((data.n_rows, data.n_rows))
    for column in columns[subset]:
        total += np.minimum(1, np.abs(column[:, None] - column) / column.std(ddof=1))
    groups = np.unique(columns[~subset].T, axis=0, return_inverse=True)[1]
    conflicts = (total < 1 - 1e-9) & (y[:, None] != y) & (groups[:, None] != groups)
    kept, counts = np.ones(data.n_rows, dtype=bool), conflicts.sum(axis=1)
    while counts[worst := counts.argmax()] > 0:
        kept[worst], counts[worst] = False, 0
        counts -= conflicts[worst]

    def extended(rows):
        for row in np.flatnonzero(~rows):
            rows[row] = not (conflicts[row] & rows).any()
        return rows

    kept, largest = extended(kept), y == np.bincount(y).argmax()
    return np.flatnonzero(extended(largest) if largest.sum() > kept.sum() else kept)


def check_coverages(card, name, data, sizes, limit):
    for similarity in SIMILARITIES:
        coverage = coverage_of(data, similarity)
        slowest = max(timed(coverage.rows, subset)[1] for subset in subsets_of_sizes(data, sizes))
        card.check(f"{name}, {similarity}: slowest coverage", slowest, "≤", limit, " s")


def run_alone(path):
    result, seconds = timed(find_bireduct, read(path))
    status = Path("/proc/self/status")
    if status.exists():  # Here getrusage would include the peak of the parent.
        peak = 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{len(result.attributes)} features, {len(result.rows):,} rows", seconds, peak / 1e6


def check_run(card, name, data, most_seconds, most_megabytes):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        size, seconds, megabytes = pool.apply(run_alone, [data.source])
    card.check(f"{name}, sim3: whole run ({size})", seconds, "≤", most_seconds, " s")
    card.check(f"{name}, sim3: memory", megabytes, "≤", most_megabytes, " MB")


def waveform(card):
    for name, data in card.sets("waveform"):
        check_coverages(card, name, data, (1, 2, 4, 8, 12, 20, 39), 0.4)
        coverage = coverage_of(data, "sim3")
        for subset in subsets_of_sizes(data, (4, 10, 20)):
            plain, slow = timed(whole_matrix_rows, data, subset)
            kept, fast = timed(coverage.rows, subset)
            label = f"{name}, {subset.sum()} features"
            unlike = len(np.setxor1d(plain, coverage.table.rows[kept]))
            card.check(f"{label}: rows unlike the whole matrix's", unlike, "≤", 0)
            card.check(f"{label}: speed against its {slow:.2f} s", slow / fast, "≥", 10, "×")
        check_run(card, name, data, 60, 150)


def letter(card):
    for name, data in card.sets("letter"):
        check_coverages(card, name, data, (1, 3, 5, 8, 12, 15), 3)


def large(card):
    for name, data in card.sets("letter"):
        check_run(card, name, data, 400, 250)


def main():
    parts = {part.__name__: part for part in (small, optimum, waveform, letter, large)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    beside = Path(__file__).resolve().parents[2] / "shared/data/reference-only"
    parser.add_argument("--data", type=Path, default=beside, metavar="FOLDER")
    options = parser.parse_args()
    for name in options.parts:
        if name not in parts:
            parser.error(f"{name!r} is not a part")
    warnings.filterwarnings("ignore", "no row was kept")
    card = Scorecard(options.data)
    print(f"{'measured':>74}{'target':>10}  verdict")
    for name in options.parts or parts:
        parts[name](card)
    sys.exit(card.missed)


if __name__ == "__main__":
    main()
