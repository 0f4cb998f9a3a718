"""Submodular selection against its targets, beside apricot and submodlib.

    pip install apricot-select==0.6.1 submodlib-py==0.0.3      # for this script only
    python scripts/benchmark_submodular.py [PART...] [--data FOLDER]

FOLDER holds ReutersCorn-train.arff, ReutersCorn-test.arff and letter.arff. A part that lacks its
data, or its rival, is skipped. Speeds are ratios of CPU time on one thread. Exits 1 on a miss.

    picks    the same picks as apricot's naive greedy                      about 30 s
    speed    against apricot's repeated lazy fit, and extra memory         about 1 min
    compiled against submodlib's C++, on dense feature-based and set cover  about 15 s
    large    facility location on 50,000 simulated rows                    about 1 min
    quality  the faster optimisers' share of greedy's objective            about 5 s
    auc      ReutersCorn's test AUC at 1% of the columns                   about 15 s
"""

import argparse
import importlib.util
import itertools
import json
import os
import resource
import subprocess
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path

# These are read when numpy and numba load.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402

from wekarank.data.io.reading import read, read_matching  # noqa: E402
from wekarank.submodular import Function, select_rows  # noqa: E402

DEFAULT_DATA = Path(__file__).parents[2] / "shared" / "data" / "reference-only"
BINARY_COVERAGE = Function("max-coverage", binarize=True)


class Skip(Exception):
    """What a part needs is not here."""


def at_least(name, value, target, form):
    return name, form.format(value), "≥ " + form.format(target), value >= target


def at_most(name, value, target, form):
    return name, form.format(value), "≤ " + form.format(target), value <= target


def data_file(folder, name):
    if not (folder / name).exists():
        raise Skip(f"{name} is not in {folder}; name its folder with --data")
    return folder / name


def load_apricot():
    if importlib.util.find_spec("apricot") is None:
        raise Skip("apricot is not installed; run: pip install apricot-select==0.6.1")
    return importlib.import_module("apricot")


def reuters_columns(folder):
    """Words × documents, as the CSR matrix that apricot insists on."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    data = read(data_file(folder, "ReutersCorn-train.arff"))
    texts = [data.attributes[0].labels[int(code)] for code in data.column(0)]
    return TfidfVectorizer(min_df=2).fit_transform(texts).T.tocsr()


def letter_rows(folder, count):
    return np.array(read(data_file(folder, "letter.arff")).values[:count, :-1])


def share_of(items, percent):
    return -(-items.shape[0] * percent // 100)


def least_cpu_time(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def departures(items, function, theirs):
    """Steps at which apricot's pick is not ours, though the two gains are not within 1e-9.

    After a near tie the runs would drift apart, so ours restarts from apricot's picks.
    """
    done = wrong = 0
    while done < len(theirs):
        choose = partial(select_rows, items, function=function)
        ours = choose(len(theirs) - done, initial=theirs[:done])
        differing = np.flatnonzero(ours.indices != theirs[done:])
        if not len(differing):
            break
        best = ours.gains[differing[0]]
        done += differing[0] + 1
        # The other functions run on whole numbers here, where nothing excuses a difference.
        tied = function.name == "feature-based" and np.isclose(
            last_gain(items, theirs[:done]), best, rtol=1e-9, atol=0
        )
        wrong += not tied
    return wrong


def last_gain(items, order):
    """The last item's feature-based gain after the others, straight from the definition."""
    return np.sum(np.sqrt(items[order].sum(axis=0)) - np.sqrt(items[order[:-1]].sum(axis=0)))


def picks(folder):
    apricot = load_apricot()
    words, rows = reuters_columns(folder), letter_rows(folder, 2000)
    cases = [
        ("Reuters", words, 655, Function("feature-based"), apricot.FeatureBasedSelection),
        ("Reuters", words.sign(), 655, BINARY_COVERAGE, apricot.MaxCoverageSelection),
        ("letter", rows, 200, Function("facility-location"), apricot.FacilityLocationSelection),
        ("letter", rows, 150, Function("saturated-coverage"), apricot.SaturatedCoverageSelection),
        ("letter", rows, 200, Function("graph-cut"), apricot.GraphCutSelection),
        ("letter", rows, 200, Function("sum-redundancy"), apricot.SumRedundancySelection),
    ]
    for source, items, k, function, rival in cases:
        theirs = rival(k, optimizer="naive").fit(items).ranking
        name = f"{function.name}, {source}, k = {k}"
        yield at_most(
            f"{name}: picks unlike apricot's", departures(items, function, theirs), 0, "{}"
        )
        orders = {
            tuple(select_rows(items, k, function=function, optimizer=optimizer).indices)
            for optimizer in ("naive", "lazy", "two-stage")
        }
        yield at_most(f"{name}: orders of naive, lazy, two-stage", len(orders), 1, "{}")


def race(name, items, k, function, rival, target):
    rival(2, optimizer="lazy").fit(items[:50])
    theirs = least_cpu_time(lambda: rival(k, optimizer="lazy").fit(items), 2)
    ours = least_cpu_time(lambda: select_rows(items, k, function=function), 5)
    return at_least(
        f"{name} ({ours:.3f} s; apricot {theirs:.2f} s)", theirs / ours, target, "{:.1f}×"
    )


def speed(folder):
    apricot = load_apricot()
    words, rows = reuters_columns(folder), letter_rows(folder, 5000)
    for percent in (1, 5, 10, 25, 50):
        name, k = f"feature-based, Reuters, {percent}%", share_of(words, percent)
        target = 100 if percent == 50 else 30
        yield race(name, words, k, "feature-based", apricot.FeatureBasedSelection, target)
    name, k = "max coverage, Reuters, 10%", share_of(words, 10)
    yield race(name, words.sign(), k, BINARY_COVERAGE, apricot.MaxCoverageSelection, 30)
    name = "facility location, letter, k = 500"
    yield race(name, rows, 500, "facility-location", apricot.FacilityLocationSelection, 2)
    tracemalloc.start()
    select_rows(words, "50%", function="feature-based")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield at_most("feature-based, Reuters, 50%: extra memory", peak / 1e6, 20, "{:.1f} MB")


def compiled_race(name, items, k, function, make_rival):
    """Each side starts from the input that it asks for. submodlib's bare loop is shown too."""
    options = {"stopIfZeroGain": False, "stopIfNegativeGain": False, "show_progress": False}
    building = loop = np.inf
    for _ in range(3):
        start = time.process_time()
        rival = make_rival()
        built = time.process_time()
        found = rival.maximize(k, "LazyGreedy", **options)
        building, loop = min(building, built - start), min(loop, time.process_time() - built)
    objective = select_rows(items, k, function=function).objective
    if not np.isclose(objective, sum(gain for _, gain in found), rtol=0.01):
        raise AssertionError(f"{name}: the two objectives differ")
    ours = least_cpu_time(lambda: select_rows(items, k, function=function), 5)
    name = (
        f"{name}, {items.shape[0]:,} × {items.shape[1]:,}, k = {k} (loop alone {loop / ours:.1f}×)"
    )
    return at_least(name, (building + loop) / ours, 1, "{:.1f}×")


def compiled(folder):
    if importlib.util.find_spec("submodlib") is None:
        raise Skip("submodlib is not installed; run: pip install submodlib-py==0.0.3")
    from scipy import sparse
    from submodlib import FeatureBasedFunction, SetCoverFunction
    from submodlib_cpp import FeatureBased

    random = np.random.default_rng(1)
    for source, values, k in (
        ("letter", letter_rows(folder, 5000), 500),
        ("letter", letter_rows(folder, 20_000), 200),
        ("simulated", random.random((5000, 100)), 100),
        ("simulated", random.lognormal(size=(2000, 500)), 200),
    ):
        # submodlib always scales the features to 0..1.
        items = (values - values.min(axis=0)) / np.ptp(values, axis=0)
        arguments = len(items), items.tolist(), items.shape[1], False
        rival = partial(FeatureBasedFunction, *arguments, mode=FeatureBased.squareRoot)
        yield compiled_race(f"feature-based, {source}", items, k, "feature-based", rival)
    for source, items, k in (
        ("Reuters", reuters_columns(folder).sign(), 655),
        ("simulated", sparse.csr_array(random.random((5000, 1000)) < 0.02, dtype=float), 500),
        ("simulated", sparse.csr_array(random.random((5000, 200)) < 0.3, dtype=float), 100),
    ):
        sets = [set(row.tolist()) for row in np.split(items.indices, items.indptr[1:-1])]
        rival = partial(SetCoverFunction, len(sets), sets, items.shape[1])
        yield compiled_race(f"set cover, {source}", items, k, "max-coverage", rival)


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():
        # On Linux, getrusage would count the parent's memory too.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def large_run(neighbors):
    """One selection, alone in its process."""
    from scipy.spatial.distance import cdist

    points = np.random.default_rng(1).normal(size=(50_000, 16))
    function = Function("facility-location", neighbors=neighbors or None)
    start = time.process_time()
    chosen = select_rows(points, 100, function=function).indices
    seconds, megabytes = time.process_time() - start, peak_megabytes()
    distance = cdist(points, points[chosen], "sqeuclidean").min(axis=1).mean()
    print(json.dumps([seconds, megabytes, distance]))


def large(folder):
    distances = []
    for name, neighbors, limit in (("exact", 0, 250), ("50 neighbours", 50, 500)):
        command = [sys.executable, __file__, "--large-run", str(neighbors)]
        seconds, megabytes, distance = json.loads(subprocess.check_output(command))
        distances.append(distance)
        label = f"50,000 × 16, k = 100, {name} ({seconds:.0f} s): process"
        yield at_most(label, megabytes, limit, "{:.0f} MB")
    excess = distances[1] / distances[0] - 1
    yield at_most("50 neighbours: mean squared distance above exact", excess, 0.05, "{:.1%}")


def bidirectional_share(seed):
    from scipy.spatial.distance import cdist

    points = np.random.default_rng(seed).random((10, 3))
    distances = cdist(points, points, "sqeuclidean")
    similarity = distances.max() - distances
    subsets = np.array(list(itertools.product((0, 1), repeat=10)))
    optimum = ((subsets @ similarity) * (1 - subsets)).sum(axis=1).max()
    found = select_rows(points, None, function="graph-cut", optimizer="bidirectional", seed=seed)
    return found.objective / optimum


def quality(folder):
    share = np.mean([bidirectional_share(seed) for seed in range(200)])
    yield at_least("bidirectional, ten-item graph cuts: share of the optimum", share, 0.5, "{:.3f}")
    choose = partial(select_rows, reuters_columns(folder), "10%", function="feature-based")
    greedy = choose().objective
    targets = {"approximate-lazy": 0.99, "greedi": 0.99, "modular": 0.98}
    for optimizer, target in (targets | {"stochastic": 0.97, "sample": 0.90}).items():
        mean = np.mean([choose(optimizer=optimizer, seed=seed).objective for seed in range(1, 21)])
        yield at_least(
            f"{optimizer}, Reuters, 10%: share of greedy", mean / greedy, target, "{:.3f}"
        )


def auc(folder):
    from wekarank.replications.submodular.experiment import replicate_submodular

    train = read(data_file(folder, "ReutersCorn-train.arff"))
    test = read_matching(data_file(folder, "ReutersCorn-test.arff"), train)
    result = replicate_submodular(train, test=test, sizes=[1])
    measured = {name: scores[0].auc for name, scores in result.methods.items()}
    measured["full data"] = result.full.auc
    references = {"feature-based": 0.893, "PCA": 0.952, "two-phase": 0.979, "full data": 0.974}
    for name, reference in references.items():
        value = measured[name]
        yield f"{name}: AUC", f"{value:.3f}", f"{reference} ± 0.02", abs(value - reference) <= 0.02


PARTS = {part.__name__: part for part in (picks, speed, compiled, large, quality, auc)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, metavar="FOLDER")
    parser.add_argument("--large-run", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.large_run is not None:
        return large_run(arguments.large_run)
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    missed = False
    print(f"{'':72}{'measured':>10}{'target':>14}  verdict")
    for part in arguments.parts or PARTS:
        try:
            for name, measured, target, met in PARTS[part](arguments.data):
                print(f"{name:72}{measured:>10}{target:>14}  {'ok' if met else 'MISS'}", flush=True)
                missed |= not met
        except Skip as reason:
            print(f"{part}: skipped, as {reason}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
