"""Jobs on a Dask cluster. The data travels with each job, so no disk is shared."""

import logging
import pickle
import platform
import threading
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, suppress
from typing import Any

from wekarank.batch.job import Failure, Job, JobEnd
from wekarank.batch.workers import Children
from wekarank.bridge.runtime import find_runtime
from wekarank.cascade.learner import choose_learner
from wekarank.cascade.sklearn_lines import is_sklearn_line
from wekarank.support.errors import (
    InputError,
    JavaError,
    RunError,
    argument,
    marked,
    note,
    tell_held,
    warnings_once,
)
from wekarank.support.installing import install_command
from wekarank.support.library_warnings import library_warnings_relayed
from wekarank.support.run import (
    MAX_THREADS,
    check_cancelled,
    running,
    sklearn_config,
    with_sklearn_config,
)

CONNECT_SECONDS = 10
#: Workers that join after the start find this many jobs under way, at the least.
_FEWEST_LANES = 16
_POLL_SECONDS = 0.1

#: On a worker: the children that run its jobs when there is a time limit.
_children = Children()
_importing = threading.Lock()


class ClusterWorkers:
    """Each of a worker's threads takes one job, and they share the worker's JVM."""

    def __init__(self, address: str, timeout: float | None) -> None:
        self._address = address
        self._timeout = timeout
        self._stack = ExitStack()
        try:
            self._client = _connect(address, self._stack)
            threads = sum(self._client.nthreads().values())
            if not threads:
                note(f"the scheduler at {address} has no workers yet, so the batch waits for one.")
        except BaseException:
            self._stack.close()
            raise
        self.lanes = self.threads = min(MAX_THREADS, max(_FEWEST_LANES, 2 * threads))

    def close(self) -> None:
        self._stack.close()

    def run(self, job: Job, *, alone: bool) -> JobEnd:
        from distributed import KilledWorker

        try:
            # As bytes, which Dask does not search for tasks of its own.
            arguments = pickle.dumps((job, sklearn_config())), self._timeout, alone
            future = self._client.submit(cross_validate_on_worker, *arguments, pure=False)
            answer: tuple[JobEnd, Any] = self._wait_for(future)
        except KilledWorker:
            return Failure("each worker that took it died. Look in the workers' logs.", True)
        except CancelledError as error:
            raise self._broke("the connection to its scheduler was lost.") from error
        except JavaError as error:
            raise self._broke(marked(error)) from error
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
            hint = "Its scheduler and workers all need this version of wekarank."
            raise self._broke(f"{cause}. {hint}") from error
        tell_held(answer[1])
        return answer[0]

    def _broke(self, cause: str) -> RunError:
        return RunError(f"the cluster at {self._address} failed: {cause} Finished work is kept.")

    def _wait_for(self, future: Any) -> Any:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        while not done.wait(_POLL_SECONDS) and not future.done():
            check_cancelled()
        return future.result()


def cross_validate_on_worker(packed: bytes, timeout: float | None, alone: bool) -> Any:
    try:
        find_runtime()
    except JavaError as error:
        # As a mere failure of this job, it would take the queue's other jobs with it one by one.
        raise JavaError(f"on {platform.node()}, {marked(error)}") from error
    job, config = _unpacked(packed)
    with running(jobs=1), with_sklearn_config(config), warnings_once(held=True) as held:
        return _run(job, timeout, alone), held


def _unpacked(packed: bytes) -> tuple[Job, dict[str, Any]]:
    """With what the job will import of scikit-learn, where the batch uses that.

    Its modules import each other in circles, so two threads that begin at once break each other.
    """
    with _importing:
        job, config = pickle.loads(packed)
        if config:
            import sklearn.feature_extraction.text
            import sklearn.model_selection  # noqa: F401
        if is_sklearn_line(job.learner):
            # The job itself will tell of a fault.
            with suppress(Exception):
                choose_learner(job.learner)
    return job, config


def _run(job: Job, timeout: float | None, alone: bool) -> JobEnd:
    if alone:
        with closing(Children()) as fresh:
            return fresh.run(job, timeout)
    with library_warnings_relayed():
        return job.run() if timeout is None else _children.run(job, timeout)


def _connect(address: str, stack: ExitStack) -> Any:
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError(
            f"{argument('scheduler')} needs Dask. Install it with: {install_command('distributed')}"
        ) from error

    # Data inside the task, unlike scattered data, survives the death of a worker.
    stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{address!r} is not a scheduler's address ({error}). Give one like tcp://HOST:8786."
        ) from error
    except OSError as error:
        raise RunError(
            f"no Dask scheduler answered at {address} within {CONNECT_SECONDS} s. Check the "
            "address, or start one with: dask scheduler"
        ) from error
    stack.callback(_close_quietly, client)
    return client


def _close_quietly(client: Any) -> None:
    """A client that has lost its scheduler logs a traceback on closing."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = was_disabled
