import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.data.tables import FIXTURES, assert_same, messages, rows_of
from tests.data.witness import as_tested
from wekarank import (
    Attribute,
    CascadeRanker,
    Dataset,
    InputError,
    evaluate,
    read,
    read_matching,
    write,
)

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")


def header_of(*attributes):
    return Dataset(np.empty((0, len(attributes))), attributes, len(attributes) - 1)


TREES = read(FIXTURES / "plain.arff")
GROVE = TREES.take([])


@pytest.fixture
def joined(cli):
    """What ``wekarank convert`` makes of several files, and what it says meanwhile."""

    def join(files, *flags):
        done = cli("convert", *(f"-t{file}" for file in files), "joined.arff", *flags)
        return read("joined.arff") if done.code == 0 else None, done.err

    return join


@pytest.mark.parametrize("name", ["instance_weights.arff", "sparse.arff"])
def test_attributes_and_labels_in_another_order(name):
    data = read(FIXTURES / name)
    header = header_of(
        Attribute.nominal("tree", ["oak", "yew", "ash", "elm"]),
        Attribute("girth"),
        Attribute.nominal("soil", ["dry", "wet"]),
    )
    matched = read_matching(FIXTURES / name, header)
    assert (matched.attributes, matched.class_index) == (header.attributes, 2)
    assert rows_of(matched) == [[tree, girth, soil] for girth, _, soil, tree in rows_of(data)]
    assert (matched.is_sparse, matched.weights.tolist()) == (data.is_sparse, data.weights.tolist())


@pytest.mark.parametrize("name", ["plain.csv", "sparse.arff"])
def test_an_absent_class_is_missing_and_an_absent_attribute_is_an_error(tmp_path, name):
    write(read(FIXTURES / name, ignore="tree"), tmp_path / name)
    assert read_matching(tmp_path / name, GROVE).y.tolist() == [-1] * 12
    with pytest.raises(InputError, match="the attributes 'girth', 'age', but this data does not"):
        as_tested(TREES, read(FIXTURES / name, ignore="1-2"))


def test_unseen_labels_are_missing_and_counted(saved):
    path = saved("soil,age,girth\nbog,1,2\nwet,1,2\nbog,1,2\nsand,1,2\n")
    with messages() as said:
        data = read_matching(path, GROVE)
    assert [row[2] for row in rows_of(data)] == [None, "wet", None, None]
    assert len(said) == 1
    assert "'soil' counts as missing in 3 rows" in said[0]
    assert "'bog', 'sand'" in said[0]


@pytest.mark.parametrize(
    ("labels", "cells", "expected"),
    [
        (["1", "01", "1.0"], ["01", "1.0", "1", "1.00"], ["01", "1.0", "1", None]),
        (["01", "2.0"], ["1", "2", '"2,0"'], ["01", "2.0", "2.0"]),
        (["NA", "EU"], ["NA", "", "N/A"], ["NA", None, None]),
        (["true", "false"], ["TRUE", "False"], ["true", "false"]),
        (["=1", "2020-01-01"], ["'=1", "2020-01-01"], ["=1", "2020-01-01"]),
        (["elm", "Red Oak"], ["Elm", "red  oak"], ["elm", "Red Oak"]),
        (["co", "CO"], ["Co", "CO"], [None, "CO"]),
    ],
)
def test_csv_cells_are_read_as_the_headers_labels(saved, labels, cells, expected):
    header = header_of(Attribute("x"), Attribute.nominal("c", labels))
    path = saved("c,x\n" + "".join(f"{cell},007\n" for cell in cells))
    assert rows_of(read_matching(path, header)) == [[7, label] for label in expected]


def test_text_in_a_numeric_attribute_is_refused_with_its_line(saved):
    with pytest.raises(InputError, match=r"line 3: 'age' holds numbers, but 'old'"):
        read_matching(saved("girth,age,soil\n1,2,wet\n1,old,wet\n"), GROVE)


def test_dates_follow_the_headers_pattern_unless_told_otherwise(saved):
    header = header_of(Attribute("on", "date", date_format="dd/MM/yyyy"), Attribute("c"))
    for text, types, days in [
        ("02/01/1970", None, 1),
        ("1970-01-03", None, 2),
        ("02/01/1970", {"on": "date:M/d/y", "absent": "string"}, 31),
    ]:
        data = read_matching(saved(f"on,c\n{text},1\n"), header, types=types)
        assert (data.attributes, data.values[0, 0]) == (header.attributes, days * 86_400_000)


def test_numbers_and_labels_are_converted_where_the_types_differ():
    data = Dataset([[2, 0]], [Attribute("a"), Attribute.nominal("b", ["1.5", "x"])])
    train = Dataset([[0, 0], [0, 1]], [Attribute("b"), Attribute.nominal("a", ["1", "2"])], 1)
    assert as_tested(train, data) == [[1.5, "2"]]
    with pytest.raises(InputError, match="'b' holds numbers, but 'x' is not one"):
        as_tested(train, Dataset([[2, 1]], data.attributes))


def test_strings_keep_their_own_table(saved):
    header = read(FIXTURES / "string_attribute.arff")
    data = read_matching(saved("girth,age,remark\n1,2,new\n1,2,007\n"), header)
    assert data.attributes[2] == Attribute("remark", "string", ("new", "007"))


def test_retyped_names_are_matched(saved):
    with messages() as said:
        data = read_matching(saved("Girth,AGE,soil\n1,2,dry\n"), GROVE)
    assert rows_of(data) == [[1, 2, "dry", None]]
    assert said == []


def test_a_file_without_names_is_taken_in_order(saved):
    assert rows_of(read_matching(saved("1,2,dry\n"), GROVE)) == [[1, 2, "dry", None]]
    assert rows_of(read_matching(saved("1,2,dry,oak\n"), GROVE)) == [[1, 2, "dry", "oak"]]
    with pytest.raises(InputError, match="2 columns cannot be matched"):
        read_matching(saved("1,2\n"), GROVE)


def test_ids_come_as_the_files_own_text(saved, rank):
    path = saved(",id,girth,age,soil,junk\n0,007,1.50,2,dry,1/2/2020\n1,NA,3,4,wet,2/1/2020\n")
    ids = rank(TREES, path, "--id", "id,girth", "--id", "index").json["ids"]
    assert ids == {"id": ["007", "NA"], "girth": ["1.50", "3"], "index": ["0", "1"]}
    assert rows_of(read_matching(path, GROVE)) == [[1.5, 2, "dry", None], [3, 4, "wet", None]]


def test_ids_from_sparse_arff(rank):
    found = rank(TREES, FIXTURES / "sparse.arff", "--probabilities", "--id", "girth,tree").json
    ids, data = found["ids"], read_matching(FIXTURES / "sparse.arff", GROVE)
    assert (ids["girth"][:3], ids["tree"][:3]) == (["0", "4.5", "?"], ["ash", "elm", "oak"])
    assert data.fingerprint == read(FIXTURES / "sparse.arff").fingerprint
    assert found | {"ids": {}} == rank(TREES, FIXTURES / "sparse.arff", "--probabilities").json


@pytest.mark.parametrize("is_sparse", [False, True])
def test_new_classes_follow_the_training_classes_and_are_hidden_from_the_learner(saved, is_sparse):
    data = read(saved("girth,age,soil,tree\n1,2,wet,yew\n1,2,wet,elm\n1,2,wet,\n1,2,wet,fir\n"))
    data = replace(data, values=sparse.csr_array(data.values)) if is_sparse else data
    with messages() as said:
        result = evaluate("NaiveBayes", TREES, test=data, rankings=True)
    assert (result.classes, result.actual.tolist()) == (
        (*GROVE.classes, "yew", "fir"),
        [3, 1, -1, 4],
    )
    unlabelled = CascadeRanker("NaiveBayes").fit(TREES).rank(data.select([0, 1, 2]))
    assert result.rankings.tolist() == unlabelled.tolist()
    assert ["2 rows" in text and "'yew', 'fir'" in text for text in said] == [True]


def test_joined_files_are_the_one_file_that_has_all_their_rows(saved, joined):
    first = saved("zip,remark,x,c\n01,,1,7\n02,,2,8\n", "a.csv")
    second = saved("C,x,spare,remark,zip\n9.0,3,0,bent,10\n7,4,0,,01\n", "b.csv")
    whole = read(saved(first.read_text() + "10,bent,3,9\n01,,4,7\n"))
    data, said = joined([first, second])
    assert data.fingerprint == whole.fingerprint
    assert "left out 'spare'" in said
    data, said = joined([first, saved("zip,remark,x\n01,,1\n", "d.csv")])
    assert data is None
    assert re.search(r"d\.csv: .* attribute 'c', but this data does not", said)


def test_the_ids_of_joined_files_are_their_own_text(saved, cli):
    saved("zip,x,c\n01,1,7\n02,2,8\n", "a.csv")
    saved("C,x,zip\n8.0,3,10\n7,4,01\n", "b.csv")
    cli("evaluate", "-ta.csv", "-tb.csv", "-x", 2, "--id", "zip", "--rankings", "lists.csv")
    assert pd.read_csv("lists.csv", dtype=str)["zip"].tolist() == ["01", "02", "10", "01"]


def test_a_file_joins_a_models_rows_as_it_would_their_file(saved, cli):
    first = saved("zip,remark,x,c\n01,,1,7\n02,,2,8\n", "a.csv")
    second = saved("C,x,spare,remark,zip\n9.0,3,0,bent,10\n7,4,0,,01\n", "b.csv")
    CascadeRanker("ZeroR").fit(first).update(second).save("m", data=True)
    cli("convert", "m", "rows.arff")
    whole = read(saved(first.read_text() + "10,bent,3,9\n01,,4,7\n"))
    assert read("rows.arff").fingerprint == whole.fingerprint


@pytest.mark.parametrize(
    "name", ["instance_weights", "sparse", "string_attribute", "date_attribute"]
)
def test_joined_parts_give_back_the_whole(tmp_path, joined, name):
    data = read(FIXTURES / f"{name}.arff")
    backwards = data.select(reversed(range(data.n_attributes)))
    write(backwards.take(range(5, data.n_rows)), tmp_path / "rest.arff")
    write(data.take(range(5)), tmp_path / "first.arff")
    assert_same(joined(["first.arff", "rest.arff"])[0], data)


def test_text_below_the_first_files_numbers_gets_advice_that_works(saved, joined):
    files = [saved("x,c\n2,a\n", "a.csv"), saved("x,c\n5more,b\n", "b.csv")]
    refused, advice = joined(files)
    assert (refused, "--type x=nominal" in advice) == (None, True)
    assert rows_of(joined(files, "--type", "x=nominal")[0]) == [["2", "a"], ["5more", "b"]]


def test_columns_with_a_use_of_their_own_are_not_doubted_as_ids(saved, cli):
    path = saved(
        "id,x,c\n" + "".join(f"T{number},{number / 4},{'ab'[number % 2]}\n" for number in range(30))
    )
    assert "its own value of 'id'" in cli("evaluate", path, "-x", 2).err
    assert cli("evaluate", path, "-x", 2, "--group", "id").err == ""


def test_joining_tells_of_a_new_column_but_not_of_an_ignored_one(saved, joined):
    files = [saved("id,x,c\n1,1,p\n", "a.csv"), saved("id,x,new,c\n2,3,4,q\n", "b.csv")]
    said = joined(files, "--ignore", "id")[1].splitlines()[:-1]
    assert said == [f"Note: {files[1]}: left out 'new', which the earlier data does not have."]


def test_joining_takes_the_fraction_off_signed_classes(saved, joined):
    files = [saved("x,c\n1,1\n2,-1\n", "a.csv"), saved("x,c\n1,-2.0\n2,\n3,3.0\n", "b.csv")]
    assert joined(files)[0].classes == ("1", "-1", "-2", "3")


def test_a_later_file_with_the_month_first_stops(saved):
    header = read(saved("on,c\n13/01/1970,p\n", "a.csv"))
    path = saved("on,c\n01/02/1970,p\n01/14/1970,p\n")
    with pytest.raises(InputError, match=r"line 3: .*'date:MM/dd/yyyy'"):
        read_matching(path, header)
    assert read_matching(path, header, types={"on": "date:MM/dd/yyyy"}).values[0, 0] == 86_400_000
