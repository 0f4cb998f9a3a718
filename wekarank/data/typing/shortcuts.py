"""Runs of plain cells straight to doubles, so that a large file's cells need not be kept.

A shortcut gives what `Typing` would, or declines, and the column is then read as any other.
"""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dates import zone_name, zones_in
from wekarank.data.numerals import are_whole
from wekarank.data.typing.column import Gaps, TableFacts
from wekarank.data.typing.dates import date_readings, in_pattern, pattern_note
from wekarank.data.typing.numbers import decimal_note, is_number
from wekarank.support.arrays import Floats

_CODE = re.compile(r"\0 *+(?:0\d|-?\d{16}\d*+(?![.,]))")
#: pandas' codes for the parts of a date pattern.
_PARTS = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'T'": "T"}
_YEAR_1600 = -11_676_096_000_000


class Shortcut:
    def __init__(self, name: str, gaps: Gaps, facts: TableFacts) -> None:
        self._name, self._gaps, self._facts = name, gaps, facts

    @property
    def gaps_seen(self) -> list[str]:
        return list(self._facts.gaps_seen)

    def parse(self, cells: Any) -> Floats | None:
        raise NotImplementedError

    def finished(self) -> Attribute:
        raise NotImplementedError

    def _are_gaps(self, cells: Iterable[str]) -> bool:
        texts = dict.fromkeys(map(str.strip, cells))
        if are_gaps := all(map(self._gaps.among_numbers, texts)):
            self._facts.gaps_seen.update(texts)
        return are_gaps


class BareNumbers(Shortcut):
    """Without a ``decimal`` mark, only whole numbers are taken."""

    decimal: str | None = None
    has_marks = False

    def suits(self, sample: Sequence[str], decimal: str | None) -> bool:
        self.decimal, self.has_marks = decimal, re.search("[.,]", "".join(sample)) is not None
        first = next((text for text in sample if not self._gaps.among_numbers(text.strip())), "")
        return is_number(first.strip()) and self.parse(sample) is not None

    def parse(self, cells: Any) -> Floats | None:
        """pandas' splitter gives doubles where it can."""
        are_doubles = isinstance(cells, np.ndarray) and cells.dtype.kind == "f"
        values = cells if are_doubles else self._from_text(cells)
        self.has_marks = self.has_marks or (values is not None and not are_whole(values))
        return values

    def _from_text(self, cells: Any) -> Floats | None:
        cells = cells if isinstance(cells, list | tuple) else np.asarray(cells, object).tolist()
        joined = "\0" + "\0".join(cells)
        # Python takes 1_0 for a number, and a code such as 007 may need to stay as it is.
        refused = {"point": ",_", "comma": "._", None: ".,_"}[self.decimal]
        if any(mark in joined for mark in refused) or _CODE.search(joined):
            return None
        texts = joined[1:].replace(",", ".").split("\0") if self.decimal == "comma" else cells
        try:
            values = np.fromiter(map(float, texts), np.float64, len(texts))
        except ValueError:
            values = np.fromiter(map(_float_or_nan, texts), np.float64, len(texts))
        rows = np.flatnonzero(~np.isfinite(values))
        values[rows] = np.nan
        return values if self._are_gaps(cells[row] for row in rows.tolist()) else None

    def finished(self) -> Attribute:
        if self.has_marks and self.decimal:
            self._facts.readings.setdefault(self._name, self.decimal)
            if self.decimal == "comma" and not self._facts.decimal:
                self._facts.tell(self._name, decimal_note("comma"))
        return Attribute(self._name)


def _float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


class PlainDates(Shortcut):
    """Dates in one pattern of numbers, by pandas."""

    def suits(self, sample: Sequence[str], wanted: Attribute | None) -> bool:
        """Only where the first rows leave no doubt, and pandas agrees with `in_pattern`."""
        known, given = self._gaps.known(map(str.strip, sample)), wanted and wanted.date_format
        readings = [in_pattern(known, given)] if given else date_readings(known)
        fitting = [reading for reading in readings if not reading.n_misfits]
        if not known or len(fitting) != 1:
            return False
        self._pattern, self._is_guessed = fitting[0].pattern, wanted is None
        self._zones = set(zones_in(known[:1]))
        self._format = re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], self._pattern)
        self._format += ".%f" if re.search(r":\d\d\.\d", known[0]) else ""
        self._format += "%z" if self._zones else ""
        values = self.parse(known)
        return values is not None and np.array_equal(values, fitting[0].values)

    def parse(self, cells: Any) -> Floats | None:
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
        if self._zones:
            self._zones.update(zones_in(texts))
        return values if self._are_gaps(texts[found.isna()]) else None

    def finished(self) -> Attribute:
        if self._is_guessed:
            self._facts.tell(self._name, pattern_note(self._pattern))
        zone = zone_name(self._zones)
        return Attribute(self._name, "date", date_format=self._pattern, zone=zone)
