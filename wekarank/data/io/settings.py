"""What the user may say about a file, in place of the reader's guesses."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from wekarank.data.typing.request import Request
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}


@dataclass(frozen=True)
class CsvSettings:
    """None means: guess. See `wekarank.read`."""

    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    missing: frozenset[str] | None = None
    keep_index: bool = False

    @classmethod
    def checked(
        cls,
        separator: str | None = None,
        decimal: str | None = None,
        header_line: int | None = None,
        missing: Iterable[str] | str | None = None,
        keep_index: bool = False,
    ) -> "CsvSettings":
        if decimal is not None:
            decimal = {".": "point", ",": "comma"}.get(decimal, decimal)
            one_of("the decimal mark", decimal, ("point", "comma"))
        if header_line is not None:
            header_line = whole_number("the header line", header_line, 0)
        spellings = None
        if missing is not None:
            listed = missing if isinstance(missing, Iterable) else str(missing)
            listed = [listed] if isinstance(listed, str) else listed
            spellings = frozenset(str(text).strip() for text in listed)
        return cls(_separator(separator), decimal, header_line, spellings, keep_index)


@dataclass(frozen=True)
class Hints:
    """What is known of a file before it is opened. ``names`` are the columns that it must have."""

    csv: CsvSettings = field(default_factory=CsvSettings)
    sheet: str | int | None = None
    names: Collection[str] = ()

    def added_to(self, request: Request) -> Request:
        return replace(request, decimal=self.csv.decimal, missing=self.csv.missing)


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    by_name = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t"}
    mark = by_name.get(str(given).lower(), str(given))
    if len(mark) != 1 or mark in "\"'\\\r\n\0":
        raise InputError(
            f"the separator must be one character, other than a quote, or one of "
            f"{', '.join(SEPARATOR_NAMES.values())}, not {given!r}."
        )
    return mark
