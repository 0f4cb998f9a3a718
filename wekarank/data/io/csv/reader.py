"""A CSV file as a grid."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from wekarank.data.columns import setting
from wekarank.data.io import limits
from wekarank.data.io.csv.dialect import guess_dialect, without_hint
from wekarank.data.io.csv.output import unguarded
from wekarank.data.io.csv.splitter import Splitter
from wekarank.data.io.grid.rows import Record, RowRun
from wekarank.data.io.grid.table import Grid
from wekarank.data.io.settings import SEPARATOR_NAMES, Hints
from wekarank.data.io.text_source import Source, TextSource
from wekarank.data.typing.gaps import Gaps
from wekarank.data.typing.numbers import proven_decimal
from wekarank.data.typing.shortcuts import BareNumbers, PlainDates, Shortcut
from wekarank.data.typing.step import Typing
from wekarank.support.errors import note

_SAMPLE_CHARACTERS = 2**16
_OTHER_TEXT = {
    r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[': "JSON",
    r"(?i)<(?:\?xml|!doctype|html|table)": "XML or HTML",
    r"version https://git-lfs": "a Git LFS pointer, without the data",
}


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
