"""A report as plain data. Every text in it is literal; each renderer does its own escaping."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ABSENT = "-"

_FIGURE = re.compile(r"[-+−<>≤≥(]? ?\d")
_NUMBER = re.compile(r"[-+]?\d[\d,.]*( ±.*)?")

#: A row and a column.
Place: TypeAlias = tuple[int, int]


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


class Cell(NamedTuple):
    """A cell as LaTeX and HTML set it, over ``span`` columns from ``column`` on."""

    text: str
    column: int
    span: int
    is_best: bool


@dataclass(frozen=True)
class Table:
    """Cells already formatted, as by `number`. Columns of figures are aligned right.

    A column without a heading, such as one of deviations or marks, belongs to the one before it.

    Attributes
    ----------
    groups
        An upper header row. Each entry is a text and the number of columns that it spans, and
        together they span all columns.
    title
        Begins the caption where the table stands without the heading above it.
    name, label
        What ``--table`` calls it, and what LaTeX does if that must say more.
    best, best_note
        The cells to set in bold, and what the caption then says of them.
    parts
        The columns at which like parts begin, such as one for each learner. A wide table may break
        there, and repeat the columns before the first.
    rules
        The rows that have a rule above them.
    advice, asides
        The end of the caption, and the columns, that a paper has no use for.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    groups: Sequence[tuple[str, int]] = ()
    title: str = ""
    name: str = ""
    label: str = ""
    best: Collection[Place] = ()
    best_note: str = "The best of each row is in bold."
    parts: Sequence[int] = ()
    rules: Collection[int] = ()
    advice: str = ""
    asides: Collection[int] = ()

    def __post_init__(self) -> None:
        widths = {len(row) for row in self.rows} | {sum(span for _, span in self.groups)}
        if widths - {0, len(self.columns)}:
            raise ValueError(f"a table of {len(self.columns)} columns has rows of {widths} cells")

    @cached_property
    def right_aligned(self) -> list[bool]:
        def holds_figures(column: int) -> bool:
            cells = [row[column] for row in self.rows if row[column] not in ("", ABSENT)]
            return all(_FIGURE.match(cell) for cell in cells)

        return [holds_figures(column) for column in range(len(self.columns))]

    @property
    def group_texts(self) -> list[str]:
        """What stands above each column."""
        return [text for text, span in self.groups for _ in range(span)] or [""] * len(self.columns)

    def legend(self, *, has_bold: bool = True) -> str:
        """The whole caption."""
        note = self.best_note if self.best and has_bold else ""
        return " ".join(filter(None, (self.caption, note, self.advice)))

    def titled(self) -> "Table":
        caption = f"{self.title}. {self.caption}".strip() if self.title else self.caption
        return replace(self, title="", caption=caption)

    def for_paper(self) -> "Table":
        kept = [at for at in range(len(self.columns)) if at not in self.asides]
        return replace(self._with_columns(kept).titled(), advice="")

    def is_attached(self, column: int) -> bool:
        return column > 0 and not self.columns[column]

    def cells(self, row: int | None = None) -> list[Cell]:
        """A row, or the header, with true minus signs.

        A heading or a tally spreads over the empty cells that belong to it. A number stays in line.
        """
        cells: list[Cell] = []
        may_spread = False
        for at, text in enumerate(self.columns if row is None else self.rows[row]):
            if may_spread and not text and self.is_attached(at):
                cells[-1] = cells[-1]._replace(span=cells[-1].span + 1)
                continue
            is_number = bool(row is not None and self.right_aligned[at] and _NUMBER.fullmatch(text))
            may_spread = not (is_number or text in ("", ABSENT) or self.is_attached(at))
            shown = text.replace("-", "−") if is_number else text
            cells.append(Cell(shown, at, 1, (row, at) in self.best))
        return cells

    def pieces(self, width: float, *, spreads: bool = False) -> list["Table"]:
        """As few tables as keep within about so many characters, with the parts shared evenly.

        ``spreads`` is for a renderer that sets the `cells`, which take less room than plain rows.
        """
        if not self.parts:
            return [self]
        lead, ends = range(self.parts[0]), [len(self.columns)]
        parts = [lead, *(range(*each) for each in pairwise([*self.parts, *ends]))]
        repeated, *widths = (self._with_columns(part)._width(spreads) for part in parts)
        most = max(1, int(min((width - repeated) / max(widths), len(widths))))
        each = math.ceil(len(widths) / math.ceil(len(widths) / most))
        cuts = pairwise([*self.parts[::each], *ends])
        return [self._with_columns([*lead, *range(*cut)]) for cut in cuts]

    def _width(self, spreads: bool) -> int:
        widths = [max(map(len, each)) + 2 for each in zip(self.columns, *self.rows, strict=True)]
        if spreads:
            widths = [0] * len(self.columns)
            cells = (cell for row in [None, *range(len(self.rows))] for cell in self.cells(row))
            for text, at, span, _ in sorted(cells, key=lambda cell: cell.span):
                needed = len(text) + (1 if self.is_attached(at) else 2)
                widths[at] += max(0, needed - sum(widths[at : at + span]))
        return max([sum(widths), *(len(text) + 2 for text, _ in self.groups)])

    def _with_columns(self, kept: Sequence[int]) -> "Table":
        now = {column: at for at, column in enumerate(kept)}
        owners = [at for at, (_, span) in enumerate(self.groups) for _ in range(span)]
        spans = groupby(owners[column] for column in kept) if owners else ()
        return replace(
            self,
            columns=[self.columns[column] for column in kept],
            rows=[[row[column] for column in kept] for row in self.rows],
            groups=[(self.groups[owner][0], len(list(same))) for owner, same in spans],
            best={(row, now[column]) for row, column in self.best if column in now},
            parts=[now[column] for column in self.parts if column in now],
            asides=[now[column] for column in self.asides if column in now],
        )


@dataclass(frozen=True)
class Plot:
    """``draw`` fills an empty matplotlib figure of ``size`` inches. ``name`` names its file."""

    name: str
    draw: Callable[["Figure"], None]
    caption: str = ""
    size: tuple[float, float] = (7.5, 4.0)
    #: What has been drawn so far, by format.
    files: dict[str, bytes] = field(default_factory=dict, init=False, repr=False, compare=False)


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


def best_of(
    rows: Sequence[Sequence[str]], rivals: Iterable[Iterable[Place]], *, is_highest: bool = True
) -> set[Place]:
    """The best of each set of cells, and all that are printed like it. One alone is not best.

    >>> sorted(best_of([["9.5", "10.0", "-", "10.0"]], [[(0, 0), (0, 1), (0, 2), (0, 3)]]))
    [(0, 1), (0, 3)]
    """
    best = set()
    for places in rivals:
        texts = {(row, column): rows[row][column] for row, column in places}
        figures = {place: float(text) for place, text in texts.items() if text != ABSENT}
        if len(figures) > 1:
            top = (max if is_highest else min)(figures.values())
            best |= {place for place, figure in figures.items() if figure == top}
    return best


def runs_of(rows: Sequence[Sequence[str]]) -> list[range]:
    """The stretches of rows that have the same first cell."""
    starts = [at for at, row in enumerate(rows) if not at or row[0] != rows[at - 1][0]]
    return [range(*ends) for ends in pairwise([*starts, len(rows)])]


def rules_between(rows: Sequence[Sequence[str]]) -> list[int]:
    """Where the first cell changes, unless it does in every row."""
    runs = runs_of(rows)
    return [run.start for run in runs[1:]] if len(runs) < len(rows) else []


def one_line(text: str) -> str:
    """Control characters as escapes, so that a label cannot break a table or steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
