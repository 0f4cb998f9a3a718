"""A CSV file as a table: each column typed, whole or in pieces."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io import limits
from wekarank.data.io.csv.cells import CsvCells
from wekarank.data.io.csv.column import FileFacts, TextColumn, code_table, coded
from wekarank.data.io.csv.dates import PlainDates
from wekarank.data.io.csv.numbers import PlainNumbers, proven_decimal
from wekarank.data.io.csv.records import Dialect, Run
from wekarank.data.io.csv.types import guess, guess_class, read_declared
from wekarank.data.io.settings import Hints
from wekarank.data.io.table import Piece, Request, Table
from wekarank.data.io.text_source import Source, TextSource
from wekarank.data.matrices import sealed, stack
from wekarank.support.arrays import Floats

_OTHER_TEXT = {
    r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[': "JSON",
    r"(?i)<(?:\?xml|!doctype|html|table)": "XML or HTML",
    r"version https://git-lfs": "a Git LFS pointer, without the data",
}


class CsvTable(Table):
    guesses_types = True

    @classmethod
    def open(cls, source: Source, hints: Hints) -> "CsvTable":
        return cls(source.text, source.stem, hints)

    def __init__(
        self, source: TextSource, relation: str, hints: Hints, dialect: Dialect | None = None
    ) -> None:
        source.refuse_empty()
        head = source.head().lstrip()
        for start, what in _OTHER_TEXT.items():
            if re.match(start, head):
                raise source.error(f"this file is {what}. Save the table as CSV, and read that.")
        self.source, self.relation, self.settings = source, relation, hints.csv
        self.cells = cells = CsvCells(source, hints, dialect)
        self.names, self.has_header = cells.names, cells.header is not None
        self.unnamed = cells.unnamed if self.has_header else ()
        roles = [cells.roles.get(place) for place in cells.places]
        self.class_position = roles.index("class") if "class" in roles else None
        self.ignored = [position for position, role in enumerate(roles) if role == "ignore"]

    def read(self, request: Request) -> Piece:
        reading, piece = _Reading(self, request), None
        while piece is None:
            reading.facts.readings.clear()
            piece = reading.piece(self.cells.runs(reading.splitter), self.source.most_blocks)
        reading.report()
        return piece

    def pieces(self, request: Request) -> Iterator[Piece]:
        reading = _Reading(self, request)
        for run in self.cells.runs(reading.splitter):
            piece = reading.piece([run], 1)
            assert piece is not None
            yield piece
        reading.report()


class _Reading:
    """One request. Columns whose first rows are plain numbers or dates become doubles as they come.

    Any other column is kept as codes of its different cells, and typed once all are known.
    """

    def __init__(self, table: CsvTable, request: Request) -> None:
        self._table, self._request = table, request
        self.splitter = table.cells.splitter()
        self.facts = FileFacts(
            table.source.name, table.cells.dialect.separator, table.settings, request.is_fixed
        )
        self._plain: dict[int, PlainNumbers | PlainDates] = {}
        self._sample = cache(self._sample_column)
        sample = [table.cells.sample.columns[place] for place in table.cells.places]
        in_doubt = self.facts.separator == ";" or any("," in "".join(cells) for cells in sample)
        decimal = table.settings.decimal or (self._proven([]) if in_doubt else "point")
        for position in set(request.positions) - set(request.as_text):
            self._try_plain(position, decimal)
        self.splitter.mark = "," if decimal == "comma" else "."
        # pandas passes over these unseen, so it gets only those that the note already has.
        self.splitter.gaps = self.facts.missing_spellings

    def _sample_column(self, position: int) -> TextColumn:
        cells, name = self._table.cells, self._table.names[position]
        return TextColumn.of(name, cells.sample.columns[cells.places[position]], self.facts)

    def _proven(self, columns: Iterable[TextColumn]) -> str | None:
        samples = map(self._sample, range(len(self._table.names)))
        return proven_decimal(column.known for column in (*samples, *columns))

    def _declared(self, position: int) -> Attribute | None:
        request = self._request
        expected = None if position in request.untyped else request.expected.get(position)
        return request.stated.get(position, expected)

    def _try_plain(self, position: int, decimal: str | None) -> None:
        table, declared = self._table, self._declared(position)
        if position == self._request.class_position and not declared:
            return
        kind, place = declared.kind if declared else None, table.cells.places[position]
        numbers = PlainNumbers(table.names[position], decimal, self.facts)
        may_be_dates = kind in (None, "date") and table.source.size >= limits.LARGE_FILE_BYTES
        if kind in (None, "numeric") and numbers.suits(table.cells.sample.columns[place]):
            self._plain[position] = numbers
            if not table.settings.missing_numbers:
                (self.splitter.fractional if numbers.has_marks else self.splitter.whole).add(place)
        elif may_be_dates and (dates := PlainDates.of(self._sample(position), declared)):
            self._plain[position] = dates

    def piece(self, runs: Iterable[Run], n_runs: int) -> Piece | None:
        """None if a column turned out not to be plain after all, and has to be read again."""
        positions = [*self._request.positions, *self._request.as_text]
        different = [code_table() for _ in positions]
        lines, n_plain = [], []

        def run_values(run: Run) -> Floats:
            values = np.array(
                [self._coded(run, *each) for each in zip(positions, different, strict=True)]
            )
            lines.append(run.lines)
            n_plain.append(len(self._plain))
            return values.T

        values = stack(map(run_values, runs), len(positions), n_runs)
        if n_plain[0] != n_plain[-1]:
            return None
        # Each table is let go at once, since that of a column of ids is large.
        columns = [
            TextColumn(
                self._table.names[position], list(different.pop(0)), codes, lines, self.facts
            )
            for position, codes in zip(positions, values.T, strict=True)
        ]
        self.facts.proven_decimal = cache(lambda: self._proven(columns))
        attributes = tuple(map(self._typed, self._request.positions, columns))
        texts = [column.row_texts() for column in columns[len(attributes) :]]
        values = sealed(values[:, : len(attributes)].copy() if texts else values)
        relation, path = self._table.relation, self.facts.path
        return Piece(Dataset(values, attributes, relation=relation, source=path), texts)

    def _coded(self, run: Run, position: int, different: dict[str, int]) -> Floats:
        place, plain = self._table.cells.places[position], self._plain.get(position)
        if plain is not None and (values := plain.parse(run.columns[place])) is not None:
            return values
        self._plain.pop(position, None)
        self.splitter.keep_text(place)
        return coded(run.columns[place], different)

    def _typed(self, position: int, column: TextColumn) -> Attribute:
        """The column's values take the place of its codes."""
        if position in self._plain:
            return self._plain[position].finished()
        if declared := self._declared(position):
            typed = read_declared(column, declared, is_stated=position in self._request.stated)
        else:
            typed = (guess_class if position == self._request.class_position else guess)(column)
        attribute, column.codes[:] = typed
        return attribute

    def report(self) -> None:
        self._table.cells.warn_of_skipped_rows()
        self.facts.report()
