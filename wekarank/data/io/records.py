"""Rows that arrive as dicts, matched to a header."""

import datetime
import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.columns import ColumnFinder, type_option
from wekarank.data.dataset import Dataset
from wekarank.data.io.csv.column import FileFacts, TextColumn
from wekarank.data.io.csv.dates import swaps_day_and_month
from wekarank.data.io.csv.types import read_declared
from wekarank.data.io.settings import CsvSettings
from wekarank.data.matching import empty_attributes, find_attributes, match
from wekarank.data.matrices import sealed
from wekarank.data.numerals import label_text, plain_number
from wekarank.data.retyping import declared_types
from wekarank.support.errors import InputError, note, shown

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


class RecordMatcher:
    """Turns dicts into rows of ``header``, by the rules of `wekarank.data.matching.match`.

    Text is read as a CSV cell would be. ``options`` are those of `wekarank.read`.
    """

    def __init__(
        self,
        header: Dataset,
        *,
        types: Mapping[str | int, str] | None = None,
        decimal: str | None = None,
        missing: Iterable[str] | str | None = None,
        **_for_files: Any,
    ) -> None:
        self.settings = CsvSettings.checked(decimal=decimal, missing=missing)
        self._header, self._gaps = header, self.settings.missing_numbers
        self._empty = empty_attributes(header)
        self._features = {header.names[index] for index in header.feature_indices}
        known: dict[str | int, str] = {
            name: kind for name, kind in (types or {}).items() if name in header.names
        }
        stated = declared_types(known, ColumnFinder(header.names, None))
        self._patterns = {index: each for index, each in stated.items() if each.kind == "date"}
        kinds = list(enumerate(attribute.kind for attribute in header.attributes))
        numeric = [index for index, kind in kinds if kind == "numeric"]
        self._numeric = np.array(numeric, dtype=np.intp)
        self.numeric_names = [header.names[index] for index in numeric]
        self._others = [index for index, kind in kinds if kind != "numeric"]
        self._codes = {
            index: {label: code for code, label in enumerate(header.attributes[index].labels)}
            for index, kind in kinds
            if kind == "nominal"
        }

    def match(self, records: Any, *, new_classes: bool = False) -> Dataset:
        """One dict, or a list of them. Extra keys are passed over, and the class may be absent."""
        header = self._header
        rows = [
            self._named(record)
            for record in ([records] if isinstance(records, Mapping) else records)
        ]
        values = np.empty((len(rows), header.n_attributes))
        for number, row in enumerate(rows):
            values[number, self._numeric] = self._numbers(row)
        changed = {}
        for index in self._others:
            wanted = header.attributes[index]
            read = self._labels if wanted.has_labels else self._dates
            found, values[:, index] = read(index, [row.get(wanted.name) for row in rows])
            if found is not wanted:
                changed[index] = found
        data = header._derived(values=sealed(values), weights=None, source=None)
        if not changed:
            return data
        attributes = tuple(changed.get(at, each) for at, each in enumerate(header.attributes))
        return match(data._derived(attributes=attributes), header, new_classes=new_classes)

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

    def _numbers(self, row: Mapping[str, Any]) -> Any:
        cells = list(map(row.get, self.numeric_names))
        try:
            numbers = np.frombuffer(array("d", cells))  # type: ignore[type-var]
        except (TypeError, ValueError, OverflowError):
            numbers = np.array(list(map(self._number, self._numeric.tolist(), cells)))
        if np.isinf(numbers).any():
            name = shown(self.numeric_names[int(np.isinf(numbers).argmax())])
            raise InputError(f"the value of {name} is not finite. Give a number, or none.")
        return np.where(np.isin(numbers, self._gaps), np.nan, numbers) if self._gaps else numbers

    def _number(self, index: int, cell: Any) -> float:
        if isinstance(cell, str):
            is_plain = self.settings.decimal != "comma" and not self.settings.is_missing(
                cell.strip()
            )
            if is_plain and (number := plain_number(cell)) is not None:
                return number
            if index in self._empty and not self.settings.is_missing_number(cell.strip()):
                note(
                    f"{shown(self._header.names[index])} was empty in training, so it is not used."
                )
                return math.nan
            return self._from_text(index, cell)[1]
        if _is_missing(cell):
            return math.nan
        if isinstance(cell, Number | np.bool_) and not isinstance(cell, complex | np.timedelta64):
            return float(cell) if abs(cell) < 2**1024 else math.inf  # type: ignore[arg-type]
        raise self._misfit(index, cell)

    def _from_text(self, index: int, cell: str) -> tuple[Attribute, float]:
        wanted = self._header.attributes[index]
        column = TextColumn.of(wanted.name, [cell], FileFacts(None, ",", self.settings))
        stated = self._patterns.get(index) if wanted.kind == "date" else None
        found, values = read_declared(column, stated or wanted, is_stated=stated is not None)
        if wanted.kind == "numeric":
            column.facts.report()
        # By itself, one date cannot show that the others too have the day and the month swapped.
        own, other = wanted.date_format or "", found.date_format or ""
        if stated is None and swaps_day_and_month(own, other):
            raise InputError(
                f"{shown(wanted.name)} has dates in the pattern {own}, but {shown(cell)} is not "
                f"one. Correct it, or use {type_option(wanted.name, f'date:{other}')}."
            )
        return found, float(values[0])

    def _labels(self, index: int, cells: Sequence[Any]) -> tuple[Attribute, list[float]]:
        wanted, codes = self._header.attributes[index], self._codes.get(index, {})
        new: dict[str, int] = {}
        values: list[float] = []
        for cell in cells:
            if isinstance(cell, list | tuple | set | Mapping | np.ndarray):
                raise self._misfit(index, cell)
            text = None if _is_missing(cell) else label_text(cell)
            if text in codes:
                values.append(codes[text])
            elif text is None or self.settings.is_missing(text.strip()):
                values.append(math.nan)
            else:
                values.append(new.setdefault(text, len(codes) + len(new)))
        return replace(wanted, labels=(*codes, *new)) if new else wanted, values

    def _dates(self, index: int, cells: Sequence[Any]) -> tuple[Attribute, list[float]]:
        wanted = self._header.attributes[index]
        zone, values = wanted.zone, []
        for cell in cells:
            moment = (
                cell.astype("datetime64[us]").item() if isinstance(cell, np.datetime64) else cell
            )
            if _is_missing(moment):
                value = math.nan
            elif isinstance(moment, str):
                found, value = self._from_text(index, moment)
                zone = zone if math.isnan(value) else found.zone
            elif isinstance(moment, datetime.date):
                if not isinstance(moment, datetime.datetime):
                    moment = datetime.datetime.combine(moment, datetime.time())
                zone = None if moment.tzinfo is None else str(moment.tzinfo)
                moment = moment.replace(tzinfo=moment.tzinfo or datetime.UTC)
                value = float((moment - _EPOCH) // datetime.timedelta(milliseconds=1))
            else:
                raise self._misfit(index, cell)
            values.append(value)
        return wanted if zone == wanted.zone else replace(wanted, zone=zone), values

    def _misfit(self, index: int, cell: Any) -> InputError:
        wanted = self._header.attributes[index]
        return InputError(
            f"{shown(wanted.name)} must be {wanted.kind}, but here it is a {type(cell).__name__}. "
            "Correct the value."
        )


def _is_missing(cell: Any) -> bool:
    return (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (isinstance(cell, float | np.floating) and math.isnan(cell))
    )
