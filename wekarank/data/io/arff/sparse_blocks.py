"""The quick way through a large block of sparse rows. As `blocks`, it is exact or declines."""

import re
from collections.abc import Sequence

import numpy as np

from wekarank.data.io.arff.rows import RowBlock
from wekarank.data.io.arff.tokens import LineError, Mark
from wekarank.data.io.arff.values import ColumnReader
from wekarank.support.arrays import Bools, Floats, Matrix

# Printable ASCII, without the characters that the tokenizer treats specially.
_PAIR = r"[0-9]{1,9}+ [!#$&(-+\--z|~]++"
_ROW = re.compile(rf"\{{ ?(?:{_PAIR}(?:, ?{_PAIR})*+)? ?\}}")
_TO_SPACES = str.maketrans("{},", "   ")


class SparseBlockReader:
    """Takes rows without quotes, comments or weights, whose indices rise. Raises ValueError."""

    def __init__(self, width: int, columns: Sequence[ColumnReader]) -> None:
        self._columns = columns
        self._has_strings = any(column.is_open for column in columns)
        self._outputs = np.full(width, -1, dtype=np.int32)
        self._outputs[[column.position for column in columns]] = range(len(columns))
        self._is_numeric = np.zeros(width, dtype=bool)
        self._is_numeric[[c.position for c in columns if c.attribute.kind == "numeric"]] = True

    def read(self, text: str) -> RowBlock:
        from scipy import sparse

        lines = [line for line in text.split("\n") if line]
        if self._has_strings or not all(map(_ROW.fullmatch, lines)):
            raise LineError("not plain sparse rows")
        lengths = [line.count(",") + bool(line.strip("{ }")) for line in lines]
        rows = np.repeat(np.arange(len(lines), dtype=np.int32), lengths)
        words = text.translate(_TO_SPACES).split()
        positions = np.fromiter(map(int, words[0::2]), np.intp, len(rows))
        rising = (np.diff(positions) > 0) | (np.diff(rows) > 0)
        if not rising.all() or (positions >= len(self._outputs)).any():
            raise LineError("indices out of order or range")
        outputs = self._outputs[positions]
        values = self._values(words[1::2], outputs, self._is_numeric[positions])
        kept = outputs >= 0
        entries = values[kept], (rows[kept], outputs[kept])
        return RowBlock(
            sparse.csr_array(entries, (len(lines), len(self._columns))), np.ones(len(lines))
        )

    def _values(self, words: list[str], outputs: Matrix, is_numeric: Bools) -> Floats:
        others = {}
        for at in np.flatnonzero(~is_numeric).tolist():
            others[at], words[at] = words[at], "0"
        if "?" in words:
            others |= {at: "?" for at, word in enumerate(words) if word == "?"}
            words = ["0" if word == "?" else word for word in words]
        values = np.fromiter(map(float, words), np.float64, len(words))
        if not np.isfinite(values).all() or "_" in "".join(words):
            raise LineError("not plain numbers")
        for at, word in others.items():
            if outputs[at] >= 0:
                values[at] = self._columns[outputs[at]].value(Mark.MISSING if word == "?" else word)
        return values
