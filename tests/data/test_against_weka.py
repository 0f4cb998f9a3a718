"""Weka's loader and Java's date parser as the independent answers."""

import re

import pytest
from hypothesis import given, settings

from tests.data.tables import BUNDLED, FIXTURES, HEADER, assert_same, datasets, instants, rows_of
from tests.weka_oracle import J
from wekarank import Attribute, Dataset, InputError, read, write
from wekarank.bridge.wrappers import from_instances, to_instances


def read_by_weka(path):
    text = J("java.io.StringReader")(path.read_bytes().decode())
    return from_instances(J("weka.core.converters.ArffLoader$ArffReader")(text).getData())


def java_pattern(pattern):
    java = J("java.text.SimpleDateFormat")(pattern, J("java.util.Locale").US)
    java.setTimeZone(J("java.util.TimeZone").getTimeZone("UTC"))
    java.setLenient(False)
    return java


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return tmp_path_factory.mktemp("weka") / "a.arff"


@settings(max_examples=150)
@given(data=datasets())
def test_weka_reads_back_what_we_write(written, data):
    write(data, written)
    assert_same(read_by_weka(written), data)


@pytest.mark.parametrize("name", [*list(BUNDLED)[:3], "soybean", FIXTURES / "sparse.arff"])
def test_we_read_what_weka_reads(name):
    assert_same(read(name), read_by_weka(BUNDLED.get(name, name)))


def test_escapes_and_rare_numbers_are_wekas(saved):
    header = HEADER.replace("{a,b}", "string")
    rows = [r"1d,'\a\b\f\v\101\477\8\u00e9\%'", r'0x1.8p1,"\"\\"', r"NaN a\tb", "-.5e-1\t'?'{2}"]
    path = saved(header + "\n".join(rows) + "\n")
    assert_same(read(path), read_by_weka(path))


def date_in(path, pattern, text):
    path.write_text(f'@relation r\n@attribute on date "{pattern}"\n@data\n"{text}"\n')
    return read(path, class_attribute=None).values[0, 0]


PATTERNS = [
    "yyyy-MM-dd'T'HH:mm:ss",
    "yyyyMMddHHmmssSSS",
    "EEE MMM dd HH:mm:ss zzz yyyy",
    "EEEE, d MMMM yyyy G 'at' h 'o''clock' a",
    "yyyy.DDD kk:mm Z",
    "d/M/y K:m:s.S a XXX",
    "HH:mm",
]


@settings(max_examples=25)
@given(instant=instants)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_dates_are_written_and_read_as_in_java(written, pattern, instant):
    java = java_pattern(pattern)
    text = str(java.format(J("java.util.Date")(int(instant))))
    kept = java.parse(text).getTime()
    assert date_in(written, pattern, text) == kept
    # A pattern that would lose a part of the date is widened, so only what it holds is written.
    write(Dataset([[kept]], [Attribute("on", "date", date_format=pattern)]), written)
    line = written.read_text().splitlines()[-1]
    assert J("weka.core.Utils").unquote(line) == java.format(J("java.util.Date")(kept))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("yyyy-MM-dd", "2021-1-3"),
        ("dd-MMM-yy", "03-JAN-69"),
        ("yyyy-MM-dd HH:mm z", "2021-07-03 08:30 PDT"),
        ("yyyy-MM-dd HH:mm z", "2021-07-03 08:30 GMT+05:30"),
        ("yyyy-MM-dd HH:mmX", "2021-07-03 08:30-03"),
        ("yyyy-MM-dd", "1500-02-29"),
        ("yyyy-MM-dd", "1582-10-15"),
    ],
)
def test_dates_that_java_reads(written, pattern, text):
    assert date_in(written, pattern, text) == java_pattern(pattern).parse(text).getTime()


@pytest.mark.parametrize("text", ["2021-02-29", "1900-02-29", "1582-10-10", "2021-13-01", "2021"])
def test_dates_that_java_refuses(written, text):
    with pytest.raises(J("java.text.ParseException")):
        java_pattern("yyyy-MM-dd").parse(text)
    with pytest.raises(InputError, match=f"line 4: .*{text}"):
        date_in(written, "yyyy-MM-dd", text)


def loaded_by_weka(loader, path):
    java = J(f"weka.core.converters.{loader}")()
    java.setSource(J("java.io.File")(str(path)))
    return from_instances(java.getDataSet())


@pytest.mark.parametrize("name", ["instance_weights", "sparse", "date_attribute", "utf8_labels"])
def test_xrff_passes_both_ways_between_us_and_weka(tmp_path, capfd, name):
    data = read(FIXTURES / f"{name}.arff")
    write(data, ours := tmp_path / "ours.xrff")
    assert_same(loaded_by_weka("XRFFLoader", ours), data)
    assert "Error" not in capfd.readouterr().err
    saver = J("weka.core.converters.XRFFSaver")()
    saver.setInstances(to_instances(data).jobject)
    saver.setFile(J("java.io.File")(str(theirs := tmp_path / "theirs.xrff")))
    saver.writeBatch()
    assert_same(read(theirs), data)


def test_indented_xrff_is_read_as_weka_reads_it(saved):
    text = (FIXTURES / "kites.xrff").read_text().replace("box", "a  box")
    text = re.sub("<(label|value)>", "\\g<0>\n\t ", text).replace("</value>", " \n</value>")
    path = saved(text, "a.xrff")
    assert read(path).classes == ("a  box", "delta")
    assert_same(read(path), loaded_by_weka("XRFFLoader", path))


def test_c45_is_read_as_weka_reads_it():
    path = FIXTURES / "sailing.names"
    assert_same(read(path), loaded_by_weka("C45Loader", path))


def test_libsvm_is_read_as_weka_reads_it():
    path = FIXTURES / "gears.libsvm"
    assert_same(read(path, types={"class": "numeric"}), loaded_by_weka("LibSVMLoader", path))


def test_stray_commas_are_passed_over_as_weka_does(saved):
    path = saved(HEADER + "1,,a\n,2,b\n3, ,\t,a\n{0 4,,1 b}\n", "a.arff")
    assert rows_of(read(path)) == rows_of(read_by_weka(path))
