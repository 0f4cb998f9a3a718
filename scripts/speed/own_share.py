"""Prints, as JSON, what wekarank itself spends on a file, outside Weka's training and predicting.

The work is to read the file, cross-validate with full lists on one thread, and compute the metrics.
Start-up is left out, since a large fixed cost would hide any growth.
"""

import json
import sys
import time
import tracemalloc
import warnings

import wekarank as wr
from wekarank.bridge.jvm import java_class

FOLDS = 3
REPEATS = 3


def evaluate(learner, file, **options):
    start = time.perf_counter()
    result = wr.cross_validate(
        learner, wr.read(file), folds=FOLDS, rankings=True, jobs=1, **options
    )
    summary = result.to_dict()
    return time.perf_counter() - start, summary


def seconds_outside_models(file):
    seconds, summary = evaluate("NaiveBayes", file)
    return seconds - summary["times"]["train"] - summary["times"]["predict"]


def seconds_with_idle_learner(file):
    """A model's recorded time includes handing it its rows. With ZeroR, little else is left."""
    return evaluate("ZeroR", file)[0]


def python_bytes(file):
    tracemalloc.start()
    try:
        evaluate("NaiveBayes", file)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def java_bytes(file):
    """The most that stays live in Java's heap, with a learner that holds nothing."""
    pools = java_class("java.lang.management.ManagementFactory").getMemoryPoolMXBeans()
    heap = [pool for pool in pools if pool.getType().name() == "HEAP"]

    def live():
        java_class("java.lang.System").gc()
        # As the collector left it: the worker thread has allocated more by now.
        return sum(int(pool.getCollectionUsage().getUsed()) for pool in heap)

    before, samples = live(), []
    evaluate("ZeroR", file, progress=lambda done, total: samples.append(live()))
    return max(samples) - before


def main(file):
    warnings.simplefilter("ignore", wr.WekarankWarning)
    # The least of a few runs leaves out the first, which starts Java and compiles.
    share = {
        "outside": min(seconds_outside_models(file) for _ in range(REPEATS)),
        "idle": min(seconds_with_idle_learner(file) for _ in range(REPEATS)),
        "python": python_bytes(file),
        "java": java_bytes(file),
    }
    print(json.dumps(share))


if __name__ == "__main__":
    main(sys.argv[1])
