"""How fast, and in how much memory, wekarank reads simulated ARFF and CSV files.

    python scripts/benchmark_reading.py [csv] [speed] [scale] [sparse] [limits]

csv takes about a minute, speed 30 s, scale 40 s and 600 MB of disk, sparse 10 s and limits 15 s.
Each read runs in a fresh process. Its clock starts once the imports are done and the JVM is up, and
its memory is the growth of the peak resident size from then on.
"""

import gzip
import io
import time
import warnings
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import (
    Check,
    Failed,
    argument_parser,
    at_least,
    at_most,
    by_turns,
    in_fresh_process,
    main,
    own_peak,
)

from wekarank import InputError, read
from wekarank.data.io.limits import MAX_ATTRIBUTES, MAX_LINE_LENGTH, MAX_UNPACKED_BYTES
from wekarank.data.io.reading import read_joined, read_matching_in_pieces

FEATURES = 50
ROWS_IN_50_MB = 105_000
LABELS = [f"class{number}" for number in range(10)]
MEGABYTE = 1e6


class Reading(NamedTuple):
    """``outcome`` is the number of rows, or the refusal. The fastest of several is the least."""

    seconds: float
    cpu: float
    bytes: int
    outcome: int | str


def our_reader():
    import pandas  # noqa: F401
    import scipy.sparse  # noqa: F401

    return lambda path: read_joined([path], purpose="look").n_rows


def pandas_reader():
    import pandas as pd

    return lambda path: len(pd.read_csv(path))


def piecewise_reader():
    import pandas  # noqa: F401

    def load(path):
        with Path(path).open() as stream:
            top = read(io.StringIO("".join(islice(stream, 1000))))
        return sum(data.n_rows for data, _ in read_matching_in_pieces(path, top))

    return load


def liac_reader():
    import arff

    def load(path):
        with Path(path).open() as stream:
            return len(arff.load(stream)["data"])

    return load


def weka_reader():
    from wekarank.bridge.jvm import java_class

    loader, file = java_class("weka.core.converters.ArffLoader")(), java_class("java.io.File")

    def load(path):
        loader.setFile(file(path))
        # JPype's own integer cannot be unpickled by the parent, which runs no Java.
        return int(loader.getDataSet().numInstances())

    return load


READERS = {"wekarank": our_reader, "liac-arff": liac_reader, "weka": weka_reader}


def read_here(reader, path):
    load = reader()
    warnings.simplefilter("ignore")
    before, start, cpu_start = own_peak(), time.perf_counter(), time.process_time()
    try:
        outcome = load(str(path))
    except InputError as error:
        outcome = error.message
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    return Reading(seconds, cpu, own_peak() - before, outcome)


def measure(reader, path, expected, repeats=1):
    """The fastest of the reads. ``expected`` is the number of rows, or part of the refusal."""
    run = min(in_fresh_process(read_here, reader, path) for _ in range(repeats))
    if not (run.outcome == expected if isinstance(expected, int) else expected in str(run.outcome)):
        raise Failed(f"{reader.__name__} gave {run.outcome!r} for {path.name}, not {expected!r}.")
    return run


def header(n_features):
    declared = "".join(f"@attribute x{index} numeric\n" for index in range(n_features))
    return f"@relation simulated\n{declared}@attribute class {{{','.join(LABELS)}}}\n@data\n"


def dense_file(path, top, times=1):
    random = np.random.default_rng(1)
    row = ",".join(["%.6f"] * FEATURES) + ",%s\n"
    numbers, labels = (
        random.normal(size=(ROWS_IN_50_MB, FEATURES)),
        random.choice(LABELS, ROWS_IN_50_MB),
    )
    rows = "".join(
        row % (*values.tolist(), label) for values, label in zip(numbers, labels, strict=True)
    )
    with path.open("w") as stream:
        stream.writelines([top, *[rows] * times])
    return path


def seconds_and_memory(what, run):
    times = f"{run.seconds:.2f} s ({run.cpu:.2f} s CPU)"
    return Check(what, f"{times}, {run.bytes / MEGABYTE:.0f} MB")


def speed(options):
    path = dense_file(options.scratch / "dense.arff", header(FEATURES))
    ways = (partial(measure, reader, path, ROWS_IN_50_MB) for reader in READERS.values())
    runs = dict(zip(READERS, map(min, by_turns(*ways, turns=3)), strict=True))
    for reader, run in runs.items():
        yield seconds_and_memory(f"{path.stat().st_size / MEGABYTE:.0f} MB of ARFF, {reader}", run)
    ours, matrix = runs["wekarank"], 8 * ROWS_IN_50_MB * (FEATURES + 1)
    yield at_least("speed against liac-arff", runs["liac-arff"].seconds / ours.seconds, 4)
    yield at_least("speed against Weka", runs["weka"].seconds / ours.seconds, 2)
    yield at_most("memory against the matrix", ours.bytes / matrix, 4)


def csv_tables():
    """Each takes about 50 MB as CSV."""
    import pandas as pd

    random = np.random.default_rng(1)
    yield "decimals", pd.DataFrame(random.normal(size=(ROWS_IN_50_MB, FEATURES)).round(6))
    yield "whole numbers", pd.DataFrame(random.integers(0, 1000, (250_000, FEATURES)))
    yield "labels", pd.DataFrame({at: random.choice(LABELS, 340_000) for at in range(20)})
    n_rows = 580_000
    log = pd.DataFrame(random.normal(size=(n_rows, 6)).round(4))
    log = log.mask(random.random(log.shape) < 0.05).assign(
        count=random.integers(0, 10**6, n_rows),
        site=random.choice(["north, upper", "south"], n_rows),
        time=pd.date_range("2024-01-01", periods=n_rows, freq="61s"),
    )
    yield "a log with times and gaps", log
    yield "the log with a text id", log.assign(id=[f"T{row}" for row in range(n_rows)])


def csv(options):
    """In CPU time, since pandas may spread a file over all cores."""
    path = options.scratch / "table.csv"
    for name, table in csv_tables():
        n_rows = len(table)
        table = table.add_prefix("x").assign(kind=np.resize(LABELS, n_rows))
        table.to_csv(path, index=False)
        ways = (partial(measure, reader, path, n_rows) for reader in (our_reader, pandas_reader))
        ours, theirs = (min(runs, key=lambda run: run.cpu) for runs in by_turns(*ways, turns=2))
        yield seconds_and_memory(f"{path.stat().st_size / MEGABYTE:.0f} MB of CSV: {name}", ours)
        yield seconds_and_memory("  pandas.read_csv", theirs)
        yield at_most("  CPU time against pandas", ours.cpu / theirs.cpu, 3)
        yield at_most("  memory against the matrix", ours.bytes / (8 * table.size), 3)


def scale(options):
    small = measure(
        our_reader, dense_file(options.scratch / "small.arff", header(FEATURES)), ROWS_IN_50_MB, 3
    )
    path = dense_file(options.scratch / "large.arff", header(FEATURES), times=10)
    large = measure(our_reader, path, 10 * ROWS_IN_50_MB, 2)
    yield seconds_and_memory(f"{path.stat().st_size / MEGABYTE:.0f} MB of ARFF, wekarank", large)
    yield at_most("time at ten times the size", large.seconds / small.seconds, 12)
    yield at_most("memory at ten times the size", large.bytes / small.bytes, 12)
    few = measure(piecewise_reader, options.scratch / "small.arff", ROWS_IN_50_MB)
    many = measure(piecewise_reader, path, 10 * ROWS_IN_50_MB)
    yield seconds_and_memory("the same in pieces", many)
    yield at_most("memory in pieces at ten times the size", many.bytes / few.bytes, 1.5)


def sparse(options):
    n_rows, n_features, per_row = 20_000, 50_000, 100
    random = np.random.default_rng(1)
    path = options.scratch / "sparse.arff"
    with path.open("w") as stream:
        stream.write(header(n_features))
        for _ in range(n_rows):
            columns = np.sort(random.choice(n_features, per_row, replace=False)).tolist()
            stream.write("{" + ",".join(f"{at} {1 + at % 7}" for at in columns) + "}\n")
    run = measure(our_reader, path, n_rows)
    yield seconds_and_memory(f"sparse, {n_rows:,} × {n_features:,}, wekarank", run)
    yield at_most(
        "memory against the dense matrix", run.bytes / (8 * n_rows * n_features), 0.02, form=".3f"
    )


def limits(options):
    """Each refusal's time, against the time that liac-arff takes for an ordinary 50 MB."""
    folder = options.scratch
    ordinary = dense_file(folder / "dense.arff", header(FEATURES))
    yardstick = measure(liac_reader, ordinary, ROWS_IN_50_MB).seconds
    (folder / "line.arff").write_text(header(1) + "1" * (2 * MAX_LINE_LENGTH))
    (folder / "attributes.arff").write_text(header(2 * MAX_ATTRIBUTES))
    # Members of a gzip file can be joined, so one packed block is enough to make a huge file.
    block = b"1,class0\n" * 2**21
    members = gzip.compress(block) * (4 * MAX_UNPACKED_BYTES // len(block))
    (folder / "unpacked size.arff.gz").write_bytes(gzip.compress(header(1).encode()) + members)
    for name in ("line.arff", "attributes.arff", "unpacked size.arff.gz"):
        run = measure(our_reader, folder / name, "limit")
        yield seconds_and_memory(f"refusal past the limit of {name.split('.')[0]}", run)
        yield at_most("  against liac-arff on 50 MB", run.seconds / yardstick, 1)


if __name__ == "__main__":
    main(argument_parser(__doc__), csv, speed, scale, sparse, limits)
