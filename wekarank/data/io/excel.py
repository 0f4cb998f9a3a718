"""Workbooks, through calamine. A sheet is then read as its CSV would be."""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

from wekarank.data.io import limits
from wekarank.data.io.csv.numbers import POINT, proven_decimal
from wekarank.data.io.csv.output import cell_text
from wekarank.data.io.csv.reader import CsvTable
from wekarank.data.io.csv.records import Dialect
from wekarank.data.io.settings import CsvSettings, Hints, setting
from wekarank.data.io.table import Table
from wekarank.data.io.text_source import Source, TextSource
from wekarank.support.errors import InputError, note, shown, some_of, warn
from wekarank.support.installing import require_extra

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>]*+(?<!/)>')


def recognises(source: Source) -> bool:
    return source.start.startswith((_ZIP, _OLD_OFFICE))


def read(source: Source, hints: Hints) -> Table:
    if not recognises(source):
        return CsvTable.open(source, hints)  # Many programs save plain text as .xls.
    content = source.content()
    if content.startswith(_ZIP):
        with _blaming(source):
            _check_archive(content, source)
    require_extra("python_calamine", "python-calamine", source.name)

    from python_calamine import SheetTypeEnum, load_workbook

    with _blaming(source), load_workbook(io.BytesIO(content)) as book:
        names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        for name in _sheets(names, hints.sheet, source):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if rows := sheet.to_python(skip_empty_area=False):
                break
        else:
            raise source.error("the sheet is empty, so there are no rows.")
    if hints.sheet is None and len(names) > 1:
        note(
            f"{source.name}: read the sheet {shown(name)}, of {some_of(names)} "
            f"({setting('sheet')})."
        )
    csv = replace(hints.csv, decimal=hints.csv.decimal or _typed_decimal(rows, source, hints.csv))
    text = "".join(",".join(_cell(value, csv.decimal) for value in row) + "\n" for row in rows)
    lines = TextSource(io.StringIO(text), source.name, len(text))
    return CsvTable(lines, source.stem, replace(hints, csv=csv), Dialect(","))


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


def _check_archive(content: bytes, source: Source) -> None:
    """calamine makes room for every cell up to the farthest, and aborts where it cannot."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
            raise source.error(
                "this is a zip archive, such as a saved model, and no workbook. "
                "If it holds a data file, unpack that."
            )
        if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
            limit = limits.MAX_UNPACKED_BYTES
            raise source.error(f"this unpacks to more than the limit of {limit:,} bytes.")
        for member in members:
            if not member.filename.startswith("xl/worksheets/"):
                continue
            columns, last_row = {b"A"}, 0
            for cell in _CELL.finditer(archive.read(member)):
                columns.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            last = max(columns, key=lambda letters: (len(letters), letters))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
            if width * last_row > limits.MAX_SHEET_CELLS:
                raise source.error(
                    f"a sheet reaches to {last.decode()}{last_row}, past the limit of "
                    f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )


def _sheets(names: list[str], wanted: str | int | None, source: Source) -> list[str]:
    """The sheets to try. A name wins over a position."""
    if wanted is None:
        return names
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    name = wanted if wanted in names else by_position.get(str(wanted))
    if name is None:
        raise source.error(f"there is no sheet {wanted!r}. The sheets are {some_of(names, 20)}.")
    return [str(name)]


def _typed_decimal(rows: list[list[Any]], source: Source, settings: CsvSettings) -> str:
    """The decimal mark of numbers that were typed as text. True numbers are then spelt with it."""
    texts = [
        settings.without_gaps(cell.strip() for cell in cells[1:] if isinstance(cell, str))
        for cells in zip(*rows, strict=True)
    ]
    if proven_decimal(texts) != "comma":
        grouped = (cell for cell in chain(*texts) if "," in cell and POINT.parse(cell))
        if example := next(grouped, None):
            warn(
                f"{source.name}: in numbers that are text, such as {shown(example)}, the comma is "
                f"taken to mark thousands. For decimals, use {setting('decimal', 'comma')}."
            )
        return "point"
    note(f"{source.name}: read numbers that are text with a decimal comma ({setting('decimal')}).")
    return "comma"


def _cell(value: Any, decimal: str | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # A long code keeps its digits, and gets no exponent.
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, float) and decimal == "comma":
        return f'"{cell_text(value).replace(".", ",")}"'
    return cell_text(value)
