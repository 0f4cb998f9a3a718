"""What the tests of batches share."""

import signal
import subprocess
import sys
import time

import numpy as np

from wekarank import Attribute, Dataset, InputError, write
from wekarank.batch import job
from wekarank.batch.reporting import load_batch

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


def figures(results):
    """Every fold's row, without its times."""
    header, *rows = results.rows(folds=True)
    return [row[: header.index("train_seconds")] for row in rows]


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


def watch_evaluations(monkeypatch):
    """Gathers the settings of each evaluation that batches really run in this process."""
    seen, run = [], job.run_evaluation

    def watched(learner, data, settings, **rest):
        seen.append(settings)
        return run(learner, data, settings, **rest)

    monkeypatch.setattr(job, "run_evaluation", watched)
    return seen


def logged():
    """Simulated cases that were each logged three times, at three sites."""
    y = np.arange(30) % 3
    X = np.random.default_rng(1).normal(y[:, None], 1.0, (30, 2)).round(2)
    values = np.column_stack([np.arange(30), np.arange(30) // 10, X, y]).repeat(3, axis=0)
    attributes = (*map(Attribute, ("case", "site", "a", "b")), Attribute.nominal("class", "xyz"))
    return Dataset(values, attributes, 4, relation="log")
