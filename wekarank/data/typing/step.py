"""Typing a table's raw columns: as the user states, as in training, or as they look."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wekarank.data.attribute import SHORT_TIME, TIME, Attribute, distinct_texts
from wekarank.data.numerals import are_whole
from wekarank.data.typing import guessing, labels, numbers
from wekarank.data.typing.column import Column, Gaps, Raw, TableFacts, Typed
from wekarank.data.typing.dates import read_dates
from wekarank.data.typing.request import Request
from wekarank.support.arrays import Floats


class Typing:
    """Types one table, whole or piece by piece. What a piece has settled holds for the later ones.

    ``separator`` is a CSV file's. A format ``is_declared`` if it tells text from other values.
    """

    def __init__(
        self,
        request: Request,
        source: str | None,
        *,
        separator: str | None = None,
        is_declared: bool = False,
    ) -> None:
        self.request, self._is_declared = request, is_declared
        self.facts = TableFacts(source, separator, request.is_fixed, request.decimal)
        self._gaps: dict[tuple[str, ...], Gaps] = {}

    def gaps(self, position: int) -> Gaps:
        expected = self.request.expected.get(position)
        remembered = expected.missing if expected else ()
        if remembered not in self._gaps:
            self._gaps[remembered] = Gaps(self.request.missing, remembered)
        return self._gaps[remembered]

    def typed(self, raws: Mapping[int, Raw]) -> Iterator[Typed]:
        """``raws`` are some of the request's columns, by position."""
        columns = {position: self._prepared(position, raw) for position, raw in raws.items()}
        if self.facts.proven is None:
            self.facts.proven = numbers.proven_decimal(
                numbers.spelt_numbers(column)
                for position, column in columns.items()
                if isinstance(column, Column) and self._may_show_decimal(position, column)
            )
        for position, column in columns.items():
            typed = self._read(position, column) if isinstance(column, Column) else column
            yield self._remembering(position, typed[0]), typed[1]

    def report(self) -> None:
        """Tell what has been done, in a note for each kind of thing."""
        self.facts.report({code for gaps in self._gaps.values() for code in gaps.codes})

    def _may_show_decimal(self, position: int, column: Column) -> bool:
        """Spares a column of ids or sentences the search for its gaps."""
        wanted = self.request.wanted(position)
        has_digits = any(re.match(r"\W*\d", text) for text in column.texts[:20])
        return has_digits and (wanted is None or wanted.kind == "numeric")

    def _prepared(self, position: int, raw: Raw) -> Column | Typed:
        """A column that has a type, or only true numbers, is done here. Any other is to be read."""
        if raw.found is not None:
            return self._converted(position, raw.found, raw.values)
        wanted, is_class = self.request.wanted(position), position == self.request.class_position
        takes_numbers = not is_class and (wanted is None or wanted.kind == "numeric")
        if takes_numbers and (table := _true_numbers(raw.cells)) is not None:
            return self._converted(position, Attribute(raw.name), table[raw.values.astype(np.intp)])
        return Column(raw, self.gaps(position), self.facts, is_declared=self._is_declared)

    def _converted(self, position: int, found: Attribute, values: Floats) -> Typed:
        """A column that is already as it is wanted stays so. Any other is read from its texts."""
        wanted, gaps = self.request.wanted(position), self.gaps(position)
        kind = (wanted or found).kind
        if found.kind == "numeric":
            values = gaps.blanked(values)
            if position == self.request.class_position and not wanted and are_whole(values):
                kind = "nominal"
        if wanted and found.kind == "date" and position in self.request.stated:
            if kind == "date":
                return replace(found, date_format=wanted.date_format), values
            if kind == "numeric":
                return Attribute(found.name), values
        has_gap_labels = gaps.codes and not set(gaps.codes).isdisjoint(found.labels)
        if kind == found.kind and not has_gap_labels:
            return found, values
        texts, places = distinct_texts(values, found)
        column = Column(Raw(found.name, places, texts), gaps, self.facts, is_declared=True)
        return self._as(column, wanted or Attribute(found.name, kind), position)

    def _read(self, position: int, column: Column) -> Typed:
        if wanted := self.request.wanted(position):
            return self._as(column, wanted, position)
        if self.request.is_fixed and not self.request.expected:
            return labels.read_labels(column)  # Matching will give these their types.
        is_class = position == self.request.class_position
        return (guessing.guess_class if is_class else guessing.guess)(column)

    def _as(self, column: Column, wanted: Attribute, position: int) -> Typed:
        is_stated = position in self.request.stated
        if wanted.kind == "nominal":
            return labels.plain_labels(column, wanted.labels)
        if wanted.kind == "string":
            return labels.read_strings(column)
        if wanted.kind == "date":
            return read_dates(column, wanted, is_stated=is_stated)
        if (is_stated or wanted.unit in (TIME, SHORT_TIME)) and numbers.are_times(column.known):
            return numbers.read_times(column)
        return numbers.read_numbers(column, wanted.decimal)

    def _remembering(self, position: int, attribute: Attribute) -> Attribute:
        """A whole number says nothing of the decimal mark, so the table's is remembered with it."""
        facts, codes = self.facts, self.gaps(position).codes
        decimal = facts.decimal or facts.proven
        # A plain point is no convention that the next file is bound to share.
        is_usual = decimal == "point" and not facts.decimal and facts.separator != ";"
        if decimal and not is_usual and attribute.kind == "numeric" and not attribute.decimal:
            attribute = replace(attribute, decimal=facts.readings.get(attribute.name, decimal))
        return replace(attribute, missing=codes) if codes else attribute


def retyped(found: Attribute, values: Floats, wanted: Attribute, source: str | None) -> Typed:
    """One typed column in the kind of ``wanted``, and without its codes for a missing value."""
    typing = Typing(Request([0], expected={0: wanted}, is_fixed=True), source)
    (typed,) = typing.typed({0: Raw.typed(found, values)})
    typing.report()
    return typed


def _true_numbers(cells: Sequence[Any]) -> Floats | None:
    """The cells as doubles, with one more for none, if all are empty or numbers that fit one."""
    limits = {float: np.inf, int: 2**53}
    if not all(
        cell == "" or (type(cell) in limits and abs(cell) < limits[type(cell)]) for cell in cells
    ):
        return None
    return np.array([np.nan if cell == "" else cell for cell in (*cells, "")], np.float64) + 0.0
