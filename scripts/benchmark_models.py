"""Targets for trained cascades. Each part runs in a process of its own.

    .venv/bin/python scripts/benchmark_models.py [heap] [ranking] [interrupt] [--letter FILE]

heap       A dynamic J48 cascade on letter ranks every row in a 256 MB heap, with evictions and
           unchanged lists (about a minute). Needs letter.arff, from --letter or ../shared.
ranking    A loaded static cascade ranks 100,000 rows in at most twice the time that its first
           model takes to rank them by probability (about 15 s).
interrupt  Ctrl-C stops a long run within two seconds (about 25 s).
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import wekarank as wr
from wekarank.ranking.metrics import benchmark_lists
from wekarank.reports.document import Report, Table
from wekarank.reports.text import render_text

LETTER = Path(__file__).resolve().parents[2] / "shared" / "data" / "reference-only" / "letter.arff"
COMMAND = [sys.executable, "-m", "wekarank"]

Row = tuple[str, str, str, bool]


def run_json(*arguments: object) -> dict:
    command = [*COMMAND, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def heap(folder: Path, letter: Path) -> Iterator[Row]:
    if not letter.exists():
        print(f"heap: skipped, as {letter} is not here", file=sys.stderr)
        return
    run_json("train", letter, "-d", folder / "letter.model")
    roomy, tight = (
        run_json("rank", letter, "-l", folder / "letter.model", "--heap", size)
        for size in ("4g", "256m")
    )
    models = tight["models_trained"] + 1
    yield (
        f"letter in 256 MB, {models} models: evictions",
        str(tight["evictions"]),
        "> 0",
        tight["evictions"] > 0,
    )
    changed = sum(a != b for a, b in zip(roomy["rankings"], tight["rankings"], strict=True))
    yield "letter in 256 MB: lists that differ from 4 GB", str(changed), "0", changed == 0


def ranking(folder: Path, letter: Path) -> Iterator[Row]:
    wr.CascadeRanker("J48", 3, mode="static").fit("segment-challenge").save(folder / "static.model")
    ranker, test = wr.load(folder / "static.model"), wr.read("segment-test")
    rows = test.take(np.random.default_rng(0).integers(test.n_rows, size=100_000))
    ways = {
        "cascade": lambda: ranker.rank(rows),
        "single": lambda: ranker.classes_[benchmark_lists(ranker.predict_proba(rows), 3)],
    }
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(3):
        for name, way in ways.items():
            start = time.perf_counter()
            way()
            best[name] = min(best[name], time.perf_counter() - start)
    ratio = best["cascade"] / best["single"]
    times = f"{best['cascade']:.2f} s against {best['single']:.2f} s"
    yield f"100,000 rows, cascade / single model ({times})", f"{ratio:.2f}", "<= 2", ratio <= 2


def interrupt(folder: Path, letter: Path) -> Iterator[Row]:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    learners = [
        "RandomForest -I 99999",
        "SMO -K RBFKernel -C 999",
        "MultilayerPerceptron -N 999999",
    ]
    for learner in [*learners, "KStar -E"]:
        command = [*COMMAND, "evaluate", "nursery", "-x", "100", "-W", learner]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(4)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
            code = process.wait()
            seconds = time.perf_counter() - start
        is_met = seconds <= 2 and code == 130
        yield f"Seconds from Ctrl-C to exit {code}, {learner}", f"{seconds:.2f}", "<= 2", is_met


def main() -> int:
    parts = {part.__name__: part for part in (heap, ranking, interrupt)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--letter", type=Path, default=LETTER)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        chosen = [parts[name] for name in options.parts or parts]
        rows = [row for part in chosen for row in part(Path(folder), options.letter)]
    cells = [[*row[:3], "met" if row[3] else "MISSED"] for row in rows]
    table = Table(["Measure", "Value", "Target", "Verdict"], cells)
    print(render_text(Report("Trained cascades", [table])))
    return 0 if all(row[3] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
