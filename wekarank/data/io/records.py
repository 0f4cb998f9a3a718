"""Rows that arrive as dicts, matched to a header."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from wekarank.data.dataset import Dataset
from wekarank.data.io.table import Hints
from wekarank.data.matching import HELD_AS_FRACTIONS, feature_names, find_attributes, match
from wekarank.data.matrices import sealed
from wekarank.data.numerals import plain_number
from wekarank.data.typing.column import Gaps, Raw
from wekarank.data.typing.step import Typing
from wekarank.support.errors import InputError, shown


class RecordMatcher:
    """Turns dicts into rows of ``header``.

    A column of plain numbers or known labels needs no typing step, and takes microseconds.
    """

    def __init__(self, header: Dataset, hints: Hints | None = None) -> None:
        self.request = (hints or Hints()).matching(header, header.names, range(header.n_attributes))
        self._header, expected = header, self.request.expected
        self._features = set(feature_names(header))
        remembered = (code for each in header.attributes for code in each.missing)
        self._gaps = Gaps(self.request.missing, remembered)
        numeric = [
            at
            for at, each in expected.items()
            if each.kind == "numeric" and each.unit not in HELD_AS_FRACTIONS
        ]
        self._numeric = np.array(numeric, np.intp)
        self._numeric_names = [header.names[at] for at in numeric]
        self._others = sorted(expected.keys() - numeric)
        self._codes: dict[int, dict[Any, float]] = {
            at: {None: math.nan} | {label: code for code, label in enumerate(each.labels)}
            for at, each in expected.items()
            if each.kind == "nominal"
        }

    def match(self, records: Any, *, new_classes: bool = False) -> Dataset:
        """One dict, or a list of them. Extra keys are passed over, and the class may be absent."""
        records = [records] if isinstance(records, Mapping) else records
        data = self.typed(records, Typing(self.request, None))
        return match(data, self._header, new_classes=new_classes)

    def typed(self, records: Iterable[Any], typing: Typing) -> Dataset:
        """The rows, with the header's own attributes if they need no matching."""
        header, rows = self._header, list(map(self._named, records))
        values = np.empty((len(rows), header.n_attributes))
        raws = {}
        for at in self._fill_numbers(rows, values, typing) + self._others:
            cells = [row.get(header.names[at]) for row in rows]
            try:
                values[:, at] = list(map(self._codes[at].__getitem__, cells))
            except (KeyError, TypeError):
                raws[at] = Raw.of(header.names[at], [self._cell(at, cell) for cell in cells])
        attributes = header.attributes
        if raws:
            found = list(attributes)
            for at, typed in zip(raws, typing.typed(raws), strict=True):
                found[at], values[:, at] = typed
            attributes = tuple(found)
            typing.report()
        return header._derived(
            values=sealed(values), attributes=attributes, weights=None, source=None
        )

    def _named(self, record: Any) -> Mapping[str, Any]:
        if not isinstance(record, Mapping):
            raise InputError(
                f"a row must be a dict of values by name, not {type(record).__name__}."
            )
        target = self._header.class_index
        has_class = target is None or self._header.names[target] in record
        # One key more than the features could be the class under a retyped name.
        if record.keys() >= self._features and (has_class or len(record) == len(self._features)):
            return record
        cells = list(record.values())
        positions = find_attributes([str(key) for key in record], self._header, None)
        pairs = zip(self._header.names, positions, strict=True)
        return {name: cells[position] for name, position in pairs if position is not None}

    def _fill_numbers(
        self, rows: Sequence[Mapping[str, Any]], values: Any, typing: Typing
    ) -> list[int]:
        """Gives the numeric columns that hold more than plain numbers."""
        names = self._numeric_names
        numbers = np.empty((len(rows), len(names)))
        for at, row in enumerate(rows):
            cells: list[Any] = list(map(row.get, names))
            try:
                numbers[at] = array("d", cells)
            except (TypeError, ValueError, OverflowError):
                numbers[at] = [
                    _plain(cell, name, typing) for cell, name in zip(cells, names, strict=True)
                ]
        values[:, self._numeric] = numbers
        is_odd = np.isinf(numbers)
        if self._gaps.numbers:
            is_odd |= np.isin(numbers, self._gaps.numbers)
        return list(self._numeric[is_odd.any(axis=0)].tolist()) if is_odd.any() else []

    def _cell(self, index: int, cell: Any) -> Any:
        """The value as the typing step takes it."""
        if isinstance(cell, np.datetime64 | np.timedelta64):
            cell = cell.astype(f"{cell.dtype.kind}8[us]")
        cell = cell.item() if isinstance(cell, np.generic) else cell
        if isinstance(cell, list | tuple | set | Mapping | np.ndarray):
            wanted = self._header.attributes[index]
            raise InputError(
                f"{shown(wanted.name)} must be {wanted.kind}, but here it is a "
                f"{type(cell).__name__}. Correct the value."
            )
        if cell is None or type(cell).__name__ == "NAType" or cell != cell:
            return ""
        if isinstance(cell, str | bool):
            return str(cell).strip()
        if isinstance(cell, int) and abs(cell) >= 2**1024:
            return math.inf
        return float(cell) if isinstance(cell, Decimal) and index not in self._codes else cell


def _plain(cell: Any, name: str, typing: Typing) -> float:
    """The number, or infinity for a cell that needs the typing step."""
    if type(cell) is str:
        facts = typing.facts
        takes_points = (facts.decimal or facts.readings.get(name)) == "point"
        number = plain_number(cell) if takes_points or "." not in cell else None
        return math.inf if number is None else number
    with suppress(OverflowError):
        if cell is None or type(cell) in (int, float):
            return math.nan if cell is None else float(cell)
    return math.inf
