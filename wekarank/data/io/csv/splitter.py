"""Splitting a large block of plain rows into columns, with its numbers parsed on the way."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from wekarank.data.io.csv.dialect import Dialect
from wekarank.data.io.grid.rows import Record, RowRun
from wekarank.data.numerals import exact_doubles
from wekarank.data.typing.shortcuts import BareNumbers
from wekarank.support.arrays import Bools

#: pandas spends as much on each column as on some hundred cells.
_WIDEST = 2000
#: Bytes. Masks of this size stay in the processor's cache.
_PIECE = 2**16


class Splitter:
    """Gives the cells that `Dialect.split` gives, or declines a block that has an odd row."""

    def __init__(self, dialect: Dialect, width: int, header: Record | None) -> None:
        self._dialect, self._width = dialect, width
        self._is_usable = dialect.separator in {*",;|:\t"} and 1 < width <= _WIDEST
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
