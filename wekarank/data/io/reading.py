"""Reading a file of any format: by itself, matched to training data, or joined to other tables."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

from wekarank.data.bundled import locate
from wekarank.data.column_roles import Roles, meka_targets, note_lookalikes
from wekarank.data.columns import (
    CLASS_SETTINGS,
    DEFAULT_CLASS,
    ColumnFinder,
    Unchosen,
    class_option,
)
from wekarank.data.dataset import Dataset
from wekarank.data.io.formats import FORMATS, format_of
from wekarank.data.io.table import FileTable, Hints, Piece, WholeTable
from wekarank.data.io.text_source import open_source
from wekarank.data.matching import (
    Matcher,
    feature_names,
    find_attributes,
    join,
    match,
    names_by_order,
    note_extra_columns,
    renamed,
)
from wekarank.data.typing.request import Request, declared_types
from wekarank.support.errors import InputError, argument, counted, note, shown, some_of
from wekarank.support.files import PathLike
from wekarank.support.frames import as_pandas, is_frame, is_pandas

#: Only learning stops for a feature. Converting stops for a doubtful class; looking never does.
Purpose: TypeAlias = Literal["learn", "convert", "look"]

File: TypeAlias = PathLike | IO[Any]
Columns: TypeAlias = Iterable[str | int] | str


def read(
    path: File,
    *,
    class_attribute: str | int | None = DEFAULT_CLASS,
    ignore: Iterable[str | int] | str = (),
    types: Mapping[str | int, str] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    missing: Iterable[str] | str | None = None,
    keep_index: bool = False,
    sheet: str | int | None = None,
) -> Dataset:
    """Read ARFF, CSV, Excel, Parquet, XRFF, KEEL, C4.5 or LIBSVM, plain or gzipped.

    What is left as None is settled by the file, and told in a `WekarankNote` warning. Where the
    file does not settle it, reading stops, as it does for a feature that looks like an id.

    Parameters
    ----------
    path
        A file, a pipe, an open file, ``-`` for standard input, or a bundled set's name.
    class_attribute
        A name, a 1-based position in the file, ``first``, ``last`` or None. ``first`` and ``last``
        pass over ignored attributes. A class that the file declares wins over ``last``. By
        default it is ``last``, but reading stops if another column looks more like the class.
    ignore
        Attributes to leave out: names, positions or ranges such as ``"1-3"``.
    types
        Types by column: ``numeric``, ``nominal``, ``string``, ``date`` or ``date:PATTERN``.
    encoding
        Any of Python's.
    separator
        CSV only. A character or its name.
    decimal
        ``point`` or ``comma``, for numbers that are text.
    header_line
        CSV and Excel. The 1-based line that has the names, or 0 if there is none. Rows of units,
        notes or totals and repeated headers then count as rows.
    missing
        The texts or numbers that mean a missing value, beside an empty cell.
    keep_index
        CSV and Excel. Keep a first column that has no name, as ``index``.
    sheet
        Excel only. A name or a 1-based position; by default the first visible sheet with a table.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If the file is absent, faulty or ambiguous. Its ``path`` and ``line`` say where.

    Examples
    --------
    >>> read("iris", ignore="1-2")
    <Dataset 'iris': 150 rows, 3 attributes, class 'class'>
    """
    hints = Hints.checked(
        types, encoding, separator, decimal, header_line, missing, keep_index, sheet
    )
    return _read(path, hints, class_attribute, ignore)[0]


def _read(
    path: File,
    hints: Hints,
    class_attribute: str | int | None,
    ignore: Columns = (),
    ids: Columns | None = None,
    not_ids: Columns = (),
    purpose: Purpose = "learn",
    may_lack_ids: bool = False,
) -> tuple[Dataset, dict[str, list[str]], set[str]]:
    """The rows, their ids, and the names that were left out."""
    with _open_table(path, hints) as (table, source):
        names, finder = table.names, ColumnFinder(table.names, source)
        kept = _kept_positions(ignore, class_attribute, table, source)
        target = _class_position(class_attribute, table, kept, source)
        as_text = (finder.present if may_lack_ids else finder.many)(ids or ())
        spared = finder.present(not_ids)
        only_carried = set(as_text) - {target, *spared}
        kept = [at for at in kept if at not in only_carried]
        stated = declared_types(hints.types, finder)
        request = Request(
            kept, stated, {}, target, as_text, decimal=hints.decimal, missing=hints.missing
        )
        data, texts = table.read(request)
    data = data.with_class_index(None if target is None else kept.index(target))
    note_lookalikes(() if table.guesses_types else data.attributes, source)
    if target is not None:
        roles = Roles(
            data,
            guessed={names[at] for at in kept if table.guesses_types and at not in stated},
            spared={names[at] for at in spared},
            unnamed={names[at] for at in table.unnamed},
            ids=None if ids is None else texts,
        )
        targets = [name for name in meka_targets(data.relation, names) if name in data.names]
        if isinstance(class_attribute, Unchosen) and target != table.class_position:
            roles.check_last_as_class(targets, stops=purpose != "look")
        elif others := [name for name in targets if name != names[target]]:
            note(f"{source}: MEKA's other targets count as features: {some_of(others)}.")
        roles.check_features(stops=purpose == "learn")
    return data, texts, set(names) - set(data.names)


def as_dataset(
    data: Any,
    class_attribute: str = DEFAULT_CLASS,
    not_ids: Columns = (),
    purpose: Purpose = "learn",
) -> Dataset:
    """A Dataset, a frame, a path, an open file or a bundled set's name, as a Dataset."""
    if isinstance(data, Dataset):
        return data
    if is_file(data):
        return _read(data, Hints(), class_attribute, not_ids=not_ids, purpose=purpose)[0]
    return Dataset.from_frame(_frame(data), class_attribute=class_attribute)


def as_matching(data: Any, header: Dataset, *, new_classes: bool = False) -> Dataset:
    """`as_dataset` for test rows or new rows, which are matched to ``header`` by name."""
    if is_file(data):
        return read_matching(data, header, new_classes=new_classes)
    return match(without_guesses(data), header, new_classes=new_classes)


def cut_to(new: Any, header: Dataset, *, new_classes: bool = False) -> Any:
    """A frame's own columns of the header's names, or anything else as a matching Dataset."""
    if not is_frame(new):
        return as_matching(new, header, new_classes=new_classes)
    new = as_pandas(new)
    positions = find_attributes([str(name) for name in new.columns], header, None)
    return new.iloc[:, [position for position in positions if position is not None]]


def without_guesses(data: Any) -> Dataset:
    """A Dataset or a frame that is about to be matched, so that its class and types are moot."""
    if isinstance(data, Dataset):
        return data
    frame = _frame(data)

    from wekarank.data.frames import from_frame

    return Dataset(*from_frame(frame))


def _frame(data: Any) -> Any:
    if not is_frame(data):
        raise InputError(
            "data must be a Dataset, a frame, a file or a bundled set's name, not "
            f"{type(data).__name__}. Dataset.from_arrays makes one from arrays."
        )
    return as_pandas(data)


def read_joined(tables: Sequence[Any], **options: Any) -> Dataset:
    """Files, frames or Datasets as one table. See `wekarank.data.matching.join`.

    Later files are read with the types of the first table. ``options`` are those of `read`, a
    ``purpose``, and ``not_ids``: columns that have a use of their own, so may look like ids.
    """
    return read_joined_with_ids(tables, None, **options).data


def read_joined_with_ids(
    tables: Sequence[Any],
    ids: Columns | None,
    *,
    class_attribute: str | int | None = DEFAULT_CLASS,
    ignore: Columns = (),
    not_ids: Columns = (),
    purpose: Purpose = "learn",
    may_lack_ids: bool = False,
    **options: Any,
) -> Piece:
    """`read_joined`, and the files' columns ``ids`` as text, whether they are ignored or not.

    An id is no feature. It stays in the data only as the class, or as one of ``not_ids``.
    """
    hints, first = Hints.checked(**options), tables[0]
    if is_file(first):
        joined, texts, ignored = _read(
            first, hints, class_attribute, ignore, ids, not_ids, purpose, may_lack_ids
        )
    else:
        joined, texts, ignored = as_dataset(first), {}, set()
    for more in tables[1:]:
        if not is_file(more):
            joined = join([joined, without_guesses(more)])
            continue
        header = joined.with_class_index(None)
        with _open_matching(more, header, list(texts), hints) as (table, request):
            data, more_texts = table.read(replace(request, is_fixed=not is_file(first)))
        known = [at for at, name in enumerate(table.names) if name in ignored]
        note_extra_columns(table.names, [*request.positions, *known], data.source)
        joined = join([joined, renamed(data, header.names)], request.vouched)
        for column, rest in zip(texts.values(), more_texts.values(), strict=True):
            column += rest
    return Piece(joined, texts)


def read_matching(path: File, header: Dataset, **options: Any) -> Dataset:
    """Read a test file, or a file to rank, and recode it by name to the training data.

    Attributes and labels may come in any order, and extra columns are passed over. Cells are
    read as the header's were. An unknown label counts as missing, with a warning.

    Parameters
    ----------
    path
        As for `read`. The file may lack the class.
    header
        The training data, with or without its rows.
    **options
        Those of `read`, without ``class_attribute`` and ``ignore``; ``types`` cannot
        change a type, but gives a date's pattern, and has a column's values taken on trust. With
        ``new_classes=True``, classes that ``header`` lacks are kept, after its own.

    Returns
    -------
    Dataset
        With the attributes and the class of ``header``.

    Raises
    ------
    InputError
        If the file is faulty, lacks an attribute, or has a value of the wrong type or unit, or
        a column of mostly unknown labels.
    """
    (whole,) = read_matching_in_pieces(path, header, in_one=True, **options)
    return whole.data


def read_matching_in_pieces(
    path: File,
    header: Dataset,
    ids: Columns = (),
    *,
    in_one: bool = False,
    new_classes: bool = False,
    **options: Any,
) -> Iterator[Piece]:
    """`read_matching` in runs of rows, so that ARFF and CSV take little memory, or ``in_one``.

    The columns ``ids`` come as the text that the file has. A CSV file's first column is called
    ``index`` here if it has no name.

    Warnings come once, most of them at the end. Where the decimal mark or the order of a date
    shows only after runs that depend on it, reading stops and asks for the setting.
    """
    with _open_matching(path, header, ids, Hints.checked(**options)) as (table, request):
        matcher = Matcher(header, new_classes=new_classes, vouched=request.vouched)
        names = [attribute.name for attribute in request.expected.values()]
        # The last piece waits for the report, so that a small file gives a stop and no rows.
        held: list[Piece] = []
        for data, texts in [table.read(request)] if in_one else table.pieces(request):
            yield from held
            held = [Piece(matcher.match(renamed(data, names)), texts)]
    matcher.report(is_scored=in_one)
    yield from held


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or (hasattr(data, "read") and not is_pandas(data))


@contextmanager
def _open_table(path: File, hints: Hints) -> Iterator[tuple[FileTable, str]]:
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
    formats = {key: options[key] for key in options.keys() - CLASS_SETTINGS}
    with _open_table(path, Hints.checked(**formats)) as (table, _):
        return table.names


@contextmanager
def _open_matching(
    path: File, header: Dataset, ids: Columns, hints: Hints
) -> Iterator[tuple[FileTable, Request]]:
    """The table, and the request for those of its columns that ``header`` needs."""
    # Spare columns do no harm in a second file, and the index may be wanted as an id.
    hints = replace(hints, keep_index=True, names=feature_names(header))
    with _open_table(path, hints) as (table, source):
        as_text = ColumnFinder(table.names, source).many(ids)
        request = hints.matching(header, table.names, _find_columns(table, header, source))
        yield table, replace(request, as_text=as_text)


def _kept_positions(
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


def _class_position(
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
