"""Opening a file of any format as a table, and choosing which of its columns to ask for."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias

from wekarank.data.bundled import locate
from wekarank.data.columns import ColumnFinder, Unchosen, class_option
from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import FORMATS, format_of
from wekarank.data.io.settings import Hints
from wekarank.data.io.table import FileTable, WholeTable
from wekarank.data.io.text_source import open_source
from wekarank.data.matching import feature_names, find_attributes, names_by_order
from wekarank.data.typing.request import Request
from wekarank.support.errors import InputError, argument, counted, note, shown
from wekarank.support.files import PathLike
from wekarank.support.frames import is_pandas

File: TypeAlias = PathLike | IO[Any]
Columns: TypeAlias = Iterable[str | int] | str


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or (hasattr(data, "read") and not is_pandas(data))


@contextmanager
def open_table(path: File, hints: Hints) -> Iterator[tuple[FileTable, str]]:
    if not is_file(path):
        raise InputError(
            f"path must be a file or a bundled set's name, not {type(path).__name__}. "
            "Dataset.from_frame and Dataset.from_arrays take data that is in memory."
        )
    file = locate(path) if isinstance(path, str | os.PathLike) else path
    with open_source(file, hints.encoding) as source:
        name = format_of(source)
        row = FORMATS[name]
        for key in ("separator", "header_line", "sheet"):
            if getattr(hints, key) is not None and key not in row.takes:
                note(f"{source.name}: {argument(key)} has no effect on {name.upper()}.")
                break
        table = row.read(source, hints)
        yield WholeTable(table, source.name) if isinstance(table, Dataset) else table, source.name


def column_names(path: Path, options: Mapping[str, Any]) -> Sequence[str]:
    """Ignored ones too. ``options`` are those of `read`. A pipe cannot be opened twice: none."""
    if not path.is_file():
        return ()
    formats = {key: options[key] for key in options.keys() - {"class_attribute", "ignore"}}
    with open_table(path, Hints.checked(**formats)) as (table, _):
        return table.names


@contextmanager
def open_matching(
    path: File, header: Dataset, ids: Columns, hints: Hints
) -> Iterator[tuple[FileTable, Request]]:
    """The table, and the request for those of its columns that ``header`` needs."""
    # Spare columns do no harm in a second file, and the index may be wanted as an id.
    hints = replace(hints, keep_index=True, names=feature_names(header))
    with open_table(path, hints) as (table, source):
        as_text = ColumnFinder(table.names, source).many(ids)
        request = hints.matching(header, table.names, _find_columns(table, header, source))
        yield table, replace(request, as_text=as_text)


def kept_positions(
    ignore: Columns, class_attribute: str | int | None, table: FileTable, source: str
) -> list[int]:
    """A column that the file itself leaves out stays if the user makes it the class."""
    ignored = set(ColumnFinder(table.names, source).many(ignore))
    ignored.update(
        at for at in table.ignored if class_attribute not in (table.names[at], at + 1, str(at + 1))
    )
    if not (kept := [at for at in range(len(table.names)) if at not in ignored]):
        raise InputError("every attribute is ignored. Leave some in.", source)
    return kept


def class_position(
    wanted: str | int | None, table: FileTable, kept: list[int], source: str
) -> int | None:
    names, declared = table.names, table.class_position
    keyword = wanted.lower() if isinstance(wanted, str) and wanted not in names else None
    if wanted is None or keyword == "none":
        return None
    if wanted == "last" and declared is not None and declared in kept[:-1]:
        if not isinstance(wanted, Unchosen):
            name = shown(names[declared])
            note(f"{source}: the file declares {name} the class ({class_option()}).")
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


def _find_columns(table: FileTable, header: Dataset, source: str | None) -> list[int | None]:
    """By name; or in order, where the file has no names and just the right number of columns."""
    if table.has_header or set(feature_names(header)) <= set(table.names):
        return find_attributes(table.names, header, source)
    if (names := names_by_order(len(table.names), header, source)) is None:
        raise InputError(
            f"there is no row of names, and {counted(len(table.names), 'column')} cannot be "
            f"matched to {counted(header.n_attributes, 'attribute')}. Add a row of names.",
            source,
        )
    return find_attributes(names, header, source)
