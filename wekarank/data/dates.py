"""Dates in the patterns of Java's SimpleDateFormat, as milliseconds since 1970 in UTC."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

#: Holds any date to the millisecond, and Weka reads it alike in every time zone.
EXACT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"

_MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_ZONE_HOURS = {
    "Z": 0,
    "UT": 0,
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}
_ZONE = rf"(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|{'|'.join(_ZONE_HOURS)}"
_ENDING_ZONE = re.compile(
    rf":\d\d(?:[.,]\d+)?(?: ?[AP]M)? ?({_ZONE})$", re.MULTILINE | re.IGNORECASE
)
_WORDS = {"M": "[a-z]{3,9}", "E": "[a-z]{3,9}", "a": "[ap]m", "G": "AD", "z": _ZONE}
_SAME_AS = {"L": "M", "Z": "z", "X": "z"}
_RANGES = {
    "y": (1, 9999),
    "M": (1, 12),
    "d": (1, 31),
    "D": (1, 366),
    "u": (1, 7),
    "H": (0, 23),
    "k": (1, 24),
    "K": (0, 11),
    "h": (1, 12),
    "m": (0, 59),
    "s": (0, 59),
    "S": (0, 999),
}
_DAY = 86_400_000
_JULIAN_DAY_OF_1970 = 2_440_588
#: Java counts by the Julian calendar before 15 October 1582.
_FIRST_GREGORIAN_DAY = 2_299_161


@dataclass(frozen=True)
class _Part:
    """A run of one pattern letter, or literal text where ``letter`` is empty."""

    letter: str
    text: str

    @cached_property
    def field(self) -> str:
        return _SAME_AS.get(self.letter, self.letter)

    @cached_property
    def is_number(self) -> bool:
        return self.field in _RANGES and not (self.field == "M" and len(self.text) > 2)


class DatePattern:
    """Reads and writes dates in one pattern. Raises ValueError for what does not fit.

    >>> DatePattern("d MMM yyyy HH:mm").parse("2 Jan 1970 01:00 +01:00")
    86400000.0
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._parts = _split(pattern)
        self._fields = [part for part in self._parts if part.letter]
        following = [*self._parts[1:], _Part("", "")]
        expression = "".join(map(_expression, self._parts, following))
        # Weka ignores whatever follows the pattern. A fraction or a zone there still counts.
        fraction = r"(?:[.,](?P<fraction>\d{1,9}))?" if self._parts[-1].letter == "s" else ""
        zone = rf"(?: ?(?P<zone>{_ZONE}))?" if re.search("[HhKk]", pattern) else ""
        self._regex = re.compile(expression + fraction + zone, re.IGNORECASE | re.ASCII)

    def parse(self, text: str) -> float:
        found = self._regex.fullmatch(text.strip())
        if not found:
            raise ValueError(text)
        fields = {
            part.field: _field_value(part, value)
            for part, value in zip(self._fields, found.groups(), strict=False)
        }
        if fraction := found.groupdict().get("fraction"):
            fields["S"] = int(fraction.ljust(3, "0")[:3])
        if zone := found.groupdict().get("zone"):
            fields["z"] = _zone_minutes(zone)
        return float(_days(fields) * _DAY + _time_of_day(fields))

    def format(self, milliseconds: float) -> str:
        days, rest = divmod(round(milliseconds), _DAY)
        year, month, day = _calendar_date(days)
        if not 1 <= year <= 9999:
            raise ValueError(milliseconds)
        hour = rest // 3_600_000
        fields = {
            "y": year,
            "M": month,
            "d": day,
            "u": (days + 3) % 7 + 1,
            "H": hour,
            "k": hour or 24,
            "K": hour % 12,
            "h": hour % 12 or 12,
            "m": rest // 60_000 % 60,
            "s": rest // 1000 % 60,
            "S": rest % 1000,
            "D": days - _day_number(year, 1, 1) + 1,
        }
        return "".join(_field_text(part, fields) for part in self._parts)

    def keeps(self, milliseconds: float) -> bool:
        """Whether this date reads back unchanged once written in the pattern."""
        try:
            return self.parse(self.format(milliseconds)) == round(milliseconds)
        except ValueError:
            return False


@lru_cache(maxsize=256)
def date_pattern(pattern: str | None) -> DatePattern:
    return DatePattern(pattern or "")


def zones_in(dates: Iterable[str]) -> list[str]:
    """The zones with which these dates end. A date without one adds nothing."""
    return _ENDING_ZONE.findall("\n".join(dates))


def zone_name(zones: Iterable[str]) -> str | None:
    """For `Attribute.zone`.

    >>> zone_name(["CEST", "Z", "+0200"])
    'UTC and +02:00'
    """
    offsets = set(map(_zone_minutes, set(zones)))
    names = (f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in offsets)
    return " and ".join(sorted(names)).replace("+00:00", "UTC") or None


def _split(pattern: str) -> list[_Part]:
    if not 0 < len(pattern) <= 200:
        raise ValueError("it must have from 1 to 200 characters")
    parts = []
    for found in re.finditer(r"([A-Za-z])\1*|''|'((?:[^']|'')+)'|[^A-Za-z']+|'", pattern):
        letter, quoted, text = found[1], found[2], found[0]
        if text == "'":
            raise ValueError("a quote is not closed")
        if letter and _SAME_AS.get(letter, letter) not in _RANGES | _WORDS:
            hint = " (the year is yyyy)" if letter == "Y" else ""
            raise ValueError(f"the letter {letter!r} is not supported{hint}")
        parts.append(_Part(letter or "", (quoted or text).replace("''", "'")))
    if not any(part.letter for part in parts):
        raise ValueError("it has no year, month, day or time")
    return parts


def _expression(part: _Part, following: _Part) -> str:
    if not part.letter:
        return re.escape(part.text)
    if not part.is_number:
        return f"({_WORDS[part.field]})"
    # As in Java, the number of letters matters only between two numbers that touch.
    return rf"(\d{{{len(part.text)}}})" if following.is_number else r" *+(\d{1,9}+)"


def _field_value(part: _Part, text: str) -> int:
    if part.is_number:
        value = int(text)
        if part.field == "y" and len(part.text) <= 2 and len(text) == 2:
            earliest = time.gmtime().tm_year - 80
            return earliest + (value - earliest) % 100
        low, high = _RANGES[part.field]
        if not low <= value <= high:
            raise ValueError(text)
        return value
    if part.field == "z":
        return _zone_minutes(text)
    if part.field in "ME":
        names = _MONTHS if part.field == "M" else _WEEKDAYS
        return [text.title() in (name, name[:3]) for name in names].index(True) + 1
    return int(text.lower() == "pm")


def _zone_minutes(text: str) -> int:
    offset = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    if not offset:
        return 60 * _ZONE_HOURS[text.upper()]
    hours, minutes = int(offset[2]), int(offset[3] or 0)
    if hours > 23 or minutes > 59:
        raise ValueError(text)
    return (60 * hours + minutes) * (-1 if offset[1] == "-" else 1)


def _days(fields: dict[str, int]) -> int:
    date = fields.get("y", 1970), fields.get("M", 1), fields.get("d", 1)
    days = _day_number(*date)
    if _calendar_date(days) != date:
        raise ValueError(date)
    if "D" in fields:
        by_day_of_year = _day_number(date[0], 1, 1) + fields["D"] - 1
        # Beside a month, D is a slip for d, and the two must agree, as in Java.
        found = _calendar_date(by_day_of_year)
        if found != (date[0], fields.get("M", found[1]), fields.get("d", found[2])):
            raise ValueError(date)
        return by_day_of_year
    return days


def _time_of_day(fields: dict[str, int]) -> int:
    on_the_clock = fields.get("K", fields.get("h", 0)) % 12 + 12 * fields.get("a", 0)
    hour = fields.get("H", fields.get("k", on_the_clock)) % 24
    minutes = 60 * hour + fields.get("m", 0) - fields.get("z", 0)
    return (60 * minutes + fields.get("s", 0)) * 1000 + fields.get("S", 0)


def _day_number(year: int, month: int, day: int) -> int:
    """Days since 1970, by way of the Julian day number of a year that starts in March."""
    years, months = divmod(12 * (year + 4800) + month - 3, 12)
    julian = day + (153 * months + 2) // 5 + 365 * years + years // 4 - 32083
    gregorian = julian - years // 100 + years // 400 + 38
    return (gregorian if gregorian >= _FIRST_GREGORIAN_DAY else julian) - _JULIAN_DAY_OF_1970


def _calendar_date(days: int) -> tuple[int, int, int]:
    number = days + _JULIAN_DAY_OF_1970
    centuries, rest = 0, number + 32082
    if number >= _FIRST_GREGORIAN_DAY:
        centuries = (4 * (number + 32044) + 3) // 146097
        rest = number + 32044 - 146097 * centuries // 4
    years = (4 * rest + 3) // 1461
    rest -= 1461 * years // 4
    months = (5 * rest + 2) // 153
    year, month = divmod(12 * (100 * centuries + years - 4800) + months + 2, 12)
    return year, month + 1, rest - (153 * months + 2) // 5 + 1


def _field_text(part: _Part, fields: dict[str, int]) -> str:
    width = len(part.text)
    if part.is_number:
        short_year = part.field == "y" and width == 2
        return str(fields["y"] % 100 if short_year else fields[part.field]).zfill(width)
    if part.field in ("M", "E"):
        name = _MONTHS[fields["M"] - 1] if part.field == "M" else _WEEKDAYS[fields["u"] - 1]
        return name if width > 3 else name[:3]
    half = "PM" if fields["H"] >= 12 else "AM"
    return {"a": half, "G": "AD", "z": "UTC", "Z": "+0000", "X": "Z"}.get(part.letter, part.text)
