"""Large files: pandas' way must agree with the careful way, and pieces with the whole."""

import random

import numpy as np
import pytest

from tests.data.tables import FIXTURES, messages, rows_of
from wekarank.data.attribute import Attribute
from wekarank.data.dataset import Dataset
from wekarank.data.io import limits, text_source
from wekarank.data.io.csv import cells, splitter
from wekarank.data.io.csv.splitter import Splitter
from wekarank.data.io.reading import read, read_matching_in_pieces, read_matching_with_ids
from wekarank.data.io.writing import write
from wekarank.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.support.errors.WekarankWarning")


def as_if_large(monkeypatch, block=150):
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", block)
    monkeypatch.setattr(cells, "_SAMPLE_ROWS", 8)


def outcome(path, **options):
    with messages() as said:
        try:
            data = read(path, **options)
        except InputError as error:
            return str(error)
    return data.attributes, rows_of(data), sorted(said)


def table(separator=",", mark="."):
    rows = [["x", "n", "on", "kind", "c"]]
    for n in range(20):
        day = f"2024-01-{n + 1:02} 08:00:00"
        rows.append([f"{n}{mark}25", str(n * 7), day, ["p", '"q, r"'][n % 2], "ab"[n % 2]])
    return [separator.join(row) for row in rows]


def test_pandas_takes_ordinary_rows_and_gives_exact_doubles(saved, monkeypatch):
    bits = np.random.default_rng(1).integers(0, 2**64, 2000, dtype=np.uint64).view(np.float64)
    numbers = [*map(repr, bits[np.isfinite(bits)].tolist()), "2.2250738585072011e-308", "-0"]
    path = saved("x,c\n" + "".join(f"{number},a\n" for number in numbers))
    as_if_large(monkeypatch, 9000)
    runs, split = [], Splitter.split
    monkeypatch.setattr(Splitter, "split", lambda *given: runs.append(split(*given)) or runs[-1])
    assert read(path).column(0).tobytes() == np.array(list(map(float, numbers))).tobytes()
    assert len(runs) > 3
    assert all(run.columns[0].dtype == float for run in runs)


CELLS = [
    *("", "NA", "-", "?", " 5 ", "007", "1e999", "inf", "nan", "1_0", "True", "1,5", "1.234", "x"),
    *('"two\nlines"', '"5"', '"open', 'a"b', "12345678901234567891", "now", "2024-02-30 08:00:00"),
    *("1500-01-01 00:00:00", "2024-03-01", "-999", "$5", "#NV", "'=1", "total", "é", "0x10", "1d5"),
]
LINES = ["", "# note", ",,,,", "---,---,---,---,---", "1,2", "1,2,3,4,5,6", "Total,195,1330,,"]


@pytest.mark.parametrize(
    ("separator", "mark", "options"),
    [(",", ".", {}), (";", ",", {}), ("\t", ".", {"missing": ["-999", "NA"], "ignore": "on"})],
)
def test_a_late_surprise_gives_the_same_table_or_error_either_way(
    saved, monkeypatch, separator, mark, options
):
    chance, lines = random.Random(1), table(separator, mark)
    changes = [line.replace(",", separator) for line in LINES] + [lines[0]]
    for cell in CELLS:
        row = ["1", "2", "2024-01-01 08:00:00", "p", "a"]
        row[2 if cell[:4] in ("now", "2024", "1500") else chance.choice([0, 1, 1, 3])] = cell
        changes.append(separator.join(row))
    for change in changes:
        at = chance.choice([12, 17, 21])
        path = saved("\n".join([*lines[:at], change, *lines[at:]]))
        expected = outcome(path, **options)
        with monkeypatch.context() as patch:
            as_if_large(patch, 300)
            assert outcome(path, **options) == expected, change


def test_pandas_leaves_labels_that_look_like_values_alone(saved, monkeypatch):
    as_if_large(monkeypatch)
    data = read(saved("zip,is,c\n" + "01,true,1\n1,TRUE,01\n" * 40))
    assert [each.labels for each in data.attributes] == [("01", "1"), ("true", "TRUE"), ("1", "01")]


@pytest.mark.parametrize("piece", range(4, 12))
def test_a_late_code_is_seen_wherever_it_falls(saved, monkeypatch, piece):
    as_if_large(monkeypatch, 1000)
    monkeypatch.setattr(splitter, "_PIECE", piece)
    data = read(saved("zip,c\n" + "12,a\n" * 20 + "07,b\n" + "12,a\n"))
    assert data.attributes[0].labels == ("12", "07")


def test_a_total_below_a_large_file_is_checked_against_all_rows(saved, monkeypatch):
    as_if_large(monkeypatch)
    assert read(saved("\n".join([*table(), "195,1330,,Total,"]))).n_rows == 20
    assert read(saved("\n".join([*table(), "195,1230,,Total,"]))).n_rows == 21


def test_a_column_without_a_name_is_kept_for_one_late_cell(saved, monkeypatch):
    as_if_large(monkeypatch)
    assert read(saved("x,,c\n" + "1,,a\n" * 99 + "1,late,b\n")).names == ("x", "column2", "c")


def joined(pieces):
    rows = [row for data, _ in pieces for row in rows_of(data)]
    return rows, {name: [text for _, ids in pieces for text in ids[name]] for name in pieces[0][1]}


@pytest.mark.parametrize("suffix", ["csv", "arff", "xrff", "arff.gz"])
@pytest.mark.parametrize("name", ["string_attribute", "sparse", "date_attribute"])
def test_pieces_add_up_to_the_whole_and_warn_once(tmp_path, monkeypatch, name, suffix):
    data = read(FIXTURES / f"{name}.arff")
    write(data, path := tmp_path / f"rows.{suffix}")
    target = Attribute.nominal(data.names[-1], data.classes[:1])
    header = Dataset(np.empty((0, data.n_attributes)), [*data.attributes[:-1], target])
    header, ids = header.with_class("last"), [data.names[0], data.names[-1]]
    with messages() as expected:
        whole = read_matching_with_ids(path, header, ids, new_classes=True)
    as_if_large(monkeypatch, 60)
    with messages() as said:
        pieces = list(read_matching_in_pieces(path, header, ids, new_classes=True))
    assert len(pieces) > 1
    assert joined(pieces) == joined([whole])
    assert joined(pieces)[0] == rows_of(data)
    assert said == expected
    assert "Each counts as a miss" in said[-1]


def test_pieces_hold_only_their_own_strings(saved, monkeypatch):
    rows = "".join(f"id{number}\n" for number in range(500))
    path = saved("@attribute s string\n@data\n" + rows, "a.arff")
    as_if_large(monkeypatch)
    pieces = read_matching_in_pieces(path, read(path, class_attribute=None))
    assert max(len(data.attributes[0].labels) for data, _ in pieces) < 50


@pytest.mark.parametrize(
    ("attribute", "early", "late", "way_out"),
    [
        (Attribute("x"), "1.234", "1.234,5", {"decimal": "comma"}),
        (
            Attribute("x", "date", date_format="dd/MM/yyyy"),
            *("01/02/2024", "01/13/2024", {"types": {"x": "date:MM/dd/yyyy"}}),
        ),
    ],
)
def test_pieces_never_differ_from_the_whole_in_silence(
    saved, monkeypatch, attribute, early, late, way_out
):
    header = Dataset(np.empty((0, 2)), [attribute, Attribute("c")])
    path = saved("x;c\n" + f"{early};1\n" * 50 + f"{late};1\n")
    as_if_large(monkeypatch)
    with pytest.raises(InputError, match="earlier rows should not have been read as"):
        list(read_matching_in_pieces(path, header))
    pieces = list(read_matching_in_pieces(path, header, **way_out))
    assert joined(pieces) == joined([read_matching_with_ids(path, header, ())])
