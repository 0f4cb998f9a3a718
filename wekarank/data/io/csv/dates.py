"""Reading a CSV column's dates, and finding their pattern."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.columns import type_option
from wekarank.data.dates import date_pattern
from wekarank.data.io.csv.column import TextColumn, Typed
from wekarank.data.io.settings import setting
from wekarank.support.arrays import Floats
from wekarank.support.errors import shown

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
_ZONE = re.compile(r":\d\d(?:[.,]\d+)? ?(?![AP]M)([A-Z]{1,4}|[+-]\d\d(?::?\d\d)?)$")
_ORDER = re.compile("M+.d+|d+.M+")
_PERHAPS_DATE = re.compile(r"\d{4}[-/]\d\d|\d\d?[-/]\d{4}|\d\d?-\d\d?-\d\d|[A-Za-z]+[- ]\d{2,4}")
_DOUBTFUL = ["yyyy-MM", "yyyy/MM", "MM/yyyy", "MM-yyyy", "dd-MM-yy", "MM-dd-yy", "MMM-yy", "MMM yy"]
#: pandas' codes for the parts of a pattern.
_CODES = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'T'": "T"}
_YEAR_1600 = -11_676_096_000_000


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
        flags = " or ".join(type_option(column.name, f"date:{each.pattern}") for each in readings)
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
                f"{shown(text)} is not one. Correct it, use {setting('missing', text)} if it "
                f"means a missing value, or give the pattern with {setting('types')}.",
            )
        values[text] = value
    return _attribute(column, reading.pattern), column.expand(values)


def _attribute(column: TextColumn, pattern: str) -> Attribute:
    first = "".join(column.known[:1])
    if first and (order := _ORDER.match(pattern)):
        column.keep_to(order[0], first, type_option(column.name, f"date:{pattern}"))
    zone = found[1] if (found := _ZONE.search(first)) else None
    zone = "UTC" if zone in ("Z", "GMT", "+00", "+0000", "+00:00") else zone
    return Attribute(column.name, "date", date_format=pattern, zone=zone)


def tell_of_dates(column: TextColumn, pattern: str) -> None:
    column.tell(f"read {{}} as dates in the pattern {pattern} ({setting('types')}).")


def swaps_day_and_month(pattern: str, other: str) -> bool:
    orders = (_ORDER.match(each) for each in (pattern, other) if "MMM" not in each)
    return {order[0][0] for order in orders if order} == {"d", "M"}


def tell_of_possible_dates(column: TextColumn) -> None:
    """Labels such as 2024-03 and 31-12-24 could as well be codes."""
    some = column.known[:200]
    if not some or not all(map(_PERHAPS_DATE.fullmatch, some)):
        return
    if patterns := [each for each in _DOUBTFUL if not in_pattern(some, each).n_misfits]:
        ways = " or ".join(type_option(column.name, f"date:{each}") for each in patterns[:3])
        column.tell(f"read {{}} as labels. If {shown(some[0])} is a date, use {ways}.")


class PlainDates:
    """The quick way through a large column of dates in one numeric pattern, by pandas."""

    def __init__(self, sample: TextColumn, pattern: str, *, is_guessed: bool) -> None:
        self._sample, self._pattern, self._is_guessed = sample, pattern, is_guessed
        first = sample.known[0]
        self._format = re.sub("|".join(_CODES), lambda part: _CODES[part[0]], pattern)
        self._format += ".%f" if re.search(r":\d\d\.\d", first) else ""
        self._format += "%z" if _ZONE.search(first) else ""

    @classmethod
    def of(cls, sample: TextColumn, declared: Attribute | None) -> "PlainDates | None":
        """Only where the first rows leave no doubt, and pandas reads them as we do."""
        known, given = sample.known, declared and declared.date_format
        readings = [in_pattern(known, given)] if given else date_readings(known)
        fitting = [reading for reading in readings if not reading.n_misfits]
        if not known or len(fitting) != 1:
            return None
        plain = cls(sample, fitting[0].pattern, is_guessed=declared is None)
        values = plain.parse(known)
        return plain if values is not None and values.tolist() == fitting[0].values else None

    def parse(self, cells: Sequence[str]) -> Floats | None:
        import pandas as pd

        texts = np.asarray(cells, object)
        try:
            found = pd.to_datetime(
                texts, format=self._format, errors="coerce", utc=True, cache=False
            )
        except (ValueError, re.error):
            return None
        values = np.where(found.isna(), np.nan, found.as_unit("ms").asi8)
        # pandas takes these two words for dates, and knows no Julian calendar.
        if not {"now", "today"}.isdisjoint(texts) or (values < _YEAR_1600).any():
            return None
        return values if self._sample.facts.are_gaps(texts[found.isna()]) else None

    def finished(self) -> Attribute:
        if self._is_guessed:
            tell_of_dates(self._sample, self._pattern)
        return _attribute(self._sample, self._pattern)
