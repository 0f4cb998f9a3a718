"""A report as plain data. Every text in it is literal; each renderer does its own escaping."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ABSENT = "-"

_FIGURE = re.compile(r"[-+−<>≤≥(]? ?\d")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Verbatim:
    """Text whose lines and spaces matter, such as a tree."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Names and values, one pair a line."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """Cells already formatted, as by `number`. Columns of figures are aligned right.

    ``groups`` is an optional upper header row: each entry is a text and the number of columns
    that it spans, and together they span all columns. A ``title`` makes it a numbered table in
    LaTeX, which can stand in a paper without the heading above it.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    groups: Sequence[tuple[str, int]] = ()
    title: str = ""

    def __post_init__(self) -> None:
        widths = {len(row) for row in self.rows} | {sum(span for _, span in self.groups)}
        if widths - {0, len(self.columns)}:
            raise ValueError(f"a table of {len(self.columns)} columns has rows of {widths} cells")

    @property
    def right_aligned(self) -> list[bool]:
        def holds_figures(column: int) -> bool:
            cells = [row[column] for row in self.rows if row[column] not in ("", ABSENT)]
            return all(_FIGURE.match(cell) for cell in cells)

        return [holds_figures(column) for column in range(len(self.columns))]


@dataclass(frozen=True)
class Plot:
    """``draw`` fills an empty matplotlib figure of ``size`` inches. ``name`` names its file."""

    name: str
    draw: Callable[["Figure"], None]
    caption: str = ""
    size: tuple[float, float] = (7.5, 4.0)


Block: TypeAlias = Heading | Paragraph | Verbatim | Facts | Table | Plot


@dataclass(frozen=True)
class Report:
    title: str
    blocks: Sequence[Block]

    @property
    def plots(self) -> list[Plot]:
        return [block for block in self.blocks if isinstance(block, Plot)]


def number(value: float | None, decimals: int = 2, *, signed: bool = False) -> str:
    """A table cell: a dash for None or NaN, and no sign on what rounds to zero."""
    if value is None or value != value:
        return ABSENT
    if round(value, decimals) == 0:
        return f"{0:.{decimals}f}"
    return f"{value:{'+' if signed else ''}.{decimals}f}"


def one_line(text: str) -> str:
    """Control characters as escapes, so that a label cannot break a table or steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
