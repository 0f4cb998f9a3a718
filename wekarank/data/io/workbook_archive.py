"""What calamine does not tell of a zipped workbook, or tells too late.

It makes room for every cell up to the farthest, and aborts where it cannot. It gives a formula
without a result as an empty cell. Of ODS it gives no merged cells, and long durations as text.
"""

import io
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from html import unescape

from wekarank.data.io import limits
from wekarank.data.io.text_source import Source
from wekarank.support.errors import shown

#: The first and the last cell, each as its row and column from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]
#: A run of like rows with values: the number of the last, how far they reach, and how many.
_Run = tuple[int, int, int]

_CELL = re.compile(rb'<(?:\w+:)?c\s(?:[^>]*?\s)??r="([A-Z]{1,3})(\d{1,9})"[^>]*+(?<!/)>(?!</)')
_FORMULA = re.compile(
    rb"<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*+</[^>]*+>)\s*+"
    rb"(?:<(?:\w+:)?(?:v\b[^>]*+>\s*+([^<]*+)|(is)>))?"
)
_ODS_ROWS = re.compile(rb'[^>]*?number-rows-repeated="(\d+)"')
_ODS_COLUMNS = re.compile(rb'mns-repeated="(\d+)"')
_ODS_SPAN = re.compile(rb'number-(rows|columns)-spanned="(?!1")(\d+)"')
_ODS_FORMULA = re.compile(rb'table:formula="[^"]*+"[^>]*+(?:(?<=/)>|>\s*</)')
_ODS_DURATION = re.compile(
    rb'time-value="((-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)"'
)
#: A record's kind and its length, each in bytes of seven bits.
_XLSB_HEAD = re.compile(rb"([\x80-\xff]?[\x00-\x7f])([\x80-\xff]{0,3}[\x00-\x7f])")


@dataclass
class Findings:
    """Of one sheet. ``merges`` is None where calamine is to be asked for them."""

    merges: list[Merge] | None = None
    uncomputed: str | None = None
    durations: dict[str, timedelta] = field(default_factory=dict)


class WorkbookArchive:
    """Refuses a sheet that is too large before calamine loads it."""

    def __init__(self, content: bytes, source: Source) -> None:
        import zipfile

        self._source = source
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        members = self._zip.infolist()
        self._members = {"/" + each.filename.replace("\\", "/").lower(): each for each in members}
        if not any(
            name.endswith((".rels", "/content.xml", "/workbook.xml")) for name in self._members
        ):
            raise source.error(
                "this is a zip archive, such as a saved model, and no workbook. "
                "If it holds a data file, unpack that."
            )
        if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
            limit = limits.MAX_UNPACKED_BYTES
            raise source.error(f"this unpacks to more than the limit of {limit:,} bytes.")
        # Opening an ODS file loads all its sheets.
        self._ods: dict[str, Findings] = {}
        for xml in self._part("content.xml").split(b"<table:table ")[1:]:
            name = _attributes(xml[: xml.index(b"<")]).get("name", "")
            self._ods[name], runs = _ods_sheet(xml)
            self._check_size(runs, f"the sheet {shown(name)}")
        for name in self._members:
            if re.search(r"/worksheets/[^/]+\.bin$", name):
                self._check_size(_xlsb_runs(self._part(name)), "a sheet")

    def inspect(self, name: str) -> Findings:
        if self._ods:
            return self._ods.get(name, Findings([]))
        path = self._target("_rels/.rels", "Type", "officeDocument") or "workbook.xml"
        if path.endswith(".bin"):
            return Findings()
        book, links = self._part(path), f"_rels/{path.rpartition('/')[2]}.rels"
        ids = {sheet.get("name"): sheet.get("id", "") for sheet in _tags(book, b"sheet")}
        xml = self._part(self._target(links, "Id", ids.get(name, "")))
        last_cells = {cell[2]: cell[1] for cell in _CELL.finditer(xml)}
        widths = {letters: _column_number(letters) for letters in set(last_cells.values())}
        runs = [(int(row), widths[letters], 1) for row, letters in last_cells.items()]
        self._check_size(runs, f"the sheet {shown(name)}")
        is_stale = any(tag.get("fullCalcOnLoad") in ("1", "true") for tag in _tags(book, b"calcPr"))
        return Findings(None if b"mergeCell" in xml else [], _uncomputed(xml, is_stale))

    def _part(self, path: str) -> bytes:
        """By the end of its path, since exporters differ in the folders and in how they link."""
        end = "/" + path.lower().lstrip("./")
        found = min((name for name in self._members if name.endswith(end)), key=len, default=None)
        return self._zip.read(self._members[found]) if path and found else b""

    def _target(self, links: str, key: str, value: str) -> str:
        for link in _tags(self._part(links), b"Relationship"):
            if link.get(key, "").rpartition("/")[2] == value:
                return link["Target"]
        return ""

    def _check_size(self, runs: Iterable[_Run], sheet: str) -> None:
        height = width = used = 0
        for row, reach, count in runs:
            height, width, used = max(height, row), max(width, reach), used + reach * count
        is_hollow = 10 * used < height * width
        limit = limits.MAX_HOLLOW_SHEET_CELLS if is_hollow else limits.MAX_SHEET_CELLS
        if height * width > limit:
            way_out = (
                " for a nearly empty sheet. Delete the rows below the table and the columns beside "
                "it, where a stray cell may hold only a space."
                if is_hollow
                else ". Save it as CSV."
            )
            raise self._source.error(
                f"{sheet} reaches to {_address(height, width)}, past the limit of "
                f"{limit:,} cells{way_out}"
            )


def _tags(xml: bytes, name: bytes) -> list[dict[str, str]]:
    return [_attributes(tag) for tag in re.findall(rb"<(?:\w+:)?%b\s[^<]*" % name, xml)]


def _attributes(tag: bytes) -> dict[str, str]:
    pairs = re.findall(r"""([\w-]+)\s*=\s*(["'])(.*?)\2""", tag.decode(errors="replace"))
    return {name: unescape(value) for name, _, value in pairs}


def _column_number(letters: bytes) -> int:
    return 26 * _column_number(letters[:-1]) + letters[-1] - 64 if letters else 0


def _address(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row}"


def _uncomputed(xml: bytes, is_stale: bool) -> str | None:
    """The first formula without a result. Empty text is a result.

    XlsxWriter stores 0 for every formula, and marks the workbook as stale.
    """
    if b"</f>" not in xml and b":f>" not in xml:
        return None
    first, are_zeros = None, is_stale
    for formula in _FORMULA.finditer(xml, 0, xml.rfind(b"sheetData>")):
        first = first or formula
        are_zeros = are_zeros and formula[1] == b"0"
        if formula[1] or formula[2]:
            continue
        if formula[1] is None or _cell_of(formula).get("t") != "str":
            return _cell_of(formula).get("r", "a cell")
    return _cell_of(first).get("r", "a cell") if first and are_zeros else None


def _cell_of(formula: re.Match[bytes]) -> dict[str, str]:
    xml, start = formula.string, formula.start()
    return _attributes(xml[xml.rfind(b"<", 0, start) : start])


def _ods_sheet(xml: bytes) -> tuple[Findings, list[_Run]]:
    merges: list[Merge] = []
    found, runs, top = Findings(merges), [], 0
    has_spans, has_formulas = b"-spanned=" in xml, b"table:formula=" in xml
    for row in xml.split(b"<table:table-row")[1:]:
        if row.startswith((b"s", b"-")):  # These open a group of rows.
            continue
        count = int(repeat[1]) if (repeat := _ODS_ROWS.match(row)) else 1
        last = row.rfind(b"office:value")
        if (last := max(last, row.rfind(b"table:formula=", last + 1))) >= 0:
            runs.append((top + count, _ods_columns(row, row.index(b">", last)), count))
        for span in _ODS_SPAN.finditer(row) if has_spans else ():
            left, more = _ods_columns(row, row.rfind(b"<", 0, span.start())), int(span[2]) - 1
            end = (top + more, left) if span[1] == b"rows" else (top, left + more)
            merges.append(((top, left), end))
        for formula in _ODS_FORMULA.finditer(row) if has_formulas else ():
            start = row.rfind(b"<", 0, formula.start())
            if not (found.uncomputed or b"value=" in row[start : formula.end()]):
                found.uncomputed = _address(top + 1, _ods_columns(row, start) + 1)
        top += count
    for text, sign, *parts in set(_ODS_DURATION.findall(xml) if b"time-value=" in xml else ()):
        days, hours, minutes, seconds = (float(part or 0) for part in parts)
        length = timedelta(days, seconds, hours=hours, minutes=minutes)
        found.durations[text.decode()] = -length if sign else length
    return found, runs


def _ods_columns(row: bytes, end: int) -> int:
    """How many columns the cells take that open before this place."""
    cells = row.count(b"<table:table-cell", 0, end) + row.count(b"<table:covered-", 0, end)
    return cells + sum(int(count) - 1 for count in _ODS_COLUMNS.findall(row, 0, end))


def _xlsb_runs(records: bytes) -> Iterator[_Run]:
    """Nothing where the bounds that the sheet declares, with its blank cells, are harmless."""
    place, row, widths = 0, 0, {}
    while head := _XLSB_HEAD.match(records, place):
        kind, start = head[1], head.end()
        place = start + sum((byte & 127) << 7 * index for index, byte in enumerate(head[2]))
        if kind == b"\x94\x01":  # BrtWsDim
            _, bottom, _, right = struct.unpack_from("<4I", records, start)
            if (bottom + 1) * (right + 1) <= len(records):
                return
        elif kind == b"\x00":  # BrtRowHdr
            row = struct.unpack_from("<I", records, start)[0] + 1
        elif b"\x02" <= kind <= b"\x0b":  # The cells with values
            widths[row] = struct.unpack_from("<I", records, start)[0] + 1
    yield from ((row, width, 1) for row, width in widths.items())
