"""A column as a format gives it and as the typing step works on it, and its missing values."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wekarank.data.attribute import Attribute
from wekarank.data.columns import setting, type_option
from wekarank.data.numerals import label_text, plain_number
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, either, note, place_of, some_of

_USUAL = frozenset(
    {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"}
)
#: In any letter case. Among text, these can be labels.
_AMONG_NUMBERS = frozenset(
    {"none", "missing", "na", "n/a", "n.a.", "nan", "-nan", "null", "-", "--", "–", "—", "."}
    | {"#nv", "#n/d", "#n/b", "#n/v", "#saknas", "#i/t", "#yok", "#н/д"}
)
_STARTS = {each for text in _AMONG_NUMBERS for each in text[0] + text[0].upper()}
#: A spreadsheet's other errors have one shape in all languages: #DIV/0!, #WERT!, #¿NOMBRE?
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]{1,15}[!?]")

Typed: TypeAlias = tuple[Attribute, Floats]

#: Not every function that takes a frame or a dict has the arguments of `wekarank.read`.
_IN_MEMORY = " Or convert the values first: to numbers, dates, None, or a frame's categories."


class Gaps:
    """``stated`` codes take the place of the usual ones. Those ``remembered`` count in any case."""

    def __init__(self, stated: Iterable[str] | None = None, remembered: Iterable[str] = ()) -> None:
        self.are_stated = stated is not None
        self.codes = tuple(sorted({*(stated or ()), *remembered} - {""}))
        self.texts = frozenset({"", *self.codes, *(() if self.are_stated else _USUAL)})

    @cached_property
    def numbers(self) -> list[float]:
        """Codes such as -999, which a parser of numbers would not notice."""
        numbers = (plain_number(text.replace(",", ".")) for text in self.codes)
        return [number for number in numbers if number is not None]

    def blanked(self, values: Floats) -> Floats:
        is_code = np.isin(values, self.numbers) if self.numbers else np.False_
        return np.where(is_code, np.nan, values) if is_code.any() else values

    def among_numbers(self, text: str) -> bool:
        """Whether the text is a gap in a column of numbers or dates."""
        if self.are_stated or text in self.texts:
            return text in self.texts
        is_error = text[:1] == "#" and _SPREADSHEET_ERROR.fullmatch(text) is not None
        return is_error or text.lower() in _AMONG_NUMBERS

    def known(self, texts: Iterable[str]) -> list[str]:
        """The texts that are no gap among numbers. Most are cleared by their first character."""
        starts = {text[:1] for text in self.texts} | _STARTS
        return [text for text in texts if text[:1] not in starts or not self.among_numbers(text)]


class Raw(NamedTuple):
    """A column that its format has typed as ``found``, or one of ``cells``.

    Each cell is a text or a Python value. ``values`` then has each row's place among them, or -1
    for none. ``are_distinct`` spares many texts a search for repeats.
    """

    name: str
    values: NDArray[Any]
    cells: Sequence[Any] = ()
    found: Attribute | None = None
    are_distinct: bool = False

    @classmethod
    def of(cls, name: str, cells: Sequence[Any]) -> "Raw":
        different = code_table()
        return cls(name, coded(cells, different), list(different))

    @classmethod
    def typed(cls, found: Attribute, values: Floats) -> "Raw":
        return cls(found.name, values, found=found)


@dataclass
class TableFacts:
    """What a table's columns share, and where they leave their notes.

    Attributes
    ----------
    is_fixed
        Whether training data has fixed the columns and their types.
    decimal, proven
        The decimal mark that the user has stated, and the one that the table's numbers prove.
    lines
        The rows' lines, in runs.
    readings
        The decimal mark or the date pattern in which a column's earlier pieces were read.
    """

    source: str | None
    separator: str | None = None
    is_fixed: bool = True
    decimal: str | None = None
    proven: str | None = None
    lines: Iterable[Sequence[int]] = ()
    readings: dict[str, str] = field(default_factory=dict)
    notes: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    gaps_seen: dict[str, None] = field(default_factory=dict)

    def tell(self, name: str, message: str) -> None:
        """``{}`` in the message stands for the columns of which it is told."""
        self.notes[message][name] = None

    def report(self, expected_gaps: Collection[str]) -> None:
        place = place_of(self.source)
        for message, names in self.notes.items():
            note(place + message.replace("{}", some_of(list(names)), 1))
        if gaps := [text for text in self.gaps_seen if text not in ("", "?", *expected_gaps)]:
            note(f"{place}read {some_of(gaps)} as missing ({setting('missing')}).")
        self.notes.clear()
        self.gaps_seen.clear()


class Column:
    """A column of cells, as its different ``texts`` and each row's place among them.

    Those in ``numbers`` stand for true numbers, whatever the decimal mark. Where the format
    ``is_declared`` to hold text, no text is a missing label unless the user says so.
    """

    def __init__(
        self, raw: Raw, gaps: Gaps, facts: TableFacts, *, is_declared: bool = False
    ) -> None:
        self.name, self.codes, self.gaps, self.facts = raw.name, raw.values, gaps, facts
        kinds = set(map(type, raw.cells))
        self.is_declared = is_declared and datetime.time not in kinds
        self.has_only_numbers = kinds <= {int, float}
        self.texts = list(raw.cells if kinds <= {str} else map(cell_text, raw.cells))
        pairs = zip(self.texts, raw.cells, strict=True) if kinds & {int, float} else ()
        self.numbers = {text: cell for text, cell in pairs if type(cell) in (int, float)}
        if not (raw.are_distinct and kinds <= {str}) and len(set(self.texts)) < len(self.texts):
            different = code_table()
            self.codes = self._by_row(coded(self.texts, different), -1)
            self.texts = list(different)

    @cached_property
    def known(self) -> list[str]:
        """The texts that would be values among numbers or dates."""
        return self.gaps.known(map(str.strip, self.texts))

    def expand(self, values: Floats) -> Floats:
        """Each row's value, from that of each `known` text."""
        if len(values) < len(self.texts):
            by_text = dict(zip(self.known, values.tolist(), strict=True))
            values = np.array([by_text.get(text.strip(), np.nan) for text in self.texts])
        return self.by_row(values)

    def by_row(self, values: Floats) -> Floats:
        """Each row's value, from that of each of ``texts``."""
        for at in np.flatnonzero(np.isnan(values)).tolist():
            self.facts.gaps_seen[self.texts[at]] = None
        return np.asarray(self._by_row(values, np.nan))

    def _by_row(self, values: Any, for_none: Any) -> Any:
        return np.append(values, for_none)[self.codes.astype(np.intp)]

    def row_texts(self) -> list[str]:
        return list(self._by_row(np.array(self.texts, dtype=object), ""))

    def tell(self, message: str) -> None:
        self.facts.tell(self.name, message)

    def option(self, kind: str) -> str:
        return type_option(self.name, kind)

    def error(self, text: str, message: str) -> InputError:
        """An error on the first line that has this text."""
        code = next(at for at, each in enumerate(self.texts) if text in (each, each.strip()))
        row = int((self.codes == code).argmax())
        line = next(islice(chain(*self.facts.lines), row, None), None)
        if self.facts.source is None:
            message += either(_IN_MEMORY, "")
        return InputError(message, self.facts.source, line)


def cell_text(cell: Any) -> str:
    """A cell as a label. A date or a duration is spelt so that it can be read in one way only."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # A long code keeps its digits, and gets no exponent.
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return label_text(cell)


def code_table() -> dict[Any, int]:
    """Gives each new cell the next code."""
    return defaultdict(count().__next__)


def coded(cells: Any, different: dict[Any, int]) -> Floats:
    """Each cell's code in a `code_table`."""
    if isinstance(cells, list | tuple):
        return np.fromiter(map(different.__getitem__, cells), np.float64, len(cells))

    import pandas as pd

    places, seen = pd.factorize(cells)
    return np.asarray(coded(seen.tolist(), different)[places])
