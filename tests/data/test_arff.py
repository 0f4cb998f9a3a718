import random

import arff
import numpy as np
import pytest

from tests.data.tables import BUNDLED, FIXTURES, HEADER, LARGE, large_arff, messages, rows_of
from wekarank import InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_sets_read_as_liac_arff_reads_them(name):
    # liac-arff keeps the space before a few of soybean's labels.
    text = BUNDLED[name].read_text(encoding="utf-8").replace(", ", ",")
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
    assert ([each.weight for each in data.attributes], said) == ([0.5, 1], [])


@pytest.mark.parametrize("gap", [0, LARGE])
def test_dense_and_sparse_rows_in_one_file(saved, gap):
    data = read(saved(HEADER + f"\n%{' ' * gap}\n".join(["1,b", "2,a", "{1 b}", "3,b", "0,a"])))
    assert rows_of(data) == [[1, "b"], [2, "a"], [0, "b"], [3, "b"], [0, "a"]]
    assert data.values.nnz == 6


def outcome(path):
    try:
        return read(path).fingerprint
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("separator", [",", ", ", "\t", " "])
def test_a_large_file_gives_exact_doubles(saved, separator):
    bits = np.random.default_rng(1).integers(0, 2**64, 3000, dtype=np.uint64).view(np.float64)
    numbers = [repr(number) for number in bits[np.isfinite(bits)].tolist()]
    numbers += ["9007199254740993", "2.2250738585072011e-308", "0." + "3" * 400, "-0", "1e-400"]
    endings = [["a"], ["'b'", "{0.5}"], ["?"]]
    rows = [separator.join([number, *endings[at % 3]]) for at, number in enumerate(numbers)]
    rows.insert(1000, "%" * LARGE)
    text = HEADER + "\n".join([*rows, "% note", "", f"?{separator}a"])
    data = read(saved(text))
    assert data.fingerprint == read(saved(text.replace("%" * LARGE, "%"))).fingerprint
    assert data.column(0)[:-1].tobytes() == np.array(list(map(float, numbers))).tobytes()


@pytest.mark.parametrize("rows", ["True,a\nFalse,b", "inf,a", "1,a%,\n2,b", "1\n2,a"])
def test_a_large_file_is_not_read_as_pandas_would_read_it(saved, rows):
    assert outcome(saved(large_arff(HEADER + rows))) == outcome(saved(HEADER + rows))


def test_the_first_fault_of_a_large_file_is_the_one_that_is_told(saved):
    with pytest.raises(InputError, match="line 6: 'x' is not a declared label"):
        read(saved(f"{HEADER}1,a\n2,x\n{'%' * LARGE}\n\0"))


@pytest.mark.parametrize("ignore", [(), "age", "soil"])
def test_a_large_file_of_sparse_rows(saved, ignore):
    small, large = FIXTURES / "sparse.arff", large_arff((FIXTURES / "sparse.arff").read_text())
    assert read(saved(large), ignore=ignore).fingerprint == read(small, ignore=ignore).fingerprint


def damaged_files(count):
    chance = random.Random(1)
    names = ["plain", "string_attribute", "instance_weights", "date_attribute", "sparse", "sparse"]
    samples = [(FIXTURES / f"{name}.arff").read_text() for name in names]
    scraps = [*",,, \t\n'\"%{}?\\-e._\x0c\xa0", "{2}", "nan", "1d", "", "", "7"]
    for _ in range(count):
        text = chance.choice(samples)
        at = chance.randrange(text.index("@data") + 6, len(text))
        yield text[:at] + chance.choice(scraps) + text[at + chance.randrange(3) :]


def test_damaged_files_give_the_same_table_or_error_at_any_size(saved):
    for text in damaged_files(50):
        assert outcome(saved(large_arff(text))) == outcome(saved(text)), text


@pytest.mark.parametrize("last", ["7,b", "{0 7,1 b}"])
def test_the_rows_of_a_large_file_may_be_spread_unevenly(saved, last):
    rows = ["%" * LARGE, "0,a %" + "-" * LARGE, *(f"{n},a" for n in range(1, 500))]
    expected = [[n, "a"] for n in range(500)] + [[7, "b"], [8, "a"]]
    assert rows_of(read(saved(HEADER + "\n".join([*rows, "%" * LARGE, last, "8,a"])))) == expected
