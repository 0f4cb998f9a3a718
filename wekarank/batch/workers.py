"""Where jobs run on this machine: on threads, or in child processes that can be killed.

Some learners ignore interrupts, so only a kill is sure to end them. `multiprocessing` does not fit,
as it runs the user's script again. Nor does loky, whose busy workers outlive a parent that is
killed, and Dask's workers may use neither. Pickles pass only between a parent and its own child.
"""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any, Protocol

from wekarank.batch.job import Failure, Job, JobEnd
from wekarank.batch.plan import BatchPlan
from wekarank.bridge import jvm
from wekarank.bridge.dependencies import brings_code
from wekarank.cascade.reduction_cache import Reductions
from wekarank.support.errors import argument, either, tell_held, warnings_once
from wekarank.support.library_warnings import library_warnings_relayed
from wekarank.support.process import share_one_arena
from wekarank.support.run import (
    check_cancelled,
    running,
    sklearn_config,
    thread_count,
    with_sklearn_config,
)

#: About as many threads as one cross-validation keeps busy.
_THREADS_PER_LANE = 4
_POLL_SECONDS = 0.05
_START_SECONDS = 300
_STARTED = "started"
_ENDED = "ended"
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Workers(Protocol):
    #: How many jobs to have under way at once.
    lanes: int
    #: How many threads those jobs may have in this process, together.
    threads: int

    def run(self, job: Job, *, alone: bool) -> JobEnd:
        """Called from each lane's thread.

        ``alone`` is on one thread in a sound JVM of its own, where only the job can fill the heap.
        """

    def close(self) -> None: ...


class LocalWorkers:
    """Jobs overlap and share the threads, so that no core waits for one job's last model."""

    def __init__(self, plan: BatchPlan, timeout: float | None) -> None:
        self.threads = threads = thread_count()
        self.lanes = min(threads, len(plan.units), max(2, threads // _THREADS_PER_LANE))
        # A child cannot borrow threads that come free, so it gets more than its share.
        self._child_threads = min(threads, math.ceil(2 * threads / self.lanes))
        self._timeout = timeout
        self._children = Children()
        self._reductions = Reductions()
        self._heap_ran_out = False
        # Such code may call System.exit, which must end no more than its own job.
        commands = {scheme.command for scheme in plan.schemes if scheme.is_weka and scheme.outside}
        self._foreign = set(filter(brings_code, commands))

    def run(self, job: Job, *, alone: bool) -> JobEnd:
        if alone:
            self._children.close(keep=1)
        if alone or self._timeout is not None or job.settings.learner in self._foreign:
            with running(jobs=1 if alone else self._child_threads):
                return self._children.run(job, self._timeout)
        result = job.run(self._reductions)
        if not isinstance(result, Failure):
            return result
        # A class that Java failed to load for want of memory stays broken, for any learner.
        self._heap_ran_out |= result.may_be_innocent
        return Failure(result.cause, self._heap_ran_out and isinstance(job.learner, str))

    def close(self) -> None:
        self._children.close()


class Children:
    """One child for each job under way. A child that did well is kept, with its warm JVM."""

    def __init__(self) -> None:
        self._idle: list[_Child] = []
        self._living: set[_Child] = set()

    def run(self, job: Job, timeout: float | None) -> JobEnd:
        try:
            child = self._idle.pop()
        except IndexError:
            self._living.add(child := _Child())
        result = None
        try:
            result = child.run(job, timeout)
            return result
        finally:
            if child.is_sound and result is not None:
                self._idle.append(child)
            else:
                self._living.discard(child)
                child.kill()

    def close(self, keep: int = 0) -> None:
        """Kill all but ``keep`` idle children."""
        del self._idle[keep:]
        for child in self._living - set(self._idle):
            self._living.discard(child)
            child.kill()


class _Child:
    def __init__(self) -> None:
        self.is_sound = True
        # In a session of its own (on Windows, a group) it leaves Ctrl-C to the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        arguments = self._process.stdout, self._answers
        threading.Thread(target=_relay, args=arguments, daemon=True).start()

    def run(self, job: Job, timeout: float | None) -> JobEnd:
        # A child that is stuck reads nothing, and a large job would not fit into the pipe.
        request = job, thread_count(), sklearn_config()
        threading.Thread(target=self._ask, args=[request], daemon=True).start()
        self.is_sound = False
        if (answer := self._next_answer(_START_SECONDS)) is None:
            return Failure(f"its process had not started Java after {_START_SECONDS} s.")
        if answer == _STARTED and (answer := self._next_answer(timeout)) is None:
            limit = argument("timeout")
            return Failure(f"stopped after {timeout:g} s. Raise {limit} to let it finish.")
        if answer == _ENDED:
            return Failure(
                f"its process died with code {self._process.wait()}. Its learner may have called "
                "System.exit. If the system ran out of memory, give Java less with "
                f"{either('configure_java(heap=...)', '--heap')}, or use fewer threads with "
                f"{argument('jobs')}.",
                may_be_innocent=True,
            )
        result: JobEnd = answer[0]
        tell_held(answer[1])
        self.is_sound = not (isinstance(result, Failure) and result.may_be_innocent)
        return result

    def _ask(self, request: Any) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):
            _send(request, self._process.stdin)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin is not None
            self._process.stdin.close()

    def _next_answer(self, timeout: float | None) -> Any:
        start = time.monotonic()
        while timeout is None or time.monotonic() - start < timeout:
            check_cancelled()
            with suppress(queue.Empty):
                return self._answers.get(timeout=min(_POLL_SECONDS, timeout or _POLL_SECONDS))
        return None


def serve() -> None:
    """The child's whole life."""
    share_one_arena()
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a library that loads looks at stdin, and waits for any thread that is reading it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Whatever Java or Python prints must not fall among the answers.
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        _relay(questions, requests)
        # The parent is gone, perhaps by kill -9, and the work must not outlive it.
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while (request := requests.get()) != _ENDED:
        job, threads, config = request
        with running(jobs=threads), with_sklearn_config(config), warnings_once(held=True) as held:
            result = _work(job, answers)
        _send((result, held), answers)
    os._exit(0)


def _work(job: Job, answers: IO[bytes]) -> JobEnd:
    try:
        jvm.start()
    except Exception as error:
        return Failure.of(error)
    # Starting Java does not count against the time limit.
    _send(_STARTED, answers)
    with library_warnings_relayed():
        return job.run()


def _send(message: Any, stream: IO[bytes]) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _relay(stream: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    try:
        with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(stream))
    finally:
        messages.put(_ENDED)
