"""Workbooks, through calamine. A sheet is then a grid, as a CSV file is."""

import datetime
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from wekarank.data.columns import setting
from wekarank.data.io.csv.reader import CsvTable
from wekarank.data.io.grid.rows import Record
from wekarank.data.io.grid.table import Sheet
from wekarank.data.io.table import FileTable, Hints
from wekarank.data.io.text_source import Source
from wekarank.data.io.workbook_archive import Findings, Merge, WorkbookArchive
from wekarank.support.errors import InputError, note, shown, some_of
from wekarank.support.installing import require_extra

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

#: The rows that hold anything, each with its number from 1. All start in column A and are as long.
Rows = list[Record]

_DAY_ZERO = datetime.datetime(1899, 12, 31)
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
#: The record that opens a sheet of Excel 2 to 4, or a later one outside its container.
_BARE_SHEET = re.compile(rb"\t(\x00\x04|[\x02\x04\x08][\x06\x08\x10])\x00")


def recognises(source: Source) -> bool:
    return source.start.startswith((_ZIP, _OLD_OFFICE)) or bool(_BARE_SHEET.match(source.start))


def read(source: Source, hints: Hints) -> FileTable:
    if not recognises(source):
        return CsvTable(source, hints)  # Many programs save plain text as .xls.
    if _BARE_SHEET.match(source.start):
        raise source.error(
            "this is one of Excel's oldest formats, which cannot be read. "
            "Open it in a spreadsheet program, and save it as .xlsx or CSV."
        )
    content = source.content()
    with _blaming(source):
        archive = WorkbookArchive(content, source) if content.startswith(_ZIP) else None
    require_extra("python_calamine", "python-calamine", source.name)

    from python_calamine import load_workbook

    with _blaming(source), load_workbook(io.BytesIO(content)) as book:
        rows = _chosen(book, hints.sheet, partial(_rows, book, archive, source), source)
    return Sheet(rows, source.name, source.stem, hints)


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # A damaged file can make calamine panic, which is no Exception.
    except BaseException as error:
        raise source.error(
            "this is not a whole Excel or OpenDocument workbook, or it has a password. "
            "Save the sheet again, or as CSV."
        ) from error


def _chosen(
    book: "CalamineWorkbook",
    wanted: str | int | None,
    rows_of: Callable[[str], Rows],
    source: Source,
) -> Rows:
    """The sheet asked for, where a name wins over a position, or the first visible with rows."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        by_position = {str(position): name for position, name in enumerate(names, 1)}
        name = str(wanted) if wanted in names else by_position.get(str(wanted))
        if name is None:
            raise source.error(
                f"there is no sheet {wanted!r}. The sheets are {some_of(names, 20)}."
            )
        visible = names = [name]
    filled = ((each, held) for each in visible if (held := rows_of(each)))
    name, rows = next(filled, ("", []))
    if not rows:
        if hidden := [each for each in names if each not in visible]:
            raise source.error(
                f"no visible sheet has cells. To read a hidden one, of {some_of(hidden)}, "
                f"use {setting('sheet', hidden[0])}."
            )
        raise source.error("the sheet is empty, so there are no rows.")
    if not _is_table(rows) and (table := next((s for s in filled if _is_table(s[1])), None)):
        if len(rows) > 1:
            raise source.error(
                f"the sheet {shown(name)} looks like a cover or notes, and {shown(table[0])} like "
                f"a table. Choose with {setting('sheet', table[0])} or {setting('sheet', name)}."
            )
        name, rows = table
    if len(visible) > 1:
        note(
            f"{source.name}: read the sheet {shown(name)}, of {some_of(visible)} "
            f"({setting('sheet')})."
        )
    return rows


def _is_table(rows: Rows) -> bool:
    """Whether lines of text, and entries such as ``Author:`` with a value, are the fewer rows."""
    top = [_filled(cells) for _, cells in rows[:1000]]
    n_lines = sum(
        isinstance(first, str) and len(rest) <= first.rstrip().endswith(":") for first, *rest in top
    )
    return len(top) > 1 and 2 * n_lines <= len(top)


def _rows(
    book: "CalamineWorkbook", archive: WorkbookArchive | None, source: Source, name: str
) -> Rows:
    found = archive.inspect(name) if archive else Findings()
    if found.uncomputed:
        other = f" Another sheet can be chosen with {setting('sheet')}."
        raise source.error(
            f"the formula in {found.uncomputed} of the sheet {shown(name)} has no stored result, "
            "as when a script wrote it. Open the workbook in a spreadsheet program, recalculate "
            "all formulas (in LibreOffice, with Ctrl+Shift+F9) "
            f"and save it.{other if len(book.sheet_names) > 1 else ''}"
        )
    sheet = book.get_sheet_by_name(name, load_merged_cells=found.merges is None)
    if sheet.start is None:
        return []
    margin = [""] * sheet.start[1]
    rows = {
        index: margin + cells
        for index, cells in enumerate(sheet.iter_rows())
        if cells.count("") < len(cells) and any(map(_holds, cells))
    }
    meant: dict[Any, Any] = {True: "TRUE", False: "FALSE"}
    meant.update(found.durations)
    for cells in rows.values():
        if found.durations or bool in map(type, cells):
            cells[:] = [meant.get(c, c) if isinstance(c, str | bool) else c for c in cells]
    _lengthen_times(list(rows.values()))
    if merges := sheet.merged_cell_ranges if found.merges is None else found.merges:
        _fill_down(rows, merges)
    columns = reversed(range(len(margin) + sheet.width))
    last = next((at for at in columns if any(_holds(row[at]) for row in rows.values())), 0)
    for cells in rows.values():
        del cells[last + 1 :]
    return [Record(index + 1, cells) for index, cells in rows.items()]


def _lengthen_times(rows: list[list[Any]]) -> None:
    """Among times, calamine gives one of 24 hours or more as a date early in 1900."""
    for at, cells in enumerate(zip(*rows, strict=True)):
        if datetime.time in map(type, cells):
            for row, cell in zip(rows, cells, strict=True):
                if isinstance(cell, datetime.date) and cell.year == 1900:
                    row[at] = datetime.datetime.fromisoformat(cell.isoformat()) - _DAY_ZERO


def _holds(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _filled(cells: list[Any]) -> list[Any]:
    return list(filter(_holds, cells))


def _fill_down(rows: dict[int, list[Any]], merges: list[Merge]) -> None:
    """Give a merged cell's value to each row that it spans, in its first column.

    Titles and names stay as they are, but a name beside a group's heading moves down to the others.
    """
    top_rows = {index: _filled(cells) for index, cells in islice(rows.items(), 1000)}
    most = max(map(len, top_rows.values()), default=0)
    head = next((index for index, cells in top_rows.items() if 2 * len(cells) > most), -1)
    has_names = all(isinstance(cell, str) for cell in top_rows.get(head, ()))
    has_groups = any(top == head and left < right for (top, left), (_, right) in merges)
    for (top, left), (bottom, _) in merges:
        is_name = top == head and has_names
        if bottom < head or (is_name and not has_groups):
            continue
        for value in _filled(rows.get(top, [])[left : left + 1]):
            for index in filter(rows.__contains__, range(top + 1, bottom + 1)):
                rows[index][left], rows[top][left] = value, "" if is_name else value
