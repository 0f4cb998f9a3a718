"""Rows of cells, one by one and in runs."""

import re
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

from wekarank.data.typing.column import cell_text

_RULE = re.compile(r" *:?[-=_ ]{3,}:? *")


class Record(NamedTuple):
    """A CSV file's cells are text, and a sheet's may be numbers, dates and times too."""

    line: int
    cells: list[Any]

    @property
    def texts(self) -> list[str]:
        return [(cell if type(cell) is str else cell_text(cell)).strip() for cell in self.cells]


class RowRun(NamedTuple):
    """Rows by column, each as its cells or already as doubles, and the rows' lines."""

    lines: Sequence[int]
    columns: Sequence[Any]

    @classmethod
    def of(cls, rows: Sequence[Record]) -> "RowRun":
        columns = list(zip(*(row.cells for row in rows), strict=True))
        return cls(array("q", (row.line for row in rows)), columns)


def is_blank(cells: list[Any]) -> bool:
    """Empty, a rule of dashes, or the fence around text copied from Markdown."""
    if str(cells[0]).strip("-=_:` \t")[:1].isalnum():
        return len(cells) == 1 and str(cells[0]).startswith("```")
    filled = [text for text in map(str, cells) if text.strip()]
    if len(cells) == 1:
        return not filled or filled[0].startswith("```")
    return all(map(_RULE.fullmatch, filled))
