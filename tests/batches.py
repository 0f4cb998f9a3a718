"""What the tests of batches share."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import combinations, compress
from pathlib import Path

import numpy as np

from wekarank import Attribute, Dataset, InputError, load_batch, read, write

#: Ignores interrupts, and would train for hours.
ENDLESS = "MultilayerPerceptron -N 2000000000"


def small_files(folder, count, rows=60):
    """Simulated sets of four overlapping classes."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        y = np.arange(rows) % 4
        X = np.random.default_rng(seed).normal(y[:, None], 1.2, (rows, 3)).round(2)
        write(Dataset.from_arrays(X, y), folder / f"set{seed}.arff")
    return folder


def figures(results, without=()):
    """Every fold's row, without its times, and with None for NaN."""
    header, *rows = results.rows(folds=True)
    kept = [not name.endswith("_seconds") and name not in without for name in header]
    return [[cell if cell == cell else None for cell in compress(row, kept)] for row in rows]


def sets_of_each_age():
    """An empty class, a class smaller than five folds, and weights."""
    iris = read("iris")
    weighted = replace(iris, weights=1 + np.arange(150) % 3)
    return {"glass": read("glass"), "rare": iris.take(np.arange(103)), "weighted": weighted}


def start(*arguments):
    command = [sys.executable, "-m", "wekarank", *map(str, arguments)]
    # A shell's background job ignores Ctrl-C, and the child would inherit that.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    finally:
        signal.signal(signal.SIGINT, handler)


def stored(folder):
    """How many cross-validations a running batch has finished."""
    try:
        counts = load_batch(folder).counts
    except InputError as error:
        if "no batch here" not in str(error):
            raise
        return 0
    return counts["computed"] + counts["reused"]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def times(results, method):
    """Each fold's CPU seconds, which stay the same only while a result is not computed again."""
    frame = results.to_frame(folds=True)
    return frame[(frame.method == method) & (frame.level == 1)].train_seconds.tolist()


def printed(cli, folder, *flags):
    """What ``wekarank report`` prints, without writing a file."""
    done = cli("report", folder, *flags, *([] if "--format" in flags else ["--format", "text"]))
    assert done.code == 0, done.err
    return done.out


def prose(cli, folder, *flags):
    """The text report on one line, as its sentences are wrapped."""
    return " ".join(printed(cli, folder, *flags).split())


def logged():
    """Simulated cases that were each logged three times, at three sites."""
    y = np.arange(30) % 3
    X = np.random.default_rng(1).normal(y[:, None], 1.0, (30, 2)).round(2)
    values = np.column_stack([np.arange(30), np.arange(30) // 10, X, y]).repeat(3, axis=0)
    attributes = (*map(Attribute, ("case", "site", "a", "b")), Attribute.nominal("class", "xyz"))
    return Dataset(values, attributes, 4, relation="log")


def tell_of_stdin(X):
    """A transformer that fails, to say what its process has on stdin."""
    is_null = os.path.samestat(os.fstat(0), Path(os.devnull).stat())
    raise ValueError("stdin is the null device" if is_null else "stdin is something else")


def closed_test(ps):
    """Holm's p by another road: the largest Bonferroni p of any subset that holds the test."""
    subsets = [each for n in range(len(ps)) for each in combinations(range(len(ps)), n + 1)]
    return [
        max(min(1, len(each) * min(ps[at] for at in each)) for each in subsets if own in each)
        for own in range(len(ps))
    ]


def wekas_marks(family, alpha=0.05):
    """The marks of Weka's tests against one base, after Holm's correction."""
    ps = closed_test([test.differencesProbability for test in family])
    return [
        {1: "v", 0: "", -1: "*"}[test.differencesSignificance] if p <= alpha else ""
        for test, p in zip(family, ps, strict=True)
    ]


def wekas_tester(path, options=("-D", "1", "-R", "2", "-F", "3", "-G", "4-6")):
    """As the Analyse tab sets it up, on the file as Weka's own reader gives it."""
    from tests.weka_oracle import J

    table = J("weka.core.Instances")(J("java.io.StringReader")(path.read_text()))
    tester = J("weka.experiment.PairedCorrectedTTester")()
    tester.setOptions(list(options))
    tester.setInstances(table)
    return tester, table


def wekas_test(tester, table, dataset, schemes, column):
    names = [str(tester.getResultsetName(at)) for at in range(tester.getNumResultsets())]
    first, second = (next(at for at, name in enumerate(names) if s in name) for s in schemes)
    row = next(row for row in table if row.stringValue(0) == dataset)
    return tester.calculateStatistics(row, first, second, table.attribute(column).index())


def slow_down_scikit_learns_import():
    """So that other threads meet it half done, as they do now and then on a busy machine."""

    def pause(event, arguments):
        if event == "import" and arguments[0] == "sklearn.utils._chunking":
            time.sleep(2)

    assert "sklearn" not in sys.modules
    sys.addaudithook(pause)
