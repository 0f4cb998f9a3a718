"""A CSV file as named columns of text."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from wekarank.data import limits
from wekarank.data.attribute import first_repeat
from wekarank.data.csv_column import JOINT
from wekarank.data.csv_header import Layout, guess_layout
from wekarank.data.csv_numbers import is_number
from wekarank.data.csv_output import unguarded
from wekarank.data.csv_records import Dialect, Record, guess_dialect, without_hint
from wekarank.data.csv_settings import SEPARATOR_NAMES, CsvSettings
from wekarank.data.text_source import TextSource
from wekarank.data.wording import shown
from wekarank.support.errors import counted, note, warn

_SAMPLE_RECORDS = 1000
_BATCH_CELLS = 2**16
_INDEX_NAME = re.compile(r"Unnamed: 0(?:\.\d+)?|\.\.\.1")
_TOTAL = re.compile(
    r"(?:(?:grand )?total[se]?|total (?:general|général|geral)|totaal|sum|summ[ae]|suma"
    r"|somm[ae]|soma|razem|gesamt(?:summe|ergebnis)?|итого?|合计|合計|总计|総計):?",
    re.IGNORECASE,
)


class CsvCells:
    """Reads the whole file. Each column is kept as a few long texts, which take little memory.

    ``lines`` has the line on which each row starts.
    """

    def __init__(
        self, source: TextSource, head: str, settings: CsvSettings, expected: Collection[str]
    ) -> None:
        self.lines = array("q")
        self._source = source
        self._settings = settings
        self._skipped: dict[str, list[int]] = defaultdict(list)
        head, self._hinted = without_hint(head)
        self.dialect = guess_dialect(head, settings.separator or self._hinted, source.name)
        self._report_dialect()

        records = self.dialect.records(self._text_lines(), source.name)
        if settings.header_line:
            records = (record for record in records if record.line >= settings.header_line)
        sample = self._sample(records)
        layout = self._layout(sample, expected)
        self.has_header = layout.header is not None
        self._header = None if layout.header is None else sample[layout.header]
        self._titles = self._header_cells(sample[layout.first_row :])
        self._parts: list[list[str]] = [[] for _ in self._titles]
        self._store(record for part in (sample[layout.first_row :], records) for record in part)
        self.names = self._name_columns()

    def text(self, position: int) -> str:
        return JOINT.join(self._parts[position])

    def _text_lines(self) -> Iterator[str]:
        for first, text in self._source.blocks():
            lines = text.removesuffix("\n").split("\n")
            if self._hinted and first == 1:
                lines[0] = ""
            yield from lines

    def _note(self, message: str) -> None:
        note(f"{self._source.name}: {message}")

    def _report_dialect(self) -> None:
        mark = self.dialect.separator
        usual = "\t" if re.search(r"\.(tsv|tab)(\.gz)?$", self._source.name.lower()) else ","
        if mark != usual and not (self._settings.separator or self._hinted):
            self._note(f"read with the {SEPARATOR_NAMES[mark]} as separator (--separator).")
        if not self.dialect.quote:
            self._note("kept the quotes as text, since they do not enclose whole cells.")

    def _sample(self, records: Iterator[Record]) -> list[Record]:
        sample, cells = [], 0
        for record in islice(records, _SAMPLE_RECORDS):
            if len(record.cells) > limits.MAX_ATTRIBUTES:
                raise self._source.error(
                    f"there are more columns than the limit of {limits.MAX_ATTRIBUTES:,}.",
                    record.line,
                )
            sample.append(record)
            cells += len(record.cells)
            if cells > 4 * _BATCH_CELLS and len(sample) > 10:
                break
        return sample

    def _layout(self, sample: list[Record], expected: Collection[str]) -> Layout:
        stated = self._settings.header_line
        if stated and (not sample or sample[0].line != stated):
            raise self._source.error(
                "there are no names on this line. Check --header-line.", stated
            )
        if not sample:
            raise self._source.error("there are no rows, only empty cells.")
        if stated is not None:
            return Layout(0, 1) if stated else Layout(None, 0)
        header, first_row = layout = guess_layout(sample, self._settings, expected)
        top = first_row if header is None else header
        if top:
            self._note(f"skipped the title above line {sample[top].line} (--header-line).")
        if header is None:
            self._note(
                f"line {sample[top].line} looks like data, so the columns are named column1, "
                f"column2 and so on. If it holds names, use --header-line {sample[top].line}."
            )
        elif first_row > header + 1:
            self._note(
                f"skipped line {sample[header + 1].line}, which looks like units or a second row "
                "of names (--header-line)."
            )
        elif _are_mostly_numbers(sample[header].cells):
            self._note(
                f"took line {sample[header].line} for names. If it is data, use --header-line 0."
            )
        return layout

    def _header_cells(self, rows: list[Record]) -> list[str]:
        if not rows:
            raise self._source.error(
                "there are no rows below the header. Check that it is complete."
            )
        if self._header is None:
            return [""] * len(rows[0].cells)
        titles = [unguarded(cell.strip()) for cell in self._header.cells]
        if titles[0] == "#" and all(len(row.cells) == len(titles) - 1 for row in rows):
            return titles[1:]  # numpy writes the names as a comment.
        return ["", *titles] if _has_row_names(len(titles), rows, self.dialect) else titles

    def _store(self, records: Iterator[Record]) -> None:
        width = len(self._titles)
        batch: list[list[str]] = []
        header = self._header.cells if self._header else None
        guessing = self._settings.header_line is None
        for line, cells in records:
            if guessing and cells == header:
                self._skipped["header that comes again"].append(line)
                continue
            if len(cells) != width or cells[0].startswith("#"):
                if cells[0].startswith("#") and _is_comment(cells, width):
                    self._skipped["comment"].append(line)
                    continue
                cells = self._fitted(cells, line)
            # The last two rows stay in the batch, where a total can still be taken out.
            if len(batch) * width > _BATCH_CELLS and len(batch) > 16:
                self._flush(batch[:-1])
                del batch[:-1]
            batch.append(cells)
            self.lines.append(line)
        if guessing and len(batch) > 1 and self._ends_with_total(batch):
            self._skipped["total"].append(self.lines.pop())
            batch.pop()
        if not batch:
            raise self._source.error(
                "there are no rows below the header. Check that it is complete."
            )
        self._flush(batch)
        for what, lines in self._skipped.items():
            more = f" and {counted(len(lines) - 1, 'other')}" if len(lines) > 1 else ""
            way_out = "" if what == "comment" else " With --header-line, it counts as a row."
            warn(f"{self._source.name}: skipped the {what} on line {lines[0]}{more}.{way_out}")

    def _ends_with_total(self, batch: list[list[str]]) -> bool:
        """A word that an earlier row has in the same column is a label."""
        at = _place_of_total(batch[-1], batch[-2])
        if at is None:
            return False
        return batch[-1][at] not in [*self.text(at).split(JOINT), *(row[at] for row in batch[:-1])]

    def _flush(self, batch: list[list[str]]) -> None:
        for parts, cells in zip(self._parts, zip(*batch, strict=True), strict=True):
            parts.append(JOINT.join(cells))

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        """A row may have spare empty cells at its end, or lack ones that have no name."""
        width = len(self._titles)
        is_short = len(cells) < width and (not self.has_header or any(self._titles[len(cells) :]))
        if not is_short and not "".join(cells[width:]).strip():
            return (cells + [""] * width)[:width]
        above = f"the header on line {self._header.line}" if self._header else "the first row"
        way_out = (
            "Give every row all its cells, leaving unknown ones empty"
            if is_short
            else f"Put quotes around cells that hold {self.dialect.separator!r}"
        )
        raise self._source.error(
            f"the row has {counted(len(cells), 'cell')}, but {above} has {width}. {way_out}, "
            "or set --separator or --header-line.",
            line,
        )

    def _name_columns(self) -> list[str]:
        """Drops the columns that hold nothing, and the index. The rest all get a name."""
        titles = self._titles
        kept = [at for at, name in enumerate(titles) if name or self.text(at).strip(JOINT + " \t")]
        if not self.has_header:
            kept = list(range(max(kept) + 1))
        elif kept[0] == 0 and len(kept) > 1 and (not titles[0] or _INDEX_NAME.fullmatch(titles[0])):
            if self._settings.keep_index:
                titles[0] = titles[0] or _unused("index", titles)
            else:
                self._note("left out the first column, a row index without a name (--keep-index).")
                del kept[0]
                # pandas adds another each time that the file is read and saved again.
                while len(kept) > 1 and _INDEX_NAME.fullmatch(titles[kept[0]]):
                    self._note(f"left out {shown(titles[kept.pop(0)])}, an index (--keep-index).")
        if (twice := first_repeat(filter(None, titles))) is not None:
            raise self._source.error(
                f"two columns are named {shown(twice)}. Rename one, or use --header-line 0 if "
                "this line is data.",
                self._header.line if self._header else None,
            )
        self._parts = [self._parts[at] for at in kept]
        taken = set(titles)
        return [titles[at] or _unused(f"column{n}", taken) for n, at in enumerate(kept, 1)]


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _are_mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(is_number(cell.strip()) for cell in cells[:100]) >= len(cells[:100])


def _has_row_names(n_titles: int, rows: list[Record], dialect: Dialect) -> bool:
    """R writes no name above its row names, so its header is one cell short."""
    if any(len(row.cells) != n_titles + 1 for row in rows):
        return False
    firsts = [row.cells[0] for row in rows]
    counts_up = firsts == [str(number) for number in range(1, len(rows) + 1)]
    # A subset keeps its rows' numbers. Between commas, they could be half of a decimal.
    may_name = dialect.separator != "," and all(map(str.isdecimal, firsts))
    are_names = len(set(firsts)) == len(firsts) > 2 and (
        may_name or not any(map(is_number, firsts))
    )
    return any(row.cells[-1].strip() for row in rows) and (counts_up or are_names)


def _is_comment(cells: list[str], width: int) -> bool:
    return len(cells) != width or (width > 2 and cells[0][1:2] == " " and not any(cells[1:]))


def _place_of_total(last: list[str], before: list[str]) -> int | None:
    """Where a last row has the word: in the place of a number, among gaps, or before sums."""
    for position, (cell, above) in enumerate(zip(last, before, strict=True)):
        if _TOTAL.fullmatch(cell.strip()) and cell != above:
            has_gaps = sum(map(bool, last)) < sum(map(bool, before))
            heads_sums = position == 0 and len(last) > 2 and is_number(last[-1])
            return position if is_number(above.strip()) or has_gaps or heads_sums else None
    return None
