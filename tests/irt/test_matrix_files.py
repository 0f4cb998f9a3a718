import os

import numpy as np
import pytest

from tests.helpers import shared_file
from wekarank import InputError
from wekarank.data.bundled import bundled_names
from wekarank.irt import read_responses, read_unless_data_set
from wekarank.support.errors import WekarankNote

pytestmark = pytest.mark.filterwarnings("ignore::wekarank.support.errors.WekarankNote")

MATRIX = [[1, 1, 0], [1, 0, 0], [0, 1, 1]]
NAMED, NUMBERED = ("J48", "IBk", "SMO"), ("1", "2", "3")
ARFF = "@relation r\n@attribute who string\n@attribute p {1,0}\n@attribute q numeric\n"


def saved(tmp_path, text, name="matrix.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize(
    ("text", "respondents", "first_item"),
    [
        ("p,q,r\n1,1,0\n1,0,0\n0,1,1\n", NUMBERED, "p"),
        ("1,1,0\n1,0,0\n0,1,1\n", NUMBERED, "column1"),
        ("0,1,2\n1,1,0\n1,0,0\n0,1,1\n", NUMBERED, "0"),
        ("4,7,9\n1,1,0\n1,0,0\n0,1,1\n", NUMBERED, "4"),
        ("who,p,q,r\nJ48,1,1,0\nIBk,1,0,0\nSMO,0,1,1\n", NAMED, "p"),
        ("who,1,2,3\nJ48,1,1,0\nIBk,1,0,0\nSMO,0,1,1\n", NAMED, "1"),
        (",1,2,3\nJ48,1,1,0\nIBk,1,0,0\nSMO,0,1,1\n", NAMED, "1"),
        (",1,2,3\n0,1,1,0\n1,1,0,0\n2,0,1,1\n", tuple("012"), "1"),
        ("J48,1,1,0\nIBk,1,0,0\nSMO,0,1,1\n", NAMED, "column2"),
        ("p,q,r,who\n1,1,0,J48\n1,0,0,IBk\n0,1,1,SMO\n", NAMED, "p"),
        (",p,q,r\nJ48,1.0,1.0,0.0\nIBk,1.0,0.0,0.0\nSMO,0.0,1.0,1.0\n", NAMED, "p"),
        (",0,1,2\n0,True,True,False\n1,True,False,False\n2,False,True,True\n", tuple("012"), "0"),
        ('"p","q","r"\n"J48",1,1,0\n"IBk",1,0,0\n"SMO",0,1,1\n', NAMED, "p"),
        ("name,p,q,r\nJ48,1,1,0\n,1,0,0\nSMO,0,1,1\n", ("J48", "2", "SMO"), "p"),
        ("ID;p;q;r\n7;1;1;0\n8;1;0;0\n9;0;1;1\n", tuple("789"), "p"),
        ("item,q,r\n1,1,0\n1,0,0\n0,1,1\n", NUMBERED, "item"),
        (ARFF + "@attribute r {0,1}\n@data\nJ48,1,1,0\nIBk,1,0,0\nSMO,0,1,1\n", NAMED, "p"),
    ],
)
def test_the_ways_in_which_people_save_a_matrix(tmp_path, text, respondents, first_item):
    path = saved(tmp_path, text, "matrix.arff" if text.startswith("@") else "matrix.csv")
    for responses in (read_responses(path), read_unless_data_set(path)):
        assert responses.correct.astype(int).tolist() == MATRIX
        assert (responses.respondents, responses.items[0]) == (respondents, first_item)


def test_names_without_a_heading_are_kept_whatever_the_file_is_called(tmp_path):
    text = ",p,q,r\nJ48,1,1,0\nIBk,1,0,0\nSMO,0,1,1\n"
    assert read_responses(saved(tmp_path, text, "matrix.txt")).respondents == NAMED
    source, sink = os.pipe()
    os.write(sink, text.encode())
    os.close(sink)
    try:
        assert read_responses(f"/dev/fd/{source}").respondents == NAMED
    finally:
        os.close(source)


def test_two_items_that_pandas_numbered_are_no_row_of_answers(tmp_path):
    responses = read_responses(saved(tmp_path, ",0,1\nJ48,1,0\nIBk,0,0\nSMO,1,1\n"))
    assert (responses.respondents, responses.items) == (NAMED, ("0", "1"))


@pytest.mark.filterwarnings("error")
def test_arff_under_another_name_draws_no_warning_about_csv(tmp_path):
    path = saved(tmp_path, ARFF + "@data\nJ48,1,1\nIBk,1,0\nSMO,0,1\n", "matrix.txt")
    assert read_responses(path).respondents == NAMED


@pytest.mark.parametrize("gap", ["", "?", "NA"])
@pytest.mark.parametrize("head", ["who,p,q,r\n", ",1,2,3\n", "who,1,2,3\n", ""])
def test_a_gap_is_a_missing_answer(tmp_path, gap, head):
    text = f"{head}J48,1,{gap},0\nIBk,1,0,0\nSMO,{gap},1,1\n"
    responses = read_unless_data_set(saved(tmp_path, text))
    assert responses.respondents == NAMED
    assert np.argwhere(~responses.answered).tolist() == [[0, 1], [2, 0]]
    assert responses.correct.sum() == 4


def test_a_row_for_each_item(tmp_path):
    path = saved(tmp_path, "row,J48,IBk\n5,1,0\n6,1,1\n7,0,0\n")
    responses = read_responses(path, transpose=True)
    assert responses.correct.astype(int).tolist() == [[1, 1, 0], [0, 1, 0]]
    assert (responses.respondents, responses.items) == (("J48", "IBk"), tuple("567"))


def test_the_readers_notes_are_passed_on(tmp_path):
    with pytest.warns(WekarankNote, match="as separator"):
        read_responses(saved(tmp_path, "p~q\n1~0\n0~0\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p,q\n2,1\n0,1\n1,1\n", "row 1 has '2' for 'p'.*this cell,"),
        ("p,q\n1,1\n0,0.5\n1,-1\n", "row 2 has '0.5' for 'q'.*and 1 other"),
        ("p,q\n1,\n0,\n1,\n", "no answer at all for 1 item: 'q'"),
        ("p,q\n1,1\n0,1\n1,l\n", "row 3 has 'l' for 'q'"),
        ("p,q\nyes,no\nno,no\nyes,yes\n", "row 1 has 'yes'"),
        ("p,q\nyes,no\nyes,no\nyes,no\n", "row 1 has 'yes'"),
        ("p,q,r\n1,2,3\n1,0,1\n0,1,1\n", "row 1 has '2' for 'q'"),
        ("p,q,r\n" + "1,5,3\n4,2,2\n" * 10, "row 1 has '5'"),
        ("id,p,q\n" + "".join(f"{n},2,{n % 3}\n" for n in range(40)), "row 1 has '2'"),
        ("total,p,q,r\n" + "".join(f"{n},1,0,{n % 2}\n" for n in range(40)), "row 3 has '2'"),
        ("family,p,q,r\n" + "tree,1,0,1\nrule,0,0,1\n" * 4, "row 1 has 'tree'"),
        ("p,q,r\n1,0,1\n", "only one respondent.*add transpose=True"),
        ("who,p,q\nJ48,0,1\n", "only one respondent"),
        ("who\nJ48\nIBk\n", "no items"),
    ],
)
def test_a_faulty_matrix_is_refused_and_never_taken_for_a_data_set(tmp_path, text, message):
    with pytest.raises(InputError, match=f"matrix.csv: .*{message}"):
        read_unless_data_set(saved(tmp_path, text))


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_sets_are_data_sets(name):
    assert read_unless_data_set(name) is None


@pytest.mark.parametrize("name", ["banknote", "poker-hand", "cleveland", "covtype-01percent"])
def test_reference_sets_with_numbered_classes_are_data_sets(name):
    assert read_unless_data_set(shared_file(f"data/reference-only/{name}.arff")) is None


def test_measurements_with_a_class_of_0_and_1_are_a_data_set(tmp_path):
    rows = np.random.default_rng(1).normal(size=(20, 2))
    text = "p,q,class\n" + "".join(f"{p},{q},{int(p > 0)}\n" for p, q in rows)
    assert read_unless_data_set(saved(tmp_path, text)) is None
