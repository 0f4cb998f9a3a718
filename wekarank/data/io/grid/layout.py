"""Telling a grid's rows of names, units and totals from its rows of data."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import filterfalse, islice, pairwise, product
from typing import NamedTuple

from wekarank.data.columns import setting
from wekarank.data.io.grid.rows import Record, RowRun
from wekarank.data.io.table import Hints
from wekarank.data.matching import name_key
from wekarank.data.typing.column import Gaps, cell_text
from wekarank.data.typing.dates import date_readings
from wekarank.data.typing.numbers import COMMA, POINT, STYLES, NumberStyle, are_times, is_number
from wekarank.support.errors import InputError, note, shown

_LAST_PLACE = 40
_EVIDENCE_CELLS = 200_000
_NO_UNIT = {"-", "--", "–", "—", "[-]", "(-)"}
#: In brackets, with a sign, or among the commonest. ND and trace could be values.
_UNIT = re.compile(
    r"[(\[{].*|[^<>]*[a-z][/^²³].*|[%‰°$€£].{0,3}|[kcdmµμn]?(?:[mgsl]|mol|hz|pa)[23]?|ha|in|ft|lbs?"
    r"|ppm|min|h|t|(?:second|minute|hour|day|week|month|year|degree|metre|meter)s?|yrs?|eur|usd",
    re.IGNORECASE,
)
_ORANGE_TYPES = {"continuous", "discrete", "string", "time", "c", "d", "s", "t"}
_ORANGE_ROLES = {"class": "class", "c": "class"}
_ORANGE_ROLES |= dict.fromkeys(("meta", "m", "ignore", "i", "weight", "w"), "ignore")

_SUMMARY = re.compile(
    r"(?:(?:grand )?total[se]?|total (?:general|général|geral)|totaal|sum|summ[ae]|suma|somm[ae]"
    r"|soma|razem|gesamt(?:summe|ergebnis)?|итого?|合计|合計|总计|総計|mean|average):?",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    """The header, if there is one, the records below it, and what Orange says of each column."""

    header: Record | None
    rows: list[Record]
    roles: Mapping[int, str] = {}


def guess_layout(records: list[Record], hints: Hints, path: str) -> Layout:
    stated, flag = hints.header_line, setting("header_line")
    if stated and (not records or records[0].line != stated):
        raise InputError(f"there are no names on this line. Check {flag}.", path, stated)
    if not records:
        raise InputError("there are no rows, only empty cells.", path)
    if stated is not None:
        return Layout(records[0], records[1:]) if stated else Layout(None, records)
    rows, gaps = [record.texts for record in records], Gaps(hints.missing)
    if len(rows) > 2 and (roles := _orange_roles(rows[1], rows[2])):
        note(
            f"{path}: took lines {records[1].line} and {records[2].line} for Orange's types and "
            f"roles, and left out any column marked meta, weight or ignore ({flag})."
        )
        return Layout(records[0], records[3:], roles)
    top, has_header = _find_top(rows, gaps, hints.names)
    line = records[top].line
    if top:
        note(f"{path}: skipped the title above line {line} ({flag}).")
    if not has_header:
        note(
            f"{path}: line {line} is data, so the columns are named column1, column2 and so on. "
            f"For names, use {setting('header_line', line)}."
        )
        return Layout(None, records[top:])
    body = _Body(rows[top + 1 :], gaps)
    if all(map(is_number, rows[top])) and body.has_each_of(rows[top]):
        raise InputError(
            f"this line may be data, or numbers that name the columns. Use "
            f"{setting('header_line', 0)} for data, or {setting('header_line', line)} for names.",
            path,
            line,
        )
    if 2 * sum(map(is_number, rows[top][:100])) >= len(rows[top][:100]):
        note(f"{path}: took the numbers on line {line} for names ({flag}).")
    start = top + 1
    while body.opens_with_units():
        note(f"{path}: skipped the units on line {records[start].line} ({flag}).")
        body = _Body(rows[(start := start + 1) :], gaps)
    if texts := body.opening_texts():
        line = records[start].line
        raise InputError(
            f"{shown(texts[0])} stands above numbers. If this line holds units or more names, "
            f"delete it, or take it for the names with {setting('header_line', line)}. "
            f"If it is data, correct it, or use {setting('missing', texts[0])}.",
            path,
            line,
        )
    return Layout(records[top], records[start:])


def header_titles(header: Record | None, rows: list[Record], separator: str | None) -> list[str]:
    """One for each cell of a row; empty where the column has no name."""
    if header is None:
        return [""] * len(rows[0].cells)
    titles = header.texts
    widths = {len(row.cells) for row in rows}
    if titles[0] == "#" and widths == {len(titles) - 1}:
        return titles[1:]  # numpy writes the names as a comment.
    if widths != {len(titles) + 1} or not any(row.cells[-1].strip() for row in rows):
        return titles
    # R writes no name above its row names. Between commas, numbers could be half of a decimal.
    firsts = [row.cells[0] for row in rows]
    counts_up = firsts == [str(number) for number in range(1, len(rows) + 1)]
    may_name = separator != "," and all(map(str.isdecimal, firsts))
    are_names = len(set(firsts)) == len(firsts) > 2 and (
        may_name or not any(map(is_number, firsts))
    )
    return ["", *titles] if counts_up or are_names else titles


def _orange_roles(types: list[str], roles: list[str]) -> dict[int, str]:
    """Orange puts a row of types, or of labels, and a row of roles below the names."""
    named = [cell for cell in types if cell and " " not in cell]
    given = {at: cell for at, cell in enumerate(roles) if cell}
    fit = named and set(named) <= _ORANGE_TYPES and set(given.values()) <= set(_ORANGE_ROLES)
    # Single letters alone could be rows of data.
    if not fit or all(len(cell) == 1 for cell in (*named, *given.values())):
        return {}
    return {at: _ORANGE_ROLES[cell] for at, cell in given.items()}


def _find_top(rows: list[list[str]], gaps: Gaps, expected: Collection[str]) -> tuple[int, bool]:
    """Where the table starts, and whether with names. ``expected`` are those it should have."""
    top = _first_full_row(rows)
    # Where files have been joined, the header comes again.
    body = _Body([row for row in rows[top + 1 :] if row != rows[top]], gaps)
    named = _row_with_names(rows[: top + 2], expected)
    if named is not None:
        return named, True
    if body.is_headed_by(rows[top]):
        may_be_title = rows[top][0].startswith(("# ", "% ")) or any(map(is_number, rows[top]))
        return top + (may_be_title and bool(body.opening_texts()) and all(rows[top + 1][1:])), True
    if top and _could_be_short_header(rows[top - 1], len(rows[top])):
        return top - 1, True
    while top and len(rows[top - 1]) > 1 and body.could_hold(rows[top - 1]):
        top -= 1
    return top, False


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

    def __init__(self, rows: list[list[str]], gaps: Gaps) -> None:
        self._gaps = gaps
        self._rows = rows[: max(5, _EVIDENCE_CELLS // max(map(len, rows), default=1))]

    def _column(self, index: int, start: int = 0, most: int | None = None) -> list[str]:
        cells = (row[index] for row in self._rows[start:] if index < len(row))
        return list(islice(filterfalse(self._gaps.among_numbers, cells), most))

    def _known(self, cells: list[str]) -> list[int]:
        return [at for at, cell in enumerate(cells) if not self._gaps.among_numbers(cell)]

    def _holds_numbers(self, index: int, start: int = 0) -> bool:
        cells = self._column(index, start, most=20)
        return bool(cells) and sum(map(is_number, cells)) >= 0.8 * len(cells)

    def _holds_moments(self, index: int) -> bool:
        return any(map(_is_moment, self._column(index, most=1)))

    def has_each_of(self, cells: list[str]) -> bool:
        return all(cell in self._column(at) for at, cell in enumerate(cells))

    def _are_positions(self, cells: list[str]) -> bool:
        """pandas numbers the columns that have no name. A mere 0,1 may be a row of integers."""
        names = cells if cells[0] else cells[1:]
        if len(names) < 2 or names != list(map(str, range(len(names)))):
            return False
        return len(cells) > 2 or not all(any(map(str.isdecimal, self._column(at))) for at in (0, 1))

    def could_hold(self, cells: list[str]) -> bool:
        """Whether a row with gaps is data: it has only numbers over numbers, and a sign of it."""
        numeric = [is_number(cells[at]) for at in self._known(cells) if self._holds_numbers(at)]
        labels = (cell in self._column(at) for at, cell in enumerate(cells))
        return all(numeric) and (bool(numeric) or any(labels))

    def is_headed_by(self, cells: list[str]) -> bool:
        if not self._rows:
            return not any(map(is_number, cells))
        if self._are_positions(cells):
            return True
        known, over_numbers, recurring = self._known(cells), [], []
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
        if any(_is_moment(cells[at]) and self._holds_moments(at) for at in known):
            return False
        if recurring and sum(recurring) > len(recurring) / 2:
            return False
        # Names can be numbers, such as years or wavelengths, and then they are in order.
        if over_numbers:
            return bool(recurring) and not any(recurring) and _form_a_scale(over_numbers)
        return True

    def opening_texts(self) -> list[str]:
        """The first row's cells above the numbers, if all are text and it has no known label."""
        if len(self._rows) < 3:
            return []
        first, below = self._rows[0], min(3, len(self._rows) // 2)
        places = set()
        for at in filter(lambda at: self._holds_numbers(at, below), self._known(first)):
            if is_number(first[at]) or first[at] in self._column(at, below):
                return []
            places.add(at)
        labels = (at for at, cell in enumerate(first) if at not in places)
        is_data = len(first) < 2 or any(first[at] in self._column(at, below) for at in labels)
        return [] if is_data else [first[at] for at in sorted(places)]

    def opens_with_units(self) -> bool:
        """Only if the first row has a unit, and neither a label nor a number."""
        if len(self._rows) < 3:
            return False
        first, *below = self._rows
        if texts := self.opening_texts():
            others = {cell for cell in first if cell and cell[0] not in "([{"} - set(texts)
            return others <= _NO_UNIT and any(map(_UNIT.fullmatch, texts))
        # Where a dash comes again, it is a gap or a label.
        dashes = set(first) - {""}
        are_units = dashes <= _NO_UNIT and all(map(dashes.isdisjoint, below))
        has_numbers = (self._holds_numbers(at, start=1) for at in range(len(first)))
        return are_units and not self._gaps.are_stated and any(has_numbers)


def _is_moment(text: str) -> bool:
    return bool(date_readings([text])) or are_times([text])


def _form_a_scale(texts: list[str]) -> bool:
    """Evenly spaced, or too many in order for that to be chance. Any two are evenly spaced."""
    numbers = [COMMA.parse(text) if "," in text else POINT.parse(text) for text in texts]
    steps = [high - low for low, high in pairwise(n for n in numbers if n is not None)]
    in_order = bool(steps) and (min(steps) > 0 or max(steps) < 0)
    is_even = steps == [1] or (len(steps) > 1 and len(set(steps)) == 1)
    return in_order and (len(steps) > 8 or is_even)


def summary_word(texts: Sequence[str]) -> int | None:
    """The place of a word such as Total."""
    return next((at for at, text in enumerate(texts) if _SUMMARY.fullmatch(text)), None)


def are_totals(cells: Sequence[object], runs: Iterable[RowRun]) -> bool:
    """Whether the numbers among the cells are the sums of these rows, by either decimal mark."""
    numbers = [at for at, cell in enumerate(cells) if is_number(cell_text(cell).strip())]
    sums, n_rows = defaultdict[tuple[str, int], float](float), 0
    for run in runs:
        n_rows += len(run.lines)
        for (name, style), at in product(STYLES.items(), numbers):
            counts = Counter(run.columns[at]).items()
            sums[name, at] += sum(n * (_value(cell, style) or 0) for cell, n in counts)
    return (n_rows > 1 and any(sums.values())) and any(
        all(_is_rounded_sum(cells[at], style, sums[name, at], n_rows) for at in numbers)
        for name, style in STYLES.items()
    )


def _value(cell: object, style: NumberStyle) -> float | None:
    return (style if isinstance(cell, str) else POINT).parse(cell_text(cell).strip())


def _is_rounded_sum(cell: object, style: NumberStyle, total: float, n_rows: int) -> bool:
    """A spreadsheet adds up exact values, but saves them and their sum as it shows them."""
    decimals = cell_text(cell).partition(style.mark if isinstance(cell, str) else ".")[2]
    half_unit = 10.0 ** -len(re.sub(r"\D.*", "", decimals)) / 2
    allowed = max(min(half_unit * (n_rows + 1), abs(total) / 100), half_unit, abs(total) / 1e9)
    number = _value(cell, style)
    return number is not None and abs(number - total) <= allowed < math.inf
