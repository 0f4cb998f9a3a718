"""The package's errors and warnings. Each message gives the place, the cause and the way out."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_speaking_of_flags = False


class WekarankError(Exception):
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
        self.message = message
        self.path = None if path is None else os.fspath(path)
        self.line = line
        super().__init__(message, self.path, line)

    def __str__(self) -> str:
        place = [self.path, None if self.line is None else f"line {self.line}"]
        prefix = ", ".join(part for part in place if part)
        return f"{prefix}: {self.message}" if prefix else self.message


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


class WekarankWarning(UserWarning):
    """The result is usable but doubtful."""


class WekarankNote(WekarankWarning):
    """Something was guessed or decided for the user, and can be set by hand."""


def warn(message: str) -> None:
    warnings.warn(message, WekarankWarning, stacklevel=3)


def note(message: str) -> None:
    warnings.warn(message, WekarankNote, stacklevel=3)


def option(argument: str, flag: str) -> str:
    """A setting as the caller knows it: Python's ``argument``, or the command line's ``flag``."""
    return flag if _speaking_of_flags else argument


@contextmanager
def speaking_of_flags() -> Iterator[None]:
    """For the command line. It holds for every thread, since workers word errors too."""
    global _speaking_of_flags
    before, _speaking_of_flags = _speaking_of_flags, True
    try:
        yield
    finally:
        _speaking_of_flags = before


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


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 row``, ``1,500 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
