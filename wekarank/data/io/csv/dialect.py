"""Splitting CSV text into cells, and finding out how it is to be split."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wekarank.data.columns import setting
from wekarank.data.io import limits
from wekarank.data.io.grid.rows import Record, is_blank
from wekarank.data.io.table import LINED_UP
from wekarank.data.typing.numbers import is_number
from wekarank.support.errors import InputError, shown

# In a tie the earlier wins: a comma in every row may be a decimal mark, and a tab hardly is text.
_SEPARATORS = "\t;|,"
_RARE_SEPARATORS = ":~^¦\x1f\x01"
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_DOUBLE_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
#: Marks the end of a line, with control codes that no text has.
_END = "\x02\x15\x03"


@dataclass(frozen=True)
class Dialect:
    """``quote`` is empty where quotes are text. ``backslash`` says that one escapes a quote."""

    separator: str
    quote: str = '"'
    backslash: bool = False

    def parse(self, content: bytes, **options: Any) -> Any:
        """A frame of the cells, by pandas."""
        import pandas as pd

        return pd.read_csv(
            io.BytesIO(content),
            header=None,
            keep_default_na=False,
            quotechar=self.quote or '"',
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            low_memory=False,
            **options,
        )

    def records(
        self, line: int, text: str, later: Iterator[tuple[int, str]], path: str | None
    ) -> list[Record]:
        """The rows that begin in these lines. A quoted cell may reach into the ``later`` ones."""
        records, rest, line = self.split(text, line, path)
        while rest:
            if len(rest) > limits.MAX_LINE_LENGTH or not (text := next(later, (0, ""))[1]):
                raise self._open_quote(path, line)
            more, rest, line = self.split(rest + text, line, path)
            records += more
        return records

    def split(
        self, text: str, line: int, path: str | None, *, check: bool = True
    ) -> tuple[list[Record], str, int]:
        """The whole rows, of any length. Then the text of a last one that is open, and its line."""
        text, quote = text.removesuffix("\n"), self.quote
        plain, mark = self._prepared(text)
        if not (quote and quote in plain):
            return _bare_records(plain, mark, line), "", line
        end = f"{mark}{_END}{mark}"
        rows, is_open = self._quoted_rows(plain, mark, end)
        records, first_line, checked = [], line, 0
        for row in rows:
            records.append(record := Record(line, row[1:].split("\0")))
            line += 1
            if end not in row:
                continue
            record.cells[:] = [cell.replace(end, "\n") for cell in record.cells]
            for cell in (cell for cell in record.cells if "\n" in cell):
                # A quote left open swallows rows up to the next one, and text then follows that.
                saved = quote + cell.replace(quote, 2 * quote) + quote
                if check and (checked := plain.find(saved, checked)) < 0:
                    raise self._open_quote(path, record.line)
                line += cell.count("\n")
        rest = text.split("\n", line - first_line)[-1] + "\n" if is_open else ""
        if quote == "'" and "\\" in plain:
            records = [Record(number, list(map(_unescaped, cells))) for number, cells in records]
        return records, rest, line

    def _quoted_rows(self, plain: str, mark: str, end: str) -> tuple[list[str], bool]:
        """The whole rows, and whether an open one follows.

        A row has a NUL before each cell, and ``end`` for each line break inside one.
        """
        # pandas pads short rows and counts no lines, so it gets each cell as a row, and each line's
        # end as a cell. The last quote closes one that is open, and is otherwise text.
        content = f"{plain}\n.{self.quote}".replace("\n", end).encode()
        options = {"sep": "\r", "lineterminator": mark, "skip_blank_lines": False, "names": [0]}
        cells = self.parse(content, dtype=object, skipinitialspace=True, **options)[0]
        *rows, last = ("\0" + "\0".join(cells.tolist())).split(f"\0{_END}")
        return rows, last != f"\0.{self.quote}"

    def _prepared(self, text: str) -> tuple[str, str]:
        """The text with inner quotes doubled and one character between cells, and that one."""
        if self.backslash:
            text = text.replace('\\"', '""')
        elif self.quote == "'":
            text = re.sub(r"\\.", lambda pair: "''" if pair[0] == "\\'" else pair[0], text)
            if text.startswith('"'):
                names, end, rows = text.partition("\n")
                text = _DOUBLE_QUOTED.sub(_in_single_quotes, names) + end + rows
        # pandas takes only a single byte.
        if self.separator not in (" ", LINED_UP) and self.separator.isascii():
            return text, self.separator
        text = "\n".join(map(str.strip, text.split("\n")))
        if self.separator == " " and self.quote not in text:
            return re.sub("  +", " ", text.replace("\t", " ")).replace(" ", "\x1f"), "\x1f"
        gap = {" ": r"[ \t]+", LINED_UP: r"[ \t]{2,}|\t"}.get(self.separator, self.separator)
        quote = self.quote
        quoted = rf"(?<![^\s{self.separator}])({quote}(?:[^{quote}]|{quote * 2})*+{quote})"
        return re.sub(f"{quoted}|{gap}", lambda found: found[1] or "\x1f", text), "\x1f"

    def _open_quote(self, path: str | None, line: int) -> InputError:
        return InputError(
            f"a quote ({self.quote}) opens here and is not closed where its cell ends. "
            "Close it, and double any quote inside the cell.",
            path,
            line,
        )


def _bare_records(plain: str, mark: str, line: int) -> list[Record]:
    """Without quotes there is nothing to parse, and so no need to wait for pandas."""
    if plain.startswith(" ") or f"{mark} " in plain or "\n " in plain:
        plain = re.sub(rf"(?<![^{re.escape(mark)}\n]) +", "", plain)
    return [Record(number, row.split(mark)) for number, row in enumerate(plain.split("\n"), line)]


def _unescaped(cell: str) -> str:
    """Weka spells a line break or a tab as Java does."""
    return re.sub(r"\\(.)", lambda pair: _CONTROLS.get(pair[1], pair[1]), cell)


def _in_single_quotes(cell: re.Match[str]) -> str:
    return "'" + cell[1].replace('""', '"').replace("\\", "\\\\").replace("'", "''") + "'"


def without_hint(head: str) -> tuple[str, str | None]:
    """The text with Excel's opening ``sep=;`` line left blank, and the separator that it names."""
    hint = _EXCEL_HINT.match(head)
    return (head[hint.end() - 1 :], hint[1]) if hint and hint[1] not in "'\\" else (head, None)


def guess_dialect(head: str, separator: str | None, path: str | None = None) -> Dialect:
    """The separator that gives the most rows of one length."""
    if separator is not None:
        return _with_quote(head, separator)
    lines = head.split("\n")[:500]
    dialects = [_with_quote(head, mark) for mark in _SEPARATORS if mark in head]
    agreement = {dialect: _agreement(dialect, lines) for dialect in dialects}
    best = max(agreement, key=agreement.__getitem__, default=Dialect(","))
    if agreement.get(best, 0) >= 0.5:
        return best
    # R's header is a cell short, and numpy's has one too many.
    rows = lines[1:] if lines[0].startswith(('"', "# ")) and len(lines) > 3 else lines
    if spaced := _by_spaces(head, rows, path):
        return spaced
    # A column of times or addresses has colons too, but not in its name.
    if len(lines) > 2 and not re.search(r"\d:\d\d|://", lines[0]):
        for rare in map(Dialect, _RARE_SEPARATORS):
            if rare.separator in head and _agreement(rare, lines) == 1:
                return rare
    return best if agreement.get(best) else Dialect(",")


def _by_spaces(head: str, lines: list[str], path: str | None) -> Dialect | None:
    single, lined_up = (_with_quote(head, mark) for mark in (" ", LINED_UP))
    by_single, by_runs = _agreement(single, lines), _agreement(lined_up, lines)
    if by_single <= 0.8 or by_runs > by_single:
        # Rows of unequal length among lined-up columns are then named as the fault.
        return lined_up if by_runs >= 0.5 else None
    if by_runs == by_single:
        rows = (
            each.split("\n".join(lines), 1, None, check=False)[0] for each in (lined_up, single)
        )
        joined = [
            cell
            for one, other in zip(*rows, strict=False)
            for cell in one.cells
            if cell not in other.cells
        ]
        if joined and not any(is_number(word) for cell in joined for word in cell.split()):
            raise InputError(
                f"{shown(joined[0])} may be one cell or several. For one, use "
                f"{setting('separator', 'spaces')}; for several, {setting('separator', 'space')}.",
                path,
            )
    return single


def _with_quote(head: str, separator: str) -> Dialect:
    mark = re.escape(separator[0])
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


def _agreement(dialect: Dialect, lines: list[str]) -> float:
    """The share of records that have the commonest number of cells, if that is above one."""
    records = dialect.split("\n".join(lines), 1, None, check=False)[0]
    widths = Counter(len(cells) for _, cells in records if not is_blank(cells))
    total = widths.total()
    del widths[1]
    return max(widths.values(), default=0) / max(1, total)
