"""Excel and OpenDocument workbooks."""

import datetime
import shutil
import struct
import zipfile

import pytest

from tests.data.tables import FIXTURES, messages, rows_of
from wekarank import InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def workbook(path, *, hidden=(), folder="xl/", is_stale=False, **sheets):
    """The least that makes a workbook, with cells by their addresses. Dates have the style 1.

    An address such as ``A1:A3`` is a merged cell, and bytes are the rest of a cell's XML.
    """

    def cell(address, value):
        if isinstance(value, bytes):
            return f'<c r="{address}"{value.decode()}</c>'
        if isinstance(value, datetime.timedelta):
            return f'<c r="{address}" s="2"><v>{value / datetime.timedelta(1)}</v></c>'
        if isinstance(value, datetime.datetime):
            days = (value - datetime.datetime(1899, 12, 30)) / datetime.timedelta(1)
            return f'<c r="{address}" s="1"><v>{days}</v></c>'
        if isinstance(value, datetime.date):
            return f'<c r="{address}" s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
        if isinstance(value, str):
            text = f'<t xml:space="preserve">{value}</t>'
            return f'<c t="inlineStr" r="{address}"><is>{text}</is></c>'
        return f'<c r="{address}"><v>{value}</v></c>'

    with zipfile.ZipFile(path, "w") as book:
        states = {name: "hidden" if name in hidden else "visible" for name in sheets}
        listed = "".join(f'<sheet name="{n}" state="{s}" r:id="{n}"/>' for n, s in states.items())
        parts = f'<sheets>{listed}</sheets><calcPr fullCalcOnLoad="{int(is_stale)}"/>'
        book.writestr(f"{folder}workbook.xml", f'<workbook xmlns:r="r">{parts}</workbook>')
        links = (
            f'<Relationship Id="{name}" Type="{SCHEMA}/worksheet" Target="worksheets/{name}.xml"/>'
            for name in sheets
        )
        book.writestr(
            f"{folder}_rels/workbook.xml.rels", f"<Relationships>{''.join(links)}</Relationships>"
        )
        top = f'<Relationship Id="a" Type="{SCHEMA}/officeDocument" Target="{folder}workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
        formats = "".join(f'<xf numFmtId="{code}"/>' for code in (0, 14, 46, 20))
        styles = f"<cellXfs>{formats}</cellXfs>"
        book.writestr(f"{folder}styles.xml", f"<styleSheet>{styles}</styleSheet>")
        for name, cells in sheets.items():
            rows = "".join(f"<row>{cell(at.split(':')[0], cells[at])}</row>" for at in cells)
            merges = "".join(f'<mergeCell ref="{at}"/>' for at in cells if ":" in at)
            merges = merges and f"<mergeCells>{merges}</mergeCells>"
            sheet = f"<worksheet><sheetData>{rows}</sheetData>{merges}</worksheet>"
            book.writestr(f"{folder}worksheets/{name}.xml", sheet)
    return path


def edited(tmp_path, name, part, change):
    """A fixture with one of its parts changed."""
    with zipfile.ZipFile(FIXTURES / name) as old, zipfile.ZipFile(tmp_path / name, "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == part else old.read(each))
    return tmp_path / name


TREES = {"A1": "girth", "B1": "tree", "A2": 1.5, "B2": "ash", "A3": 2.5, "B3": "elm"}
TREE_ROWS = [[1.5, "ash"], [2.5, "elm"]]
SCHEMA = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def test_a_sheet_as_people_lay_it_out(tmp_path):
    day = datetime.date(1970, 1, 2)
    plots = {"B1": "Survey", "B3": "mass", "C3": "on", "D3": "zip", "E3": "kind"}
    plots |= {"B4": 1.234, "C4": day, "D4": "007", "E4": "a, b", "B5": 2, "D5": "12", "E5": "=c"}
    plots |= {"B6": 3.234, "E6": "Total"}
    path = workbook(tmp_path / "a.xlsx", blank={}, plots=plots, more={"A1": "x", "A2": 5.5})
    with messages() as said:
        data = read(path)
    assert rows_of(data) == [[1.234, 86_400_000, "007", "a, b"], [2, None, "12", "=c"]]
    assert "read the sheet 'plots', of 'blank', 'plots', 'more'" in said[0]
    assert any("total on line 6" in text for text in said)
    assert rows_of(read(path, sheet="more")) == rows_of(read(path, sheet=3)) == [[5.5]]
    with pytest.raises(InputError, match=r"no sheet 'plot'. The sheets are 'blank'"):
        read(path, sheet="plot")
    with pytest.raises(InputError, match="the sheet is empty"):
        read(path, sheet="blank")


def test_numbers_typed_as_text_do_not_change_true_numbers(tmp_path):
    cells = {"A1": "a", "B1": "b", "A2": "1,5", "B2": 1.234, "A3": 2.5, "B3": 5.678}
    assert rows_of(read(workbook(tmp_path / "a.xlsx", one=cells))) == [[1.5, 1.234], [2.5, 5.678]]


def test_workbooks_past_the_limits_are_refused_unread(tmp_path):
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        read(workbook(tmp_path / "a.xlsx", far={"A1": "x", "XFD1048576": 1}))
    with zipfile.ZipFile(shutil.copy(FIXTURES / "fruit.xlsx", tmp_path), "a") as book:
        book.writestr("xl/media/image.bin", "")
        book.getinfo("xl/media/image.bin").file_size = 2_000_000_000
    with pytest.raises(InputError, match="unpacks to more"):
        read(tmp_path / "fruit.xlsx")


def test_text_saved_as_xls_is_still_csv(saved):
    assert rows_of(read(saved("x\tc\n1\ta\n", "export.xls"))) == [[1, "a"]]


def test_a_comma_in_a_workbooks_text_may_mark_either(tmp_path):
    path = tmp_path / "typed.xlsx"
    workbook(path, one={"A1": "a", "B1": "c", "A2": "1,234", "B2": "p", "A3": "2,345", "B3": "q"})
    with pytest.raises(InputError, match=r"line 2: .*may mark decimals or thousands"):
        read(path)
    assert [read(path, decimal=mark).values[0, 0] for mark in ("point", "comma")] == [1234, 1.234]


def test_a_time_of_more_than_a_day_is_seconds_too(tmp_path):
    cells = {f"A{row}": b' s="3"><v>%r</v>' % days for row, days in enumerate([0.25, 1, 1.5], 2)}
    cells = {"A1": "took", "B1": "c"} | cells | {"B2": "p", "B3": "q", "B4": "p"}
    assert read(workbook(tmp_path / "a.xlsx", one=cells)).column(0).tolist() == [
        21_600,
        86_400,
        129_600,
    ]


def test_notes_below_a_sheets_table_stop(tmp_path):
    cells = {"A1": "tree", "B1": "girth", "A2": "ash", "B2": 1.5, "A3": "elm", "B3": 2.5}
    path = workbook(tmp_path / "a.xlsx", one=cells | {"A5": "Source: ours", "A6": "2024 only"})
    with pytest.raises(InputError, match=r"line 5: 'Source: ours' looks like a note"):
        read(path)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_one_workbook_as_libreoffice_saves_it(suffix):
    """It has a hidden first sheet, a merged title, a hidden row, ``=1/0`` and ``=""``."""
    data = read(FIXTURES / f"laps.{suffix}")
    assert data.names == ("lap", "total", "doubled", "error", "blank", "code", "flag", "tree")
    assert rows_of(data) == [
        [83.4, 90000.5, 2, None, None, "PT5M", "TRUE", "ash"],
        [5, 3600, 4, None, None, "PT6M", "FALSE", "ash"],
        [3599.9, -7200, 6, None, None, "PT5M", "TRUE", "elm"],
        [0, 86400, 8, None, None, "PT6M", "FALSE", "elm"],
    ]
    assert read(FIXTURES / f"laps.{suffix}", sheet="Lists").names == ("a", "b")


@pytest.mark.parametrize(
    "heading",
    [
        {"A3": "girth", "B3": "height", "C3": "tree"},
        {"A1:C2": "Survey", "A3": "girth", "B3": "height", "C3": "tree"},
        {"A2:B2": "size", "C2:C3": "tree", "A3": "girth", "B3": "height"},
        {"A1:B1": "size", "C1:C3": "tree", "A2:A3": "girth", "B2:B3": "height"},
        {"A2:A3": "girth", "B2:B3": "height", "C2:C3": "tree"},
        {"A2": "girth", "B2": "height", "C2:C3": "tree", "A3": "(m)", "B3": "(m)"},
    ],
)
def test_merged_cells_fill_their_rows_and_leave_headings_alone(tmp_path, heading):
    cells = {"A4": 1.5, "B4:B5": 9, "C4:C6": "ash", "A5": 2.5, "A6": 3.5}
    cells |= {"A7:A8": 4.5, "B7:B8": 7, "C7:C8": "elm"}
    data = read(workbook(tmp_path / "a.xlsx", one=heading | cells))
    assert data.names == ("girth", "height", "tree")
    assert rows_of(data) == [[1.5, 9, "ash"], [2.5, 9, "ash"], [3.5, None, "ash"], [4.5, 7, "elm"]]


def test_a_merged_cell_in_the_first_row_of_a_table_without_names(tmp_path):
    cells = {"A1": 1.5, "B1:B2": "ash", "A2": 2.5, "A3": 3.5, "B3": "elm"}
    data = read(workbook(tmp_path / "a.xlsx", one=cells))
    assert rows_of(data) == [[1.5, "ash"], [2.5, "ash"], [3.5, "elm"]]


@pytest.mark.parametrize(
    "formula",
    [
        b"><f>1+1</f><v />",
        b"><f>1+1</f>",
        b' t="str"><f>1+1</f>',
        b'><f t="shared" si="0"/><v></v>',
        b"><f>1+1</f><v>0</v>",
    ],
)
def test_a_formula_without_a_result_stops_only_its_own_sheet(tmp_path, formula):
    sums = TREES | {"A2": b"><f>1-1</f><v>0</v>"} if b"0<" not in formula else TREES
    path = workbook(tmp_path / "a.xlsx", is_stale=True, one=TREES, sums=sums | {"A3": formula})
    with pytest.raises(InputError, match="formula in A3 of the sheet 'sums' has no stored result"):
        read(path, sheet="sums")
    assert rows_of(read(path)) == TREE_ROWS


@pytest.mark.parametrize(("is_stale", "result"), [(False, 0), (True, 2)])
def test_formulas_that_truly_give_zero(tmp_path, is_stale, result):
    cells = TREES | {"A2": b"><f>1-1</f><v>0</v>", "A3": b"><f>X1</f><v>%d</v>" % result}
    path = workbook(tmp_path / "a.xlsx", is_stale=is_stale, one=cells)
    assert rows_of(read(path)) == [[0, "ash"], [result, "elm"]]


def with_ods_rows(tmp_path, rows):
    def added(xml):
        end = xml.index(b"</table:table-row>", xml.rindex(b"PT6M")) + len(b"</table:table-row>")
        return xml[:end] + b"<table:table-rows>%b</table:table-rows>" % rows + xml[end:]

    return edited(tmp_path, "laps.ods", "content.xml", added)


def test_a_formula_without_a_result_in_ods(tmp_path):
    cells = b'<table:table-cell table:number-columns-repeated="2"/>'
    cells += b'<table:table-cell table:formula="of:=1+1" office:value-type="float"/>'
    with pytest.raises(InputError, match="formula in C7 of the sheet 'Data'"):
        read(with_ods_rows(tmp_path, b"<table:table-row>%b</table:table-row>" % cells))


@pytest.mark.parametrize(
    "cover",
    [
        {"A1": "About this survey", "A2": "Girth is in metres.", "A4": "Ask before reuse."},
        {"B2": "Survey", "B3": "Author:", "C3": "Ann", "B4": "Year:", "C4": 2024},
    ],
)
def test_a_cover_before_the_table_stops(tmp_path, cover):
    path = workbook(tmp_path / "a.xlsx", info=cover, notes=cover, data=TREES)
    with pytest.raises(InputError, match=r"'info' looks like a cover.*sheet='data' or sheet='in"):
        read(path)
    assert rows_of(read(path, sheet="data")) == TREE_ROWS


def test_sheets_that_need_no_choice(tmp_path):
    def first_of(**sheets):
        return rows_of(read(workbook(tmp_path / "a.xlsx", **sheets)))

    assert first_of(title={"C3": "Survey"}, space={"A1": " "}, data=TREES) == TREE_ROWS
    assert first_of(numbers={"A1": "x", "A2": 5.5}, data=TREES) == [[5.5]]
    words = {"A1": "tree", "A2": "ash", "A3": "elm"}
    assert first_of(words=words, notes={"A1": "See", "A2": "above"}) == [["ash"], ["elm"]]


def test_a_hidden_sheet_is_read_only_on_request(tmp_path):
    path = workbook(tmp_path / "a.xlsx", hidden=["lists"], lists=TREES, blank={})
    with pytest.raises(InputError, match=r"no visible sheet has cells.*use sheet='lists'"):
        read(path)
    assert rows_of(read(path, sheet="lists")) == rows_of(read(path, sheet=1)) == TREE_ROWS


@pytest.mark.parametrize("name", ["a.xls", "download"])
@pytest.mark.parametrize("start", ["09000400", "09020600", "09040600", "09080800", "09081000"])
def test_excels_oldest_formats_are_named(saved, name, start):
    with pytest.raises(InputError, match=r"Excel's oldest formats.*save it as \.xlsx"):
        read(saved(bytes.fromhex(start + "00001000") + bytes(20), name))


@pytest.mark.parametrize("folder", ["", "book/"])
def test_parts_in_any_folder_are_read_and_checked(tmp_path, folder):
    path = workbook(tmp_path / "a.xlsx", folder=folder, one=TREES, far=TREES | {"XFD999999": 1})
    assert rows_of(read(path)) == TREE_ROWS
    with pytest.raises(InputError, match="'far' reaches to XFD999999"):
        read(path, sheet="far")


def test_another_archive_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
    with pytest.raises(InputError, match="a zip archive"):
        read(tmp_path / "a.zip")


def test_a_stray_space_is_passed_over_or_refused_before_it_takes_gigabytes(tmp_path):
    styled = {"XFD1048576": b' s="1">'}
    path = workbook(tmp_path / "a.xlsx", one=TREES | {"CQ2000": " "} | styled)
    assert rows_of(read(path)) == TREE_ROWS
    with pytest.raises(InputError, match=r"reaches to CQ1048576.*nearly empty"):
        read(workbook(tmp_path / "a.xlsx", one=TREES | {"CQ1048576": " "}))


@pytest.mark.parametrize(
    ("gap", "rows", "columns", "said"),
    [(1048569, 1, 1, "CQ1048576.*nearly empty"), (1, 999993, 906, "ALL1000000.*as CSV")],
)
def test_repeats_in_ods_count_towards_the_limits(tmp_path, gap, rows, columns, said):
    row = b'<table:table-row table:number-rows-repeated="%d">%b</table:table-row>'
    cell = b'<table:table-cell %b table:number-columns-repeated="%d"/>'
    cells = cell % (b"", 94) + cell % (b'office:value-type="float" office:value="1"', columns)
    with pytest.raises(InputError, match=f"'Data' reaches to {said}"):
        read(with_ods_rows(tmp_path, row % (gap, cell % (b"", 16384)) + row % (rows, cells)))


def test_xlsb_is_read_and_its_stray_cell_refused(tmp_path):
    def with_stray(records):
        bounds, end = records.index(b"\x94\x01\x10") + 3, records.index(b"\x92\x01\x00")
        far = struct.pack("<4I", 0, 1048575, 0, 94)
        stray = struct.pack("<BBI21xBBIId", 0, 25, 1048575, 5, 16, 94, 0, 1)
        return records[:bounds] + far + records[bounds + 16 : end] + stray + records[end:]

    assert rows_of(read(FIXTURES / "trees.xlsb")) == TREE_ROWS
    with pytest.raises(InputError, match="reaches to CQ1048576"):
        read(edited(tmp_path, "trees.xlsb", "xl/worksheets/sheet1.bin", with_stray))
