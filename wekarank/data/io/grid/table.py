"""A grid as a table of named raw columns. What is no row of data is passed over here."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from typing import Any

import numpy as np

from wekarank.data.attribute import first_repeat, unused_name
from wekarank.data.columns import setting
from wekarank.data.dataset import Dataset
from wekarank.data.io import limits
from wekarank.data.io.grid.layout import are_totals, guess_layout, header_titles, summary_word
from wekarank.data.io.grid.rows import Record, RowRun, is_blank
from wekarank.data.io.table import NO_ROWS, FileTable, Hints, Piece
from wekarank.data.matrices import sealed, stack
from wekarank.data.typing.column import Column, Gaps, Raw, code_table, coded
from wekarank.data.typing.numbers import is_number
from wekarank.data.typing.request import Request
from wekarank.data.typing.shortcuts import Shortcut
from wekarank.data.typing.step import Typing
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, counted, note, shown

_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 2**18
_MOST_FOOTERS = 50
_INDEX_NAME = re.compile(r"Unnamed: 0(?:\.\d+)?|\.\.\.1")


class Grid(FileTable):
    """``sample`` has the first rows, and ``places`` the place in a row of each of ``names``."""

    guesses_types = True
    separator: str | None = None
    most_runs = 1

    def __init__(self, records: Iterable[Record], source: str, relation: str, hints: Hints) -> None:
        """``records`` need go only as far as the sample."""
        self._source, self._relation, self._hints = source, relation, hints
        self._skipped: dict[str, set[int]] = defaultdict(set)
        self._header, rows, roles = guess_layout(self._first(records), hints, source)
        if not rows:
            raise InputError(NO_ROWS, source)
        self._titles = self._as_meant(header_titles(self._header, rows, self.separator))
        self._first_line = rows[0].line
        width = len(self._titles)
        self._has_comments = not any(len(cells) == width and _is_hashed(cells) for _, cells in rows)
        if not (sample := self._rows(rows)):
            raise InputError(NO_ROWS, source)
        # Rows with a single cell are ordinary where they also stand above fuller ones.
        lone = [_is_lone(record) for record in sample]
        self._has_footers = width > 1 and not lone[0] and lone == sorted(lone)
        self.sample = RowRun.of(sample)
        self.places, self.names = self._name_columns()
        self.has_header = self._header is not None
        unnamed = (at for at, place in enumerate(self.places) if not self._titles[place])
        self.unnamed = list(unnamed) if self.has_header else ()
        declared = [roles.get(place) for place in self.places]
        self.class_position = declared.index("class") if "class" in declared else None
        self.ignored = [position for position, role in enumerate(declared) if role == "ignore"]

    def _parts(self, shortcuts: Mapping[int, Shortcut]) -> Iterator[RowRun | list[Record]]:
        """All from ``_first_line`` on. A run holds only whole rows of data."""
        raise NotImplementedError

    def _shortcuts(self, typing: Typing) -> dict[int, Shortcut]:
        """By place."""
        return {}

    def _as_meant(self, cells: list[Any]) -> list[Any]:
        """The cells without outer spaces, or whatever else the format has added."""
        return [cell.strip() if isinstance(cell, str) else cell for cell in cells]

    def read(self, request: Request) -> Piece:
        typing = Typing(request, self._source, separator=self.separator)
        shortcuts, piece = self._shortcuts(typing), None
        while piece is None:
            piece = self._piece(self._runs(shortcuts), self.most_runs, typing, shortcuts)
        self._report(typing)
        return piece

    def pieces(self, request: Request) -> Iterator[Piece]:
        typing = Typing(request, self._source, separator=self.separator)
        shortcuts = self._shortcuts(typing)
        pieces = (self._piece([run], 1, typing, shortcuts) for run in self._runs(shortcuts))
        yield from filter(None, pieces)
        self._report(typing)

    def _piece(
        self, runs: Iterable[RowRun], n_runs: int, typing: Typing, shortcuts: dict[int, Shortcut]
    ) -> Piece | None:
        """None if a shortcut gave up after the first run, so that the runs must be read again."""
        positions = [*typing.request.positions, *typing.request.as_text]
        columns = [_Collector(self.names[at], self.places[at], shortcuts) for at in positions]
        lines, n_shortcuts = [], []

        def run_values(run: RowRun) -> Floats:
            values = np.array([column.add(run) for column in columns]).T
            lines.append(run.lines)
            n_shortcuts.append(len(shortcuts))
            return values

        values = stack(map(run_values, runs), len(columns), n_runs)
        if not lines:
            raise InputError(NO_ROWS, self._source)
        if n_shortcuts[0] != n_shortcuts[-1]:
            return None
        typing.facts.lines = lines
        raws = [column.raw(values[:, at], self._as_meant) for at, column in enumerate(columns)]
        return self._typed(raws, values, typing)

    def _typed(self, raws: Sequence[Raw], values: Floats, typing: Typing) -> Piece:
        """``values`` holds the codes of the ``raws``, and gets the typed values in their place."""
        positions, attributes = typing.request.positions, []
        kept, as_text = dict(zip(positions, raws, strict=False)), raws[len(positions) :]
        for at, (attribute, column) in enumerate(typing.typed(kept)):
            attributes.append(attribute)
            if column is not raws[at].values:
                values[:, at] = column
        texts = {raw.name: Column(raw, Gaps(), typing.facts).row_texts() for raw in as_text}
        values = sealed(values[:, : len(kept)].copy() if texts else values)
        data = Dataset(values, tuple(attributes), relation=self._relation, source=self._source)
        return Piece(data, texts)

    def _report(self, typing: Typing) -> None:
        for what, lines in self._skipped.items():
            more = f" and {counted(len(lines) - 1, 'other')}" if len(lines) > 1 else ""
            note(f"{self._source}: skipped the {what} on line {min(lines)}{more}.")
        typing.report()

    def _first(self, records: Iterable[Record]) -> list[Record]:
        sample, n_cells = list[Record](), 0
        for record in records:
            if len(record.cells) > limits.MAX_ATTRIBUTES:
                message = f"there are more columns than the limit of {limits.MAX_ATTRIBUTES:,}."
                raise InputError(message, self._source, record.line)
            if record.line >= (self._hints.header_line or 0) and not is_blank(record.cells):
                sample.append(record)
                n_cells += len(record.cells)
            if len(sample) == _SAMPLE_ROWS or (n_cells > _SAMPLE_CELLS and len(sample) > 10):
                break
        return sample

    def _runs(self, shortcuts: Mapping[int, Shortcut]) -> Iterator[RowRun]:
        """The rows of data. Those that may be a footer wait for the rows below them."""
        held: list[Record] = []
        above = 0
        for part in self._parts(shortcuts):
            if isinstance(part, RowRun):
                runs, held = [RowRun.of(held), part], []
            else:
                rows = held + self._rows(part)
                footers = list(takewhile(self._may_be_footer, reversed(rows[-_MOST_FOOTERS:])))
                end = len(rows) - len(footers)
                runs, held = [RowRun.of(rows[:end])], rows[end:]
            for run in runs:
                if run.lines:
                    above = run.lines[-1]
                    yield run
        if rows := [row for row in held if self._is_data(row, held[0].line > above + 1)]:
            yield RowRun.of(rows)

    def _plain_runs(self) -> Iterator[RowRun]:
        """All the rows, as cells, with the footers too."""
        for part in self._parts({}):
            if (run := part if isinstance(part, RowRun) else RowRun.of(self._rows(part))).lines:
                yield run

    def _runs_above(self, line: int) -> Iterator[RowRun]:
        for run in takewhile(lambda run: run.lines[0] < line, self._plain_runs()):
            end = int(np.searchsorted(run.lines, line))
            yield RowRun(run.lines[:end], [column[:end] for column in run.columns])

    def _rows(self, records: Iterable[Record]) -> list[Record]:
        width, rows = len(self._titles), []
        header = self._header.cells if self._header and self._hints.header_line is None else None
        for record in records:
            line, cells = record
            if is_blank(cells):
                continue
            if cells == header:
                self._skipped["header that comes again"].add(line)
            elif str(cells[0])[:1] == "#" and self._is_comment(record):
                self._skipped["comment"].add(line)
            else:
                rows.append(record if len(cells) == width else self._fitted(record))
        return rows

    def _is_comment(self, record: Record) -> bool:
        """Where rows begin with #, as ids and colours do, one that is too short is a fault."""
        width, cells = len(self._titles), record.cells
        if len(cells) == width:
            return width > 2 and not _is_hashed(cells) and _is_lone(record)
        return self._has_comments or not _is_hashed(cells)

    def _fitted(self, record: Record) -> Record:
        """A row may have spare empty cells at its end, or lack ones that have no name."""
        (line, cells), header, width = record, self._header, len(self._titles)
        is_short = len(cells) < width and (not header or any(self._titles[len(cells) :]))
        if not is_short and not "".join(cells[width:]).strip():
            return Record(line, (cells + [""] * width)[:width])
        above = f"the header on line {header.line}" if header else "the first row"
        way_out = (
            "If it is a note, delete it. Give every row all its cells, leaving unknown ones empty"
            if is_short
            else f"Put quotes around cells that hold {self.separator!r}"
        )
        raise InputError(
            f"the row has {counted(len(cells), 'cell')}, but {above} has {width}. {way_out}, "
            f"or set {setting('separator')} or {setting('header_line')}.",
            self._source,
            line,
        )

    def _may_be_footer(self, record: Record) -> bool:
        if self._hints.header_line is not None:
            return False
        return summary_word(record.texts) is not None or (self._has_footers and _is_lone(record))

    def _is_data(self, record: Record, is_set_off: bool) -> bool:
        """For a row at the end. Totals are skipped, and what may or may not be data is an error."""
        texts, word = record.texts, summary_word(record.texts)
        place = next(at for at, text in enumerate(texts) if text) if word is None else word
        above = (list(run.columns[place]) for run in self._runs_above(record.line))
        if any(record.cells[place] in cells for cells in above):
            return True  # It is a label.
        if word is None:
            is_doubtful = is_set_off or (len(texts) > 2 and " " in texts[place])
        elif self._is_total(record, word):
            # A row with labels of its own, or whose few digits add up by chance, may be data.
            rest = [text for text in texts[:word] + texts[word + 1 :] if text]
            is_doubtful = not all(map(is_number, rest)) or 0 < len("".join(rest)) < 3
            if not is_doubtful:
                self._skipped["total"].add(record.line)
                return False
        else:
            is_doubtful = word == self.places[0] and len(texts) > 1
        if is_doubtful:
            keep = setting("header_line", self._header.line if self._header else 0)
            raise InputError(
                f"{shown(texts[place])} looks like a note or a summary below the table. Delete "
                f"it, or use {keep} if it is a row of data.",
                self._source,
                record.line,
            )
        return True

    def _is_total(self, record: Record, word: int) -> bool:
        """Whether the row has the sums of those above, or only its word, which is below numbers."""
        if are_totals(record.cells, self._runs_above(record.line)):
            return True
        first_texts = Record(0, self.sample.columns[word][:20]).texts
        return _is_lone(record) and any(map(is_number, first_texts))

    def _name_columns(self) -> tuple[list[int], list[str]]:
        """Drops the columns that hold nothing, and the index. The rest all get a name."""
        titles, header = self._titles, self._header
        empty = {at for at, title in enumerate(titles) if not title}
        runs = chain([self.sample], self._plain_runs())
        while empty and (run := next(runs, None)):
            empty = {at for at in empty if not "".join(map(str, run.columns[at])).strip()}
        kept = [at for at in range(len(titles)) if at not in empty] or [0]
        if not header:
            kept = list(range(kept[-1] + 1))
        elif kept[0] == 0 and len(kept) > 1 and self._hints.keep_index:
            titles[0] = titles[0] or unused_name("index", titles)
        elif kept[0] == 0:
            # pandas adds another index each time that the file is read and saved again.
            names = [titles[0] or "Unnamed: 0", *titles[1:]]
            while len(kept) > 1 and _INDEX_NAME.fullmatch(names[kept[0]]):
                title = titles[kept.pop(0)]
                what = shown(title) if title else "the first column"
                note(f"{self._source}: left out {what}, a row index ({setting('keep_index')}).")
        if (twice := first_repeat(filter(None, titles))) is not None:
            raise InputError(
                f"two columns are named {shown(twice)}. Rename one, or use "
                f"{setting('header_line', 0)} if this line is data.",
                self._source,
                header.line if header else None,
            )
        taken = set(titles)
        return kept, [
            titles[at] or unused_name(f"column{n}", taken) for n, at in enumerate(kept, 1)
        ]


class Sheet(Grid):
    """Rows that are all at hand."""

    def __init__(self, rows: Sequence[Record], source: str, relation: str, hints: Hints) -> None:
        self._all = rows
        super().__init__(rows, source, relation, hints)

    def _parts(self, shortcuts: Mapping[int, Shortcut]) -> Iterator[RowRun | list[Record]]:
        yield [row for row in self._all if row.line >= self._first_line]


class _Collector:
    """One column, run by run: its values while it has one of the ``shortcuts``, and else codes."""

    def __init__(self, name: str, place: int, shortcuts: dict[int, Shortcut]) -> None:
        self._name, self._place, self._shortcuts = name, place, shortcuts
        self._different = code_table()

    def add(self, run: RowRun) -> Floats:
        cells, shortcut = run.columns[self._place], self._shortcuts.get(self._place)
        if shortcut and (values := shortcut.parse(cells)) is not None:
            return values
        self._shortcuts.pop(self._place, None)
        return coded(cells, self._different)

    def raw(self, values: Floats, as_meant: Callable[[list[Any]], list[Any]]) -> Raw:
        if shortcut := self._shortcuts.get(self._place):
            return Raw.typed(shortcut.finished(), values)
        cells = list(self._different)
        self._different.clear()  # That of a column of ids is large.
        meant = as_meant(cells)
        return Raw(self._name, values, meant, are_distinct=meant == cells)


def _is_hashed(cells: list[Any]) -> bool:
    """Whether the row begins as #12 or #red does, and not as a comment's sentence."""
    return re.match(r"#[^\s#]", str(cells[0])) is not None


def _is_lone(record: Record) -> bool:
    """Whether the row has one cell, which is text."""
    cells = record.cells
    if cells.count("") < len(cells) - 1:
        return False
    return not is_number("".join(record.texts))
