"""Reading ARFF and CSV files. The format is known by a file's content."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from wekarank.data.arff_header import has_declarations, looks_like_arff
from wekarank.data.arff_table import ArffTable
from wekarank.data.bundled import locate
from wekarank.data.columns import ColumnFinder
from wekarank.data.csv_settings import CsvSettings
from wekarank.data.csv_table import CsvTable
from wekarank.data.dataset import Dataset
from wekarank.data.doubts import doubt_ids, doubt_last_as_class
from wekarank.data.formats import format_by_name, table_name
from wekarank.data.matching import find_attributes, match
from wekarank.data.retyping import declared_types
from wekarank.data.text_source import open_text
from wekarank.data.wording import shown
from wekarank.support.errors import InputError, counted, warn
from wekarank.support.files import PathLike

_HEAD_CHARACTERS = 2**16


def read(
    path: PathLike,
    *,
    class_attribute: str | int | None = "last",
    ignore: Iterable[str | int] | str = (),
    types: Mapping[str | int, str] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    missing: Iterable[str] | str | None = None,
    keep_index: bool = False,
) -> Dataset:
    """Read an ARFF or CSV file, which may be gzipped or a pipe, or the bundled set of that name.

    Whatever is left as None is guessed, and each guess is told in a `WekarankNote` warning.

    Parameters
    ----------
    class_attribute
        A name, a 1-based position in the file, ``first``, ``last`` or None. ``first`` and ``last``
        pass over ignored attributes.
    ignore
        Attributes to leave out: names, positions or ranges such as ``"1-3"``.
    types
        Types by column: ``numeric``, ``nominal``, ``string``, ``date`` or ``date:PATTERN``.
    encoding
        Any of Python's.
    separator, decimal
        CSV only. A character or its name; ``point`` or ``comma``.
    header_line
        CSV only. The 1-based line that has the names, or 0 if there is none.
    missing
        CSV only. The texts that mean a missing value, beside an empty cell.
    keep_index
        CSV only. Keep a first column that has no name.

    Examples
    --------
    >>> read("iris", ignore="1-2")
    <Dataset 'iris': 150 rows, 3 attributes, class 'class'>
    """
    file = locate(path)
    settings = CsvSettings.checked(separator, decimal, header_line, missing, keep_index)
    with _open_table(file, encoding, settings) as table:
        finder = ColumnFinder(table.names, str(file))
        ignored = set(finder.many(ignore))
        kept = [position for position in range(len(table.names)) if position not in ignored]
        if not kept:
            raise InputError("every attribute is ignored. Leave some in.", file)
        target = _class_position(class_attribute, table.names, kept, file)
        stated = declared_types(types, finder)
        data, _ = table.read(kept, stated=stated, expected={}, class_position=target, as_text=())
    data = data.with_class_index(None if target is None else kept.index(target))
    is_csv = isinstance(table, CsvTable)
    if class_attribute == "last" and target == kept[-1] and target not in stated:
        doubt_last_as_class(data, types_are_guessed=is_csv)
    if is_csv:
        doubt_ids(data)
    return data


def read_matching(path: PathLike, header: Dataset, **options: Any) -> Dataset:
    """A second file, recoded by name to have exactly ``header``'s attributes and class.

    See `wekarank.data.matching.match`. A CSV file's cells are read as the header's types say.
    ``options`` are those of `read`, without ``class_attribute`` and ``ignore``.
    """
    return read_matching_with_ids(path, header, (), **options)[0]


def read_matching_with_ids(
    path: PathLike,
    header: Dataset,
    ids: Iterable[str | int] | str,
    *,
    types: Mapping[str | int, str] | None = None,
    encoding: str | None = None,
    **options: Any,
) -> tuple[Dataset, dict[str, list[str]]]:
    """`read_matching`, and the columns ``ids`` by name, each as the text that the file has.

    A CSV file's first column is called ``index`` here if it has no name.
    """
    file = locate(path)
    settings = CsvSettings.checked(**options)
    features = [header.names[index] for index in header.feature_indices]
    with _open_table(file, encoding, settings, expected=features) as table:
        finder = ColumnFinder(table.names, str(file))
        as_text = finder.many(ids)
        found = _find_columns(table, header, file)
        expected = {
            at: entry for at, entry in zip(found, header.attributes, strict=True) if at is not None
        }
        # The header decides the types. Only the pattern of this file's dates is left to say.
        dates: dict[str | int, str] = {
            name: kind
            for name, kind in (types or {}).items()
            if name in table.names and kind.startswith("date:")
        }
        data, texts = table.read(
            list(expected),
            stated=declared_types(dates, finder),
            expected=expected,
            class_position=None,
            as_text=as_text,
        )
    renamed = tuple(
        replace(read, name=wanted.name)
        for read, wanted in zip(data.attributes, expected.values(), strict=True)
    )
    data = match(replace(data, attributes=renamed), header)
    return data, {table.names[at]: column for at, column in zip(as_text, texts, strict=True)}


@contextmanager
def _open_table(
    file: Path, encoding: str | None, settings: CsvSettings, expected: Collection[str] | None = None
) -> Iterator[ArffTable | CsvTable]:
    with open_text(file, encoding) as source:
        head = source.head(_HEAD_CHARACTERS)
        if not head.strip() and source.size <= 4 * _HEAD_CHARACTERS and not "".join(source).strip():
            raise source.error("this file is empty, so there are no rows.")
        source.rewind()
        named = format_by_name(file)
        if named == "arff" or looks_like_arff(head) or (not named and has_declarations(head)):
            if settings != CsvSettings():
                warn(f"{file}: this is ARFF, on which the settings for CSV have no effect.")
            yield ArffTable(source, table_name(file))
        elif expected is None:
            yield CsvTable(source, table_name(file), head, settings, ())
        else:
            # Spare columns do no harm in a second file, and the index may be wanted as an id.
            yield CsvTable(
                source, table_name(file), head, replace(settings, keep_index=True), expected
            )


def _class_position(
    wanted: str | int | None, names: Sequence[str], kept: list[int], file: Path
) -> int | None:
    keyword = wanted.lower() if isinstance(wanted, str) and wanted not in names else None
    if wanted is None or keyword == "none":
        return None
    # The default means the last one even where some attribute is named so, as in first,last,age.
    if wanted == "last" or keyword in ("first", "last"):
        return kept[0] if keyword == "first" else kept[-1]
    position = ColumnFinder(names, str(file)).one(wanted)
    if position not in kept:
        name = shown(names[position])
        raise InputError(f"{name} is both the class and ignored. Change -c or --ignore.", file)
    return position


def _find_columns(table: ArffTable | CsvTable, header: Dataset, file: Path) -> list[int | None]:
    """By name; or in order, where the file has no names and just the right number of columns."""
    features = header.feature_indices
    if table.has_header or {header.names[index] for index in features} <= set(table.names):
        return find_attributes(table.names, header, str(file))
    if len(table.names) not in (len(features), header.n_attributes):
        raise InputError(
            f"there is no row of names, and {counted(len(table.names), 'column')} cannot be "
            f"matched to {counted(header.n_attributes, 'attribute')}. Add a row of names.",
            file,
        )
    warn(
        f"{file}: there is no row of names, so the columns are taken in the training data's order."
    )
    order = features if len(table.names) == len(features) else range(header.n_attributes)
    positions = {index: position for position, index in enumerate(order)}
    return [positions.get(index) for index in range(header.n_attributes)]
