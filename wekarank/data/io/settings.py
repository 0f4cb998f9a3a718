"""What the user may say about a file, in place of the reader's guesses."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from wekarank.data.numerals import plain_number
from wekarank.support.checks import one_of, whole_number
from wekarank.support.errors import InputError, argument, either, shown

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}

#: Missing in any column.
_USUAL_MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"}
)
#: Missing among numbers or dates, in any letter case. Among text, these can be labels.
_MISSING_AMONG_NUMBERS = frozenset(
    {"none", "missing", "na", "n/a", "n.a.", "nan", "-nan", "null", "-", "--", "–", "—", "."}
    | {"#nv", "#n/d", "#n/b", "#n/v", "#saknas", "#i/t", "#yok", "#н/д"}
)
_STARTS_AMONG_NUMBERS = {
    each for text in _MISSING_AMONG_NUMBERS for each in text[0] + text[0].upper()
}
#: A spreadsheet's other errors have one shape in all languages: #DIV/0!, #WERT!, #¿NOMBRE?
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]{1,15}[!?]")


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
            spellings = frozenset(["", *(str(text).strip() for text in listed)])
        return cls(_separator(separator), decimal, header_line, spellings, keep_index)

    @property
    def missing_texts(self) -> frozenset[str]:
        return _USUAL_MISSING if self.missing is None else self.missing

    @property
    def missing_numbers(self) -> list[float]:
        """Those such as -999, which a parser of numbers would not notice."""
        numbers = (plain_number(text.replace(",", ".")) for text in self.missing or ())
        return [number for number in numbers if number is not None]

    def is_missing(self, text: str) -> bool:
        return text in self.missing_texts

    def without_gaps(self, texts: Iterable[str]) -> list[str]:
        """The texts that are no missing number. Most are cleared by their first character."""
        starts = {text[:1] for text in self.missing_texts} | _STARTS_AMONG_NUMBERS
        return [
            text for text in texts if text[:1] not in starts or not self.is_missing_number(text)
        ]

    def is_missing_number(self, text: str) -> bool:
        if self.missing is not None:
            return text in self.missing
        is_error = text[:1] == "#" and _SPREADSHEET_ERROR.fullmatch(text) is not None
        return is_error or text in _USUAL_MISSING or text.lower() in _MISSING_AMONG_NUMBERS


@dataclass(frozen=True)
class Hints:
    """What is known of a file before it is opened. ``names`` are the columns that it must have."""

    csv: CsvSettings = field(default_factory=CsvSettings)
    sheet: str | int | None = None
    names: Collection[str] = ()


def setting(name: str, value: str | int | None = None) -> str:
    """One of `wekarank.read`'s arguments as the caller knows it, for a message."""
    if value is None:
        return argument(name)
    text = shown(value) if isinstance(value, str) else value
    return either(f"{name}={text}", f"{argument(name)} {value if str(value).isalnum() else text}")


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
