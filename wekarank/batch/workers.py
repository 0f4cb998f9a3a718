"""Jobs in child processes. Some learners ignore interrupts, so only a kill is sure to end them.

`multiprocessing` does not fit: it runs the user's script again, and Dask's workers may not use it.
Pickles pass only over the pipes between a parent and its own child.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress
from typing import IO, Any

from wekarank.batch.figures import Outcome
from wekarank.batch.job import Failure, Job
from wekarank.bridge import jvm
from wekarank.support.errors import WekarankWarning, argument, either
from wekarank.support.process import share_one_arena
from wekarank.support.run import check_cancelled

_POLL_SECONDS = 0.05
_START_SECONDS = 300
_STARTED = "started"
_ENDED = "ended"
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Children:
    """One child for each job under way. A child that did well is kept, with its warm JVM."""

    def __init__(self) -> None:
        self._idle: list[_Child] = []
        self._living: set[_Child] = set()

    def run(self, job: Job, threads: int, timeout: float | None) -> Outcome | Failure:
        try:
            child = self._idle.pop()
        except IndexError:
            self._living.add(child := _Child())
        result = None
        try:
            result = child.run(job, threads, timeout)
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

    def run(self, job: Job, threads: int, timeout: float | None) -> Outcome | Failure:
        # A child that is stuck reads nothing, and a large job would not fit into the pipe.
        request = job, threads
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
        result: Outcome | Failure = answer[0]
        for warning in answer[1]:
            warnings.warn(warning, stacklevel=1)
        self.is_sound = isinstance(result, Outcome) or not result.may_be_innocent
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
        job, threads = request
        with (
            warnings.catch_warnings(record=True) as caught,
        ):
            result = _work(job, threads, answers)
        ours = [entry.message for entry in caught if issubclass(entry.category, WekarankWarning)]
        _send((result, ours), answers)
    os._exit(0)


def _work(job: Job, threads: int, answers: IO[bytes]) -> Outcome | Failure:
    try:
        jvm.start()
    except Exception as error:
        return Failure.of(error)
    # Starting Java does not count against the time limit.
    _send(_STARTED, answers)
    return job.run(threads)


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
