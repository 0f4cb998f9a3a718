"""The package's errors and warnings. Each message gives the place, the cause and the way out.

A message marks the settings that it names, with `argument` or `either`. It can then cross threads
and processes, and be worded at the end: for Python by ``str``, or by the command line for itself.
"""

import os
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

# Unicode sets these code points aside for a program's own use, and ``repr`` escapes them.
_OPEN, _OR, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_INNERMOST_MARK = re.compile("\ufdd0([^\ufdd0-\ufdd2]*)(?:\ufdd1([^\ufdd0-\ufdd2]*))?\ufdd2")


class _Marked(Exception):
    """Reads as Python's wording, and keeps the marks for `marked`."""

    def __init__(self, *args: object) -> None:
        super().__init__(*(for_python(each) if isinstance(each, str) else each for each in args))
        self._marked = args[0] if len(args) == 1 and isinstance(args[0], str) else None


class WekarankError(_Marked):
    """Base of every error that wekarank raises on purpose.

    Attributes
    ----------
    exit_code
        What the command line exits with: 2 for an `InputError`, and otherwise 1.
    """

    exit_code = 1


class InputError(WekarankError, ValueError):
    """A file, an option or an argument cannot be used as given.

    Parameters
    ----------
    message
        The cause and the way out, without the place.
    path, line
        Where, when the fault lies in a file. Lines count from 1.
    """

    exit_code = 2

    def __init__(
        self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.message = for_python(message)
        self.path = None if path is None else os.fspath(path)
        self.line = line
        super().__init__(message, self.path, line)
        self._cause, self._marked = message, self._placed(message)

    def __str__(self) -> str:
        return self._placed(self.message)

    def _placed(self, message: str) -> str:
        place = [self.path, None if self.line is None else f"line {self.line}"]
        prefix = ", ".join(part for part in place if part)
        return f"{prefix}: {message}" if prefix else message


class RunError(WekarankError, RuntimeError):
    """The input was acceptable, but the work failed."""


class JavaError(RunError):
    """Java is missing, cannot start, or cannot be used in this process."""


class HeapError(RunError, MemoryError):
    """Java ran out of heap."""


class LearnerError(RunError):
    """A base learner failed while training or predicting."""


class LearnerBalked(LearnerError):
    """The learner itself will not work on these rows, however often it is asked.

    Only this failure may be worked around. Any other could be a fault of ours, or of Java's.
    """


class WekarankWarning(_Marked, UserWarning):
    """The result is usable but doubtful."""


class WekarankNote(WekarankWarning):
    """Something was guessed or decided for the user, and can be set by hand."""


class _Told(NamedTuple):
    """A run's warnings so far, by topic."""

    by_topic: dict[Hashable, WekarankWarning]
    is_held: bool


_told: ContextVar[_Told | None] = ContextVar("told", default=None)


def warn(message: str, topic: Hashable = None) -> None:
    """Once in a run. A ``topic`` stands for a message whose details vary from time to time."""
    tell(WekarankWarning(message), topic)


def note(message: str) -> None:
    tell(WekarankNote(message))


def tell(warning: WekarankWarning, topic: Hashable = None) -> None:
    """Give a warning, unless this run has had it."""
    told = _told.get() or _Told({}, False)
    # One step, so that of two threads only one is the first.
    first = told.by_topic.setdefault(topic or marked(warning), warning)
    if first is warning and not told.is_held:
        warnings.warn(warning, stacklevel=_level_of_caller())


def _level_of_caller() -> int:
    """The ``stacklevel`` of the line that called into the package, which Python then shows."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    packages = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames]
    level = len(packages) - packages[::-1].index("wekarank")
    # A context manager that decorates a function puts a frame of its own around it.
    while packages[level : level + 1] == ["contextlib"]:
        level += 1
    return level + 1


@contextmanager
def warnings_once(*, held: bool = False) -> Iterator[dict[Hashable, WekarankWarning]]:
    """No warning repeats in the block, or in one around it.

    Those that are ``held`` are only collected, apart from all others, for `tell_held`.
    """
    told = (not held and _told.get()) or _Told({}, held)
    token = _told.set(told)
    try:
        yield told.by_topic
    finally:
        _told.reset(token)


def tell_held(held: dict[Hashable, WekarankWarning]) -> None:
    for topic, warning in held.items():
        tell(warning, topic)


def argument(name: str, value: object = None) -> str:
    """Mark an argument's name, which the command line shows as its flag.

    >>> for_python(f"Use {argument('mode', 'static')}.")
    "Use mode='static'."
    """
    mark = f"{_OPEN}{name}{_CLOSE}"
    if value is None:
        return mark
    return either(f"{name}={value!r}", mark if value is True else f"{mark} {value}")


def either(python: str, command_line: str) -> str:
    """Mark a passage that differs in more than an argument's name."""
    return f"{_OPEN}{python}{_OR}{command_line}{_CLOSE}"


def marked(error: object) -> str:
    """The text of an error or a warning with its marks, to be quoted or worded later."""
    return (isinstance(error, _Marked) and error._marked) or str(error)


def marked_cause(error: Exception) -> str:
    """As `marked`, but without an `InputError`'s place."""
    return error._cause if isinstance(error, InputError) else marked(error)


def for_python(text: str) -> str:
    return _unmarked(text, lambda mark: mark[1])


def for_command_line(text: str, flag_of: Callable[[str], str]) -> str:
    return _unmarked(text, lambda mark: flag_of(mark[1]) if mark[2] is None else mark[2])


def _unmarked(text: str, wording: Callable[[re.Match[str]], str]) -> str:
    found = 1
    while found:
        text, found = _INNERMOST_MARK.subn(wording, text)
    return text


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, with a leading space, or nothing."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def shown(text: str, longest: int = 60) -> str:
    """A user's text for a message: quoted, and cut short when it is long."""
    return repr(text if len(text) <= longest else text[: longest - 3] + "...")


def some_of(names: Sequence[str], limit: int = 6) -> str:
    """Quoted names for a message, cut short when there are many."""
    listed = ", ".join(map(repr, names[:limit]))
    return listed if len(names) <= limit else f"{listed} and {len(names) - limit:,} more"


def place_of(source: str | None) -> str:
    """The start of a warning about this file."""
    return f"{source}: " if source else ""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 row``, ``1,500 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
