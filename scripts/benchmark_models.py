"""Targets for trained cascades.

    .venv/bin/python scripts/benchmark_models.py [PART ...] [--letter FILE] [--warm MODEL]

heap       A dynamic J48 cascade on letter ranks every row in a 256 MB heap, with evictions and
           unchanged lists (about a minute). Needs letter.arff, from --letter or ../shared.
ranking    A loaded static cascade ranks 100,000 rows in at most twice the time that its first
           model takes to rank them by probability (about 15 s).
interrupt  Ctrl-C stops a long run within two seconds (about 25 s).
live       A J48 cascade of the network, trained with --warm, ranks 95% of fresh rows with no
           training, and one row from a dict in at most twice the time that scikit-learn's tree
           takes for a one-row frame (about three minutes, nearly all of it training; --warm keeps
           the model in a file for the next run).
pieces     With that model, ten times the rows take at most 1.5 times the memory (about a minute).
strike     No target: how often a confidence's lists hold the class once a wrong first one is
           excluded (about 20 s).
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
from wekarank.metrics.lists import benchmark_lists
from wekarank.render.document import Report, Table
from wekarank.render.text import render_text

LETTER = Path(__file__).resolve().parents[2] / "shared" / "data" / "reference-only" / "letter.arff"
COMMAND = [sys.executable, "-m", "wekarank"]

Row = tuple[str, str, str, bool]


def run_json(*arguments: object) -> dict:
    command = [*COMMAND, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def heap(options: argparse.Namespace) -> Iterator[Row]:
    folder, letter = options.folder, options.letter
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


def ranking(options: argparse.Namespace) -> Iterator[Row]:
    folder = options.folder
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


def interrupt(options: argparse.Namespace) -> Iterator[Row]:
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


def warm_model(options: argparse.Namespace) -> Path:
    model = options.warm or options.folder / "warm.model"
    if not model.exists():
        start = time.perf_counter()
        wr.CascadeRanker("J48", 3, warm=True).fit(wr.generate("network")).save(model)
        size, seconds = model.stat().st_size / 1e6, time.perf_counter() - start
        print(f"warm: trained in {seconds:.0f} s, {size:.0f} MB", file=sys.stderr)
    return model


def live(options: argparse.Namespace) -> Iterator[Row]:
    from sklearn.tree import DecisionTreeClassifier

    ranker, fresh = wr.load(warm_model(options)), wr.generate("network", rows=5000, seed=2)
    stored = set(ranker._cascade.trained_sets())
    # A row's first two classes name the only other models that it needs.
    heads = ranker._cascade.rank(fresh, 2).lists.tolist()
    is_served = [{frozenset(head[:1]), frozenset(head)} <= stored for head in heads]
    share = 100 * float(np.mean(is_served))
    yield (
        f"Fresh rows that {len(stored)} stored models serve, %",
        f"{share:.1f}",
        ">= 95",
        share >= 95,
    )

    X = wr.generate("network").to_frame()
    y = X.pop("failed_node")
    tree = DecisionTreeClassifier(random_state=1).fit(X, y)
    rows = fresh.take(is_served).to_frame().drop(columns="failed_node")[:500]
    ways = {
        "ours": (ranker.rank, rows.to_dict("records")),
        "tree": (tree.predict, [rows.iloc[[at]] for at in range(len(rows))]),
    }
    trained = ranker._cascade.models.cost.models
    seconds = {name: [] for name in ways}
    for _ in range(5):
        for name, (way, inputs) in ways.items():
            for row in inputs:
                start = time.perf_counter()
                way(row)
                seconds[name].append(time.perf_counter() - start)
    assert ranker._cascade.models.cost.models == trained
    ours, theirs = (1000 * float(np.median(seconds[name])) for name in ways)
    times = f"{ours:.2f} ms against {theirs:.2f} ms"
    yield f"One row, cascade / tree ({times})", f"{ours / theirs:.2f}", "<= 2", ours <= 2 * theirs


def pieces(options: argparse.Namespace) -> Iterator[Row]:
    """The training rows are repeated, so that more rows do not also mean more models."""
    model, file = warm_model(options), options.folder / "rows.csv"
    wr.generate("network").to_frame().to_csv(file, index=False)
    names, *lines = file.read_text().splitlines(keepends=True)
    peaks = {}
    for repeats in (10, 100):
        with file.open("w") as stream:
            stream.writelines([names, *lines * repeats])
        command = [*COMMAND, "rank", "-l", model, file, "-o", options.folder / "lists.csv"]
        peaks[len(lines) * repeats] = peak_megabytes(command)
    few, many = peaks.values()
    sizes = ", ".join(f"{rows:,} rows in {size:.0f} MB" for rows, size in peaks.items())
    yield f"Peak memory ({sizes})", f"{many / few:.2f}", "<= 1.5", many <= 1.5 * few


def peak_megabytes(command: list) -> float:
    """Through a small process, since a child's peak starts from its parent's size."""
    code = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", code, *command]))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def strike(options: argparse.Namespace) -> Iterator[Row]:
    fresh = wr.generate("network", rows=5000, seed=2)
    ranker = wr.CascadeRanker("NaiveBayes", confidence=0.95).fit(wr.generate("network"))
    actual, first = fresh.to_arrays()[1], ranker.predict(fresh)
    wrong = first != actual
    lists = ranker.rank(fresh.take(wrong), exclude=first[wrong, None])
    share = 100 * (lists == actual[wrong, None]).any(axis=1).mean()
    yield (
        f"NaiveBayes at 95%: coverage of {wrong.sum()} rows after a strike",
        f"{share:.1f}",
        "",
        True,
    )


def main() -> int:
    parts = {part.__name__: part for part in (heap, ranking, interrupt, live, pieces, strike)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--letter", type=Path, default=LETTER)
    parser.add_argument("--warm", type=Path, metavar="MODEL")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        chosen = [parts[name] for name in options.parts or parts]
        rows = [row for part in chosen for row in part(options)]
    cells = [[*row[:3], ("met" if row[3] else "MISSED") if row[2] else ""] for row in rows]
    table = Table(["Measure", "Value", "Target", "Verdict"], cells)
    print(render_text(Report("Trained cascades", [table])))
    return 0 if all(row[3] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
