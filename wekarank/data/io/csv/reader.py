"""A CSV file as a grid. A large one is split into columns, with its numbers parsed on the way."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekarank.data.columns import setting
from wekarank.data.io import limits
from wekarank.data.io.csv.dialect import Dialect, guess_dialect, without_hint
from wekarank.data.io.csv.output import unguarded
from wekarank.data.io.grid.rows import Record, RowRun
from wekarank.data.io.grid.table import Grid
from wekarank.data.io.table import SEPARATOR_NAMES, Hints
from wekarank.data.io.text_source import Source, TextSource
from wekarank.data.numerals import exact_doubles
from wekarank.data.typing.column import Gaps
from wekarank.data.typing.numbers import proven_decimal
from wekarank.data.typing.shortcuts import BareNumbers, PlainDates, Shortcut
from wekarank.data.typing.step import Typing
from wekarank.support.arrays import Bools
from wekarank.support.errors import note

_SAMPLE_CHARACTERS = 2**16
_OTHER_TEXT = {
    r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[': "JSON",
    r"(?i)<(?:\?xml|!doctype|html|table)": "XML or HTML",
    r"version https://git-lfs": "a Git LFS pointer, without the data",
}

#: Bytes. Masks of this size stay in the processor's cache.
_PIECE = 2**16


class CsvTable(Grid):
    def __init__(self, source: Source, hints: Hints) -> None:
        self._text = text = source.text
        text.refuse_empty()
        head, hinted = without_hint(text.head())
        for start, what in _OTHER_TEXT.items():
            if re.match(start, head.lstrip()):
                raise text.error(f"this file is {what}. Save the table as CSV, and read that.")
        stated = hints.separator or hinted
        self._dialect = dialect = guess_dialect(head, stated, text.name)
        self.separator, self.most_runs = dialect.separator, text.most_blocks
        if not stated and self.separator not in ",;\t|":
            name = SEPARATOR_NAMES.get(self.separator, f"character {self.separator!r}")
            note(f"{text.name}: read with the {name} as separator ({setting('separator')}).")
        # Columns are quicker, but worth importing pandas for only in a large file. Quotes need it.
        has_quotes = bool(dialect.quote) and dialect.quote in head
        self._by_columns = text.size >= (
            _SAMPLE_CHARACTERS if has_quotes else limits.LARGE_FILE_BYTES
        )
        first_line = hints.header_line or (2 if hinted else 1)
        blocks = self._from(first_line).blocks(_SAMPLE_CHARACTERS)
        runs = (dialect.records(*numbered, blocks, text.name) for numbered in blocks)
        super().__init__(chain.from_iterable(runs), text.name, source.stem, hints)

    def _from(self, line: int) -> TextSource:
        self._text.rewind()
        for _ in islice(self._text, line - 1):
            pass
        return self._text

    def _parts(self, shortcuts: Mapping[int, Shortcut]) -> Iterator[RowRun | list[Record]]:
        dialect, blocks = self._dialect, self._from(self._first_line).blocks()
        splitter = Splitter(dialect, len(self._titles), self._header)
        # Where cells have several lines, no block could be split into columns.
        has_paragraphs = self.sample.lines[-1] - self._first_line > 2 * len(self.sample.lines)
        for first, text in blocks:
            numbers = {at: each for at, each in shortcuts.items() if isinstance(each, BareNumbers)}
            is_quick = self._by_columns and not (has_paragraphs or self._may_end_in_footer(text))
            if is_quick and (run := splitter.split(first, text, numbers)):
                yield run
            else:
                yield dialect.records(first, text, blocks, self._source)

    def _may_end_in_footer(self, text: str) -> bool:
        last_line = text[text.rfind("\n", 0, -1) + 1 :]
        return any(map(self._may_be_footer, self._dialect.split(last_line, 1, None)[0]))

    def _shortcuts(self, typing: Typing) -> dict[int, Shortcut]:
        request, facts, sample = typing.request, typing.facts, self.sample.columns
        decimal: str | None = "point"
        had_comma = any(each.decimal == "comma" for each in request.expected.values())
        if self.separator == ";" or had_comma or any("," in "".join(cells) for cells in sample):
            gaps = Gaps(request.missing)
            known = (gaps.known(map(str.strip, sample[at])) for at in self.places)
            decimal = facts.proven = proven_decimal(known)
        shortcuts: dict[int, Shortcut] = {}
        for position in set(request.positions) - set(request.as_text):
            place, wanted = self.places[position], request.wanted(position)
            if position == request.class_position and not wanted:
                continue
            kind = wanted.kind if wanted else None
            column = self.names[position], typing.gaps(position), facts
            numbers, dates = BareNumbers(*column), PlainDates(*column)
            if kind in (None, "numeric") and numbers.suits(sample[place], facts.decimal or decimal):
                shortcuts[place] = numbers
            elif kind in (None, "date") and self._by_columns and dates.suits(sample[place], wanted):
                shortcuts[place] = dates
        return shortcuts

    def _as_meant(self, cells: list[Any]) -> list[Any]:
        return [unguarded(cell) if cell[:1] == "'" else cell for cell in map(str.strip, cells)]


class Splitter:
    """Gives the cells that `Dialect.split` gives, or declines a block that has an odd row."""

    def __init__(self, dialect: Dialect, width: int, header: Record | None) -> None:
        self._dialect, self._width = dialect, width
        self._is_usable = dialect.separator in {*",;|:\t"} and 1 < width <= limits.WIDEST_FOR_PANDAS
        separator = re.escape(dialect.separator)
        names = f"|{re.escape(header.cells[0])}[\"']?{separator}" if header else ""
        # A comment, an empty row, a rule, or the header again.
        self._odd_row = re.compile(rf"""\n[ "']*+(?:[#`]|[-=_: \t"'{separator}]*+\n{names})""")

    def split(
        self, first_line: int, text: str, numbers: Mapping[int, BareNumbers]
    ) -> RowRun | None:
        """The columns ``numbers`` come as doubles wherever they hold only numbers and gaps."""
        dialect, width = self._dialect, self._width
        separator = dialect.separator
        text = f"\n{text}" if text.endswith("\n") else f"\n{text}\n"
        has_escapes = (dialect.backslash and "\\" in text) or (
            dialect.quote == "'" and ("\\" in text or '\n"' in text)
        )
        if not self._is_usable or has_escapes or self._odd_row.search(text):
            return None

        import pandas as pd

        rows = text.encode()
        whole = {at for at, column in numbers.items() if not column.has_marks}
        numeric = set(numbers) - (whole if whole and _may_have_codes(rows, separator) else set())
        decimal = next((column.decimal for column in numbers.values()), "point")
        # A first row of our own fixes the width and the types, and a last cell shows short rows.
        guide = separator.join("0e0" if at in numeric else "text" for at in range(width))
        content = guide.encode() + rows
        marked = content.replace(b"\n", f"{separator}0\n".encode())
        try:
            frame = dialect.parse(
                marked,
                sep=separator,
                decimal={"point": ".", "comma": ",", None: "\r"}[decimal],
                # pandas passes over these unseen, so it gets only those that the note already has.
                na_values={at: numbers[at].gaps_seen for at in numeric},
                skipinitialspace=" " in text,
                **exact_doubles(),
            )
        except ValueError:
            return None
        *columns, ends = (series.values[1:] for _, series in frame.items())
        if ends.dtype.kind != "i" or 2 * len(frame) != len(marked) - len(content):
            return None
        for at in numeric:
            if columns[at].dtype.kind != "f":
                columns[at] = pd.Series(columns[at], dtype=object).fillna("").tolist()
            elif (np.abs(columns[at]) >= (1e15 if at in whole else np.inf)).any():
                return None
        return RowRun(range(first_line, first_line + len(ends)), columns)


def _may_have_codes(rows: bytes, separator: str) -> bool:
    """Whether some cell starts with 0 and a digit, and is no date or time. Quicker than a regex."""
    codes = np.frombuffer(rows, np.uint8)
    # Pieces overlap by the three bytes that are looked at around a 0.
    pieces = (codes[start : start + _PIECE + 3] for start in range(0, len(codes), _PIECE))
    opens_cell = np.isin(np.arange(256), list(f"\n \"'{separator}".encode()))
    in_dates = b"-./:".replace(separator.encode(), b"")
    return any(_has_padded_cell(piece, opens_cell, in_dates) for piece in pieces)


def _has_padded_cell(codes: NDArray[np.uint8], opens_cell: Bools, in_dates: bytes) -> bool:
    zeros = 1 + np.flatnonzero((codes[1:-2] == ord("0")) & (codes[2:-1] - ord("0") < 10))
    starts = zeros[opens_cell.take(codes.take(zeros - 1))]
    return bool(codes[starts + 2].tobytes().strip(in_dates))
