"""Large files must give what small ones do, and ranking one in pieces what the whole gives."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from tests.data.tables import FIXTURES, LARGE, large_csv, messages, rows_of
from wekarank import Attribute, CascadeRanker, Dataset, InputError, read, write

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


#: More than a reader samples to guess the layout and the types.
ROWS = 1100


def outcome(path, **options):
    with messages() as said:
        try:
            data = read(path, **options)
        except InputError as error:
            return str(error)
    return data.attributes, rows_of(data), sorted(said)


def table(separator=",", mark="."):
    rows = [["x", "n", "on", "kind", "c"]]
    for n in range(ROWS):
        day = f"2024-01-{n % 28 + 1:02} 08:00:00"
        rows.append([f"{n}{mark}25", str(n * 7), day, ["p", '"q, r"'][n % 2], "ab"[n % 2]])
    return [separator.join(row) for row in rows]


def test_a_large_file_gives_exact_doubles(saved):
    bits = np.random.default_rng(1).integers(0, 2**64, 2000, dtype=np.uint64).view(np.float64)
    numbers = [*map(repr, bits[np.isfinite(bits)].tolist()), "2.2250738585072011e-308", "-0"]
    data = read(saved(large_csv(["x,c", *(f"{number},a" for number in numbers)])), ignore="bulk")
    assert data.column(0).tobytes() == np.array(list(map(float, numbers))).tobytes()


CELLS = [
    *("", "NA", "-", "?", " 5 ", "007", "1e999", "inf", "nan", "1_0", "True", "1,5", "1.234", "x"),
    *('"two\nlines"', '"5"', '"open', 'a"b', "12345678901234567891", "now", "2024-02-30 08:00:00"),
    *("1500-01-01 00:00:00", "2024-03-01", "-999", "$5", "#NV", "'=1", "total", "é", "0x10", "1d5"),
]
LINES = [
    *(
        "",
        "# note",
        ",,,,,",
        "---,---,---,---,---,---",
        "1,2",
        "1,2,3,4,5,6,7",
        "Total,,195,1330,,",
    ),
]


@pytest.mark.parametrize(
    ("separator", "mark", "options"),
    [(",", ".", {}), (";", ",", {}), ("\t", ".", {"missing": ["-999", "NA"], "ignore": "bulk,on"})],
)
def test_a_late_surprise_gives_the_same_table_or_error_at_any_size(saved, separator, mark, options):
    chance, options = random.Random(1), {"ignore": "bulk", **options}
    large = large_csv(table(separator, mark), separator).splitlines()
    small = [re.sub("bb+", "b", line) for line in large]
    changes = [line.replace(",", separator) for line in LINES] + [small[0]]
    for cell in CELLS:
        row = ["1", "b", "2", "2024-01-01 08:00:00", "p", "a"]
        row[3 if cell[:4] in ("now", "2024", "1500") else chance.choice([0, 2, 2, 4])] = cell
        changes.append(separator.join(row))
    for change in changes:
        at = chance.choice([ROWS - 50, ROWS - 3, ROWS + 1])
        expected, found = (
            outcome(saved("\n".join([*lines[:at], change, *lines[at:]])), **options)
            for lines in (small, large)
        )
        assert found == expected, change


def test_labels_that_look_like_values_stay_labels(saved):
    path = saved(large_csv(["zip,is,c", *["01,true,1", "1,TRUE,01"] * ROWS]))
    data = read(path, ignore="bulk", types={"is": "nominal"})
    assert [each.labels for each in data.attributes] == [("01", "1"), ("true", "TRUE"), ("1", "01")]


def test_one_late_code_makes_a_column_labels(saved):
    data = read(saved(large_csv(["zip,c", *["12,a"] * ROWS, "07,b", "12,a"])), ignore="bulk")
    assert data.attributes[0].labels == ("12", "07")


@pytest.mark.parametrize(("error", "n_rows"), [(0, ROWS), (100_000, ROWS + 1)])
def test_a_total_below_a_large_file_is_checked_against_all_rows(saved, error, n_rows):
    total = f"{sum(range(ROWS)) + ROWS / 4},,{7 * sum(range(ROWS)) - error},,Total,"
    assert read(saved(large_csv(table()) + total), ignore="bulk").n_rows == n_rows


def test_a_column_without_a_name_is_kept_for_one_late_cell(saved):
    path = saved(large_csv(["x,,c", *["1,,a"] * ROWS, "1,late,b"]))
    assert read(path, ignore="bulk").names == ("x", "column3", "c")


@pytest.mark.parametrize("suffix", ["csv", "arff", "xrff", "arff.gz"])
@pytest.mark.parametrize("name", ["string_attribute", "sparse", "date_attribute"])
def test_a_large_file_is_ranked_as_a_small_one_and_warns_once(cli, name, suffix):
    data = read(FIXTURES / f"{name}.arff")
    known = data.take(data.y < 2)
    target = Attribute.nominal(data.names[-1], data.classes[:2])
    known = replace(known, attributes=(*data.attributes[:-1], target))
    words = "StringToWordVector" if name == "string_attribute" else None
    CascadeRanker("Logistic -R 10", filters=words).fit(known).save("m")

    def ranked(width):
        bulk = Attribute("bulk", "string", ["b" * width])
        values = sparse.hstack([sparse.csr_array((data.n_rows, 1)), sparse.csr_array(data.values)])
        values = values if data.is_sparse else values.toarray()
        write(Dataset(values, [bulk, *data.attributes], data.n_attributes), f"rows.{suffix}")
        ids = f"{data.names[0]},{data.names[-1]}"
        return cli("rank", f"rows.{suffix}", "-l", "m", "--id", ids, "--probabilities", "--json")

    small, large = ranked(1), ranked(LARGE // 6)
    assert (large.json, large.err) == (small.json, small.err)
    assert large.json["ids"]["tree"] == [row[-1] for row in rows_of(data)]
    assert large.err.count("Each counts as a miss") == 1


@pytest.mark.parametrize(
    ("training", "early", "late", "way_out", "plain"),
    [
        (["0", "9000"], "1.234", '"1.234,5"', "--decimal comma", ["1234", "1234.5"]),
        (
            *(["13/01/2024", "13/12/2024"], "01/02/2024", "01/13/2024"),
            *("--type x=date:MM/dd/yyyy", ["2024-01-02", "2024-01-13"]),
        ),
    ],
)
def test_late_rows_never_change_the_meaning_of_ranked_ones_in_silence(
    saved, rank, training, early, late, way_out, plain
):
    train = saved("x,c\n{0},p\n{0},p\n{1},q\n".format(*training), "train.csv")
    path = saved(large_csv(["x\tc", *[f"{early}\tp"] * ROWS, f"{late}\tp"], "\t"))
    refused = rank(train, path)
    assert refused.code == 2
    assert re.search(f"line {ROWS + 2}: .*{way_out}", refused.err)
    found = rank(train, path, "--probabilities", *way_out.split()).json["probabilities"]
    plain_file = saved("x,c\n{},p\n{},p\n".format(*plain), "plain.csv")
    first, last = rank(train, plain_file, "--probabilities").json["probabilities"]
    assert first != last
    assert found == [first] * ROWS + [last]
