"""Splitting CSV text into records, and finding out how it is to be split."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from wekarank.data.io import limits
from wekarank.support.errors import InputError

# In a tie the earlier wins: a comma in every row may be a decimal mark, and a tab hardly is text.
_SEPARATORS = "\t;|,"
_RARE_SEPARATORS = ":~^¦\x1f\x01"
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_RULE = re.compile(r" *:?[-=_ ]{3,}:? *")
_SINGLE_QUOTED = re.compile(r"'(?:[^'\\]|\\.)*+'")
_DOUBLE_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


class Record(NamedTuple):
    line: int
    cells: list[str]


class Run(NamedTuple):
    """Rows by column, each as its cells or already as doubles, and the rows' lines."""

    lines: Sequence[int]
    columns: Sequence[Any]

    @classmethod
    def of(cls, rows: Sequence[Record]) -> "Run":
        columns = list(zip(*(row.cells for row in rows), strict=True))
        return cls(array("q", (row.line for row in rows)), columns)

    def row(self, index: int) -> list[str]:
        return [str(column[index]).strip() for column in self.columns]


@dataclass(frozen=True)
class Dialect:
    """``quote`` is empty where quotes are text. ``backslash`` says that one escapes a quote."""

    separator: str
    quote: str = '"'
    backslash: bool = False

    def records(
        self,
        lines: Iterable[str],
        path: str | None,
        number: int = 1,
        *,
        rest: Iterable[str] = (),
        check: bool = True,
    ) -> Iterator[Record]:
        """The records that hold something, from line ``number``. The last may run into ``rest``."""
        # The csv module's own limit is global, and too low for a column of documents.
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
        held: list[str] = []

        def while_open() -> Iterator[str]:
            more = iter(rest)
            while held and (line := next(more, None)) is not None:
                yield line

        def feed() -> Iterator[str]:
            for line in chain(lines, while_open()):
                held.append(self._prepared(line.removesuffix("\n")) + "\n")
                yield held[-1]
            # This reaches the reader in mid-record only if a quote is open.
            held.append("")
            yield ""

        try:
            for cells in self._reader(feed(), strict=False):
                if check and len(held) > 1:
                    # An open quote swallows rows. Only here is it worth being strict about quotes.
                    list(self._reader(held, strict=True))
                if not _is_blank(cells):
                    yield Record(number, cells)
                number += len(held)
                held.clear()
        except csv.Error:
            raise InputError(
                f"a quote ({self.quote}) opens here and is not closed where its cell ends. "
                "Close it, and double any quote inside the cell.",
                path,
                number,
            ) from None

    def _prepared(self, line: str) -> str:
        """The line as the csv module needs it."""
        if self.separator == " ":
            line = line.replace("\t", " ").strip()
        if self.backslash:
            return line.replace('\\"', '""')
        if self.quote == "'" and line.startswith('"'):
            return _DOUBLE_QUOTED.sub(_in_single_quotes, line)
        if self.quote == "'" and "\\" in line:
            return _SINGLE_QUOTED.sub(_with_controls, line)
        return line

    def _reader(self, lines: Iterable[str], *, strict: bool) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar="\\" if self.quote == "'" else None,
            skipinitialspace=True,
            strict=strict,
        )


def _in_single_quotes(cell: re.Match[str]) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", cell[1].replace('""', '"')) + "'"


def _with_controls(cell: re.Match[str]) -> str:
    """Weka spells a line break or a tab as Java does."""
    return re.sub(r"\\(.)", lambda escape: "\\" + _CONTROLS.get(escape[1], escape[1]), cell[0])


def _is_blank(cells: list[str]) -> bool:
    """Empty, a rule of dashes, or the fence around text copied from Markdown."""
    if cells and cells[0].strip().strip("-=_: ") and not cells[0].startswith("`"):
        return False
    filled = [cell for cell in cells if cell.strip()]
    if len(cells) == 1 and cells[0].startswith("```"):
        return True
    return not filled or (len(cells) != 1 and all(map(_RULE.fullmatch, filled)))


def without_hint(head: str) -> tuple[str, str | None]:
    """The text with Excel's opening ``sep=;`` line left blank, and the separator that it names."""
    hint = _EXCEL_HINT.match(head)
    return (head[hint.end() - 1 :], hint[1]) if hint and hint[1] not in "'\\" else (head, None)


def guess_dialect(head: str, separator: str | None, path: str | None) -> Dialect:
    """The separator that gives the most rows of one length."""
    if separator is not None:
        return _with_quote(head, separator)
    lines = head.split("\n")[:500]
    dialects = [_with_quote(head, mark) for mark in _SEPARATORS if mark in head]
    agreement = {dialect: _agreement(dialect, lines, path) for dialect in dialects}
    best = max(agreement, key=agreement.__getitem__, default=Dialect(","))
    spaces = _with_quote(head, " ")
    # R's header is a cell short, and numpy's has one too many.
    rows = lines[1:] if lines[0].startswith(('"', "# ")) and len(lines) > 3 else lines
    if agreement.get(best, 0) < 0.5 and _agreement(spaces, rows, path) > 0.8:
        return spaces
    # A column of times or addresses has colons too, but not in its name.
    if agreement.get(best, 0) < 0.5 and len(lines) > 2 and not re.search(r"\d:\d\d|://", lines[0]):
        for rare in map(Dialect, _RARE_SEPARATORS):
            if _agreement(rare, lines, path) == 1:
                return rare
    return best if agreement.get(best) else Dialect(",")


def _with_quote(head: str, separator: str) -> Dialect:
    mark = re.escape(separator)
    if _has_single_quotes(head, mark):
        return Dialect(separator, "'")
    # R's write.table, MySQL and Spark write \" inside a cell. No other CSV can go on after that.
    if re.search(rf'\\"(?! *{mark}|"| *$)', head, re.MULTILINE) and re.search(
        rf'(?:^|{mark})"[^"\n]*\\"', head, re.MULTILINE
    ):
        return Dialect(separator, backslash=True)
    return Dialect(separator, "" if separator == "\t" and _quotes_are_text(head) else '"')


def _quotes_are_text(head: str) -> bool:
    """Collections of text are often saved with tabs and no quoting, whatever a cell begins with."""
    rows = [line.split("\t") for line in head.split("\n") if line.strip()]
    opened = [cell.strip() for row in rows for cell in row if cell.startswith('"')]
    stray = sum(not _DOUBLE_QUOTED.fullmatch(cell) for cell in opened)
    return len(set(map(len, rows))) == 1 and stray > len(opened) / 10


def _has_single_quotes(head: str, mark: str) -> bool:
    """Weka saves CSV with them and backslashes. OpenML does too, below names in double quotes."""
    if "'" not in head:
        return False
    start, end = rf"(?:^|{mark}) ?", rf"(?:$|{mark})"
    rows = head.partition("\n")[2] if head.startswith('"') else head
    double = re.search(rf'{start}"', rows, re.MULTILINE)
    opened = len(re.findall(rf"{start}'", head, re.MULTILINE))
    closed = re.findall(rf"{start}'(?:[^'\\\n]|\\.)*+'(?={end})", head, re.MULTILINE)
    return not double and bool(closed) and len(closed) >= 0.9 * opened


def _agreement(dialect: Dialect, lines: list[str], path: str | None) -> float:
    """The share of records that have the commonest number of cells, if that is above one."""
    widths = Counter(len(record.cells) for record in dialect.records(lines, path, check=False))
    total = widths.total()
    del widths[1]
    return max(widths.values(), default=0) / max(1, total)
