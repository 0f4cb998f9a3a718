"""What takes real processes: kills, time limits, a full heap, and a Dask cluster."""

import json
import os
import shutil
import signal
import socket
import sys
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
from sklearn import config_context
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.batches import (
    ENDLESS,
    figures,
    logged,
    slow_down_scikit_learns_import,
    small_files,
    start,
    stored,
    tell_of_stdin,
    wait_for,
)
from tests.bridge.test_odd_learners import classes  # noqa: F401
from tests.helpers import run_process, run_python
from tests.test_run_context import picking
from wekarank import Dataset, InputError, RunError, WekarankWarning, read, run_batch
from wekarank.batch.job import Failure, Job
from wekarank.bridge import jvm

LEARNERS = ["J48", "IBk -K 3"]
SETTINGS = {"runs": 4, "folds": 3, "reports": False}
FLAGS = "-W", "J48", "-W", "IBk -K 3", "--runs", 4, "-x", 3
UNITS = 40


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return small_files(tmp_path_factory.mktemp("data"), 5)


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    return figures(run_batch(data, LEARNERS, tmp_path_factory.mktemp("unbroken"), **SETTINGS))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_after_kill_9_only_the_work_in_flight_is_repeated(data, unbroken, tmp_path):
    for enough in (1, 15):
        with start("batch", data, *FLAGS, "-o", tmp_path) as run:
            wait_for(lambda enough=enough: stored(tmp_path) >= enough)
            run.kill()
    kept = stored(tmp_path)
    assert 15 <= kept < UNITS
    results = run_batch(data, LEARNERS, tmp_path, **SETTINGS)
    assert results.counts["computed"] == UNITS - kept
    assert figures(results) == unbroken


def test_a_time_limit_ends_a_learner_that_ignores_interrupts(data, tmp_path):
    before, file = set(psutil.Process().children()), data / "set0.arff"
    results = run_batch(file, [ENDLESS, "J48"], tmp_path, folds=2, timeout=4, reports=False)
    assert [failure["cause"][:17] for failure in results.failures] == ["stopped after 4 s"]
    assert set(psutil.Process().children()) <= before
    here = run_batch(file, "J48", tmp_path / "here", folds=2, reports=False)
    assert figures(results) == figures(here)


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_children_end_with_the_batch(tmp_path, how, code):
    with start("batch", "iris", "-W", ENDLESS, "--timeout", 600, "-j", 2, "-o", tmp_path) as run:
        try:
            batch = psutil.Process(run.pid)
            wait_for(lambda: any(child.num_threads() > 8 for child in batch.children()))
            painter, worker = batch.children()
            run.send_signal(how)
            assert run.wait(30) == code
            if how == signal.SIGINT:
                assert "Run the same command to go on" in run.stderr.read()
        finally:
            run.kill()
    wait_for(lambda: has_ended(painter) and has_ended(worker), 30)


def test_a_full_heap_is_blamed_on_the_learner_that_filled_it(tmp_path):
    learners = "-W", "RandomForest -I 1000000000", "-W", "J48", "-W", "NaiveBayes"
    arguments = "--heap", "64m", "-x", 2, "-j", 2, "--json", "-o", tmp_path / "out"
    done = run_process("batch", "iris", *learners, *arguments)
    printed = json.loads(done.out)
    [failure] = printed["failures"]
    assert (done.code, printed["counts"]["computed"]) == (1, 2)
    assert failure["learner"].startswith("RandomForest")
    assert "--heap" in failure["cause"]


@pytest.mark.skipif(not shutil.which("javac"), reason="javac is not installed")
def test_a_learner_that_calls_system_exit_fails_alone(classes, tmp_path):  # noqa: F811
    learners = "-W", "mine.Odd -how exit", "-W", "ZeroR", "--jar", classes
    done = run_process("batch", "iris", *learners, "-x", 2, "--json", "-o", tmp_path)
    printed = json.loads(done.out)
    assert (done.code, printed["counts"]["computed"]) == (1, 1)
    assert "System.exit" in printed["failures"][0]["cause"]
    assert (tmp_path / "report.html").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
def test_a_child_that_never_starts_is_not_waited_for_without_end(tmp_path, monkeypatch):
    (stuck := tmp_path / "python").write_text("#!/bin/sh\nexec sleep 600\n")
    stuck.chmod(0o700)
    jvm.start()
    monkeypatch.setattr(sys, "executable", str(stuck))
    monkeypatch.setattr("wekarank.batch.workers._START_SECONDS", 0.2)
    larger_than_a_pipe = Dataset.from_arrays(np.zeros((1000, 500)), np.arange(1000) % 2)
    [failure] = run_batch(larger_than_a_pipe, "J48", tmp_path, timeout=5, reports=False).failures
    assert "had not started Java" in failure["cause"]


@pytest.mark.skipif(os.name != "posix", reason="compares devices")
def test_libraries_in_a_child_do_not_find_the_pipe_on_stdin(tmp_path):
    """On Windows, one that loads would wait for the thread that reads it."""
    learner = make_pipeline(FunctionTransformer(tell_of_stdin), GaussianNB())
    [failure] = run_batch("iris", learner, tmp_path, timeout=300, reports=False).failures
    assert "stdin is the null device" in failure["cause"]


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import wekarank as wr\n"
        "print('begun')\n"
        "print(wr.run_batch('iris', 'ZeroR', 'out', timeout=300, reports=False).counts['computed'])"
    )
    assert run_python(script, cwd=tmp_path).out.split() == ["begun", "1"]


def test_a_bystander_of_a_full_heap_is_tried_again_alone(data, tmp_path, monkeypatch):
    # Who is hit is a matter of timing, so this process plays the full heap. The child is real.
    monkeypatch.setattr(Job, "run", lambda *_: Failure("out of memory", may_be_innocent=True))
    results = run_batch(data / "set0.arff", "J48", tmp_path, reports=False)
    assert results.counts == {"computed": 1, "reused": 0, "failed": 0, "missing": 0}


@contextmanager
def local_cluster(folder, workers, threads):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": workers, "threads_per_worker": threads, "host": "127.0.0.1"}
    settings |= {"scheduler_port": 0, "dashboard_address": None, "local_directory": folder}
    # Without a dashboard the scheduler still serves a health page, by default on a fixed port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(scheduler_kwargs=scheduler, **settings) as started,
        distributed.Client(started, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("dask"), 2, 1) as client:
        yield client


def test_a_new_workers_threads_do_not_break_each_others_import_of_scikit_learn(tmp_path):
    learners = ["sklearn.SVC C={1,20}", "J48", GaussianNB()]
    with local_cluster(tmp_path / "dask", 1, 4) as client:
        client.run(slow_down_scikit_learns_import)
        settings = {"scheduler": client.scheduler.address, "folds": 2, "reports": False}
        assert run_batch("iris", learners, tmp_path, **settings).failures == []


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(
    cluster, data, unbroken, tmp_path
):
    address, killed = cluster.scheduler.address, []
    victim = psutil.Process(next(iter(cluster.cluster.workers.values())).pid)

    def kill_midway(done, total):
        if done > total / 3 and not killed and all(cluster.run(jvm.is_running).values()):
            killed.append(stored(tmp_path))
            victim.kill()

    # The tables are on no disk, so they must travel with the work.
    tables = {path.stem: read(path) for path in sorted(data.iterdir())}
    results = run_batch(
        tables, LEARNERS, tmp_path, scheduler=address, progress=kill_midway, **SETTINGS
    )
    assert 0 < killed[0] < UNITS
    assert figures(results) == unbroken
    assert run_batch(data, LEARNERS, tmp_path, **SETTINGS).counts["reused"] == UNITS


def light():
    """A worker has something to say of these rows."""
    return replace(logged(), weights=[0.01] * 90)


def test_a_cluster_takes_sweeps_and_reductions_and_passes_on_its_warnings(cluster, tmp_path):
    arguments = light(), ["IBk -K {1,3}", GaussianNB()]
    settings = {"reduce": ["none", "select rows=50%"], "folds": 2, "reports": False}
    with pytest.warns(WekarankWarning, match="scaled the rows' weights"):
        there = run_batch(*arguments, tmp_path, scheduler=cluster.scheduler.address, **settings)
    with pytest.warns(WekarankWarning, match="scaled the rows' weights"):
        here = run_batch(*arguments, tmp_path / "here", **settings)
    assert (there.counts["computed"], figures(there)) == (6, figures(here))


def test_scikit_learns_settings_hold_on_a_cluster(cluster, tmp_path):
    settings = {"scheduler": cluster.scheduler.address, "folds": 2, "reports": False}
    with config_context(transform_output="pandas"):
        counts = run_batch("iris", [picking("x2")], tmp_path, **settings).counts
    assert (counts["computed"], counts["failed"]) == (1, 0)


def test_a_cluster_keeps_to_the_time_limit(cluster, tmp_path):
    address = cluster.scheduler.address
    settings = {"scheduler": address, "timeout": 4, "folds": 2, "reports": False}
    with pytest.warns(WekarankWarning, match="scaled the rows' weights"):
        results = run_batch(light(), [ENDLESS, "ZeroR"], tmp_path, **settings)
    assert [failure["cause"][:17] for failure in results.failures] == ["stopped after 4 s"]
    assert results.counts["computed"] == 1


def test_a_scheduler_that_does_not_answer(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("wekarank.batch.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with pytest.raises(RunError, match="no Dask scheduler answered"):
            run_batch("iris", "J48", tmp_path / "out", scheduler=f"tcp://127.0.0.1:{port}")
        with pytest.raises(InputError, match="not a scheduler's address"):
            run_batch("iris", "J48", tmp_path / "out", scheduler=f"tpc://127.0.0.1:{port}")
    assert not (tmp_path / "out").exists()
