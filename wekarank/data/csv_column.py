"""One CSV column as text, with what it takes to tell of a guess or a fault in it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.csv_output import unguarded
from wekarank.data.csv_settings import CsvSettings
from wekarank.data.wording import shown
from wekarank.support.arrays import Floats
from wekarank.support.errors import InputError

Typed: TypeAlias = tuple[Attribute, Floats]

#: Stands between a column's cells. `TextSource` lets no file hold it.
JOINT = "\0"


@dataclass
class FileFacts:
    """What a column needs to know of its file, and where it leaves its guesses.

    ``proven_decimal`` gives the decimal mark that the file's other columns prove, if any.
    ``guesses`` maps a message, in which ``{}`` stands for columns, to the columns' names.
    """

    path: str
    lines: Sequence[int]
    separator: str
    settings: CsvSettings
    proven_decimal: Callable[[], str | None]
    guesses: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    missing_spellings: dict[str, None] = field(default_factory=dict)


class TextColumn:
    def __init__(self, name: str, joined: str, facts: FileFacts) -> None:
        self.name = name
        self.joined = joined
        self.cells = joined.split(JOINT)
        self.facts = facts
        self.settings = facts.settings

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each different cell, in first-seen order, and its text."""
        return {cell: unguarded(cell.strip()) for cell in dict.fromkeys(self.cells)}

    @cached_property
    def known(self) -> list[str]:
        """The different texts that would be values among numbers or dates."""
        texts = dict.fromkeys(self.texts.values())
        return [text for text in texts if not self.settings.is_missing_number(text)]

    def expand(self, values: dict[str, float]) -> Floats:
        """Each row's value. A text that has none is missing."""
        absent = (text for text in self.texts.values() if text not in values)
        self.facts.missing_spellings.update(dict.fromkeys(absent))
        by_cell = {cell: values.get(text, math.nan) for cell, text in self.texts.items()}
        return np.fromiter(map(by_cell.__getitem__, self.cells), np.float64, len(self.cells))

    def tell(self, guess: str) -> None:
        self.facts.guesses[guess].append(self.name)

    def error(self, text: str, message: str) -> InputError:
        """An error on the first line that has this text."""
        row = next(at for at, cell in enumerate(self.cells) if self.texts[cell] == text)
        return InputError(message, self.facts.path, self.facts.lines[row])

    def type_flag(self, kind: str) -> str:
        return f"--type {shown(f'{self.name}={kind}')}"
