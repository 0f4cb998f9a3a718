"""The package's errors and warnings. Each message gives the place, the cause and the way out."""

import os
import warnings
from collections.abc import Iterable, Sequence


class WekarankError(Exception):
    """Base of every error that wekarank raises on purpose."""

    exit_code = 1


class InputError(WekarankError, ValueError):
    """A file, an option or an argument cannot be used as given.

    ``path`` and the 1-based ``line`` say where, when the fault lies in a file.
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


class WekarankWarning(UserWarning):
    """The result is usable but doubtful."""


class WekarankNote(WekarankWarning):
    """Something was guessed or decided for the user, and can be set by hand."""


def warn(message: str) -> None:
    warnings.warn(message, WekarankWarning, stacklevel=3)


def note(message: str) -> None:
    warnings.warn(message, WekarankNote, stacklevel=3)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, with a leading space, or nothing."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def some_of(names: Sequence[str], limit: int = 6) -> str:
    """Quoted names for a message, cut short when there are many."""
    shown = ", ".join(map(repr, names[:limit]))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """``1 row``, ``1,500 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
