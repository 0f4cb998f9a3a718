"""Ordinary files and frames that could be misread without a word, each with its right reading."""

import io
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy.io import arff
from sklearn.tree import DecisionTreeClassifier

from tests.data.tables import FIXTURES, HEADER, messages, rows_of
from tests.data.witness import as_ranked, as_tested
from wekarank import (
    CascadeRanker,
    Dataset,
    InputError,
    cross_validate,
    read,
    read_matching,
)

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def told(function, *given, **options):
    with messages() as said:
        result = function(*given, **options)
    return result, " ".join(said)


@pytest.mark.parametrize(
    ("last", "n_rows"),
    [
        ("1.04,,total", 5),
        ("2.84,5,Sum", 5),
        (",,total", 5),
        ("2.84,442,Total", 4),
        ("2.85,,TOTAL:", 4),
        ("Total,442,", 4),
        ("Summe,,", 4),
    ],
)
def test_a_last_row_goes_only_if_it_holds_the_totals(saved, last, n_rows):
    assert (
        read(saved(f"m,s,kind\n0.41,10,p\n0.95,200,q\n0.52,12,p\n0.96,220,q\n{last}\n")).n_rows
        == n_rows
    )


def test_a_zero_below_zeros_is_no_total(saved):
    assert read(saved("x,y,c\n1,0,a\n2,0,b\n,0,sum\n")).n_rows == 3


def test_a_stated_header_line_keeps_a_row_of_totals(saved):
    assert read(saved("x,c\n1,a\n2,b\n3,total\n"), header_line=1).n_rows == 3


@pytest.mark.parametrize(
    ("text", "rows", "word"),
    [
        (
            "x,c\n1,red\xa0oak\n2,red oak\n3,red\u202fo\u200bak\n",
            [[n, "red oak"] for n in (1, 2, 3)],
            "space",
        ),
        ("x,c\n1,b'tin'\n2,b'?'\n3,b'\\xc3\\xa9'\n", [[1, "tin"], [2, None], [3, "é"]], "bytes"),
        ("x,c\n1,004.1\n2,004.10\n", [[1, "004.1"], [2, "004.10"]], "leading zeros"),
        ("x,c\n04.1,a\n12.5,b\n", [[4.1, "a"], [12.5, "b"]], "'nominal'"),
        ("w:h:c\n1.5:2:a\n2.5:3:b\n", [[1.5, 2, "a"], [2.5, 3, "b"]], "':' as separator"),
        ("w~c\n1.5~a\n2.5~b\n", [[1.5, "a"], [2.5, "b"]], "'~' as separator"),
        ("10:30\n11:45\n12:00\n", [["10:30"], ["11:45"], ["12:00"]], "line 1 is data"),
        (
            "c\tid\tx\nd\tstring\tc\nclass\tmeta\t\na\tT1\t1\nb\tT2\t2\n",
            [["a", 1], ["b", 2]],
            "Orange's types",
        ),
        ("@attribute c {'a b','a\xa0b'}\n@data\n'a b'\n", None, "differ only in a kind of space"),
        ("@attribute c {'a b',c}\n@data\n'a\xa0b'\n", [["a b"]], None),
    ],
)
def test_files(saved, text, rows, word):
    data, said = told(read, saved(text))
    assert (word in said) if word else (said == "")
    assert rows is None or rows_of(data) == rows


def test_labels_in_full_width_letters_are_not_passed_for_others(saved):
    with pytest.raises(InputError, match=r"line 3: .*labels that look alike"):
        read(saved("x,c\n1,wet\n2,\uff57\uff45\uff54\n3,wet\n"))


def test_the_filters_in_a_relation_of_wekas_are_not_mekas(saved):
    relation = "'iris-weka.filters.unsupervised.attribute.MergeTwoValues-C3 -C 2'"
    assert told(read, saved(HEADER.replace(" r\n", f" {relation}\n") + "1,a\n"))[1] == ""


@pytest.mark.parametrize(
    ("cells", "pattern", "first"),
    [
        (["2024-03", "2025-01"], "yyyy-MM", "2024-03-01"),
        (["31-12-24", "30-03-99"], "dd-MM-yy", "2024-12-31"),
        (["03/2024", "11/2024"], "MM/yyyy", "2024-03-01"),
        (["Mar-24", "Apr-24"], "MMM-yy", "2024-03-01"),
    ],
)
def test_labels_that_may_be_dates_get_advice_that_works(saved, cells, pattern, first):
    path = saved("on,c\n" + "".join(f"{cell},a\n" for cell in cells))
    with pytest.raises(InputError, match=f"line 2: .*Use types={{'on': 'date:{pattern}'}}"):
        read(path)
    assert read(path, types={"on": "nominal"}).attributes[0].labels == tuple(cells)
    assert str(read(path, types={"on": f"date:{pattern}"}).to_frame()["on"][0])[:10] == first


def test_a_numeric_class_is_told_how_to_become_labels(saved, cli):
    path = saved("@attribute x real\n@attribute grade integer\n@data\n1,2\n2,1\n")
    assert "use --type grade=nominal" in cli("evaluate", path).err
    assert read(path, types={"grade": "nominal"}).classes == ("1", "2")


@pytest.mark.parametrize(
    "declaration",
    ["d {n,s,n}", "d text", "d date 'YYYY'", "x real", "d relational\n@attribute i real\n@end d"],
)
def test_a_bad_declaration_matters_only_if_it_is_read(saved, declaration):
    path = saved(
        HEADER.replace("@attribute c", f"@attribute {declaration}\n@attribute c") + "1,n,a\n"
    )
    with pytest.raises(InputError, match=r"line 3: .*ignore=2"):
        read(path)
    data = read(path, ignore=2)
    assert rows_of(data) == rows_of(read_matching(path, data)) == [[1, "a"]]


@pytest.mark.parametrize("name", ["plain.arff", "plain.csv", "latin1_labels.arff"])
def test_open_files_and_standard_input_are_read_like_paths(monkeypatch, name):
    path, content = FIXTURES / name, (FIXTURES / name).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    with path.open(encoding="latin-1") as text, path.open("rb") as raw:
        for file in (text, raw, "-", io.StringIO(content.decode("latin-1"))):
            assert read(file).fingerprint == read(path).fingerprint
        raw.seek(0)
        assert as_tested(raw, path) == rows_of(read(path))
        assert (text.closed, raw.closed) == (False, False)
    with pytest.raises(InputError, match="has been closed"):
        read(raw)


@pytest.mark.parametrize("given", [3, None, np.zeros((2, 2))])
def test_what_is_no_table_is_named(given):
    for function in (read, lambda data: cross_validate("J48", data)):
        with pytest.raises(InputError, match=f"not {type(given).__name__}"):
            function(given)


def test_text_in_a_column_that_was_empty_in_training_is_not_used(saved):
    header = read(saved("x,remark,c\n1,,a\n2,,b\n"))
    for new in (saved("x,remark\n3,leaning\n", "b.csv"), pd.DataFrame({"x": [3], "remark": "a"})):
        rows, said = told(as_ranked, header, new)
        assert (rows, "empty in training" in said) == ([[3, None]], True)


def test_a_second_file_is_not_advised_settings_that_it_ignores(saved):
    with pytest.raises(InputError, match="'old' is not one") as caught:
        read_matching(saved("x\nold\n"), read(saved(HEADER + "1,a\n", "a.arff")))
    assert not {"types", "ignore"} & set(
        str(caught.value).replace("=", " ").replace(".", " ").split()
    )


def test_scipys_bytes_and_missing_labels():
    frame = pd.DataFrame(arff.loadarff(io.StringIO(HEADER + "1,a\n2,?\n3,b\n"))[0])
    rows = [[1, "a"], [2, None], [3, "b"]]
    assert rows_of(Dataset.from_frame(frame)) == rows
    assert rows_of(Dataset.from_frame(frame.astype({"c": "category"}))) == rows
    assert rows_of(Dataset.from_arrays(frame[["x"]], frame["c"])) == rows
    ranker = CascadeRanker(DecisionTreeClassifier())
    with pytest.raises(InputError, match="y has missing values"):
        ranker.fit(frame[["x"]], frame["c"])


def test_numbers_as_text_are_numbers_unless_they_may_be_codes():
    frame = pd.DataFrame({"x": [f"{n}.5" for n in range(12)], "c": list("ab" * 6)})
    assert Dataset.from_frame(frame).column(0).tolist() == [n + 0.5 for n in range(12)]
    assert Dataset.from_frame(frame.astype("category")).attributes[0].kind == "nominal"
    numeric, said = told(Dataset.from_frame, frame, types={"x": "numeric"})
    matched, more = told(as_ranked, numeric, frame[["x"]][:2])
    assert (said, more, matched[1][0]) == ("", "", 1.5)

    whole = frame.assign(x=[str(n) for n in range(10, 22)])
    with pytest.raises(InputError, match=r"'x', such as '10', may be numbers or codes"):
        Dataset.from_frame(whole)
    with pytest.raises(InputError, match=r"such as '3\.1', may be numbers or codes"):
        Dataset.from_frame(frame.assign(x=[f"3.{n}" for n in range(1, 13)]))
    assert rows_of(Dataset.from_frame(whole[:8]))[0] == ["10", "a"]
    assert rows_of(Dataset.from_frame(whole.replace("11", "?")))[:2] == [[10, "a"], [None, "b"]]
    assert rows_of(Dataset.from_frame(whole.replace("10", "010")))[0] == ["010", "a"]


def test_booleans_and_zero_or_one_match_each_other():
    booleans = pd.DataFrame({"wet": [True, False], "c": ["a", "b"]})
    numbers = booleans.astype({"wet": int})
    for trained, new in ((booleans, numbers), (numbers, booleans)):
        header = Dataset.from_frame(trained)
        assert as_tested(header, new) == rows_of(header)


def test_arrow_columns_are_read_as_their_plain_twins():
    plain = pd.DataFrame(
        {"n": [1, None], "on": pd.to_datetime(["2024-01-01", None]), "c": ["a", None]}
    )
    columns = {name: pa.array(plain[name], from_pandas=True) for name in plain}
    columns["c"] = columns["c"].dictionary_encode()
    frame = pd.DataFrame(
        {name: pd.arrays.ArrowExtensionArray(each) for name, each in columns.items()}
    )
    assert Dataset.from_frame(frame).fingerprint == Dataset.from_frame(plain).fingerprint


@pytest.mark.parametrize(
    ("second", "last", "n_rows"),
    [("-,-,-", "5,6,p", 3), ("[-],–,", "5,6,p", 3), ("-,-,-", "5,6,-", 4), ("-,7,-", "5,6,p", 4)],
)
def test_a_row_of_dashes_below_the_names_is_units(saved, second, last, n_rows):
    data, said = told(read, saved(f"a,b,c\n{second}\n1,2,p\n3,4,q\n{last}\n"))
    assert (data.n_rows, "skipped the units" in said) == (n_rows, n_rows == 3)


@pytest.mark.parametrize("kind", ["int64", "uint64", "Int64", "object", "int64[pyarrow]"])
def test_long_whole_numbers_stay_apart_as_labels(saved, kind):
    codes = [2**60 + 2, 2**60 + 1, *([None] if kind in ("Int64", "object") else [])]
    frame = pd.DataFrame({name: pd.array(codes, kind) for name in "xc"})
    rows = [[code and str(code)] * 2 for code in codes]
    data = Dataset.from_frame(frame)
    assert (rows_of(data), data.classes) == (rows, (str(2**60 + 1), str(2**60 + 2)))
    assert rows_of(read(saved(frame.to_parquet()))) == rows
    assert as_tested(data, frame[:2]) == rows[:2]
    assert as_ranked(data, {"x": 2**60 + 1}) == [[str(2**60 + 1)]]


def test_long_numbers_that_differ_as_doubles_stay_numbers():
    frame = pd.DataFrame({"ns": [2**60 + 1, 2**61 + 1], "c": ["a", "b"]})
    data = Dataset.from_frame(frame)
    assert rows_of(data) == as_tested(data, frame) == [[2.0**60, "a"], [2.0**61, "b"]]


def test_numbers_as_text_in_parquet_are_numbers(saved):
    path = saved(pd.DataFrame({"a": [f"{n}.5" for n in range(12)], "c": "p"}).to_parquet())
    assert read(path).values[1, 0] == 1.5
    assert rows_of(read(path, types={"a": "nominal"}))[1] == ["1.5", "p"]


def test_a_day_in_parquet_is_an_id_without_a_time(tmp_path, rank):
    days = np.array(["2024-01-01", "NaT"], "datetime64[D]")
    table = pa.table(
        {"on": days, "at": days.astype("datetime64[ms]"), "x": [1, 2], "c": list("ab")}
    )
    parquet.write_table(table, path := tmp_path / "a.parquet")
    ids = rank(read(path, ignore="on,at"), path, "--id", "on,at").json["ids"]
    assert ids == {"on": ["2024-01-01", ""], "at": ["2024-01-01 00:00:00", ""]}


def test_the_last_day_in_the_old_timestamps_of_parquet(tmp_path):
    days = np.array(["9999-12-31", "1500-01-01", "2024-02-29T08:00:00.250"], "datetime64[ms]")
    table = pa.table({"on": days, "c": list("aba")})
    parquet.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert read(tmp_path / "a.parquet").column(0).tolist() == days.astype(np.int64).tolist()


def test_a_question_mark_in_xrff_is_missing_unless_it_can_be_a_value(saved):
    declared = '<attribute name="a" type="numeric"/><attribute name="s" type="string"/>'
    row = "<instance><value>?</value><value>?</value></instance>"
    path = saved(f"<dataset>{declared}{row}</dataset>", "marks.xrff")
    assert rows_of(read(path)) == [[None, "?"]]
