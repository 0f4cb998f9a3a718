"""The quick ways through a large block of ARFF rows, dense or sparse.

Each either gives exactly what `rows` gives or declines, and never raises an error of its own.
pandas only splits dense lines and parses plain numbers. Every other cell is read by the same code
as in `rows`, once for each different text.
"""

import csv
import io
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np

from wekarank.data.io import limits
from wekarank.data.io.arff.rows import ColumnReader, RowBlock, RowReader, split_weight
from wekarank.data.io.arff.tokens import LineError, Mark, Token, tokenize
from wekarank.data.numerals import exact_doubles
from wekarank.support.arrays import Bools, Floats, Matrix
from wekarank.support.errors import InputError

_COMMENT_LINE = re.compile(r"^%.*", re.MULTILINE)
_FIRST_ROW = re.compile(r"[^\n]+")
#: pandas parses without the interpreter's lock. More threads would wait for the main one.
_THREADS = 2

# Printable ASCII, without the characters that the tokenizer treats specially.
_PAIR = r"[0-9]{1,9}+ [!#$&(-+\--z|~]++"
_ROW = re.compile(rf"\{{ ?(?:{_PAIR}(?:, ?{_PAIR})*+)? ?\}}")
_TO_SPACES = str.maketrans("{},", "   ")


def read_blocks(texts: Iterator[tuple[int, str]], careful: RowReader) -> Iterator[RowBlock]:
    """Read each numbered text the quick way if it can be, and else the careful way."""
    width, columns = len(careful.names), careful.columns
    numeric = {column.position for column in columns if column.attribute.kind == "numeric"}
    numeric -= {column.position for column in columns if column.is_open}
    pending: deque[tuple[int, str, Future[Any]]] = deque()
    sparse = _SparseBlockReader(width, columns)

    def finish(leave: int) -> Iterator[RowBlock]:
        while len(pending) > leave:
            first_line, text, cells = pending.popleft()
            block = None
            with suppress(ValueError):
                frame = cells.result()
                block = (
                    sparse.read(text) if frame is None else _convert(frame, width, numeric, columns)
                )
            yield block or careful.read(first_line, text)

    _keep_freed_buffers()
    # pandas saves and restores the warning filters, which two threads could leave changed.
    with warnings.catch_warnings(), ThreadPoolExecutor(_THREADS) as pool:
        while True:
            try:
                numbered = next(texts, None)
            except InputError:
                yield from finish(0)  # A fault on an earlier line goes first.
                raise
            if numbered is None:
                yield from finish(0)
                return
            pending.append((*numbered, pool.submit(_split, numbered[1], width, numeric)))
            yield from finish(_THREADS)


def _split(text: str, width: int, numeric: set[int]) -> Any:
    """A frame of the cells, with a guide row and a weight column. None for sparse or wide rows."""
    text = _COMMENT_LINE.sub("", text) if "%" in text else text
    first = _FIRST_ROW.search(text)
    if not first or first[0].lstrip().startswith("{") or width > limits.WIDEST_FOR_PANDAS:
        return None

    import pandas as pd

    separator = next((mark for mark in ",\t" if mark in first[0]), " ")
    # A first row of our own fixes the width, and keeps pandas from reading a numeric column that
    # holds only True and False as 1 and 0.
    guide = separator.join("0.5" if at in numeric else "?" for at in range(width)) + separator
    return pd.read_csv(
        io.BytesIO(f"{guide}\n{text}".encode()),
        sep=separator,
        header=None,
        dtype={at: np.dtype(float) if at in numeric else "category" for at in range(width + 1)},
        na_values={at: ["?", " ?"] for at in numeric},
        keep_default_na=False,
        na_filter="?" in text,
        quoting=csv.QUOTE_NONE,
        low_memory=False,
        **exact_doubles(),
    )


def _keep_freed_buffers() -> None:
    """Once a block this large has been freed, glibc keeps pandas' buffers for the next text.

    It would otherwise hand them back and fault them in again. docs/performance.md has the gain.
    """
    np.empty(30_000_000, np.uint8)


def _convert(
    frame: Any, width: int, numeric: set[int], columns: Sequence[ColumnReader]
) -> RowBlock:
    arrays = [series.values[1:] for _, series in frame.items()]
    weights, weight_codes = _by_text(arrays[width], _weight)
    # Whatever can go wrong with a cell's shape shows here, before any string gets its code.
    tokens = {at: _by_text(arrays[at], _one_token) for at in range(width) if at not in numeric}
    values = np.empty((len(columns), len(frame) - 1))
    for output, column in enumerate(columns):
        if column.position in numeric:
            values[output] = arrays[column.position]
        else:
            distinct, codes = tokens[column.position]
            values[output] = np.array([column.value(token) for token in distinct])[codes]
    if np.isinf(values).any():
        raise LineError("not finite")
    return RowBlock(values.T, np.array(weights, dtype=np.float64)[weight_codes])


def _by_text(cells: Any, parse: Callable[[str], Any]) -> tuple[list[Any], Any]:
    """What each different cell parses to, in first-seen order, and each row's place in that."""
    import pandas as pd

    codes, seen = pd.factorize(cells.codes)
    texts = cells.categories.tolist()
    return [parse(texts[code] if code >= 0 else "") for code in seen.tolist()], codes


def _tokens(cell: str) -> list[Token]:
    """A cell's tokens, unless a comment or a comma makes it reach into its neighbours."""
    tokens = tokenize(cell)
    if "," in cell or ("%" in cell and tokenize(cell + " next") == tokens):
        raise LineError("not a cell of its own")
    return tokens


def _one_token(cell: str) -> Token:
    (token,) = _tokens(cell)
    if token in (Mark.OPEN, Mark.CLOSE):
        raise LineError("a brace")
    return token


def _weight(cell: str) -> float:
    rest, weight = split_weight([Mark.MISSING, *_tokens(cell)])
    if len(rest) != 1:
        raise LineError("a value too many")
    return weight


class _SparseBlockReader:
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
