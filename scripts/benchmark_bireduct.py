"""Bireducts against their targets for speed, memory and quality. Exits 1 on a miss.

    python scripts/benchmark_bireduct.py [PART...] [--data FOLDER]

FOLDER holds UCI's sonar, heart-c, ionosphere, waveform and letter as ARFF files. A set that is not
there is skipped. Times are CPU seconds on one thread, with the paper's settings unless they say
otherwise. Memory is the whole process's peak. A coverage is one subset's conflicts and kept rows.

    small     whole runs on five small sets                               about 10 s
    optimum   the greedy rows against an integer program's best           about 15 s
    waveform  5,000 rows, also against whole float64 matrices             about 1 min
    letter    20,000 rows: single coverages                               about 20 s
    large     20,000 rows: a whole run                                    about 4 min
"""

import itertools
import os
import warnings
from functools import partial

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
from harness import (
    Skip,
    arff_file,
    argument_parser,
    at_least,
    at_most,
    in_fresh_process,
    main,
    own_peak,
    timed,
)

from wekarank import read
from wekarank.bireduct import find_bireduct
from wekarank.bireduct._distances import LabelledRows
from wekarank.bireduct._subsets import Coverage

SIMILARITIES = ("sim1", "sim2", "sim3")
FEWEST_FEATURES = {"wine": 3, "sonar": 4, "heart-c": 3, "glass": 5, "ionosphere": 3}


def small_sets(folder):
    """The name and data of each that is at hand."""
    for name in FEWEST_FEATURES:
        try:
            yield name, read(arff_file(folder, name))
        except Skip as reason:
            print(f"Left out: {reason}.")


def seconds_at_most(name, seconds, limit):
    return at_most(name, seconds, limit, unit=" s", form=".3g")


def count_at_most(name, count, limit):
    return at_most(name, count, limit, unit="", form="d")


def coverage_of(data, similarity):
    return Coverage(LabelledRows(data, np.arange(data.n_rows), similarity))


def as_the_paper(data, **settings):
    return find_bireduct(data, ranking="fitness", local_search=False, **settings)


def subsets_of_sizes(data, sizes):
    random = np.random.default_rng(1)
    return [random.permutation(len(data.feature_indices)) < size for size in sizes]


def small(options):
    for name, data in small_sets(options.data):
        runs = [timed(partial(as_the_paper, data, seed=seed)) for seed in range(1, 11)]
        others = [timed(partial(as_the_paper, data, similarity=each)) for each in SIMILARITIES[:2]]
        slowest = max(seconds for _, seconds in runs + others)
        yield seconds_at_most(f"{name}: slowest run", slowest, 1)
        fewest = min(len(result.attributes) for result, _ in runs)
        yield count_at_most(f"{name}: fewest features of ten seeds", fewest, FEWEST_FEATURES[name])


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


def optimum(options):
    gaps = []
    for _, data in small_sets(options.data):
        n = data.n_rows
        for similarity in SIMILARITIES:
            coverage = coverage_of(data, similarity)
            sizes = np.random.default_rng(1).integers(1, len(data.feature_indices), 400)
            subsets = {subset.tobytes(): subset for subset in subsets_of_sizes(data, sizes)}
            in_range = (s for s in subsets.values() if 0.6 <= coverage.counts(s).sum() / n <= 0.97)
            for subset in itertools.islice(in_range, 20):
                whole = slice(0, len(coverage.table.classes))
                best = most_rows_possible(coverage.conflicts(subset).tile(whole, whole)[:n, :n])
                gaps.append(100 * (best - coverage.counts(subset).sum()) / n)
    name = f"rows short of the optimum: mean of {len(gaps)} (worst {max(gaps):.1f}%)"
    yield at_most(name, np.mean(gaps), 0.5, unit="%", form=".3g")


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


def coverages(name, data, sizes, limit):
    for similarity in SIMILARITIES:
        coverage, subsets = coverage_of(data, similarity), subsets_of_sizes(data, sizes)
        slowest = max(timed(partial(coverage.rows, subset))[1] for subset in subsets)
        yield seconds_at_most(f"{name}, {similarity}: slowest coverage", slowest, limit)


def run_alone(file):
    result, seconds = timed(partial(as_the_paper, read(file)))
    return f"{len(result.attributes)} features, {len(result.rows):,} rows", seconds, own_peak()


def whole_run(file, most_seconds, most_megabytes):
    size, seconds, peak = in_fresh_process(run_alone, file)
    yield seconds_at_most(f"{file.stem}, sim3: whole run ({size})", seconds, most_seconds)
    yield at_most(f"{file.stem}, sim3: memory", peak / 1e6, most_megabytes, unit=" MB", form=".0f")


def waveform(options):
    file = arff_file(options.data, "waveform")
    data = read(file)
    yield from coverages("waveform", data, (1, 2, 4, 8, 12, 20, 39), 0.4)
    coverage = coverage_of(data, "sim3")
    for subset in subsets_of_sizes(data, (4, 10, 20)):
        plain, slow = timed(partial(whole_matrix_rows, data, subset))
        kept, fast = timed(partial(coverage.rows, subset))
        label = f"waveform, {subset.sum()} features"
        unlike = len(np.setxor1d(plain, coverage.table.rows[kept]))
        yield count_at_most(f"{label}: rows unlike the whole matrix's", unlike, 0)
        yield at_least(f"{label}: speed against its {slow:.2f} s", slow / fast, 10)
    yield from whole_run(file, 60, 150)
    yield seconds_at_most("waveform: the defaults", timed(partial(find_bireduct, data))[1], 120)


def letter(options):
    data = read(arff_file(options.data, "letter"))
    yield from coverages("letter", data, (1, 3, 5, 8, 12, 15), 3)


def large(options):
    yield from whole_run(arff_file(options.data, "letter"), 400, 250)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "no row was kept")
    main(argument_parser(__doc__, takes_data=True), small, optimum, waveform, letter, large)
