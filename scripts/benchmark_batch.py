"""Batches against their targets for time and memory. Exits 1 on a miss.

    python scripts/benchmark_batch.py [PART...]

Each figure is a ratio of whole processes, from start to the last report, on simulated files
except in the last part.

    many     300 small files against 30, and running the 300 again      about 35 s
    large    24 files of a million values against 4                     about 35 s
    prior    a batch on bundled sets with prior added, against without  about 40 s
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wekarank import Dataset, write

#: Java grows into whatever heap it is given, so a leak shows only against a fixed one.
HEAP = "128m"


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


def simulate(folder, count, rows, columns):
    folder.mkdir()
    for seed in range(count):
        y = np.arange(rows) % 4
        X = np.random.default_rng(seed).normal(y[:, None], 1.2, (rows, columns)).round(2)
        write(Dataset.from_arrays(X, y), folder / f"set{seed}.arff")
    return folder


def measure(label, data, *options, output=None):
    command = [sys.executable, "-m", "wekarank", "batch", data, "-o", output or f"{data}-results"]
    start = time.perf_counter()
    process = subprocess.Popen([*command, "--heap", HEAP, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label}: the batch failed.")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = usage.ru_utime + usage.ru_stime
    found = Usage(time.perf_counter() - start, peak, cpu)
    print(f"{label:28}{found.seconds:7.1f} s{cpu:7.1f} s of CPU{peak:7.0f} MB", flush=True)
    return found


def many(folder):
    few = measure("30 small files", simulate(folder / "30", 30, 150, 4))
    lots = measure("300 small files", simulate(folder / "300", 300, 150, 4))
    again = measure("the same 300 again", folder / "300")
    yield "time, 300 files over 30", lots.seconds / few.seconds, 12
    yield "peak memory, 300 files over 30", lots.megabytes / few.megabytes, 1.25
    yield "time, 300 stored files over 300 new", again.seconds / lots.seconds, 0.5


def large(folder):
    options = "-W", "ZeroR", "-x", "2"
    few = measure("4 large files", simulate(folder / "4", 4, 5_000, 200), *options)
    lots = measure("24 large files", simulate(folder / "24", 24, 5_000, 200), *options)
    yield "peak memory, 24 large files over 4", lots.megabytes / few.megabytes, 1.25


def prior(folder):
    batch = "glass", "soybean", "segment-challenge", "-W", "J48", "-W", "NaiveBayes", "--runs", "2"
    methods = "--method", "benchmark", "--method", "cascade", "--method", "prior"
    ratios = []
    for turn in range(3):
        default = measure("the default methods", *batch, output=folder / f"default-{turn}")
        added = measure("with prior", *batch, *methods, output=folder / f"prior-{turn}")
        ratios.append(added.cpu_seconds / default.cpu_seconds)
    yield "CPU time, with prior over without", statistics.median(ratios), 1.1


def main():
    parts = {"many": many, "large": large, "prior": prior}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}. The parts are {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        checks = [check for name in chosen for check in parts[name](Path(folder))]
    print(f"\n{'':40}{'measured':>10}{'target':>10}")
    for name, value, target in checks:
        print(f"{name:40}{value:10.2f}{f'≤ {target:g}':>10}  {'ok' if value <= target else 'MISS'}")
    return int(any(value > target for _, value, target in checks))


if __name__ == "__main__":
    sys.exit(main())
