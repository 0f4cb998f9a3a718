"""One CSV column as text, with what it takes to tell of a guess or a fault in it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count, islice
from typing import Any, TypeAlias

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.io.csv.output import unguarded
from wekarank.data.io.settings import CsvSettings, setting
from wekarank.data.retyping import place_of
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError, note, some_of

Typed: TypeAlias = tuple[Attribute, Floats]


@dataclass
class FileFacts:
    """What a column needs to know of its file, and where it leaves its guesses.

    Attributes
    ----------
    is_fixed
        Whether training data has fixed the columns and their types.
    proven_decimal
        Gives the decimal mark that the file's other columns prove, if any.
    guesses
        From a message, in which ``{}`` stands for columns, to the columns' names.
    readings
        The decimal mark or the date pattern in which a column's earlier pieces were read.
    """

    path: str | None
    separator: str
    settings: CsvSettings
    is_fixed: bool = True
    proven_decimal: Callable[[], str | None] = lambda: None
    guesses: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    missing_spellings: dict[str, None] = field(default_factory=dict)
    readings: dict[str, str] = field(default_factory=dict)

    def are_gaps(self, cells: Iterable[str]) -> bool:
        """Whether all mean a missing number. If so, they go into the note."""
        texts = dict.fromkeys(map(str.strip, cells))
        if are_gaps := all(map(self.settings.is_missing_number, texts)):
            self.missing_spellings.update(texts)
        return are_gaps

    def report(self) -> None:
        for message, names in self.guesses.items():
            note(place_of(self.path) + message.replace("{}", some_of(list(names)), 1))
        spellings = [text for text in self.missing_spellings if text not in ("", "?")]
        if spellings and self.settings.missing is None:
            note(
                f"{place_of(self.path)}read {some_of(spellings)} as missing ({setting('missing')})."
            )


class TextColumn:
    """``cells`` are the different cells in first-seen order, and ``codes`` each row's among them.

    Cells that differ only in outer spaces are one of ``texts``. ``lines`` has the rows' lines, in
    runs.
    """

    def __init__(
        self,
        name: str,
        cells: list[str],
        codes: Floats,
        lines: Iterable[Sequence[int]],
        facts: FileFacts,
    ) -> None:
        self.name, self.codes, self.facts, self.settings = name, codes, facts, facts.settings
        self._lines = lines
        self.texts = [
            unguarded(text) if text[:1] == "'" else text for text in map(str.strip, cells)
        ]
        if self.texts != cells:
            different = code_table()
            codes[:] = coded(self.texts, different)[codes.astype(np.intp)]
            self.texts = list(different)

    @classmethod
    def of(cls, name: str, cells: Sequence[str], facts: FileFacts) -> "TextColumn":
        different = code_table()
        codes = coded(cells, different)
        return cls(name, list(different), codes, (), facts)

    @cached_property
    def known(self) -> list[str]:
        """The texts that would be values among numbers or dates."""
        return self.settings.without_gaps(self.texts)

    def expand(self, values: dict[str, float]) -> Floats:
        """Each row's value. A text that has none is missing."""
        return self.by_row(np.array([values.get(text, math.nan) for text in self.texts], float))

    def by_row(self, by_text: Floats) -> Floats:
        for at in np.flatnonzero(np.isnan(by_text)).tolist():
            self.facts.missing_spellings[self.texts[at]] = None
        return by_text[self.codes.astype(np.intp)]

    def row_texts(self) -> list[str]:
        return list(np.array(self.texts, dtype=object)[self.codes.astype(np.intp)])

    def tell(self, guess: str) -> None:
        self.facts.guesses[guess][self.name] = None

    def keep_to(self, reading: str, text: str, way_out: str) -> None:
        """Refuse a reading that contradicts the one in which earlier rows have been handed out."""
        if (earlier := self.facts.readings.setdefault(self.name, reading)) != reading:
            message = f"{text!r} shows that earlier rows should not have been read as {earlier}."
            raise self.error(text, f"in {self.name!r}, {message} Use {way_out}.")

    def error(self, text: str, message: str) -> InputError:
        """An error on the first line that has this text."""
        row = int((self.codes == self.texts.index(text)).argmax())
        return InputError(
            message, self.facts.path, next(islice(chain(*self._lines), row, None), None)
        )


def code_table() -> dict[str, int]:
    """Gives each new cell the next code."""
    return defaultdict(count().__next__)


def coded(cells: Any, different: dict[str, int]) -> Floats:
    """Each cell's code in a `code_table`."""
    if isinstance(cells, list | tuple):
        return np.fromiter(map(different.__getitem__, cells), np.float64, len(cells))

    import pandas as pd

    places, seen = pd.factorize(cells)
    return np.asarray(coded(seen.tolist(), different)[places])
