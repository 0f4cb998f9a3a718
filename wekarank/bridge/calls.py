"""Long calls into Java: stoppable, and with Java's failures in our words."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from wekarank.bridge.jvm import java_class, max_heap_bytes
from wekarank.support.errors import HeapError, WekarankError, either
from wekarank.support.run import check_cancelled, interruptible


@contextmanager
def java_call(reword: Callable[[Any], WekarankError] | None = None) -> Iterator[None]:
    """Interrupt Java if the work is called off, and raise ``reword`` of any Java exception."""
    threads = java_class("java.lang.Thread")
    # Once the heap is full there may be no room to load or ask anything.
    out_of_memory, heap_bytes = java_class("java.lang.OutOfMemoryError"), max_heap_bytes()
    # Clears an interrupt that came too late for this thread's last call.
    threads.interrupted()
    try:
        with interruptible(threads.currentThread().interrupt):
            yield
    except MemoryError as error:
        if isinstance(error, HeapError) or "java" not in str(error).lower():
            raise
        raise _heap_error(heap_bytes) from error
    except sys.modules["jpype"].JException as error:
        check_cancelled()
        if isinstance(error, out_of_memory) or "OutOfMemoryError" in str(error):
            raise _heap_error(heap_bytes) from error
        if reword is None:
            raise
        raise reword(error) from error


def cause_of(error: Any) -> str:
    """A Java exception's first line, with no full stop."""
    lines = [line.strip() for line in str(error.getMessage() or "").splitlines() if line.strip()]
    kind = str(error.getClass().getSimpleName())
    if not lines:
        return kind
    return (lines[0] if is_deliberate(error) else f"{kind}: {lines[0]}").rstrip(".!: ")


def is_deliberate(error: Any) -> bool:
    """Whether this is the kind of exception with which Weka's code refuses something."""
    name = str(error.getClass().getName())
    plain = ("java.lang.Exception", "java.lang.IllegalArgumentException")
    return name in plain or name.startswith("weka.")


def _heap_error(heap_bytes: int) -> HeapError:
    return HeapError(
        f"Java ran out of memory in a heap of about {heap_bytes >> 20:,} MB. Give it more with "
        f"{either('configure_java(heap=...)', '--heap')}, or hold fewer models at once: a smaller "
        f"{either('number of jobs', '-j')}, and no {either('static mode', '--mode static')}."
    )
