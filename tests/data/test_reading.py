import gzip
import json
import os
import threading
import zipfile

import numpy as np
import pytest

from tests.data.tables import FIXTURES, HEADER, LARGE, large_arff, messages, rows_of
from tests.helpers import run_python
from wekarank import InputError, read

CASES = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))["files"]

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def enlarged(name):
    """A fixture's bytes as a large file, and how many times that has the rows."""
    content = (FIXTURES / name).read_bytes()
    if name.endswith(".gz"):
        return gzip.compress(large_arff(gzip.decompress(content)), 1), 1
    if name.endswith(".arff"):
        return large_arff(content), 1
    rows = content.partition(b"\n")[2]
    return content + rows * (LARGE // len(rows)), 1 + LARGE // len(rows)


@pytest.mark.parametrize("name", [name for name in CASES if "rows" in CASES[name]])
def test_ordinary_files(saved, name):
    data, expected = read(FIXTURES / name), CASES[name]
    assert [(a.name, a.kind, a.date_format) for a in data.attributes] == [
        (entry["name"], entry["type"], entry.get("format")) for entry in expected["attributes"]
    ]
    for attribute, entry in zip(data.attributes, expected["attributes"], strict=True):
        assert attribute.kind != "nominal" or list(attribute.labels) == entry["labels"]
    assert rows_of(data) == expected["rows"]
    assert data.weights.tolist() == expected["weights"]
    assert data.class_index == data.n_attributes - 1

    content, times = enlarged(name)
    large = read(saved(content, name))
    assert large.take(range(data.n_rows)).fingerprint == data.fingerprint
    np.testing.assert_array_equal(large.dense(), np.tile(data.dense(), (times, 1)))


@pytest.mark.parametrize("name", [name for name in CASES if "error" in CASES[name]])
@pytest.mark.parametrize("is_large", [False, True])
def test_faulty_files(saved, name, is_large):
    path = saved(enlarged(name)[0], name) if is_large else FIXTURES / name
    with pytest.raises(InputError) as caught:
        read(path)
    assert caught.value.line == CASES[name]["error"]["line"]
    assert all(word in caught.value.message for word in CASES[name]["error"]["must_name"])
    assert name in str(caught.value)


@pytest.mark.parametrize("name", ["plain.arff", "plain.csv"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(saved, name, end, encoding):
    text = (FIXTURES / name).read_text(encoding="utf-8").replace("oak", "Weißföhre€")
    expected = read(saved(text, name)).fingerprint
    content = text.replace("\n", end).encode(encoding)
    assert read(saved(content, name)).fingerprint == expected
    assert read(saved(gzip.compress(content), "packed")).fingerprint == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_an_accent_far_down_a_long_file_decides_its_encoding(saved, encoding):
    text = "x,remark,c\n" + f"1,{'sound ' * 1600},oak\n" * 999 + "2,,chêne\n"
    assert read(saved(text.encode(encoding))).classes == ("oak", "chêne")


def test_a_named_encoding_is_used(saved):
    path = saved("x,c\n1,дуб\n".encode("koi8-r"))
    assert read(path, encoding="koi8-r").classes == ("дуб",)
    with pytest.raises(InputError, match="line 2: this line is not valid ascii"):
        read(path, encoding="ascii")
    with pytest.raises(InputError, match="no encoding 'hex'"):
        read(path, encoding="hex")


def trees(words):
    return "x,c\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words.split()))


GERMAN = "Föhre Lärche Weißtanne Rüster"
ASCII_ROWS = f"1,{'sound' * 2000}\n" * 250


def test_a_guess_of_windows_1252_shows_the_text_that_it_gives(saved):
    with messages() as said:
        assert read(saved(trees(GERMAN).encode("cp1252"))).classes == tuple(GERMAN.split())
    assert "read as Windows-1252, as in 'Föhre Lärche Weißtanne' (encoding)" in said[0]


@pytest.mark.parametrize("above", ["", ASCII_ROWS], ids=["at the top", "far down"])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "dąb świerk jodła wiąz"),
        ("cp1251", "дуб сосна берёза ясень"),
        ("cp1254", "meşe kay\u0131n söğüt \u0131hlamur"),
        ("gb18030", "松树 橡树 榆树 柳树 杨树"),
        ("cp932", "さくら 松 スギ ひのき 竹 もみじ"),
        ("cp949", "소나무 참나무 은행나무"),
    ],
)
def test_another_code_page_stops_and_is_named(saved, encoding, words, above):
    path = saved(trees(words).replace("\n", "\n" + above, 1).encode(encoding))
    with pytest.raises(InputError, match=f"likely encoding='{encoding}' \\('{words.split()[0]} "):
        read(path)
    assert " ".join(read(path, encoding=encoding).classes).endswith(words)


def test_a_stop_shows_the_words_in_which_windows_1252_differs(saved):
    with pytest.raises(InputError, match=r"'cp1250' \('jodła .*'cp1252' \('jod³a "):
        read(saved(trees("róg jodła świerk dąb").encode("cp1250")))


@pytest.mark.parametrize("gap", ["", ASCII_ROWS], ids=["near", "far"])
@pytest.mark.parametrize("words", [GERMAN, "é è", "松树 橡树", "дуб сосна"])
@pytest.mark.parametrize("is_first", [True, False])
def test_naming_utf8_finds_a_stray_byte(saved, words, gap, is_first):
    parts = [trees(words)[4:].encode(), gap.encode(), b"3,Gr\xf6sse\n"]
    content = b"x,c\n" + b"".join(parts[::-1] if is_first else parts)
    line = content.count(b"\n", 0, content.index(b"\xf6s")) + 1
    place = f"table.csv, line {line}: this line is not valid utf-8 text after '3,Gr'"
    with pytest.raises(InputError, match=place):
        read(saved(content), encoding="utf-8")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_cut_inside_a_letter_names_its_last_line(saved, end, encoding, pack):
    content = f"x,c\n1,上\n{ASCII_ROWS}上".replace("\n", end).encode(encoding)[:-1]
    with pytest.raises(InputError, match=f"line 253: .* not valid {encoding} text at its start"):
        read(saved(pack(content)))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
@pytest.mark.parametrize("name", ["latin1_labels.arff", "gzip.arff.gz", "plain.csv"])
def test_a_pipe(tmp_path, name):
    os.mkfifo(pipe := tmp_path / "pipe")
    content = (FIXTURES / name).read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert rows_of(read(pipe)) == CASES[name]["rows"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\xac\xed\x00\x05sr", "Weka model"),
        (bytes(range(256)) * 4, "binary"),
        (bytes(5000), "binary"),
        (b"x,c\n1,ash\0\n" + b"2.5,elm\n" * 40, "line 2: there is a NUL"),
        (b"x,c\n1,a\n2,\0\n", "line 3: there is a NUL"),
        (gzip.compress(b"x,c\n1,a\n" * 99, mtime=0)[:-12], "cut short"),
        (b'[{"x": 1, "c": "a"}]', "JSON"),
        (b"<!DOCTYPE html>\n<html>", "HTML"),
    ],
)
def test_other_kinds_of_file_are_named(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(content))


def test_a_broken_workbook_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match="not a whole Excel"):
        read(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    ("make", "limit", "line"),
    [
        (lambda: HEADER + "1,a\n" + "1" * 32_000_001, "32,000,000", 6),
        (lambda: "% " + "x" * 32_000_000 + "\n" + HEADER, "32,000,000", 1),
        (
            lambda: "".join(f"@attribute a{n} real\n" for n in range(10**6 + 1)),
            "1,000,000",
            10**6 + 1,
        ),
        (lambda: "x," * 10**6 + "c\n" + "1," * 10**6 + "a\n", "1,000,000", 1),
        (lambda: gzip.compress(b"1,a\n" * 2_500_000) * 1000, "2,000,000,000", None),
    ],
    ids=["row", "header line", "attributes", "columns", "unpacked"],
)
def test_the_manuals_limits(saved, make, limit, line):
    with pytest.raises(InputError, match=f"limit of {limit}") as caught:
        read(saved(make()))
    assert caught.value.line == line


@pytest.mark.parametrize("name", ["plain.arff", "plain.csv", "sparse.arff"])
@pytest.mark.parametrize(
    ("options", "names", "target"),
    [
        ({"class_attribute": "soil"}, "girth age soil tree", "soil"),
        ({"class_attribute": 3, "ignore": ["girth"]}, "age soil tree", "soil"),
        ({"ignore": "tree"}, "girth age soil", "soil"),
        ({"class_attribute": "first", "ignore": "1-2"}, "soil tree", "soil"),
        ({"ignore": ["age, 3", 1]}, "tree", "tree"),
        ({"class_attribute": None, "ignore": "3-last"}, "girth age", None),
        ({"class_attribute": "none"}, "girth age soil tree", None),
    ],
)
def test_class_and_ignore(name, options, names, target):
    data, whole = read(FIXTURES / name, **options), read(FIXTURES / name)
    assert rows_of(data) == rows_of(whole.select(map(whole.index_of, names.split())))
    assert data.class_index == (target and names.split().index(target))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"class_attribute": "tre"}, "Did you mean 'tree'"),
        ({"class_attribute": 0}, "from 1 to 4"),
        ({"class_attribute": "age", "ignore": "2"}, "both the class and ignored"),
        ({"ignore": "first-last"}, "every attribute"),
        ({"types": {"age": "nomnal"}}, "Did you mean 'nominal'"),
        ({"types": {"age": "date:YYYY"}}, "the year is yyyy"),
        ({"types": {"soil": "numeric"}}, "'wet'"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": "dot"}, "point, comma"),
        ({"header_line": -1}, "at least 0"),
    ],
)
def test_bad_settings(options, cause):
    with pytest.raises(InputError, match=cause):
        read(FIXTURES / "plain.arff", **options)


def test_an_ignored_attribute_is_not_read():
    assert read(FIXTURES / "sparse_omitted_string.arff", ignore="remark").n_attributes == 3
    assert read(FIXTURES / "error_infinity.arff", ignore="age").n_rows == 12


@pytest.mark.parametrize("name", ["plain.arff", "plain.csv", "sparse.arff"])
def test_stated_types(name):
    data = read(FIXTURES / name, types={"age": "nominal", "soil": "string"})
    assert [a.kind for a in data.attributes] == ["numeric", "nominal", "string", "nominal"]
    assert rows_of(data)[1] == [4.5, "11", "dry", "elm"]


def test_csv_settings_on_arff_are_not_passed_over_in_silence():
    with messages() as said:
        read(FIXTURES / "plain.arff", separator=";")
    assert "no effect" in said[0]


def test_data_files_of_a_folder(tmp_path, cli, found_in):
    for name in ["b.CSV", "a.arff.gz", "c.tsv", "notes.txt", "._a.arff", "~$b.csv", "d.gz"]:
        (tmp_path / name).write_text(HEADER + "1,a\n2,b\n" * 2 + f"{sum(name.encode())},a\n")
    (tmp_path / "e.csv").mkdir()
    assert found_in(tmp_path) == ["a", "b", "c"]
    assert "holds no data file" in cli("batch", "e.csv", "-o", "results").err


@pytest.mark.parametrize("name", ["iris", FIXTURES / "plain.csv"])
def test_small_files_need_no_heavy_import(name):
    done = run_python("-X", "importtime", "-m", "wekarank", "info", name)
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert done.code == 0, done.err
    assert imported & {"numpy", "pandas", "scipy", "jpype", "matplotlib"} == {"numpy"}
