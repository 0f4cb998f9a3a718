"""What the user may say about a file, in place of the reader's guesses."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from wekarank.data.dataset import Dataset
from wekarank.data.matching import empty_attributes
from wekarank.data.typing.request import Request, Types, restated_types
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError

#: The separator of columns that are lined up, so that a single space is part of a cell.
LINED_UP = "  "
SEPARATOR_NAMES = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "pipe",
    " ": "space",
    LINED_UP: "spaces",
}


@dataclass(frozen=True)
class Hints:
    """The settings of `wekarank.read`, where None means: guess.

    ``names`` are the columns that the file must have.
    """

    types: Types = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    missing: frozenset[str] | None = None
    keep_index: bool = False
    sheet: str | int | None = None
    names: Collection[str] = ()

    @classmethod
    def checked(
        cls,
        types: Types = None,
        encoding: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        header_line: int | None = None,
        missing: Iterable[str] | str | None = None,
        keep_index: bool = False,
        sheet: str | int | None = None,
    ) -> "Hints":
        if decimal is not None:
            decimal = {".": "point", ",": "comma"}.get(decimal, decimal)
            one_of("the decimal mark", decimal, ("point", "comma"))
        if header_line is not None:
            header_line = whole_number("the header line", header_line, 0)
        if missing is not None:
            is_one = isinstance(missing, str) or not isinstance(missing, Iterable)
            missing = frozenset(str(text).strip() for text in ([missing] if is_one else missing))
        separator = _separator(separator)
        return cls(types, encoding, separator, decimal, header_line, missing, keep_index, sheet)

    def matching(
        self, header: Dataset, names: Sequence[str], found: Sequence[int | None]
    ) -> Request:
        """The request for the attributes of ``header``, which are ``found`` among ``names``."""
        pairs = zip(found, header.attributes, strict=True)
        expected = {at: attribute for at, attribute in pairs if at is not None}
        return Request(
            list(expected),
            restated_types(self.types, expected, names),
            expected,
            untyped={at for index in empty_attributes(header) if (at := found[index]) is not None},
            is_fixed=True,
            decimal=self.decimal,
            missing=self.missing,
        )


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    by_name = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t"}
    mark = by_name.get(str(given).lower(), str(given))
    if mark not in SEPARATOR_NAMES and (len(mark) != 1 or mark in "\"'\\\r\n\0"):
        raise InputError(
            f"the separator must be one character, other than a quote, or one of "
            f"{', '.join(SEPARATOR_NAMES.values())}, not {given!r}."
        )
    return mark
