"""Trained cascades against their targets. Exits 1 on a miss.

    python scripts/benchmark_models.py [PART...] [--data FOLDER] [--warm MODEL]

heap       A dynamic J48 cascade on letter ranks every row in a 256 MB heap, with evictions and
           unchanged lists (about a minute). Needs letter.arff in the folder of --data.
ranking    A loaded static cascade ranks 100,000 rows in at most twice the time that its first
           model takes to rank them by probability (about 15 s).
interrupt  Ctrl-C stops a long run within two seconds (about 25 s).
live       A J48 cascade of the network, trained with --warm, ranks 95% of fresh rows with no
           training, and one row from a dict in at most twice the time that scikit-learn's tree
           takes for a one-row frame (about 30 s; --warm keeps the model in a file for the next
           run).
pieces     With that model, ten times the rows take at most 1.5 times the memory (about a minute).
"""

import json
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import (
    arff_file,
    argument_parser,
    at_least,
    at_most,
    by_turns,
    check,
    in_fresh_process,
    least_times,
    main,
    measure_wekarank,
    timed,
)

import wekarank as wr
from wekarank.metrics.lists import benchmark_lists


def run_json(*arguments):
    return json.loads(measure_wekarank(*arguments, "--json").out)


def heap(options):
    folder, letter = options.scratch, arff_file(options.data, "letter")
    run_json("train", letter, "-d", folder / "letter.model", "--keep-data")
    roomy, tight = (
        run_json("rank", letter, "-l", folder / "letter.model", "--heap", size)
        for size in ("4g", "256m")
    )
    models, dropped = tight["models_trained"] + 1, tight["evictions"]
    yield check(f"letter in 256 MB, {models} models: evictions", str(dropped), "> 0", dropped > 0)
    changed = sum(a != b for a, b in zip(roomy["rankings"], tight["rankings"], strict=True))
    yield check("letter in 256 MB: lists that differ from 4 GB", str(changed), "0", changed == 0)


def ranking(options):
    folder = options.scratch
    wr.CascadeRanker("J48", 3, mode="static").fit("segment-challenge").save(folder / "static.model")
    ranker, test = wr.load(folder / "static.model"), wr.read("segment-test")
    rows = test.take(np.random.default_rng(0).integers(test.n_rows, size=100_000))
    cascade, single = least_times(
        lambda: ranker.rank(rows),
        lambda: ranker.classes_[benchmark_lists(ranker.predict_proba(rows), 3)],
        turns=3,
        clock=time.perf_counter,
    )
    times = f"{cascade:.2f} s against {single:.2f} s"
    yield at_most(f"100,000 rows, cascade / single model ({times})", cascade / single, 2)


def interrupt(options):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-m", "wekarank", "evaluate", "nursery", "-x", "100", "-W"]
    for learner in (
        "RandomForest -I 99999",
        "SMO -K RBFKernel -C 999",
        "MultilayerPerceptron -N 999999",
        "KStar -E",
    ):
        with subprocess.Popen([*command, learner], stderr=subprocess.DEVNULL) as process:
            time.sleep(4)
            process.send_signal(signal.SIGINT)
            code, seconds = timed(process.wait, time.perf_counter)
        name, is_met = f"From Ctrl-C to exit {code}, {learner}", seconds <= 2 and code == 130
        yield check(name, f"{seconds:.2f} s", "≤ 2 s", is_met)


def warm_model(options):
    model = options.warm or options.scratch / "warm.model"
    if not model.exists():
        start = time.perf_counter()
        wr.CascadeRanker("J48", 3, warm=True).fit(wr.generate("network")).save(model)
        size, seconds = model.stat().st_size / 1e6, time.perf_counter() - start
        print(f"warm: trained in {seconds:.0f} s, {size:.0f} MB", file=sys.stderr)
    return model


def live(options):
    from sklearn.tree import DecisionTreeClassifier

    ranker, fresh = wr.load(warm_model(options)), wr.generate("network", rows=5000, seed=2)
    stored = set(ranker._ranker.trained_sets())
    # A row's first two classes name the only other models that it needs.
    heads = ranker._ranker.rank(fresh, 2).lists.tolist()
    is_served = [{frozenset(head[:1]), frozenset(head)} <= stored for head in heads]
    share = 100 * float(np.mean(is_served))
    yield at_least(
        f"Fresh rows that {len(stored)} stored models serve", share, 95, unit="%", form=".1f"
    )

    X = wr.generate("network").to_frame()
    y = X.pop("failed_node")
    tree = DecisionTreeClassifier(random_state=1).fit(X, y)
    rows = fresh.take(is_served).to_frame().drop(columns="failed_node")[:500]
    records, frames = rows.to_dict("records"), [rows.iloc[[at]] for at in range(len(rows))]

    def each_rows_seconds(way, inputs):
        return [timed(partial(way, row), time.perf_counter)[1] for row in inputs]

    trained = ranker._ranker.models.cost.models
    seconds = by_turns(
        lambda: each_rows_seconds(ranker.rank, records),
        lambda: each_rows_seconds(tree.predict, frames),
        turns=5,
    )
    assert ranker._ranker.models.cost.models == trained
    ours, theirs = (1000 * np.median(each) for each in seconds)
    times = f"{ours:.2f} ms against {theirs:.2f} ms"
    yield at_most(f"One row, cascade / tree ({times})", ours / theirs, 2)


def pieces(options):
    """The training rows are repeated, so that more rows do not also mean more models."""
    model, file = warm_model(options), options.scratch / "rows.csv"
    wr.generate("network").to_frame().to_csv(file, index=False)
    names, *lines = file.read_text().splitlines(keepends=True)
    peaks = {}
    for repeats in (10, 100):
        with file.open("w") as stream:
            stream.writelines([names, *lines * repeats])
        command = "rank", "-l", model, file, "-o", options.scratch / "lists.csv"
        # Through a small process, since a child's peak starts from its parent's size.
        peaks[len(lines) * repeats] = in_fresh_process(measure_wekarank, *command).peak / 2**20
    few, many = peaks.values()
    sizes = ", ".join(f"{rows:,} rows in {size:.0f} MB" for rows, size in peaks.items())
    yield at_most(f"Peak memory ({sizes})", many / few, 1.5)


if __name__ == "__main__":
    parser = argument_parser(__doc__, takes_data=True)
    parser.add_argument("--warm", type=Path, metavar="MODEL")
    main(parser, heap, ranking, interrupt, live, pieces)
