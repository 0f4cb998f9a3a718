"""Changes to the whole process. All but `environment` are only for a process of our own."""

import gc
import io
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

_M_ARENA_MAX = -8
#: ``timeout`` and a closing terminal each send two signals, and mean one.
_ECHO_SECONDS = 0.25


class Stopped(KeyboardInterrupt):
    """Another signal than Ctrl-C's, which all that tidies up after Ctrl-C takes for the same."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_code = 128 + number


def stop_on_signals() -> None:
    """Let SIGTERM and SIGHUP raise `Stopped`. One that is ignored, as under nohup, stays so."""
    last = -math.inf

    def stop(number: int, _: object) -> None:
        nonlocal last
        if (now := time.monotonic()) - last > _ECHO_SECONDS:
            last = now
            raise Stopped(number)

    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)


def mend_standard_streams() -> None:
    """Give a closed stream a stand-in, and write redirected output as UTF-8, also on Windows."""
    # Otherwise the next file to be opened would take the closed one's number, and Java's messages.
    # Writing results to the stand-in fails, as it should.
    for number, access in enumerate((os.O_RDONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, access), True)
    sys.stdin = sys.stdin or os.fdopen(0, closefd=False)
    sys.stdout = sys.stdout or os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.stderr or os.fdopen(2, "w", closefd=False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def share_one_arena() -> None:
    """Let every thread reuse the memory that any has freed.

    glibc gives each thread an arena, and each arena keeps the largest arrays that it has held.
    docs/performance.md has the gain.
    """
    if sys.platform == "linux" and "MALLOC_ARENA_MAX" not in os.environ:
        import ctypes

        # musl has neither arenas nor this function.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def spare_the_collector() -> None:
    """Keep Python's collector, which JPype runs after each of Java's, from visiting the modules.

    docs/performance.md has the gain.
    """
    gc.freeze()


def leave(code: int) -> NoReturn:
    """End now. An orderly end adds tenths of a second, and waits for learners deaf to Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, KeyboardInterrupt):
            stream.flush()
    os._exit(code)


def leave_within(seconds: float, code: int) -> None:
    """End by then, even if the way out is blocked, as by a full pipe that nobody reads."""
    timer = threading.Timer(seconds, os._exit, [code])
    timer.daemon = True
    timer.start()


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables for the length of a block."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
