"""A CSV file that has been read as text, ready to give the columns that are asked for."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.csv_cells import CsvCells
from wekarank.data.csv_column import FileFacts, TextColumn
from wekarank.data.csv_numbers import proven_decimal
from wekarank.data.csv_output import unguarded
from wekarank.data.csv_settings import CsvSettings
from wekarank.data.csv_types import guess, guess_class, read_declared
from wekarank.data.dataset import Dataset
from wekarank.data.text_source import TextSource
from wekarank.support.errors import note, some_of

_OTHER_TEXT = {
    r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[': "JSON",
    r"(?i)<(?:\?xml|!doctype|html|table)": "XML or HTML",
    r"version https://git-lfs": "a Git LFS pointer, without the data",
    r"[-+]?\d+(?:\.\d+)?(?: \d+:\S+){2}": "in LIBSVM's format",
}


class CsvTable:
    def __init__(
        self,
        source: TextSource,
        name: str,
        head: str,
        settings: CsvSettings,
        expected: Collection[str],
    ) -> None:
        for start, what in _OTHER_TEXT.items():
            if re.match(start, head.lstrip()):
                raise source.error(f"this file is {what}. Only ARFF and CSV can be read.")
        self._cells = CsvCells(source, head, settings, expected)
        self._relation = name
        self.names = self._cells.names
        self.has_header = self._cells.has_header
        separator = self._cells.dialect.separator
        self._facts = FileFacts(
            source.name, self._cells.lines, separator, settings, cache(self._proven_decimal)
        )

    def read(
        self,
        positions: Sequence[int],
        *,
        stated: Mapping[int, Attribute],
        expected: Mapping[int, Attribute],
        class_position: int | None,
        as_text: Sequence[int],
    ) -> tuple[Dataset, list[list[str]]]:
        values = np.empty((len(self._cells.lines), len(positions)))
        attributes = []
        for index, position in enumerate(positions):
            column = self._column(position)
            if declared := stated.get(position) or expected.get(position):
                typed = read_declared(column, declared, is_stated=position in stated)
            else:
                typed = guess_class(column) if position == class_position else guess(column)
            attribute, values[:, index] = typed
            attributes.append(attribute)
        values.flags.writeable = False
        self._report_guesses()
        texts = [[unguarded(cell.strip()) for cell in self._column(at).cells] for at in as_text]
        return Dataset(
            values, tuple(attributes), relation=self._relation, source=self._facts.path
        ), texts

    def _column(self, position: int) -> TextColumn:
        return TextColumn(self.names[position], self._cells.text(position), self._facts)

    def _proven_decimal(self) -> str | None:
        marked = (at for at in range(len(self.names)) if re.search("[.,]", self._cells.text(at)))
        styles = {proven_decimal(self._column(position)) for position in marked} - {None}
        return styles.pop() if len(styles) == 1 else None

    def _report_guesses(self) -> None:
        facts = self._facts
        for message, names in facts.guesses.items():
            note(f"{facts.path}: {message.replace('{}', some_of(names))}")
        spellings = [text for text in facts.missing_spellings if text not in ("", "?")]
        if spellings and facts.settings.missing is None:
            note(f"{facts.path}: read {some_of(spellings)} as missing (--missing).")
