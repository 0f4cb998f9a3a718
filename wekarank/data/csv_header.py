"""Finding the row of column names among a CSV file's first records."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from wekarank.data.csv_dates import date_readings
from wekarank.data.csv_numbers import COMMA, POINT, is_number
from wekarank.data.csv_records import Record
from wekarank.data.csv_settings import CsvSettings
from wekarank.data.matching import name_key

_LAST_PLACE = 40
_EVIDENCE_CELLS = 200_000


class Layout(NamedTuple):
    """Indices into the records: the header's, if there is one, and the first row's."""

    header: int | None
    first_row: int


def guess_layout(
    records: Sequence[Record], settings: CsvSettings, expected: Collection[str]
) -> Layout:
    """``expected`` holds the names that the columns should have, where those are known."""
    rows = [[cell.strip() for cell in record.cells] for record in records]
    top = _first_full_row(rows)
    # Where files have been joined, the header comes again.
    body = _Body([row for row in rows[top + 1 :] if row != rows[top]], settings)
    named = _row_with_names(rows[: top + 2], expected)
    if named is not None:
        header = named
    elif body.is_headed_by(rows[top]):
        may_be_title = rows[top][0].startswith(("# ", "% ")) or any(map(is_number, rows[top]))
        names_follow = may_be_title and body.opens_with_text() and all(rows[top + 1][1:])
        header = top + 1 if names_follow else top
    elif top and _could_be_short_header(rows[top - 1], len(rows[top])):
        header = top - 1
    else:
        while top and len(rows[top - 1]) == len(rows[top]) and body.could_hold(rows[top - 1]):
            top -= 1
        return Layout(None, top)
    has_units = _Body(rows[header + 1 :], settings).opens_with_text()
    return Layout(header, header + 1 + has_units)


def _extent(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _first_full_row(rows: list[list[str]]) -> int:
    """A title is shorter than the table, or padded with empty cells."""
    extents = Counter(map(_extent, rows))
    usual = max(extents, key=lambda extent: (extents[extent], extent))
    in_use = sum(map(any, zip(*(row for row in rows if _extent(row) == usual), strict=False)))
    for index, cells in enumerate(rows[:_LAST_PLACE]):
        # A row of data may have empty cells too, and must not pass for a title.
        is_data = index + 1 < len(rows) and _is_like(cells, rows[-1])
        if is_data or (_extent(cells) >= usual and _filled(cells) >= min(in_use - 1, in_use * 0.6)):
            return index
    return 0


def _is_like(cells: list[str], row: list[str]) -> bool:
    """Whether the cells begin with a number, and have numbers and text where the row has."""
    filled = [(cell, other) for cell, other in zip(cells, row, strict=False) if cell]
    if len(cells) != len(row) or not is_number(filled[0][0]):
        return False
    return all(not other or is_number(cell) == is_number(other) for cell, other in filled[:50])


def _row_with_names(rows: list[list[str]], expected: Collection[str]) -> int | None:
    keys = {name_key(name) for name in expected}
    if not keys:
        return None
    found = [len(keys & set(map(name_key, cells))) for cells in rows]
    return found.index(max(found)) if max(found) > 0.75 * len(keys) else None


def _could_be_short_header(cells: list[str], width: int) -> bool:
    """A header may lack some names, as R's does for the row names."""
    return _filled(cells) >= max(2, width / 2) and not any(map(is_number, cells))


class _Body:
    """What the columns below some row hold."""

    def __init__(self, rows: list[list[str]], settings: CsvSettings) -> None:
        self._settings = settings
        self._rows = rows[: max(5, _EVIDENCE_CELLS // max(map(len, rows), default=1))]

    def _column(self, index: int, start: int = 0) -> list[str]:
        cells = (row[index] for row in self._rows[start:] if index < len(row))
        return [cell for cell in cells if not self._settings.is_missing_number(cell)]

    def _holds_numbers(self, index: int, start: int = 0) -> bool:
        cells = self._column(index, start)[:20]
        return bool(cells) and sum(map(is_number, cells)) >= 0.8 * len(cells)

    def _holds_dates(self, index: int) -> bool:
        return bool(date_readings(self._column(index)[:1]))

    def _are_positions(self, cells: list[str]) -> bool:
        """pandas numbers the columns that have no name. A mere 0,1 may be a row of integers."""
        names = cells if cells[0] else cells[1:]
        if len(names) < 2 or names != list(map(str, range(len(names)))):
            return False
        return len(cells) > 2 or not all(any(map(str.isdecimal, self._column(at))) for at in (0, 1))

    def could_hold(self, cells: list[str]) -> bool:
        """Whether a row with gaps is data: it has only numbers over numbers, and a sign of it."""
        known = [at for at, cell in enumerate(cells) if not self._settings.is_missing_number(cell)]
        numeric = [is_number(cells[at]) for at in known if self._holds_numbers(at)]
        return all(numeric) and (bool(numeric) or self._has_known_label(cells))

    def _has_known_label(self, cells: list[str], start: int = 0) -> bool:
        return any(cell in self._column(at, start) for at, cell in enumerate(cells))

    def is_headed_by(self, cells: list[str]) -> bool:
        known = [at for at, cell in enumerate(cells) if not self._settings.is_missing_number(cell)]
        if not self._rows:
            return not any(map(is_number, cells))
        if self._are_positions(cells):
            return True
        over_numbers, recurring = [], []
        for index in known:
            below = self._column(index)
            if self._holds_numbers(index):
                if not is_number(cells[index]) and cells[index] not in below:
                    return True
                over_numbers.append(cells[index])
            elif below and len(set(below)) <= len(below) / 2:
                recurring.append(cells[index] in below)
        # Numbered columns may stand beside named ones.
        if len(over_numbers) > 2 and over_numbers == list(map(str, range(len(over_numbers)))):
            return True
        if any(date_readings([cells[at]]) and self._holds_dates(at) for at in known):
            return False
        if recurring and sum(recurring) > len(recurring) / 2:
            return False
        # Names can be numbers, such as years or wavelengths, and then they are in order.
        if over_numbers:
            return bool(recurring) and not any(recurring) and _form_a_scale(over_numbers)
        return True

    def opens_with_text(self) -> bool:
        """Whether the first row has text above every column of numbers, as a row of units has."""
        if len(self._rows) < 3:
            return False
        texts = 0
        for index, cell in enumerate(self._rows[0]):
            if self._holds_numbers(index, start=1) and not self._settings.is_missing_number(cell):
                if is_number(cell) or cell in self._column(index, start=1):
                    return False
                texts += 1
        if texts and self._has_known_label(self._rows[0], start=1):
            return False
        # Above a single column, text could be a slip in a row of data. Such a row has labels too.
        return texts > 1 or (texts == 1 and len(self._rows[0]) > 1 and self._opens_without_labels())

    def _opens_without_labels(self) -> bool:
        for index, cell in enumerate(self._rows[0]):
            below = self._column(index, start=1)
            may_be_data = cell in below or len(set(below)) > len(below) / 2
            if cell and may_be_data and not self._holds_numbers(index, start=1):
                return False
        return True


def _form_a_scale(texts: list[str]) -> bool:
    """Evenly spaced, or too many in order for that to be chance. Any two are evenly spaced."""
    numbers = [COMMA.parse(text) if "," in text else POINT.parse(text) for text in texts]
    steps = [high - low for low, high in pairwise(n for n in numbers if n is not None)]
    in_order = bool(steps) and (min(steps) > 0 or max(steps) < 0)
    is_even = steps == [1] or (len(steps) > 1 and len(set(steps)) == 1)
    return in_order and (len(steps) > 8 or is_even)
