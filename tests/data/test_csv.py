import random
from contextlib import suppress

import pytest

from tests.data.tables import FIXTURES, messages, rows_of
from wekarank import InputError, read, write

PLAIN = (FIXTURES / "plain.csv").read_text()
NAMES, *ROWS = PLAIN.splitlines()
DAY = 86_400_000

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def lines(*parts):
    return "\n".join(parts) + "\n"


def each_cell(shape):
    return lines(*(",".join(map(shape.format, line.split(","))) for line in (NAMES, *ROWS)))


def column_file(saved, cells):
    rows = (f'"{cell}",{"ab"[at % 2]}' for at, cell in enumerate(cells))
    return saved(lines("x,c", *rows))


SAME_TABLE = {
    "tabs": (PLAIN.replace(",", "\t"), None),
    "pipes": (PLAIN.replace(",", " | "), None),
    "aligned": (PLAIN.replace(",", "   "), "as separator"),
    "Excel's hint": ("sep=;\n" + PLAIN.replace(",", ";"), None),
    "all quoted": (each_cell('"{}"'), None),
    "Weka's quotes": (each_cell("'{}'"), None),
    "padded": (each_cell(" {} "), None),
    "spare commas": (PLAIN.replace("\n", ",,\n"), None),
    "spare commas in rows": (lines(NAMES, *(row + "," for row in ROWS)), None),
    "empty rows": (lines("", NAMES, ",,,", *ROWS[:3], "  ", *ROWS[3:], ",,,"), None),
    "rule": (lines(NAMES, "---,---,---,---", *ROWS), None),
    "two rows of units": (lines(NAMES, "m,years,,", "[cm],(a),[-],-", *ROWS), "units"),
    "title": (lines("Grove, north side, 2021", "", PLAIN), "title"),
    "padded title": (lines("Grove,,,", "Date:,2021-03-01,,", ",,,", PLAIN), "title"),
    "full-width comment": (lines("# girth, age, soil, and tree", PLAIN), "title"),
    "groups": (lines("size,,site,", PLAIN), "title"),
    "units": (lines(NAMES, "m,years,,", *ROWS), "units"),
    "comment": (lines(NAMES, *ROWS[:2], "# second day", *ROWS[2:]), "comment on line 4"),
    "joined files": (lines(NAMES, *ROWS[:5], "\ufeff" + NAMES, *ROWS[5:]), "again on line 7"),
    "total": (lines(NAMES, *ROWS, "Total,186,,"), "total on line 14"),
    "index saved twice": (lines("Unnamed: 0," + NAMES, *(f"7,{row}" for row in ROWS)), "index"),
    "R's row names": (lines(NAMES, *(f'"{n}",{row}' for n, row in enumerate(ROWS, 1))), "index"),
}


@pytest.mark.parametrize(("text", "told"), SAME_TABLE.values(), ids=SAME_TABLE)
def test_layouts_of_the_same_table(saved, text, told):
    with messages() as said:
        data = read(saved(text))
    assert data.fingerprint == read(FIXTURES / "plain.csv").fingerprint
    assert [told in message for message in said] == [True] * (bool(told) + ("[cm]" in text))


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        ["1.5,,,", *ROWS],
        ["1.5,10,wet,yew", *ROWS],
        ["low,2,no", "high,5more,no", "low,2,yes", "high,4,no", "low,3,yes", "high,2,no"],
        ["1,2,0", "3,4,1"],
        ["1.5,a"],
        ["5.1,3.5,1.4,rare", "7,3,4,usual", "6,3,4,usual", "6,2,5,usual"],
    ],
)
def test_no_row_is_lost_where_there_is_no_header(saved, rows):
    with messages() as said:
        data = read(saved(lines(*rows)))
    assert (data.n_rows, data.names[:2]) == (len(rows), ("column1", "column2"))
    assert "use header_line=1" in said[0]


@pytest.mark.parametrize("names", ["0,1,2,3", "400,410,420,kind", "2019,2020,2021,kind"])
def test_names_that_are_numbers(saved, names):
    rows = (f"{n}.5,{n},7,{'ab'[n % 2]}" for n in range(8))
    assert read(saved(lines(names, *rows))).names == tuple(names.split(","))


@pytest.mark.parametrize("top", ["Report, 2020\nx,c", "x,c\nkg,"])
def test_a_narrow_table_under_a_title_or_above_units(saved, top):
    data = read(saved(lines(top, "1,a", "2,b", "3,a", "4,b")))
    assert (data.names, data.column(0).tolist()) == (("x", "c"), [1, 2, 3, 4])


def test_each_guess_of_the_layout_has_a_setting(saved):
    path = saved(lines("1,2,3", "4,5,6", "7,8,9"))
    assert read(path, header_line=2).names == ("4", "5", "6")
    assert read(saved(lines("a,b", "c,d")), header_line=0).n_rows == 2
    assert read(saved(lines("a:b", "1:x")), separator=":").names == ("a", "b")
    assert read(FIXTURES / "pandas_index_column.csv", keep_index=True).names[0] == "index"
    assert read(saved(lines("k,n,c", "a,1,x", "total,2,")), header_line=1).n_rows == 2


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2", "-0,25"], [1.5, 2, -0.25]),
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1 234", "5\u202f000", "1'000"], [1234, 5000, 1000]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["(2.5)", "3-", "−4", "+1e3"], [-2.5, -3, -4, 1000]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["5%", "12.5 %"], [5, 12.5]),
        (["1", "NA", "None", "-", "#DIV/0!", "NaN", "?", ""], [1, *[None] * 7]),
        (["2", "3", "4", "5more"], ["2", "3", "4", "5more"]),
        (["none", "some", "NA", "-"], ["none", "some", None, "-"]),
        (["01234", "98765"], ["01234", "98765"]),
        (["12345678901234567", "1"], ["12345678901234567", "1"]),
        (["1_0", "2_0"], ["1_0", "2_0"]),
        (["1-5", "6-10"], ["1-5", "6-10"]),
        (["two\nlines", 'a ""b""'], ["two\nlines", 'a "b"']),
        (["é", "e\u0301"], ["é", "é"]),
        (["1970-01-02", "1970-01-01 00:01", ""], [DAY, 60_000, None]),
        (["1970-01-02T01:00:00+01:00", "1970-01-01T00:00:00.25Z"], [DAY, 250]),
        (["13/01/1970", "1/2/1970"], [12 * DAY, 31 * DAY]),
        (["01/13/1970", "1/2/1970 12:00 AM"], [12 * DAY, DAY]),
        (["02.01.1970"], [DAY]),
        (["2 Jan 70", "31 Dec 70"], [DAY, 364 * DAY]),
        (["02JAN1970"], [DAY]),
        (["Jan 2 1970"], [DAY]),
        (["00:03", "8:11", "23:59", "-"], [180, 29_460, 86_340, None]),
        (["12:00:01 AM", "1:30 pm", "12:15 PM"], [1, 48_600, 44_100]),
        (["01:30.5", "59:59.0", "1:00:00"], [90.5, 3599, 3600]),
        (["0 days 00:01:30", "1 day, 2:00:00", "-1 days +23:59:00"], [90, 93_600, -60]),
        (["1:10", "1:20", "50:50"], ["1:10", "1:20", "50:50"]),
        (
            ["-5123456789012345678", "-5123456789012345679"],
            ["-5123456789012345678", "-5123456789012345679"],
        ),
        (["2:1", "0:3"], ["2:1", "0:3"]),
        (["5%", "0", "7%"], [5, 0, 7]),
        (["2 Jan 1970", "1 February 1970"], [DAY, 31 * DAY]),
    ],
)
def test_columns(saved, cells, expected):
    assert [row[0] for row in rows_of(read(column_file(saved, cells)))] == expected


@pytest.mark.parametrize(
    ("cells", "fault", "way_out", "second"),
    [
        (["12", "1,234"], "decimals or thousands", {"decimal": "comma"}, 1.234),
        (["12", "1,234"], "decimals or thousands", {"decimal": "point"}, 1234),
        (["1.5", "abt 2", "2.5"], "'abt 2' is not one", {"missing": "abt 2"}, None),
        (["1.5", "abt 2", "2.5"], "'x': 'nominal'", {"types": {"x": "nominal"}}, "abt 2"),
        (["1.5", "inf"], "not finite", {"missing": ["inf"]}, None),
        (["1.5", "2,5", "3.5"], "does not fit the decimal point", {"missing": "2,5"}, None),
        (["5%", "0.07"], "mixes '5%' and '0.07'", {"types": {1: "nominal"}}, "0.07"),
        (["1:02:10", "59:30"], "minutes and seconds", {"missing": "59:30"}, None),
        (
            ["1.5", "<1", "2.5", ">9", "3.5", "n.d.", "4.5"],
            "not one",
            {"types": {1: "nominal"}},
            "<1",
        ),
        (["1970-01-02 01:00+01:00", "1970-01-02 00:00"], "no time zone", {"ignore": 1}, "b"),
        (["$1", "€2"], "mixes", {"types": {1: "string"}}, "€2"),
        (["1/1/1970", "2/1/1970"], "day or the month", {"types": {"x": "date:d/M/y"}}, DAY),
        (
            ["1970-01-01", "1970-02-30", "1970-01-03", "1970-01-04"],
            "is not one",
            {"ignore": 1},
            "b",
        ),
    ],
)
def test_doubtful_columns_are_refused_with_a_way_out(saved, cells, fault, way_out, second):
    path = column_file(saved, cells)
    with pytest.raises(InputError, match=f"line 3: .*{fault}"):
        read(path)
    assert rows_of(read(path, **way_out))[1][0] == second


def test_points_between_semicolons_may_mark_thousands(saved):
    path = saved(lines("x;c", "1.234;a", "12.500;b", "950;a"))
    with pytest.raises(InputError, match=r"line 2: .*'1\.234' may mark decimals or thousands"):
        read(path)
    assert read(path, decimal="comma").column(0).tolist() == [1234, 12_500, 950]
    assert read(path, decimal="point").column(0).tolist() == [1.234, 12.5, 950]
    assert read(saved(lines("x;y;c", "1.234;0.5;a"))).column(0).tolist() == [1.234]


def test_lined_up_columns_may_have_single_spaces_inside(saved):
    rows = ["trunk girth   soil type  tree", "        1.5   wet loam   red oak"]
    rows += ["         12   dry        ash", '       7.25   "wet  sand"  ash']
    data = read(saved(lines(*rows)))
    assert data.names == ("trunk girth", "soil type", "tree")
    assert rows_of(data) == [
        [1.5, "wet loam", "red oak"],
        [12, "dry", "ash"],
        [7.25, "wet  sand", "ash"],
    ]
    with pytest.raises(InputError, match="line 5: the row has 2 cells"):
        read(saved(lines(*rows, "          3              ash")))


def test_a_single_space_in_every_row_may_part_cells_or_not(saved):
    path = saved(lines("site name    mass   c", "North Bay    1.5    p", "Old Town     2      q"))
    with pytest.raises(InputError, match=r"'site name' may be one cell or several"):
        read(path)
    assert [read(path, separator=name).n_attributes for name in ("spaces", "space")] == [3, 4]
    assert read(saved(lines("a b    c", "1 2    p", "3 4    q"))).names == ("a", "b", "c")
    with pytest.raises(InputError, match="line 3: the row has 2 cells"):
        read(
            saved(
                lines(
                    "city name  pop  c",
                    "Los Angeles  4  p",
                    "New York     q",
                    "Oslo  1  p",
                    "Le Mans  2  q",
                )
            )
        )


@pytest.mark.parametrize(
    "second", ["<5,<1,clay,yew", "m,years,kind,name", "about 5,ca. 3,,", "ND,trace,,"]
)
def test_a_first_row_that_could_be_data_is_never_dropped(saved, second):
    with pytest.raises(InputError, match=r"line 2: .* stands above numbers.*header_line=2"):
        read(path := saved(lines(NAMES, second, *ROWS)))
    assert read(path, missing=second.split(",")[:2]).n_rows == 13
    assert read(path, header_line=2, class_attribute="last").n_rows == 12


def test_numbers_that_may_be_names_or_data_stop(saved):
    path = saved(lines("0,1,2", "0,1,1", "1,1,2", "2,0,2"))
    with pytest.raises(InputError, match=r"line 1: .*header_line=0.*header_line=1"):
        read(path)
    assert [read(path, header_line=line).n_rows for line in (0, 1)] == [4, 3]


@pytest.mark.parametrize(
    "below",
    [
        [",,", "Source,,"],
        ["Source: our survey,,"],
        ["Mean,2,"],
        ["Total,99,"],
        ["Total,6,cod"],
        ["Total,6,"],
    ],
)
def test_a_note_or_a_summary_below_the_table_stops(saved, below):
    path = saved(lines("lake,depth,fish", "Ness,1,pike", "Tay,2,eel", "Ness,3,eel", *below))
    with pytest.raises(
        InputError, match=rf"line {4 + len(below)}: .* below the table.*header_line=1"
    ):
        read(path)
    assert read(path, header_line=1).n_rows == 4


@pytest.mark.parametrize(
    "rows", [["a,1,p", "b,2,q", "a,,"], ["a,1,p", "b c,,", "d,2,q", "e f,,"], ["a,1,p", "b,,"]]
)
def test_a_last_row_with_gaps_is_a_row(saved, rows):
    assert read(saved(lines("k,n,c", *rows))).n_rows == len(rows)


def test_a_short_row_that_begins_as_the_others_do_is_no_comment(saved):
    with pytest.raises(InputError, match="line 3: the row has 2 cells"):
        read(saved(lines("ticket,n,c", "#1,5,a", "#2,6", "#3,7,b")))


def test_other_columns_settle_the_decimal_mark(saved):
    path = saved(lines("a;b;c;k", "1,234;0,5;1.200;x", "2,000;1;3;y"))
    assert rows_of(read(path))[0] == [1.234, 0.5, 1200, "x"]


def test_stated_missing_values_replace_the_usual_ones(saved):
    path = saved(lines("x,region", "-999 ,NA", "2,", "3,EU"))
    assert rows_of(read(path, missing="-999")) == [[None, "NA"], [2, None], [3, "EU"]]


def test_whole_numbers_are_labels_only_in_the_class(saved):
    path = saved(lines("x,c", "1,2.0", "2,", "3,1.0", "4,2"))
    assert rows_of(read(path)) == [[1, "2"], [2, None], [3, "1"], [4, "2"]]
    assert rows_of(read(path, class_attribute="x"))[0] == ["1", 2]
    assert rows_of(read(path, class_attribute=None))[0] == [1, 2]
    assert rows_of(read(path, types={"c": "numeric"}))[0] == [1, 2]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.5,10,wet", "3 cells, but the header on line 1 has 4"),
        ("1,5,10,wet,ash", "5 cells"),
        ('1.5,10,wet,"ash', "quote"),
        ('1.5,10,wet,"ash\n1.5,10,wet,"elm"', "quote"),
    ],
)
@pytest.mark.parametrize("below", [ROWS, []])
def test_faulty_rows_are_refused_with_their_line(saved, row, cause, below):
    with pytest.raises(InputError, match=f"line 16: .*{cause}"):
        read(saved(lines(NAMES, '1,1,"wet\nloam",ash', *ROWS, row, *below)))


def test_bare_decimal_commas_are_not_taken_for_row_names(saved):
    with pytest.raises(InputError, match="line 2: the row has 3 cells"):
        read(saved(lines("x,c", "7,5,a", "3,25,b", "9,1,a")))


def test_labels_that_differ_by_case_stop_unless_they_are_meant(saved):
    path = saved(PLAIN.replace("elm", "Elm", 1))
    with pytest.raises(InputError, match=r"line 6: .*'Elm', 'elm'.*types=\{'tree': 'nominal'\}"):
        read(path)
    assert read(path, types={"tree": "nominal"}).classes == ("ash", "Elm", "oak", "elm")
    assert read(saved(lines("x,c", "1,a", "2,A", "3,a"))).classes == ("a", "A")


def test_damaged_files_give_only_our_errors(saved, tmp_path):
    chance = random.Random(1)
    scraps = [*",,;\t \n\n\"'#%?-(.²\\", "NA", "sep=", "Total", "1e999", "1/2/2020", ""]
    n_read = 0
    for _ in range(300):
        text = chance.choice(list(SAME_TABLE.values()))[0][: chance.choice([9, 60, 999])]
        for _ in range(chance.randrange(1, 4)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(scraps) + text[at + chance.randrange(3) :]
        with suppress(InputError):
            write(read(saved(text)), "/dev/null")
            n_read += 1
    assert 30 < n_read < 300
