"""New rows are read as the training rows were, or reading stops."""

import io
import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import FIXTURES, large_csv, messages, rows_of
from tests.data.witness import Witness, as_ranked, as_tested
from wekarank import CascadeRanker, Dataset, InputError, evaluate, load, read, read_matching, write

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

HOUR = 3_600_000


def column(*cells):
    return "\n".join(["x|c", *(f"{cell}|{'pq'[at % 2]}" for at, cell in enumerate(cells))]) + "\n"


REMEMBERED = {
    "a code": (["1.5", "-999"], {"missing": -999}, "-999.0", None),
    "a code and the usual": (["1.5", "-999"], {"missing": -999}, "?", None),
    "a code among labels": (["wet", "unsure"], {"missing": "unsure"}, "unsure", None),
    "decimal comma": (["1,5", "2"], {}, "5.125", 5125),
    "stated comma": (["1", "2"], {"decimal": "comma"}, "5,125", 5.125),
    "thousands": (["1,234.5", "2"], {}, "5,125", 5125),
    "a mark of its own": (["1,5", "2"], {}, "5.25", 5.25),
    "day first": (["13/01/1970", "14/01/1970"], {}, "02/01/1970 01:00", 25 * HOUR),
    "month first": (["01/13/1970", "01/14/1970"], {}, "01/02/1970", 24 * HOUR),
    "percent": (["5%", "60%"], {}, "0.5%", 0.5),
    "times": (["08:00", "09:00"], {}, "0:01", 60),
    "zone": (["1970-01-05 08:00+09:00"] * 2, {}, "1970-01-01 10:00", HOUR),
    "letter case": (["low", "high"], {}, "Low", "low"),
}


@pytest.mark.parametrize(("cells", "options", "new", "value"), REMEMBERED.values(), ids=REMEMBERED)
def test_on_every_road(saved, cli, monkeypatch, cells, options, new, value):
    train = read(saved(column(*cells), "train.csv"), **options)
    path, frame = saved(column(new)), pd.DataFrame({"x": [new], "c": ["p"]})
    for rows in (path, frame, {"x": new}):
        assert as_ranked(train, rows) == [[value]]
    assert as_tested(train, path) == [[value, "p"]]

    CascadeRanker("ZeroR").fit(train).save("m", data=True)
    assert cli("train", "-l", "m", "-t", path, "-d", "updated").code == 0
    pickle.loads(pickle.dumps(load("updated"))).update(frame).save("again")
    cli("convert", "again", "rows.arff")
    assert rows_of(read("rows.arff"))[2:] == [[value, "p"]] * 2


def test_a_saved_model_without_its_rows_remembers_too(saved, cli, monkeypatch):
    saved("x;c\n1,5;p\n1,6;p\n5.000;q\n5.200;q\n5.300;q\n-1;q\n", "train.csv")
    flags = ["-W", "J48 -M 1 -U", "-k", 1, "--missing", "-1", "--no-data", "--mode", "static"]
    assert cli("train", "train.csv", *flags, "-d", "m").code == 0
    text = "x\n5.125\n1,5\n-1\n"
    assert cli("rank", "-l", "m", saved(text.replace("\n", ";\n")), "--json").json["rankings"] == [
        ["q"], ["p"], ["q"]
    ]  # fmt: skip
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"x": "5.125"}\n{"x": -1}\n')))
    answers = cli("rank", "-l", "m", "--stream").out.splitlines()
    assert [json.loads(line)["ranking"] for line in answers] == [["q"], ["q"]]


def test_a_code_is_missing_among_true_numbers_too(saved):
    train = read(saved(column("1.5", "-999")), missing=-999)
    arff = saved("@attribute x real\n@data\n-999\n", "new.arff")
    for rows in (arff, pd.DataFrame({"x": [-999]}), {"x": -999}, np.array([[-999.0]])):
        assert as_ranked(train, rows) == [[None]]


@pytest.mark.parametrize("name", ["plain.arff", "sparse.arff"])
def test_stated_codes_work_on_a_format_with_types(name):
    found, whole = read(FIXTURES / name, missing=[4.5, "dry"]), read(FIXTURES / name)
    rows = [[None if cell in (4.5, "dry") else cell for cell in row] for row in rows_of(whole)]
    assert rows_of(found) == rows != rows_of(whole)


@pytest.mark.parametrize(
    ("cells", "new", "cause", "value"),
    [
        (["0.05", "0.6"], "5%", "'5%', but the training data had bare numbers", 5),
        (["5%", "60%"], "0.05", "bare numbers, but the training data had text such", 0.05),
        (["0:59:30", "1:02:10"], "59:30", "read as hours and minutes", 214_200),
        (["08:00", "13:00"], "0.5", "bare numbers, but the training data had times", 0.5),
        (["$5", "$6"], "€5", "with €, but the training data had numbers with \\$", 5),
        (["8.5", "9"], "08:30", "is a time", 30_600),
        (["1970-01-05 08:00"] * 2, "1970-01-01 10:00+09:00", "time zone \\+09:00", HOUR),
    ],
)
def test_another_unit_stops_unless_the_type_is_stated(saved, rank, cells, new, cause, value):
    train, path = read(saved(column(*cells), "train.csv")), saved(column(new))
    for rows in (path, pd.DataFrame({"x": [new]}), {"x": new}):
        with pytest.raises(InputError, match=cause):
            as_ranked(train, rows)
    kind = train.attributes[0].kind
    assert f"--type x={kind}" in rank(train, path).err
    assert rank(train, path, "--type", f"x={kind}").code == 0
    assert read_matching(path, train, types={"x": kind}).values[0, 0] == value


@pytest.mark.parametrize(
    ("cells", "text"), [(["1,5", "2"], "x,c\n1.125,p\n"), (["1,234.5", "2"], "x;c\n1,125;p\n")]
)
def test_a_file_saved_by_another_custom_does_not_inherit_thousands(saved, cells, text):
    train = read(saved(column(*cells), "train.csv"))
    with pytest.raises(InputError, match=r"line 2: .*may mark decimals or thousands"):
        read_matching(saved(text), train)


def test_dates_through_wekas_instances_keep_their_instants(saved):
    from wekarank.bridge.wrappers import from_instances, to_instances

    train = read(saved(column("1970-01-05 08:00+09:00", "1970-01-06 08:00+09:00")))
    assert as_tested(train, from_instances(to_instances(train))) == rows_of(train)


def test_a_frames_dates_all_have_a_zone_or_none():
    moments = [pd.Timestamp("2024-01-01", tz=zone) for zone in ("Asia/Tokyo", None)]
    with pytest.raises(InputError, match="some dates of 'on' have a time zone"):
        Dataset.from_frame(pd.DataFrame({"on": moments}))


@pytest.mark.parametrize("cells", [["5%", "60%"], ["08:00", "13:00"], ["0:59:30", "1:02:10"]])
def test_a_true_fraction_stops_in_a_dict_as_in_a_frame(saved, cells):
    train = read(saved(column(*cells)))
    for rows in ({"x": 0.5}, pd.DataFrame({"x": [0.5]})):
        with pytest.raises(InputError, match="'x' has bare numbers"):
            as_ranked(train, rows)
    assert as_ranked(train, {"x": 90}) == [[90]]


def test_percentages_come_back_from_their_own_frame(saved):
    train = read(saved(column("5%", "0.5%")))
    assert as_ranked(train, train.to_frame()) == [[5], [0.5]]


def test_clock_times_are_in_the_training_datas_zone(saved, tmp_path):
    naive = pd.DataFrame(
        {"on": pd.to_datetime(["2024-01-06 08:00", "2024-07-06 08:00"]), "c": list("ab")}
    )
    berlin = naive.assign(on=naive["on"].dt.tz_localize("Europe/Berlin"))
    utc = berlin.assign(on=berlin["on"].dt.tz_convert("UTC"))
    train = Dataset.from_frame(berlin)
    assert train.fingerprint == Dataset.from_frame(utc).fingerprint
    for suffix in ("arff", "csv", "parquet"):
        write(train, tmp_path / f"written.{suffix}")
    arff = "@attribute on date 'yyyy-MM-dd HH:mm'\n@attribute c {a,b}\n@data\n"
    arff += "'2024-01-06 07:00Z',a\n'2024-07-06 08:00+02:00',b\n"
    files = [*tmp_path.glob("written.*"), saved(naive.to_csv(index=False)), saved(arff, "z.arff")]
    for new in (naive, utc, *files):
        assert as_tested(train, new) == rows_of(train)
    assert as_tested(utc, naive) == as_tested(naive, naive)

    with pytest.raises(InputError, match="Europe/Berlin, does not settle each"):
        as_ranked(train, {"on": "2024-10-27 02:30"})
    with pytest.raises(InputError, match=r"\+01:00 and \+02:00, does not settle each"):
        as_tested(saved(berlin.to_csv(index=False), "offsets.csv"), naive)


def test_an_update_in_another_letter_case_adds_no_class(saved):
    ranker = CascadeRanker("ZeroR").fit(saved("x,c\n1,ash\n2,elm\n3,a\n", "a.csv"))
    ranker.update(saved("x,c\n1,Ash\n2,ELM\n2,elm.\n3,a\n4,A\n5,yew\n"))
    assert ranker.classes_.tolist() == ["A", "a", "ash", "elm", "yew"]


@pytest.mark.parametrize("is_large", [False, True])
def test_a_column_of_mostly_unknown_labels_stops(saved, rank, is_large):
    train = saved("x,soil,c\n" + "1,sèche,p\n2,détrempée,q\n" * 9, "train.csv")
    lines = ["x,soil,c", "1,sèche,p", *["2,dÃ©trempÃ©e,q"] * 1200]
    path = saved(large_csv(lines) if is_large else "\n".join(lines))
    done = rank(train, path)
    assert (done.code, done.out) == (2, "")
    assert "'soil', 1,200 of 1,201 rows" in done.err
    assert "such as 'dÃ©trempÃ©e'" in done.err
    assert rank(train, path, "--type", "soil=nominal").code == 0
    for rows in (frame := pd.read_csv(path), frame.to_dict("records")):
        with pytest.raises(InputError, match="1,200 of 1,201 rows"):
            as_ranked(train, rows)


def test_a_stream_of_unknown_labels_gets_error_records(saved, rank, monkeypatch):
    train = saved("soil,c\n" + "wet,p\ndry,q\n" * 9)
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(b"soil\n" + b"nass\n" * 6 + b"wet\n"))
    )
    answers = map(json.loads, rank(train, "--stream").out.splitlines())
    assert ["error" in answer for answer in answers] == [False] * 4 + [True] * 2 + [False]


def test_unknown_classes_stop_only_where_they_are_scored(saved, rank, cli):
    train = saved("x,c\n" + "1,p\n2,q\n" * 9, "train.csv")
    test = saved("x,c\n" + "1,later\n" * 6)
    assert rank(train, test).code == 0
    with pytest.raises(InputError, match="in 'c', 6 of 6 rows"):
        evaluate("ZeroR", train, test=test)
    done = cli("evaluate", train, "-T", test, "--type", "c=nominal", "--json")
    assert done.json["cascade"]["accuracy"][0] == 0


def test_new_names_are_expected_where_each_row_had_its_own(saved):
    train = saved("name,x,c\n" + "".join(f"n{at},{at % 2},{'pq'[at % 2]}\n" for at in range(30)))
    with messages() as said:
        train = read(train, types={"name": "nominal"})
        new = [{"name": f"m{at}", "x": 1} for at in range(9)]
        assert as_ranked(train, new) == [[f"m{at}", 1] for at in range(9)]
        assert not any("training data does not have" in text for text in said)
        CascadeRanker(Witness()).fit(train).predict(new)
    # Each label has its share of the training rows, as for a missing one.
    assert Witness.asked[0].tolist() == [pytest.approx([1 / 30] * 30 + [1])] * 9
    assert "counts as missing in 9 rows" in said[-1]
