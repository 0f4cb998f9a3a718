"""How fast, and in how much memory, wekarank reads simulated ARFF and CSV files.

    python scripts/benchmark_reading.py [csv] [speed] [scale] [sparse] [limits]

csv takes about a minute, speed 30 s, scale 40 s and 600 MB of disk, sparse 10 s and limits 15 s.
Each read runs in a fresh process. Its clock starts once the imports are done and the JVM is up, and
its memory is the growth of the peak resident size from then on.
"""

import argparse
import gzip
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wekarank.data.io import limits
from wekarank.data.io.reading import read, read_matching_in_pieces
from wekarank.support.errors import InputError

FEATURES = 50
ROWS_IN_50_MB = 105_000
LABELS = [f"class{number}" for number in range(10)]
MEGABYTE = 1e6


class Result(NamedTuple):
    what: str
    measured: str
    target: str = ""
    is_met: bool = True


def at_least(what: str, ratio: float, bound: float) -> Result:
    return Result(what, f"{ratio:.2f}×", f"≥ {bound:g}×", ratio >= bound)


def at_most(what: str, ratio: float, bound: float) -> Result:
    return Result(what, f"{ratio:.2f}×", f"≤ {bound:g}×", ratio <= bound)


def our_reader() -> Callable[[str], int]:
    import pandas  # noqa: F401
    import scipy.sparse  # noqa: F401

    return lambda path: read(path).n_rows


def pandas_reader() -> Callable[[str], int]:
    import pandas as pd

    return lambda path: len(pd.read_csv(path))


def piecewise_reader() -> Callable[[str], int]:
    import pandas  # noqa: F401

    def load(path: str) -> int:
        with Path(path).open() as stream:
            top = read(io.StringIO("".join(islice(stream, 1000))))
        return sum(data.n_rows for data, _ in read_matching_in_pieces(path, top))

    return load


def liac_reader() -> Callable[[str], int]:
    import arff

    def load(path: str) -> int:
        with Path(path).open() as stream:
            return len(arff.load(stream)["data"])

    return load


def weka_reader() -> Callable[[str], int]:
    from wekarank.bridge.jvm import java_class

    loader, file = java_class("weka.core.converters.ArffLoader")(), java_class("java.io.File")

    def load(path: str) -> int:
        loader.setFile(file(path))
        return loader.getDataSet().numInstances()

    return load


READERS = {"wekarank": our_reader, "liac-arff": liac_reader, "weka": weka_reader}
OTHER_READERS = {"pandas": pandas_reader, "pieces": piecewise_reader}


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():
        # Unlike getrusage's, this peak is not inherited from the parent process.
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure_here(reader: str, path: str) -> None:
    load = (READERS | OTHER_READERS)[reader]()
    warnings.simplefilter("ignore")
    before, start, cpu_start = peak_bytes(), time.perf_counter(), time.process_time()
    try:
        outcome: int | str = load(path)
    except InputError as error:
        outcome = error.message
    times = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu_start}
    print(json.dumps({**times, "bytes": peak_bytes() - before, "outcome": outcome}), flush=True)


def measure(reader: str, path: Path, expected: int | str, repeats: int = 3) -> dict[str, Any]:
    """The fastest of several reads. ``expected`` is the number of rows, or part of the refusal."""
    command = [sys.executable, __file__, "--measure", reader, str(path)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    outcome = runs[0]["outcome"]
    if not (outcome == expected if isinstance(expected, int) else expected in str(outcome)):
        sys.exit(f"{reader} gave {outcome!r} for {path.name}, where {expected!r} was expected")
    return fastest(runs)


def fastest(runs: list[dict[str, Any]]) -> dict[str, Any]:
    return min(runs, key=lambda run: run["seconds"])


def header(n_features: int) -> str:
    declared = "".join(f"@attribute x{index} numeric\n" for index in range(n_features))
    return f"@relation simulated\n{declared}@attribute class {{{','.join(LABELS)}}}\n@data\n"


def dense_file(path: Path, top: str, times: int = 1) -> Path:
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


def seconds_and_memory(what: str, run: dict[str, Any]) -> Result:
    times = f"{run['seconds']:.2f} s ({run['cpu']:.2f} s CPU)"
    return Result(what, f"{times}, {run['bytes'] / MEGABYTE:.0f} MB")


def speed(folder: Path) -> Iterator[Result]:
    path = dense_file(folder / "dense.arff", header(FEATURES))
    # The readers take turns, so that a busy spell on the machine does not fall on one alone.
    rounds = [{name: measure(name, path, ROWS_IN_50_MB, 1) for name in READERS} for _ in range(3)]
    runs = {name: fastest([each[name] for each in rounds]) for name in READERS}
    for reader, run in runs.items():
        yield seconds_and_memory(f"{path.stat().st_size / MEGABYTE:.0f} MB of ARFF, {reader}", run)
    ours, matrix = runs["wekarank"], 8 * ROWS_IN_50_MB * (FEATURES + 1)
    yield at_least("speed against liac-arff", runs["liac-arff"]["seconds"] / ours["seconds"], 4)
    yield at_least("speed against Weka", runs["weka"]["seconds"] / ours["seconds"], 2)
    yield at_most("memory against the matrix", ours["bytes"] / matrix, 4)


def csv_tables() -> Iterator[tuple[str, Any]]:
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


def csv_files(folder: Path) -> Iterator[Result]:
    """In CPU time, since pandas may spread a file over all cores."""
    path = folder / "table.csv"
    for name, table in csv_tables():
        n_rows = len(table)
        table = table.add_prefix("x").assign(kind=np.resize(LABELS, n_rows))
        table.to_csv(path, index=False)
        rounds = [[measure(each, path, n_rows, 1) for each in ("wekarank", "pandas")] for _ in "12"]
        ours, theirs = (min(runs, key=lambda run: run["cpu"]) for runs in zip(*rounds, strict=True))
        yield seconds_and_memory(f"{path.stat().st_size / MEGABYTE:.0f} MB of CSV: {name}", ours)
        yield seconds_and_memory("  pandas.read_csv", theirs)
        yield at_most("  CPU time against pandas", ours["cpu"] / theirs["cpu"], 3)
        yield at_most("  memory against the matrix", ours["bytes"] / (8 * table.size), 3)


def scale(folder: Path) -> Iterator[Result]:
    small = measure("wekarank", dense_file(folder / "small.arff", header(FEATURES)), ROWS_IN_50_MB)
    path = dense_file(folder / "large.arff", header(FEATURES), times=10)
    large = measure("wekarank", path, 10 * ROWS_IN_50_MB, 2)
    yield seconds_and_memory(f"{path.stat().st_size / MEGABYTE:.0f} MB of ARFF, wekarank", large)
    yield at_most("time at ten times the size", large["seconds"] / small["seconds"], 12)
    yield at_most("memory at ten times the size", large["bytes"] / small["bytes"], 12)
    few = measure("pieces", folder / "small.arff", ROWS_IN_50_MB, 1)
    many = measure("pieces", path, 10 * ROWS_IN_50_MB, 1)
    yield seconds_and_memory("the same in pieces", many)
    yield at_most("memory in pieces at ten times the size", many["bytes"] / few["bytes"], 1.5)


def sparse(folder: Path) -> Iterator[Result]:
    n_rows, n_features, per_row = 20_000, 50_000, 100
    random = np.random.default_rng(1)
    path = folder / "sparse.arff"
    with path.open("w") as stream:
        stream.write(header(n_features))
        for _ in range(n_rows):
            columns = np.sort(random.choice(n_features, per_row, replace=False)).tolist()
            stream.write("{" + ",".join(f"{at} {1 + at % 7}" for at in columns) + "}\n")
    run = measure("wekarank", path, n_rows, 1)
    yield seconds_and_memory(f"sparse, {n_rows:,} × {n_features:,}, wekarank", run)
    yield at_most("memory against the dense matrix", run["bytes"] / (8 * n_rows * n_features), 0.02)


def past_limits(folder: Path) -> Iterator[Result]:
    """Each refusal's time, against the time that liac-arff takes for an ordinary 50 MB."""
    ordinary = dense_file(folder / "dense.arff", header(FEATURES))
    yardstick = measure("liac-arff", ordinary, ROWS_IN_50_MB, 1)["seconds"]
    (folder / "line.arff").write_text(header(1) + "1" * (2 * limits.MAX_LINE_LENGTH))
    (folder / "attributes.arff").write_text(header(2 * limits.MAX_ATTRIBUTES))
    # Members of a gzip file can be joined, so one packed block is enough to make a huge file.
    block = b"1,class0\n" * 2**21
    members = gzip.compress(block) * (4 * limits.MAX_UNPACKED_BYTES // len(block))
    (folder / "unpacked size.arff.gz").write_bytes(gzip.compress(header(1).encode()) + members)
    for name in ("line.arff", "attributes.arff", "unpacked size.arff.gz"):
        run = measure("wekarank", folder / name, "limit", 1)
        yield seconds_and_memory(f"refusal past the limit of {name.split('.')[0]}", run)
        yield at_most("  against liac-arff on 50 MB", run["seconds"] / yardstick, 1)


PARTS = {"csv": csv_files, "speed": speed, "scale": scale, "sparse": sparse, "limits": past_limits}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure_here(*arguments.measure)
        return 0
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}; choose from {', '.join(PARTS)}")
    print(f"{'':44}{'Measured':>30}  {'Target':9}Verdict")
    misses = 0
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for what, measured, target, is_met in PARTS[part](Path(folder)):
                verdict = ("met" if is_met else "MISSED") if target else ""
                print(f"{what:44}{measured:>30}  {target:9}{verdict}".rstrip(), flush=True)
                misses += not is_met
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
