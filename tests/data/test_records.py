"""Dicts and lines must give what the same rows give in a file."""

import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import FIXTURES, messages, rows_of
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io.lines import LineReader
from wekarank.data.io.reading import read, read_matching_with_ids
from wekarank.data.io.records import RecordMatcher
from wekarank.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.support.errors.WekarankWarning")

GROVE = read(FIXTURES / "plain.arff")
ROW = {"girth": 1.5, "age": 10, "soil": "wet"}
DAY = 86_400_000


@pytest.mark.parametrize("name", ["missing_values_and_class", "string_attribute", "date_attribute"])
def test_dicts_give_the_rows_that_they_came_from(name):
    data = read(FIXTURES / f"{name}.arff")
    with messages() as said:
        matched = RecordMatcher(data.take([])).match(data.to_frame().to_dict("records"))
    assert (rows_of(matched), matched.class_index, said) == (rows_of(data), data.class_index, [])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *((np.float32(2.5), 2.5), (Decimal("2.5"), 2.5), (True, 1), (" 2.5", 2.5), ("2,5", 2.5)),
        *((gap, None) for gap in (None, np.nan, pd.NA, "", "?", "NA")),
    ],
)
def test_spellings_of_a_number(cell, value):
    matched = RecordMatcher(GROVE).match({**ROW, "girth": cell, "spare": []})
    assert rows_of(matched) == [[value, 10, "wet", None]]
    assert matched.attributes is GROVE.attributes


@pytest.mark.parametrize(
    ("cell", "value", "guess"),
    [("5%", 5, "without the % sign"), ("1,234.5", 1234.5, "thousands separators")],
)
def test_a_guess_at_a_number_is_told_as_in_a_file(cell, value, guess):
    with messages() as said:
        matched = RecordMatcher(GROVE).match({**ROW, "girth": cell})
    assert rows_of(matched)[0][0] == value
    assert guess in said[0]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({**ROW, "age": "old"}, "'age' holds numbers, but 'old'"),
        ({**ROW, "age": "1_0"}, "'1_0' is not one"),
        ({**ROW, "age": np.inf}, "'age' is not finite"),
        ({**ROW, "age": 10**400}, "'age' is not finite"),
        ({**ROW, "age": [1]}, "'age' must be numeric, but here it is a list"),
        ({**ROW, "age": np.timedelta64(5, "s")}, "'age' must be numeric"),
        ({**ROW, "soil": {}}, "'soil' must be nominal"),
        ({"girth": 1, "soil": "wet"}, "has the attribute 'age'"),
        ([[1, 2]], "must be a dict"),
    ],
)
def test_bad_dicts(record, cause):
    with pytest.raises(InputError, match=cause):
        RecordMatcher(GROVE).match(record)


def test_unseen_labels_and_retyped_names():
    record = {"Girth": 1, "age": 2, "soil": "bog", "TREE": "yew"}
    with messages() as said:
        assert rows_of(RecordMatcher(GROVE).match(record)) == [[1, 2, None, None]]
    assert any("'soil' counts as missing in 1 row" in text for text in said)
    assert rows_of(RecordMatcher(GROVE).match(record, new_classes=True)) == [[1, 2, None, "yew"]]


def test_dates_of_every_kind():
    header = Dataset(np.empty((0, 1)), [Attribute("on", "date", date_format="dd/MM/yyyy")])
    cells = [
        *("02/01/1970", "1970-01-02", datetime.date(1970, 1, 2), np.datetime64("1970-01-02")),
        pd.Timestamp("1970-01-02 09:00", tz="Asia/Tokyo"),
    ]
    matched = RecordMatcher(header).match([{"on": cell} for cell in [*cells, pd.NaT]])
    assert rows_of(matched) == [[DAY]] * 5 + [[None]]


def streamed(text, ids=(), **options):
    reader = LineReader(GROVE, ids, **options)
    answers = list(filter(None, map(reader.read, text.splitlines(keepends=True))))
    texts = {name: [each[name][0] for _, each in answers] for name in answers[0][1]}
    return [rows_of(data)[0] for data, _ in answers], texts


@pytest.mark.parametrize(
    ("text", "ids", "options"),
    [
        ('\ufeffid,soil,AGE,girth\r\n007,wet,3,1.5\r\n\r\n"a,b", dry ,NA,\r\n', ["id"], {}),
        ("sep=;\ngirth;age;soil;tree\n1,5;2;wet;oak\n2;1.200;dry;\n", [], {}),
        (",girth,age,soil\n0,1,-999,wet\n# later\n1,2,3,dry\n", ["index"], {"missing": "-999"}),
        ("1,2,dry\n3,4,wet\n", [], {}),
        ("girth\tage\tsoil\n1\t2\twet\ngirth\tage\tsoil\n3\t4\tdry\n", [], {}),
    ],
)
def test_lines_of_csv_give_what_the_file_gives(saved, text, ids, options):
    data, texts = read_matching_with_ids(saved(text), GROVE, ids, **options)
    assert streamed(text, ids, **options) == (rows_of(data), texts)


def test_lines_of_json():
    text = json.dumps({**ROW, "id": 7}) + "\n" + json.dumps({**ROW, "age": None, "id": "x"})
    rows = [[1.5, 10, "wet", None], [1.5, None, "wet", None]]
    assert streamed(text, ["id"]) == (rows, {"id": ["7", "x"]})
    text = json.dumps({**ROW, "not": ["oak"]}) + "\n" + json.dumps(ROW)
    assert streamed(text, ["not"], optional=["not"])[1] == {"not": ['["oak"]', ""]}


@pytest.mark.parametrize(
    ("top", "bad", "cause", "good"),
    [
        ("girth,age,soil", "1,2", "2 cells", "1.5,10,wet"),
        ("girth,age,soil", '1,2,"wet', "quote", "1.5,10,wet"),
        ("girth,age,soil", "1,old,wet", "'old'", "1.5,10,wet"),
        ("", '{"girth": 1', "not valid JSON", json.dumps(ROW)),
        ("", "[" * 100_000, "not valid JSON", json.dumps(ROW)),
        ("", "[1]", "one object", json.dumps(ROW)),
        (json.dumps(ROW), "1,2,wet", "not valid JSON", json.dumps(ROW)),
    ],
    ids=lambda text: text[:12],
)
def test_a_stream_goes_on_after_a_bad_line(top, bad, cause, good):
    reader = LineReader(GROVE)
    reader.read(top)
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        reader.read(bad)
    assert rows_of(reader.read(good)[0]) == [[1.5, 10, "wet", None]]


def test_only_numeric_attributes_show_a_streams_decimal_mark():
    assert streamed('girth,age,soil,remark\n1.234,2,wet,"1,5"\n')[0] == [[1.234, 2, "wet", None]]


@pytest.mark.parametrize("first", ["1.234", "1.5"])
def test_a_stream_never_changes_its_decimal_mark(first):
    reader = LineReader(GROVE)
    reader.read("girth;age;soil")
    reader.read(f"{first};2;wet")
    with pytest.raises(InputError, match=r"line 3: .*decimal point"):
        reader.read("1,5;2;wet")
    assert reader.read("1.234;2;wet")[0].values[0, 0] == 1.234


def test_a_stream_tells_of_thousands_separators():
    with messages() as said:
        streamed('girth,age,soil\n1.5,"1,400",wet\n')
    assert "commas as thousands separators" in said[0]


def test_a_stream_tells_of_a_comment():
    with messages() as said:
        streamed("girth,age,soil\n#1,2\n1,2,wet\n")
    assert said == ["skipped the comment on line 2."]


def test_a_number_that_means_missing_need_not_be_text():
    matched = RecordMatcher(GROVE, missing="-999").match({**ROW, "age": -999})
    assert rows_of(matched) == [[1.5, None, "wet", None]]


def test_one_date_cannot_swap_the_day_and_the_month():
    header = Dataset(np.empty((0, 1)), [Attribute("on", "date", date_format="dd/MM/yyyy")])
    with pytest.raises(InputError, match="date:MM/dd/yyyy"):
        RecordMatcher(header).match({"on": "01/14/1970"})
    matcher = RecordMatcher(header, types={"on": "date:MM/dd/yyyy"})
    assert rows_of(matcher.match({"on": "01/14/1970"})) == [[13 * DAY]]
