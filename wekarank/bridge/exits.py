"""A learner's call to ``System.exit``, which nothing can stop, must not pass for success."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from wekarank.bridge.jvm import java_class
from wekarank.bridge.settings import JavaSettings

_MESSAGE = (
    "Error: a learner called System.exit, which ends the whole process. "
    "Make it throw an exception instead."
)

_lock = threading.Lock()
_callers = 0


@contextmanager
def exit_as_failure() -> Iterator[None]:
    """If Java shuts down during the block, say why and end with code 1.

    The hook is there only meanwhile, since an orderly shutdown would run it too.
    """
    global _callers
    settings = JavaSettings.from_environment()
    if not (settings.jars or settings.packages):
        # Weka's own learners never exit.
        yield
        return
    runtime = java_class("java.lang.Runtime").getRuntime()
    with _lock:
        if not _callers:
            runtime.addShutdownHook(_hook())
        _callers += 1
    try:
        yield
    finally:
        with _lock, suppress(sys.modules["jpype"].JException):
            _callers -= 1
            if not _callers:
                runtime.removeShutdownHook(_hook())


@functools.cache
def _hook() -> Any:
    """Made of Java's methods alone, because JPype's own hook cuts the way back to Python."""
    import jpype

    handles = java_class("java.lang.invoke.MethodHandles")

    def call(target: Any, method: str, kind: Any, argument: Any) -> Any:
        found = handles.publicLookup().unreflect(target.getClass().getMethod(method, kind.class_))
        return handles.insertArguments(found, 0, target, argument)

    say = call(java_class("java.lang.System").err, "println", jpype.JString, _MESSAGE)
    halt = call(java_class("java.lang.Runtime").getRuntime(), "halt", jpype.JInt, jpype.JInt(1))
    task = java_class("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(
        java_class("java.lang.Runnable").class_, handles.foldArguments(halt, say)
    )
    return java_class("java.lang.Thread")(task)
