"""Long calls into Java: stoppable, and with Java's failures in our words."""

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from wekarank.bridge.jvm import class_name, java_class, java_runtime, max_heap_bytes, simple_name
from wekarank.bridge.launch import JavaSettings
from wekarank.support.errors import HeapError, WekarankError, either
from wekarank.support.run import check_cancelled, interruptible

_EXIT_MESSAGE = (
    "Error: a learner called System.exit, which ends the whole process. "
    "Make it throw an exception instead."
)

_lock = threading.Lock()
_callers = 0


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
    kind = simple_name(error)
    if not lines:
        return kind
    return (lines[0] if is_deliberate(error) else f"{kind}: {lines[0]}").rstrip(".!: ")


def is_deliberate(error: Any) -> bool:
    """Whether this is the kind of exception with which Weka's code refuses something."""
    name = class_name(error)
    plain = ("java.lang.Exception", "java.lang.IllegalArgumentException")
    return name in plain or name.startswith("weka.")


def _heap_error(heap_bytes: int) -> HeapError:
    return HeapError(
        f"Java ran out of memory in a heap of about {heap_bytes >> 20:,} MB. Give it more with "
        f"{either('configure_java(heap=...)', '--heap')}, or hold fewer models at once: a smaller "
        f"{either('number of jobs', '-j')}, and no {either('static mode', '--mode static')}."
    )


@contextmanager
def exit_as_failure() -> Iterator[None]:
    """If Java shuts down during the block, say why and end with code 1.

    A learner's call to ``System.exit``, which nothing can stop, must not pass for success. The
    hook is there only meanwhile, since an orderly shutdown would run it too.
    """
    global _callers
    if not _has_others_classes():
        # Weka's own learners never exit.
        yield
        return
    runtime = java_runtime()
    with _lock:
        if not _callers:
            runtime.addShutdownHook(_exit_hook())
        _callers += 1
    try:
        yield
    finally:
        with _lock, suppress(sys.modules["jpype"].JException):
            _callers -= 1
            if not _callers:
                runtime.removeShutdownHook(_exit_hook())


@functools.cache
def _has_others_classes() -> bool:
    settings = JavaSettings.from_environment()
    return bool(settings.jars or settings.packages)


@functools.cache
def _exit_hook() -> Any:
    """Made of Java's methods alone, because JPype's own hook cuts the way back to Python."""
    import jpype

    handles = java_class("java.lang.invoke.MethodHandles")

    def call(target: Any, method: str, kind: Any, argument: Any) -> Any:
        found = handles.publicLookup().unreflect(target.getClass().getMethod(method, kind.class_))
        return handles.insertArguments(found, 0, target, argument)

    say = call(java_class("java.lang.System").err, "println", jpype.JString, _EXIT_MESSAGE)
    halt = call(java_runtime(), "halt", jpype.JInt, jpype.JInt(1))
    task = java_class("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(
        java_class("java.lang.Runnable").class_, handles.foldArguments(halt, say)
    )
    return java_class("java.lang.Thread")(task)
