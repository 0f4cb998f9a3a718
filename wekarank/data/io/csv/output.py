"""CSV text that is safe to open in a spreadsheet. Every CSV that wekarank writes is made here.

A spreadsheet runs a cell such as ``=1+1`` as a formula, so such text gets a leading apostrophe,
which wekarank's reader takes off again.
"""

import math
import re
import sys
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from wekarank.data.numerals import PLAIN_NUMBER, number_text
from wekarank.support.files import PathLike, atomic_text

#: Cells are text, numbers or None. None and NaN are written as empty cells.
Rows: TypeAlias = Iterable[Iterable[object]]

# Text that already starts with apostrophes gets one more, so that taking one off is always right.
# A lone + or - is a common label and no formula.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*(?:[=@]|[+-].))", re.DOTALL)
# Semicolons and tabs too, since spreadsheets in some countries split on them.
_NEEDS_QUOTES = re.compile(r"""[",;|\t\r\n]|^['#%\s]|\s$""")


def write_csv(rows: Rows, path: PathLike | None = None) -> None:
    """Write the rows, header included, to a file (atomically, as UTF-8) or else to stdout."""
    if path is None:
        sys.stdout.writelines(csv_lines(rows))
        return
    with atomic_text(path) as stream:
        stream.writelines(csv_lines(rows))


def csv_text(rows: Rows) -> str:
    """The rows as one text.

    >>> print(csv_text([["label", "score"], ["=1+1", -2.0], ["a, b", None]]), end="")
    label,score
    "'=1+1",-2
    "a, b",
    """
    return "".join(csv_lines(rows))


def csv_lines(rows: Rows) -> Iterator[str]:
    for row in rows:
        cells = [cell_text(cell) for cell in row]
        yield ('""' if cells == [""] else ",".join(cells)) + "\n"


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else number_text(cell)
    if cell is None:
        return ""
    if not isinstance(cell, str) and hasattr(cell, "item"):
        return cell_text(cell.item())
    # No spreadsheet, and no reader of text, takes a NUL character.
    text = str(cell).replace("\0", "\\0")
    if _FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def unguarded(text: str) -> str:
    """A cell's text without the apostrophe that kept it from being a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
