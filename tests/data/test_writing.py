import csv
import io

import arff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.tables import FIXTURES, assert_same, datasets, doubles, messages, rows_of, texts
from wekarank import Attribute, Dataset, InputError, read, read_matching, write

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@settings(max_examples=100)
@given(data=datasets())
def test_arff_reads_back(folder, data):
    write(data, folder / "a.arff")
    again = read(folder / "a.arff")
    assert_same(again, data)
    assert again.relation == data.relation


@settings(max_examples=100)
@given(
    rows=st.lists(st.tuples(doubles, texts, texts), min_size=1, max_size=5),
    suffix=st.sampled_from(["csv", "tsv"]),
)
def test_csv_reads_back_or_a_warning_says_that_it_will_not(folder, rows, suffix):
    numbers, *columns = zip(*rows, strict=True)
    labels = [list(dict.fromkeys(column)) for column in columns]
    codes = [list(map(known.index, column)) for known, column in zip(labels, columns, strict=True)]
    attributes = [Attribute("x"), *map(Attribute.nominal, ["kind", "c"], labels)]
    data = Dataset(np.array([numbers, *codes]).T, attributes, 2)
    with messages() as said:
        write(data, folder / f"a.{suffix}")
    again = read_matching(folder / f"a.{suffix}", data)
    assert again.column(0).tolist() == list(numbers)
    if not said:
        assert_same(read(folder / f"a.{suffix}"), data)


def test_liac_arff_reads_what_we_write(tmp_path):
    data = read(FIXTURES / "missing_values_and_class.arff")
    write(data, tmp_path / "a.arff")
    assert arff.loads((tmp_path / "a.arff").read_text())["data"] == rows_of(data)


def test_a_date_pattern_that_would_lose_time_is_widened(tmp_path):
    attributes = [Attribute(name, "date", date_format="yyyy-MM-dd") for name in "ab"]
    data = Dataset([[86_400_000, 1]], attributes)
    for name in ("a.csv", "a.arff"):
        write(data, tmp_path / name)
        again = read(tmp_path / name, class_attribute=None)
        assert (rows_of(again), again.attributes[0]) == (rows_of(data), attributes[0])
    with pytest.raises(InputError, match="outside the years"):
        write(Dataset([[1e18, 0]], attributes), tmp_path / "a.arff")


def test_gzip_is_the_same_each_time(tmp_path):
    data = read("iris")
    for name in ("a.arff.gz", "b.arff.gz"):
        write(data, tmp_path / name)
    assert (tmp_path / "a.arff.gz").read_bytes() == (tmp_path / "b.arff.gz").read_bytes()
    assert read(tmp_path / "a.arff.gz").fingerprint == data.fingerprint


@pytest.mark.parametrize(
    ("name", "options", "loss"),
    [
        ("plain.arff", {}, None),
        ("date_attribute.arff", {}, None),
        ("integer_class.csv", {}, None),
        ("instance_weights.arff", {}, "no row weights"),
        ("sparse.arff", {}, "every zero"),
        ("string_attribute.arff", {}, "'remark' will not read back as strings"),
        ("declared_class_without_rows.arff", {}, None),
        ("plain.arff", {"class_attribute": "soil"}, "class_attribute='soil'"),
        ("plain.arff", {"types": {"age": "nominal"}}, "'age' may read back as numbers"),
        ("plain.arff", {"ignore": "3-4"}, "'age' will read back as labels"),
    ],
)
def test_csv_warns_of_what_it_loses(tmp_path, name, options, loss):
    data = read(FIXTURES / name, **options)
    with messages() as said:
        write(data, tmp_path / "a.csv")
    assert [loss in text for text in said] == ([True] if loss else [])


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.xlsx files cannot be written"):
        write(read("iris"), tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="the name says csv"):
        write(read("iris"), tmp_path / "a.csv", format="arff")
    assert not list(tmp_path.iterdir())


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=1", "''-x", '=HYPERLINK("a";"b")', "-inf", "\t=1"]


def test_formulas_stay_text_and_come_back(tmp_path):
    labels = [*FORMULAS, "-1.5", "+", "-", "it's", "'quoted'"]
    attributes = [Attribute("=name"), Attribute.nominal("c", labels)]
    write(Dataset([[-2.5, code] for code in range(len(labels))], attributes, 1), tmp_path / "a.csv")
    cells = list(csv.reader(io.StringIO((tmp_path / "a.csv").read_text())))
    assert cells[0] == ["'=name", "c"]
    assert cells[1:] == [["-2.5", "'" * (label in FORMULAS) + label] for label in labels]
    data = read(tmp_path / "a.csv")
    assert (data.names, data.classes) == (("=name", "c"), tuple(labels))
