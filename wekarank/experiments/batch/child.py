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

from wekarank.bridge import jvm
from wekarank.experiments.batch.job import Failure, Job
from wekarank.experiments.batch.memory import share_one_arena
from wekarank.experiments.batch.outcome import Outcome
from wekarank.support.errors import WekarankWarning
from wekarank.support.threads import check_cancelled

_POLL_SECONDS = 0.05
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
        # In a session of its own it does not hear Ctrl-C, which is the parent's to handle.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        arguments = self._process.stdout, self._answers
        threading.Thread(target=_relay, args=arguments, daemon=True).start()

    def run(self, job: Job, threads: int, timeout: float | None) -> Outcome | Failure:
        assert self._process.stdin is not None
        with suppress(OSError):
            _send((job, threads), self._process.stdin)
        answer = self._next_answer(None)
        if answer == _STARTED:
            answer = self._next_answer(timeout)
        if isinstance(answer, Outcome | Failure):
            self.is_sound = isinstance(answer, Outcome) or not answer.may_be_innocent
            return answer
        self.is_sound = False
        if answer is None:
            return Failure(f"stopped after {timeout:g} s. Raise --timeout to let it finish.")
        return Failure(
            f"its process died with code {self._process.wait()}. If the system ran out of "
            "memory, give Java less with --heap, or use fewer threads with -j.",
            may_be_innocent=True,
        )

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
    answers = os.fdopen(os.dup(1), "wb")
    # Whatever Java or Python prints must not fall among the answers.
    os.dup2(2, 1)
    warnings.simplefilter("ignore", WekarankWarning)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        _relay(sys.stdin.buffer, requests)
        # The parent is gone, perhaps by kill -9, and the work must not outlive it.
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while (request := requests.get()) != _ENDED:
        job, threads = request
        try:
            jvm.start()
        except Exception as error:
            _send(Failure.of(error), answers)
            continue
        # Starting Java does not count against the time limit.
        _send(_STARTED, answers)
        _send(job.run(threads), answers)
    os._exit(0)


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
