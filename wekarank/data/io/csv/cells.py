"""A CSV file as named columns, in runs of rows. What is no row of data is passed over here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product, takewhile

from wekarank.data.attribute import first_repeat, unused_name
from wekarank.data.io import limits
from wekarank.data.io.csv.header import guess_layout, header_titles
from wekarank.data.io.csv.numbers import STYLES, is_number
from wekarank.data.io.csv.records import Dialect, Record, Run, guess_dialect, without_hint
from wekarank.data.io.csv.splitter import Splitter
from wekarank.data.io.settings import SEPARATOR_NAMES, Hints, setting
from wekarank.data.io.text_source import TextSource, suffix_of
from wekarank.support.errors import counted, note, shown, warn

_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 2**18
_INDEX_NAME = re.compile(r"Unnamed: 0(?:\.\d+)?|\.\.\.1")
_TOTAL = re.compile(
    r"\b(?:(?:grand )?total[se]?|total (?:general|général|geral)|totaal|sum|summ[ae]|suma"
    r"|somm[ae]|soma|razem|gesamt(?:summe|ergebnis)?|итого?|合计|合計|总计|総計)\b:?",
    re.IGNORECASE,
)
_NO_ROWS = "there are no rows below the header. Check that it is complete."


class CsvCells:
    """``sample`` has the first rows, and ``places`` the place in a row of each of ``names``."""

    def __init__(self, source: TextSource, hints: Hints, dialect: Dialect | None) -> None:
        self._source, self._settings = source, hints.csv
        self._skipped: dict[str, set[int]] = defaultdict(set)
        head, hinted = without_hint(source.head())
        stated = self._settings.separator or hinted
        self.dialect = dialect or guess_dialect(head, stated, source.name)
        mark = self.dialect.separator
        if not stated and mark != ("\t" if suffix_of(source.name) in (".tsv", ".tab") else ","):
            name = SEPARATOR_NAMES.get(mark, f"character {mark!r}")
            self._note(f"read with the {name} as separator ({setting('separator')}).")
        if not self.dialect.quote:
            self._note("kept the quotes as text, since they do not enclose whole cells.")

        records = self._first_records(self._settings.header_line or (2 if hinted else 1))
        self.header, rows, self.roles = guess_layout(records, hints, source.name)
        if not rows:
            raise source.error(_NO_ROWS)
        self._first_line = rows[0].line
        self._titles = header_titles(self.header, rows, self.dialect)
        self.sample = Run.of(self._rows(rows))
        if not self.sample.lines:
            raise source.error(_NO_ROWS)
        self.places, self.names = self._name_columns()
        self.unnamed = [n for n, at in enumerate(self.places) if not self._titles[at]]

    def splitter(self) -> Splitter:
        return Splitter(self.dialect, len(self._titles), self.header)

    def runs(self, splitter: Splitter) -> Iterator[Run]:
        """All rows, without a last one of totals."""
        held: list[Run] = []
        for run in self._every_run(splitter):
            yield from held
            held = [run] if len(run.lines) == 1 and _words_for_total(run.row(0)) else []
            if not held:
                yield run
        yield from (run for run in held if not self._is_total(run, splitter))

    def warn_of_skipped_rows(self) -> None:
        for what, lines in self._skipped.items():
            more = f" and {counted(len(lines) - 1, 'other')}" if len(lines) > 1 else ""
            way_out = "" if what == "comment" else f" With {setting('header_line')}, it is a row."
            warn(f"{self._source.name}: skipped the {what} on line {min(lines)}{more}.{way_out}")

    def _note(self, message: str) -> None:
        note(f"{self._source.name}: {message}")

    def _go_to(self, line: int) -> TextSource:
        self._source.rewind()
        for _ in islice(self._source, line - 1):
            pass
        return self._source

    def _first_records(self, line: int) -> list[Record]:
        sample, n_cells = list[Record](), 0
        for record in self.dialect.records(self._go_to(line), self._source.name, line):
            if len(record.cells) > limits.MAX_ATTRIBUTES:
                message = f"there are more columns than the limit of {limits.MAX_ATTRIBUTES:,}."
                raise self._source.error(message, record.line)
            sample.append(record)
            n_cells += len(record.cells)
            if len(sample) == _SAMPLE_ROWS or (n_cells > _SAMPLE_CELLS and len(sample) > 10):
                break
        return sample

    def _every_run(self, splitter: Splitter) -> Iterator[Run]:
        """A row that has a word for a total and may be the last is a run by itself."""
        source = self._go_to(self._first_line)
        for first, text in source.blocks():
            filled = text.rstrip(f" \n{self.dialect.separator}")
            last_line = filled[filled.rfind("\n") + 1 :]
            is_quick = source.size >= limits.LARGE_FILE_BYTES and not _TOTAL.search(last_line)
            if is_quick and (run := splitter.split(first, text)):
                yield run
                continue
            lines = text.removesuffix("\n").split("\n")
            rows = self._rows(self.dialect.records(lines, source.name, first, rest=source))
            end = -1 if rows and _words_for_total(rows[-1].cells) else len(rows)
            yield from map(Run.of, filter(None, (rows[:end], rows[end:])))

    def _rows(self, records: Iterable[Record]) -> list[Record]:
        width, rows = len(self._titles), []
        header = self.header.cells if self.header and self._settings.header_line is None else None
        for record in records:
            line, cells = record
            if cells == header:
                self._skipped["header that comes again"].add(line)
            elif cells[0].startswith("#") and _is_comment(cells, width):
                self._skipped["comment"].add(line)
            else:
                rows.append(record if len(cells) == width else self._fitted(cells, line))
        return rows

    def _fitted(self, cells: list[str], line: int) -> Record:
        """A row may have spare empty cells at its end, or lack ones that have no name."""
        width = len(self._titles)
        is_short = len(cells) < width and (not self.header or any(self._titles[len(cells) :]))
        if not is_short and not "".join(cells[width:]).strip():
            return Record(line, (cells + [""] * width)[:width])
        above = f"the header on line {self.header.line}" if self.header else "the first row"
        way_out = (
            "Give every row all its cells, leaving unknown ones empty"
            if is_short
            else f"Put quotes around cells that hold {self.dialect.separator!r}"
        )
        raise self._source.error(
            f"the row has {counted(len(cells), 'cell')}, but {above} has {width}. {way_out}, "
            f"or set {setting('separator')} or {setting('header_line')}.",
            line,
        )

    def _is_total(self, last: Run, splitter: Splitter) -> bool:
        """Whether its numbers are the columns' sums. Without any, its word must stand for one."""
        line, cells = last.lines[0], last.row(0)
        words = _words_for_total(cells)
        if self._settings.header_line is not None:
            return False
        numbers = [at for at, cell in enumerate(cells) if is_number(cell)]
        sums, n_rows = defaultdict[tuple[str, int], float](float), 0
        for run in takewhile(lambda run: run.lines[0] < line, self._every_run(splitter)):
            if cells[words[0]] in list(run.columns[words[0]]):
                return False  # It is a label.
            n_rows += len(run.lines)
            for name, at in product(STYLES, numbers):
                sums[name, at] += STYLES[name].total(run.columns[at])
        if numbers:
            is_total = any(sums.values()) and any(
                all(style.is_rounded_sum(cells[at], sums[name, at], n_rows) for at in numbers)
                for name, style in STYLES.items()
            )
        else:
            above = map(str.strip, self.sample.columns[words[0]][:20])
            is_total = sum(map(bool, cells)) == 1 and any(map(is_number, above))
        if is_total:
            self._skipped["total"].add(line)
        elif numbers and n_rows:
            cause = "its numbers are not the columns' totals"
            self._note(f"kept line {line} as a row, since {cause}. If it is a summary, delete it.")
        return is_total

    def _name_columns(self) -> tuple[list[int], list[str]]:
        """Drops the columns that hold nothing, and the index. The rest all get a name."""
        titles = self._titles
        empty = {at for at, title in enumerate(titles) if not title}
        runs = chain([self.sample], self._every_run(self.splitter()))
        while empty and (run := next(runs, None)):
            empty = {at for at in empty if not "".join(run.columns[at]).strip()}
        kept = [at for at in range(len(titles)) if at not in empty] or [0]
        if not self.header:
            kept = list(range(kept[-1] + 1))
        elif kept[0] == 0 and len(kept) > 1 and self._settings.keep_index:
            titles[0] = titles[0] or unused_name("index", titles)
        elif kept[0] == 0:
            # pandas adds another index each time that the file is read and saved again.
            names = [titles[0] or "Unnamed: 0", *titles[1:]]
            while len(kept) > 1 and _INDEX_NAME.fullmatch(names[kept[0]]):
                title = titles[kept.pop(0)]
                what = shown(title) if title else "the first column"
                self._note(f"left out {what}, a row index ({setting('keep_index')}).")
        if (twice := first_repeat(filter(None, titles))) is not None:
            raise self._source.error(
                f"two columns are named {shown(twice)}. Rename one, or use "
                f"{setting('header_line', 0)} if this line is data.",
                self.header.line if self.header else None,
            )
        taken = set(titles)
        return kept, [
            titles[at] or unused_name(f"column{n}", taken) for n, at in enumerate(kept, 1)
        ]


def _is_comment(cells: list[str], width: int) -> bool:
    return len(cells) != width or (width > 2 and cells[0][1:2] == " " and not any(cells[1:]))


def _words_for_total(cells: Sequence[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if _TOTAL.fullmatch(cell.strip())]
