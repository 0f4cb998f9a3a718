"""Dicts and lines must give what the same rows give in a file."""

import datetime
import io
import json
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import FIXTURES, messages, rows_of
from tests.data.witness import as_ranked
from wekarank import Attribute, CascadeRanker, Dataset, InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

GROVE = read(FIXTURES / "plain.arff")
ROW = {"girth": 1.5, "age": 10, "soil": "wet"}
DAY = 86_400_000
DATES = Dataset(
    [[0, 0], [9 * DAY, 0], [99 * DAY, 1]],
    [Attribute("on", "date", date_format="dd/MM/yyyy"), Attribute.nominal("c", "pq")],
    1,
)


@pytest.fixture
def stream(rank, monkeypatch):
    """The records that ``rank --stream`` answers this text with, and what it says meanwhile."""

    def answer(text, *flags, train=GROVE):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        done = rank(train, "--stream", "--probabilities", *flags)
        assert done.code == 0, done.err
        return [json.loads(line) for line in done.out.splitlines()], done.err

    return answer


def assert_read_as(records, rows, train=GROVE):
    """The `rank` fixture's model is nearly linear, so its probabilities tell any two rows apart."""
    ranker = CascadeRanker("Logistic -R 1000").fit(train)
    assert len(set(ranker.predict_proba(train).max(axis=1))) == train.n_rows
    names = train.names[:-1]
    expected = ranker.predict_proba([dict(zip(names, row, strict=True)) for row in rows])
    found = [record["probabilities"][0] for record in records]
    assert found == pytest.approx(expected.max(axis=1).tolist(), rel=1e-14, abs=0)


@pytest.mark.parametrize("name", ["missing_values_and_class", "string_attribute", "date_attribute"])
def test_dicts_give_the_rows_that_they_came_from(name):
    data = read(FIXTURES / f"{name}.arff")
    records = data.to_frame().to_dict("records")
    with messages() as said:
        assert as_ranked(data, records) == [row[:-1] for row in rows_of(data)]
    assert said == []
    # A nearest neighbour gets every row right, if the dicts' classes are read too.
    assert CascadeRanker("IBk", filters="RemoveType -T string").fit(data).score(records) == 1


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *((np.float32(2.5), 2.5), (Decimal("2.5"), 2.5), (True, 1), (" 2.5", 2.5), ("2,5", 2.5)),
        *((gap, None) for gap in (None, np.nan, pd.NA, "", "?", "NA")),
    ],
)
def test_spellings_of_a_number(cell, value):
    assert as_ranked(GROVE, {**ROW, "girth": cell, "spare": []}) == [[value, 10, "wet"]]


@pytest.mark.parametrize(
    ("cell", "value", "guess"),
    [("$5", 5, "without the $ sign"), ("1,234.5", 1234.5, "thousands separators")],
)
def test_a_guess_at_a_number_is_told_as_in_a_file(cell, value, guess):
    with messages() as said:
        assert as_ranked(GROVE, {**ROW, "girth": cell})[0][0] == value
    assert guess in said[0]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({**ROW, "age": "old"}, "'age' holds numbers, but 'old'"),
        ({**ROW, "age": "1_0"}, "'1_0' is not one"),
        ({**ROW, "age": np.inf}, "'age' .* is not finite"),
        ({**ROW, "age": 10**400}, "'age' .* is not finite"),
        ({**ROW, "age": [1]}, "'age' must be numeric, but here it is a list"),
        ({**ROW, "age": np.timedelta64(5, "s")}, "'age' holds numbers, but '0:00:05' is a time"),
        ({**ROW, "soil": {}}, "'soil' must be nominal"),
        ({"girth": 1, "soil": "wet"}, "has the attribute 'age'"),
        ([ROW, [1, 2]], "must be a dict"),
    ],
)
def test_bad_dicts(record, cause):
    with pytest.raises(InputError, match=cause):
        as_ranked(GROVE, record)


def test_unseen_labels_and_retyped_names(stream):
    record = {"Girth": 1, "age": 2, "soil": "bog", "TREE": "yew"}
    with messages() as said:
        assert as_ranked(GROVE, record) == [[1, 2, "bog"]]
    assert sum("'soil' goes to the learner as it is in 1 row" in text for text in said) == 1
    assert stream(json.dumps(record))[0][0]["actual"] == "yew"


def test_dates_of_every_kind():
    cells = [
        *("02/01/1970", "1970-01-02", datetime.date(1970, 1, 2), np.datetime64("1970-01-02")),
        pd.Timestamp("1970-01-02", tz="UTC"),
    ]
    assert as_ranked(DATES, [{"on": cell} for cell in [*cells, pd.NaT]]) == [[DAY]] * 5 + [[None]]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('\ufeffid,soil,AGE,girth\r\n007,wet,3,1.5\r\n\r\n"a,b", dry ,NA,\r\n', "--id id"),
        ("sep=;\ngirth;age;soil;tree\n1,5;2;wet;oak\n2;1.200;dry;\n", ""),
        (",girth,age,soil\n0,1,-999,wet\n# later\n1,2,3,dry\n", "--id index --missing -999"),
        ("1,2,dry\n3,4,wet\n", ""),
        ("girth\tage\tsoil\n1\t2\twet\ngirth\tage\tsoil\n3\t4\tdry\n", ""),
    ],
)
def test_lines_of_csv_give_what_the_file_gives(saved, rank, stream, text, flags):
    whole = rank(GROVE, saved(text), "--probabilities", *flags.split()).json
    records, _ = stream(text, *flags.split())
    assert [record["probabilities"] for record in records] == whole["probabilities"]
    ids = {name: [record["ids"][name] for record in records] for name in records[0]["ids"]}
    assert ids == whole["ids"]
    assert [record["actual"] for record in records] == ["oak" if "oak" in text else None, None]


def test_names_below_a_title_set_a_streams_order(stream):
    refusal, answer = stream("Survey,,\nage,girth,soil\n10,1.5,wet\n")[0]
    assert refusal["line"] == 1
    assert_read_as([answer], [[1.5, 10, "wet"]])


def test_lines_of_json(stream):
    text = json.dumps({**ROW, "id": 7}) + "\n" + json.dumps({**ROW, "age": None, "id": "x"})
    records, _ = stream(text, "--id", "id")
    assert_read_as(records, [[1.5, 10, "wet"], [1.5, None, "wet"]])
    assert [record["ids"] for record in records] == [{"id": "7"}, {"id": "x"}]


def test_a_line_of_json_may_list_its_exclusions_or_lack_them(stream):
    text = json.dumps({**ROW, "not": ["ash", "elm"]}) + "\n" + json.dumps(ROW)
    records, _ = stream(text, "--exclude-column", "not")
    assert [record["ranking"] for record in records] == [["oak"], ["ash"]]


@pytest.mark.parametrize(
    ("top", "bad", "cause", "good"),
    [
        ("girth,age,soil", "1,2", "2 cells", "1.5,10,wet"),
        ("girth,age,soil", '1,2,"wet', "quote", "1.5,10,wet"),
        ("girth,age,soil", "1,old,wet", "'old'", "1.5,10,wet"),
        ("", '{"girth": 1', "not valid JSON", json.dumps(ROW)),
        ("", "[" * 100_000, "not valid JSON", json.dumps(ROW)),
        ("", json.dumps(ROW)[4:], "not valid JSON", json.dumps(ROW)),
        ("", json.dumps(ROW)[-7:], "not valid JSON", json.dumps(ROW)),
        ("", "[1]", "one object", json.dumps(ROW)),
        (json.dumps(ROW), "1,2,wet", "not valid JSON", json.dumps(ROW)),
    ],
    ids=lambda text: text[:12],
)
def test_a_stream_goes_on_after_a_bad_line(stream, top, bad, cause, good):
    *_, refusal, answer = stream(f"{top}\n{bad}\n{good}\n")[0]
    assert (refusal["line"], cause in refusal["error"]) == (2, True)
    assert_read_as([answer], [[1.5, 10, "wet"]])


def test_only_numeric_attributes_show_a_streams_decimal_mark(stream):
    assert_read_as(stream('girth,age,soil,remark\n1.234,2,wet,"1,5"\n')[0], [[1.234, 2, "wet"]])


@pytest.mark.parametrize("first", ["1.234", "1.5"])
def test_a_stream_never_changes_its_decimal_mark(stream, first):
    _, refusal, answer = stream(f"girth|age|soil\n{first}|2|wet\n1,5|2|wet\n1.234|2|wet\n")[0]
    assert (refusal["line"], "decimal point" in refusal["error"]) == (3, True)
    assert_read_as([answer], [[1.234, 2, "wet"]])


def test_a_stream_tells_of_thousands_separators(stream):
    records, said = stream('girth,age,soil\n1.5,"1,400",wet\n')
    assert_read_as(records, [[1.5, 1400, "wet"]])
    assert "commas as thousands separators" in said


def test_a_stream_skips_a_comment(stream):
    records, said = stream("girth,age,soil\n# 1,2\n#1,2\n1,2,wet\n")
    assert said == "Warning: 1 of 2 rows got an error record.\n"
    assert [record.get("line") for record in records] == [3, None]


def test_a_number_that_means_missing_need_not_be_text(stream):
    records, _ = stream(json.dumps({**ROW, "age": -999}), "--missing", "-999")
    assert_read_as(records, [[1.5, None, "wet"]])


def test_one_date_cannot_swap_the_day_and_the_month(stream):
    with pytest.raises(InputError, match="date:MM/dd/yyyy"):
        as_ranked(DATES, {"on": "01/14/1970"})
    records, _ = stream('{"on": "01/14/1970"}', "--type", "on=date:MM/dd/yyyy", train=DATES)
    assert_read_as(records, [[datetime.date(1970, 1, 14)]], DATES)


def test_a_stream_warns_once_of_a_columns_unknown_labels(stream):
    _, said = stream("girth,age,soil\n1,2,peat\n1,2,wet\n1,2,loam\n1,2,peat\n")
    assert said.count("counts as missing") == 1
