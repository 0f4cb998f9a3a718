"""The run context: threads, progress, cancellation and wording, for whatever works long.

A public function puts its ``jobs`` and ``progress`` here with `running`, and all that it calls
finds them without being handed them. Worker threads inherit everything but the progress.
"""

import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol, TypeAlias

from wekarank.support.checks import whole_number
from wekarank.support.errors import argument, for_python, warnings_once

#: Called with the work done and the total, in any unit. The total may change on the way.
Progress: TypeAlias = Callable[[float, float], None]

MAX_THREADS = 1024


class Cancelled(BaseException):
    """Ends a thread's work once nobody waits for it. Like KeyboardInterrupt, it is no error."""


class Cancellation:
    """Calls off the work of the threads that share it."""

    def __init__(self) -> None:
        self.is_set = False
        self.lock = threading.Lock()
        self.interrupts: list[Callable[[], None]] = []

    def set(self) -> None:
        with self.lock:
            self.is_set = True
            for interrupt in self.interrupts:
                interrupt()


class Onlooker(Protocol):
    """Whoever tells the user how long a run will take. Any thread may speak to it."""

    def advise(self, cheaper: str) -> None:
        """What to say if the run proves long."""

    def following(self, share: Callable[[], float]) -> AbstractContextManager[None]:
        """The block is one step of the progress, and ``share`` says how much of it is done."""


class RunContext(NamedTuple):
    """``spare`` counts the threads that nested work may still start; None sets no such limit."""

    threads: int | None = None
    progress: Progress | None = None
    cancellation: Cancellation | None = None
    spare: threading.Semaphore | None = None
    spell: Callable[[str], str] = for_python
    onlooker: Onlooker | None = None


_current = ContextVar("run", default=RunContext())  # noqa: B039
current_run = _current.get
_borrowed = threading.local()


@contextmanager
def changed_run(**changes: Any) -> Iterator[None]:
    """The block runs with these fields replaced. A generator must not yield inside it."""
    token = _current.set(_current.get()._replace(**changes))
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def running(jobs: int | None = None, progress: Progress | None = None) -> Iterator[None]:
    """Take a public function's arguments. What is None stays as the enclosing run has it.

    No warning repeats within the outermost run. ``@running()`` makes one of a whole function.
    """
    run = _current.get()

    def report(done: float, total: float) -> None:
        assert progress is not None
        # The callback is the caller's code. Work that it starts is no part of this run.
        with changed_run(**run._asdict()):
            progress(done, total)

    threads = run.threads if jobs is None else _checked_jobs(jobs)
    reporter = run.progress if progress is None else report
    with warnings_once(), changed_run(threads=threads, progress=reporter):
        yield


def sklearn_config() -> dict[str, Any]:
    """scikit-learn's settings, which it keeps for each thread. Empty while it is not in use."""
    # Another thread may be half way through importing it.
    return dict(getattr(sys.modules.get("sklearn"), "get_config", dict)())


def with_sklearn_config(config: dict[str, Any]) -> AbstractContextManager[None]:
    """Take over the `sklearn_config` of another thread or process, as far as it applies here."""
    shared = {name: config[name] for name in config.keys() & sklearn_config().keys()}
    return sys.modules["sklearn"].config_context(**shared) if shared else nullcontext()


def core_count() -> int:
    """The cores that this process may use."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1


def thread_count() -> int:
    return _current.get().threads or core_count()


def cpu_seconds() -> float:
    """This thread's CPU time, with that of the threads that have helped it."""
    return time.thread_time() + getattr(_borrowed, "seconds", 0)


def borrow_seconds(seconds: float) -> None:
    _borrowed.seconds = getattr(_borrowed, "seconds", 0) + seconds


def _checked_jobs(jobs: int) -> int:
    """As in joblib, -1 is all cores and -2 all but one."""
    if isinstance(jobs, int) and jobs < 0:
        return max(1, core_count() + 1 + jobs)
    return whole_number(argument("jobs"), jobs, 1, MAX_THREADS)


def report_progress(done: float, total: float) -> None:
    """Say how far the present stage is. This is also where cancelled work ends."""
    check_cancelled()
    if (progress := _current.get().progress) is not None:
        progress(done, total)


def counting(total: int) -> Callable[..., None]:
    """A callback that reports one more of ``total`` items each time that it is called."""
    done, progress = itertools.count(1), _current.get().progress

    def advance(*_: object) -> None:
        check_cancelled()
        if progress is not None:
            progress(next(done), total)

    return advance


def stage(start: float, whole: float, length: float = 1) -> AbstractContextManager[None]:
    """The block's progress fills ``length`` of ``whole``, from ``start`` on."""
    if (outer := _current.get().progress) is None:
        return nullcontext()
    return changed_run(
        progress=lambda done, total: outer(start + length * (done / total if total else 1), whole)
    )


def unreported() -> AbstractContextManager[None]:
    """The block's progress is no part of the present stage's."""
    return nullcontext() if _current.get().progress is None else changed_run(progress=None)


def advise(cheaper: str) -> None:
    if (onlooker := _current.get().onlooker) is not None:
        onlooker.advise(cheaper)


def long_step(share: Callable[[], float]) -> AbstractContextManager[None]:
    """For a model of many parts. Another thread may ask for its ``share`` at any time."""
    onlooker = _current.get().onlooker
    return nullcontext() if onlooker is None else onlooker.following(share)


def check_cancelled() -> None:
    """Raise `Cancelled` if this thread's work has been called off."""
    cancellation = _current.get().cancellation
    if cancellation is not None and cancellation.is_set:
        raise Cancelled


@contextmanager
def interruptible(interrupt: Callable[[], None]) -> Iterator[None]:
    """If this thread's work is called off during the block, another thread calls ``interrupt``."""
    cancellation = _current.get().cancellation or Cancellation()
    with cancellation.lock:
        check_cancelled()
        cancellation.interrupts.append(interrupt)
    try:
        yield
    finally:
        with cancellation.lock:
            cancellation.interrupts.remove(interrupt)


def spelled(marked: str) -> str:
    """For text that leaves in a report or a file: its arguments as this run's user knows them."""
    return _current.get().spell(marked)
