"""Reading a column's dates, and finding their pattern."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from wekarank.data.attribute import ISO_DATE_FORMAT, Attribute
from wekarank.data.columns import setting
from wekarank.data.dates import date_pattern, zone_name, zones_in
from wekarank.data.typing.column import Column, Typed
from wekarank.support.arrays import Floats
from wekarank.support.errors import either, shown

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
    rf"\d\d? {_MONTH} \d\d": ["d MMM yy"],
    rf"\d\d?/{_MONTH}/\d{{4}}": ["dd/MMM/yyyy"],
    rf"\d\d{_MONTH}\d{{4}}": ["ddMMMyyyy"],
    rf"\d\d?-{_MONTH}-\d{{4}}": ["dd-MMM-yyyy"],
    rf"\d\d?-{_MONTH}-\d\d": ["dd-MMM-yy"],
    rf"{_MONTH} \d\d?, \d{{4}}": ["MMM d, yyyy"],
    rf"{_MONTH} \d\d?, \d\d": ["MMM d, yy"],
    rf"{_MONTH} \d\d? \d{{4}}": ["MMM d yyyy"],
}
_SHAPES = {re.compile(rf"{shape}(?=$|[ T]\d)"): patterns for shape, patterns in _DAYS.items()}
_TIMES = ["'T'HH:mm:ss", " HH:mm:ss", " h:mm:ss a", "'T'HH:mm", " HH:mm", " h:mm a", ""]
_ORDER = re.compile(r"MM?\Wd+|d+\WMM?(?!M)")
#: These could as well be codes.
_DOUBTFUL = {
    r"\d{4}-\d\d": ["yyyy-MM"],
    r"\d{4}/\d\d": ["yyyy/MM"],
    r"\d\d?/\d{4}": ["MM/yyyy"],
    r"\d\d?-\d{4}": ["MM-yyyy"],
    r"\d\d?-\d\d?-\d\d": ["dd-MM-yy", "MM-dd-yy", "yy-MM-dd"],
    rf"{_MONTH}-\d{{2,4}}": ["MMM-yy"],
    rf"{_MONTH} \d{{2,4}}": ["MMM yy"],
}


class DateReading(NamedTuple):
    """One way to read some texts. One that does not fit it has NaN."""

    pattern: str
    values: Floats

    @property
    def n_misfits(self) -> int:
        return int(np.isnan(self.values).sum())


def in_pattern(texts: Sequence[str], pattern: str) -> DateReading:
    parse, values = date_pattern(pattern).parse, np.full(len(texts), np.nan)
    for at, text in enumerate(texts):
        with suppress(ValueError):
            values[at] = parse(text)
    return DateReading(pattern, values)


def date_readings(texts: Sequence[str]) -> list[DateReading]:
    """The readings that the first few texts suggest, best first."""
    for text in texts[:3]:
        for shape, patterns in _SHAPES.items():
            if shape.match(text):
                readings = [_with_times(texts, shape, pattern) for pattern in patterns]
                return sorted(readings, key=lambda reading: reading.n_misfits)
    return []


def _with_times(texts: Sequence[str], shape: re.Pattern[str], day: str) -> DateReading:
    """Spreadsheets leave out a time of midnight, so each text may have its own kind of time."""
    values, used = np.full(len(texts), np.nan), []
    rest = np.flatnonzero([shape.match(text) is not None for text in texts])
    for time in sorted(_TIMES, key=lambda time: in_pattern(texts[:1], day + time).n_misfits):
        values[rest] = in_pattern([texts[at] for at in rest.tolist()], day + time).values
        if not np.isnan(values[rest]).all():
            used.append(time)
        rest = rest[np.isnan(values[rest])]
    return DateReading(day + min(used, key=_TIMES.index, default=""), values)


def guess_dates(column: Column) -> Typed | None:
    """The column as dates, if all its texts are, or all but a few slips."""
    known = column.known
    readings = date_readings(known)
    slips = max(1, len(known) // 10) if len(known) > 3 else 0
    if not readings or readings[0].n_misfits > slips:
        return None
    reading = _only(column, known, readings)
    column.tell(pattern_note(reading.pattern))
    return _dates(column, reading)


def pattern_note(pattern: str) -> str:
    return f"read {{}} as dates in the pattern {pattern} ({setting('types')})."


def refuse_possible_dates(column: Column) -> None:
    known = column.known
    for shape, patterns in _DOUBTFUL.items():
        if not known or not all(re.fullmatch(shape, text) for text in known):
            continue
        if fitting := [each for each in patterns if not in_pattern(known, each).n_misfits]:
            ways = " or ".join(column.option(f"date:{each}") for each in fitting)
            raise column.error(
                known[0],
                f"in {shown(column.name)}, {shown(known[0])} may be a date or a label. Use {ways} "
                f"for dates, or {column.option('nominal')} for labels.",
            )


def read_dates(column: Column, wanted: Attribute, *, is_stated: bool) -> Typed:
    """In the wanted pattern. Unless the user gave that, other plain dates are taken too."""
    known, earlier = column.known, column.facts.readings
    pattern = earlier.get(column.name) or wanted.date_format or ISO_DATE_FORMAT
    values = in_pattern(known, pattern).values
    is_open = not is_stated or wanted.date_format == ISO_DATE_FORMAT
    while is_open and len(rest := np.flatnonzero(np.isnan(values))):
        texts, order = [known[at] for at in rest.tolist()], _order(pattern)
        readings = date_readings(texts)
        alike = [each for each in readings if not order or _order(each.pattern) in (order, None)]
        if not alike or alike[0].n_misfits == len(texts):
            other = readings[0].pattern if readings and not readings[0].n_misfits else None
            return _dates(column, DateReading(pattern, values), other)
        found = _only(column, texts, alike)
        values[rest] = found.values
        if not order and (len(rest) == len(known) or _order(found.pattern)):
            pattern = earlier[column.name] = found.pattern
    return _dates(column, DateReading(pattern, values))


def _order(pattern: str) -> str | None:
    """``d`` or ``M``, where a day and a month that could be confused open the pattern."""
    return found[0][0] if (found := _ORDER.match(pattern)) else None


def _only(column: Column, texts: Sequence[str], readings: Sequence[DateReading]) -> DateReading:
    """The best reading. Two that fit and differ are an error."""
    best, other = readings[0], readings[-1]
    if not other.n_misfits and (other.values != best.values).any():
        text = texts[int((other.values != best.values).argmax())]
        flags = " or ".join(column.option(f"date:{each.pattern}") for each in readings)
        raise column.error(
            text,
            f"in {shown(column.name)}, the date {shown(text)} may have the day or the month first. "
            f"Use {flags}.",
        )
    return best


def _dates(column: Column, reading: DateReading, other_pattern: str | None = None) -> Typed:
    name, known = shown(column.name), column.known
    if reading.n_misfits:
        text = known[int(np.isnan(reading.values).argmax())]
        other = column.option(f"date:{other_pattern}") if other_pattern else setting("types")
        apart = " That holds for all the files given, so `wekarank convert` one that differs first."
        raise column.error(
            text,
            f"{name} holds dates in the pattern {reading.pattern}, but {shown(text)} is not one. "
            f"Correct it, use {setting('missing', text)} if it means a missing value, or give "
            f"the pattern with {other}.{either('', apart) if other_pattern else ''}",
        )
    zones = zones_in(known)
    if len(zones) < len(known) and zone_name(zones) not in (None, "UTC"):
        text = next(text for text in known if not zones_in([text]))
        raise column.error(
            text, f"in {name}, {shown(text)} has no time zone, but other dates do. Give it one."
        )
    attribute = Attribute(column.name, "date", date_format=reading.pattern, zone=zone_name(zones))
    return attribute, column.expand(reading.values)
