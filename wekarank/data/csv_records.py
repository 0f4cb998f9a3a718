"""Splitting CSV text into records, and finding out how it is to be split."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from wekarank.data import limits
from wekarank.support.errors import InputError

# In a tie the earlier wins: a comma in every row may be a decimal mark, and a tab hardly is text.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_RULE = re.compile(r"[-=_ ]{3,}")


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'

    def records(self, lines: Iterable[str], path: str, *, check: bool = True) -> Iterator[Record]:
        """The records that hold something, from lines without their ends."""
        # The csv module's own limit is global, and too low for a column of documents.
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
        held: list[str] = []

        def feed() -> Iterator[str]:
            for line in lines:
                held.append(
                    (line.replace("\t", " ").strip() if self.separator == " " else line) + "\n"
                )
                yield held[-1]
            # This reaches the reader in mid-record only if a quote is open.
            held.append("")
            yield ""

        number = 1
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

    def _reader(self, lines: Iterable[str], *, strict: bool) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.quote == "'" else None,
            skipinitialspace=True,
            strict=strict,
        )


def _is_blank(cells: list[str]) -> bool:
    """Empty, a rule of dashes, or the fence around text copied from Markdown."""
    if cells and cells[0].strip().strip("-=_ ") and not cells[0].startswith("`"):
        return False
    filled = [cell for cell in cells if cell.strip()]
    if len(cells) == 1 and cells[0].startswith("```"):
        return True
    return not filled or (len(cells) != 1 and all(map(_RULE.fullmatch, filled)))


def without_hint(head: str) -> tuple[str, str | None]:
    """The text with Excel's opening ``sep=;`` line left blank, and the separator that it names."""
    hint = _EXCEL_HINT.match(head)
    return (head[hint.end() - 1 :], hint[1]) if hint and hint[1] not in "'\\" else (head, None)


def guess_dialect(head: str, separator: str | None, path: str) -> Dialect:
    """The separator that gives the most rows of one length."""
    if separator is not None:
        return _with_quote(head, separator)
    lines = head.split("\n")[:500]
    dialects = [_with_quote(head, mark) for mark in _SEPARATORS if mark in head]
    agreement = {dialect: _agreement(dialect, lines, path) for dialect in dialects}
    best = max(agreement, key=agreement.__getitem__, default=Dialect(","))
    spaces = _with_quote(head, " ")
    if agreement.get(best, 0) < 0.5 and _agreement(spaces, lines, path) > 0.8:
        return spaces
    return best if agreement.get(best) else Dialect(",")


def _with_quote(head: str, separator: str) -> Dialect:
    """Weka saves CSV with single quotes and backslashes."""
    if "'" not in head:
        return Dialect(separator)
    mark = re.escape(separator)
    start, end = rf"(?:^|{mark}) ?", rf"(?:$|{mark})"
    double = re.search(rf'{start}"', head, re.MULTILINE)
    opened = len(re.findall(rf"{start}'", head, re.MULTILINE))
    closed = re.findall(rf"{start}'(?:[^'\\\n]|\\.)*+'(?={end})", head, re.MULTILINE)
    return Dialect(separator, "'" if not double and closed and len(closed) >= 0.9 * opened else '"')


def _agreement(dialect: Dialect, lines: list[str], path: str) -> float:
    """The share of records that have the commonest number of cells, if that is above one."""
    widths = Counter(len(record.cells) for record in dialect.records(lines, path, check=False))
    total = widths.total()
    del widths[1]
    return max(widths.values(), default=0) / max(1, total)
