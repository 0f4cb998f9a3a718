"""The formats other than ARFF and CSV."""

import gzip
import io
import random
import shutil
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from tests.data.tables import FIXTURES, assert_same, datasets, messages, rows_of
from wekarank import InputError, read, read_matching, write

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")

FRUIT = [[1.5, "pear"], [7.25, "melon"], [1.75, "pear"], [6.5, "melon"]]
SAMPLES = {
    "kilns.dat": [
        [950, 6, "earthen"],
        [1250.5, 12, "stone"],
        [600, 2, "earthen"],
        [1300, 14, "stone"],
    ],
    "sailing.data": [
        [12.5, "clear", "sail"],
        [31, "rain", "moor"],
        [9, "cloud", "sail"],
        [None, "rain", "moor"],
    ],
    "kites.xrff": [[1.2, "box"], [2.4, "delta"], [1.1, "box"], [2.2, "delta"]],
    "gears.libsvm": [[0.5, 0, 2, "1"], [0, 1.5, 0, "2"], [0.7, 1, 4, "3"], [0.4, 0, 2.5, "1"]],
    "fruit.xlsx": FRUIT,
    "fruit.parquet": FRUIT,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_by_its_name_and_by_its_content(saved, rank, name):
    data, content = read(FIXTURES / name), (FIXTURES / name).read_bytes()
    assert (rows_of(data), data.class_index) == (SAMPLES[name], data.n_attributes - 1)
    assert read_matching(FIXTURES / name, data).fingerprint == data.fingerprint
    ids = rank(data, FIXTURES / name, "--id", "last").json["ids"]
    assert list(ids.values()) == [[row[-1] for row in SAMPLES[name]]]
    if name != "sailing.data":
        assert read(saved(gzip.compress(content), "download")).fingerprint == data.fingerprint
        assert read(io.BytesIO(content)).fingerprint == data.fingerprint


def test_folders_give_each_table_once_and_pass_over_lookalikes(tmp_path, found_in):
    for name in [*SAMPLES, "sailing.names"]:
        shutil.copy(FIXTURES / name, tmp_path)
    (tmp_path / "game.dat").write_bytes(b"\0\1")
    (tmp_path / "iris.data").write_text("5.1,3.5,setosa\n7,3.2,versicolor\n")
    (tmp_path / "iris.names").write_text("1. Title: Iris Plants Database\n2. Sources: Fisher\n")
    assert found_in(tmp_path) == [
        "fruit.parquet",
        "fruit.xlsx",
        "gears",
        "kilns",
        "kites",
        "sailing",
    ]
    assert read(tmp_path / "iris.data").names == ("column1", "column2", "column3")


def test_the_names_file_of_c45_data_is_not_written_over(cli, tmp_path):
    for name in ("sailing.data", "sailing.names"):
        shutil.copy(FIXTURES / name, tmp_path)
    done = cli("convert", "sailing.data", "sailing.names", "--format", "csv")
    assert (done.code, "already reads" in done.err) == (2, True)


@pytest.mark.parametrize("name", [*SAMPLES, "sailing.names", "plain.arff", "gzip.arff.gz"])
def test_a_cut_or_scrambled_file_gives_a_table_or_our_error(saved, name):
    chance, whole, n_refused = random.Random(1), (FIXTURES / name).read_bytes(), 0
    for each in ("sailing.data", "sailing.names"):
        saved((FIXTURES / each).read_bytes(), each)
    for turn in range(40):
        content = bytearray(whole[: chance.randrange(len(whole))] if turn % 4 == 0 else whole)
        for _ in range(turn % 4):
            content[chance.randrange(len(content))] = chance.choice([*b",:.{<\n9", turn * 6])
        n_refused += 1
        with suppress(InputError):
            assert read(saved(bytes(content), name)).n_rows
            n_refused -= 1
    assert n_refused > 5


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@settings(max_examples=60)
@given(data=datasets())
def test_xrff_reads_back_unless_xml_cannot_hold_it(folder, data):
    texts = [data.relation, *data.names, *(text for a in data.attributes for text in a.labels)]
    if set("".join(texts)) & set("\0\x1a\x1e"):
        with pytest.raises(InputError, match="control codes"):
            write(data, folder / "a.xrff")
        return
    write(data, folder / "a.xrff")
    assert_same(read(folder / "a.xrff"), data)


@settings(max_examples=30)
@given(data=datasets())
def test_parquet_reads_back(folder, data):
    write(data, folder / "a.parquet")
    assert rows_of(read_matching(folder / "a.parquet", data)) == rows_of(data)


def test_keel_with_spaces_in_labels_gaps_and_its_own_class(saved):
    text = (
        "@relation r\n@attribute Risk{very low, high}\n@attribute Body mass real[0,9]\n"
        "@input Body mass\n@output Risk\n@data\nvery low, <null>\nhigh,2.5\n"
    )
    data = read(saved(text, "a.dat"))
    assert (data.names, data.class_index) == (("Risk", "Body mass"), 0)
    assert rows_of(data) == [["very low", None], ["high", 2.5]]
    with pytest.raises(InputError, match="line 9: 'low' is not a declared label"):
        read(saved(text + "low,1\n", "a.dat"))


@pytest.mark.parametrize("size", ["real", "real [0, 9]"])
@pytest.mark.parametrize("risk", ["{low, high}", "[low, high]"])
@pytest.mark.parametrize("roles", ["", "@inputs Size\n@outputs Risk\n"])
def test_keels_label_lists_and_nulls_with_or_without_ranges_and_roles(saved, size, risk, roles):
    header = f"@relation r\n@attribute Size {size}\n@attribute Risk {risk}\n{roles}@data\n"
    data = read(saved(header + "1, high\n" * 9000 + "<null>, low\n2, <null>\n", "a.dat"))
    assert data.classes == ("low", "high")
    assert rows_of(data)[-3:] == [[1, "high"], [None, "low"], [2, None]]


KEEL = "@relation r\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in ("Id", "X", "Y", "Z"))


@pytest.mark.parametrize(
    ("roles", "names", "target"),
    [
        ("@inputs X, Z\n@outputs Y", "XYZ", 1),
        ("@inputs x\n@outputs y, z", "XZ", 1),
        ("@inputs X, Y, Z", ["Id", *"XYZ"], 0),
    ],
)
def test_keels_inputs_settle_what_is_left_out(saved, roles, names, target):
    with messages() as said:
        data = read(saved(f"{KEEL}{roles}\n@data\n0,1,0,1\n", "a.dat"))
    assert (data.names, data.class_index) == (tuple(names), target)
    assert said == []


@pytest.mark.parametrize("role", ["@inputs", "@outputs"])
def test_a_role_for_an_undeclared_attribute_stops(saved, role):
    with pytest.raises(InputError, match=f"line 6: {role} has 'Idd', .* Did you mean 'Id'"):
        read(saved(f"{KEEL}{role} Idd\n@data\n0,1,0,1\n", "a.dat"))


def test_another_output_of_keel_can_be_the_class(saved):
    text = (
        "@attribute x real\n@attribute a {p,q}\n@attribute b {r,s}\n@outputs a, b\n@data\n1,p,s\n"
    )
    assert rows_of(read(saved(text, "a.dat"), class_attribute="a", ignore="b")) == [[1, "p"]]


def test_arff_under_keels_suffix_keeps_its_quoting(saved):
    path = FIXTURES / "quotes_and_escapes.arff"
    assert read(saved(path.read_bytes(), "a.dat")).fingerprint == read(path).fingerprint


def test_c45_with_comments_ignored_columns_and_a_test_file(saved):
    saved(
        "| prose: here\n>50K, <=50K.\nid: ignore.\nage: continuous\njob: a\\,b,\n c d.\n", "a.names"
    )
    saved("7, 39, a\\,b, <=50K\n", "a.data")
    data = read(saved("|1x3\n8, 2.5, c d, >50K.\n", "a.test"))
    assert (data.names, rows_of(data)) == (("age", "job", "Class"), [[2.5, "c d", ">50K"]])
    assert rows_of(read(data.source.replace("a.test", "a.names"))) == [[39, "a,b", "<=50K"]]


def test_c45s_discrete_and_ordered_attributes(saved):
    saved("ash, elm.\ntag: ignore.\nsoil: discrete 3.\nsize: [ordered] low, high.\n", "a.names")
    data = read(saved("7,wet,high,ash\n8,?,low,elm\n9,dry,low,elm\n", "a.data"))
    assert [(each.kind, each.labels) for each in data.attributes] == [
        ("nominal", labels) for labels in [("wet", "dry"), ("low", "high"), ("ash", "elm")]
    ]
    later = read_matching(saved("1,dry,low,ash\n2,?,low,ash\n", "a.test"), data)
    assert rows_of(later) == [["dry", "low", "ash"], [None, "low", "ash"]]


@pytest.mark.parametrize("entry", ["age: whole number", "age continuous", "girth: continuous"])
def test_one_faulty_entry_does_not_make_a_names_file_prose(saved, entry):
    saved(f"ash, elm.\ngirth: continuous.\n{entry}.\n", "a.names")
    with pytest.raises(InputError, match=r"a\.names: '(age|girth).* name in \.csv"):
        read(saved("1,2,ash\n3,4,elm\n", "a.data"))
    assert read(saved("1,2,ash\n3,4,elm\n", "a.csv")).n_rows == 2


LIBSVM = "1 1:0.5 2:1\n2 1:1.5 2:2\n"


def test_nan_in_libsvm_is_missing(saved):
    assert rows_of(read(saved(f"1 1:2.5 2:nan\n{LIBSVM}", "a.svm")))[0] == [2.5, None, "1"]


@pytest.mark.parametrize(
    "row", ["1 1:2 2:inf", "1 1:? 2:1", "1 1:2 2:", "1 1:2 2", "oak 1:0.5 2:1"]
)
def test_one_faulty_row_does_not_make_libsvm_csv(saved, row):
    with pytest.raises(InputError, match=r"line 3: .* is not a row of LIBSVM"):
        read(saved(f"{LIBSVM}{row}\n", "a.txt"))


@pytest.mark.parametrize(
    "text", ["n from to\n1 10:30 11:45\n2 10:35 11:50\n", "Mon 09:00 17:00\nTue 09:30 17:30\n"]
)
def test_times_between_spaces_are_not_libsvm(saved, text):
    assert not read(saved(text, "a.txt")).is_sparse


def test_libsvms_64_bit_labels_stay_apart(saved):
    big = 2**63 - 2
    text = f"# ids\n{big + 1} 1:1\n\n +{big} 1:2 # b\n-1.0 1:3\nnan 1:4\n{big}\n"
    data = read(saved(text, "a.libsvm"))
    assert data.classes == ("-1", str(big), str(big + 1))
    assert [row[1] for row in rows_of(data)] == [str(big + 1), str(big), "-1", None, str(big)]


@pytest.mark.parametrize(
    ("declared", "real", "label"),
    [
        ("ISO-8859-2", "iso-8859-2", "jodła"),
        ("Shift_JIS", "shift_jis", "さくら"),
        ("koi8-r", "koi8-r", "дуб"),
        ("UTF-16", "utf-16", "jodła"),
        ("ISO-8859-1", "utf-8", "jodła"),
        ("utf-8", "cp1252", "Weißföhre"),
    ],
)
@pytest.mark.parametrize("name", ["a.xrff", "download"])
def test_xrff_names_its_own_encoding(saved, declared, real, label, name):
    text = (FIXTURES / "kites.xrff").read_text().replace("utf-8", declared).replace("box", label)
    assert read(saved(text.encode(real), name)).classes == (label, "delta")


def test_libsvm_files_of_one_data_set_match_whatever_their_last_index(saved):
    data = read(saved("+1 0:1 3:2 # first\n-1 2:5\n", "a.libsvm"))
    assert (data.names[0], data.classes, data.is_sparse) == ("att_0", ("-1", "1"), True)
    assert rows_of(read_matching(saved("-1 1:4\n", "b.libsvm"), data)) == [[0, 4, 0, 0, "-1"]]
    with pytest.raises(InputError, match="line 3: '1 5:1 2:1' is not a row"):
        read(saved("1 1:1\n\n1 5:1 2:1\n2 1:1\n", "c.libsvm"))
    with pytest.raises(InputError, match="limit"):
        read(saved("1 2000000000:1\n", "d.libsvm"))


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE dataset [<!ENTITY e "box">]>',
        '<!DOCTYPE dataset [<!ENTITY e SYSTEM "label.txt">]>',
        '<!DOCTYPE dataset SYSTEM "entities.dtd">',
    ],
)
def test_xrff_expands_no_entity_and_opens_no_other_file(saved, monkeypatch, doctype):
    monkeypatch.chdir(saved("box", "label.txt").parent)
    saved('<!ENTITY e "box">', "entities.dtd")
    text = (FIXTURES / "kites.xrff").read_text().replace("<dataset", doctype + "<dataset")
    with pytest.raises(InputError, match="entity 'e' is not expanded"):
        read(saved(text.replace("<value>box", "<value>&e;"), "a.xrff"))


def test_parquet_keeps_a_named_index_and_spares_ignored_columns(tmp_path, rank):
    columns = {"tags": [[1], [2]], "x": [0.5, 1.5], "c": [2, 1]}
    frame = pd.DataFrame(columns, pd.Index([2**60 + 1, 5], name="id"))
    frame.to_parquet(path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r"a\.parquet: the column 'tags' holds"):
        read(path)
    data = read(path, ignore="id,tags")
    assert rows_of(data) == [[0.5, "2"], [1.5, "1"]]
    assert rank(data, path, "--id", "id").json["ids"] == {"id": [str(2**60 + 1), "5"]}
    assert np.array_equal(read(path, ignore="1-3", types={"c": "numeric"}).column(0), [2, 1])


@pytest.mark.parametrize(
    ("name", "library"), [("fruit.xlsx", "python_calamine"), ("fruit.parquet", "pyarrow")]
)
def test_a_missing_extra_is_named(monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=f" -m pip install {library.replace('_', '-')}$"):
        read(FIXTURES / name)
