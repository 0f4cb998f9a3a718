"""What no caller can see of the readers: which way they take, and where their blocks end.

These tests depend on how `wekarank.data.io` is built, and change with it. The other tests of
reading and writing use public names alone.
"""

import csv
import gzip
import io
import random
from itertools import accumulate, combinations

import numpy as np
import pytest

from tests.data import test_csv
from tests.data.tables import FIXTURES, HEADER, large_arff, large_csv, messages, rows_of
from tests.data.test_arff import damaged_files, outcome
from tests.data.test_large_files import table
from wekarank import Attribute, Dataset, InputError, read
from wekarank.data.io import limits, text_source
from wekarank.data.io.arff import blocks
from wekarank.data.io.arff.rows import RowReader
from wekarank.data.io.csv import reader as csv_reader
from wekarank.data.io.csv.dialect import Dialect
from wekarank.data.io.csv.output import csv_text, write_csv
from wekarank.data.io.formats import FORMATS, Format
from wekarank.data.io.grid import table as grid
from wekarank.data.io.reading import read_matching_in_pieces
from wekarank.data.io.records import RecordMatcher
from wekarank.data.typing.shortcuts import BareNumbers

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def as_if_large(monkeypatch, block=150):
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", block)
    monkeypatch.setattr(grid, "_SAMPLE_ROWS", 8)


def answers_of(monkeypatch, owner, name):
    """A list that gets whatever this function returns from now on."""
    answers, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: answers.append(function(*given)) or answers[-1])
    return answers


@pytest.mark.parametrize("separator", [",", ", ", "\t", " "])
def test_pandas_takes_ordinary_rows_of_arff(saved, monkeypatch, separator):
    rows = "1e-400,a\n-0,'b',{0.5}\n% note\n\n?,?\n".replace(",", separator)
    monkeypatch.delattr(RowReader, "read")
    assert read(saved(large_arff(HEADER + rows))).weights.tolist() == [1, 0.5, 1]


@pytest.mark.parametrize("ignore", [(), "age", "soil"])
def test_the_quick_way_takes_plain_sparse_rows(saved, monkeypatch, ignore):
    monkeypatch.delattr(RowReader, "read")
    path = saved(large_arff((FIXTURES / "sparse.arff").read_text()))
    assert read(path, ignore=ignore).n_rows == 12


def test_many_damaged_files_give_the_same_table_or_error_either_way(saved, monkeypatch):
    expected = [outcome(saved(text)) for text in damaged_files(200)]
    taken = answers_of(monkeypatch, blocks, "_convert")
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    assert [outcome(saved(text)) for text in damaged_files(200)] == expected
    assert len(taken) > 10


def test_pandas_takes_ordinary_rows_of_csv(saved, monkeypatch):
    runs = answers_of(monkeypatch, csv_reader.Splitter, "split")
    read(saved(large_csv(table())), ignore="bulk")
    assert len(runs) > 1
    assert all(run.columns[0].dtype == float for run in runs)


@pytest.mark.parametrize("layout", test_csv.SAME_TABLE)
def test_a_block_of_csv_may_end_after_any_line(saved, monkeypatch, layout):
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", 1)
    test_csv.test_layouts_of_the_same_table(saved, *test_csv.SAME_TABLE[layout])


@pytest.mark.parametrize("separator", ",;\t|")
def test_cells_and_lines_are_those_of_the_csv_module(separator):
    chance = random.Random(1)
    for _ in range(200):
        rows = [
            [
                "".join(chance.choices(f'ab"\n#\\é.{separator}', k=chance.randrange(4)))
                for _ in range(width)
            ]
            for width in chance.choices([1, 2, 3], k=3)
        ]
        csv.writer(saved := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
        blocks = enumerate(saved.getvalue().splitlines(keepends=True), 1)
        found = [
            row for block in blocks for row in Dialect(separator).records(*block, blocks, None)
        ]
        lines = accumulate((1 + "".join(row).count("\n") for row in rows), initial=1)
        assert found == list(zip(lines, rows, strict=False))


def test_a_label_called_sum_at_the_end_of_a_block_is_no_total(saved, monkeypatch):
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", 1)
    assert read(saved("op,a,c\nsum,1,0\n" + "max,2,1\n" * 40 + "sum,4,1\n")).n_rows == 42


def test_a_large_file_to_rank_comes_in_pieces(saved):
    path = saved(large_csv(table()))
    assert len(list(read_matching_in_pieces(path, read(path, ignore="bulk")))) > 1


@pytest.mark.parametrize("decimal", [None, "point", "comma"])
def test_the_quick_way_with_numbers_changes_nothing(saved, monkeypatch, decimal):
    def outcomes():
        for pair in combinations(["1,5", "1,234", "1.234", "2.5", "7", "NA", "nAn", "1e999"], 2):
            with messages() as said:
                try:
                    result = rows_of(read(test_csv.column_file(saved, pair), decimal=decimal))
                except InputError as error:
                    result = str(error)
            yield result, said

    quick = list(outcomes())
    monkeypatch.setattr(BareNumbers, "suits", lambda *_: False)
    assert list(outcomes()) == quick


@pytest.mark.parametrize("piece", range(4, 12))
def test_a_late_code_is_seen_wherever_it_falls(saved, monkeypatch, piece):
    as_if_large(monkeypatch, 1000)
    monkeypatch.setattr(csv_reader, "_PIECE", piece)
    data = read(saved("zip,c\n" + "12,a\n" * 20 + "07,b\n" + "12,a\n"))
    assert data.attributes[0].labels == ("12", "07")


def test_pieces_hold_only_their_own_strings(saved, monkeypatch):
    rows = "".join(f"id{number}\n" for number in range(500))
    path = saved("@attribute s string\n@data\n" + rows, "a.arff")
    as_if_large(monkeypatch)
    pieces = read_matching_in_pieces(path, read(path, class_attribute=None))
    assert max(len(data.attributes[0].labels) for data, _ in pieces) < 50


def test_a_new_row_is_read_written_and_found_in_folders(tmp_path, monkeypatch, cli, found_in):
    def read_toy(source, hints):
        rows = [[len(word), word.istitle()] for word in source.content().decode().split()]
        return Dataset(rows, [Attribute("length"), Attribute.nominal("title", ["no", "yes"])])

    def write_toy(data, stream):
        stream.write(b" ".join(b"x" * int(length) for length in data.column(0)))
        return ["toys keep only lengths."]

    monkeypatch.setitem(FORMATS, "toy", Format((".toy",), read_toy, write_toy))
    (path := tmp_path / "trees.toy").write_text("Oak willow")
    assert rows_of(read(path)) == [[3, "yes"], [6, "no"]]
    assert rows_of(read(path, ignore="title", types={1: "nominal"})) == [["3"], ["6"]]
    assert found_in(tmp_path) == ["trees"]
    assert cli("convert", path, "copy.toy.gz").code == 0
    assert rows_of(read(tmp_path / "copy.toy.gz")) == [[3, "no"], [6, "no"]]


def test_a_gzip_file_is_read_up_to_the_limit_and_no_further(saved, monkeypatch):
    content = b"x,c\n" + b"".join(b"%d,a\n" % (n * 7919 % 100_003) for n in range(20_000))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(content))
    monkeypatch.setattr(text_source, "_CHUNK_BYTES", 4096)
    assert read(saved(gzip.compress(content))).n_rows == 20_000
    with pytest.raises(InputError, match="limit"):
        read(saved(gzip.compress(content + b"1,a\n")))


def test_kinds_of_cell(capsys):
    row = [None, np.nan, np.float32(0.5), np.int64(-3), 2.0, True, "a;=1", "\t=1"]
    assert csv_text([row, [None]]) == ',,0.5,-3,2,True,"a;=1","\'\t=1"\n""\n'
    write_csv([["a", 1]])
    assert capsys.readouterr().out == "a,1\n"


def test_a_record_has_the_headers_own_attributes_and_so_needs_no_matching():
    iris = read("iris")
    matched = RecordMatcher(iris).match(dict.fromkeys(iris.names[:-1], 2.5))
    assert matched.attributes is iris.attributes
