"""Excel and OpenDocument workbooks."""

import datetime
import shutil
import zipfile

import pytest

from tests.data.tables import FIXTURES, messages, rows_of
from wekarank import InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def workbook(path, **sheets):
    """The least that makes a workbook, with cells by their addresses. Dates have the style 1."""

    def cell(address, value):
        if isinstance(value, datetime.date):
            return f'<c r="{address}" s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
        if isinstance(value, str):
            return f'<c r="{address}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{address}"><v>{value}</v></c>'

    with zipfile.ZipFile(path, "w") as book:
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="r"><sheets>{listed}</sheets></workbook>'
        )
        links = (
            f'<Relationship Id="{name}" Type="{SCHEMA}/worksheet" Target="worksheets/{name}.xml"/>'
            for name in sheets
        )
        book.writestr(
            "xl/_rels/workbook.xml.rels", f"<Relationships>{''.join(links)}</Relationships>"
        )
        top = f'<Relationship Id="a" Type="{SCHEMA}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
        styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
        book.writestr("xl/styles.xml", f"<styleSheet>{styles}</styleSheet>")
        for name, cells in sheets.items():
            rows = "".join(f"<row>{cell(*entry)}</row>" for entry in cells.items())
            sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{name}.xml", sheet)
    return path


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


def test_a_comma_in_a_workbooks_text_is_told(tmp_path):
    path = tmp_path / "typed.xlsx"
    workbook(path, one={"A1": "a", "B1": "c", "A2": "1,234", "B2": "p", "A3": "2,345", "B3": "q"})
    with messages() as said:
        assert read(path).values[0, 0] == 1234
    assert "taken to mark thousands" in said[0]
    assert read(path, decimal="comma").values[0, 0] == 1.234
