"""Reading a CSV column's dates, and finding their pattern."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wekarank.data.attribute import Attribute
from wekarank.data.csv_column import TextColumn, Typed
from wekarank.data.dates import date_pattern
from wekarank.data.wording import shown

_MONTH = "[A-Za-z]{3,9}"
#: How a date begins, and the patterns that it may then have.
_DAYS = {
    r"\d{4}-\d\d?-\d\d?": ["yyyy-MM-dd"],
    r"\d{4}/\d\d?/\d\d?": ["yyyy/MM/dd"],
    r"\d{4}\.\d\d\.\d\d": ["yyyy.MM.dd"],
    r"\d\d?\.\d\d?\.\d{4}": ["dd.MM.yyyy"],
    r"\d\d\.\d\d\.\d\d": ["dd.MM.yy"],
    r"\d\d?/\d\d?/\d{4}": ["dd/MM/yyyy", "MM/dd/yyyy"],
    r"\d\d?/\d\d?/\d\d": ["dd/MM/yy", "MM/dd/yy"],
    r"\d\d?-\d\d?-\d{4}": ["dd-MM-yyyy", "MM-dd-yyyy"],
    rf"\d\d? {_MONTH} \d{{4}}": ["d MMM yyyy"],
    rf"\d\d?-{_MONTH}-\d{{4}}": ["dd-MMM-yyyy"],
    rf"\d\d?-{_MONTH}-\d\d": ["dd-MMM-yy"],
    rf"{_MONTH} \d\d?, \d{{4}}": ["MMM d, yyyy"],
}
_SHAPES = {re.compile(rf"{shape}(?=$|[ T]\d)"): patterns for shape, patterns in _DAYS.items()}
_TIMES = ["'T'HH:mm:ss", " HH:mm:ss", " h:mm:ss a", "'T'HH:mm", " HH:mm", " h:mm a", ""]


class DateReading(NamedTuple):
    """One way to read a column. A text that does not fit it has None."""

    pattern: str
    values: list[float | None]

    @property
    def n_misfits(self) -> int:
        return self.values.count(None)


def date_readings(texts: Sequence[str]) -> list[DateReading]:
    """The readings that the first few texts suggest, best first."""
    for text in texts[:3]:
        for shape, patterns in _SHAPES.items():
            if shape.match(text):
                readings = [_read_with_times(texts, shape, pattern) for pattern in patterns]
                return sorted(readings, key=lambda reading: reading.n_misfits)
    return []


def in_pattern(texts: Sequence[str], pattern: str) -> DateReading:
    return DateReading(pattern, [_parse(text, pattern) for text in texts])


def _read_with_times(texts: Sequence[str], shape: re.Pattern[str], day: str) -> DateReading:
    """Spreadsheets leave out a time of midnight, so each text may have its own kind of time."""
    used: list[str] = []
    values: list[float | None] = []
    for text in texts:
        value = None
        for time in [*used, *_TIMES] if shape.match(text) else []:
            if (value := _parse(text, day + time)) is not None:
                used += [] if time in used else [time]
                break
        values.append(value)
    return DateReading(day + min(used, key=_TIMES.index, default=""), values)


def _parse(text: str, pattern: str) -> float | None:
    try:
        return date_pattern(pattern).parse(text)
    except ValueError:
        return None


def likeliest_dates(column: TextColumn) -> DateReading | None:
    """The reading that fits all texts, or all but a few slips. Two that fit are an error."""
    known = column.known
    readings = date_readings(known)
    slips = max(1, len(known) // 10) if len(known) > 3 else 0
    if not readings or readings[0].n_misfits > slips:
        return None
    best, other = readings[0], readings[-1]
    if not other.n_misfits and other.values != best.values:
        pairs = zip(known, best.values, other.values, strict=True)
        text = next(text for text, one, another in pairs if one != another)
        flags = " or ".join(column.type_flag(f"date:{each.pattern}") for each in readings)
        raise column.error(
            text,
            f"in {shown(column.name)}, the date {shown(text)} may have the day or the month first. "
            f"Use {flags}.",
        )
    return best


def read_dates(column: TextColumn, reading: DateReading) -> Typed:
    values = {}
    for text, value in zip(column.known, reading.values, strict=True):
        if value is None:
            raise column.error(
                text,
                f"{shown(column.name)} holds dates in the pattern {reading.pattern}, but "
                f"{shown(text)} is not one. Correct it, or use --missing, --type or --ignore.",
            )
        values[text] = value
    return Attribute(column.name, "date", date_format=reading.pattern), column.expand(values)
