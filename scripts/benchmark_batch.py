"""Batches against their targets for time and memory. Exits 1 on a miss.

    python scripts/benchmark_batch.py [PART...]

Each figure is a ratio of whole processes, from start to the last report, on simulated files
except in the last part.

    many     300 small files against 30, and running the 300 again      about 35 s
    large    24 files of a million values against 4                     about 35 s
    prior    a batch on bundled sets with prior added, against without  about 40 s
"""

import itertools
import statistics

import numpy as np
from harness import argument_parser, at_most, by_turns, main, measure_wekarank

from wekarank import Dataset, write

#: Java grows into whatever heap it is given, so a leak shows only against a fixed one.
HEAP = "128m"


def simulate(folder, count, rows, columns):
    folder.mkdir()
    for seed in range(count):
        y = np.arange(rows) % 4
        X = np.random.default_rng(seed).normal(y[:, None], 1.2, (rows, columns)).round(2)
        write(Dataset.from_arrays(X, y), folder / f"set{seed}.arff")
    return folder


def batch(label, data, *flags, output=None):
    output = output or f"{data}-results"
    usage = measure_wekarank("batch", data, "-o", output, "--heap", HEAP, *flags)
    megabytes = usage.peak / 2**20
    print(f"{label:28}{usage.wall:7.1f} s{usage.cpu:7.1f} s of CPU{megabytes:7.0f} MB", flush=True)
    return usage


def many(options):
    few = batch("30 small files", simulate(options.scratch / "30", 30, 150, 4))
    lots = batch("300 small files", simulate(options.scratch / "300", 300, 150, 4))
    again = batch("the same 300 again", options.scratch / "300")
    yield at_most("time, 300 files over 30", lots.wall / few.wall, 12)
    yield at_most("peak memory, 300 files over 30", lots.peak / few.peak, 1.25)
    yield at_most("time, 300 stored files over 300 new", again.wall / lots.wall, 0.5)


def large(options):
    flags = "-W", "ZeroR", "-x", "2"
    few = batch("4 large files", simulate(options.scratch / "4", 4, 5_000, 200), *flags)
    lots = batch("24 large files", simulate(options.scratch / "24", 24, 5_000, 200), *flags)
    yield at_most("peak memory, 24 large files over 4", lots.peak / few.peak, 1.25)


def prior(options):
    work = "glass", "soybean", "segment-challenge", "-W", "J48", "-W", "NaiveBayes", "--runs", "2"
    methods = "--method", "benchmark", "--method", "cascade", "--method", "prior"
    # In a folder that is already filled, a batch would have nothing to do.
    folders = (options.scratch / f"turn-{turn}" for turn in itertools.count())
    defaults, priors = by_turns(
        lambda: batch("the default methods", *work, output=next(folders)),
        lambda: batch("with prior", *work, *methods, output=next(folders)),
        turns=3,
    )
    ratios = [added.cpu / default.cpu for default, added in zip(defaults, priors, strict=True)]
    yield at_most("CPU time, with prior over without", statistics.median(ratios), 1.1)


if __name__ == "__main__":
    main(argument_parser(__doc__), many, large, prior)
