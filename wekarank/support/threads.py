"""Running work on several threads, and stopping it.

`concurrent.futures` does not fit: its threads keep the process alive until they finish, and it
cannot stop work that has started. These threads are daemons, and are reused because each one that
calls Java stays attached to the JVM.
"""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

from wekarank.support.checks import whole_number
from wekarank.support.errors import option

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024
#: How long stopped work gets to end before it is left behind.
_GRACE_SECONDS = 0.75
_POLL_SECONDS = 0.05


class Cancelled(BaseException):
    """Ends a thread's work once nobody waits for it. Like KeyboardInterrupt, it is no error."""


def thread_count(jobs: int | None) -> int:
    """``jobs``; for None the cores that this process may use; as in joblib, -2 is all but one."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    if jobs is None or (isinstance(jobs, int) and jobs < 0):
        return max(1, cores + 1 + (jobs or -1))
    return whole_number(option("jobs", "-j"), jobs, 1, MAX_THREADS)


def map_in_threads(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int,
    on_done: Callable[[Item, Result], None] = lambda item, result: None,
    *,
    in_all: int | None = None,
) -> list[Result]:
    """``function`` of each item, started in order, on at most ``threads`` other threads.

    The caller only waits and runs ``on_done``, so it hears Ctrl-C even with one thread. Any
    exception, there or in the work, cancels the rest and is raised.

    Calls may be nested. With ``in_all``, this call and those inside it share that many threads:
    each has one in place of its waiting caller, and takes more as they come free.
    """
    spare = _here.spare if in_all is None else threading.Semaphore(in_all - 1)
    work = _Work(function, items, threads, spare)
    results: dict[int, Result] = {}
    try:
        while len(results) < len(items):
            index, result = work.next_result()
            results[index] = result
            on_done(items[index], result)
    except BaseException:
        work.scope.cancel()
        work.wait_until_idle()
        raise
    return [results[index] for index in range(len(items))]


def check_cancelled() -> None:
    """Raise `Cancelled` if this thread's work has been called off."""
    if _here.scope is not None and _here.scope.cancelled:
        raise Cancelled


@contextmanager
def interruptible(interrupt: Callable[[], None]) -> Iterator[None]:
    """If this thread's work is called off during the block, another thread calls ``interrupt``."""
    scope = _here.scope or _Scope()
    with scope.lock:
        check_cancelled()
        scope.interrupts.append(interrupt)
    try:
        yield
    finally:
        with scope.lock:
            scope.interrupts.remove(interrupt)


class _Scope:
    def __init__(self) -> None:
        self.cancelled = False
        self.lock = threading.Lock()
        self.interrupts: list[Callable[[], None]] = []

    def cancel(self) -> None:
        with self.lock:
            self.cancelled = True
            for interrupt in self.interrupts:
                interrupt()


class _Here(threading.local):
    scope: _Scope | None = None
    spare: threading.Semaphore | None = None


class _Work(Generic[Item, Result]):
    def __init__(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        threads: int,
        spare: threading.Semaphore | None,
    ) -> None:
        self.scope = _Scope()
        self._spare = spare
        self._to_start, self._serving = min(threads, len(items)), 0
        self._function = function
        self._pending = enumerate(items)
        self._outcomes: queue.SimpleQueue[tuple[int, Result] | BaseException] = queue.SimpleQueue()
        self._busy: set[int] = set()

    def _start_more(self) -> None:
        with self.scope.lock:
            while self._to_start and (
                not self._serving or self._spare is None or self._spare.acquire(blocking=False)
            ):
                self._to_start -= 1
                self._serving += 1
                _start(self._serve)

    def _serve(self) -> None:
        _here.scope, _here.spare = self.scope, self._spare
        self._busy.add(threading.get_ident())
        try:
            while (entry := self._next_item()) is not None:
                self._outcomes.put((entry[0], self._function(entry[1])))
        except BaseException as error:
            self._outcomes.put(error)
        finally:
            _here.scope = _here.spare = None
            self._retire()
            self._busy.discard(threading.get_ident())

    def _retire(self) -> None:
        with self.scope.lock:
            self._to_start = 0
            self._serving -= 1
            # The last thread's place goes back to the caller.
            if self._serving and self._spare is not None:
                self._spare.release()

    def _next_item(self) -> tuple[int, Item] | None:
        with self.scope.lock:
            return None if self.scope.cancelled else next(self._pending, None)

    def next_result(self) -> tuple[int, Result]:
        while True:
            check_cancelled()
            self._start_more()
            try:
                outcome = self._outcomes.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome

    def wait_until_idle(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        while self._busy and time.monotonic() < deadline:
            time.sleep(0.005)


_here = _Here()
_idle_inboxes: list[queue.SimpleQueue[Callable[[], None]]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle_inboxes.clear)


def _start(task: Callable[[], None]) -> None:
    try:
        inbox = _idle_inboxes.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_serve_forever, args=(inbox,), name="wekarank", daemon=True).start()
    inbox.put(task)


def _serve_forever(inbox: queue.SimpleQueue[Callable[[], None]]) -> None:
    while True:
        inbox.get()()
        _idle_inboxes.append(inbox)
