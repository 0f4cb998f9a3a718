"""Opening a file of any format as a table, and choosing which of its columns to ask for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any, TypeAlias

from wekarank.data.bundled import locate
from wekarank.data.columns import ColumnFinder, class_option
from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import FORMATS, format_of
from wekarank.data.io.settings import CsvSettings, Hints
from wekarank.data.io.table import Table, WholeTable
from wekarank.data.io.text_source import open_source
from wekarank.data.matching import (
    empty_attributes,
    find_attributes,
)
from wekarank.data.typing.request import Request, restated_types
from wekarank.support.errors import InputError, argument, counted, note, shown
from wekarank.support.files import PathLike
from wekarank.support.frames import is_pandas

File: TypeAlias = PathLike | IO[Any]
Columns: TypeAlias = Iterable[str | int] | str
Types: TypeAlias = Mapping[str | int, str] | None


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or (hasattr(data, "read") and not is_pandas(data))


def hints_of(sheet: str | int | None = None, **csv: Any) -> Hints:
    return Hints(CsvSettings.checked(**csv), sheet)


@contextmanager
def open_table(path: File, encoding: str | None, hints: Hints) -> Iterator[tuple[Table, str]]:
    if not is_file(path):
        raise InputError(
            f"path must be a file or a bundled set's name, not {type(path).__name__}. "
            "Dataset.from_frame and Dataset.from_arrays take data that is in memory."
        )
    file = locate(path) if isinstance(path, str | os.PathLike) else path
    with open_source(file, encoding) as source:
        name = format_of(source)
        row = FORMATS[name]
        csv = hints.csv
        layout = {"separator": csv.separator, "header_line": csv.header_line, "sheet": hints.sheet}
        if idle := [
            key for key, value in layout.items() if value is not None and key not in row.takes
        ]:
            note(f"{source.name}: {argument(idle[0])} has no effect on {name.upper()}.")
        table = row.read(source, hints)
        yield WholeTable(table, source.name) if isinstance(table, Dataset) else table, source.name


@contextmanager
def open_matching(
    path: File, header: Dataset, ids: Columns, types: Types, encoding: str | None, hints: Hints
) -> Iterator[tuple[Table, Request]]:
    # Spare columns do no harm in a second file, and the index may be wanted as an id.
    features = [header.names[index] for index in header.feature_indices]
    hints = replace(hints, csv=replace(hints.csv, keep_index=True), names=features)
    with open_table(path, encoding, hints) as (table, source):
        yield table, hints.added_to(_matching_request(table, header, ids, types, source))


def _matching_request(
    table: Table, header: Dataset, ids: Columns, types: Types, source: str | None
) -> Request:
    """The table's columns that ``header`` needs."""
    finder = ColumnFinder(table.names, source)
    as_text = finder.many(ids)
    found = _find_columns(table, header, source)
    expected = {at: header.attributes[index] for index, at in enumerate(found) if at is not None}
    unknown = {at for index in empty_attributes(header) if (at := found[index]) is not None}
    stated = restated_types(types, expected, table.names)
    return Request(list(expected), stated, expected, None, as_text, unknown, is_fixed=True)


def under_expected_names(data: Dataset, request: Request) -> Dataset:
    names = tuple(request.expected[position].name for position in request.positions)
    if names == data.names:
        return data
    pairs = zip(data.attributes, names, strict=True)
    return replace(data, attributes=tuple(replace(found, name=name) for found, name in pairs))


def class_position(
    wanted: str | int | None, table: Table, kept: list[int], source: str
) -> int | None:
    names, declared = table.names, table.class_position
    keyword = wanted.lower() if isinstance(wanted, str) and wanted not in names else None
    if wanted is None or keyword == "none":
        return None
    if wanted == "last" and declared is not None and declared in kept[:-1]:
        note(f"{source}: the file declares {shown(names[declared])} the class ({class_option()}).")
        return declared
    # The default means the last one even where some attribute is named so, as in first,last,age.
    if wanted == "last" or keyword in ("first", "last"):
        return kept[0] if keyword == "first" else kept[-1]
    position = ColumnFinder(names, source).one(wanted)
    if position not in kept:
        raise InputError(
            f"{shown(names[position])} is both the class and ignored. "
            f"Change {class_option()} or {argument('ignore')}.",
            source,
        )
    return position


def _find_columns(table: Table, header: Dataset, source: str | None) -> list[int | None]:
    """By name; or in order, where the file has no names and just the right number of columns."""
    features = header.feature_indices
    if table.has_header or {header.names[index] for index in features} <= set(table.names):
        return find_attributes(table.names, header, source)
    if len(table.names) not in (len(features), header.n_attributes):
        raise InputError(
            f"there is no row of names, and {counted(len(table.names), 'column')} cannot be "
            f"matched to {counted(header.n_attributes, 'attribute')}. Add a row of names.",
            source,
        )
    note(f"{source}: there is no row of names, so columns are taken in the training data's order.")
    order = features if len(table.names) == len(features) else range(header.n_attributes)
    positions = {index: position for position, index in enumerate(order)}
    return [positions.get(index) for index in range(header.n_attributes)]
