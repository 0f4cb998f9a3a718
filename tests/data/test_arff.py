import random

import arff
import numpy as np
import pytest

from tests.data.tables import FIXTURES, HEADER, messages, rows_of
from wekarank.data.bundled import bundled_names, locate
from wekarank.data.io import limits, text_source
from wekarank.data.io.arff import blocks as arff_blocks
from wekarank.data.io.arff.rows import RowReader
from wekarank.data.io.reading import read
from wekarank.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.support.errors.WekarankWarning")


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_sets_read_as_liac_arff_reads_them(name):
    # liac-arff keeps the space before a few of soybean's labels.
    text = locate(name).read_text(encoding="utf-8").replace(", ", ",")
    assert rows_of(read(name)) == arff.loads(text)["data"]


@pytest.mark.parametrize(
    ("row", "expected", "weight"),
    [
        ("+.5E1,a", [5, "a"], 1),
        ("2d,'b'", [2, "b"], 1),
        ("0x1p3 a", [8, "a"], 1),
        ("'1.5',\"a\" {2} % why", [1.5, "a"], 2),
        ("NaN,?", [None, None], 1),
        ("−3,a,,", [-3, "a"], 1),
        ("{1 b,0 2}, {0}", [2, "b"], 0),
        ("{ }", [0, "a"], 1),
        (",,\n\xa0\n1,a\n\x1a", [1, "a"], 1),
    ],
)
def test_spellings_of_a_row(saved, row, expected, weight):
    data = read(saved(HEADER + row))
    assert (rows_of(data), data.weights.tolist()) == ([expected], [weight])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,a,b", "3 values"),
        ("1,5,a", "decimals with a point"),
        ("1_000,a", "not a number"),
        ("1e999,a", "not finite"),
        (",a", "'x' is empty"),
        ("1,'?'", "not a declared label"),
        ("1,a,{-1}", "weight"),
        ("{0 1", "does not end"),
        ("{0}", "pairs"),
        ("{2 1}", "from 0 to 1"),
        ("{0 1,0 2}", "twice"),
        ("@relation again and again", "follows @data"),
    ],
)
def test_faults_in_a_row(saved, row, cause):
    with pytest.raises(InputError, match=f"line 7: .*{cause}"):
        read(saved(f"{HEADER}1,a\n% comment\n{row}\n2,b\n"))


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("@attribute tree age numeric", "quote a name"),
        ("@attribute x", "a name and a type"),
        ("@attribute x string long", "follows the type"),
        ("@attribute x {red oak,red elm}", "'red' of 'x' is declared twice"),
        ("@attribute x date 'yyyy-ww'", "'w' is not supported"),
        ("1,2", "expected @relation"),
        ("@data", "before any @attribute"),
    ],
)
def test_faults_in_the_header(saved, declaration, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(saved(f"@relation r\n{declaration}\n@data\n1\n"))


def test_arff_under_a_stray_line_is_not_taken_for_csv(saved):
    with pytest.raises(InputError, match="line 1: expected @relation"):
        read(saved(f"my data\n{HEADER}1\n", "download.txt"))


def test_headers_as_people_type_them(saved):
    text = (
        "@ATTRIBUTE'x'REAL[0,1] {0.5}\n@attribute c{miller's,\n  b , % two\n'?'}\n @Data\n1,'?'\n"
    )
    with messages() as said:
        data = read(saved(text, "mill.txt"))
    assert (data.relation, data.classes) == ("mill", ("miller's", "b", "?"))
    assert rows_of(data) == [[1, "?"]]
    assert "weight of the attribute 'x'" in said[0]


def test_dense_and_sparse_rows_in_one_file(saved, monkeypatch):
    path = saved(HEADER + "1,b\n2,a\n{1 b}\n3,b\n0,a\n")
    for block in (1, 2**21):
        monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", block)
        data = read(path)
        assert rows_of(data) == [[1, "b"], [2, "a"], [0, "b"], [3, "b"], [0, "a"]]
        assert data.values.nnz == 6


def outcome(path):
    try:
        return read(path).fingerprint
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("separator", [",", ", ", "\t", " "])
def test_the_quick_way_takes_ordinary_rows_and_gives_exact_doubles(saved, monkeypatch, separator):
    bits = np.random.default_rng(1).integers(0, 2**64, 3000, dtype=np.uint64).view(np.float64)
    numbers = [repr(number) for number in bits[np.isfinite(bits)].tolist()]
    numbers += ["9007199254740993", "2.2250738585072011e-308", "0." + "3" * 400, "-0", "1e-400"]
    endings = [["a"], ["'b'", "{0.5}"], ["?"]]
    rows = [separator.join([number, *endings[at % 3]]) for at, number in enumerate(numbers)]
    path = saved(HEADER + "\n".join([*rows, "% note", "", f"?{separator}a"]))
    expected = read(path)
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", 9000)
    monkeypatch.delattr(RowReader, "read")
    data = read(path)
    assert data.fingerprint == expected.fingerprint
    assert data.column(0)[:-1].tobytes() == np.array(list(map(float, numbers))).tobytes()


@pytest.mark.parametrize(
    "rows", ["True,a\nFalse,b", "inf,a", "1,a%,\n2,b", "1\n2,a", "1,a\n2,x\n\0"]
)
def test_the_quick_way_declines_what_pandas_reads_otherwise(saved, monkeypatch, rows):
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", 1 if "\0" in rows else 99)
    path = saved(HEADER + "%" * 70_000 + "\n" + rows)
    expected = outcome(path)
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    assert outcome(path) == expected


@pytest.mark.parametrize("ignore", [(), "age", "soil"])
def test_the_quick_way_takes_plain_sparse_rows(monkeypatch, ignore):
    expected = read(FIXTURES / "sparse.arff", ignore=ignore)
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    monkeypatch.delattr(RowReader, "read")
    assert read(FIXTURES / "sparse.arff", ignore=ignore).fingerprint == expected.fingerprint


def test_damaged_files_give_the_same_table_or_error_either_way(saved, monkeypatch):
    chance = random.Random(1)
    names = ["plain", "string_attribute", "instance_weights", "date_attribute", "sparse", "sparse"]
    samples = [(FIXTURES / f"{name}.arff").read_text() for name in names]
    scraps = [*",,, \t\n'\"%{}?\\-e._\x0c\xa0", "{2}", "nan", "1d", "", "", "7"]
    taken = []
    convert = arff_blocks._convert
    monkeypatch.setattr(
        arff_blocks, "_convert", lambda *given: taken.append(convert(*given)) or taken[-1]
    )
    for _ in range(200):
        text = chance.choice(samples)
        at = chance.randrange(text.index("@data") + 6, len(text))
        path = saved(text[:at] + chance.choice(scraps) + text[at + chance.randrange(3) :])
        monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 10**9)
        expected = outcome(path)
        monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
        assert outcome(path) == expected
    assert len(taken) > 10


@pytest.mark.parametrize("last", ["7,b", "{0 7,1 b}"])
def test_later_blocks_may_hold_more_rows_than_the_first(saved, monkeypatch, last):
    monkeypatch.setattr(text_source, "_BLOCK_CHARACTERS", 50)
    rows = ["%" * 99, "0,a %" + "-" * 99, *(f"{n},a" for n in range(1, 500)), last, "8,a"]
    expected = [[n, "a"] for n in range(500)] + [[7, "b"], [8, "a"]]
    assert rows_of(read(saved(HEADER + "\n".join(rows)))) == expected
