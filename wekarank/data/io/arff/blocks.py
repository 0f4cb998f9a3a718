"""The quick way through a large block of dense ARFF rows, by pandas' parser.

It either gives exactly what `rows` gives or declines, and never raises an error of its own.
pandas only splits the lines and parses plain numbers. Every other cell is read by the same code as
in `rows`, once for each different text.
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

from wekarank.data.io.arff.rows import RowBlock, RowReader, split_weight
from wekarank.data.io.arff.sparse_blocks import SparseBlockReader
from wekarank.data.io.arff.tokens import LineError, Mark, Token, tokenize
from wekarank.data.io.arff.values import ColumnReader
from wekarank.data.numerals import exact_doubles
from wekarank.support.errors import InputError

_COMMENT_LINE = re.compile(r"^%.*", re.MULTILINE)
_FIRST_ROW = re.compile(r"[^\n]+")
#: pandas spends as much on each column as the careful way does on some hundred cells.
_WIDEST = 2000
#: pandas parses without the interpreter's lock. More threads would wait for the main one.
_THREADS = 2


def read_blocks(texts: Iterator[tuple[int, str]], careful: RowReader) -> Iterator[RowBlock]:
    """Read each numbered text the quick way if it can be, and else the careful way."""
    width, columns = len(careful.names), careful.columns
    numeric = {column.position for column in columns if column.attribute.kind == "numeric"}
    numeric -= {column.position for column in columns if column.is_open}
    pending: deque[tuple[int, str, Future[Any]]] = deque()
    sparse = SparseBlockReader(width, columns)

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
    if not first or first[0].lstrip().startswith("{") or width > _WIDEST:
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
