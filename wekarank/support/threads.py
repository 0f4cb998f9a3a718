"""Running work on several threads, and stopping it.

`concurrent.futures` does not fit: its threads keep the process alive until they finish, and it
cannot stop work that has started. These threads are daemons, and are reused because each one that
calls Java stays attached to the JVM.
"""

import os
import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Generic, TypeVar

from wekarank.support.run import (
    Cancellation,
    changed_run,
    check_cancelled,
    current_run,
    sklearn_config,
    thread_count,
    with_sklearn_config,
)

Item = TypeVar("Item")
Result = TypeVar("Result")

#: How long stopped work gets to end before it is left behind.
_GRACE_SECONDS = 0.75
_POLL_SECONDS = 0.05


def map_in_threads(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int | None = None,
    on_done: Callable[[Item, Result], None] = lambda item, result: None,
    *,
    in_all: int | None = None,
) -> list[Result]:
    """``function`` of each item, started in order, on the run's threads or on ``threads``.

    The caller only waits and runs ``on_done``, so it hears Ctrl-C even with one thread. Any
    exception, there or in the work, cancels the rest and is raised.

    Calls may be nested. With ``in_all``, this call and those inside it share that many threads:
    each has one in place of its waiting caller, and takes more as they come free.
    """
    spare = current_run().spare if in_all is None else threading.Semaphore(in_all - 1)
    work = _Work(function, items, threads or thread_count(), spare)
    results: dict[int, Result] = {}
    try:
        while len(results) < len(items):
            index, result = work.next_result()
            results[index] = result
            on_done(items[index], result)
    except BaseException:
        work.cancellation.set()
        work.wait_until_idle()
        raise
    return [results[index] for index in range(len(items))]


class _Work(Generic[Item, Result]):
    def __init__(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        threads: int,
        spare: threading.Semaphore | None,
    ) -> None:
        self.cancellation = Cancellation()
        self._sklearn_config = sklearn_config()
        self._spare = spare
        self._to_start, self._serving = min(threads, len(items)), 0
        self._function = function
        self._pending = enumerate(items)
        self._outcomes: queue.SimpleQueue[tuple[int, Result] | BaseException] = queue.SimpleQueue()
        self._busy: set[int] = set()

    def _start_more(self) -> None:
        with self.cancellation.lock:
            while self._to_start and (
                not self._serving or self._spare is None or self._spare.acquire(blocking=False)
            ):
                self._to_start -= 1
                self._serving += 1
                _start(partial(copy_context().run, self._serve))

    def _serve(self) -> None:
        self._busy.add(threading.get_ident())
        try:
            with (
                changed_run(progress=None, cancellation=self.cancellation, spare=self._spare),
                with_sklearn_config(self._sklearn_config),
            ):
                while (entry := self._next_item()) is not None:
                    self._outcomes.put((entry[0], self._function(entry[1])))
        except BaseException as error:
            self._outcomes.put(error)
        finally:
            self._retire()
            self._busy.discard(threading.get_ident())

    def _retire(self) -> None:
        with self.cancellation.lock:
            self._to_start = 0
            self._serving -= 1
            # The last thread's place goes back to the caller.
            if self._serving and self._spare is not None:
                self._spare.release()

    def _next_item(self) -> tuple[int, Item] | None:
        with self.cancellation.lock:
            return None if self.cancellation.is_set else next(self._pending, None)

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
