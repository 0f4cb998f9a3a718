"""CSV files as particular programs save them."""

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import large_csv, rows_of
from wekarank import InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

ROWS = [[1.5, "x y"], [2.5, "z"], [3, "z"]]
SAME_TABLE = {
    "R's write.table": '"a" "c"\n"1" 1.5 "x y"\n"2" 2.5 "z"\n"3" 3 "z"\n',
    "R's subset": '"a"\t"c"\n"5"\t1.5\t"x y"\n"17"\t2.5\t"z"\n"3"\t3\t"z"\n',
    "OpenML": '"a","c"\n1.5,\'x y\'\n2.5,z\n3,z\n',
    "pandas, three times": ",Unnamed: 0.1,Unnamed: 0,a,c\n0,0,0,1.5,x y\n1,1,1,2.5,z\n2,2,2,3,z\n",
    "Markdown": "| a | c |\n|---:|:---|\n| 1.5 | x y |\n| 2.5 | z |\n| 3 | z |\n",
    "German total": "a;c\n1,5;x y\n2,5;z\n3;z\nSumme;\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table(saved, text):
    data = read(saved(text))
    assert (data.names, rows_of(data)) == (("a", "c"), ROWS)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("t,c\n'one\\ntwo\\t\\\\n',p\n'it\\'s',q\n", ["one\ntwo\t\\n", "it's"]),
        ('"t","it\'s"\n\'a,b\',p\nc,q\n', ["a,b", "c"]),
        ('"t","c"\n"say \\"hi\\", now",p\n"C:\\new",q\n', ['say "hi", now', "C:\\new"]),
        ('t,c\n"a\\""b",p\n"C:\\",q\n', ['a\\"b', "C:\\"]),
        ('t\tc\n"Hello" he said\tp\nplain\tq\n', ['"Hello" he said', "plain"]),
        ('t\tc\n"So\tp\nit\tq\nends"\tp\n', ['"So', "it", 'ends"']),
        ('t\tc\n"a ""b"""\tp\n"two\nlines"\tq\n', ['a "b"', "two\nlines"]),
    ],
)
def test_each_way_of_quoting_keeps_the_text(saved, text, labels):
    assert [row[0] for row in rows_of(read(saved(text)))] == labels


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize(
    "rows", [[[1.5, 2.5], [3.5, 4.5]], [[1.5, 2.5, "p"], [3.5, 4.5, "q"]], [[7, "p"], [8, "q"]]]
)
def test_the_column_numbers_of_pandas_are_no_row(saved, rows, index):
    assert rows_of(read(saved(pd.DataFrame(rows).to_csv(index=index)))) == rows


def test_the_commented_names_of_numpy(tmp_path):
    values = np.arange(9).reshape(3, 3) / 7
    np.savetxt(tmp_path / "saved.txt", values, header="a b c")
    data = read(tmp_path / "saved.txt")
    assert (data.names, rows_of(data)) == (("a", "b", "c"), values.tolist())


@pytest.mark.parametrize(
    "text",
    [
        "x,1.5,\ny,2.5,q\nx,3.5,q\ny,4,p\n",
        ",,,p\n2,2.5,1,q\n3,3.5,1,q\n4,1,1,p\n",
        "2024-01-01,a\n2024-01-02,b\n2024-01-03,c\n2024-01-04,d\n",
        "5.1,3.5,rare\n7,3,usual\n6,3,usual\n6,2,usual\n",
        "0,1\n1,0\n1,1\n0,0\n",
    ],
)
def test_a_first_row_of_data_is_neither_title_nor_header(saved, text):
    assert read(saved(text)).n_rows == 4


def test_a_row_with_a_known_label_is_not_skipped_as_units(saved):
    with pytest.raises(InputError, match=r"line 2: .*'<0\.1' is not one"):
        read(saved("a,b,c\n<0.1,<0.5,p\n1.2,2,q\n2.2,3,p\n3.1,4,q\n"))


def test_a_label_called_sum_is_no_total(saved):
    lines = ["op,a,c", "sum,1,0", *["max,2,1"] * 40, "sum,4,1"]
    assert read(saved("\n".join(lines))).n_rows == 42
    assert read(saved(large_csv(lines)), ignore="bulk").n_rows == 42


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "#NV", "#WERT!", "#¿NOMBRE?", "#ЗНАЧ!"], [1.5, None, None, None, None]),
        (["#1", "#win!", "#NV"], ["#1", "#win!", "#NV"]),
        (["1,23,456.50", "12,345.00"], [123456.5, 12345]),
        ([" $1,234.50 ", " $(12.00)", " $-   ", "-$3.00"], [1234.5, -12, 0, -3]),
        (["1,50 €", "- €", "-2,00 €"], [1.5, 0, -2]),
        (["02.01.70", "13.01.70"], [86_400_000, 12 * 86_400_000]),
    ],
)
def test_excel_in_several_countries(saved, cells, expected):
    path = saved("x;c\n" + "".join(f"{cell};a\n" for cell in cells))
    assert [row[0] for row in rows_of(read(path))] == expected


@pytest.mark.parametrize("shape", ["R$ {},50", "CHF {}.50", "1 20{},50 zł"])
def test_amounts_with_a_unit_stop_unless_they_are_labels(saved, shape):
    path = saved("x;c\n" + "".join(f"{shape.format(n)};a\n" for n in range(10)))
    with pytest.raises(InputError, match=r"line 2: .*remove the unit"):
        read(path)
    assert rows_of(read(path, types={"x": "nominal"}))[1] == [shape.format(1), "a"]
