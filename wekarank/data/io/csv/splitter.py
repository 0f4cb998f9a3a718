"""Splitting a large block of plain rows with pandas, which also parses its numbers."""

import csv
import io
import re
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from wekarank.data.io.csv.records import Dialect, Record, Run
from wekarank.data.numerals import exact_doubles

#: pandas spends as much on each column as the csv module does on some hundred cells.
_WIDEST = 2000
#: Bytes. Masks of this size stay in the processor's cache.
_PIECE = 2**16


class Splitter:
    """Gives the cells that `Dialect.records` gives, or declines.

    It cannot take every block, since pandas fills a short row in silence and counts no lines.
    The columns ``fractional`` come as doubles wherever they hold only numbers and ``gaps``. So do
    the columns ``whole``, unless a code such as 007 might be among them.
    """

    def __init__(self, dialect: Dialect, width: int, header: Record | None) -> None:
        self.fractional: set[int] = set()
        self.whole: set[int] = set()
        self.gaps: dict[str, None] = {}
        self.mark = "."
        self._dialect, self._width = dialect, width
        self._is_usable = dialect.separator in ",;|:\t" and 1 < width <= _WIDEST
        separator = re.escape(dialect.separator)
        names = f"|{re.escape(header.cells[0])}[\"']?{separator}" if header else ""
        # A comment, an empty row, a rule, or the header again.
        self._odd_row = re.compile(rf"""\n[ "']*+(?:[#`]|[-=_: \t"'{separator}]*+\n{names})""")

    def keep_text(self, place: int) -> None:
        self.fractional.discard(place)
        self.whole.discard(place)

    def split(self, first_line: int, text: str) -> Run | None:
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
        has_codes = bool(self.whole) and _may_have_codes(rows, separator)
        numeric = self.fractional if has_codes else self.fractional | self.whole
        # A first row of our own fixes the width and the types, and a last cell shows short rows.
        guide = separator.join("0e0" if at in numeric else "text" for at in range(width))
        content = guide.encode() + rows
        marked = content.replace(b"\n", f"{separator}0\n".encode())
        try:
            frame = pd.read_csv(
                io.BytesIO(marked),
                sep=separator,
                header=None,
                decimal=self.mark,
                na_values={at: list(self.gaps) for at in numeric},
                keep_default_na=False,
                quotechar=dialect.quote or '"',
                quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
                skipinitialspace=" " in text,
                low_memory=False,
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
            elif (np.abs(columns[at]) >= (1e15 if at in self.whole else np.inf)).any():
                return None
        return Run(range(first_line, first_line + len(ends)), columns)


def _may_have_codes(rows: bytes, separator: str) -> bool:
    """Whether some cell starts with 0 and a digit, and is no date or time. Quicker than a regex."""
    codes = np.frombuffer(rows, np.uint8)
    # Pieces overlap by the three bytes that are looked at around a 0.
    pieces = (codes[start : start + _PIECE + 3] for start in range(0, len(codes), _PIECE))
    return any(_has_padded_cell(piece, separator) for piece in pieces)


def _has_padded_cell(codes: NDArray[np.uint8], separator: str) -> bool:
    is_padded = (codes[1:-2] == ord("0")) & (codes[2:-1] - ord("0") < 10)
    is_start = reduce(or_, (codes[:-3] == before for before in f"\n \"'{separator}".encode()))
    starts = 1 + np.flatnonzero(is_padded & is_start)
    in_dates = b"-./:".replace(separator.encode(), b"")
    return bool(codes[starts + 2].tobytes().strip(in_dates))
