"""The quick way through a large block of dense ARFF rows, by pandas' parser.

It either gives exactly what `arff_rows` gives or declines, and never raises an error of its own.
pandas only splits the lines and parses plain numbers. Every other cell is read by the same code as
in `arff_rows`, once for each different text.
"""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekarank.data.arff_rows import Block, split_weight
from wekarank.data.arff_tokens import LineError, Mark, Token, tokenize
from wekarank.data.arff_values import Column
from wekarank.support.arrays import Floats

_COMMENT_LINE = re.compile(r"^%.*", re.MULTILINE)
#: pandas spends more on each column than the careful way does on this many cells.
_FEWEST_ROWS = 100


def read_block(text: str, width: int, columns: Sequence[Column]) -> Block | None:
    content = (_COMMENT_LINE.sub("", text) if "%" in text else text).encode()
    first = re.search(rb"[^\n]+", content)
    n_lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    if not first or first[0].lstrip().startswith(b"{") or n_lines < _FEWEST_ROWS:
        return None
    separator = next((mark for mark in ",\t" if mark.encode() in first[0]), " ")
    numeric = {column.position for column in columns if column.attribute.kind == "numeric"}
    numeric -= {column.position for column in columns if column.is_open}
    try:
        frame = _split(content, separator, width, numeric)
        values, weights = _convert(frame, width, numeric, columns)
    except ValueError:
        return None
    return Block(values, weights, n_lines + (not text.endswith("\n")))


def _split(content: bytes, separator: str, width: int, numeric: set[int]) -> Any:
    """The cells, with one more column for a weight or a spare comma."""
    # A first row of our own fixes the width, and keeps pandas from reading a numeric column that
    # holds only True and False as 1 and 0.
    guide = separator.join("0.5" if at in numeric else "?" for at in range(width)) + separator
    frame = pd.read_csv(
        io.BytesIO(guide.encode() + b"\n" + content),
        sep=separator,
        header=None,
        dtype={at: np.float64 if at in numeric else "category" for at in range(width + 1)},
        na_values={at: ["?", " ?"] for at in numeric},
        keep_default_na=False,
        quoting=csv.QUOTE_NONE,
        low_memory=False,
    )
    return frame.iloc[1:]


def _convert(
    frame: Any, width: int, numeric: set[int], columns: Sequence[Column]
) -> tuple[Floats, Floats]:
    arrays = [series.array for _, series in frame.items()]
    weights = _by_text(arrays[width], _weight)
    # Whatever can go wrong with a cell's shape shows here, before any string gets its code.
    tokens = {at: _by_text(arrays[at], _one_token) for at in range(width) if at not in numeric}
    values = np.empty((len(columns), len(frame)))
    for output, column in enumerate(columns):
        if column.position in numeric:
            values[output] = arrays[column.position].to_numpy()
        else:
            distinct, codes = tokens[column.position]
            values[output] = np.array([column.value(token) for token in distinct])[codes]
    if np.isinf(values).any():
        raise LineError("not finite")
    return values.T, np.array(weights[0], dtype=np.float64)[weights[1]]


def _by_text(cells: Any, parse: Callable[[str], Any]) -> tuple[list[Any], Any]:
    """What each different cell parses to, in first-seen order, and each row's place in that."""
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
