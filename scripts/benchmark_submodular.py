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

import importlib.util
import itertools
import os
import tracemalloc
from functools import partial

# These are read when numpy and numba load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

import numpy as np
from harness import (
    Failed,
    Skip,
    arff_file,
    argument_parser,
    at_least,
    at_most,
    check,
    in_fresh_process,
    least_times,
    main,
    own_peak,
    timed,
)

from wekarank import read, read_matching, replicate_submodular
from wekarank.submodular import Function, select_rows

BINARY_COVERAGE = Function("max-coverage", binarize=True)


def load_apricot():
    if importlib.util.find_spec("apricot") is None:
        raise Skip("apricot is not installed; run: pip install apricot-select==0.6.1")
    return importlib.import_module("apricot")


def reuters_columns(folder):
    """Words × documents, as the CSR matrix that apricot insists on."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    data = read(arff_file(folder, "ReutersCorn-train"))
    texts = [data.attributes[0].labels[int(code)] for code in data.column(0)]
    return TfidfVectorizer(min_df=2).fit_transform(texts).T.tocsr()


def letter_rows(folder, count):
    return np.array(read(arff_file(folder, "letter")).values[:count, :-1])


def share_of(items, percent):
    return -(-items.shape[0] * percent // 100)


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


def picks(options):
    apricot = load_apricot()
    words, rows = reuters_columns(options.data), letter_rows(options.data, 2000)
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
            f"{name}: picks unlike apricot's",
            departures(items, function, theirs),
            0,
            unit="",
            form="d",
        )
        orders = {
            tuple(select_rows(items, k, function=function, optimizer=optimizer).indices)
            for optimizer in ("naive", "lazy", "two-stage")
        }
        yield at_most(
            f"{name}: orders of naive, lazy, two-stage", len(orders), 1, unit="", form="d"
        )


def race(name, items, k, function, rival, target):
    rival(2, optimizer="lazy").fit(items[:50])
    theirs, ours = least_times(
        lambda: rival(k, optimizer="lazy").fit(items),
        lambda: select_rows(items, k, function=function),
        turns=(2, 5),
    )
    return at_least(
        f"{name} ({ours:.3f} s; apricot {theirs:.2f} s)", theirs / ours, target, form=".1f"
    )


def speed(options):
    apricot = load_apricot()
    words, rows = reuters_columns(options.data), letter_rows(options.data, 5000)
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
    yield at_most(
        "feature-based, Reuters, 50%: extra memory", peak / 1e6, 20, unit=" MB", form=".1f"
    )


def compiled_race(name, items, k, function, make_rival):
    """Each side starts from the input that it asks for. submodlib's bare loop is shown too."""
    options = {"stopIfZeroGain": False, "stopIfNegativeGain": False, "show_progress": False}
    building = loop = np.inf
    for _ in range(3):
        rival, to_build = timed(make_rival)
        found, to_loop = timed(partial(rival.maximize, k, "LazyGreedy", **options))
        building, loop = min(building, to_build), min(loop, to_loop)
    objective = select_rows(items, k, function=function).objective
    if not np.isclose(objective, sum(gain for _, gain in found), rtol=0.01):
        raise Failed(f"{name}: the two objectives differ.")
    (ours,) = least_times(lambda: select_rows(items, k, function=function), turns=5)
    name = (
        f"{name}, {items.shape[0]:,} × {items.shape[1]:,}, k = {k} (loop alone {loop / ours:.1f}×)"
    )
    return at_least(name, (building + loop) / ours, 1, form=".1f")


def compiled(options):
    if importlib.util.find_spec("submodlib") is None:
        raise Skip("submodlib is not installed; run: pip install submodlib-py==0.0.3")
    from scipy import sparse
    from submodlib import FeatureBasedFunction, SetCoverFunction
    from submodlib_cpp import FeatureBased

    random = np.random.default_rng(1)
    for source, values, k in (
        ("letter", letter_rows(options.data, 5000), 500),
        ("letter", letter_rows(options.data, 20_000), 200),
        ("simulated", random.random((5000, 100)), 100),
        ("simulated", random.lognormal(size=(2000, 500)), 200),
    ):
        # submodlib always scales the features to 0..1.
        items = (values - values.min(axis=0)) / np.ptp(values, axis=0)
        arguments = len(items), items.tolist(), items.shape[1], False
        rival = partial(FeatureBasedFunction, *arguments, mode=FeatureBased.squareRoot)
        yield compiled_race(f"feature-based, {source}", items, k, "feature-based", rival)
    for source, items, k in (
        ("Reuters", reuters_columns(options.data).sign(), 655),
        ("simulated", sparse.csr_array(random.random((5000, 1000)) < 0.02, dtype=float), 500),
        ("simulated", sparse.csr_array(random.random((5000, 200)) < 0.3, dtype=float), 100),
    ):
        sets = [set(row.tolist()) for row in np.split(items.indices, items.indptr[1:-1])]
        rival = partial(SetCoverFunction, len(sets), sets, items.shape[1])
        yield compiled_race(f"set cover, {source}", items, k, "max-coverage", rival)


def large_run(neighbors):
    """One selection, alone in its process."""
    from scipy.spatial.distance import cdist

    points = np.random.default_rng(1).normal(size=(50_000, 16))
    function = Function("facility-location", neighbors=neighbors)
    chosen, seconds = timed(lambda: select_rows(points, 100, function=function).indices)
    megabytes = own_peak() / 1e6
    distance = cdist(points, points[chosen], "sqeuclidean").min(axis=1).mean()
    return seconds, megabytes, distance


def large(_):
    distances = []
    for name, neighbors, limit in (("exact", None, 250), ("50 neighbours", 50, 500)):
        seconds, megabytes, distance = in_fresh_process(large_run, neighbors)
        distances.append(distance)
        label = f"50,000 × 16, k = 100, {name} ({seconds:.0f} s): process"
        yield at_most(label, megabytes, limit, unit=" MB", form=".0f")
    excess = distances[1] / distances[0] - 1
    yield at_most(
        "50 neighbours: mean squared distance above exact", 100 * excess, 5, unit="%", form=".1f"
    )


def bidirectional_share(seed):
    from scipy.spatial.distance import cdist

    points = np.random.default_rng(seed).random((10, 3))
    distances = cdist(points, points, "sqeuclidean")
    similarity = distances.max() - distances
    subsets = np.array(list(itertools.product((0, 1), repeat=10)))
    optimum = ((subsets @ similarity) * (1 - subsets)).sum(axis=1).max()
    found = select_rows(points, None, function="graph-cut", optimizer="bidirectional", seed=seed)
    return found.objective / optimum


def quality(options):
    share = np.mean([bidirectional_share(seed) for seed in range(200)])
    yield at_least(
        "bidirectional, ten-item graph cuts: share of the optimum", share, 0.5, unit="", form=".3f"
    )
    choose = partial(select_rows, reuters_columns(options.data), "10%", function="feature-based")
    greedy = choose().objective
    targets = {"approximate-lazy": 0.99, "greedi": 0.99, "modular": 0.98}
    for optimizer, target in (targets | {"stochastic": 0.97, "sample": 0.90}).items():
        mean = np.mean([choose(optimizer=optimizer, seed=seed).objective for seed in range(1, 21)])
        yield at_least(
            f"{optimizer}, Reuters, 10%: share of greedy",
            mean / greedy,
            target,
            unit="",
            form=".3f",
        )


def auc(options):
    train = read(arff_file(options.data, "ReutersCorn-train"))
    test = read_matching(arff_file(options.data, "ReutersCorn-test"), train)
    result = replicate_submodular(train, test=test, sizes=[1])
    measured = {name: scores[0].auc for name, scores in result.methods.items()}
    measured["full data"] = result.full.auc
    references = {"feature-based": 0.893, "PCA": 0.952, "two-phase": 0.979, "full data": 0.974}
    for name, reference in references.items():
        value = measured[name]
        is_near = abs(value - reference) <= 0.02
        yield check(f"{name}: AUC", f"{value:.3f}", f"{reference} ± 0.02", is_near)


if __name__ == "__main__":
    main(argument_parser(__doc__, takes_data=True), picks, speed, compiled, large, quality, auc)
