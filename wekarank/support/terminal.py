"""Printing safely: users' text cannot steer the terminal, and a failed write is explained."""

import errno
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import IO, TextIO, cast

from wekarank.support.errors import RunError

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    r"""``text`` with each control character spelt out, but for tabs and line ends.

    >>> print(printable("\x1b[2Jred"))
    \x1b[2Jred
    """
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


class Results(io.TextIOBase):
    """A stream for results, which are made `printable` on a terminal and stay exact elsewhere.

    It shows no descriptor, through which click would write past it on Windows.
    """

    # click would also go round a stream that it takes for ASCII.
    encoding = "utf-8"

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._escapes = stream.isatty()

    @property
    def buffer(self) -> IO[bytes]:
        """For click's shell completion, which it prints as bytes."""
        return cast("TextIO", self._stream).buffer

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, text: str) -> int:
        with self._writing():
            self._stream.write(printable(text) if self._escapes else text)
        return len(text)

    def flush(self) -> None:
        with self._writing():
            self._stream.flush()

    def close(self) -> None:
        """The stream is only borrowed."""

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Windows calls a pipe that its reader has left an invalid argument.
            if isinstance(error, BrokenPipeError) or (
                sys.platform == "win32" and error.errno == errno.EINVAL
            ):
                raise BrokenPipeError from error
            raise RunError(
                f"the results could not be printed ({error.strerror or error}). "
                "Check where the standard output leads."
            ) from error


class Messages(Results):
    """A stream for errors and warnings: always `printable`, and no reason to fail the work."""

    def __init__(self, stream: IO[str]) -> None:
        super().__init__(stream)
        self._escapes = True

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with suppress(OSError):
            yield


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Whatever is printed within goes through `Results` or `Messages`."""
    results, messages = Results(sys.stdout), Messages(sys.stderr)
    with redirect_stdout(results), redirect_stderr(messages):
        yield
